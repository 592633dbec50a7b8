"""This module has the parsed unit: its clauses, how they nest, and where each one is written."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, Diagnostic, Note, Problem, Quota, Span
from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.blocks import NONE, Blocks, match_blocks
from cobkit.bos.clause_reader import ClauseReader, whole_clauses
from cobkit.bos.clauses import VerbatimClause
from cobkit.bos.locator import Locator
from cobkit.bos.parser import parse_clause
from cobkit.bos.preprocessed import PreprocessedText
from cobkit.bos.records import Token

UNCLOSED_SCRIPT = Problem(ERROR, "", "the file ends inside this script; a '}' is missing")

_MOST_SEARCHED = 1000
"""The token that a problem names is looked for among so many tokens of its clause."""


def parse_program(text: PreprocessedText, even_if_incomplete: bool = False) -> Program:
    """Parses a unit, with errors or not. If a header is missing, it reads no clause unless it is told to."""
    locator = Locator(text)
    reader = ClauseReader(text, locator)
    if text.is_complete or even_if_incomplete:
        reader.read()
    diagnostics = [locator.at_place(place, problem, start) for place, start, problem in text.problems]
    blocks = match_blocks(reader.clauses, reader.has_errors)
    return Program(text, locator, reader, blocks, diagnostics + reader.diagnostics)


@final
class Program:
    """This is a parsed unit. Its clauses are named by their indexes."""

    def __init__(
        self,
        text: PreprocessedText,
        locator: Locator,
        read: ClauseReader,
        blocks: Blocks,
        diagnostics: list[Diagnostic],
    ) -> None:
        self.text: Final = text
        self.locator: Final = locator
        self.clauses: Final = read.clauses
        self.has_syntax_errors: Final = read.has_errors
        self.blocks: Final = blocks
        self.diagnostics: Final = diagnostics
        self._read = read
        self._first_clauses = read.first_clauses
        self._ranges = read.ranges

    def in_dialect(self, dialect: Dialect) -> Program:
        """Returns the same clauses for another dialect. The unit must have no diagnostics, as those depend on it."""
        return Program(self.text._replace(dialect=dialect, quota=Quota()), self.locator, self._read, self.blocks, [])

    def nesting_errors(self) -> list[Diagnostic]:
        """Returns the errors in how braces and branches pair up, for a reader that does not compile the unit."""
        errors = [(clause, problem) for clause, problem in self.blocks.problems if problem.severity == ERROR]
        if self.blocks.unclosed != NONE and "open_ending" not in self.text.dialect.faults:
            errors.append((self.blocks.unclosed, UNCLOSED_SCRIPT))
        return [self.diagnose(clause, problem) for clause, problem in errors[: limits.ERRORS]]

    def line_of(self, clause: int) -> int:
        """Returns which of the preprocessor's lines a clause starts in."""
        return bisect_right(self._first_clauses, clause) - 1

    def range_of(self, clause: int) -> tuple[int, int]:
        """Returns where a clause starts and ends, in tokens from the start of its line, with macros expanded."""
        if clause not in self._ranges:
            line = self.line_of(clause)
            tokens = self.text.lines[line].tokens
            first, count = self._first_clauses[line], len(whole_clauses(self.text.lines[line]))
            start = 0
            for index in range(first, first + count):
                end = len(tokens) if index == first + count - 1 else parse_clause(tokens, start)[1]
                self._ranges[index] = start, end
                start = end
        return self._ranges[clause]

    def step(self, address: tuple[int, int], direction: int) -> tuple[int, int]:
        """Returns the line and the index of the token before (-1) or after (1) a token."""
        line, index = address[0], address[1] + direction
        if index < 0:
            return line - 1, len(self.text.lines[line - 1].tokens) - 1
        return (line, index) if index < len(self.text.lines[line].tokens) else (line + 1, 0)

    def tokens_of(self, clause: int) -> list[Token]:
        """Returns the tokens of a clause, with their places."""
        start, end = self.range_of(clause)
        return list(self.locator.following(self.line_of(clause), start, end - start))

    def marked_tokens(self, clause: int) -> list[tuple[str, bool]]:
        """Returns each token of a clause, and whether a macro gave it."""
        line = self.line_of(clause)
        start, end = self.range_of(clause)
        if end <= self.text.lines[line].size and self.locator.is_as_written(line):
            return [(token, False) for token in self.text.lines[line].tokens[start:end]]
        return [(str(token), token.expansion is not None) for token in self.tokens_of(clause)]

    def diagnose(self, clause: int, problem: Problem) -> Diagnostic:
        """Returns a diagnostic that points at the problem's token if the clause has it, and else at the clause."""
        span, notes = self.place_of(clause, problem.token)
        return Diagnostic(problem.severity, problem.rule, problem.message, span, notes)

    def place_of(self, clause: int, token: str) -> tuple[Span, tuple[Note, ...]]:
        """Returns the span and the notes of a token if the clause has it, and else those of the clause."""
        line = self.line_of(clause)
        if isinstance(self.clauses[clause], VerbatimClause):
            found = self.locator.at_place(self.text.places[line], Problem("", "", "", token))
            return found.span, found.notes
        start, end = self.range_of(clause)
        tokens = self._texts(line, start, min(end - start, _MOST_SEARCHED))
        wanted = token if token in tokens else token.partition("-")[0]
        if wanted and wanted in tokens:
            return self.locator.place_of(line, start + tokens.index(wanted), 1)
        return self.locator.place_of(line, start, len(tokens))

    def _texts(self, line: int, start: int, count: int) -> list[str]:
        """Returns so many tokens from one on, across lines."""
        texts = list(self.text.lines[line].tokens[start : start + count])
        while len(texts) < count and line + 1 < len(self.text.lines):
            line += 1
            texts += self.text.lines[line].tokens[: count - len(texts)]
        return texts
