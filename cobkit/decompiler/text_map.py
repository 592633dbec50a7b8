"""This module leads from the code and the names of a binary to the lines of its decompiled text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from cobkit.base.diagnostics import Span
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.source_map import Declaration, Place, SourceMap
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob, numbered_name
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Module

if TYPE_CHECKING:
    from cobkit.decompiler.source_writer import DecompiledUnit


class DecompiledMap(SourceMap):
    """A DecompiledMap is the source map of a plain binary. It decompiles the file when it is first asked."""

    def __init__(self, path: str, cob: Cob, engine: Engine) -> None:
        super().__init__(path)
        self._cob = cob
        self._engine = engine
        self._module: Module | None = None

    @property
    def module(self) -> Module:
        """Returns the IR of the binary."""
        if self._module is None:
            self._module = lift(self._cob, self._engine)
        return self._module

    @cached_property
    def unit(self) -> DecompiledUnit:
        """Returns the source that the places lie in. It is never proved, so a report on any file can use it."""
        from cobkit.decompiler.driver import choose_notation
        from cobkit.decompiler.source_writer import write_source

        return write_source(self.module, choose_notation(self.module), {})

    def statement_starts(self) -> Sequence[int]:
        """Returns the positions at which the code of a line starts."""
        return self._starts

    def locate(self, position: int, token: str = "") -> Place:
        """Returns the line that holds the code at a position."""
        if not self._starts:
            return Place(Span(self.path))
        start = self._starts[max(bisect_right(self._starts, position) - 1, 0)]
        index = self._first_lines[start]
        return Place(self._span(index, self._lines[index]))

    def declaration(self, kind: str, number: int, script: int = 0) -> Declaration:
        """Returns the name of something, and the line that declares it."""
        names = self.unit.names
        if kind in ("piece", "static"):
            name = (names.pieces if kind == "piece" else names.statics)[number]
            index, line = self._declaring_lines[kind, name]
            column = (line[:-1] + ",").find(f" {name},") + 2
            return Declaration(name, Span(self.path, index + 1, column, len(name), line))
        if kind == "script":
            return Declaration(names.scripts[number], self._span(*self._head_of(names.scripts[number])))
        slots = names.locals.get(self._cob.scripts[script].entry, [])
        name = slots[number] if number < len(slots) else numbered_name("local", number)
        head, _ = self._head_of(names.scripts[script])
        for index in range(head, self._lines.index("}", head)):
            line = self._lines[index].strip()
            if line.startswith("var ") and name in line[4:-1].split(", "):
                return Declaration(name, self._span(index, self._lines[index]))
        return Declaration(name, self._span(head, self._lines[head]))

    def _span(self, index: int, text: str) -> Span:
        return Span(self.path, index + 1, len(text) - len(text.lstrip()) + 1, len(text.strip()), text)

    @cached_property
    def _lines(self) -> list[str]:
        return self.unit.text.split("\n")

    @cached_property
    def _first_lines(self) -> dict[int, int]:
        """Returns the index of the first line with each position."""
        lines = dict(zip(reversed(self.unit.positions), reversed(range(len(self.unit.positions)))))
        lines.pop(-1, None)
        return lines

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self._first_lines)

    def _head_of(self, script: str) -> tuple[int, str]:
        """Returns the index and the text of the line that starts a script. No other line starts with such a name."""
        text = self.unit.text
        start = text.index(f"\n{script}(") + 1
        return text.count("\n", 0, start), text[start : text.index("\n", start)]

    @cached_property
    def _declaring_lines(self) -> dict[tuple[str, str], tuple[int, str]]:
        """Returns the index and the text of the line that declares each piece and static, by kind and name."""
        found = {}
        for index, line in enumerate(self.unit.text.partition("\n{")[0].split("\n")):
            if line.startswith(("piece ", "static-var ")):
                keyword, _, names = line[:-1].partition(" ")
                found.update({(keyword.removesuffix("-var"), name): (index, line) for name in names.split(", ")})
        return found
