"""This module reads and writes zip archives, which Spring names .sdz."""

from __future__ import annotations

import io
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from struct import error as StructError

from cobkit.fs.archives.archive import Archive, ArchiveError, Member, check_directory

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OverflowError, StructError, ValueError)
_ENCRYPTED = 1
_UNIX = 3


class ZipArchive(Archive):
    """This is a zip archive. A member's place is its `ZipInfo`."""

    def _list(self) -> Iterator[Member]:
        file = _Reopening(self.path, self.size)
        try:
            self._zip = zipfile.ZipFile(file)
            file.is_listed = True
        except _DAMAGE as error:
            raise ArchiveError(f"it is a damaged zip file ({error})") from None
        for entry in self._zip.infolist():
            if stat.S_ISLNK(entry.external_attr >> 16):
                self._leave_out(entry.filename, "it is a link")
            elif not entry.filename.endswith(("/", "\\")):
                yield Member(entry.filename, entry.file_size, entry)

    def _unpack(self, member: Member) -> bytes:
        if member.place.flag_bits & _ENCRYPTED:
            raise ArchiveError("it needs a password")
        # The engine knows no others, and zipfile cannot bound what those unpack to.
        if member.place.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ArchiveError("it is packed by another method than deflate")
        if member.place.compress_size > 2 * member.size + 1024:
            raise ArchiveError("its packed size is impossible")
        try:
            with self._zip.open(member.place) as file:
                return file.read(member.size + 1)
        except _DAMAGE as error:
            raise ArchiveError(str(error) or "it ends too early") from None


class _Reopening(io.RawIOBase):
    """This is a file that is open only during a read."""

    def __init__(self, path: str, size: int) -> None:
        self._path = path
        self._size = size
        self._at = 0
        self.is_listed = False

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        at = offset + (0, self._at, self._size)[whence]
        if at < 0:
            raise OSError(0, "it points outside the archive")
        self._at = at
        return at

    def read(self, size: int = -1, /) -> bytes:
        if not self.is_listed:
            check_directory(size)
        with open(self._path, "rb") as file:
            file.seek(min(self._at, self._size))
            data = file.read(min(size, self._size))
        self._at += len(data)
        return data


def write_zip(names: list[str], read: Callable[[str], bytes]) -> bytes:
    """Returns a zip archive. It has no dates or permissions, so that the same files give the same bytes."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = _UNIX, (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, read(name), zipfile.ZIP_DEFLATED)
    return out.getvalue()
