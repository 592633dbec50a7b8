"""Solves for the scales and the rounding that turn a source's constants into a binary's."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product

from cobkit.base.light_typing import Any, NamedTuple
from cobkit.cob.instructions import wrap
from cobkit.compiler.scale_inference import AGREEING_CONSTANTS, ANGULAR, DISSENTING_CONSTANTS, LINEAR, candidate_scales
from cobkit.compiler.unit import constant_value
from cobkit.generated.profiles import USUAL_SCALES

Pairs = list[tuple[Any, int]]


class Scaling(NamedTuple):
    rounding: str
    linear_scale: float
    angular_scale: float


def solve(constants: Pairs, given: dict[str, float | None], roundings: Iterable[str]) -> list[Scaling]:
    """All that fit, the likeliest first. `given` holds the scales that are not open."""
    literals = {
        bracket: [pair for pair in constants if isinstance(pair[0], str) and pair[0][0] == bracket] for bracket in given
    }
    folded = [pair for pair in constants if not isinstance(pair[0], str)]
    for is_unusual in (False, True):
        found = [
            Scaling(rounding, linear, angular)
            for rounding in roundings
            for linear, angular in product(
                *[_scales(literals[b], b, given[b], rounding, is_unusual) for b in (LINEAR, ANGULAR)]
            )
            if _fit(folded, {LINEAR: linear, ANGULAR: angular}, rounding)
        ]
        if found:
            return found
    return []


def _scales(pairs: Pairs, bracket: str, given: float | None, rounding: str, may_be_unusual: bool) -> list[float]:
    usual = USUAL_SCALES[bracket]
    found = [scale for scale in ([given] if given else usual) if _fit(pairs, {bracket: scale}, rounding)]
    if found or given or not may_be_unusual:
        return found
    telling = [pair for pair in pairs if pair[1] and float(pair[0][1:-1])]
    misfits = min(_distinct([p for p in telling if not _fit([p], {bracket: scale}, rounding)]) for scale in usual)
    if _distinct(telling) < AGREEING_CONSTANTS or misfits < DISSENTING_CONSTANTS:
        return []
    return [scale for scale in candidate_scales(telling) if _fit(pairs, {bracket: scale}, rounding)][:1]


def _fit(pairs: Pairs, scales: dict[str, float], rounding: str) -> bool:
    for constant, word in pairs:
        value = constant_value(constant, scales, rounding)
        if value != word and wrap(value) != word:
            return False
    return True


def _distinct(pairs: Pairs) -> int:
    return len({abs(float(literal[1:-1])) for literal, _ in pairs})
