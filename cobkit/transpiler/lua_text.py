"""This module builds pieces of Lua's text: expressions with the parentheses that they need, names and strings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from cobkit.transpiler.runtime import COMMANDS, HELPERS

_LEVELS = {"or": 1, "and": 2, **dict.fromkeys(("<", "<=", ">", ">=", "==", "~="), 3), "+": 5, "-": 5, "*": 6, "/": 6}
_COMPARISON, _UNARY, _ATOM = 3, 7, 9
_OPPOSITES = {"==": "~=", "~=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

_KEYWORDS = """and break do else elseif end false for function goto if in local nil not or repeat return then true until
while"""
_NEEDED = """_G coroutine error ipairs math next pairs pcall select setmetatable table
tonumber tostring type unpack COB Engine GetUnitValue include piece Script script SetUnitValue SFX Spring unitDefID
unitID UnitDef UnitDefs UnitScript x_axis y_axis z_axis MultiMove MultiTurn MultiSpin MultiStopSpin MultiExplode
MultiSetPieceVisibility _"""
_RESERVED = frozenset((*_KEYWORDS.split(), *_NEEDED.split(), *COMMANDS, *HELPERS))


class LuaExpr(NamedTuple):
    """This is the text of an expression, with what is needed to put it into a larger one."""

    text: str
    level: int = _ATOM
    """A higher level binds more tightly."""
    is_truth: bool = False
    """It gives true or false, and not a number."""
    constant: int | None = None
    opposite: str = ""
    """For a comparison, this is the text of its negation."""
    has_effect: bool = False
    """It must run even where its value is not needed."""

    def within(self, level: int) -> str:
        """Returns the text, in parentheses if it binds less tightly than the level."""
        return self.text if self.level >= level else f"({self.text})"


def literal(value: int) -> LuaExpr:
    """Returns a whole number."""
    return LuaExpr(str(value), _UNARY if value < 0 else _ATOM, constant=value)


def decimal(value: float, digits: int) -> LuaExpr:
    """Returns a number with at most that many digits after the point."""
    text = f"{value:.{digits}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return LuaExpr(text, _UNARY if value < 0 else _ATOM) if float(text) else literal(0)


def call(function: str, *arguments: LuaExpr) -> LuaExpr:
    """Returns a call."""
    text = f"{function}({', '.join(argument.text for argument in arguments)})"
    return LuaExpr(text, has_effect=any(argument.has_effect for argument in arguments))


def infix(left: LuaExpr, operator: str, right: LuaExpr) -> LuaExpr:
    """Returns two operands with an operator of Lua between them."""
    level = _LEVELS[operator]
    first, second = left.within(level + (level == _COMPARISON)), right.within(level + (level >= _COMPARISON))
    opposite = f"{first} {_OPPOSITES[operator]} {second}" if level == _COMPARISON else ""
    has_effect = left.has_effect or right.has_effect
    return LuaExpr(f"{first} {operator} {second}", level, level <= _COMPARISON, None, opposite, has_effect)


def minus(value: LuaExpr) -> LuaExpr:
    """Returns a number with the other sign."""
    if value.text == "0":
        return value
    if value.level == _UNARY and value.text.startswith("-"):
        return LuaExpr(value.text[1:], has_effect=value.has_effect)
    return LuaExpr(f"-{value.within(_ATOM)}", _UNARY, has_effect=value.has_effect)


def as_truth(value: LuaExpr) -> LuaExpr:
    """Returns whether a value is not 0."""
    if value.is_truth:
        return value
    if value.constant is not None and value.text == str(value.constant):
        return LuaExpr("true" if value.constant else "false", is_truth=True, constant=int(value.constant != 0))
    return infix(value, "~=", literal(0))


def as_number(value: LuaExpr) -> LuaExpr:
    """Returns a value with 1 for true and 0 for false."""
    if not value.is_truth:
        return value
    if value.text in ("true", "false"):
        return literal(int(value.text == "true"))
    return LuaExpr(f"{value.within(_LEVELS['and'])} and 1 or 0", _LEVELS["or"], has_effect=value.has_effect)


def negation(value: LuaExpr) -> LuaExpr:
    """Returns whether a value is 0 or false."""
    truth = as_truth(value)
    if truth.opposite:
        return truth._replace(text=truth.opposite, opposite=truth.text, constant=None)
    return LuaExpr(f"not {truth.within(_UNARY)}", _UNARY, True, has_effect=truth.has_effect)


def quoted(text: str) -> LuaExpr:
    """Returns a string that has the bytes which a binary has for a name."""
    escaped = re.sub(r'[^ -~]|["\\]|-(?=-)', lambda odd: f"\\{min(ord(odd[0]), 255):03}", text)
    return LuaExpr(f'"{escaped}"')


def names_in(lines: Iterable[str]) -> set[str]:
    """Returns the names that lines of Lua mention outside their comments. Fields of tables do not count."""
    return set(re.findall(r'(?<![\w."])[A-Za-z_]\w*', "\n".join([line.partition("--")[0] for line in lines])))


class LuaNames:
    """This hands out names that are no keywords, hide nothing that scripts need, and differ from each other."""

    def __init__(self, outer: LuaNames | None = None) -> None:
        self._outer = outer
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._taken or (name in _RESERVED if self._outer is None else name in self._outer)

    def take(self, wanted: str) -> str:
        """Returns a new name that is as like the wanted one as it can be."""
        stem = re.sub(r"\W|^(?=\d)|^$", "_", wanted, flags=re.ASCII)
        name, number = stem, 1
        while name in self:
            name, number = f"{stem}_{number if number > 1 else ''}", number + 1
        self._taken.add(name)
        return name
