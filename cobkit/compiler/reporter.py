"""This module tracks which clause gave each word of code, and places problems there."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, Diagnostic, Problem, raise_errors
from cobkit.base.light_typing import final
from cobkit.bos.program import Program


@final
class Reporter:
    """A reporter gathers the diagnostics of one translation. It raises CobkitError past the limit of errors."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.diagnostics: list[Diagnostic] = []
        self.clause = 0
        """This is the index of the clause that is being translated."""
        self.origins: dict[int, int] = {}
        """This has the clause behind the code that starts at each position, in rising order."""
        self._starts: list[int] = []
        self._errors = 0

    def report(self, problem: Problem, position: int | None = None) -> None:
        """Reports a problem on the clause behind a position, or else on the present one."""
        self.report_on(self.clause if position is None else self.clause_at(position), problem)

    def report_on(self, clause: int, problem: Problem) -> None:
        """Reports a problem on a clause."""
        if message := self._program.text.quota.admit(problem.severity, problem.rule, problem.message):
            self.diagnostics.append(self._program.diagnose(clause, problem._replace(message=message)))
        self._errors += problem.severity == ERROR
        if self._errors > limits.ERRORS:
            raise_errors([*self._program.diagnostics, *self.diagnostics])

    def clause_at(self, position: int) -> int:
        """Returns the index of the clause behind a position."""
        if len(self._starts) != len(self.origins):
            self._starts = list(self.origins)
        return self.origins[self._starts[max(bisect_right(self._starts, position) - 1, 0)]]
