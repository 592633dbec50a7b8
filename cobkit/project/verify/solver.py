"""This module solves for the scales and the rounding that turn the constants of a source into those of a binary."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from cobkit.base.light_typing import NamedTuple
from cobkit.compiler.constants import ANGULAR, LINEAR, Constant, Scales
from cobkit.compiler.scales.evidence import candidate_scales
from cobkit.compiler.values import by_bracket, scaler_at


class Equations(NamedTuple):
    """These say what the scales must do for a source to give a binary that has the same code."""

    constants: list[tuple[Constant, int]]
    """Each constant must become the word beside it."""
    known: dict[str, float]
    """These scales, by bracket, are stated or recorded."""
    roundings: tuple[str, ...]


def solve(equations: Equations, candidates: dict[str, tuple[float, ...]]) -> list[Scales]:
    """Returns every choice that fits, the likeliest first. A scale that is not known is one of its candidates."""
    groups = by_bracket(equations.constants)
    found = []
    for rounding in equations.roundings:
        fitting = []
        for bracket in (LINEAR, ANGULAR):
            scales = (equations.known[bracket],) if bracket in equations.known else candidates[bracket]
            fitting.append([scale for scale in scales if scaler_at(scale, scale, rounding).gives(groups[bracket])])
        for linear, angular in product(*fitting):
            if scaler_at(linear, angular, rounding).gives(groups[""]):
                found.append(Scales(linear, angular, rounding))
    return found


def unusual_scale(equations: Equations, bracket: str, usual: Iterable[float]) -> float | None:
    """Returns the roundest scale that fits, if the scale is open and none of the usual ones fits."""
    if bracket in equations.known or any(fits_scale(equations, bracket, scale) for scale in usual):
        return None
    pairs = by_bracket(equations.constants)[bracket]
    telling = [(constant.written, word) for constant, word in pairs if constant.tells]
    return next((scale for scale in candidate_scales(telling) if fits_scale(equations, bracket, scale)), None)


def fits_scale(equations: Equations, bracket: str, scale: float) -> bool:
    """Tells whether all literals of one bracket fit a scale, with one of the roundings."""
    pairs = by_bracket(equations.constants)[bracket]
    return any(scaler_at(scale, scale, rounding).gives(pairs) for rounding in equations.roundings)
