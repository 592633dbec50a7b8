"""This module leads from a position in the code to the line of a listing."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from cobkit.asm.lines import ListingLine
from cobkit.base.diagnostics import Span
from cobkit.base.source_map import Declaration, Place, SourceMap
from cobkit.cob.container import numbered_name


class ListingMap(SourceMap):
    """A ListingMap is the source map of a listing. Lines are counted from 0, and `first` is where their code starts."""

    def __init__(self, path: str, texts: list[str], lines: list[ListingLine], first: int) -> None:
        super().__init__(path)
        self._texts = texts
        self._lines = lines
        self._first = first

    def statement_starts(self) -> Sequence[int]:
        """Returns the position of each instruction."""
        return [start for start, line in zip(self._starts, self._lines) if line.words]

    def locate(self, position: int, token: str = "") -> Place:
        """Returns the line behind a position, or the token in it."""
        return Place(self.span_of(self.line_index(position), token))

    def declaration(self, kind: str, number: int, script: int = 0) -> Declaration:
        """Returns the directive that declares something. A listing gives its variables no names."""
        directive, ordinal = {"static": ("statics", 0), "local": ("script", script)}.get(kind, (kind, number))
        if directive == "script":
            order = [arguments for _, arguments in self._directives.get("script_order", [])]
            ordinal = order[-1].index(ordinal) if order and ordinal in order[-1] else ordinal
        found = self._directives.get(directive, [])
        if ordinal >= len(found):
            return Declaration(numbered_name(kind, number), Span(self.path))
        index, arguments = found[ordinal]
        return Declaration(str(arguments[0]) if directive == kind else numbered_name(kind, number), self.span_of(index))

    def texts(self) -> dict[str, str]:
        """Returns the text of the listing, under its path."""
        return {self.path: "\n".join(self._texts)}

    def line_index(self, position: int) -> int:
        """Returns the line that holds the word at a position."""
        return max(bisect_right(self._starts, position) - 1, 0)

    def span_of(self, index: int, token: str = "") -> Span:
        """Returns the span of a line, or of a token in it. A negative index stands for the whole file."""
        if index < 0:
            return Span(self.path)
        text = self._texts[index]
        token = token if token and token in text else text.strip()
        return Span(self.path, index + 1, text.rfind(token) + 1, len(token), text)

    @cached_property
    def _starts(self) -> list[int]:
        starts = []
        position = self._first
        for line in self._lines:
            starts.append(position)
            position += len(line.words)
            if line.directive and line.directive[0] == "data":
                position += (len(line.directive[1][0]) + 3) // 4
        return starts

    @cached_property
    def _directives(self) -> dict[str, list[tuple[int, tuple[object, ...]]]]:
        found: dict[str, list[tuple[int, tuple[object, ...]]]] = {}
        for index, line in enumerate(self._lines):
            if line.directive:
                found.setdefault(line.directive[0], []).append((index, line.directive[1]))
        return found
