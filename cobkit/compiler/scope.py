"""This module turns the names in a statement into operands, and reports those that are wrong."""

# native: source

from __future__ import annotations

import re
from collections.abc import Callable

from cobkit.base.diagnostics import ERROR, WARNING, Problem, did_you_mean
from cobkit.base.light_typing import Any, Final, final
from cobkit.base.memo import memoize
from cobkit.base.spec_types import Engine
from cobkit.bos.blocks import NONE
from cobkit.bos.symbols import VALUES, VARIABLES, Symbol, SymbolTable
from cobkit.cob.constants import constant_value
from cobkit.cob.container import PREFIXES
from cobkit.generated import opcodes
from cobkit.generated.constants import CONSTANTS

WordPair = tuple[Any, int]
"""This is an opcode's word and its operand. As an int, mypyc would make a new object of the word at each use."""

_PUSH: Final[Any] = opcodes.PUSH_CONST.word
_LOADS: Final[dict[str, Any]] = {"piece": _PUSH, "static": opcodes.PUSH_STATIC.word, "local": opcodes.PUSH_LOCAL.word}
_STORES: Final[dict[str, Any]] = {"static": opcodes.POP_STATIC.word, "local": opcodes.POP_LOCAL.word}
_TITLES = {"piece": "piece", "static": "static variable", "local": "local variable", "sound": "sound"}


@memoize
def _constant_like(name: str) -> str:
    # A missing header leaves the same names unknown in many units.
    return did_you_mean(name, CONSTANTS)


@final
class Scope:
    """A scope holds what has been declared so far. The symbol table decides what each name stands for."""

    def __init__(self, engine: Engine, report: Callable[[Problem], None]) -> None:
        self._engine = engine
        self._report = report
        self.table = SymbolTable()
        self.script = NONE
        """This is the number of the script that is being translated."""
        self.pieces: dict[str, int] = {}
        """This is a shortcut to the number of each piece, by each spelling met so far."""
        self.loads: dict[str, WordPair] = {}
        """This is a shortcut to the instruction that pushes each name."""
        self.is_lenient = False
        """Undeclared names such as piece_7 stand for their number, and a name may be declared twice."""
        self.has_unchecked_numbers = False
        self.piece_values: set[int] = set()
        """These pieces have been used as values."""
        self._has_locals = False
        self.missed: set[str] = set()
        """These names have been reported as unknown."""

    def enter(self, script: int) -> None:
        """Moves to a script, or to NONE between scripts."""
        if self._has_locals:
            self.loads.clear()
        self.script, self._has_locals = script, False

    def declare(self, kind: str, name: str, clause: int, number: int | None = None) -> None:
        """Declares a piece, variable or sound."""
        earlier = self.table.find(name, (kind,), self.script)
        self.table.declare(kind, name, clause, self.script, number)
        self.loads.clear()
        self._has_locals |= kind == "local"
        if earlier is not None:
            severity = ERROR if earlier.name == name and not self.is_lenient else WARNING
            message = f"the {_TITLES[kind]} '{earlier.name}' is already declared"
            self._report(Problem(severity, "duplicate-name", message, name))
        elif kind == "local" and self.table.find(name, ("static",)):
            self._report(Problem(WARNING, "duplicate-name", f"'{name}' hides the static variable of that name", name))

    def numbered(self, kind: str, name: str) -> int | None:
        """Returns 7 for a name such as piece_7, where the scope is lenient."""
        match = re.fullmatch(rf"{PREFIXES[kind]}_(\d{{1,9}})", name) if self.is_lenient else None
        self.has_unchecked_numbers |= bool(match)
        return int(match[1]) if match else None

    def number(self, kind: str, name: str) -> int:
        """Returns the number of a name that must be of one kind."""
        symbol = self._find(name, (kind,))
        if symbol is None:
            self._unknown(name, (kind,))
            return 0
        if kind == "piece" and symbol.clause != NONE:
            self.pieces[name] = symbol.number
        return symbol.number

    def piece_value(self, name: str) -> int | None:
        """Returns the number of a piece that stands as a value, or None if the name is something else."""
        symbol = self._find(name, VALUES)
        if symbol is None or symbol.kind != "piece":
            return None
        self.piece_values.add(symbol.number)
        return symbol.number

    def load(self, name: str, prefers_constant: bool = False) -> WordPair:
        """Returns the instruction that pushes a name's value."""
        symbol = self.table.find_value(name, self.script, prefers_constant)
        if symbol is None and name in CONSTANTS:
            return _PUSH, self.constant(name)
        symbol = symbol or self._find(name, VALUES)
        if symbol is None:
            self._unknown(name, VALUES)
            return _PUSH, 0
        if symbol.kind == "piece":
            self.piece_values.add(symbol.number)
        if symbol.clause != NONE:
            self.loads[name] = _LOADS[symbol.kind], symbol.number
        return _LOADS[symbol.kind], symbol.number

    def constant(self, name: str) -> int:
        """Returns the value of a built-in port or flag."""
        value, problem = constant_value(name, self._engine)
        if problem:
            self._report(problem)
        return value

    def store(self, name: str) -> WordPair:
        """Returns the instruction that stores into a variable."""
        symbol = self._find(name, VARIABLES)
        if symbol is None:
            self._unknown(name, VARIABLES)
            return opcodes.POP_STATIC.word, 0
        return _STORES[symbol.kind], symbol.number

    def _find(self, name: str, kinds: tuple[str, ...]) -> Symbol | None:
        symbol = self.table.find(name, kinds, self.script)
        for kind in kinds if symbol is None and self.is_lenient else ():
            if (number := self.numbered(kind, name)) is not None:
                return Symbol(kind, number, name, NONE)
        return symbol

    def _unknown(self, name: str, kinds: tuple[str, ...]) -> None:
        if name in self.missed:
            return
        self.missed.add(name)
        wanted = _TITLES[kinds[0]] if len(kinds) == 1 else "name" if "piece" in kinds else "variable"
        if other := self._find(name, tuple(_TITLES)):
            message = f"'{name}' is a {_TITLES[other.kind]}, and a {wanted} is needed here"
        else:
            visible = [symbol for symbol in self.table.symbols if symbol.script in (NONE, self.script)]
            known = [symbol.name for kind in kinds for symbol in visible if symbol.kind == kind]
            hint = did_you_mean(name, known) or (_constant_like(name) if wanted == "name" else "")
            message = f"unknown {wanted} '{name}'{hint}"
        self._report(Problem(ERROR, "", message, name))
