"""Reads a unit's lines as clauses, with the leniency that real sources need."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem
from cobkit.base.memo import memoize
from cobkit.bos.blocks import NONE, match_blocks
from cobkit.bos.clauses import (
    DECLARED_KINDS,
    Clause,
    DeclareClause,
    HeaderClause,
    IfClause,
    VerbatimClause,
    WordClause,
    is_name,
)
from cobkit.bos.lexer import JOINT, VERBATIM, Line
from cobkit.bos.locator import Locator
from cobkit.bos.parser import WIDE_GET, Mismatch, parse_clause, symbol_of
from cobkit.bos.preprocessor import Preprocessor
from cobkit.bos.records import Token
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import MARKS, ROWS, WORDS

_ENDINGS = (";", "{", "}")
_STRAY = "stray-punctuation"
_FIRST_WINDOW = 128
_MARGIN = 64
"""A reading that ends this close to the end of a cut window may change with what follows."""
_MOST_SEARCHED = 1000
"""Tokens of a clause, for the one that a problem names."""
_MOST_WIDE_PORTS = 50
_CALLERS = {form.keyword for form in FORMS if form.template.endswith(" {}({})") and form.slots[0] == "NAME"}
_VALUE_KEYWORDS = {form.keyword for form in FORMS if form.role == "value"}


@memoize
def _whole_clauses(line: Line) -> tuple[Clause, ...]:
    """Returns the clauses of a line that reads the same wherever it stands. For other lines, it returns none."""
    tokens = line.tokens
    if tokens[0] == VERBATIM:
        return (VerbatimClause(tokens[1]),)
    if JOINT in tokens:
        return ()
    clauses = []
    index = 0
    try:
        while index < len(tokens):
            clause, index = parse_clause(tokens, index)
            clauses.append(clause)
    except Mismatch:
        return ()
    return tuple(clauses)


class Program:
    """This holds the clauses of a unit, how they nest, and where each one is written."""

    def __init__(self, text: Preprocessor, path: str, even_if_incomplete: bool = False) -> None:
        self.text = text
        self.locator = Locator(text, path)
        self.clauses: list[Clause] = []
        self.diagnostics = [self.locator.at_place(place, problem, start) for place, start, problem in text.problems]
        self.has_syntax_errors = False
        self._first_clauses: list[int] = []
        """For each line, this is the number of clauses that start before it."""
        self._ranges: dict[int, tuple[int, int]] = {}
        self._hyphenated: set[str] = set()
        self._errors = 0
        if text.is_complete or even_if_incomplete:
            self._read()
        self.blocks = match_blocks(self.clauses, self.has_syntax_errors)

    def nesting_errors(self) -> list[Diagnostic]:
        """Returns the errors in how braces and branches pair up, for a reader that does not compile the unit."""
        errors = [(clause, problem) for clause, problem in self.blocks.problems if problem.severity == ERROR]
        if self.blocks.unclosed != NONE and "open_ending" not in self.text.dialect.faults:
            errors.append(
                (self.blocks.unclosed, Problem(ERROR, "", "the file ends inside this script; a '}' is missing"))
            )
        return [self.diagnose(clause, problem) for clause, problem in errors[: limits.ERRORS]]

    def line_of(self, clause: int) -> int:
        """Returns which of the preprocessor's lines a clause starts in."""
        return bisect_right(self._first_clauses, clause) - 1

    def range_of(self, clause: int) -> tuple[int, int]:
        """Returns where a clause starts and ends, in tokens from the start of its line, with macros expanded."""
        if clause not in self._ranges:
            line = self.line_of(clause)
            tokens = self.text.lines[line].tokens
            first, count = self._first_clauses[line], len(_whole_clauses(self.text.lines[line]))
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

    def diagnose(self, clause: int, problem: Problem) -> Diagnostic:
        """Points at the problem's token if the clause has it, else at the clause."""
        if isinstance(self.clauses[clause], VerbatimClause):
            return self.locator.at_place(self.text.places[self.line_of(clause)], problem)
        start, end = self.range_of(clause)
        tokens = list(self.locator.following(self.line_of(clause), start, min(end - start, _MOST_SEARCHED)))
        first = tokens[0]
        wanted = problem.token.partition("-")[0] if problem.token not in tokens else problem.token
        token = next((token for token in tokens if wanted and token == wanted), None)
        span, notes = (token or first).span, (token or first).notes
        if token is None:
            ends = [t.span.column + t.span.width for t in tokens if t.span[:2] == span[:2]]
            span = span._replace(width=max(ends) - span.column)
        return Diagnostic(problem.severity, problem.rule, problem.message, span, notes)

    def _read(self) -> None:
        clauses, first_clauses = self.clauses, self._first_clauses
        unread = 0
        for number, line in enumerate(self.text.lines):
            if number < unread:
                continue
            whole = _whole_clauses(line)
            if whole:
                first_clauses.append(len(clauses))
                clauses += whole
                continue
            _Passage(self, number).read()
            unread = len(first_clauses)
            if self._errors > limits.ERRORS:
                return


