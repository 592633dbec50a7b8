"""This module solves for the scales and the rounding that turn the constants of a source into those of a binary."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from cobkit.base.light_typing import NamedTuple
from cobkit.compiler.constants import ANGULAR, LINEAR, Constant, Scales
from cobkit.compiler.scales.evidence import bracket_told_by, candidate_scales
from cobkit.compiler.values import all_give


class Equations(NamedTuple):
    """These say what the scales must do for a source to give a binary that has the same code."""

    constants: list[tuple[Constant, int]]
    """Each constant must become the word beside it."""
    known: dict[str, float]
    """These scales, by bracket, are stated or recorded."""
    roundings: tuple[str, ...]


def solve(equations: Equations, candidates: dict[str, tuple[float, ...]]) -> list[Scales]:
    """Returns every choice that fits, the likeliest first. A scale that is not known is one of its candidates."""
    folded = [pair for pair in equations.constants if not isinstance(pair[0], str)]
    literals = {bracket: _literals(equations, bracket) for bracket in (LINEAR, ANGULAR)}
    found = []
    for rounding in equations.roundings:
        fitting = []
        for bracket, pairs in literals.items():
            scales = (equations.known[bracket],) if bracket in equations.known else candidates[bracket]
            fitting.append([scale for scale in scales if all_give(pairs, Scales(scale, scale, rounding))])
        choices = [Scales(linear, angular, rounding) for linear, angular in product(*fitting)]
        found += [choice for choice in choices if all_give(folded, choice)]
    return found


def unusual_scale(equations: Equations, bracket: str, usual: Iterable[float]) -> float | None:
    """Returns the roundest scale that fits, if the scale is open and none of the usual ones fits."""
    if bracket in equations.known or any(fits_scale(equations, bracket, scale) for scale in usual):
        return None
    telling = [pair for pair in _literals(equations, bracket) if bracket_told_by(pair[0])]
    return next((scale for scale in candidate_scales(telling) if fits_scale(equations, bracket, scale)), None)


def fits_scale(equations: Equations, bracket: str, scale: float) -> bool:
    """Tells whether all literals of one bracket fit a scale, with one of the roundings."""
    pairs = _literals(equations, bracket)
    return any(all_give(pairs, Scales(scale, scale, rounding)) for rounding in equations.roundings)


def _literals(equations: Equations, bracket: str) -> list[tuple[str, int]]:
    return [(text, word) for text, word in equations.constants if isinstance(text, str) and text[0] == bracket]
