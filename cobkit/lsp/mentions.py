"""Finds where a unit's files mention a name, and which symbol each mention stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import Span
from cobkit.bos.lexer import JOINT, TOKEN, VERBATIM
from cobkit.bos.macros import MacroError, parse_definition
from cobkit.bos.preprocessor import NOWHERE
from cobkit.bos.records import Token
from cobkit.bos.sources import Source
from cobkit.bos.syntax import Clause, is_name
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.grammar import WORDS
from cobkit.lsp.buffers import identity
from cobkit.lsp.fragments import finished, fitting, joined
from cobkit.lsp.operands import VALUES, operands_of
from cobkit.lsp.reading import Reading, Symbol

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)")
_NAMING_DIRECTIVES = ("define", "undef", "if", "ifdef", "ifndef", "elif")
_ANY_KIND = (*VALUES, "sound", "script", "label")


class Mention(NamedTuple):
    span: Span
    """Where it is written, which may be the body of a macro."""
    symbol: Symbol
    declares: bool = False


def spot(span: Span) -> tuple[str, int, int]:
    return identity(span.path), span.line, span.column


def written(span: Span) -> str:
    return span.text[span.column - 1 : span.column - 1 + span.width]


def token_at(reading: Reading, source: Source, line: int, column: int) -> Span | None:
    """The token that a cursor touches, a word rather than a mark. A known hyphenated name counts as one."""
    known = reading.hyphenated | {name.lower() for _, name, _, _ in reading.text.definitions if "-" in name}
    text = source.lines[line]
    touching = []
    start = 0
    for token in joined(TOKEN.findall(text), known):
        start = text.index(token, start)
        if start <= column <= start + len(token):
            touching.append((is_name(token) or len(token) > 2, source.span(line, start, len(token))))
        start += len(token)
    return max(touching)[1] if touching else None


def mention_at(reading: Reading, span: Span) -> Mention | None:
    name = written(span)
    if not is_name(name):
        return None
    line = reading.line_after(reading.place_of(span.path, span.line - 1)) - 1
    nearby = _compiled(reading, name, [line] * (line >= 0))
    found = (mention for search in (nearby, _all(reading, name)) for mention in search)
    return next((mention for mention in found if spot(mention.span) == spot(span)), None)


def mentions_of(reading: Reading, name: str) -> list[Mention]:
    """Of every symbol so named, in any letter case."""
    return sorted(set(_all(reading, name)))


def declarations_of(reading: Reading, symbol: Symbol, seen_from: Span | None = None) -> list[Span]:
    """Of a macro: the definition that holds at a span, if one does."""
    if symbol.kind != "macro":
        found = (m for clause in reading.declarations[symbol] for m in _in_clause(reading, clause, symbol.name))
        return list(dict.fromkeys(mention.span for mention in found if mention.declares and mention.symbol == symbol))
    places = [place for _, name, macro, place in reading.text.definitions if name == symbol.name and macro]
    if seen_from:
        place = reading.place_of(seen_from.path, seen_from.line - 1)
        holding = reading.macros_at(place).get(symbol.name)
        places = [place] if place in places else [holding.place] if holding else places
    lines = [reading.program.locator.span(place) for place in places if place != NOWHERE]
    named = [(span, re.search(rf"\b{re.escape(symbol.name)}\b", span.text)) for span in dict.fromkeys(lines)]
    return [span._replace(column=at.start() + 1, width=len(at[0])) if at else span for span, at in named]


def reparse(reading: Reading, clause: int) -> Clause | None:
    """With operands that know their places. Of a broken clause, the part that makes sense."""
    located = reading.program.tokens_of(clause)
    tokens = joined(located, reading.hyphenated)
    return finished(tokens[: fitting(tokens)]) if located[0] != VERBATIM else None


def _all(reading: Reading, name: str) -> Iterator[Mention]:
    first = name.lower().partition("-")[0]
    text, locator = reading.text, reading.program.locator
    lines = [number for number, line in enumerate(text.lines) if first in map(str.lower, line.tokens)]
    yield from _compiled(reading, name, lines)
    survivors = {spot(locator.origin(token)) for line in lines for token in locator.tokens(line) if token != JOINT}
    macros = {name for _, name, macro, _ in text.definitions if macro}
    for source in reading.sources.values():
        for span in _spelled(source, name):
            if spot(span) not in survivors and (mention := _by_text(reading, source, span, macros)):
                yield mention


def _compiled(reading: Reading, name: str, lines: Iterable[int]) -> Iterator[Mention]:
    clauses: set[int] = set()
    for line in lines:
        # The clause before may run on into the line.
        clauses.update(range(max(reading.clause_from(line) - 1, 0), reading.clause_from(line + 1)))
    for clause in sorted(clauses):
        yield from _in_clause(reading, clause, name)


def _in_clause(reading: Reading, clause: int, name: str) -> Iterator[Mention]:
    wanted = name.lower()
    tokens = [t for t in joined(reading.program.tokens_of(clause), reading.hyphenated) if t.lower() == wanted]
    origin = reading.program.locator.origin
    operands = operands_of(reparse(reading, clause), reading.engine.name) if tokens else ()
    by_place = {(o.token.span, origin(o.token)): o for o in operands if isinstance(o.token, Token)}
    for token in tokens:
        assert isinstance(token, Token)
        span = origin(token)
        operand = by_place.get((token.span, span))
        if operand is None and wanted in WORDS:
            continue
        symbol = reading.find(token, operand.kinds if operand else _ANY_KIND, clause)
        constant = CONSTANTS.get(token)
        is_constant = operand and constant and getattr(constant, "kind", "port") == operand.purpose
        if symbol and not (is_constant and symbol.name != token):
            declares = bool(operand and operand.declares) and clause in reading.declarations[symbol]
            yield Mention(span._replace(width=len(token)) if "-" in token else span, symbol, declares)


def _spelled(source: Source, name: str) -> Iterator[Span]:
    wanted = name.lower()
    for number, line in enumerate(source.lines):
        if wanted in line.lower():
            matches = list(TOKEN.finditer(line))
            ends = {match.end() for match in matches}
            for start in [match.start() for match in matches if match[0]]:
                if start + len(name) in ends and line[start : start + len(name)].lower() == wanted:
                    yield source.span(number, start, len(name))


def _by_text(reading: Reading, source: Source, span: Span, macros: set[str]) -> Mention | None:
    """For what never reaches the parser: macros, directives, unused macro bodies, skipped branches and `__asm`."""
    name = written(span)
    first = line = span.line - 1
    while first and source.lines[first - 1].rstrip().endswith("\\"):
        first -= 1
    if directive := _DIRECTIVE.match(source.lines[first]):
        if directive[1].lower() not in _NAMING_DIRECTIVES or (first == line and span.column <= directive.end()):
            return None
        with suppress(MacroError):
            macro = parse_definition(source.lines[first][directive.end() :])
            if directive[1].lower() == "define" and name in (macro.parameters or ()):
                return None
            if first == line and not source.lines[line][directive.end() : span.column - 1].strip():
                is_macro = name in macros or not directive[1].lower().endswith("if")
                return Mention(span, Symbol("macro", name), directive[1].lower() == "define") if is_macro else None
    if name in macros:
        return Mention(span, Symbol("macro", name))
    if name.lower() in WORDS:
        return None
    clause = reading.clause_from(reading.line_after(reading.place_of(span.path, line))) - 1
    is_called = source.lines[line][span.column - 1 + span.width :].lstrip().startswith("(")
    symbol = reading.find(name, ("script",) if is_called else _ANY_KIND, clause)
    return Mention(span, symbol) if symbol and (name not in CONSTANTS or name == symbol.name) else None
