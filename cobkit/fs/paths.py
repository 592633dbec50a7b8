"""This module takes paths apart and compares them. A path may lead into an archive."""

# native: cob

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from cobkit.base.diagnostics import refusal

ARCHIVE_SUFFIXES = (".hpi", ".ufo", ".ccx", ".gp3", ".kmp", ".sdz", ".sd7", ".sdp", ".zip", ".7z")

_ARCHIVE_END = re.compile(rf"\.(?:{'|'.join(one[1:] for one in ARCHIVE_SUFFIXES)})(?![^/\\])", re.IGNORECASE | re.ASCII)
_JUNCTION_TAG = 0xA0000003


@lru_cache(256)
def dirname(path: str) -> str:
    """Returns the folder of a path. Each stage asks it for the file at hand, so the answer is kept."""
    return os.path.dirname(path)


def path_key(path: str) -> str:
    """Returns text that is equal for paths that name one file to a game, which ignores letter case."""
    return os.path.abspath(path).lower()


def same_path(first: str, second: str) -> bool:
    """Tells whether two paths name one file to a game. Links are not followed."""
    return first == second or path_key(first) == path_key(second)


def same_file(first: str, second: str) -> bool:
    """Tells whether two paths lead to one existing file on this disk, through links too."""
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def lies_in(path: str, folder: str) -> bool:
    """Tells whether a path is the folder or lies below it, in any letter case. Links are not followed."""
    return os.path.join(path_key(path), "").startswith(os.path.join(path_key(folder), ""))


def is_within(path: str, folder: str) -> bool:
    """Tells whether a path is the folder or lies below it, once links are followed."""
    inside = os.path.join(os.path.normcase(os.path.realpath(folder)), "")
    return os.path.join(os.path.normcase(os.path.realpath(path)), "").startswith(inside)


def check_within(path: str, folder: str) -> None:
    """Refuses a path that cobkit chose itself, if a link leads it out of the folder."""
    if not is_within(path, folder):
        raise refusal(path, f"a link leads from here out of {folder or '.'}")


def is_link(path: str) -> bool:
    """Tells whether a path is a symbolic link or a Windows junction."""
    if os.name != "nt":
        return os.path.islink(path)
    try:
        return os.path.islink(path) or getattr(os.lstat(path), "st_reparse_tag", 0) == _JUNCTION_TAG
    except (OSError, ValueError):
        return False


def is_null_device(path: str) -> bool:
    """Tells whether a path stands for no file. On Windows, git writes both `nul` and `/dev/null`."""
    return path == "/dev/null" or os.path.normcase(path) == os.devnull


def split_archive(path: str) -> tuple[str, str]:
    """Returns the archive that a path is or leads into, and the rest of the path. Both are empty for a plain path."""
    end = 0
    while match := _ARCHIVE_END.search(path, end):
        end = match.end()
        if os.path.isfile(path[:end]):
            return path[:end], path[end:].strip("/\\")
    return "", ""


def parent_of(folder: str) -> str:
    """Returns the folder above, relative if this one is. An archive is its own parent, so nothing leads out of it."""
    outer, inner = split_archive(folder)
    if outer and not inner:
        return outer
    parent = os.path.normpath(os.path.join(folder, ".."))
    return "" if parent == "." else parent


def ancestors(folder: str) -> Iterator[str]:
    """Yields a folder and all that are above it. In an archive, the archive is the last."""
    for _ in os.path.abspath(folder).rstrip(os.sep).split(os.sep):
        yield folder
        below, folder = folder, parent_of(folder)
        if folder == below:
            return


def path_parts(name: str) -> list[str]:
    """Returns the names in a path that has either kind of slash."""
    return [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]


@lru_cache(256)
def stem_of(path: str) -> str:
    """Returns a file's name without its folder and suffix, in lower case."""
    return os.path.splitext(path.replace("\\", "/").rpartition("/")[2])[0].lower()


def with_suffix(path: str, suffix: str) -> str:
    """Returns the path with another suffix."""
    return os.path.splitext(path)[0] + suffix
