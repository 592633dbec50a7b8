"""Pairs up braces, and finds where each script, branch and loop ends."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.light_typing import Final
from cobkit.bos.clauses import (
    FOREIGN_ELSE_IFS,
    AssignClause,
    CallClause,
    Clause,
    DeclareClause,
    HeaderClause,
    IfClause,
    LoopClause,
    WordClause,
)

SKIPPED: Final = -1
"""This marks a clause that has no place in the structure, such as a `}` that closes nothing."""
NONE: Final = -1
"""This stands for no clause or no script."""


class Blocks:
    """This says how a run of clauses nests. Clauses are named by their indexes."""

    def __init__(
        self, last: list[int], scripts: list[int], problems: list[tuple[int, Problem]], unclosed: int, too_deep: int
    ) -> None:
        self.last: Final = last
        """For each clause, this is the last one of what it opens, or else its own index, or SKIPPED.

        An `if` ends before its `else`. What the file leaves open ends at the number of clauses.
        """
        self.scripts: Final = scripts
        """These clauses are the heads of scripts."""
        self.problems: Final = problems
        self.unclosed: Final = unclosed
        """This is the outermost clause that the file leaves open, or NONE."""
        self.too_deep: Final = too_deep
        """This is the first clause that nests past the limit, or NONE. It is among the problems."""

    def script_at(self, clause: int) -> int:
        """Returns the number of the script that a clause belongs to, or NONE."""
        number = bisect_right(self.scripts, clause) - 1
        return number if number >= 0 and clause <= self.last[self.scripts[number]] else NONE


def match_blocks(clauses: list[Clause], has_syntax_errors: bool = False) -> Blocks:
    """Finds the nesting in one pass. After a syntax error, it leaves out problems that may only follow from that."""
    return _BlockMatcher(clauses, has_syntax_errors).run()


class _BlockMatcher:
    def __init__(self, clauses: list[Clause], has_syntax_errors: bool) -> None:
        self._clauses = clauses
        self._is_quiet = has_syntax_errors
        self._last = list(range(len(clauses)))
        self._scripts: list[int] = []
        self._problems: list[tuple[int, Problem]] = []
        self._too_deep = NONE
        self._open: list[int] = []
        self._kinds: list[str] = []
        self._awaits_body = False

    def run(self) -> Blocks:
        for index, clause in enumerate(self._clauses):
            if isinstance(clause, (CallClause, AssignClause, DeclareClause)):
                if self._awaits_body:
                    self._end_statement(index)
            elif isinstance(clause, WordClause):
                self._word(index, clause.text)
            elif isinstance(clause, IfClause):
                self._push(index, "if")
            elif isinstance(clause, LoopClause):
                self._push(index, "loop")
            elif isinstance(clause, HeaderClause):
                self._header(index, clause.name)
        unclosed = self._open[0] if self._open else NONE
        while self._open:
            self._pop(len(self._clauses))
        return Blocks(self._last, self._scripts, self._problems, unclosed, self._too_deep)

    def _word(self, index: int, text: str) -> None:
        if text == "{":
            self._push(index, "{")
        elif text == "}":
            self._close_brace(index)
        elif text == "else":
            if not self._open or self._open[-1] != index:
                self._skip(
                    index, ERROR, "", "this 'else' follows no 'if'; is there a stray ';', or are braces missing?"
                )
        elif self._awaits_body:
            if text == ";" and self._kinds[-1] != "script" and not self._is_quiet:
                owner = "loop" if self._kinds[-1] == "loop" else f"'{self._kinds[-1]}'"
                self._report(index, WARNING, "empty-body", f"this ';' is the whole body of the {owner} before it")
            self._end_statement(index)

    def _close_brace(self, index: int) -> None:
        if not self._open:
            self._skip(index, WARNING, "stray-punctuation", "this '}' closes nothing and is skipped")
            return
        if self._awaits_body:
            self._report(index, ERROR, "", "expected a statement before this '}'")
        while self._awaits_body:
            self._pop(index)
        if self._open:
            self._pop(index)
            self._end_statement(index)

    def _header(self, index: int, name: str) -> None:
        if self._open:
            if name.lower() in FOREIGN_ELSE_IFS:
                self._skip(index, ERROR, "", "write 'else if'")
                return
            if not self._is_word(index + 1, "{"):
                message = f"to run a script, write 'call-script {name}(...)' or 'start-script {name}(...)'"
                self._skip(index, ERROR, "", message)
                return
            if not self._is_quiet:
                self._report(index, ERROR, "", f"a '}}' is missing: the script '{name}' starts inside another")
            while self._open:
                self._pop(index - 1)
        self._scripts.append(index)
        self._push(index, "script")

    def _end_statement(self, index: int) -> None:
        """Closes each construct whose body has just ended."""
        while self._awaits_body:
            if self._pop(index) == "if" and self._is_word(index + 1, "else"):
                self._push(index + 1, "else")
                return

    def _push(self, index: int, kind: str) -> None:
        self._open.append(index)
        self._kinds.append(kind)
        self._awaits_body = kind != "{"
        if len(self._open) >= limits.BLOCK_DEPTH and self._too_deep == NONE:
            self._too_deep = index
            self._report(index, ERROR, "", f"blocks nest deeper than the limit of {limits.BLOCK_DEPTH}")

    def _pop(self, last: int) -> str:
        self._last[self._open.pop()] = last
        kind = self._kinds.pop()
        self._awaits_body = len(self._kinds) > 0 and self._kinds[-1] != "{"
        return kind

    def _is_word(self, index: int, text: str) -> bool:
        if index >= len(self._clauses):
            return False
        clause = self._clauses[index]
        return isinstance(clause, WordClause) and clause.text == text

    def _skip(self, index: int, severity: str, rule: str, message: str) -> None:
        self._last[index] = SKIPPED
        self._report(index, severity, rule, message)

    def _report(self, index: int, severity: str, rule: str, message: str) -> None:
        self._problems.append((index, Problem(severity, rule, message)))
