"""This module pairs up braces, and finds where each script, branch and loop ends."""

# native: source

from __future__ import annotations

from bisect import bisect_right

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.light_typing import Final, final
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


@final
class OpenBlock:
    """This is a `{`, or a script, `if`, `else` or loop that waits for its body. The file counts as a `{` at depth 0."""

    __slots__ = ("_brace", "_outer", "awaits_body", "depth", "kind", "mark")

    def __init__(self, kind: str, mark: int, outer: OpenBlock | None) -> None:
        self.kind: Final = kind
        self.mark: Final = mark
        """The user of the stack chooses this number."""
        self.awaits_body: Final = kind != "{"
        self.depth: Final[int] = 0 if outer is None else outer.depth + 1
        self._outer: Final = outer
        self._brace: Final[OpenBlock | None] = outer.brace() if outer is not None and kind != "{" else None

    def parent(self) -> OpenBlock:
        """Returns the construct around this one. The file is its own parent."""
        return self if self._outer is None else self._outer

    def brace(self) -> OpenBlock:
        """Returns the innermost `{`, which may be this one."""
        return self if self._brace is None else self._brace


@final
class BlockStack:
    """This has the rules for how braces, bodies and `else` pair up. The formatter follows them too."""

    def __init__(self) -> None:
        self.top = OpenBlock("{", NONE, None)
        self._ended = self.top
        """The last statement ended in this construct, so an `else` looks for its `if` from here outwards."""

    def copy(self) -> BlockStack:
        """Returns a stack that stays as this one is now."""
        stack = BlockStack()
        stack.top, stack._ended = self.top, self._ended
        return stack

    def open(self, kind: str, mark: int) -> None:
        """Starts a construct."""
        self.top = OpenBlock(kind, mark, self.top)
        self._ended = self.top.brace()

    def end_statement(self) -> None:
        """Ends each construct that waits for its body."""
        self._ended = self.top
        self.top = self.top.brace()

    def close_brace(self) -> None:
        """Ends the innermost `{`, and each construct whose body it is."""
        self.top = self.top.brace().parent()
        self.end_statement()

    def waiting_if(self) -> OpenBlock:
        """Returns the `if` that an `else` here would belong to. If there is none, it returns the innermost `{`."""
        while self._ended.kind != "if" and self._ended.awaits_body:
            self._ended = self._ended.parent()
        return self._ended

    def open_else(self, mark: int) -> None:
        """Starts an `else` in the place of its `if`."""
        opener = self.waiting_if()
        if opener.kind == "if":
            self.top = opener.parent()
        self.open("else", mark)


@final
class Blocks:
    """This says how a run of clauses nests. Clauses are named by their indexes."""

    def __init__(self, count: int) -> None:
        self.last: Final = list(range(count))
        """For each clause, this is the last one of what it opens, or else its own index, or SKIPPED.

        An `if` ends before its `else`. What the file leaves open ends at the number of clauses.
        """
        self.scripts: Final[list[int]] = []
        """These clauses are the heads of scripts."""
        self.problems: Final[list[tuple[int, Problem]]] = []
        self.unclosed = NONE
        """This is the outermost clause that the file leaves open, or NONE."""
        self.too_deep = NONE
        """This is the first clause that nests past the limit, or NONE. It is among the problems."""
        self.has_inner_declaration = False
        """A declaration stands deeper than the body of a script, so it may be in a branch or a loop."""

    def script_at(self, clause: int) -> int:
        """Returns the number of the script that a clause belongs to, or NONE."""
        number = bisect_right(self.scripts, clause) - 1
        return number if number >= 0 and clause <= self.last[self.scripts[number]] else NONE


def match_blocks(clauses: list[Clause], has_syntax_errors: bool = False) -> Blocks:
    """Finds the nesting in one pass. After a syntax error, it leaves out problems that may only follow from that."""
    return _BlockMatcher(clauses, has_syntax_errors).run()


