"""This module reads 7-zip archives, which Spring names .sd7.

Reaching a member of a solid archive means unpacking all before it. So one pass unpacks, to a temporary file,
every member that cobkit may come to read, and a second pass the pictures and sounds, if one is ever asked for.
"""

from __future__ import annotations

import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import IO, Any
from zlib import crc32

from cobkit.fs.archives import bcj2
from cobkit.fs.archives.archive import Archive, ArchiveError, Member

_MEDIA = (".bmp", ".dds", ".jpg", ".mp3", ".ogg", ".pcx", ".png", ".psd", ".smf", ".smt", ".tga", ".tif", ".wav")


class SevenZipArchive(Archive):
    """This is a 7-zip archive. A member's place is its name, and whether its block uses BCJ2."""

    def _list(self) -> Iterator[Member]:
        self._batches: dict[str, _Batch] = {}
        with _opened(self.path) as archive:
            entries = [
                (
                    entry.filename,
                    entry.uncompressed,
                    entry.is_symlink,
                    bool(entry.folder) and bcj2.uses_bcj2(entry.folder),
                )
                for entry in archive.files
                if not entry.is_directory
            ]
        for name, size, is_link, is_program in entries:
            if is_link:
                self._unpacked += size
                self._leave_out(name, "it is a link")
            else:
                yield Member(name, size, (name, is_program))

    def _unpack(self, member: Member) -> bytes:
        if not member.size:
            return b""
        group = _group(member)
        if group not in self._batches:
            self._batches[group] = _Batch()
            names = [other.place[0] for other in self.members if other.size and _group(other) == group]
            self._batches[group].fill(self.path, names, member.place[1])
        return self._batches[group].read(member.place[0], member.size)


class _Batch:
    """These are unpacked members. To py7zr, this is both the factory of writers and each writer."""

    def __init__(self) -> None:
        self._starts: dict[str, int] = {}
        self._failure = "it is missing from the archive's data"

    def fill(self, path: str, names: list[str], are_programs: bool) -> None:
        with tempfile.TemporaryFile() as spool:
            self._spool: IO[bytes] = spool
            try:
                with _opened(path) as archive:
                    if are_programs:
                        self._extract_programs(archive)
                    else:
                        # py7zr takes the number of a block for that of its stream, but a BCJ2 block has four.
                        archive.header.main_streams.packinfo.packpositions = _block_positions(archive)
                        archive.extract(targets=names, factory=self)
            except ArchiveError as error:
                self._failure = str(error)
                if self._starts:
                    self._starts.popitem()
            spool.write(b"\0")  # An empty file cannot be mapped.
            spool.flush()
            self._data = mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)

    def read(self, name: str, size: int) -> bytes:
        start = self._starts.get(os.path.normpath(name))
        if start is None:
            raise ArchiveError(self._failure)
        return self._data[start : start + size]

    def _extract_programs(self, archive: Any) -> None:
        streams = archive.header.main_streams
        sizes = iter(streams.packinfo.packsizes)
        for block, position in zip(streams.unpackinfo.folders, _block_positions(archive)):
            own_sizes = [next(sizes) for _ in block.packed_indices]
            if bcj2.uses_bcj2(block):
                archive.fp.seek(archive.afterheader + streams.packinfo.packpos + position)
                data = bcj2.unpack_block(block, [archive.fp.read(size) for size in own_sizes])
                at = 0
                for entry in block.files:
                    part, at = data[at : at + entry.uncompressed], at + entry.uncompressed
                    self.create(entry.filename).write(part)
                    if entry.crc32 not in (None, crc32(part)):
                        raise ArchiveError("it does not match its checksum")

    def create(self, name: str) -> _Batch:
        self._starts.setdefault(os.path.normpath(name), self._spool.tell())
        return self

    def write(self, data: bytes) -> int:
        return self._spool.write(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def close(self) -> None:
        pass


def _block_positions(archive: Any) -> list[int]:
    """Returns where the packed data of each block starts, and where that of the last one ends."""
    streams = archive.header.main_streams
    positions = list(accumulate(streams.packinfo.packsizes, initial=0))
    counts = [len(block.packed_indices) for block in streams.unpackinfo.folders]
    return [positions[first] for first in accumulate(counts, initial=0)]


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        from py7zr import SevenZipFile
    except ImportError:
        raise ArchiveError("7-zip needs the package py7zr; run 'pip install py7zr', or unpack it with 7-Zip") from None
    # Given a file and not a path, py7zr starts no threads.
    with open(path, "rb") as file:
        try:
            with SevenZipFile(file) as archive:
                yield archive
        except ArchiveError:
            raise
        except Exception as error:  # On damaged input, py7zr raises errors of every kind.
            kind = type(error).__name__
            causes = {
                "PasswordRequired": "it needs a password",
                "UnsupportedCompressionMethodError": "it is packed by a method that cobkit does not know",
            }
            cause = error.strerror if isinstance(error, OSError) else causes.get(kind)
            raise ArchiveError(cause or f"it is a damaged 7-zip file ({kind})") from None


def _group(member: Member) -> str:
    return "programs" if member.place[1] else "media" if member.name.lower().endswith(_MEDIA) else "others"
