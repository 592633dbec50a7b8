"""This module finds where a node of the syntax tree is written, through macros and headers.

Nothing is worked out until asked.
"""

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
        opener, closer = self._ends(None)
        end = closer.span
        width = len(closer) if _is_written(closer, end) else end.width
        return Extent(*opener.span[:3], end.line, end.column + width)

    def span(self) -> Span:
        """Returns the part of the extent that is on its first line."""
        _, line, column, end_line, end_column = self.extent()
        source = self.source()
        end = end_column if end_line == line else len(source.lines[line - 1].rstrip()) + 1
        return source.span(line - 1, column - 1, end - column)

    def spelled_at(self) -> Span:
        """Returns where the first token is spelled out. For one from a macro's body, that is in the #define."""
        return self.program.locator.origin(self._token(self.first))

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
        inside = self._inside()
        foreign = {use for token in self._outside() for use in _uses(token)}
        uses = [use for token in inside for use in reversed(_uses(token)) if use not in foreign]
        return next((use.definition.name for use in uses if all(_is_part(token, use) for token in inside)), "")

    def macros_around(self) -> list[Expansion]:
        """Returns the uses of macros that the node's tokens come from, innermost first."""
        return list(dict.fromkeys([use for token in self._inside() for use in _uses(token)]))

    def own_text(self, within: Expansion | None = None) -> Extent | None:
        """Returns the text that gives this node and nothing else, or None if there is no such text.

        It is looked for among the file's own lines, or in the #define of the macro used `within`.
        """
        locator = self.program.locator
        edges = [_lift(self._token(address), within, False) for address in (self.first, self.last)]
        if None in edges or (within and within.definition.place == NOWHERE):
            return None
        opener, closer = self._ends(within)
        start, end = locator.origin(opener), locator.origin(closer)
        is_one_file = self._token(self.first).span.path == self._token(self.last).span.path
        if not (is_one_file and _is_written(opener, start) and _is_written(closer, end)):
            return None
        others = [_lift(token, within, False) for token in self._outside() if token]
        if any(start[:3] <= locator.origin(token)[:3] <= end[:3] for token in others if token is not None):
            return None
        return Extent(start.path, start.line, start.column, end.line, end.column + len(closer))

    def _ends(self, within: Expansion | None) -> tuple[Token, Token]:
        """Returns the first and the last token that stand for the node, in a macro's body or else in the file."""
        origin = self.program.locator.origin
        inside = self._inside()
        starts = [token for token in [_lift(token, within, False) for token in inside] if token is not None]
        ends = [token for token in [_lift(token, within, True) for token in inside] if token is not None]
        if not within:
            ends = [token for token in ends if token.span.path == starts[0].span.path]
            starts = [token for token in starts if token.span.path == starts[0].span.path]
        return min(starts, key=lambda token: origin(token)[1:3]), max(ends, key=lambda token: origin(token)[1:3])

    def _token(self, address: Address) -> Token:
        return self.program.locator.tokens(address[0])[address[1]]

    def _inside(self) -> list[Token]:
        """Returns the node's tokens on its first and last line. No use of a macro reaches past such a line."""
        tokens = self.program.locator.tokens
        (line, start), (end_line, last) = self.first, self.last
        return (
            tokens(line)[start : last + 1] if line == end_line else tokens(line)[start:] + tokens(end_line)[: last + 1]
        )

    def _outside(self) -> list[Token]:
        """Returns the other tokens of those lines."""
        tokens = self.program.locator.tokens
        return tokens(self.first[0])[: self.first[1]] + tokens(self.last[0])[self.last[1] + 1 :]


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
        for parameter in token.parameters:
            if within and parameter.expansion is within:
                return parameter
        if token.expansion is None:
            return None
        token = token.expansion.closer if is_end else token.expansion.name
    return token


def _is_part(token: Token, use: Expansion) -> bool:
    """Tells whether a token comes from the body or from the arguments of a macro's use."""
    return use in _uses(token) or use.name.span[:3] < token.span[:3] < use.closer.span[:3]


def _is_written(token: Token, span: Span) -> bool:
    """A token that `##` made, or one of an `__asm` block, is not at its span."""
    return token != VERBATIM and span.text.startswith(token, span.column - 1)
