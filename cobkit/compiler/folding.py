"""This module folds constants as other compilers do. cobkit's own dialect folds nothing, like Scriptor.

Each `fold` function takes the operands and operators of a chain, and returns them with some operands merged. A merged
operand is an int, or a tuple whose value depends on the scales.
"""

# native: source

from __future__ import annotations

import operator
from collections.abc import Callable

from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Flag
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import Bracketed, Chain, is_number, is_scaled
from cobkit.bos.grouping import Operation, group, level_of
from cobkit.bos.numbers import scaled_value
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.forms import INFIX

Parts = tuple[list[Any], list[str]]

INTEGER_RUN = "integers"
"""A tuple that starts with this goes on with ints, scaled literals and operators, in postfix order."""

# BARScriptCompiler computes in Python, so these are not the engine's operators.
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
_ASSOCIATIVE = ("+", "*", "&", "|", "^")
_LONGEST_LITERAL = 40


def postfix(operands: list[Any], operators: list[str], dialect: Dialect) -> list[Any]:
    """Returns the operands and operations of a chain in the order in which they run."""
    items: list[Any] = []
    pending: list[Any] = [group(operands, operators, dialect)]
    while pending:
        item = pending.pop()
        if not isinstance(item, Operation) or not item.is_dropped:
            items.append(item)
        if isinstance(item, Operation):
            pending += item.operands
    items.reverse()
    return items


def fold_flags(operands: list[Any], operators: list[str]) -> Parts:
    """Makes one constant of a bare list of explosion flags, as kbot does."""
    if set(operators) != {"|"}:
        return operands, operators
    value = 0
    for operand in operands:
        flag = CONSTANTS.get(operand) if isinstance(operand, str) else None
        if isinstance(flag, Flag):
            value |= flag.value
        elif isinstance(operand, str) and operand.isdigit():
            value |= int(operand[:10])
        else:
            return operands, operators
    return [str(value)], []


def fold_leading_literals(operands: list[Any], operators: list[str], dialect: Dialect) -> Parts:
    """Merges the first two operands while both are decimal literals, in floating point, whatever the precedence."""
    if not operators or operators[0] not in _PYTHON or (first := _float_operand(operands[0], dialect)) is None:
        return operands, operators
    value = float_value(first, dialect.linear_scale, dialect.angular_scale)
    folded = [first]
    for token, operand in zip(operators, operands[1:], strict=True):
        right = _float_operand(operand, dialect)
        if right is None:
            break
        value = _float_step(value, token, float_value(right, dialect.linear_scale, dialect.angular_scale))
        if value is None:
            break
        folded += (token, right)
    count = len(folded) // 2
    return ([tuple(folded), *operands[count + 1 :]], operators[count:]) if count else (operands, operators)


def float_value(folded: Any, linear: float, angular: float) -> Any:
    """Returns the value of what `fold_leading_literals` merged, before it is rounded."""
    if isinstance(folded, str):
        if is_scaled(folded):
            return float(folded[1:-1]) * (linear if folded[0] == "[" else angular)
        return float(folded) if "." in folded else int(folded)
    value = float_value(folded[0], linear, angular)
    for token, operand in zip(folded[1::2], folded[2::2], strict=True):
        value = _float_step(value, token, float_value(operand, linear, angular)) or 0
    return value


def fold_integer_runs(operands: list[Any], operators: list[str], dialect: Dialect, leaf: Callable[[str], Any]) -> Parts:
    """Merges each run of constants, in integers, unless that overflows or divides by zero.

    `leaf` gives the int behind a number or a name, or None. The test of whether a run may be merged looks only
    at its first and last operators, as in BARScriptCompiler. So `x - 2 * 3 + 4` wrongly becomes `x - 10`.
    """
    constants = [integer_operand(operand, dialect, leaf) for operand in operands]
    merged: list[Any] = []
    kept: list[str] = []
    first = 0
    while first < len(operands):
        last = first
        if constants[first] is not None and _may_start_run(operators, first, dialect):
            while last < len(operators) and operators[last] in _PYTHON and constants[last + 1] is not None:
                last += 1
        value = None
        if last > first and _may_end_run(operators, last, dialect):
            value = _merged_run(constants[first : last + 1], operators[first:last], dialect)
        if value is None:
            merged += operands[first : last + 1]
            kept += operators[first : last + 1]
        else:
            merged.append(value)
            kept += operators[last : last + 1]
        first = last + 1
    return merged, kept


