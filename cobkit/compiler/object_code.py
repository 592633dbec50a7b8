"""This module has the results of the compiler's two stages: `translate` and `link`."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from cobkit.base.diagnostics import ERROR, Diagnostic, Span
from cobkit.base.light_typing import TYPE_CHECKING, Any, NamedTuple
from cobkit.base.settings import Settings
from cobkit.base.source_map import Declaration, Place, SourceMap
from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import Clause
from cobkit.bos.program import Program
from cobkit.bos.symbols import Symbol
from cobkit.cob.container import Cob, numbered_name
from cobkit.compiler.constants import Scales
from cobkit.compiler.target import Target
from cobkit.compiler.values import ScaledConstant

if TYPE_CHECKING:
    from typing import Literal

    Quirk = Literal[
        "value",
        "opcode",
        "final_return",
        "empty_script",
        "continue_skips_step",
        "jumps_by_depth",
        "allocates_in_place",
        "open_ending",
    ]
    """A quirk is one way in which compilers differ. The last four are faults in spec/dialects.yaml."""
else:
    Quirk = str


class Doubt(NamedTuple):
    """A doubt is a place in the source that another compiler may read in another way."""

    clause: int
    target: Target
    statement: Clause | None
    """This statement or test has yet to be compared. It is None for a matter of structure."""
    quirk: Quirk = "value"
    dialects: tuple[str, ...] = ()
    """For a matter of structure, these dialects differ."""


class Symbols(NamedTuple):
    """The symbols are the names that a source declares, in the order of their numbers in the binary."""

    pieces: tuple[Symbol, ...]
    statics: tuple[Symbol, ...]
    sounds: tuple[Symbol, ...]
    """Only those that a `sound` line declares are here."""
    scripts: tuple[Symbol, ...]
    locals: tuple[tuple[Symbol, ...], ...]
    """Each script has a tuple, which starts with its parameters."""
    parameter_counts: tuple[int, ...]
    piece_values: frozenset[int]
    """These pieces are used as values, as in `piecenum = flare`."""

    def find(self, kind: str, number: int, script: int = 0) -> Symbol | None:
        """Returns a piece, a static, a script, or a local of `script`, if the source declares it."""
        tables = {"piece": self.pieces, "static": self.statics, "script": self.scripts}
        symbols = self.locals[script] if kind == "local" else tables[kind]
        return symbols[number] if number < len(symbols) else None


class ClauseMap(SourceMap):
    """This is the compiler's source map. It knows which clause gave each stretch of code."""

    def __init__(self, path: str, program: Program, origins: dict[int, int], symbols: Symbols, size: int) -> None:
        super().__init__(path)
        self._program = program
        self._origins = origins
        self._symbols = symbols
        self._size = size

    def statement_starts(self) -> Sequence[int]:
        """Returns the position at which the code of each clause starts."""
        return [start for start in self._starts if start < self._size]

    def locate(self, position: int, token: str = "") -> Place:
        """Returns the place of the clause behind a position, or of a token in it."""
        if not self._origins:
            return Place(Span(self.path))
        return Place(*self._program.place_of(self.clause_at(position), token))

    def declaration(self, kind: str, number: int, script: int = 0) -> Declaration:
        """Returns where the source declares a piece, a static, a script, or a local of `script`."""
        symbol = self._symbols.find(kind, number, script)
        if symbol is None:
            return Declaration(numbered_name(kind, number), Span(self.path))
        return Declaration(symbol.name, *self._program.place_of(symbol.clause, symbol.name))

    def texts(self) -> dict[str, str]:
        """Returns the text of the source and of each file that it included, by path."""
        return {inclusion.source.path: inclusion.source.text for inclusion in self._program.text.inclusions}

    def line_at(self, position: int) -> tuple[str, int]:
        """Returns the path and the line behind a position."""
        span = self.line_span(position)
        return span.path, span.line

    def line_span(self, position: int) -> Span:
        """Returns the line of source behind a position, without the column of its clause."""
        # Finding the column too would keep every token of the source in memory.
        program = self._program
        return program.locator.span(program.text.places[program.line_of(self.clause_at(position))])

    def name_of(self, kind: str, number: int, script: int = 0) -> str:
        """Returns a declared name, without looking for its place."""
        symbol = self._symbols.find(kind, number, script)
        return symbol.name if symbol else super().name_of(kind, number, script)

    def clause_at(self, position: int) -> int:
        """Returns the index of the clause behind a position."""
        return self._origins[self._starts[max(bisect_right(self._starts, position) - 1, 0)]]

    def padded(self, padding: dict[int, int]) -> ClauseMap:
        """Returns the map of the same code with extra words, counted by the position that they stand before."""
        origins = {}
        pending = sorted(padding, reverse=True)
        shift = 0
        for start, clause in self._origins.items():
            while pending and pending[-1] <= start:
                shift += padding[pending.pop()]
            origins[start + shift] = clause
        return ClauseMap(self.path, self._program, origins, self._symbols, self._size + sum(padding.values()))

    @cached_property
    def _starts(self) -> list[int]:
        return list(self._origins)


class ObjectCode(NamedTuple):
    """Object code is a translated source whose scaled constants have no values yet. It may have errors."""

    path: str
    dialect: Dialect
    engine: Engine
    stated: Settings
    """The source itself fixes these settings, and no others outrank them."""
    words: tuple[Any, ...]
    """Each is an int, or a Constant if its position is one of the relocations."""
    relocations: list[int]
    constants: list[ScaledConstant]
    """Each relocation has one."""
    given_version: int
    """The binary has this version unless the source states one."""
    draft: Cob
    """This is the binary, with zeros at the relocations."""
    symbols: Symbols
    source_map: ClauseMap
    diagnostics: tuple[Diagnostic, ...]
    program: Program
    """It has the clauses and the preprocessed text, and is only to be read."""
    doubts: tuple[Doubt, ...]
    built_with: tuple[str, ...] | None
    """This is the setting of that name."""
    lacks_names: bool
    """It uses names that nothing declares."""
    needs_check: bool
    """It is false where the code is so ordinary that no engine can fault on it."""
    unchecked: tuple[range, ...]
    """In these stretches of code, what the engine would refuse is only a warning."""

    @property
    def errors(self) -> list[Diagnostic]:
        """These diagnostics keep the code from being linked."""
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == ERROR]

    @property
    def is_complete(self) -> bool:
        """It is false if text is missing, such as a header."""
        return self.program.text.is_complete

    @property
    def dependencies(self) -> list[str]:
        """These are the paths of the source and of each file that it included."""
        return list(self.source_map.texts())

    def literals(self) -> set[str]:
        """Returns the distinct scaled literals, such as `[2.4]`, that stand alone at a relocation."""
        return {constant.written for constant in self.constants if constant.bracket}


class CompiledUnit(NamedTuple):
    """A compiled unit is a binary, with all that its source tells about it."""

    cob: Cob
    source_map: ClauseMap
    symbols: Symbols
    diagnostics: tuple[Diagnostic, ...]
    code: ObjectCode
    scales: Scales


def in_reading_order(found: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Sorts diagnostics by their places within each file. The files keep the order in which they first appear."""
    distinct = dict.fromkeys(found)
    if len(distinct) < 2:
        return tuple(distinct)
    files = {path: rank for rank, path in enumerate(dict.fromkeys(d.span.path for d in distinct))}
    return tuple(sorted(distinct, key=lambda d: (files[d.span.path], d.span.line, d.span.column)))
