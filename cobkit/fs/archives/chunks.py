"""This module has the SQSH chunks that hold an HPI archive's data, and its two ciphers.

A loop over bytes is slow in Python, so the ciphers treat a whole block as one large number.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from functools import reduce
from operator import xor
from struct import Struct

from cobkit.fs.archives.archive import ArchiveError

MAGIC = b"SQSH"
HEADER = Struct("<4s3B3I")
STORED, LZ77, ZLIB = range(3)

_COUNTING = bytes(range(256))
_RING = 4096
_BLOCK = 1 << 20
"""At most this much is made one number. It is a multiple of 256, so that each block counts alike."""


def unpack_chunks(data: bytes, size: int) -> bytes:
    """Unpacks consecutive chunks that hold `size` bytes in all."""
    parts = []
    at = 0
    while size > 0:
        if not data.startswith(MAGIC, at) or at + HEADER.size > len(data):
            raise ArchiveError("a chunk is missing")
        _, _, method, is_scrambled, packed, unpacked, checksum = HEADER.unpack_from(data, at)
        at += HEADER.size + packed
        body = data[at - packed : at]
        if len(body) < packed or not 0 < unpacked <= size:
            raise ArchiveError("a chunk has an impossible size")
        if sum(body) & 0xFFFFFFFF != checksum:
            raise ArchiveError("a chunk does not match its checksum")
        parts.append(_expand(method, _unscramble(body) if is_scrambled else body, unpacked))
        if len(parts[-1]) != unpacked:
            raise ArchiveError("a chunk does not unpack to its stated size")
        size -= unpacked
    return b"".join(parts)


def pack_chunk(data: bytes, is_scrambled: bool) -> bytes:
    """Returns one chunk, packed with zlib."""
    body = zlib.compress(data)
    if is_scrambled:
        body = _add_positions(encipher(body, 0, 0))
    return HEADER.pack(MAGIC, 2, ZLIB, is_scrambled, len(body), len(data), sum(body) & 0xFFFFFFFF) + body


def encipher(data: bytes, offset: int, key: int) -> bytes:
    """XORs each byte with the key and with its own place in the file. Doing so again undoes it."""
    if len(data) > _BLOCK:
        return b"".join(encipher(block, offset, key) for block in _blocks(data, _BLOCK))
    pad = _repeated(bytes([(offset + n) & 0xFF ^ key for n in range(min(len(data), 256))]), len(data))
    return (int.from_bytes(data, "little") ^ pad).to_bytes(len(data), "little")


def file_checksum(data: bytes) -> int:
    """Returns version 2's checksum: the sum and XOR of the bytes, then of the bytes mixed with their places."""
    parts = (sum(data), _xor_all(data), sum(encipher(data, 0, 0)), _xor_all(_add_positions(data)))
    return int.from_bytes(bytes(part & 0xFF for part in parts), "little")


def _blocks(data: bytes, size: int) -> Iterator[bytes]:
    return (data[at : at + size] for at in range(0, len(data), size))


def _xor_all(data: bytes) -> int:
    folded = reduce(xor, (int.from_bytes(block, "little") for block in _blocks(data, _RING)), 0)
    return reduce(xor, folded.to_bytes(_RING, "little"))


def _repeated(pattern: bytes, length: int) -> int:
    return int.from_bytes((pattern * (length // (len(pattern) or 1) + 1))[:length], "little")


def _add_positions(data: bytes, addends: bytes = _COUNTING) -> bytes:
    """Adds modulo 256. The top bits are added apart, so that no carry crosses into the next byte."""
    if len(data) > _BLOCK:
        return b"".join(_add_positions(block, addends) for block in _blocks(data, _BLOCK))
    a, b, tops = int.from_bytes(data, "little"), _repeated(addends, len(data)), _repeated(b"\x80", len(data))
    return ((a & ~tops) + (b & ~tops) ^ (a ^ b) & tops).to_bytes(len(data), "little")


def _unscramble(data: bytes) -> bytes:
    return encipher(_add_positions(data, b"\0" + _COUNTING[:0:-1]), 0, 0)


def _expand(method: int, body: bytes, size: int) -> bytes:
    if method == LZ77:
        return _expand_lz77(body, size)
    if method == ZLIB:
        try:
            return zlib.decompressobj().decompress(body, size + 1)
        except zlib.error:
            raise ArchiveError("a chunk is not a zlib stream") from None
    if method != STORED:
        raise ArchiveError(f"a chunk is packed by the unknown method {method}")
    return body


def _expand_lz77(body: bytes, size: int) -> bytes:
    # The ring is the last 4096 bytes of the output. Writing starts at its place 1.
    out = bytearray(_RING + 1)
    end = len(out) + size
    at = 0
    flags = 1
    try:
        while len(out) < end:
            if flags == 1:
                flags = body[at] | 0x100
                at += 1
            if flags & 1:
                word = body[at] | body[at + 1] << 8
                at += 2
                if word < 16:
                    break
                distance = (len(out) - (word >> 4)) % _RING or _RING
                length = (word & 15) + 2
                start = len(out) - distance
                out += out[start : start + length] if length <= distance else (out[start:] * length)[:length]
            else:
                out.append(body[at])
                at += 1
            flags >>= 1
    except IndexError:
        raise ArchiveError("a chunk ends too early") from None
    return bytes(out[_RING + 1 :])
