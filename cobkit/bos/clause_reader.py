"""This module reads a unit's lines as clauses, with the leniency that real sources need."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem
from cobkit.base.light_typing import final
from cobkit.bos.clauses import (
    Clause,
    DeclareClause,
    HeaderClause,
    VerbatimClause,
    is_name,
)
from cobkit.bos.lexer import JOINT, VERBATIM, Line
from cobkit.bos.locator import Locator
from cobkit.bos.other_readings import parse_with_wide_ports, stand_in, with_hyphenated_names
from cobkit.bos.parser import Mismatch, parse_clause, parse_line
from cobkit.bos.preprocessed import PreprocessedText
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import MARKS, WORDS

_ENDINGS = (";", "{", "}")
_STRAY = "stray-punctuation"
_FIRST_WINDOW = 128
_MARGIN = 64
"""A reading that ends this close to the end of a cut window may change with what follows."""
_VALUE_KEYWORDS = {form.keyword for form in FORMS if form.role == "value"}


def whole_clauses(line: Line) -> tuple[Clause, ...]:
    """Returns the clauses of a line that reads the same wherever it stands. For other lines, it returns none."""
    if line.clauses is None:
        line.clauses = (VerbatimClause(line.tokens[1]),) if line.tokens[0] == VERBATIM else parse_line(line)
    return line.clauses


@final
class ClauseReader:
    """This reads the clauses of one unit.

    Most lines are read alone. A passage of several lines is read where a clause goes on in the next line, a hyphen is
    in doubt, or something is wrong.
    """

    def __init__(self, text: PreprocessedText, locator: Locator) -> None:
        self.clauses: list[Clause] = []
        self.first_clauses: list[int] = []
        """For each line, this is the number of clauses that start before it."""
        self.ranges: dict[int, tuple[int, int]] = {}
        """For each clause of a passage, this has its start and end, in tokens from the start of its line."""
        self.diagnostics: list[Diagnostic] = []
        self._text = text
        self._lines = text.lines
        self._locator = locator
        self._hyphenated: set[str] = set()
        self._errors = 0
        self._line = 0
        """The current passage starts at this line."""
        self._tokens: list[str] = []
        self._line_starts: list[int] = []

    @property
    def has_errors(self) -> bool:
        """This tells whether a clause was broken."""
        return self._errors > 0

    def read(self) -> None:
        """Reads all lines, or stops after too many errors."""
        clauses, first_clauses = self.clauses, self.first_clauses
        unread = 0
        for number, line in enumerate(self._lines):
            if number < unread:
                continue
            whole = line.clauses
            if whole is None:
                whole = whole_clauses(line)
            if len(whole) > 0:
                first_clauses.append(len(clauses))
                for clause in whole:
                    clauses.append(clause)
                continue
            self._read_passage(number)
            unread = len(first_clauses)
            if self._errors > limits.ERRORS:
                return

    def _read_passage(self, first_line: int) -> None:
        self._line, self._tokens, self._line_starts = first_line, list(self._lines[first_line].tokens), [0]
        index = 0
        while index < len(self._tokens) and self._errors <= limits.ERRORS:
            clause, end = self._clause(index)
            line, start = self._where(index)
            self._reach(line + 1)
            if clause:
                self.ranges[len(self.clauses)] = start, start + end - index
                self.clauses.append(clause)
            index = end
        self._reach(first_line + len(self._line_starts))

    def _reach(self, line: int) -> None:
        self.first_clauses += [len(self.clauses)] * (line - len(self.first_clauses))

    def _clause(self, start: int) -> tuple[Clause | None, int]:
        """Returns the clause at a token if there is one, and where reading goes on."""
        # Clauses such as labels have no ending, so reading up to the next one each time would be quadratic.
        end, most = start, _FIRST_WINDOW
        while True:
            end = self._ending_after(end, start + most)
            window = self._tokens[start:end]
            is_cut = len(window) == most and window[-1] not in _ENDINGS
            horizon = len(window) - _MARGIN if is_cut else len(window) + 1
            try:
                clause, size = self._parse(window, horizon)
                return clause, start + size
            except Mismatch as error:
                most *= 2 if len(window) == most else 1
                if is_cut and not _is_stray(window, error):
                    if error.index >= horizon or not self._lacks_semicolon(start, window, error):
                        continue
                if error.index < len(window) or window[-1] not in _ENDINGS or not self._has_token(end):
                    return self._recover(start, window, error)

    def _ending_after(self, index: int, stop: int) -> int:
        while index < stop and self._has_token(index):
            index += 1
            if self._tokens[index - 1] in _ENDINGS:
                break
        return index

    def _has_token(self, index: int) -> bool:
        following = self._line + len(self._line_starts)
        if index >= len(self._tokens) and following < len(self._lines):
            if (tokens := self._lines[following].tokens)[0] != VERBATIM:
                self._line_starts.append(len(self._tokens))
                self._tokens += tokens
        return index < len(self._tokens)

    def _where(self, index: int) -> tuple[int, int]:
        offset = bisect_right(self._line_starts, index) - 1
        return self._line + offset, index - self._line_starts[offset]

    def _parse(self, window: list[str], horizon: int) -> tuple[Clause, int]:
        """Tries the most likely reading first. If none fits, the one that got furthest is the mistake."""
        known = self._hyphenated
        readings = (
            [window]
            if JOINT not in window
            else [with_hyphenated_names(window, known), with_hyphenated_names(window, None)]
        )
        errors = []
        for first_is_name in (False, True) if is_name(window[0]) and window[0].lower() in WORDS else (False,):
            for tokens in readings:
                try:
                    clause, size = parse_with_wide_ports(tokens, first_is_name)
                except Mismatch as error:
                    if error.index >= horizon:
                        raise
                    errors.append(error)
                    continue
                if size >= horizon:
                    raise Mismatch(horizon, ())
                if isinstance(clause, DeclareClause | HeaderClause):
                    names = clause.names if isinstance(clause, DeclareClause) else clause.parameters
                    known.update([name.lower() for name in names])
                return clause, size
        furthest = max(errors, key=lambda error: error.index)
        if window[0].lower() in _VALUE_KEYWORDS and ";" in furthest.expected:
            # `get` and `rand` as statements need no semicolon.
            clause, size = parse_clause((*readings[0][: furthest.index], ";"), 0)
            return clause, size - 1
        raise furthest

    def _recover(self, start: int, window: list[str], error: Mismatch) -> tuple[Clause | None, int]:
        from cobkit.bos.syntax_errors import explain

        first = window[0]
        if first == JOINT:
            return None, start + 1
        if _is_stray(window, error):
            self._report(start, Problem(WARNING, _STRAY, f"this '{first}' starts no statement and is skipped"))
            return None, start + 1

        self._errors += 1
        if self._lacks_semicolon(start, window, error):
            self._report(start + error.index - 1, Problem(ERROR, "", "expected ';' after this"))
            return self._parse([*window[: error.index], ";"], len(window) + 2)[0], start + error.index
        index, message = explain(window, error)
        self._report(start + index, Problem(ERROR, "", message))
        end = start + len(window) - (window[-1] in ("{", "}") and len(window) > 1)
        return stand_in(window), end

    def _lacks_semicolon(self, start: int, window: list[str], error: Mismatch) -> bool:
        index = min(error.index, len(window) - 1)
        is_new_line = error.index == len(window) or (index > 0 and self._where(start + index)[1] == 0)
        return is_new_line and _completes(window[: error.index])

    def _report(self, index: int, problem: Problem) -> None:
        if message := self._text.quota.admit(problem.severity, problem.rule, problem.message):
            line, start = self._where(index)
            token = self._locator.tokens(line)[start]
            self.diagnostics.append(Diagnostic(*problem[:2], message, token.span, token.notes))
        elif problem.rule == _STRAY:
            self._errors = limits.ERRORS + 1
            message = f"with more than {limits.WARNINGS} stray marks, this is not BOS"
            span = self._locator.span(self._text.places[self._where(index)[0]])
            self.diagnostics.append(Diagnostic(ERROR, "", message, span))


def _is_stray(window: list[str], error: Mismatch) -> bool:
    return window[0] == JOINT or (error.index <= 1 and window[0] in MARKS and window[0] not in _ENDINGS)


def _completes(tokens: list[str]) -> bool:
    try:
        return parse_clause((*tokens, ";"), 0)[1] == len(tokens) + 1
    except Mismatch:
        return False
