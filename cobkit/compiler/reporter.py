"""Knows which clause is in hand and which lies behind each word, and places problems there."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, Diagnostic, Problem, raise_errors
from cobkit.bos.program import Program


class Reporter:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.diagnostics: list[Diagnostic] = []
        self.clause = 0
        """The index of the one in hand."""
        self.origins: dict[int, int] = {}
        """The clause behind the code that starts at each position, in order."""
        self._starts: list[int] = []
        self._errors = 0

    def report(self, problem: Problem, position: int | None = None) -> None:
        self.report_on(self.clause if position is None else self.clause_at(position), problem)

    def report_on(self, clause: int, problem: Problem) -> None:
        if message := self._program.text.quota.admit(problem.severity, problem.rule, problem.message):
            self.diagnostics.append(self._program.diagnose(clause, problem._replace(message=message)))
        self._errors += problem.severity == ERROR
        if self._errors > limits.ERRORS:
            raise_errors([*self._program.diagnostics, *self.diagnostics])

    def clause_at(self, position: int) -> int:
        if len(self._starts) != len(self.origins):
            self._starts = list(self.origins)
        return self.origins[self._starts[max(bisect_right(self._starts, position) - 1, 0)]]
