"""Definitions, references and renaming, across the units that share a header."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from cobkit.asm.lines import NAME_PATTERN
from cobkit.base.diagnostics import Span
from cobkit.bos.parser import symbol_of
from cobkit.bos.sources import read_source
from cobkit.fs.paths import is_within
from cobkit.generated.constants import CONSTANTS
from cobkit.lsp.buffers import Buffer, EditorWorkspace, identity
from cobkit.lsp.mentions import Mention, declarations_of, mention_at, mentions_of, spot, written
from cobkit.lsp.operands import VALUES
from cobkit.lsp.reading import OUTSIDE, Reading, Symbol
from cobkit.lsp.session import Session
from cobkit.workspace import OWN_HEADERS


class RenameError(Exception):
    pass


def definitions(reading: Reading, span: Span) -> list[Span]:
    """Of the name at a span, or the file that its line includes."""
    place = reading.place_of(span.path, span.line - 1)
    if included := [Span(i.source.path, 1, 1) for i in reading.text.inclusions if i.included_at == place]:
        return included
    mention = mention_at(reading, span)
    return declarations_of(reading, mention.symbol, span) if mention else []


def references(session: Session, reading: Reading, span: Span) -> list[Mention]:
    """In every unit that shares the span or the declaration."""
    found = {spot(m.span): m for _, mentions in _by_unit(session, reading, span) for m in mentions}
    return sorted(found.values())


def own_references(reading: Reading, spans: list[Span]) -> list[Mention]:
    """In one unit, to whatever the spans mention. A macro's body may stand for a local of several scripts."""
    spots = set(map(spot, spans))
    mentions = mentions_of(reading, written(spans[0]))
    symbols = {mention.symbol for mention in mentions if spot(mention.span) in spots}
    shared = {spot(mention.span) for mention in mentions if mention.symbol in symbols}
    symbols |= {m.symbol for m in mentions if m.symbol.script != OUTSIDE and spot(m.span) in shared}
    return [mention for mention in mentions if mention.symbol in symbols]


def check_renamable(reading: Reading, span: Span | None) -> Span:
    mention = mention_at(reading, span) if span else None
    if mention is None:
        raise RenameError("only a name that the unit declares can be renamed")
    if any(is_within(found.path, OWN_HEADERS) for found in declarations_of(reading, mention.symbol)):
        raise RenameError(f"'{mention.symbol.name}' belongs to one of cobkit's own headers")
    return mention.span


def rename(session: Session, reading: Reading, span: Span, name: str) -> list[Span]:
    """What to replace. Every unit that reads a changed file must still compile to the same code."""
    if not re.fullmatch(NAME_PATTERN, name) or name.endswith("-") or symbol_of(name) != "NAME" or name in CONSTANTS:
        raise RenameError(f"'{name}' is not a name, or is one that BOS has a use for")
    old = written(span)
    spans: dict[object, Span] = {}
    for unit, mentions in _by_unit(session, reading, span):
        for mention in mentions:
            if written(mention.span).lower() != old.lower():
                raise RenameError(f"a macro builds '{old}' from parts, at {mention.span}")
            spans[spot(mention.span)] = mention.span
        for symbol in {mention.symbol for mention in mentions}:
            _check_free(unit, symbol, name)
    edited = EditorWorkspace(session.buffers | _edited(session, spans.values(), name))
    for unit in _units_reading(session, reading, {span.path for span in spans.values()}):
        (code, errors), (new_code, new_errors) = map(_outcome, (unit, Reading(unit.path, session.settings, edited)))
        if new_errors > errors or (code != new_code and new_errors == errors):
            hint = f"; if it shares a header that mentions '{old}', rename it there" * (unit.path != reading.path)
            raise RenameError(f"that would change what {unit.path} compiles to{hint}")
    return list(spans.values())


def _by_unit(session: Session, reading: Reading, span: Span) -> Iterable[tuple[Reading, list[Mention]]]:
    if mention := mention_at(reading, span):
        declared = [
            found
            for found in declarations_of(reading, mention.symbol)
            if written(found).lower() == written(span).lower()
        ]
        seeds = [span, *declared]
        for unit in _units_reading(session, reading, {seed.path for seed in seeds}):
            yield unit, own_references(unit, seeds)


def _units_reading(session: Session, first: Reading, paths: set[str]) -> Iterable[Reading]:
    """Read afresh, so that none is finished."""
    yield session.read(first.path)
    seen = {identity(first.path)}
    for path in sorted(paths):
        if identity(path) not in seen and path.lower().endswith(".bos") and session.is_built(path):
            seen.add(identity(path))
            yield session.read(path)
    yield from session.includers(sorted(paths), seen)


def _check_free(reading: Reading, symbol: Symbol, name: str) -> None:
    macros = [Symbol("macro", name) for _, other, _, _ in reading.text.definitions if other == name]
    for other in [*macros, *reading.declarations]:
        kinds = {symbol.kind, other.kind}
        competes = len(kinds) == 1 or "macro" in kinds or kinds <= set(VALUES)
        overlaps = OUTSIDE in (symbol.script, other.script) or symbol.script == other.script
        if other != symbol and other.name.lower() == name.lower() and competes and overlaps:
            raise RenameError(f"there is already a {other.kind} '{other.name}' in {reading.path}")


def _edited(session: Session, spans: Iterable[Span], name: str) -> dict[str, Buffer]:
    texts: dict[str, list[str]] = {}
    for span in sorted(spans, key=spot, reverse=True):
        key = identity(span.path)
        if key not in texts:
            texts[key] = read_source(span.path, session.workspace).text.split("\n")
        line = texts[key][span.line - 1]
        texts[key][span.line - 1] = line[: span.column - 1] + name + line[span.column - 1 + span.width :]
    return {key: Buffer("", key, "\n".join(lines)) for key, lines in texts.items()}


def _outcome(reading: Reading) -> tuple[list[Any], int]:
    unit = reading.compilation
    return (unit.emitter.code, len(unit.errors())) if unit else ([], len(reading.refusal))
