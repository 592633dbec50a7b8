"""Writes distances and angles as an author would."""

# native: code

from __future__ import annotations

import math
from collections.abc import Collection
from functools import lru_cache

from cobkit.base import limits
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.bos.numbers import as_float32, scaled_value
from cobkit.generated.profiles import USUAL_SCALES

BRACKETS = {"distance": ("[", "]"), "angle": ("<", ">")}
_SAMPLE = 24
_CLEAR_WIN = 0.85


@lru_cache(limits.CACHE_ENTRIES)
def shortest_literal(value: int, kind: str, scale: float) -> str:
    """The fewest decimals that compile back to the value."""
    opener, closer = BRACKETS[kind]
    sign = "-" if value < 0 else ""
    size = abs(value)
    # Truncation makes the value the low end of its range; a rounding error may put the answer one step higher.
    low, high = size / as_float32(scale), (size + 1) / as_float32(scale)
    for digits in range(9):
        power = 10**digits
        first = math.ceil(low * power - 1e-6)
        for units in (first, first + 1):
            if units > high * power:
                break
            literal = f"{opener}{sign}{units / power:.{digits}f}{closer}"
            if scaled_value(literal, scale, DEFAULT_DIALECT.rounding) == value:
                return literal
    return str(value)


def roundest_scale(values: Collection[int], kind: str) -> float:
    usual = USUAL_SCALES[BRACKETS[kind][0]]
    # Half of another scale always looks at least as round, which proves nothing.
    scales = [scale for scale in usual if 2 * scale not in usual]
    ordered = sorted(values)
    sample = ordered[:: len(ordered) // _SAMPLE + 1]

    decimals = {
        scale: sum([len(shortest_literal(value, kind, scale)[:-1].partition(".")[2]) for value in sample])
        for scale in scales
    }
    # With numbers that are round at no scale, one wins by chance; the commonest must be clearly beaten.
    best = min(scales, key=decimals.__getitem__)
    return best if decimals[best] < _CLEAR_WIN * decimals[scales[0]] else scales[0]
