"""Where the code and the names of a file stand in its decompiled text."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from cobkit.base.diagnostics import Span
from cobkit.bos.syntax import Declare, Header, Label
from cobkit.decompiler import old_names as names
from cobkit.decompiler.old_structure import OPEN
from cobkit.decompiler.unit import Decompilation


class Places:
    def __init__(self, text: Decompilation, path: str) -> None:
        self._text = text
        self._path = path

    def span_at(self, position: int) -> Span:
        """The line of the text that holds the code at a word."""
        starts, clauses = self._clauses_by_position
        return self._span_of(clauses[max(bisect_right(starts, position) - 1, 0)]) if starts else Span(self._path)

    def _span_of(self, clause: int) -> Span:
        line = self._line_numbers[clause]
        text = self._lines[line - 1]
        return Span(self._path, line, len(text) - len(text.lstrip()) + 1, len(text.strip()), text)

    def declaration(self, kind: str, number: int, script: int) -> tuple[str, Span]:
        """The name of a piece, static, script or local (of `script`), and the line that declares it."""
        if kind in ("piece", "static"):
            name = (self._text.pieces if kind == "piece" else self._text.statics)[number]
            line = self._declaring_lines[kind][number]
            text = self._lines[line - 1]
            return name, Span(self._path, line, (text[:-1] + ",").find(f" {name},") + 2, len(name), text)
        header = self._text.headers[script if kind == "local" else number]
        if kind == "script":
            return self._text.scripts[number], self._span_of(header)
        slots = self._text.locals.get(self._text.cob.scripts[script].entry, [])
        name = slots[number] if number < len(slots) else names.numbered("local", number)
        declarations = (
            index
            for index in range(header, len(self._text.clauses) if number < len(slots) else 0)
            if isinstance(clause := self._text.clauses[index], Declare | Header)
            and name in (clause.names if isinstance(clause, Declare) else clause.parameters)
        )
        return name, self._span_of(next(declarations, header))

    @cached_property
    def _declaring_lines(self) -> dict[str, list[int]]:
        numbered = list(enumerate(self._text.head.split("\n"), 1))
        return {
            kind: [number for number, text in numbered if text.startswith(kind) for _ in text.split(",")]
            for kind in ("piece", "static")
        }

    def position_on(self, line: int) -> int:
        return self._text.positions[max(bisect_right(self._line_numbers, line) - 1, 0)] if self._text.positions else -1

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.text.split("\n")

    @cached_property
    def _line_numbers(self) -> list[int]:
        return list(
            accumulate([part[0] == "\n" for part in self._text.parts], initial=self._text.head.count("\n") + 1)
        )[1:]

    @cached_property
    def _clauses_by_position(self) -> tuple[list[int], list[int]]:
        first: dict[int, int] = {}
        for index, (position, clause) in enumerate(zip(self._text.positions, self._text.clauses)):
            if position >= 0 and (
                position not in first or isinstance(self._text.clauses[first[position]], Header | Label)
            ):
                first[position] = index if clause is not OPEN else first.get(position, index)
        return sorted(first), [first[position] for position in sorted(first)]
