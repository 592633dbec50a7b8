"""This module reads 32-bit words, and does their arithmetic."""

# native: cob

from __future__ import annotations

import struct

from cobkit.base.light_typing import Final, final, i64, mypyc_attr

ALL_BITS: Final = 0xFFFFFFFF


def wrap(value: int) -> int:
    """Returns a number cut to a signed 32-bit word."""
    return ((value + 0x80000000) & ALL_BITS) - 0x80000000


def unpack_words(data: bytes) -> tuple[int, ...]:
    """Returns bytes as signed words."""
    return struct.unpack(f"<{len(data) // 4}i", data)


_IS_INTERPRETED: Final = hasattr(wrap, "__code__")


@final
@mypyc_attr(acyclic=True)
class Words:
    """Words reads signed words from bytes. Compiled, it makes no object for any of them."""

    def __init__(self, data: bytes) -> None:
        self.count = len(data) // 4
        self._data = data
        self._unpacked = unpack_words(data) if _IS_INTERPRETED else ()

    def unpacked(self) -> tuple[int, ...]:
        """Returns all the words."""
        return self._unpacked or unpack_words(self._data)

    def at(self, position: i64) -> i64:
        """Returns the word at a position."""
        if _IS_INTERPRETED:
            return self._unpacked[position]
        data, first = self._data, 4 * position
        low: i64 = i64(data[first]) | i64(data[first + 1]) << 8 | i64(data[first + 2]) << 16
        return low + ((i64(data[first + 3]) ^ 0x80) - 0x80) * 0x1000000
