"""This module lists what one file declares."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.diagnostics import Span
from cobkit.bos import ast
from cobkit.bos.blocks import NONE
from cobkit.bos.symbols import Symbol
from cobkit.lsp.buffers import file_key
from cobkit.lsp.occurrences import declarations_of
from cobkit.lsp.unit_view import UnitView


class OutlineEntry(NamedTuple):
    """This is one declaration. For a script, `end` is its last token, and the children are its locals and labels."""

    symbol: Symbol
    span: Span
    end: Span
    children: list[OutlineEntry]


def outline(view: UnitView, path: str) -> list[OutlineEntry]:
    """Returns the macros, declarations and scripts of one of a unit's files, in the order of the text."""

    def is_here(span: Span) -> bool:
        return file_key(span.path) == file_key(path)

    program = view.program
    own = {name for _, name, macro, place in view.text.definitions if macro and is_here(program.locator.span(place))}
    macros = map(view.macro, own)
    entries = [OutlineEntry(m, span, span, []) for m in macros for span in declarations_of(view, m) if is_here(span)]
    scripts: dict[int, list[OutlineEntry]] = {NONE: entries}
    for clause in dict.fromkeys(symbol.clause for symbol in view.symbols.symbols):
        for name in view.statement(clause).find_all(ast.Name):
            symbol, span = name.symbol, name.span
            if symbol is None or not is_here(span):
                continue
            entry = OutlineEntry(symbol, span, span, [])
            if symbol.kind == "script":
                end = program.tokens_of(min(program.blocks.last[clause], len(program.clauses) - 1))[-1].span
                entry = entry._replace(end=max(end, span) if is_here(end) else span)
                scripts[program.blocks.script_at(clause)] = entry.children
            scripts.get(symbol.script, entries).append(entry)
    return sorted(entries, key=lambda entry: entry.span)
