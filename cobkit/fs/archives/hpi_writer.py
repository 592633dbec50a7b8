"""This module writes HPI archives. The same files always give the same bytes."""

from __future__ import annotations

from collections.abc import Callable
from struct import pack
from typing import Any

from cobkit.fs.archives import chunks, hpi
from cobkit.fs.archives.archive import ArchiveError

HPI_BYTES = 2**31 - 1

_KEY = 0x7D
# TA ignores an archive that does not end in these words.
_TRAILER_1 = b"Copyright 1997 Cavedog Entertainment"
_TRAILER_2 = b"Total Annihilation: Kingdoms Copyright 1999 Cavedog Entertainment"
_DATE = 2_082_758_400
"""This is the start of 2036. Kingdoms takes the newest copy of a file, and a mod is meant to win."""

_Tree = dict[bytes, Any]
"""This gives, by name, another tree or the path of a file."""


def write_hpi1(names: list[str], read: Callable[[str], bytes]) -> bytes:
    """Returns an archive for TA."""
    out = bytearray(hpi.HEADER_1.size)
    records: dict[str, int] = {}

    def lay_out(tree: _Tree) -> int:
        at = _append(out, hpi.FOLDER_1.pack(len(tree), len(out) + hpi.FOLDER_1.size))
        entries_at = _append(out, bytes(hpi.ENTRY_1.size * len(tree)))
        for number, (name, entry) in enumerate(_in_order(tree)):
            name_at = _append(out, name + b"\0")
            if is_folder := isinstance(entry, dict):
                record_at = lay_out(entry)
            else:
                record_at = records[entry] = _append(out, bytes(hpi.FILE_1.size))
            hpi.ENTRY_1.pack_into(out, entries_at + hpi.ENTRY_1.size * number, name_at, record_at, is_folder)
        return at

    start = lay_out(_tree(names))
    end = len(out)
    key = hpi.cipher_key(_KEY)
    for name, record_at in records.items():
        data = read(name)
        parts = [
            chunks.pack_chunk(data[at : at + hpi.CHUNK_BYTES], True) for at in range(0, len(data), hpi.CHUNK_BYTES)
        ]
        packed = pack(f"<{len(parts)}I", *map(len, parts)) + b"".join(parts)
        data_at = _append(out, chunks.encipher(packed, len(out), key))
        hpi.FILE_1.pack_into(out, record_at, data_at, len(data), chunks.ZLIB if data else chunks.STORED)
    out[:end] = hpi.HEADER_1.pack(hpi.MAGIC_1, end, _KEY, start) + chunks.encipher(bytes(out[start:end]), start, key)
    _append(out, _TRAILER_1)
    return bytes(out)


def write_hpi2(names: list[str], read: Callable[[str], bytes]) -> bytes:
    """Returns an archive for Kingdoms."""
    out = bytearray(hpi.HEADER_2.size)
    directory = bytearray(hpi.FOLDER_2.size)
    words = bytearray()

    def lay_out(name: bytes, tree: _Tree, at: int) -> None:
        folders = [(name, entry) for name, entry in _in_order(tree) if isinstance(entry, dict)]
        files = [(name, entry) for name, entry in _in_order(tree) if isinstance(entry, str)]
        name_at = _append(words, name + b"\0")
        folders_at = _append(directory, bytes(hpi.FOLDER_2.size * len(folders)))
        hpi.FOLDER_2.pack_into(directory, at, name_at, folders_at, len(folders), len(directory), len(files))
        for name, path in files:
            data = read(path)
            packed = chunks.pack_chunk(data, False) if data else b""
            place = (_append(words, name + b"\0"), _append(out, packed), len(data), len(packed))
            _append(directory, hpi.FILE_2.pack(*place, _DATE, chunks.file_checksum(data)))
        for number, (name, inner) in enumerate(folders):
            lay_out(name, inner, folders_at + hpi.FOLDER_2.size * number)

    lay_out(b"", _tree(names), 0)
    words_at, directory_at = _append(out, words), _append(out, directory)
    blocks = (directory_at, len(directory), words_at, len(words))
    hpi.HEADER_2.pack_into(out, 0, hpi.MAGIC_2, *blocks, hpi.HEADER_2.size, 0)
    _append(out, _TRAILER_2)
    return bytes(out)


WRITERS = {1: write_hpi1, 2: write_hpi2}


def _tree(names: list[str]) -> _Tree:
    root: _Tree = {}
    for name in names:
        try:
            *folders, last = name.encode(hpi.NAME_ENCODING, "surrogateescape").split(b"/")
        except UnicodeEncodeError:
            raise ArchiveError(f"the name '{name}' has characters outside {hpi.NAME_ENCODING}") from None
        tree = root
        for folder in folders:
            tree = tree.setdefault(folder, {})
        tree[last] = name
    return root


def _in_order(tree: _Tree) -> list[tuple[bytes, Any]]:
    return sorted(tree.items(), key=lambda item: item[0].lower())


def _append(out: bytearray, data: bytes | bytearray) -> int:
    """Appends data, and returns where it went."""
    if len(out) + len(data) > HPI_BYTES:
        raise ArchiveError("an HPI archive cannot be larger than 2 GB")
    out += data
    return len(out) - len(data)
