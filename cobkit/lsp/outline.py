"""What one file declares."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.diagnostics import Span
from cobkit.lsp.buffers import identity
from cobkit.lsp.mentions import declarations_of
from cobkit.lsp.reading import OUTSIDE, Reading, Symbol


class Entry(NamedTuple):
    symbol: Symbol
    span: Span
    end: Span
    """The last token of a script; else the same as `span`."""
    children: list[Entry]


def outline(reading: Reading, path: str) -> list[Entry]:
    def is_here(span: Span) -> bool:
        return identity(span.path) == identity(path)

    locator = reading.program.locator
    own = {name for _, name, macro, place in reading.text.definitions if macro and is_here(locator.span(place))}
    macros = [Symbol("macro", name) for name in own]
    entries = [Entry(m, span, span, []) for m in macros for span in declarations_of(reading, m) if is_here(span)]
    scripts: dict[int, Entry] = {}
    for symbol, clauses in reading.declarations.items():
        for clause in dict.fromkeys(clauses):
            tokens = reading.program.tokens_of(clause)
            name = symbol.name.partition("-")[0].lower()
            span = next((token.span for token in tokens if token.lower() == name), tokens[0].span)
            if not is_here(span):
                continue
            span = span._replace(width=len(symbol.name)) if "-" in symbol.name else span
            entry = Entry(symbol, span, span, [])
            if symbol.kind == "script":
                number = reading.script_at(clause)
                end = reading.program.tokens_of(min(reading.scripts[number].last, len(reading.program.clauses) - 1))[-1]
                entry = scripts[number] = entry._replace(end=max(end.span, span) if is_here(end.span) else span)
            is_inner = symbol.script != OUTSIDE and symbol.script in scripts
            (scripts[symbol.script].children if is_inner else entries).append(entry)
    return sorted(entries, key=lambda entry: entry.span)
