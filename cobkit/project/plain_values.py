"""This module turns diagnostics into tuples of text and numbers, which a cache can hold, and back."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cobkit.base.diagnostics import Diagnostic, Note, Span
from cobkit.base.light_typing import Any


def packed(diagnostics: Iterable[Diagnostic], spell: Callable[[str], str] = str) -> list[Any]:
    """Returns diagnostics as plain values, without their fixes. `spell` may change each path."""

    def place(span: Span) -> tuple[Any, ...]:
        return span.path and spell(span.path), *span[1:]

    return [
        (*d[:3], place(d.span), tuple([(place(note.span), note.message) for note in d.notes]), d.script, d.subject)
        for d in diagnostics
    ]


def unpacked(stored: Iterable[Any]) -> list[Diagnostic]:
    """Returns the diagnostics that `packed` was given."""
    # A game has thousands, and this is twice as fast as calling the classes.
    new = tuple.__new__
    return [
        new(Diagnostic, (severity, rule, message, new(Span, span), _notes(notes) if notes else (), None, script, name))
        for severity, rule, message, span, notes, script, name in stored
    ]


def _notes(stored: Iterable[Any]) -> tuple[Note, ...]:
    return tuple([Note(Span(*span), message) for span, message in stored])
