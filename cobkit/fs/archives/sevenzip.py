"""Reads 7-zip archives, which Spring names .sd7.

Reaching a member of a solid archive means unpacking all before it. So one pass unpacks, to a temporary file,
every member that cobkit may come to read, and a second pass the pictures and sounds, if one is ever asked for.
"""

from __future__ import annotations

import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from cobkit.fs.archives.archive import Archive, ArchiveError, Member

_MEDIA = (".bmp", ".dds", ".jpg", ".mp3", ".ogg", ".pcx", ".png", ".psd", ".smf", ".smt", ".tga", ".tif", ".wav")


class SevenZipArchive(Archive):
    def _list(self) -> Iterator[Member]:
        self._batches: dict[bool, _Batch] = {}
        with _opened(self.path) as archive:
            entries = [(f.filename, f.uncompressed, f.is_symlink) for f in archive.files if not f.is_directory]
        for name, size, is_link in entries:
            if is_link:
                self._unpacked += size
                self._leave_out(name, "it is a link")
            else:
                yield Member(name, size, name)

    def _unpack(self, member: Member) -> bytes:
        is_media = _is_media(member)
        if is_media not in self._batches:
            names = [other.place for other in self.members if other.size and _is_media(other) == is_media]
            self._batches[is_media] = _Batch(self.path, names)
        return self._batches[is_media].read(member) if member.size else b""


class _Batch:
    """To py7zr, it is both the factory of writers and each writer."""

    def __init__(self, path: str, names: list[str]) -> None:
        self._starts: dict[str, int] = {}
        self._failure = "it is missing from the archive's data"
        with tempfile.TemporaryFile() as spool:
            self._spool: IO[bytes] = spool
            try:
                with _opened(path) as archive:
                    archive.extract(targets=names, factory=self)
            except ArchiveError as error:
                self._failure = str(error)
                if self._starts:
                    self._starts.popitem()
            spool.write(b"\0")  # An empty file cannot be mapped.
            spool.flush()
            self._data = mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)

    def read(self, member: Member) -> bytes:
        start = self._starts.get(os.path.normpath(member.place))
        if start is None:
            raise ArchiveError(self._failure)
        return self._data[start : start + member.size]

    def create(self, name: str) -> _Batch:
        self._starts.setdefault(os.path.normpath(name), self._spool.tell())
        return self

    def write(self, data: bytes) -> int:
        return self._spool.write(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def close(self) -> None:
        pass


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        from py7zr import SevenZipFile
    except ImportError:
        raise ArchiveError("7-zip needs the py7zr package: pip install py7zr") from None
    # Given a file and not a path, py7zr starts no threads.
    with open(path, "rb") as file:
        try:
            with SevenZipFile(file) as archive:
                yield archive
        except Exception as error:  # On damaged input, py7zr raises errors of every kind.
            cause = error.strerror if isinstance(error, OSError) else None
            if type(error).__name__ == "PasswordRequired":
                cause = "it needs a password"
            raise ArchiveError(cause or f"it is a damaged 7-zip file ({type(error).__name__})") from None


def _is_media(member: Member) -> bool:
    return member.name.lower().endswith(_MEDIA)
