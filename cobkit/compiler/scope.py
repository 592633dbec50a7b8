"""The names that a unit declares, and what each stands for."""

# native: source

from __future__ import annotations

import re
from collections.abc import Callable

from cobkit.base.diagnostics import ERROR, WARNING, Problem, did_you_mean
from cobkit.base.memo import memoize
from cobkit.base.spec_types import Engine
from cobkit.cob.constants import constant_value
from cobkit.generated import opcodes
from cobkit.generated.constants import CONSTANTS

LOADS = {"piece": opcodes.PUSH_CONST.word, "static": opcodes.PUSH_STATIC.word, "local": opcodes.PUSH_LOCAL.word}
STORES = {"static": opcodes.POP_STATIC.word, "local": opcodes.POP_LOCAL.word}
PREFIXES = {"piece": "piece", "static": "global", "local": "local", "script": "script", "sound": "sound"}
"""Decompilers call what has no name PREFIX_NUMBER."""

_TITLES = {"piece": "piece", "static": "static variable", "local": "local variable", "sound": "sound"}


class Symbol:
    __slots__ = ("clause", "kind", "name", "number")

    def __init__(self, kind: str, number: int, name: str, clause: int) -> None:
        self.kind = kind
        self.number = number
        self.name = name
        self.clause = clause
        """That declares it."""


@memoize
def _constant_like(name: str) -> str:
    """A missing header leaves the same names unknown in many units."""
    return did_you_mean(name, CONSTANTS)


class Scope:
    """Names ignore case. A local hides a static, a static a piece, and all of them the built-in constants."""

    def __init__(self, engine: Engine, report: Callable[[Problem], None]) -> None:
        self._engine = engine
        self._report = report
        self.declared: dict[str, list[Symbol]] = {kind: [] for kind in _TITLES}
        self._tables: dict[str, dict[str, Symbol]] = {kind: {} for kind in _TITLES}
        self.pieces: dict[str, int] = {}
        """A shortcut, by each spelling met so far."""
        self.loads: dict[str, tuple[int, int]] = {}
        """Likewise: the instruction that pushes each name."""
        self.is_lenient = False
        """Undeclared names such as piece_7 stand for their number, and a name may be declared twice."""
        self.has_unchecked_numbers = False
        self.piece_values: set[int] = set()
        """The pieces that stand as values."""
        self._missed: set[str] = set()

    def begin_script(self) -> list[Symbol]:
        """The list that will hold its locals."""
        if self.declared["local"]:
            self.loads.clear()
            self._tables["local"] = {}
        self.declared["local"] = []
        return self.declared["local"]

    def declare(self, kind: str, name: str, clause: int, number: int | None = None) -> None:
        symbol = Symbol(kind, len(self.declared[kind]) if number is None else number, name, clause)
        self.declared[kind].append(symbol)
        earlier = self._tables[kind].setdefault(name.lower(), symbol)
        self.loads.clear()
        if earlier is not symbol:
            severity = ERROR if earlier.name == name and not self.is_lenient else WARNING
            message = f"the {_TITLES[kind]} '{earlier.name}' is already declared"
            self._report(Problem(severity, "duplicate-name", message, name))
        elif kind == "local" and name.lower() in self._tables["static"]:
            self._report(Problem(WARNING, "duplicate-name", f"'{name}' hides the static variable of that name", name))

    def find(self, name: str, *kinds: str) -> Symbol | None:
        lower = name.lower()
        for kind in kinds:
            if lower in self._tables[kind]:
                return self._tables[kind][lower]
        for kind in kinds if self.is_lenient else ():
            if (number := self.numbered(kind, name)) is not None:
                return Symbol(kind, number, name, -1)
        return None

    def numbered(self, kind: str, name: str) -> int | None:
        match = re.fullmatch(rf"{PREFIXES[kind]}_(\d{{1,9}})", name) if self.is_lenient else None
        self.has_unchecked_numbers |= bool(match)
        return int(match[1]) if match else None

    def number(self, kind: str, name: str) -> int:
        symbol = self.find(name, kind)
        if symbol is None:
            self._unknown(name, kind)
            return 0
        if kind == "piece" and symbol.clause >= 0:
            self.pieces[name] = symbol.number
        return symbol.number

    def load(self, name: str, prefers_constant: bool = False) -> tuple[int, int]:
        """After `get`, HEALTH is the port even if there is a variable `health`."""
        symbol = self.find(name, "local", "static", "piece")
        if name in CONSTANTS and (symbol is None or (prefers_constant and symbol.name != name)):
            return opcodes.PUSH_CONST.word, self.constant(name)
        if symbol is None:
            self._unknown(name, "local", "static", "piece")
            return opcodes.PUSH_CONST.word, 0
        if symbol.kind == "piece":
            self.piece_values.add(symbol.number)
        if symbol.clause >= 0:
            self.loads[name] = LOADS[symbol.kind], symbol.number
        return LOADS[symbol.kind], symbol.number

    def constant(self, name: str) -> int:
        value, problem = constant_value(name, self._engine)
        if problem:
            self._report(problem)
        return value

    def store(self, name: str) -> tuple[int, int]:
        symbol = self.find(name, "local", "static")
        if symbol is None:
            self._unknown(name, "local", "static")
            return opcodes.POP_STATIC.word, 0
        return STORES[symbol.kind], symbol.number

    def _unknown(self, name: str, *kinds: str) -> None:
        if name in self._missed:
            return
        self._missed.add(name)
        wanted = _TITLES[kinds[0]] if len(kinds) == 1 else "name" if "piece" in kinds else "variable"
        if other := self.find(name, *_TITLES):
            message = f"'{name}' is a {_TITLES[other.kind]}, and a {wanted} is needed here"
        else:
            known = [symbol.name for kind in kinds for symbol in self.declared[kind]]
            hint = did_you_mean(name, known) or (_constant_like(name) if wanted == "name" else "")
            message = f"unknown {wanted} '{name}'{hint}"
        self._report(Problem(ERROR, "", message, name))
