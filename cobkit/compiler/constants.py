"""This module gives values to the constants that depend on the scales, such as `[2.4]` and `<35>`."""

from __future__ import annotations

from cobkit.base.light_typing import Any, Final, NamedTuple
from cobkit.bos.numbers import round_as, scaled_value
from cobkit.compiler.folding import INTEGER_RUN, float_value, integer_value

LINEAR: Final = "["
ANGULAR: Final = "<"

Constant = str | tuple[Any, ...]
"""A constant is the text of one scaled literal, or a run of literals and operators that the dialect folds."""


class Scales(NamedTuple):
    """The scales say what `[1]` and `<1>` are worth, and how a fraction is rounded."""

    linear: float
    angular: float
    rounding: str

    def of(self, bracket: str) -> float:
        """Returns the scale of LINEAR or ANGULAR."""
        return self.linear if bracket == LINEAR else self.angular

    def value_of(self, constant: Constant) -> int:
        """Returns the value of a constant, before it is wrapped to 32 bits."""
        if isinstance(constant, str):
            return scaled_value(constant, self.of(constant[0]), self.rounding)
        if constant[0] == INTEGER_RUN:
            return integer_value(constant, self.value_of)[0]
        return round_as(float_value(constant, self.linear, self.angular), self.rounding)


def is_nonzero_literal(word: object) -> bool:
    """Tells whether a word of object code is a scaled literal that another scale would change."""
    return isinstance(word, str) and bool(word.strip("[]<>-0."))
