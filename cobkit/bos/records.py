"""What reading a source yields besides plain strings: tokens that know more, macros and inclusions."""

from __future__ import annotations

from cobkit.base.diagnostics import Note, Span
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cobkit.bos.sources import Source


class Token(str):
    """A token that knows more than its text. Tokens are plain strings unless a place is needed."""

    span: Span = Span()
    notes: tuple[Note, ...] = ()
    """The macros that it came through."""
    is_spent: bool = False
    """It names a macro inside that macro's own expansion, and stays as it is."""

    def like(self, text: str) -> Token:
        token = Token(text)
        token.span, token.notes = self.span, self.notes
        return token


class End(str):
    """Marks where the expansion of the macro so named ends."""


class Macro(NamedTuple):
    name: str
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]
    is_literal: bool
    """Its body needs no further look."""


class Definition(NamedTuple):
    after: int
    """The number of lines yielded before it."""
    name: str
    macro: Macro | None
    place: int


class Inclusion(NamedTuple):
    """One reading of a file. A place is a number: the `first` of an inclusion plus a line of its file."""

    first: int
    source: Source
    included_at: int
