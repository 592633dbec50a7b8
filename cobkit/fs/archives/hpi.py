"""This module reads HPI archives: version 1 of TA, and version 2 of Kingdoms."""

from __future__ import annotations

from collections.abc import Iterator
from struct import Struct
from typing import Any

from cobkit.fs.archives import chunks
from cobkit.fs.archives.archive import PATH_LENGTH, Archive, ArchiveError, Member, check_directory

NAME_ENCODING = "cp1252"
CHUNK_BYTES = 65536
MAGIC_1 = b"HAPI\0\0\1\0"
MAGIC_2 = b"HAPI\0\0\2\0"

HEADER_1 = Struct("<8s3I")
"""It holds the magic, the end of the directory, the key, and the start of the directory."""
FOLDER_1 = Struct("<2I")
"""It holds the count and offset of its entries."""
ENTRY_1 = Struct("<2IB")
"""It holds the offsets of its name and its record, and whether it is a folder."""
FILE_1 = Struct("<2IB")
"""It holds the offset, the size and the method."""

HEADER_2 = Struct("<8s6I")
"""It holds the magic, the offset and size of the directory and the names, and the offsets of data and trailer."""
FOLDER_2 = Struct("<5I")
"""It holds the name, then the offset and count of its folders and of its files."""
FILE_2 = Struct("<6I")
"""It holds the name, offset, size, packed size, date and checksum."""

_WORD = Struct("<I")


def cipher_key(header_key: int) -> int:
    """Returns the byte that enciphers an archive whose header has this key."""
    low = header_key & 0xFF
    return (low << 2 | low >> 6) & 0xFF


class HpiArchive(Archive):
    """This has what both versions share."""

    _key = 0

    def _bytes(self, offset: int, size: int) -> bytes:
        if size < 0 or offset + size > self.size:
            raise ArchiveError("it points past the end of the archive, which may have been cut short")
        with open(self.path, "rb") as file:
            file.seek(offset)
            data = file.read(size)
        return chunks.encipher(data, offset, self._key) if self._key else data

    def _directory(self, offset: int, size: int) -> bytes:
        check_directory(size)
        return self._bytes(offset, size)

    def _chunks(self, offset: int, packed: int, size: int) -> bytes:
        # Else every member could claim the whole archive, and reading them all would take quadratic time.
        if packed > 2 * size + 1024:
            raise ArchiveError("its packed size is impossible")
        return chunks.unpack_chunks(self._bytes(offset, packed), size)


class Hpi1Archive(HpiArchive):
    """This is an archive of TA."""

    hpi_version = 1

    def _list(self) -> Iterator[Member]:
        _, end, key, start = HEADER_1.unpack(self._bytes(0, HEADER_1.size))
        self._key = cipher_key(key)
        directory = self._directory(0, end)
        tree = _Directory(directory, directory)
        pending = [("", start)]
        while pending:
            folder, at = pending.pop()
            count, entries_at = tree.rows(FOLDER_1, at, 1)[0]
            for name_at, record_at, flags in tree.entries(ENTRY_1, entries_at, count):
                name = tree.path(folder, name_at)
                if flags & 1:
                    self._count_entries(1)
                    pending.append((name + "/", record_at))
                else:
                    offset, size, method = tree.rows(FILE_1, record_at, 1)[0]
                    yield Member(name, size, (offset, method))

    def _unpack(self, member: Member) -> bytes:
        offset, method = member.place
        if method == chunks.STORED:
            return self._bytes(offset, member.size)
        sizes = self._bytes(offset, _WORD.size * -(-member.size // CHUNK_BYTES))
        return self._chunks(offset + len(sizes), sum(size for (size,) in _WORD.iter_unpack(sizes)), member.size)


class Hpi2Archive(HpiArchive):
    """This is an archive of Kingdoms."""

    hpi_version = 2

    def _list(self) -> Iterator[Member]:
        header = HEADER_2.unpack(self._bytes(0, HEADER_2.size))
        tree = _Directory(self._block(*header[1:3]), self._block(*header[3:5]))
        pending = [("", tree.entries(FOLDER_2, 0, 1)[0])]
        while pending:
            folder, (_, folders_at, folder_count, files_at, file_count) = pending.pop()
            self._count_entries(folder_count)
            for inner in tree.entries(FOLDER_2, folders_at, folder_count):
                pending.append((tree.path(folder, inner[0]) + "/", inner))
            for name_at, offset, size, packed, date, _ in tree.entries(FILE_2, files_at, file_count):
                yield Member(tree.path(folder, name_at), size, (offset, packed), date)

    def _block(self, offset: int, size: int) -> bytes:
        block = self._directory(offset, size)
        if not block.startswith(chunks.MAGIC) or size < chunks.HEADER.size:
            return block
        unpacked = chunks.HEADER.unpack_from(block)[5]
        check_directory(unpacked)
        return chunks.unpack_chunks(block, unpacked)

    def _unpack(self, member: Member) -> bytes:
        offset, packed = member.place
        return self._chunks(offset, packed, member.size) if packed else self._bytes(offset, member.size)


READERS: dict[bytes, type[Archive]] = {MAGIC_1: Hpi1Archive, MAGIC_2: Hpi2Archive}


class _Directory:
    def __init__(self, records: bytes, names: bytes) -> None:
        self._records = records
        self._names = names
        self._visited: set[int] = set()

    def rows(self, layout: Struct, at: int, count: int) -> list[tuple[Any, ...]]:
        end = at + layout.size * count
        if count and end > len(self._records):
            raise ArchiveError("its directory is damaged: an entry lies outside it")
        return list(layout.iter_unpack(self._records[at:end]))

    def entries(self, layout: Struct, at: int, count: int) -> list[tuple[Any, ...]]:
        """Returns rows that only one folder may hold."""
        if count and at in self._visited:
            raise ArchiveError("its directory is damaged: a folder stands twice in it")
        if count:
            self._visited.add(at)
        return self.rows(layout, at, count)

    def path(self, folder: str, name_at: int) -> str:
        end = self._names.find(0, name_at, name_at + PATH_LENGTH)
        if end < 0 or len(folder) > PATH_LENGTH:
            raise ArchiveError(f"its directory is damaged, or a path is longer than the limit of {PATH_LENGTH}")
        return folder + self._names[name_at:end].decode(NAME_ENCODING, "surrogateescape")
