"""This module works out the values of many scaled constants at once, as linking and comparing with a binary need."""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Any
from cobkit.bos.numbers import as_float32, literal_size, scaled_value
from cobkit.cob.words import wrap
from cobkit.compiler.constants import Scales


def values_of(constants: list[Any], scales: Scales) -> list[int]:
    """Returns `scales.value_of` for each constant. Most are plain literals that are truncated, which is quick."""
    linear, angular, rounding = scales.linear, scales.angular, scales.rounding
    stored_linear, stored_angular = as_float32(linear), as_float32(angular)
    truncates = rounding == "truncate"
    values: list[int] = []
    for constant in constants:
        if not isinstance(constant, str):
            values.append(scales.value_of(constant))
        elif truncates:
            values.append(int(literal_size(constant) * (stored_linear if constant[0] == "[" else stored_angular)))
        else:
            values.append(scaled_value(constant, linear if constant[0] == "[" else angular, rounding))
    return values


def words_of(constants: list[Any], scales: Scales) -> list[int]:
    """Returns the words that some constants become."""
    return [wrap(value) for value in values_of(constants, scales)]


def all_give(pairs: list[tuple[Any, int]], scales: Scales) -> bool:
    """Tells whether each constant becomes the word beside it."""
    # A wrong scale nearly always shows in the first few.
    for part in (pairs[:4], pairs[4:]):
        if words_of([constant for constant, _ in part], scales) != [word for _, word in part]:
            return False
    return True


def constants_beside(code: tuple[Any, ...], words: tuple[int, ...]) -> list[tuple[Any, int]] | None:
    """Returns each distinct constant of some code with the word in its place, or None if a plain word differs."""
    pairs: dict[tuple[Any, int], None] = {}
    for own, word in zip(code, words):
        if not isinstance(own, int):
            pairs[own, word] = None
        elif own != word:
            return None
    return list(pairs)