def integer_operand(operand: Any, dialect: Dialect, leaf: Callable[[str], Any]) -> Any:
    """Returns the int, scaled literal or merged run that an operand comes to, or None if it is no constant."""
    operand = _unwrapped(operand)
    if isinstance(operand, Chain):
        operands, operators = fold_integer_runs(list(operand.operands), list(operand.operators), dialect, leaf)
        return None if operators else operands[0]
    if not isinstance(operand, str):
        return None
    return operand if is_scaled(operand) else leaf(operand)


def integer_value(run: tuple[Any, ...], scaled: Callable[[str], int]) -> tuple[int, bool]:
    """Returns the value of an integer run, and whether every step fits in 32 bits and none divides by zero."""
    stack: list[int] = []
    is_sound = True
    for item in run[1:]:
        if isinstance(item, int):
            value = item
        elif item not in _PYTHON:
            value = scaled(item)
        else:
            right, left = stack.pop(), stack.pop()
            if item not in ("/", "%"):
                value = _PYTHON[item](left, right)
            elif right:
                quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
                value = quotient if item == "/" else left - quotient * right
            else:
                value, is_sound = 0, False
        if not -(1 << 31) <= value < 1 << 31:
            # The low word is all that counts, and a long product would grow without end.
            value, is_sound = (value & 0xFFFFFFFF) | 1 << 32, False
        stack.append(value)
    return stack[0], is_sound


def has_scaled_literal(constant: Any) -> bool:
    """Tells whether a literal or a merged operand depends on the scales."""
    if isinstance(constant, tuple):
        return any([has_scaled_literal(part) for part in constant])
    return isinstance(constant, str) and is_scaled(constant)


def scaled_literal(bracketed: Bracketed) -> str | None:
    """Returns `[2]` for `[ 2 ]` or `[(2)]`, and likewise for an angle. It is None unless a decimal number is inside."""
    inner = _unwrapped(bracketed.inner)
    if bracketed.bracket not in ("[", "<") or not isinstance(inner, str) or not _is_decimal(inner):
        return None
    return bracketed.bracket + inner + ("]" if bracketed.bracket == "[" else ">")


def _may_start_run(operators: list[str], first: int, dialect: Dialect) -> bool:
    if first == 0 or first == len(operators):
        return True
    before, after = operators[first - 1], operators[first]
    return _level(after, dialect) > _level(before, dialect) or (before == after and after in _ASSOCIATIVE)


def _may_end_run(operators: list[str], last: int, dialect: Dialect) -> bool:
    return last == len(operators) or _level(operators[last - 1], dialect) >= _level(operators[last], dialect)


def _level(token: str, dialect: Dialect) -> int:
    return level_of(INFIX[token], dialect)


def _merged_run(constants: list[Any], operators: list[str], dialect: Dialect) -> Any:
    items: list[Any] = [INTEGER_RUN]
    for item in postfix(constants, operators, dialect):
        if isinstance(item, Operation):
            items.append(item.form.keyword)
        else:
            items += item[1:] if isinstance(item, tuple) else (item,)

    def scaled(literal: str) -> int:
        scale = dialect.linear_scale if literal[0] == "[" else dialect.angular_scale
        return scaled_value(literal, scale, dialect.rounding)

    run = tuple(items)
    value, is_sound = integer_value(run, scaled)
    if not is_sound:
        return None
    return run if has_scaled_literal(run) else value


def _unwrapped(operand: Any) -> Any:
    while isinstance(operand, Bracketed):
        if operand.bracket in ("[", "<"):
            return scaled_literal(operand) or operand
        operand = operand.inner
    return operand


def _is_decimal(token: str) -> bool:
    return is_number(token) and token.lstrip("-").replace(".", "", 1).isdigit()


def _float_operand(operand: Any, dialect: Dialect) -> Any:
    """Returns the literal or the merged operand that an operand comes to, or None."""
    operand = _unwrapped(operand)
    if isinstance(operand, Chain):
        operands, operators = fold_leading_literals(list(operand.operands), list(operand.operators), dialect)
        return None if operators else operands[0]
    if isinstance(operand, str) and len(operand) < _LONGEST_LITERAL and (_is_decimal(operand) or is_scaled(operand)):
        return operand
    return None


def _float_step(left: Any, token: str, right: Any) -> Any:
    if token not in _PYTHON:
        return None
    try:
        value = _PYTHON[token](left, right)
    except (TypeError, ArithmeticError):
        return None
    return None if (token == "/" and left and abs(value) < 1) or abs(value) > 1 << 62 else value
