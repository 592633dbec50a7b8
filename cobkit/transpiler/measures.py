"""This module writes COB's angles and distances as the shortest degrees and world units that give the same number."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import copysign

from cobkit.generated.formulas import single
from cobkit.transpiler.lua_text import LuaExpr, decimal
from cobkit.transpiler.runtime import DEGREE
from cobkit.vm.animation import ONE

_MOST_DIGITS = 8
_SAFE_ERROR = 0.45
"""The include rounds angles to the nearest step, and the engine's 32-bit floats must not tip that."""


@lru_cache(4096)
def in_elmos(distance: int) -> LuaExpr:
    """Returns a distance in world units."""
    return _cut_off(distance, ONE)


@lru_cache(4096)
def in_degrees(angle: int, is_true: bool) -> LuaExpr:
    """Returns an angle in the degrees of `math.rad` if `is_true`, and else in those of BOS and the include's `rad`."""
    if not is_true:
        return _cut_off(angle, DEGREE)
    scale = ONE / 360
    fitting = (n for n in range(_MOST_DIGITS) if abs(round(angle / scale, n) * scale - angle) < _SAFE_ERROR)
    return decimal(angle / scale, next(fitting, _MOST_DIGITS))


def prefers_true_degrees(angles: Iterable[int]) -> bool:
    """Tells whether these angles are shorter to write for `math.rad`."""
    return sum(len(in_degrees(angle, True).text) - len(in_degrees(angle, False).text) for angle in angles) <= 0


def _cut_off(value: int, scale: int) -> LuaExpr:
    """Returns a number that gives the value when it is scaled and loses its fraction, in both sizes of float."""
    inside = (value + copysign(0.5, value)) / scale
    for digits in range(_MOST_DIGITS):
        for number in (round(value / scale, digits), round(inside, digits)):
            if int(number * scale) == value and int(single(single(number) * scale)) == int(single(float(value))):
                return decimal(number, digits)
    return decimal(value / scale, 2 * _MOST_DIGITS)
