"""Tokens that are more than plain strings."""

from __future__ import annotations

from cobkit.diagnostics import Note, Span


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