class _Passage:
    """Lines that need more than their own tokens: a clause runs on, a hyphen is in doubt, or something is wrong."""

    def __init__(self, program: Program, line: int) -> None:
        self._program = program
        self._lines = program.text.lines
        self._line = line
        self._tokens = list(self._lines[line].tokens)
        self._line_starts = [0]

    def read(self) -> None:
        program = self._program
        index = 0
        while index < len(self._tokens) and program._errors <= limits.ERRORS:
            clause, end = self._clause(index)
            line, start = self._where(index)
            program._first_clauses += [len(program.clauses)] * (line + 1 - len(program._first_clauses))
            if clause:
                program._ranges[len(program.clauses)] = start, start + end - index
                program.clauses.append(clause)
            index = end
        last = self._line + len(self._line_starts)
        program._first_clauses += [len(program.clauses)] * (last - len(program._first_clauses))

    def _clause(self, start: int) -> tuple[Clause | None, int]:
        """A clause if there is one, and where reading goes on."""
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
            except Mismatch as mismatch:
                most *= 2 if len(window) == most else 1
                if is_cut and not _is_stray(window, mismatch):
                    if mismatch.index >= horizon or not self._lacks_semicolon(start, window, mismatch):
                        continue
                if mismatch.index < len(window) or window[-1] not in _ENDINGS or not self._has_token(end):
                    return self._recover(start, window, mismatch)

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
        """Tries the likeliest reading first. IfClause none fits, the one that got furthest is the mistake."""
        known = self._program._hyphenated
        readings = [window] if JOINT not in window else [_joined(window, known), _joined(window, None)]
        mismatches = []
        for first_is_name in (False, True) if is_name(window[0]) and window[0].lower() in WORDS else (False,):
            for tokens in readings:
                try:
                    clause, size = _parse_with_wide_ports(tokens, first_is_name)
                except Mismatch as mismatch:
                    if mismatch.index >= horizon:
                        raise
                    mismatches.append(mismatch)
                    continue
                if size >= horizon:
                    raise Mismatch(horizon, ())
                if isinstance(clause, DeclareClause | HeaderClause):
                    known.update(
                        name.lower()
                        for name in (clause.names if isinstance(clause, DeclareClause) else clause.parameters)
                    )
                return clause, size
        furthest = max(mismatches, key=lambda mismatch: mismatch.index)
        if window[0].lower() in _VALUE_KEYWORDS and ";" in furthest.expected:
            # `get` and `rand` as statements need no semicolon.
            clause, size = parse_clause([*readings[0][: furthest.index], ";"], 0)
            return clause, size - 1
        raise furthest

    def _recover(self, start: int, window: list[str], mismatch: Mismatch) -> tuple[Clause | None, int]:
        from cobkit.bos.mistakes import explain

        program = self._program
        first = window[0]
        if first == JOINT:
            return None, start + 1
        if _is_stray(window, mismatch):
            self._report(start, Problem(WARNING, _STRAY, f"this '{first}' starts no statement and is skipped"))
            return None, start + 1

        program._errors += 1
        program.has_syntax_errors = True
        if self._lacks_semicolon(start, window, mismatch):
            self._report(start + mismatch.index - 1, Problem(ERROR, "", "expected ';' after this"))
            return self._parse([*window[: mismatch.index], ";"], len(window) + 2)[0], start + mismatch.index
        index, message = explain(window, mismatch)
        self._report(start + index, Problem(ERROR, "", message))
        end = start + len(window) - (window[-1] in ("{", "}") and len(window) > 1)
        return _stand_in(window), end

    def _lacks_semicolon(self, start: int, window: list[str], mismatch: Mismatch) -> bool:
        index = min(mismatch.index, len(window) - 1)
        is_new_line = mismatch.index == len(window) or (index > 0 and self._where(start + index)[1] == 0)
        return is_new_line and _completes(window[: mismatch.index])

    def _report(self, index: int, problem: Problem) -> None:
        if message := self._program.text.quota.admit(problem.severity, problem.rule, problem.message):
            line, start = self._where(index)
            token = self._program.locator.tokens(line)[start]
            self._program.diagnostics.append(Diagnostic(*problem[:2], message, token.span, token.notes))
        elif problem.rule == _STRAY:
            self._program._errors = limits.ERRORS + 1
            self._program.has_syntax_errors = True
            message = f"with more than {limits.WARNINGS} stray marks, this is not BOS"
            span = self._program.locator.span(self._program.text.places[self._where(index)[0]])
            self._program.diagnostics.append(Diagnostic(ERROR, "", message, span))


