"""This module reads files and folders, with names matched as Windows matches them."""

# native: cob

from __future__ import annotations

import os
from collections.abc import Iterator

from cobkit.base import limits
from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import TYPE_CHECKING, final, mypyc_attr
from cobkit.fs.paths import ARCHIVE_SUFFIXES, is_link, is_null_device, is_within, parent_of, split_archive

if TYPE_CHECKING:
    from cobkit.fs.archives.archive import Archive
    from cobkit.fs.tracing import ReadTracer

_BINARY = getattr(os, "O_BINARY", 0)
_CHUNK_BYTES = 1 << 16


@final
class _Listing:
    """A listing has the names in one folder."""

    def __init__(self, folder: str, names: list[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self.names = set(names)
        self._by_lower: dict[str, str] | None = None

    def path_of(self, name: str) -> str | None:
        """Returns the path with this name if there is one, or else the first that differs only in letter case."""
        if name in self.names:
            return self._prefix + name
        if self._by_lower is None:
            self._by_lower = {own.lower(): own for own in self.names}
            if len(self._by_lower) < len(self.names):
                self._by_lower = {own.lower(): own for own in sorted(self.names, reverse=True)}
        own = self._by_lower.get(name.lower())
        return None if own is None else self._prefix + own


@mypyc_attr(allow_interpreted_subclasses=True)
class Files:
    """This is a view of the disk, in which an archive is a folder: `game.ufo/scripts/tank.cob`.

    It remembers listings, so it serves one run.
    """

    def __init__(self, may_cache: bool = False) -> None:
        self.may_cache = may_cache
        """Slow results that come from these files may be kept in the user's cache folder, for later runs."""
        self.tracer: ReadTracer | None = None
        """If there is one, it is told of each file, folder and archive before that is read."""
        self._folders: dict[str, _Listing] = {}
        self._scans: dict[str, dict[str, str]] = {}
        """These are the results of `kinds` on the disk, under each folder's path with a slash after it."""
        self._archives: dict[str, Archive | CobkitError] = {}

    def depend_on(self, path: str) -> None:
        """Tells the tracer, if there is one, that the present work uses a file."""
        if self.tracer:
            self.tracer.depend_on(path)

    def archive(self, path: str) -> Archive:
        """Opens an archive, once."""
        if path not in self._archives:
            from cobkit.fs.archives.formats import open_archive

            self._before_listing(path)
            try:
                self._archives[path] = open_archive(path)
            except CobkitError as error:
                self._archives[path] = error
        opened = self._archives[path]
        if isinstance(opened, CobkitError):
            raise CobkitError(*opened.diagnostics)
        return opened

    def missing(self, path: str, what: str) -> CobkitError:
        """Returns the error for a path at which nothing was found. An archive that cannot be opened is the cause."""
        outer, inner = split_archive(path)
        try:
            if inner:
                self.archive(outer)
        except CobkitError as error:
            return error
        return refusal(path, f"there is no such {what}")

    def read(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        """Returns the bytes of a file, and refuses one that is larger than the limit."""
        if is_null_device(path):
            return b""
        outer, inner = split_archive(path)
        if inner:
            return self.archive(outer).read_file(inner, limit)
        if self.tracer:
            self.tracer.on_read(path)
        try:
            data = _read_up_to(path, limit + 1)
        except OSError as error:
            raise refusal(path, f"cannot read it: {error.strerror}") from None
        if len(data) > limit:
            raise refusal(path, f"the file is larger than the limit of {limit >> 20} MB")
        return data

    def names(self, folder: str) -> list[str]:
        """Returns the names in a folder. A missing folder has none, but a damaged archive is an error."""
        outer, inner = split_archive(folder)
        if outer:
            return self.archive(outer).names(inner)
        self._before_listing(folder)
        try:
            return os.listdir(folder or ".")
        except (OSError, ValueError):
            return []

    def names_ending(self, folder: str, suffixes: str | tuple[str, ...]) -> list[str]:
        """Returns the names with such a suffix in any letter case, as they were when the folder was first searched."""
        return sorted([name for name in self._listing(folder).names if name.lower().endswith(suffixes)])

    def is_folder(self, path: str) -> bool:
        """Tells whether a path is a folder, an archive, or a folder in an archive."""
        kind = self._scanned_kind(path)
        if kind in ("folder", "file"):
            return kind == "folder"
        outer, inner = split_archive(path)
        if outer:
            return not inner or self._packed_kind(outer, inner) == "folder"
        return os.path.isdir(path)

    def is_file(self, path: str) -> bool:
        """Tells whether a path is a file, on the disk or in an archive. An archive itself is a folder."""
        if self._scanned_kind(path) == "file":
            return True
        outer, inner = split_archive(path)
        if outer:
            return bool(inner) and self._packed_kind(outer, inner) == "file"
        return os.path.isfile(path)

    def is_link(self, path: str) -> bool:
        """Tells whether a path is a symbolic link or a Windows junction."""
        return self._scanned_kind(path) not in ("file", "folder") and is_link(path)

    def find(self, folder: str, relative: str) -> str | None:
        """Returns the path of an entry below a folder, in any letter case and with either slash."""
        path = folder
        for part in relative.replace("\\", "/").split("/"):
            if part == "..":
                path = parent_of(path)
            elif part not in ("", "."):
                found = self.entry(path, part)
                if found is None:
                    return None
                path = found
        return path

    def entry(self, folder: str, name: str) -> str | None:
        """Returns the path of an entry in a folder, in any letter case."""
        return self._listing(folder).path_of(name)

    def walk(self, folder: str, *suffixes: str) -> Iterator[str]:
        """Yields the files below a folder that end in one of the suffixes, in order.

        It skips archives, folders whose names start with a dot, links to folders, and links that lead outside.
        """
        pending = [folder]
        while pending:
            current = pending.pop()
            prefix = os.path.join(current, "")
            inner = []
            kinds = self.kinds(current)
            wanted = [name for name, kind in kinds.items() if kind == "folder" or name.lower().endswith(suffixes)]
            for name in sorted(sorted(wanted), key=str.lower):
                path, kind = prefix + name, kinds[name]
                if kind == "folder":
                    if not name.startswith("."):
                        inner.append(path)
                # macOS leaves a `._NAME` beside each file on foreign disks.
                elif not name.startswith("._"):
                    if kind == "file" or (kind == "link" and self.is_file(path) and is_within(path, folder)):
                        yield path
            pending += reversed(inner)

    def kinds(self, folder: str) -> dict[str, str]:
        """Returns `file`, `folder` or `link` for each name in a folder. An archive on the disk is none of these."""
        outer, inner = split_archive(folder)
        if outer:
            return {name: self._packed_kind(outer, os.path.join(inner, name)) for name in self.names(folder)}
        prefix = os.path.join(folder, "")
        if prefix not in self._scans:
            self._before_listing(folder)
            try:
                with os.scandir(folder or ".") as entries:
                    self._scans[prefix] = {entry.name: _kind_of(entry) for entry in entries}
            except (OSError, ValueError):
                return {}
        return self._scans[prefix]

    def _scanned_kind(self, path: str) -> str | None:
        """Returns what `kinds` has seen at a path, which saves asking the system."""
        start = path.rfind(os.sep) + 1
        kinds = self._scans.get(path[:start])
        return kinds.get(path[start:]) if kinds else None

    def _before_listing(self, path: str) -> None:
        if self.tracer:
            self.tracer.on_listing(path)

    def _packed_kind(self, outer: str, inner: str) -> str:
        try:
            return self.archive(outer).kind(inner)
        except CobkitError:
            return ""

    def _listing(self, folder: str) -> _Listing:
        listing = self._folders.get(folder)
        if listing is None:
            listing = self._folders[folder] = _Listing(folder, self.names(folder))
        return listing


def _read_up_to(path: str, most: int) -> bytes:
    """Reads without a file object, whose system calls cost more than reading a script does."""
    descriptor = os.open(path, os.O_RDONLY | _BINARY)
    try:
        chunks, size = [], _CHUNK_BYTES
        while most and (chunk := os.read(descriptor, min(most, size))):
            chunks.append(chunk)
            most -= len(chunk)
            if len(chunk) == _CHUNK_BYTES:
                size = max(size, os.fstat(descriptor).st_size)
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def _kind_of(entry: os.DirEntry[str]) -> str:
    if entry.is_file(follow_symlinks=False):
        return "" if entry.name.lower().endswith(ARCHIVE_SUFFIXES) else "file"
    if is_link(entry.path):
        return "link"
    return "folder" if entry.is_dir() else ""
