"""This module writes COB's angles and distances as the shortest degrees and world units that give the same number."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import copysign, inf
from typing import NamedTuple

from cobkit.generated.formulas import single
from cobkit.transpiler.lua_text import LuaExpr, decimal
from cobkit.transpiler.runtime import DEGREE
from cobkit.vm.animation import ONE

_MOST_DIGITS = 8
_SAFE_ERROR = 0.45
"""The include rounds angles to the nearest step, and the engine's 32-bit floats must not tip that."""


class Leeway(NamedTuple):
    """This says what an angle or a distance is for."""

    is_speed: bool = False
    may_round: bool = False


EXACT = Leeway()

# These keep a pose within what a scenario allows. The shares are for a target and for a speed.
_ANGLE_ERROR, _ANGLE_SHARES = ONE / 3600, (0.01, 0.002)
_DISTANCE_ERROR, _DISTANCE_SHARES = ONE / 500, (0.01, 0.0002)


@lru_cache(4096)
def in_elmos(distance: int, leeway: Leeway = EXACT) -> LuaExpr:
    """Returns a distance in world units."""
    error = _error_for(distance, leeway, _DISTANCE_SHARES, _DISTANCE_ERROR)
    return _rounded(_cut_off(distance, ONE), distance, ONE, error, 3)


@lru_cache(4096)
def in_degrees(angle: int, is_true: bool, leeway: Leeway = EXACT) -> LuaExpr:
    """Returns an angle in the degrees of `math.rad` if `is_true`, and else in those of BOS and the include's `rad`."""
    scale = ONE / 360 if is_true else DEGREE
    exact = _nearest(angle, scale, _SAFE_ERROR) if is_true else _cut_off(angle, DEGREE)
    return _rounded(exact, angle, scale, _error_for(angle, leeway, _ANGLE_SHARES, _ANGLE_ERROR), 1)


def prefers_true_degrees(angles: Iterable[int]) -> bool:
    """Tells whether these angles are shorter to write for `math.rad`."""
    return sum(len(in_degrees(angle, True).text) - len(in_degrees(angle, False).text) for angle in angles) <= 0


def _error_for(value: int, leeway: Leeway, shares: tuple[float, float], most: float) -> float:
    return min(abs(value) * shares[leeway.is_speed], inf if leeway.is_speed else most) * leeway.may_round


def _nearest(value: int, scale: float, error: float) -> LuaExpr:
    fitting = (n for n in range(_MOST_DIGITS) if abs(round(value / scale, n) * scale - value) < error)
    return decimal(value / scale, next(fitting, _MOST_DIGITS))


def _rounded(exact: LuaExpr, value: int, scale: float, error: float, usual_digits: int) -> LuaExpr:
    """A number with few digits is one that its author has chosen, and stays."""
    if not error or len(exact.text.partition(".")[2]) <= usual_digits:
        return exact
    return min(exact, _nearest(value, scale, error), key=lambda number: len(number.text))


def _cut_off(value: int, scale: int) -> LuaExpr:
    """Returns a number that gives the value when it is scaled and loses its fraction, in both sizes of float."""
    inside = (value + copysign(0.5, value)) / scale
    for digits in range(_MOST_DIGITS):
        for number in (round(value / scale, digits), round(inside, digits)):
            if int(number * scale) == value and int(single(single(number) * scale)) == int(single(float(value))):
                return decimal(number, digits)
    return decimal(value / scale, 2 * _MOST_DIGITS)
