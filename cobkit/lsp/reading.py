"""A unit as it stands in the editor, mistakes and all: what it declares, and what holds at a place."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import DEFAULT_DIALECT, Settings, default_engine
from cobkit.bos.macros import Expander, MacroError
from cobkit.bos.preprocessor import ASM, NOWHERE, Preprocessor
from cobkit.bos.program import Program
from cobkit.bos.records import Definition, Macro
from cobkit.bos.sources import Source, read_header
from cobkit.bos.syntax import Declare, Header, Label, Word
from cobkit.cob.container import DEFAULT_VERSION
from cobkit.compiler.scale_inference import load_binary
from cobkit.compiler.unit import Compilation
from cobkit.formatter.lines import LISTING, classify
from cobkit.generated.profiles import DIALECTS, ENGINES
from cobkit.lsp.buffers import identity
from cobkit.lsp.operands import operands_of
from cobkit.workspace import Workspace

OUTSIDE = -1
"""In place of a script's number."""
_OWNED_BY_A_SCRIPT = ("local", "label")


class Symbol(NamedTuple):
    kind: str
    """piece, static, sound, script, local, label or macro."""
    name: str
    """As first declared."""
    script: int = OUTSIDE


@dataclass
class Script:
    header: Header
    first: int
    last: int
    """Clauses."""


class Reading:
    """Raises CobkitError only if the file or its settings cannot be read."""

    def __init__(self, path: str, chosen: Settings, workspace: Workspace) -> None:
        self.path = path
        self.workspace = workspace
        workspace.headers.clear()
        source = read_header(path, workspace)
        self.settings = settings = workspace.settings_for(path, chosen, source.text)
        self.compilation: Compilation | None = None
        """Unfinished at first; None if there are too many errors."""
        self.refusal: tuple[Diagnostic, ...] = ()
        try:
            binary = load_binary(workspace.binary_of(path), workspace)
            self.compilation = unit = Compilation(source, settings, workspace, binary, symbolic=True)
            self.engine, self.dialect, self.text = unit.engine, unit.dialect, unit.program.text
        except CobkitError as error:
            self.refusal = error.diagnostics
            version = settings.cob_version or DEFAULT_VERSION
            self.engine = ENGINES[settings.engine or default_engine(version).name]
            self.dialect = DIALECTS[settings.dialect or DEFAULT_DIALECT.name]
            self.text = Preprocessor(source, settings, version, workspace)
        self.sources: dict[str, Source] = {identity(i.source.path): i.source for i in self.text.inclusions}
        """By identity."""

    @cached_property
    def program(self) -> Program:
        """The compiler reads no clause if a header is missing, but an editor must."""
        if self.compilation and self.text.is_complete:
            return self.compilation.program
        self.text.is_complete = True
        return Program(self.text, self.path)

    @cached_property
    def scripts(self) -> list[Script]:
        scripts: list[Script] = []
        clauses = self.program.clauses
        depth = 0
        for index, clause in enumerate(clauses):
            if isinstance(clause, Word) and clause.text in "{}":
                depth += 1 if clause.text == "{" else -1
                if not depth and scripts and scripts[-1].last == len(clauses):
                    scripts[-1].last = index
                depth = max(depth, 0)
            elif isinstance(clause, Header) and (not depth or self._opens_block(index + 1)):
                if scripts:
                    scripts[-1].last = min(scripts[-1].last, index - 1)
                scripts.append(Script(clause, index, len(clauses)))
                depth = 0
        return scripts

    @cached_property
    def declarations(self) -> dict[Symbol, list[int]]:
        """With the clauses that declare each."""
        found: dict[Symbol, list[int]] = {}
        first: dict[Symbol, Symbol] = {}
        for index, clause in enumerate(self.program.clauses):
            if isinstance(clause, Declare | Header | Label):
                script = self.script_at(index)
                is_call = isinstance(clause, Header) and (script == OUTSIDE or self.scripts[script].first != index)
                for name, (kind,), *_ in () if is_call else operands_of(clause, self.engine.name):
                    symbol = Symbol(kind, name, script if kind in _OWNED_BY_A_SCRIPT else OUTSIDE)
                    # Scripts that differ in case are different scripts.
                    key = symbol if kind == "script" else symbol._replace(name=name.lower())
                    found.setdefault(first.setdefault(key, symbol), []).append(index)
        return found

    @cached_property
    def hyphenated(self) -> set[str]:
        return {symbol.name.lower() for symbol in self.declarations if "-" in symbol.name}

    def find(self, name: str, kinds: Sequence[str], clause: int) -> Symbol | None:
        """What a name stands for in a clause."""
        script = self.script_at(clause)
        for kind in kinds:
            exact = Symbol(kind, name, script if kind in _OWNED_BY_A_SCRIPT else OUTSIDE)
            symbol = exact if exact in self.declarations else self._by_lower.get(exact._replace(name=name.lower()))
            if symbol and (kind != "local" or self.declarations[symbol][0] <= clause):
                return symbol
        return None

    def visible(self, kinds: Sequence[str], clause: int) -> list[Symbol]:
        return [s for s in self.declarations if s.kind in kinds and self.find(s.name, kinds, clause) == s]

    def script_at(self, clause: int) -> int:
        number = bisect_right(self.scripts, clause, key=lambda script: script.first) - 1
        return number if number >= 0 and clause <= self.scripts[number].last else OUTSIDE

    def place_of(self, path: str, line: int) -> int:
        """Where the file is first read. The line counts from 0."""
        return next(i.first + line for i in self.text.inclusions if identity(i.source.path) == identity(path))

    def line_after(self, place: int) -> int:
        """The number of the preprocessor's lines up to a place, its own included."""
        return bisect_right(self.text.places, self._order(place), key=self._order)

    def is_assembly(self, place: int) -> bool:
        """Whether a line lies in an `__asm` block."""
        first, source, _ = self.program.locator.inclusion(place)
        return ASM in source.text and next(islice(classify(source), place - first, None))[0] == LISTING

    def clause_from(self, line: int) -> int:
        """The first that starts in or after one of the preprocessor's lines."""
        return bisect_left(range(len(self.program.clauses)), line, key=self.program.line_of)

    def macros_at(self, place: int) -> dict[str, Definition]:
        count = bisect_left(self.text.definitions, self._order(place), key=lambda found: self._order(found.place))
        latest = {definition.name: definition for definition in self.text.definitions[:count]}
        return {name: definition for name, definition in latest.items() if definition.macro}

    def expand(
        self, tokens: Sequence[str], place: int, more: Iterator[Sequence[str]] | None = None
    ) -> list[str] | None:
        """With the macros that hold at a place; None if a call of one is unfinished or wrong."""
        macros: dict[str, Macro | None] = {name: found.macro for name, found in self.macros_at(place).items()}
        with suppress(MacroError):
            return Expander(macros.get).expand(tokens, more or iter(()))
        return None

    @cached_property
    def _by_lower(self) -> dict[Symbol, Symbol]:
        return {symbol._replace(name=symbol.name.lower()): symbol for symbol in reversed(self.declarations)}

    def _opens_block(self, clause: int) -> bool:
        following = self.program.clauses[clause : clause + 1]
        return bool(following) and isinstance(following[0], Word) and following[0].text == "{"

    def _order(self, place: int) -> list[int]:
        """Sorts places as they are read. A header's places are numbered after all of its includer's."""
        chain = []
        while place != NOWHERE:
            chain.append(place)
            place = self.program.locator.inclusion(place).included_at
        return chain[::-1]
