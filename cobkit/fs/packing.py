"""This module chooses the files of a folder that go into an archive, and tells what a new archive would lose."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.fs.archives.archive import MEMBER_BYTES, ArchiveError, unfit_reason
from cobkit.fs.files import Files
from cobkit.fs.paths import ARCHIVE_SUFFIXES, is_link, is_within, same_file
from cobkit.fs.wildcards import path_matches

ArchiveWriter = Callable[[list[str], Callable[[str], bytes]], bytes]

# File managers leave these behind.
_LITTER = ("thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "$recycle.bin")
_EXAMPLES = 3


class PackList(NamedTuple):
    """These are the paths of the files to pack, by their names in the archive, and what was left out or is wrong."""

    paths: dict[str, str]
    notes: list[Diagnostic]
    used_patterns: set[str]


def list_folder(top: str, files: Files, output: str, excluded: Sequence[str]) -> PackList:
    """Returns what a folder gives to the archive `output`. Folders that differ only in case become one."""
    found = PackList({}, [], set())
    taken: dict[str, tuple[str, str, bool]] = {}
    pending = deque([("", top)])
    while pending:
        prefix, folder = pending.popleft()
        if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
            found.notes.append(Diagnostic(ERROR, "", "cannot read it: Permission denied", Span(folder)))
        for entry in sorted(files.names(folder)):
            path = os.path.join(folder, entry)
            patterns = [pattern for pattern in excluded if path_matches(prefix + entry, pattern)]
            found.used_patterns.update(patterns)
            if patterns or entry.startswith(".") or entry.lower() in _LITTER or same_file(path, output):
                continue
            is_folder = not files.is_file(path) and not os.path.isfile(path)
            if reason := _reason_to_skip(path, is_folder, top):
                found.notes.append(Diagnostic(WARNING, "", f"it is left out: {reason}", Span(path)))
                continue
            name, first, was_folder = taken.setdefault((prefix + entry).lower(), (prefix + entry, path, is_folder))
            if first != path and not (is_folder and was_folder):
                reason = f"to the game, {first} has the same name"
            elif "\\" in entry:
                reason = "its name has a backslash"
            if reason := reason or unfit_reason(name):
                found.notes.append(Diagnostic(ERROR, "", f"cannot pack it: {reason}", Span(path)))
            elif is_folder:
                pending.append((name + "/", path))
            else:
                found.paths[name] = path
    return found


def _reason_to_skip(path: str, is_folder: bool, top: str) -> str:
    if is_link(path) and (is_folder or not is_within(path, top)):
        return "it links to no file of this folder"
    if not is_folder and path.lower().endswith(ARCHIVE_SUFFIXES):
        return "no engine loads an archive that lies in another"
    return ""


def pack(paths: dict[str, str], writer: ArchiveWriter, files: Files, folder: str) -> bytes:
    """Returns the bytes of an archive of the files of `folder` that are listed."""
    try:
        return writer(sorted(paths, key=str.lower), lambda name: files.read(paths[name], MEMBER_BYTES))
    except ArchiveError as error:
        raise refusal(folder, f"cannot pack it: {error}") from None
    except UnicodeEncodeError as error:
        raise refusal(folder, f"cannot pack it: the name '{error.object}' is not Unicode") from None


def losses(path: str, names: Collection[str], hpi_version: int) -> list[str]:
    """Returns what is lost if the file at `path` gives way to an archive of these names. A zip has HPI version 0."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return []
    try:
        old = Files().archive(path)
    except CobkitError:
        return ["it was not an archive that cobkit can read"]
    kept = {name.lower() for name in names}
    gone = [member.name for member in old.members if member.name.lower() not in kept]
    lost = []
    if gone:
        lost.append(f"the new archive lacks {some_of(gone)}")
    elif old.left_out:
        lost.append("it had entries that cobkit cannot read")
    if old.hpi_version != hpi_version:
        lost.append("the new archive has another format, so the game that loaded the old one cannot load it")
    return lost


def some_of(names: Sequence[str]) -> str:
    """Returns the first few names, and how many more there are."""
    more = f" and {len(names) - _EXAMPLES} more" if len(names) > _EXAMPLES else ""
    return ", ".join(names[:_EXAMPLES]) + more
