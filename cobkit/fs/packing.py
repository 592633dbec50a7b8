"""Moves whole trees of files into and out of archives."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.fs.archives.archive import MEMBER_BYTES, Archive, ArchiveError, Folder, Member, unfit_reason
from cobkit.fs.files import Files
from cobkit.fs.outputs import store
from cobkit.fs.paths import is_within

Writer = Callable[[list[str], Callable[[str], bytes]], bytes]

_WINDOWS_DEVICE = re.compile(r"(^|/)(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|/|$)", re.IGNORECASE)


def members_below(archive: Archive, inner: str) -> list[Member]:
    """Those that a path in the archive names or holds."""
    entry = archive.entry(inner)
    if entry is None:
        raise refusal(os.path.join(archive.path, inner), "the archive has no such entry")
    return [m for m in archive.members if m.name.startswith(entry.name)] if isinstance(entry, Folder) else [entry]


class Destination:
    """A folder that is being unpacked into. Names match those already there in any letter case."""

    def __init__(self, folder: str, may_replace: bool) -> None:
        self._folder = folder
        self._may_replace = may_replace
        self._before = Files()
        self._paths: dict[str, str] = {}

    def write(self, name: str, data: bytes) -> None:
        target = self._folder
        parts = name.split("/")
        for depth, part in enumerate(parts, 1):
            path = self._before.find(target, part) or os.path.join(target, part)
            target = self._paths.setdefault("/".join(parts[:depth]).lower(), path)
        if os.name == "nt" and _WINDOWS_DEVICE.search(name):
            raise refusal(target, "cannot write it: Windows keeps this name for a device")
        if not is_within(target, self._folder):
            raise refusal(target, "cannot write it: a link leads out of the destination")
        if os.path.exists(target) and not os.path.isfile(target):
            raise refusal(target, "cannot write it: something other than a file is there")
        store(target, data, self._may_replace)


def pack(folder: str, writer: Writer, files: Files, output: str) -> tuple[bytes, int, list[Diagnostic]]:
    """The archive, the count of its files, and warnings. No file is left out silently, but hidden ones."""
    notes: list[Diagnostic] = []
    paths = dict(_contents(folder, files, output, notes))
    if not paths and not notes:
        raise refusal(folder, "there is no file here")
    if not paths or any(note.severity == ERROR for note in notes):
        raise CobkitError(*notes)
    try:
        data = writer(sorted(paths, key=str.lower), lambda name: files.read(paths[name], MEMBER_BYTES))
    except ArchiveError as error:
        raise refusal(folder, f"cannot pack it: {error}") from None
    except UnicodeEncodeError as error:
        raise refusal(folder, f"cannot pack it: the name '{error.object}' is not Unicode") from None
    return data, len(paths), notes


def _contents(top: str, files: Files, output: str, notes: list[Diagnostic]) -> Iterator[tuple[str, str]]:
    """Each file's name in the archive, and its path. Folders that differ only in case become one."""
    taken: dict[str, tuple[str, str, bool]] = {}
    pending = [("", top)]
    while pending:
        prefix, folder = pending.pop(0)
        if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
            notes.append(Diagnostic(ERROR, "", "cannot read it: Permission denied", Span(folder)))
        for entry in sorted(files.names(folder)):
            path = os.path.join(folder, entry)
            if entry.startswith(".") or os.path.realpath(path) == os.path.realpath(output):
                continue
            is_folder = not files.is_file(path) and not os.path.isfile(path)
            if os.path.islink(path) and (is_folder or not is_within(path, top)):
                notes.append(Diagnostic(WARNING, "", "it is left out: it links to no file of this folder", Span(path)))
                continue
            name, first, was_folder = taken.setdefault((prefix + entry).lower(), (prefix + entry, path, is_folder))
            clash = "" if first == path or (is_folder and was_folder) else f"to the game, {first} has the same name"
            if reason := clash or unfit_reason(name) or "its name has a backslash" * ("\\" in entry):
                notes.append(Diagnostic(ERROR, "", f"cannot pack it: {reason}", Span(path)))
            elif is_folder:
                pending.append((name + "/", path))
            else:
                yield name, path
