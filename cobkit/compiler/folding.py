"""The constant folding of other compilers. cobkit's own dialect folds nothing, as Scriptor does not."""

# native: source

from __future__ import annotations

import operator
from collections.abc import Callable

from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Flag
from cobkit.bos.syntax import Chain, Group, is_number, is_scaled
from cobkit.generated.constants import CONSTANTS

# BARScriptCompiler hands the text to Python, so these are not the engine's operators.
_PYTHON: dict[str, Callable[[Any, Any], Any]] = {
    "%": operator.mod,
    "*": operator.mul,
    "/": operator.truediv,
    "+": operator.add,
    "-": operator.sub,
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
}
NOMINAL_SCALES = {"[": 65536.0, "<": 182.0}


def fold_leading_literals(operands: list[Any], operators: list[str]) -> tuple[list[Any], list[str]]:
    """Merges the first two operands while both are decimal literals, whatever the precedence.

    The merged operand is a tuple of the literals and operators, for `folded_value` once the scales are known.
    """
    if not operators or operators[0] not in _PYTHON or (first := _parts(operands[0])) is None:
        return operands, operators
    value = folded_value(first, NOMINAL_SCALES)
    folded = [first]
    for token, operand in zip(operators, operands[1:], strict=True):
        parts = _parts(operand)
        value = None if parts is None else _step(value, token, folded_value(parts, NOMINAL_SCALES))
        if value is None:
            break
        folded += (token, parts)
    count = len(folded) // 2
    return ([tuple(folded), *operands[count + 1 :]], operators[count:]) if count else (operands, operators)


def folded_value(folded: Any, scales: dict[str, float]) -> Any:
    """`scales` is by opening bracket."""
    if isinstance(folded, str):
        if is_scaled(folded):
            return float(folded[1:-1]) * scales[folded[0]]
        return float(folded) if "." in folded else int(folded)
    value = folded_value(folded[0], scales)
    for token, operand in zip(folded[1::2], folded[2::2], strict=True):
        value = _step(value, token, folded_value(operand, scales)) or 0
    return value


def fold_flags(operands: list[Any], operators: list[str]) -> tuple[list[Any], list[str]]:
    """kbot makes one constant of a bare list of explosion flags."""
    value = 0
    for operand in operands:
        flag = CONSTANTS.get(operand) if isinstance(operand, str) else None
        if set(operators) != {"|"} or not (isinstance(flag, Flag) or (isinstance(operand, str) and operand.isdigit())):
            return operands, operators
        value |= flag.value if isinstance(flag, Flag) else int(operand[:10])
    return [str(value)], []


def _parts(operand: Any) -> Any:
    """The literal or the merged operand that an operand comes to, if any."""
    while isinstance(operand, Group) and operand.bracket == "(":
        operand = operand.inner
    if isinstance(operand, Chain):
        operands, operators = fold_leading_literals(operand.operands, operand.operators)
        return None if operators else operands[0]
    if isinstance(operand, str) and len(operand) < 40:
        is_decimal = is_number(operand) and operand.lstrip("-").replace(".", "", 1).isdigit()
        return operand if is_decimal or is_scaled(operand) else None
    return None


def _step(left: Any, token: str, right: Any) -> Any:
    if token not in _PYTHON:
        return None
    try:
        value = _PYTHON[token](left, right)
    except (TypeError, ArithmeticError):
        return None
    return None if (token == "/" and left and abs(value) < 1) or abs(value) > 1 << 62 else value
