"""This module matches `*` and `?` as Windows does: in any letter case, and with brackets as plain characters."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from cobkit.fs.files import Files
from cobkit.fs.paths import path_parts


def name_matches(name: str, pattern: str) -> bool:
    """Tells whether one name fits a pattern."""
    return fnmatchcase(name.lower(), pattern.lower().replace("[", "[[]"))


def path_matches(path: str, pattern: str) -> bool:
    """Tells whether a pattern names a relative path, or a folder that holds it.

    A pattern without a slash is looked for at any depth. In one with a slash, `*` also stands for several folders.
    """
    parts, wanted = path_parts(path), path_parts(pattern)
    if len(wanted) == 1 and not pattern.startswith(("/", "\\", "./", ".\\")):
        return any(name_matches(part, wanted[0]) for part in parts)
    return any(name_matches("/".join(parts[:end]), "/".join(wanted)) for end in range(1, len(parts) + 1))


def expand_wildcards(pattern: str, files: Files, folder: str = "") -> list[str]:
    """Returns the files and folders that fit a pattern, in archives too. A relative pattern starts at `folder`."""
    drive, rest = os.path.splitdrive(pattern)
    if rest.startswith(("/", os.sep)):
        folder = drive + os.sep
    found = [drive if drive and not rest.startswith(("/", os.sep)) else folder]
    for part in path_parts(rest):
        found = [path for parent in found for path in _entries(parent, part, files)]
    return sorted(found)


def _entries(folder: str, part: str, files: Files) -> list[str]:
    if "*" not in part and "?" not in part:
        # A folder that may be passed through need not be one that may be listed.
        path = os.path.join(folder, part)
        spelled = path if os.path.exists(path) else files.find(folder, part)
        return [] if spelled is None else [spelled]
    names = [name for name in files.names(folder) if part.startswith(".") or not name.startswith(".")]
    return [os.path.join(folder, name) for name in names if name_matches(name, part)]
