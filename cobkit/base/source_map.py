"""This module leads from a word of code, or a numbered thing, back to the text behind it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from cobkit.base.diagnostics import Diagnostic, Note, Problem, Span
from cobkit.base.light_typing import NamedTuple


class Place(NamedTuple):
    """A place is a span, with notes on the macros and includes that brought the text there."""

    span: Span
    notes: tuple[Note, ...] = ()


class Declaration(NamedTuple):
    """A declaration tells the name of a piece, variable or script, and where the text gives it."""

    name: str
    span: Span
    notes: tuple[Note, ...] = ()


class SourceMap:
    """A source map links a binary to its text. A position is the index of a word in the code.

    The compiler, the assembler and the decompiler each return a subclass, which fills in the first
    four methods. It does no work until it is asked.
    """

    def __init__(self, path: str) -> None:
        self.path = path

    def statement_starts(self) -> Sequence[int]:
        """Returns the position at which the code of each statement starts, in rising order."""
        raise NotImplementedError

    def locate(self, position: int, token: str = "") -> Place:
        """Returns the place of the statement behind a position, or of the token if that statement has it."""
        raise NotImplementedError

    def declaration(self, kind: str, number: int, script: int = 0) -> Declaration:
        """Returns the declaration of a piece, a static, a script, or a local of `script`."""
        raise NotImplementedError

    def texts(self) -> dict[str, str]:
        """Returns the text of each file that the binary was built from, by path."""
        return {}

    def span_at(self, position: int) -> Span:
        """Returns the span of the statement behind a position."""
        return self.locate(position).span

    def line_at(self, position: int) -> tuple[str, int]:
        """Returns the path and the line behind a position. This can be much quicker than `span_at`."""
        span = self.span_at(position)
        return span.path, span.line

    def positions_on(self, path: str, line: int) -> list[int]:
        """Returns the positions at which the statements of a line start."""
        return list(self._positions_by_line.get((path, line), ()))

    def diagnose(self, position: int, problem: Problem) -> Diagnostic:
        """Places a problem with the code at a position."""
        return Diagnostic(problem.severity, problem.rule, problem.message, *self.locate(position, problem.token))

    def name_of(self, kind: str, number: int, script: int = 0) -> str:
        """Returns the name of a piece, a static, a script, or a local of `script`."""
        return self.declaration(kind, number, script).name

    @cached_property
    def _positions_by_line(self) -> dict[tuple[str, int], list[int]]:
        positions: dict[tuple[str, int], list[int]] = {}
        for position in self.statement_starts():
            positions.setdefault(self.line_at(position), []).append(position)
        return positions
