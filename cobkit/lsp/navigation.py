"""This module finds definitions and references, and renames, across the units that share a header."""

from __future__ import annotations

import re
from collections.abc import Iterable

from cobkit.asm.lines import NAME_PATTERN
from cobkit.base.diagnostics import Span, TextEdit
from cobkit.bos.blocks import NONE
from cobkit.bos.edits import apply_edits
from cobkit.bos.sources import read_source
from cobkit.bos.symbols import VALUES, Symbol
from cobkit.bos.terminals import symbol_of
from cobkit.fs.paths import is_within
from cobkit.generated.constants import CONSTANTS
from cobkit.lsp.buffers import Buffer, EditorWorkspace, file_key
from cobkit.lsp.occurrences import Occurrence, declarations_of, occurrence_at, occurrences_of, span_key, text_at
from cobkit.lsp.session import EditorSession
from cobkit.lsp.unit_view import UnitView
from cobkit.workspace import OWN_HEADERS


class RenameError(Exception):
    """A rename is refused. The message says why."""


def definitions(view: UnitView, span: Span) -> list[Span]:
    """Returns where the name at a span is declared, or the file that its line includes."""
    place = view.place_of(span.path, span.line - 1)
    if included := [Span(i.source.path, 1, 1) for i in view.text.inclusions if i.included_at == place]:
        return included
    use = occurrence_at(view, span)
    return declarations_of(view, use.symbol, span) if use else []


def references(session: EditorSession, view: UnitView, span: Span) -> list[Occurrence]:
    """Returns the uses of the name at a span, in every unit that shares the span or the declaration."""
    found = {span_key(m.span): m for _, uses in _by_unit(session, view, span) for m in uses}
    return sorted(found.values(), key=lambda use: use.span)


def own_references(view: UnitView, spans: list[Span]) -> list[Occurrence]:
    """Returns one unit's uses of whatever the spans name. A macro's body may name a local of several scripts."""
    keys = set(map(span_key, spans))
    uses = sorted(set(occurrences_of(view, text_at(spans[0]))), key=lambda use: use.span)
    symbols = {use.symbol for use in uses if span_key(use.span) in keys}
    shared = {span_key(use.span) for use in uses if use.symbol in symbols}
    symbols |= {m.symbol for m in uses if m.symbol.script != NONE and span_key(m.span) in shared}
    return [use for use in uses if use.symbol in symbols]


def check_renamable(view: UnitView, span: Span | None) -> Span:
    """Returns the span of a name that can be renamed, or raises RenameError."""
    use = occurrence_at(view, span) if span else None
    if use is None:
        raise RenameError("only a name that the unit declares can be renamed")
    if any(is_within(found.path, OWN_HEADERS) for found in declarations_of(view, use.symbol)):
        raise RenameError(f"'{use.symbol.name}' belongs to one of cobkit's own headers")
    return use.span


def rename(session: EditorSession, view: UnitView, span: Span, name: str) -> list[TextEdit]:
    """Returns the edits for a rename. Every unit that reads a changed file must still compile to the same code."""
    if not re.fullmatch(NAME_PATTERN, name) or name.endswith("-") or symbol_of(name) != "NAME" or name in CONSTANTS:
        raise RenameError(f"'{name}' is not a name, or is one that BOS has a use for")
    old = text_at(span)
    spans: dict[object, Span] = {}
    for unit, uses in _by_unit(session, view, span):
        for use in uses:
            if text_at(use.span).lower() != old.lower():
                raise RenameError(f"a macro builds '{old}' from parts, at {use.span}")
            spans[span_key(use.span)] = use.span
        for symbol in {use.symbol for use in uses}:
            _check_free(unit, symbol, name)
    edits = [TextEdit(*old[:3], old.line, old.column + old.width, name) for old in spans.values()]
    edited = EditorWorkspace(session.buffers | _edited(session, edits))
    for unit in _units_reading(session, view, {span.path for span in spans.values()}):
        (code, errors), (new_code, new_errors) = map(_outcome, (unit, UnitView(unit.path, session.settings, edited)))
        if new_errors > errors or (code != new_code and new_errors == errors):
            hint = f"; if it shares a header that mentions '{old}', rename it there" if unit is not view else ""
            raise RenameError(f"that would change what {unit.path} compiles to{hint}")
    return edits


def _by_unit(session: EditorSession, view: UnitView, span: Span) -> Iterable[tuple[UnitView, list[Occurrence]]]:
    if use := occurrence_at(view, span):
        declared = [
            found for found in declarations_of(view, use.symbol) if text_at(found).lower() == text_at(span).lower()
        ]
        seeds = [span, *declared]
        for unit in _units_reading(session, view, {seed.path for seed in seeds}):
            yield unit, own_references(unit, seeds)


def _units_reading(session: EditorSession, first: UnitView, paths: set[str]) -> Iterable[UnitView]:
    """Yields the units that read one of the files."""
    yield first
    seen = {file_key(first.path)}
    for path in sorted(paths):
        if file_key(path) not in seen and path.lower().endswith(".bos") and session.is_built(path):
            seen.add(file_key(path))
            yield session.read(path)
    yield from session.includers(sorted(paths), seen)


def _check_free(view: UnitView, symbol: Symbol, name: str) -> None:
    macros = [view.macro(name) for _, other, _, _ in view.text.definitions if other == name]
    for other in [*macros, *view.symbols.symbols]:
        kinds = {symbol.kind, other.kind}
        competes = len(kinds) == 1 or "macro" in kinds or kinds <= set(VALUES)
        overlaps = NONE in (symbol.script, other.script) or symbol.script == other.script
        is_same = view.find(other.name, (other.kind,), other.clause) is symbol or other is symbol
        if not is_same and other.name.lower() == name.lower() and competes and overlaps:
            raise RenameError(f"there is already a {other.kind} '{other.name}' in {view.path}")


def _edited(session: EditorSession, edits: list[TextEdit]) -> dict[str, Buffer]:
    by_file: dict[str, list[TextEdit]] = {}
    for edit in edits:
        by_file.setdefault(file_key(edit.path), []).append(edit)
    return {
        key: Buffer("", key, apply_edits(read_source(own[0].path, session.workspace).text, own))
        for key, own in by_file.items()
    }


def _outcome(view: UnitView) -> tuple[tuple[object, ...], int]:
    return (view.code.words, len(view.code.errors)) if view.code else ((), len(view.refusal))