def _parse_with_wide_ports(tokens: list[str], first_is_name: bool) -> tuple[Clause, int]:
    """Parses a clause, and reads `get V + 6 (t)` as Scriptor does. No other reading of that is valid."""
    furthest = None
    for _ in range(_MOST_WIDE_PORTS):
        try:
            return parse_clause(tokens, 0, first_is_name)
        except Mismatch as mismatch:
            if furthest is not None and mismatch.index <= furthest.index:
                break
            furthest = mismatch
            if (at := _open_get(tokens, mismatch.index)) < 0:
                break
            tokens = [*tokens[:at], WIDE_GET, *tokens[at + 1 :]]
    assert furthest is not None
    raise furthest


def _open_get(tokens: list[str], parenthesis: int) -> int:
    """Returns the index of the nearest `get` that a parenthesis could belong to, or -1."""
    if tokens[parenthesis : parenthesis + 1] != ["("]:
        return -1
    depth = 0
    for index in range(parenthesis - 1, -1, -1):
        depth += (tokens[index] == ")") - (tokens[index] == "(")
        if depth < 0:
            break
        if depth == 0 and tokens[index].lower() == "get":
            return index
    return -1


def _is_stray(window: list[str], mismatch: Mismatch) -> bool:
    return window[0] == JOINT or (mismatch.index <= 1 and window[0] in MARKS and window[0] not in _ENDINGS)


def _completes(tokens: list[str]) -> bool:
    try:
        return parse_clause([*tokens, ";"], 0)[1] == len(tokens) + 1
    except Mismatch:
        return False


def _stand_in(window: list[str]) -> Clause:
    """Keeps what a broken clause declares or opens, so that no further errors follow from it."""
    first = window[0].lower()
    names = [token for token in window[1:] if symbol_of(token) == "NAME"]
    if first in DECLARED_KINDS:
        return DeclareClause(first, list(dict.fromkeys(names)))
    if window[-1] != "{":
        return WordClause(";")
    return (
        HeaderClause(window[0], list(dict.fromkeys(names)))
        if first not in ROWS[0] and window[1] == "("
        else IfClause("1")
    )


def _is_word(token: str) -> bool:
    return token.replace("_", "a").isalnum()


def _joined(tokens: list[str], known: set[str] | None) -> list[str]:
    """With hyphenated names in one token: those that are known, or all. Joints fill the places of their parts."""
    tokens = list(tokens)
    index = 0
    while index < len(tokens):
        parts = [tokens[index]]
        at = index + 1
        while is_name(parts[0]) and tokens[at : at + 2] == [JOINT, "-"] and at + 2 < len(tokens) and len(parts) < 16:
            if not _is_word(tokens[at + 2]):
                # It came from a macro, as in `a-HALF(b)`.
                break
            parts.append(tokens[at + 2])
            at += 3
        is_called = tokens[at : at + 1] == ["("] and (index == 0 or tokens[index - 1].lower() in _CALLERS)
        while known is not None and not is_called and len(parts) > 1:
            name = "-".join(parts).lower()
            if name in known or symbol_of(name) != "NAME":
                break
            parts.pop()
        end = index + 3 * len(parts) - 2
        tokens[index:end] = ["-".join(parts), *[JOINT] * (end - index - 1)]
        index = end
    return tokens


def parse_program(text: Preprocessor) -> Program:
    """Parses a unit's preprocessed text."""
    return Program(text, text.inclusions[0].source.path if text.inclusions else "")
