"""This module reads 32-bit words, and does their arithmetic."""

# native: cob

from __future__ import annotations

import struct

from cobkit.base.light_typing import Any, Final, final, i64

ALL_BITS: Final = 0xFFFFFFFF


def wrap(value: int) -> int:
    """Returns a number cut to a signed 32-bit word."""
    return ((value + 0x80000000) & ALL_BITS) - 0x80000000


def unpack_words(data: bytes) -> tuple[int, ...]:
    """Returns bytes as signed words."""
    return struct.unpack(f"<{len(data) // 4}i", data)


@final
class Words:
    """Words reads signed words from bytes by their positions. Compiled, it makes no object for any of them."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __len__(self) -> int:
        return len(self._data) // 4

    def __getitem__(self, position: i64) -> int:
        data, first = self._data, 4 * position
        low: i64 = i64(data[first]) | i64(data[first + 1]) << 8 | i64(data[first + 2]) << 16
        return low + ((i64(data[first + 3]) ^ 0x80) - 0x80) * 0x1000000


_IS_INTERPRETED: Final = hasattr(wrap, "__code__")


def words_of(data: bytes) -> Words:
    """Returns the words of some bytes. In pure Python that is a tuple, which does the same and is faster there."""
    found: Any = unpack_words(data) if _IS_INTERPRETED else Words(data)
    words: Words = found
    return words


def words_between(words: Words, start: i64, end: i64) -> tuple[int, ...]:
    """Returns the words from one position up to another."""
    return tuple([words[position] for position in range(start, end)])
