"""This module unpacks the blocks of a 7-zip archive that use BCJ2, which py7zr cannot.

7-Zip uses this filter for programs, such as a tool that lies in a game. It keeps the targets of x86 calls and jumps in
streams of their own, and a range coder says which opcodes had theirs taken out.
"""

from __future__ import annotations

import lzma
import re

from cobkit.base.light_typing import Any
from cobkit.fs.archives.archive import MEMBER_BYTES, ArchiveError

_BCJ2, _COPY, _LZMA, _LZMA2 = b"\x03\x03\x01\x1b", b"\x00", b"\x03\x01\x01", b"\x21"
_BRANCH = re.compile(rb"[\xe8\xe9]|\x0f[\x80-\x8f]")
_CALL, _JUMP = 0xE8, 0xE9


def uses_bcj2(block: Any) -> bool:
    """Tells whether one of py7zr's folders, which are solid blocks, has this filter."""
    return any(coder["method"] == _BCJ2 for coder in block.coders)


def unpack_block(block: Any, streams: list[bytes]) -> bytes:
    """Returns all the bytes of a block, given its packed streams."""
    if max(block.unpacksizes) > MEMBER_BYTES:
        raise ArchiveError(f"its block is larger than the limit of {MEMBER_BYTES >> 20} MB")
    inputs = dict(zip(block.packed_indices, streams))
    consumers = {bond.outcoder: bond.incoder for bond in block.bindpairs}
    first = 0
    for number, coder in enumerate(block.coders):
        if coder["method"] == _BCJ2:
            filter_at, size = first, block.unpacksizes[number]
        else:
            inputs[consumers[number]] = _decompress(coder, inputs[first], block.unpacksizes[number])
        first += coder["numinstreams"]
    main, calls, jumps, choices = [inputs[filter_at + number] for number in range(4)]
    return _merge(main, calls, jumps, choices, size)


def _decompress(coder: dict[str, Any], data: bytes, size: int) -> bytes:
    method, properties = coder["method"], coder["properties"]
    if method == _COPY:
        return data
    if method not in (_LZMA, _LZMA2):
        raise ArchiveError("it is packed by another method than LZMA")
    # No match reaches further back than the data is long, whatever dictionary the archive asks for.
    options = {"id": lzma.FILTER_LZMA2, "dict_size": max(size, 4096)}
    if method == _LZMA:
        options |= {"id": lzma.FILTER_LZMA1, "lc": properties[0] % 9, "lp": properties[0] // 9 % 5}
        options["pb"] = properties[0] // 45
    return lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[options]).decompress(data, size)


def _merge(main: bytes, calls: bytes, jumps: bytes, choices: bytes, size: int) -> bytes:
    decoder = _RangeDecoder(choices)
    targets = {True: iter(range(0, len(calls), 4)), False: iter(range(0, len(jumps), 4))}
    out = bytearray()
    at = 0
    while at < len(main):
        # The byte before a conditional jump may be the last of a target that was just put back.
        if out[-1:] == b"\x0f" and main[at] & 0xF0 == 0x80:
            end = at + 1
        elif branch := _BRANCH.search(main, at):
            end = branch.end()
        else:
            return bytes(out + main[at:])
        out += main[at:end]
        at, opcode = end, out[-1]
        before = out[-2] if len(out) > 1 else 0
        if len(out) < size and decoder.bit(before if opcode == _CALL else 256 if opcode == _JUMP else 257):
            start = next(targets[opcode == _CALL])
            target = int.from_bytes((calls if opcode == _CALL else jumps)[start : start + 4], "big")
            out += ((target - len(out) - 4) & 0xFFFFFFFF).to_bytes(4, "little")
    return bytes(out[:size])


class _RangeDecoder:
    """This is LZMA's decoder of single bits, each with a probability that adapts."""

    def __init__(self, data: bytes) -> None:
        self._bytes = iter(data[5:])
        self._code = int.from_bytes(data[1:5], "big")
        self._range = 0xFFFFFFFF
        self._probabilities = [1024] * 258

    def bit(self, context: int) -> bool:
        probability = self._probabilities[context]
        bound = (self._range >> 11) * probability
        is_set = self._code >= bound
        if is_set:
            self._code, self._range = self._code - bound, self._range - bound
            self._probabilities[context] -= probability >> 5
        else:
            self._range = bound
            self._probabilities[context] += (2048 - probability) >> 5
        if self._range < 1 << 24:
            self._code, self._range = self._code << 8 | next(self._bytes, 0), self._range << 8
        return is_set
