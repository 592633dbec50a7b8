"""This module finds where a unit's files use a name, and which symbol each use stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import Span
from cobkit.bos import ast
from cobkit.bos.clauses import is_name
from cobkit.bos.lexer import TOKEN
from cobkit.bos.macros import MacroError, parse_definition
from cobkit.bos.preprocessor import NOWHERE
from cobkit.bos.sources import Source
from cobkit.bos.symbols import VALUES, Symbol
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.grammar import WORDS
from cobkit.lsp.buffers import file_key
from cobkit.lsp.fragments import BLANK, join_hyphens
from cobkit.lsp.unit_view import UnitView

_DIRECTIVE = re.compile(r"\s*#\s*(\w*)")
_NAMING_DIRECTIVES = ("define", "undef", "if", "ifdef", "ifndef", "elif")
_ANY_KIND = (*VALUES, "sound", "script", "label")


class Occurrence(NamedTuple):
    """This is one use of a name. Its span is where it is written, which may be in the body of a macro."""

    span: Span
    symbol: Symbol
    declares: bool = False


def span_key(span: Span) -> tuple[str, int, int]:
    """Returns a value that is equal for spans that start at the same place."""
    return file_key(span.path), span.line, span.column


def text_at(span: Span) -> str:
    """Returns the text that a span covers."""
    return span.text[span.column - 1 : span.column - 1 + span.width]


def token_at(view: UnitView, source: Source, line: int, column: int) -> Span | None:
    """Returns the token that a cursor touches, a word rather than a mark. A known name with hyphens counts as one."""
    known = view.hyphenated | {name.lower() for _, name, _, _ in view.text.definitions if "-" in name}
    text = source.lines[line]
    touching = []
    start = 0
    for token in join_hyphens(TOKEN.findall(text), known):
        start = text.index(token, start)
        if start <= column <= start + len(token):
            touching.append((is_name(token) or len(token) > 2, source.span(line, start, len(token))))
        start += len(token)
    return max(touching)[1] if touching else None


def occurrence_at(view: UnitView, span: Span) -> Occurrence | None:
    """Returns the use of a declared name or a macro at a span, if there is one."""
    name = text_at(span)
    if not is_name(name):
        return None
    line = view.line_after(view.place_of(span.path, span.line - 1)) - 1
    for search in (_in_clauses(view, view.clauses_on(line), name), occurrences_of(view, name)):
        for found in search:
            if span_key(found.span) == span_key(span):
                return found
    return None


def occurrences_of(view: UnitView, name: str) -> Iterator[Occurrence]:
    """Yields the uses of every symbol of a name, in any letter case. One in a macro's body may come more than once."""
    first = name.lower().partition("-")[0]
    lines = [number for number, line in enumerate(view.text.lines) if first in map(str.lower, line.tokens)]
    clauses = sorted({clause for line in lines for clause in view.clauses_on(line)})
    yield from _in_clauses(view, clauses, name)
    spans = [span for clause in clauses for _, span in _names(view, clause)]
    parsed = {(*span_key(span)[:2], span.column + offset) for span in spans for offset in range(span.width)}
    macros = {name for _, name, macro, _ in view.text.definitions if macro}
    for source in view.sources.values():
        for span in _spelled(source, name):
            if span_key(span) not in parsed and (found := _by_text(view, source, span, macros)):
                yield found


def declarations_of(view: UnitView, symbol: Symbol, seen_from: Span | None = None) -> list[Span]:
    """Returns where a symbol is declared. For a macro, it is the #define that holds at a span, if one does."""
    if symbol.kind != "macro":
        clauses = [other.clause for other in view.symbols.symbols if other.name.lower() == symbol.name.lower()]
        found = _in_clauses(view, clauses, symbol.name)
        return list(dict.fromkeys(use.span for use in found if use.declares and use.symbol is symbol))
    places = [place for _, name, macro, place in view.text.definitions if name == symbol.name and macro]
    if seen_from:
        place = view.place_of(seen_from.path, seen_from.line - 1)
        holding = view.macros_at(place).get(symbol.name)
        places = [place] if place in places else [holding.place] if holding else places
    lines = [view.program.locator.span(place) for place in places if place != NOWHERE]
    named = [(span, re.search(rf"\b{re.escape(symbol.name)}\b", span.text)) for span in dict.fromkeys(lines)]
    return [span._replace(column=at.start() + 1, width=len(at[0])) if at else span for span, at in named]


def _in_clauses(view: UnitView, clauses: Iterable[int], name: str) -> Iterator[Occurrence]:
    for clause in clauses:
        declares = isinstance(view.statement(clause), ast.Declare | ast.ScriptDef | ast.Label)
        is_call = view.program.blocks.last[clause] < clause
        for node, span in _names(view, clause):
            if node.symbol and node.text.lower() == name.lower():
                yield Occurrence(span, node.symbol, declares and not is_call)


def _names(view: UnitView, clause: int) -> Iterator[tuple[ast.Name, Span]]:
    """Yields the names of a clause, each with the place where it is written."""
    for node in view.statement(clause).find_all(ast.Name):
        if node.origin and node.text != BLANK:
            span = node.origin.spelled_at()
            yield node, span._replace(width=len(node.text)) if "-" in node.text else span


def _spelled(source: Source, name: str) -> Iterator[Span]:
    wanted = name.lower()
    for number, line in enumerate(source.lines):
        if wanted in line.lower():
            matches = list(TOKEN.finditer(line))
            ends = {match.end() for match in matches}
            for start in [match.start() for match in matches if match[0]]:
                if start + len(name) in ends and line[start : start + len(name)].lower() == wanted:
                    yield source.span(number, start, len(name))


def _by_text(view: UnitView, source: Source, span: Span, macros: set[str]) -> Occurrence | None:
    """This is for what is not in the tree: macros, directives, unused macro bodies, skipped lines and `__asm`."""
    name = text_at(span)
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
                return Occurrence(span, view.macro(name), directive[1].lower() == "define") if is_macro else None
    if name in macros:
        return Occurrence(span, view.macro(name))
    if name.lower() in WORDS:
        return None
    clause = view.clause_from(view.line_after(view.place_of(span.path, line))) - 1
    is_called = source.lines[line][span.column - 1 + span.width :].lstrip().startswith("(")
    script = view.program.blocks.script_at(clause)
    # A macro's body may name what is declared after its #define.
    symbol = view.symbols.find(name, ("script",) if is_called else _ANY_KIND, script)
    return Occurrence(span, symbol) if symbol and (name not in CONSTANTS or name == symbol.name) else None
