"""Finds where a node of the syntax tree is written, through macros and headers. Nothing is worked out until asked."""

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.base.light_typing import NamedTuple
from cobkit.bos.lexer import VERBATIM
from cobkit.bos.preprocessor import NOWHERE
from cobkit.bos.program import Program
from cobkit.bos.records import Comment, Expansion, Token
from cobkit.bos.sources import Source

Address = tuple[int, int]
"""This is one of the preprocessor's lines, and the index of a token in it."""


class Extent(NamedTuple):
    """This is a stretch of one file. Lines and columns count from 1, and the end is not part of it."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Origin:
    """This names the first and the last token of a node, in the unit's text with its macros expanded."""

    __slots__ = ("first", "last", "program")

    def __init__(self, program: Program, first: Address, last: Address) -> None:
        self.program = program
        self.first = first
        self.last = last

    def source(self) -> Source:
        """Returns the file that the node starts in."""
        return self.program.locator.inclusion(self.program.text.places[self.first[0]]).source

    def path(self) -> str:
        """Returns the path of the file that the node starts in."""
        return self.source().path

    def extent(self) -> Extent:
        """Returns the text around the node. Where it starts or ends in a macro, the macro's whole use is included."""
        opener, closer = _outermost(self._token(self.first), False), _outermost(self._token(self.last), True)
        if closer.span.path != opener.span.path or closer.span[1:3] < opener.span[1:3]:
            closer = opener
        end = closer.span
        width = len(closer) if _is_written(closer, end) else end.width
        return Extent(*opener.span[:3], end.line, end.column + width)

    def span(self) -> Span:
        """Returns the part of the extent that is on its first line."""
        _, line, column, end_line, end_column = self.extent()
        source = self.source()
        end = end_column if end_line == line else len(source.lines[line - 1].rstrip()) + 1
        return source.span(line - 1, column - 1, end - column)

    def covers(self, span: Span) -> bool:
        """Tells whether a span of the same file starts inside the extent."""
        extent = self.extent()
        return (extent.line, extent.column) <= (span.line, span.column) < (extent.end_line, extent.end_column)

    def comments(self) -> tuple[Comment, ...]:
        """Returns the comments on the lines just above the node, and those that end its last line."""
        _, line, column, end_line, end_column = self.extent()
        source = self.source()
        found: list[Comment] = []
        while line > 1 and not source.lines[line - 1][: column - 1].strip() and not source.lines[line - 2].strip():
            above = source.comments_ending_on(line - 1)
            if not above or source.lines[above[0].span.line - 1].strip():
                break
            found[:0] = above
            line, column = above[0].span.line, 1
        if not source.lines[end_line - 1][end_column - 1 :].strip():
            found += [
                comment
                for comment in source.comments_ending_on(end_line)
                if comment.span[1:3] >= (end_line, end_column)
            ]
        return tuple(found)

    def macro(self) -> str:
        """Returns the outermost macro whose use gives this node and nothing else, or ""."""
        if self.first[0] != self.last[0]:
            return ""
        inside, outside = self._split()
        foreign = {use for token in outside for use in _uses(token)}
        uses = [use for token in inside for use in reversed(_uses(token)) if use not in foreign]
        return next((use.definition.name for use in uses if all(_is_part(token, use) for token in inside)), "")

    def macros_around(self) -> list[Expansion]:
        """Returns the uses of macros that the node's first and last token come from, innermost first."""
        return list(dict.fromkeys([*_uses(self._token(self.first)), *_uses(self._token(self.last))]))

    def own_text(self, within: Expansion | None = None) -> Extent | None:
        """Returns the text that gives this node and nothing else, or None if there is no such text.

        It is looked for among the file's own lines, or in the #define of the macro used `within`.
        """
        locator = self.program.locator
        opener, closer = _lift(self._token(self.first), within, False), _lift(self._token(self.last), within, True)
        if opener is None or closer is None or (within and within.definition.place == NOWHERE):
            return None
        start, end = locator.origin(opener), locator.origin(closer)
        if start.path != end.path or not _is_written(opener, start) or not _is_written(closer, end):
            return None
        inside, outside = self._split()

        def is_covered(token: Token) -> bool:
            lifted = _lift(token, within, False)
            return lifted is not None and start[:3] <= locator.origin(lifted)[:3] <= end[:3]

        if any(is_covered(token) for token in outside if token):
            return None
        if not within and not all(is_covered(token) for token in inside if token):
            return None
        return Extent(start.path, start.line, start.column, end.line, end.column + len(closer))

    def _token(self, address: Address) -> Token:
        return self.program.locator.tokens(address[0])[address[1]]

    def _split(self) -> tuple[list[Token], list[Token]]:
        """Divides the tokens of the node's first and last line into its own and the others."""
        inside: list[Token] = []
        outside: list[Token] = []
        for line in dict.fromkeys([self.first[0], self.last[0]]):
            for index, token in enumerate(self.program.locator.tokens(line)):
                (inside if self.first <= (line, index) <= self.last else outside).append(token)
        return inside, outside


def _uses(token: Token) -> list[Expansion]:
    """Returns the uses of macros that a token came through, innermost first."""
    uses = []
    while token.expansion:
        uses.append(token.expansion)
        token = token.expansion.name
    return uses


def _lift(token: Token, within: Expansion | None, is_end: bool) -> Token | None:
    """Returns what stands for a token in a macro's body, or in the file itself if no macro is given."""
    while token.expansion is not within:
        if token.expansion is None:
            return None
        token = token.expansion.closer if is_end else token.expansion.name
    return token


def _outermost(token: Token, is_end: bool) -> Token:
    lifted = _lift(token, None, is_end)
    assert lifted is not None
    return lifted


def _is_part(token: Token, use: Expansion) -> bool:
    """Tells whether a token comes from the body or from the arguments of a macro's use."""
    return use in _uses(token) or use.name.span[:3] < token.span[:3] < use.closer.span[:3]


def _is_written(token: Token, span: Span) -> bool:
    """A token that `##` made, or one of an `__asm` block, is not at its span."""
    return token != VERBATIM and span.text.startswith(token, span.column - 1)
