"""These are the small records of the front end: tokens that know their places, macros and comments."""

from __future__ import annotations

from cobkit.base.diagnostics import Note, Span
from cobkit.base.light_typing import NamedTuple


class Token(str):
    """This token knows more than its text. Tokens are plain strings unless a place is needed."""

    span: Span = Span()
    notes: tuple[Note, ...] = ()
    """These name the macros and headers that it came through."""
    is_final: bool = False
    """It names a macro inside that macro's own expansion, and stays as it is."""
    expansion: Expansion | None = None
    """For a token from a macro's body, this is the use of the macro. Its `span` is then that of the outermost use."""
    ordinal: int = 0
    """For a token from a macro's body, this is its index there."""
    parameters: tuple[Token, ...] = ()
    """For a token from a macro's argument, these are the tokens of bodies in whose place it was put."""

    def like(self, text: str) -> Token:
        """Returns another text with this token's place."""
        token = Token(text)
        token.span, token.notes, token.parameters = self.span, self.notes, self.parameters
        token.expansion, token.ordinal = self.expansion, self.ordinal
        return token

    def in_place_of(self, parameter: Token) -> Token:
        """Returns a copy that knows one more parameter that it stands for."""
        token = self.like(self)
        token.is_final, token.parameters = self.is_final, (*self.parameters, parameter)
        return token


class Expansion:
    """This is one use of a macro, from its name to its `closer`, which is the `)` or else the name again."""

    def __init__(self, definition: Definition, name: Token, closer: Token) -> None:
        self.definition = definition
        self.name = name
        self.closer = closer


class ExpansionEnd(str):
    """This marks where the expansion of the macro of this name ends."""


class Macro(NamedTuple):
    """This is what a #define says. Its `parameters` are None if it has no parentheses."""

    name: str
    parameters: tuple[str, ...] | None
    body: tuple[str, ...]
    is_literal: bool
    """Its body has no name in it, so it needs no further expansion."""


class Definition(NamedTuple):
    """This is a #define, or an #undef if it has no macro."""

    after: int
    """So many of the preprocessor's lines come before it."""
    name: str
    macro: Macro | None
    place: int


class Comment(NamedTuple):
    """This is a comment, with its `//` or `/* */`. The span covers the part on its first line."""

    text: str
    span: Span
