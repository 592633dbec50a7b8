"""This module works out the values of the numbers in a source."""

# native: source

from __future__ import annotations

import math
import re
import struct
from functools import lru_cache

from cobkit.base.light_typing import Final
from cobkit.base.spec_types.dialects import Dialect

_OCTAL = re.compile(r"-?0[0-7]*")
_NUMBER = re.compile(r"-?(?:0[xX][0-9a-fA-F]+|[0-9]+\.?[0-9]*|\.[0-9]+)")
_LONGEST = 100
_HUGE: Final = 2.0**200


def plain_value(text: str, dialect: Dialect) -> int:
    """Returns the value of `12`, `0x1F` or `2.9`. It raises ValueError if the text is no number, or too large."""
    if len(text) > _LONGEST or not _NUMBER.fullmatch(text):
        raise ValueError(f"'{text[:_LONGEST]}' is not a number")
    like_strtol = "strtol" in dialect.faults
    if "x" in text.lower():
        value = int(text, 16)
    elif "." in text:
        value = round_as(float(text), dialect.fractions)
    else:
        octal = _OCTAL.match(text) if dialect.octal else None
        value = int(octal[0], 8) if octal and (like_strtol or octal[0] == text) else int(text)
    if like_strtol:
        return max(-(1 << 31), min(value, (1 << 31) - 1))
    if not -(1 << 31) <= value < 1 << 32:
        raise ValueError(f"{text} does not fit in 32 bits")
    return value


def round_as(value: float, rounding: str) -> int:
    """Rounds in one of the ways that dialects have. An infinite value gives one that fits no word."""
    if not math.isfinite(value):
        return 1 << 62
    if rounding == "even":
        return round(value)
    return int(value + math.copysign(0.5, value)) if rounding == "nearest" else int(value)


@lru_cache(64)
def as_float32(scale: float) -> float:
    """Returns the nearest number that a 32-bit float can hold."""
    value: float = struct.unpack("f", struct.pack("f", scale))[0]
    return value


def literal_size(literal: str) -> float:
    """Returns the number inside `[2.4]` or `<35>`. One too large for a float is cut to one that fits no word."""
    return max(-_HUGE, min(float(literal[1:-1]), _HUGE))


def scaled_value(literal: str, scale: float, rounding: str) -> int:
    """Returns the value of `[2.4]` or `<35>`, before it is wrapped to 32 bits."""
    if rounding == "exact":
        from fractions import Fraction

        return int(Fraction(literal[1:-1][:_LONGEST]) * Fraction(scale).limit_denominator(1_000_000))
    # Scriptor keeps its scales as float32 and multiplies in double; shipped bytes depend on both.
    return round_as(literal_size(literal) * as_float32(scale), rounding)