@final
class _BlockMatcher:
    def __init__(self, clauses: list[Clause], has_syntax_errors: bool) -> None:
        self._clauses = clauses
        self._is_quiet = has_syntax_errors
        self._blocks = Blocks(len(clauses))
        self._last = self._blocks.last
        self._stack = BlockStack()

    def run(self) -> Blocks:
        stack = self._stack
        for index, clause in enumerate(self._clauses):
            if isinstance(clause, (CallClause, AssignClause, DeclareClause)):
                if isinstance(clause, DeclareClause) and (stack.top.depth > 2 or stack.top.awaits_body):
                    self._blocks.has_inner_declaration = True
                if stack.top.awaits_body:
                    self._end_statement(index)
            elif isinstance(clause, WordClause):
                self._word(index, clause.text)
            elif isinstance(clause, IfClause):
                self._open(index, "if")
            elif isinstance(clause, LoopClause):
                self._open(index, "loop")
            elif isinstance(clause, HeaderClause):
                self._header(index, clause.name)
        self._blocks.unclosed = self._close(stack.top, 0, len(self._clauses))
        return self._blocks

    def _word(self, index: int, text: str) -> None:
        top = self._stack.top
        if text == "{":
            self._open(index, "{")
        elif text == "}":
            self._close_brace(index)
        elif text == "else":
            if top.mark != index:
                message = "this 'else' follows no 'if'; is there a stray ';', or are braces missing?"
                self._skip(index, ERROR, "", message)
        elif top.awaits_body:
            if text == ";" and top.kind != "script" and not self._is_quiet:
                owner = "loop" if top.kind == "loop" else f"'{top.kind}'"
                self._report(index, WARNING, "empty-body", f"this ';' is the whole body of the {owner} before it")
            self._end_statement(index)

    def _close_brace(self, index: int) -> None:
        top = self._stack.top
        if top.depth == 0:
            self._skip(index, WARNING, "stray-punctuation", "this '}' closes nothing and is skipped")
            return
        if top.awaits_body:
            self._report(index, ERROR, "", "expected a statement before this '}'")
        self._stack.close_brace()
        self._settle(top, index)

    def _header(self, index: int, name: str) -> None:
        if self._stack.top.depth:
            if name.lower() in FOREIGN_ELSE_IFS:
                self._skip(index, ERROR, "", "write 'else if'")
                return
            if not self._is_word(index + 1, "{"):
                message = f"to run a script, write 'call-script {name}(...)' or 'start-script {name}(...)'"
                self._skip(index, ERROR, "", message)
                return
            if not self._is_quiet:
                self._report(index, ERROR, "", f"a '}}' is missing: the script '{name}' starts inside another")
            self._close(self._stack.top, 0, index - 1)
            while self._stack.top.depth:
                self._stack.close_brace()
        self._blocks.scripts.append(index)
        self._open(index, "script")

    def _open(self, index: int, kind: str) -> None:
        self._stack.open(kind, index)
        if self._stack.top.depth >= limits.BLOCK_DEPTH and self._blocks.too_deep == NONE:
            self._blocks.too_deep = index
            self._report(index, ERROR, "", f"blocks nest deeper than the limit of {limits.BLOCK_DEPTH}")

    def _end_statement(self, index: int) -> None:
        top = self._stack.top
        self._stack.end_statement()
        self._settle(top, index)

    def _settle(self, innermost: OpenBlock, index: int) -> None:
        """Notes what has ended at a clause. If an `else` follows, what is around its `if` goes on."""
        stack = self._stack
        if self._is_word(index + 1, "else") and stack.waiting_if().kind == "if":
            stack.open_else(index + 1)
            self._close(innermost, stack.top.depth - 1, index)
        else:
            self._close(innermost, stack.top.depth, index)

    def _close(self, innermost: OpenBlock, depth: int, last: int) -> int:
        """Ends a construct and those around it that are deeper than `depth`. It returns the outermost of them."""
        block, outermost = innermost, NONE
        while block.depth > depth:
            outermost = block.mark
            self._last[outermost] = last
            block = block.parent()
        return outermost

    def _is_word(self, index: int, text: str) -> bool:
        if index >= len(self._clauses):
            return False
        clause = self._clauses[index]
        return isinstance(clause, WordClause) and clause.text == text

    def _skip(self, index: int, severity: str, rule: str, message: str) -> None:
        self._last[index] = SKIPPED
        self._report(index, severity, rule, message)

    def _report(self, index: int, severity: str, rule: str, message: str) -> None:
        self._blocks.problems.append((index, Problem(severity, rule, message)))
