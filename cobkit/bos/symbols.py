"""This module decides what each name in a source stands for."""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.bos.blocks import NONE, Blocks
from cobkit.bos.clauses import DECLARED_KINDS, Clause, DeclareClause, HeaderClause, LabelClause
from cobkit.generated.constants import CONSTANTS

VARIABLES: Final = ("local", "static")
VALUES: Final = ("local", "static", "piece")
"""A name that stands as a value is looked for among these kinds, in this order."""

_NO_SYMBOLS: Final[list[Symbol]] = []
_END: Final = 1 << 30


@final
class Symbol:
    """This is something that a source declares: a piece, static, local, sound, script or label."""

    __slots__ = ("clause", "kind", "name", "number", "script")

    def __init__(self, kind: str, number: int, name: str, clause: int, script: int = NONE) -> None:
        self.kind: Final = kind
        self.number: Final = number
        """Symbols of one kind count from 0, and locals and labels start again in each script."""
        self.name: Final = name
        self.clause: Final = clause
        """This is the index of the clause that declares it."""
        self.script: Final = script
        """For a local or a label, this is the number of its script. For all others, it is -1."""

    def __repr__(self) -> str:
        return f"Symbol({self.kind!r}, {self.number}, {self.name!r})"


@final
class _Namespace:
    """This has the symbols of one script, or those of the whole unit."""

    def __init__(self) -> None:
        self.counts: dict[str, int] = {}
        """These go by kind."""
        self.by_name: dict[str, list[Symbol]] = {}
        """For each name in lower case, this has the first symbol of each kind."""

    def add(self, symbol: Symbol) -> None:
        lower = symbol.name.lower()
        namesakes = self.by_name.get(lower)
        if namesakes is None:
            self.by_name[lower] = [symbol]
        elif _of_kind(symbol.kind, namesakes) is None:
            namesakes.append(symbol)


@final
class SymbolTable:
    """This holds the symbols of a unit. Letter case does not count, and the first declaration of a name wins."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        """These are in the order of the text, with those that repeat a name."""
        self._unit = _Namespace()
        self._spaces = {NONE: self._unit}
        self._scripts: dict[str, Symbol] = {}

    def declare(self, kind: str, name: str, clause: int, script: int = NONE, number: int | None = None) -> Symbol:
        """Adds a symbol and returns it. If `find` then gives another one, the name was taken."""
        owner = script if kind in ("local", "label") else NONE
        space = self._spaces.get(owner)
        if space is None:
            space = self._spaces[owner] = _Namespace()
        count = space.counts.get(kind, 0)
        space.counts[kind] = count + 1
        symbol = Symbol(kind, count if number is None else number, name, clause, owner)
        self.symbols.append(symbol)
        space.add(symbol)
        if kind == "script":
            self._scripts.setdefault(name, symbol)
        elif kind == "label":
            self._unit.add(symbol)
        return symbol

    def find(self, name: str, kinds: tuple[str, ...], script: int = NONE, clause: int = _END) -> Symbol | None:
        """Returns the symbol that a name stands for in a script, trying the kinds in order.

        Only scripts and labels can be named before the clause that declares them.
        """
        lower, space = name.lower(), self._spaces.get(script)
        own = _NO_SYMBOLS if space is None else space.by_name.get(lower, _NO_SYMBOLS)
        shared = self._unit.by_name.get(lower, _NO_SYMBOLS)
        if not own and not shared:
            return None
        for kind in kinds:
            symbol = _of_kind(kind, own) or (None if kind == "local" else _of_kind(kind, shared))
            if symbol is None:
                continue
            if kind == "script":
                # Scripts whose names differ only in case are different scripts.
                return self._scripts.get(name, symbol)
            if symbol.clause <= clause or kind == "label":
                return symbol
        return None

    def find_value(self, name: str, script: int, prefers_constant: bool = False, clause: int = _END) -> Symbol | None:
        """Returns the symbol behind a value, or None for a built-in constant or an unknown name.

        Where a constant is preferred, as after `get`, HEALTH is the port even if there is a variable `health`.
        """
        symbol = self.find(name, VALUES, script, clause)
        if symbol is not None and prefers_constant and symbol.name != name and name in CONSTANTS:
            return None
        return symbol


def is_constant_for(name: str, kind: str) -> bool:
    """Tells whether a name is a built-in constant made for this kind of value, such as a port."""
    return name in CONSTANTS and getattr(CONSTANTS[name], "kind", "port") == kind


def collect_symbols(clauses: list[Clause], blocks: Blocks) -> SymbolTable:
    """Returns a table of everything that the clauses declare."""
    table = SymbolTable()
    for index, clause in enumerate(clauses):
        if isinstance(clause, DeclareClause):
            kind, script = DECLARED_KINDS[clause.keyword], blocks.script_at(index)
            for name in clause.names:
                table.declare(kind, name, index, script)
        elif isinstance(clause, LabelClause):
            table.declare("label", clause.name, index, blocks.script_at(index))
        elif isinstance(clause, HeaderClause) and blocks.last[index] >= index:
            script = table.declare("script", clause.name, index).number
            for name in clause.parameters:
                table.declare("local", name, index, script)
    return table


def _of_kind(kind: str, namesakes: list[Symbol]) -> Symbol | None:
    for symbol in namesakes:
        if symbol.kind == kind:
            return symbol
    return None
