"""This module writes distances and angles as an author would."""

# native: code

from __future__ import annotations

import math
from functools import lru_cache

from cobkit.base.light_typing import Final, final
from cobkit.base.memo import remember
from cobkit.base.settings import format_scale
from cobkit.bos.numbers import as_float32
from cobkit.cob.decoder import PORT
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.ir.kinds import typed_leaves
from cobkit.ir.nodes import Module

_BRACKETS: Final = {"distance": "[]", "angle": "<>"}
_POWERS: Final[list[int]] = [10**digits for digits in range(9)]
"""A literal has at most eight decimals."""
_SAMPLE: Final = 24
_CLEAR_WIN: Final = 0.85


@final
class Literals:
    """Literals writes the distances or the angles of one scale. A game has few distinct ones, so it keeps them."""

    def __init__(self, kind: str, scale: float) -> None:
        self.scale = scale
        self.scale_text = format_scale(scale)
        self._brackets = _BRACKETS[kind]
        self._stored_scale = as_float32(scale)
        self._texts: dict[int, str] = {}
        self._decimals: dict[int, int] = {}

    def text(self, value: int) -> str:
        """Returns the literal with the fewest decimals that compiles to a value, or else the plain number."""
        return self._texts.get(value) or remember(self._texts, value, self._shortest(value))

    def decimals(self, size: int) -> int:
        """Returns how many decimals the literal of a number that is not negative has."""
        digits = self._decimals.get(size)
        return remember(self._decimals, size, self._search(size)[1]) if digits is None else digits

    def _shortest(self, value: int) -> str:
        units, digits = self._search(-value if value < 0 else value)
        if units < 0:
            return str(value)
        text = str(units)
        if digits:
            text = text if len(text) > digits else text.zfill(digits + 1)
            text = f"{text[:-digits]}.{text[-digits:]}"
        return f"{self._brackets[0]}{'-' if value < 0 else ''}{text}{self._brackets[1]}"

    def _search(self, size: int) -> tuple[int, int]:
        """Returns the digits of the shortest literal for a size, and how many are decimals. It is (-1, 0) for none."""
        scale = self._stored_scale
        # The compiler truncates, so the size is the low end of its range. A rounding error may put it one step higher.
        low = size / scale
        for digits, power in enumerate(_POWERS):
            first = math.ceil(low * power - 1e-6)
            if size <= first / power * scale < size + 1:
                return first, digits
            if size <= (first + 1) / power * scale < size + 1:
                return first + 1, digits
        return -1, 0


@lru_cache(16)
def literals_for(kind: str, scale: float) -> Literals:
    """Returns the writer of distances or of angles at a scale."""
    return Literals(kind, scale)


def roundest_scales(module: Module) -> tuple[float, float]:
    """Returns the usual linear and angular scale at which the constants of a file have the fewest decimals."""
    distances: set[int] = set()
    angles: set[int] = set()
    for function in module.functions:
        for statement in function.statements:
            op = statement.op
            if op.has_measures and statement.is_flat:
                # Most of an animation is like this, and needs no tree.
                for index, kind in enumerate(op.kinds):
                    _note(statement.code[statement.position + 2 * index + 1], kind, distances, angles)
            elif op.has_measures or statement.traits & PORT:
                for node, kind in typed_leaves(statement):
                    if node.op.is_constant:
                        _note(statement.operand_of(node), kind, distances, angles)
    return _roundest(distances, "distance"), _roundest(angles, "angle")


def _note(value: int, kind: str, distances: set[int], angles: set[int]) -> None:
    size = -value if value < 0 else value
    if kind == "angle":
        angles.add(size)
    elif kind == "distance":
        distances.add(size)


def _roundest(values: set[int], kind: str) -> float:
    scales = USUAL_SCALES[_BRACKETS[kind][0]]
    if not values:
        return scales[0]
    sample = sorted(values)[:: len(values) // _SAMPLE + 1]
    best, enough = scales[0], math.inf
    for scale in scales:
        literals = literals_for(kind, scale)
        total = 0
        for value in sample:
            total += literals.decimals(value)
            if total >= enough:
                break
        if total < enough:
            # With numbers that are round at no scale, one wins by chance; the commonest must be clearly beaten.
            best, enough = scale, _CLEAR_WIN * total if scale == scales[0] else float(total)
        if not enough:
            break
    return best
