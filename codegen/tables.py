"""Has Lark build the LALR tables, and reshapes them for `cobkit.bos.parser`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lark import Lark
from lark.exceptions import GrammarError
from lark.parsers.lalr_analysis import Shift

from codegen.load import SpecError

_START = "clause"


@dataclass
class Tables:
    """These are the parser's tables, with the words and marks of the grammar."""

    rows: list[dict[str, int]]
    """For each state and symbol, this is the next state, or the complement of a rule to reduce by."""
    forced: list[int]
    """For each state, this is the complement of a rule that needs no lookahead, or else 0."""
    rules: list[tuple[str, int, str, tuple[int, ...]]]
    """Each has a result, a length, a builder, and the positions that the builder receives."""
    words: list[str]
    marks: list[str]


def build_tables(grammar: str) -> Tables:
    """Returns the tables of a grammar. It raises SpecError if the spellings are ambiguous."""
    try:
        lark = Lark(grammar, parser="lalr", start=_START, maybe_placeholders=False)
    except GrammarError as error:
        raise SpecError(f"spec/opcodes.yaml:1: the `bos` spellings are ambiguous: {error}") from None
    table: Any = lark.parser.parser._parse_table
    literals = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    rules = {rule: number for number, rule in enumerate(sorted(lark.rules, key=str))}

    # Lark's state numbers differ from run to run; these follow the order of discovery.
    order = [table.start_states[_START]]
    rows = []
    for state in order:
        row = {}
        for symbol, (action, target) in sorted((literals.get(s, str(s)), a) for s, a in table.states[state].items()):
            if action is Shift and target not in order:
                order.append(target)
            row[symbol] = order.index(target) if action is Shift else ~rules[target]
        rows.append(row)
    forced = [min(row.values()) if len(set(row.values())) == 1 and min(row.values()) < 0 else 0 for row in rows]
    return Tables(
        rows=[{} if reduction else row for row, reduction in zip(rows, forced, strict=True)],
        forced=forced,
        rules=[_rule(rule) for rule in rules],
        words=sorted(text for text in literals.values() if text[0].isalpha() or text[0] == "_"),
        marks=sorted(text for text in literals.values() if not (text[0].isalpha() or text[0] == "_")),
    )


def _rule(rule: Any) -> tuple[str, int, str, tuple[int, ...]]:
    kept = tuple(
        position
        for position, symbol in enumerate(rule.expansion)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out)
    )
    return str(rule.origin.name), len(rule.expansion), str(rule.alias or ""), kept
