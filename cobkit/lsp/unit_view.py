"""This module shows a unit as it is in the editor, mistakes too: what it declares, and what holds at a place."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings, default_engine
from cobkit.bos.ast import StmtNode
from cobkit.bos.clauses import IfClause, WordClause
from cobkit.bos.macros import Expander, MacroError
from cobkit.bos.preprocessor import ASM, NOWHERE, preprocess
from cobkit.bos.program import Program, parse_program
from cobkit.bos.records import Definition, Macro
from cobkit.bos.sources import Source, read_header
from cobkit.bos.symbols import Symbol, SymbolTable
from cobkit.bos.tree_builder import TreeBuilder
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.scales.decision import ScaleDecision, decide_scales
from cobkit.compiler.scales.records import read_existing
from cobkit.compiler.translation import translate
from cobkit.formatter.lines import LISTING, classify
from cobkit.generated.profiles import ENGINES
from cobkit.lsp.buffers import file_key
from cobkit.lsp.fragments import completed_clause, join_hyphens, valid_length
from cobkit.workspace import Workspace


class UnitView:
    """This answers questions about one unit. It raises CobkitError only if the file or its settings cannot be read."""

    def __init__(self, path: str, chosen: Settings, workspace: Workspace) -> None:
        self.path = path
        self.workspace = workspace
        # Any file may have changed. One that has not is not lexed again.
        workspace.headers.clear()
        source = read_header(path, workspace)
        self.settings = settings = workspace.settings_for(path, chosen, source.text)
        self._chosen = chosen
        self._binary = binary = read_existing(workspace.binary_of(path), workspace)
        self.code: ObjectCode | None = None
        """This is None if the compiler gave up, and `refusal` then says why."""
        self.refusal: tuple[Diagnostic, ...] = ()
        try:
            self.code = translate(source, settings, workspace, binary.version)
            self.text, self.engine = self.code.program.text, self.code.engine
        except CobkitError as error:
            self.refusal = error.diagnostics
            self.text = preprocess(source, settings, settings.cob_version or DEFAULT_VERSION, workspace)
            self.engine = ENGINES[settings.engine or default_engine(self.text.version).name]
        self.sources: dict[str, Source] = {file_key(i.source.path): i.source for i in self.text.inclusions}
        self._statements: dict[int, StmtNode] = {}
        self._macros: dict[str, Symbol] = {}

    @cached_property
    def scales(self) -> ScaleDecision | None:
        """These are the scales that a build would use. Deciding can take longer than compiling, so it is put off."""
        if self.code is None:
            return None
        return decide_scales(self.code, self._chosen, self.settings, self._binary, self.workspace)

    @cached_property
    def program(self) -> Program:
        """These are the unit's clauses. The compiler reads none if a header is missing, but an editor must."""
        if self.code and self.text.is_complete:
            return self.code.program
        return parse_program(self.text, even_if_incomplete=True)

    @cached_property
    def builder(self) -> TreeBuilder:
        """This makes nodes for the few clauses that a request needs. A whole tree at each key would be too slow."""
        return TreeBuilder(self.program, self.text.dialect, self.engine.name)

    @property
    def symbols(self) -> SymbolTable:
        """This has all that the unit declares, but for macros."""
        return self.builder.symbols

    @cached_property
    def hyphenated(self) -> set[str]:
        """These are the declared names that have a hyphen, in lower case."""
        return {symbol.name.lower() for symbol in self.symbols.symbols if "-" in symbol.name}

    def statement(self, clause: int) -> StmtNode:
        """Returns the node of a clause, with no body. For a broken clause, it has the part that makes sense."""
        if clause not in self._statements:
            repaired = None
            if self.program.has_syntax_errors and isinstance(self.program.clauses[clause], WordClause | IfClause):
                tokens = join_hyphens(self.program.tokens_of(clause), self.hyphenated)
                repaired = completed_clause(tokens[: valid_length(tokens)])
            self._statements[clause] = self.builder.statement(clause, repaired)
        return self._statements[clause]

    def macro(self, name: str) -> Symbol:
        """Returns the one symbol that stands for all macros of a name."""
        return self._macros.setdefault(name, Symbol("macro", 0, name, 0))

    def find(self, name: str, kinds: tuple[str, ...], clause: int) -> Symbol | None:
        """Returns what a name would stand for in a clause."""
        return self.symbols.find(name, kinds, self.program.blocks.script_at(clause), clause)

    def visible(self, kinds: tuple[str, ...], clause: int) -> list[Symbol]:
        """Returns the symbols of some kinds that can be named in a clause."""
        return [s for s in self.symbols.symbols if s.kind in kinds and self.find(s.name, kinds, clause) is s]

    def place_of(self, path: str, line: int) -> int:
        """Returns the place of a line, counted from 0, where its file is first read."""
        return next(i.first + line for i in self.text.inclusions if file_key(i.source.path) == file_key(path))

    def line_after(self, place: int) -> int:
        """Returns the number of the preprocessor's lines up to a place, with that of the place itself."""
        return bisect_right(self.text.places, self._order(place), key=self._order)

    def clause_from(self, line: int) -> int:
        """Returns the first clause that starts in or after one of the preprocessor's lines."""
        return bisect_left(range(len(self.program.clauses)), line, key=self.program.line_of)

    def clauses_on(self, line: int) -> range:
        """Returns the clauses that may have tokens in one of the preprocessor's lines."""
        return range(max(self.clause_from(line) - 1, 0), self.clause_from(line + 1))

    def is_assembly(self, place: int) -> bool:
        """Tells whether a line lies in an `__asm` block."""
        first, source, _ = self.program.locator.inclusion(place)
        return ASM in source.text and next(islice(classify(source), place - first, None))[0] == LISTING

    def macros_at(self, place: int) -> dict[str, Definition]:
        """Returns the macros that are defined at a place."""
        count = bisect_left(self.text.definitions, self._order(place), key=lambda found: self._order(found.place))
        latest = {definition.name: definition for definition in self.text.definitions[:count]}
        return {name: definition for name, definition in latest.items() if definition.macro}

    def expand(
        self, tokens: Sequence[str], place: int, more: Iterator[Sequence[str]] | None = None
    ) -> list[str] | None:
        """Expands the macros that are defined at a place. It returns None if a use of one is unfinished or wrong."""
        macros: dict[str, Macro | None] = {name: found.macro for name, found in self.macros_at(place).items()}
        with suppress(MacroError):
            return Expander(macros.get).expand(tokens, more or iter(()))
        return None

    def _order(self, place: int) -> list[int]:
        """This sorts places as they are read. A header's places are numbered after all of its includer's."""
        chain = []
        while place != NOWHERE:
            chain.append(place)
            place = self.program.locator.inclusion(place).included_at
        return chain[::-1]
