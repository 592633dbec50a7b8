"""This module does the arithmetic of 32-bit words."""

# native: cob

from __future__ import annotations

from cobkit.base.light_typing import Final

ALL_BITS: Final = 0xFFFFFFFF


def wrap(value: int) -> int:
    """Returns a number cut to a signed 32-bit word."""
    return ((value + 0x80000000) & ALL_BITS) - 0x80000000
