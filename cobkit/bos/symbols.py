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

_KINDS: Final = (*VALUES, "sound", "script", "label")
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
    """This has the symbols of one kind, in one script or in the whole unit, by their names in lower case."""

    def __init__(self) -> None:
        self.count = 0
        self.symbols: dict[str, Symbol] = {}


@final
class SymbolTable:
    """This holds the symbols of a unit. Letter case does not count, and the first declaration of a name wins."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        """These are in the order of the text, with those that repeat a name."""
        self._by_name: dict[str, dict[int, _Namespace]] = {kind: {} for kind in _KINDS}
        """Each kind has a namespace for the whole unit, under NONE, or one for each script."""
        self._scripts: dict[str, Symbol] = {}

    def declare(self, kind: str, name: str, clause: int, script: int = NONE, number: int | None = None) -> Symbol:
        """Adds a symbol and returns it. If `find` then gives another one, the name was taken."""
        owner = _owner(kind, script)
        space = self._namespace(kind, owner)
        symbol = Symbol(kind, space.count if number is None else number, name, clause, owner)
        space.count += 1
        self.symbols.append(symbol)
        space.symbols.setdefault(name.lower(), symbol)
        if kind == "script":
            self._scripts.setdefault(name, symbol)
        elif kind == "label":
            self._namespace(kind, NONE).symbols.setdefault(name.lower(), symbol)
        return symbol

    def find(self, name: str, kinds: tuple[str, ...], script: int = NONE, clause: int = _END) -> Symbol | None:
        """Returns the symbol that a name stands for in a script, trying the kinds in order.

        Only scripts and labels can be named before the clause that declares them.
        """
        lower = name.lower()
        for kind in kinds:
            symbol = self._named(kind, _owner(kind, script), lower)
            if kind == "script":
                # Scripts whose names differ only in case are different scripts.
                symbol = self._scripts.get(name, symbol)
            elif kind == "label":
                symbol = symbol or self._named(kind, NONE, lower)
            elif symbol is not None and symbol.clause > clause:
                continue
            if symbol is not None:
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

    def _namespace(self, kind: str, owner: int) -> _Namespace:
        spaces = self._by_name[kind]
        space = spaces.get(owner)
        if space is None:
            space = spaces[owner] = _Namespace()
        return space

    def _named(self, kind: str, owner: int, lower: str) -> Symbol | None:
        space = self._by_name[kind].get(owner)
        return None if space is None else space.symbols.get(lower)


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


def _owner(kind: str, script: int) -> int:
    return script if kind in ("local", "label") else NONE
