"""This module has what all archives share: a tree of members, found in any letter case, within limits."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from cobkit.base.diagnostics import WARNING, Diagnostic, Span, refusal
from cobkit.fs.paths import path_parts

ARCHIVE_ENTRIES = 200_000
DIRECTORY_BYTES = 16 << 20
MEMBER_BYTES = 256 << 20
PATH_LENGTH = 512
PATH_DEPTH = 32
UNPACKED_RATIO = 200
UNPACKED_ALLOWANCE = 64 << 20
"""An archive may unpack to this much, and its own size times the ratio."""

# A way up or out, a drive or an NTFS stream, a control character, or a folder whose files git would obey.
_UNSAFE = re.compile(r"^/|(^|/)(\.[. ]+|\.git[. ]*|git~1)(/|$)|[:\x00-\x1f]", re.IGNORECASE)


class ArchiveError(Exception):
    """An archive is damaged, or passes a limit."""


class Member(NamedTuple):
    """This is one file in an archive."""

    name: str
    """This is its path in the archive, with forward slashes."""
    size: int
    place: Any
    """This is how its format finds the data."""
    date: int = 0


class Folder(NamedTuple):
    """This is one folder in an archive. Its entries go by their names in lower case."""

    name: str
    entries: dict[str, Member | Folder]


class Archive:
    """This is an archive of any format.

    No file stays open between reads, so that workers can share an archive and other programs can replace it.
    """

    hpi_version = 0
    holds_its_data = True

    def __init__(self, path: str) -> None:
        self.path = path
        self.size = os.path.getsize(path)
        self.members: list[Member] = []
        self.left_out: list[Diagnostic] = []
        """These say why some entries are not among the members."""
        self._root = Folder("", {})
        self._entries = self._unpacked = 0

    def read_directory(self) -> None:
        """Finds the members. It is called once, before anything is read."""
        for member in self._list():
            self._add(member)

    def entry(self, name: str) -> Member | Folder | None:
        """Returns the file or folder at a path."""
        entry: Member | Folder | None = self._root
        for part in path_parts(posixpath.normpath(name.lower().replace("\\", "/"))):
            entry = entry.entries.get(part) if isinstance(entry, Folder) else None
        return entry

    def kind(self, name: str) -> str:
        """Returns `file`, `folder`, or empty text if the archive has no such entry."""
        entry = self.entry(name)
        return "" if entry is None else "file" if isinstance(entry, Member) else "folder"

    def names(self, folder: str) -> list[str]:
        """Returns the names in a folder."""
        entry = self.entry(folder)
        inside = entry.entries.values() if isinstance(entry, Folder) else ()
        return [inner.name.rstrip("/").rpartition("/")[2] for inner in inside]

    def read_file(self, name: str, limit: int) -> bytes:
        """Returns the bytes of the file at a path."""
        entry = self.entry(name)
        if not isinstance(entry, Member):
            raise refusal(os.path.join(self.path, name), "cannot read it: the archive has no such file")
        return self.read(entry, limit)

    def read(self, member: Member, limit: int = MEMBER_BYTES) -> bytes:
        """Returns the bytes of a member."""
        path = os.path.join(self.path, *member.name.split("/"))
        if member.size > limit:
            raise refusal(path, f"the file is larger than the limit of {limit >> 20} MB")
        try:
            data = self._unpack(member)
            if len(data) != member.size:
                raise ArchiveError(f"it does not unpack to the {member.size} bytes that are listed")
        except ArchiveError as error:
            raise refusal(path, f"cannot unpack it: {error}") from None
        except OSError as error:
            raise refusal(path, f"cannot read it: {error.strerror}") from None
        return data

    def _list(self) -> Iterable[Member]:
        raise NotImplementedError

    def _unpack(self, member: Member) -> bytes:
        raise NotImplementedError

    def _count_entries(self, count: int) -> None:
        self._entries += count
        if self._entries > ARCHIVE_ENTRIES:
            raise ArchiveError(f"it has more than the limit of {ARCHIVE_ENTRIES:,} entries")

    def _leave_out(self, name: str, reason: str) -> None:
        self.left_out.append(refusal(self.path, f"'{name[:PATH_LENGTH]}' is left out: {reason}").diagnostics[0])

    def _add(self, member: Member) -> None:
        self._count_entries(1)
        self._unpacked += member.size
        if self.holds_its_data and self._unpacked > UNPACKED_ALLOWANCE + UNPACKED_RATIO * self.size:
            raise ArchiveError(f"it unpacks to more than the limit of {UNPACKED_RATIO} times its size")
        parts = path_parts(member.name)
        if reason := unfit_reason(member.name):
            return self._leave_out(member.name, reason)
        folder = self._root
        for part in parts[:-1]:
            inner = folder.entries.get(part.lower())
            if inner is None:
                self._count_entries(1)
                inner = folder.entries[part.lower()] = Folder(f"{folder.name}{part}/", {})
            if isinstance(inner, Member):
                return self._leave_out(member.name, f"'{inner.name}' is a file")
            folder = inner
        member = member._replace(name=folder.name + parts[-1])
        first = folder.entries.setdefault(parts[-1].lower(), member)
        if first is member:
            self.members.append(member)
        else:
            message = f"'{member.name}' is left out: '{first.name}' has the same name and comes first"
            self.left_out.append(Diagnostic(WARNING, "", message, Span(self.path)))


def check_directory(size: int) -> None:
    """Refuses a directory that is too large to be a real one."""
    if size > DIRECTORY_BYTES:
        raise ArchiveError(f"its directory is damaged, or larger than the limit of {DIRECTORY_BYTES >> 20} MB")


def unfit_reason(name: str) -> str:
    """Returns why a path may not stand in an archive, or empty text if it may."""
    parts = path_parts(name)
    if len(name) > PATH_LENGTH or len(parts) > PATH_DEPTH:
        return f"its path passes the limit of {PATH_LENGTH} characters or {PATH_DEPTH} folders"
    return "its path is not safe to write" if not parts or _UNSAFE.search(name.replace("\\", "/")) else ""
