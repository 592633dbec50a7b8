"""This module works out the values of many scaled constants at once, as linking and comparing with a binary need."""

# native: source

from __future__ import annotations

from functools import lru_cache

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.memo import remember
from cobkit.bos.numbers import as_float32, literal_size, round_as
from cobkit.cob.words import Words, wrap
from cobkit.compiler.constants import ANGULAR, LINEAR, Scales
from cobkit.generated.profiles import USUAL_SCALES

SMALLEST_TELLING: Final = 16
"""A smaller word may be the same at two scales."""
_LEAST_LINEAR: Final = min(USUAL_SCALES[LINEAR])
_LEAST_ANGULAR: Final = min(USUAL_SCALES[ANGULAR])


@final
class ScaledConstant:
    """This is a Constant, with what holds for it at every scale. `describe` makes one."""

    __slots__ = ("bracket", "is_linear", "size", "tells", "written")

    def __init__(self, written: Any) -> None:
        self.written: Final = written
        self.bracket = ""
        """This is LINEAR or ANGULAR for a literal, and empty for a folded run."""
        self.size = 0.0
        self.is_linear = False
        self.tells = ""
        """This is the bracket of a constant that is large enough to tell scales apart."""
        if isinstance(written, str):
            self.is_linear = written[0] == "["
            self.bracket = LINEAR if self.is_linear else ANGULAR
            self.size = literal_size(written)
            if abs(self.size) * (_LEAST_LINEAR if self.is_linear else _LEAST_ANGULAR) >= SMALLEST_TELLING:
                self.tells = self.bracket
        else:
            self.tells = _bracket_of_run(written)


_DESCRIBED: Final[dict[Any, ScaledConstant]] = {}


def describe(written: Any) -> ScaledConstant:
    """Returns the ScaledConstant of a literal or a folded run."""
    return _DESCRIBED.get(written) or remember(_DESCRIBED, written, ScaledConstant(written))


def _bracket_of_run(run: Any) -> str:
    usual = Scales(_LEAST_LINEAR, _LEAST_ANGULAR, "truncate")
    doubled = {LINEAR: usual._replace(linear=2 * usual.linear), ANGULAR: usual._replace(angular=2 * usual.angular)}
    for bracket, scales in doubled.items():
        if abs(scales.value_of(run) - usual.value_of(run)) >= SMALLEST_TELLING:
            return bracket
    return ""


@final
class Scaler:
    """This does what `Scales.value_of` does. It is quicker for plain literals, whose sizes are known."""

    def __init__(self, scales: Scales) -> None:
        self._scales: Final = scales
        self._linear: Final[float] = as_float32(scales.linear)
        self._angular: Final[float] = as_float32(scales.angular)
        self._truncates: Final = scales.rounding == "truncate"
        self._is_exact: Final = scales.rounding == "exact"

    def value_of(self, constant: ScaledConstant) -> int:
        """Returns the value of a constant, before it is wrapped to 32 bits."""
        if not constant.bracket or self._is_exact:
            return self._scales.value_of(constant.written)
        product = constant.size * (self._linear if constant.is_linear else self._angular)
        return int(product) if self._truncates else round_as(product, self._scales.rounding)

    def word_of(self, constant: ScaledConstant) -> int:
        """Returns the word that a constant becomes."""
        return wrap(self.value_of(constant))

    def gives(self, pairs: list[tuple[ScaledConstant, int]]) -> bool:
        """Tells whether each constant becomes the word beside it."""
        return all(self.word_of(constant) == word for constant, word in pairs)


@lru_cache(64)
def scaler_at(linear: float, angular: float, rounding: str) -> Scaler:
    """Returns the Scaler for some scales."""
    return Scaler(Scales(linear, angular, rounding))


def by_bracket(pairs: list[tuple[Any, int]]) -> dict[str, list[tuple[ScaledConstant, int]]]:
    """Returns constants with their words, under LINEAR, ANGULAR, or nothing for a folded run."""
    groups: dict[str, list[tuple[ScaledConstant, int]]] = {LINEAR: [], ANGULAR: [], "": []}
    for written, word in pairs:
        constant = describe(written)
        groups[constant.bracket].append((constant, word))
    return groups


def constants_beside(code: tuple[Any, ...], words: Words) -> list[tuple[Any, int]] | None:
    """Returns each distinct constant of some code with the word in its place, or None if a plain word differs."""
    pairs: dict[tuple[Any, int], None] = {}
    for position, own in enumerate(code):
        word = words[position]
        if not isinstance(own, int):
            pairs[own, word] = None
        elif own != word:
            return None
    return list(pairs)
