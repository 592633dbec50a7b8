"""This module tries other ways to read tokens that the grammar does not take as they are."""

# native: source

from __future__ import annotations

from cobkit.bos.clauses import (
    DECLARED_KINDS,
    Clause,
    DeclareClause,
    HeaderClause,
    IfClause,
    WordClause,
    is_name,
)
from cobkit.bos.lexer import JOINT
from cobkit.bos.parser import Mismatch, parse_clause
from cobkit.bos.terminals import WIDE_GET, symbol_of
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import ROWS

_MOST_WIDE_PORTS = 50
_CALLERS = {form.keyword for form in FORMS if form.template.endswith(" {}({})") and form.slots[0] == "NAME"}


def parse_with_wide_ports(tokens: list[str], first_is_name: bool) -> tuple[Clause, int]:
    """Parses a clause, and reads `get V + 6 (t)` as Scriptor does. No other reading of that is valid."""
    furthest = None
    for _ in range(_MOST_WIDE_PORTS):
        try:
            return parse_clause(tuple(tokens), 0, first_is_name)
        except Mismatch as error:
            if furthest is not None and error.index <= furthest.index:
                break
            furthest = error
            if (at := _open_get(tokens, error.index)) < 0:
                break
            tokens = [*tokens[:at], WIDE_GET, *tokens[at + 1 :]]
    assert furthest is not None
    raise furthest


def _open_get(tokens: list[str], parenthesis: int) -> int:
    """Returns the index of the nearest `get` that a parenthesis could belong to, or -1."""
    if tokens[parenthesis : parenthesis + 1] != ["("]:
        return -1
    depth = 0
    for index in range(parenthesis - 1, -1, -1):
        depth += (tokens[index] == ")") - (tokens[index] == "(")
        if depth < 0:
            break
        if depth == 0 and tokens[index].lower() == "get":
            return index
    return -1


def stand_in(window: list[str]) -> Clause:
    """Returns a clause that declares or opens what a broken one does, so that no further errors follow from it."""
    first = window[0].lower()
    names = tuple(dict.fromkeys([token for token in window[1:] if symbol_of(token) == "NAME"]))
    if first in DECLARED_KINDS:
        return DeclareClause(first, names)
    if window[-1] != "{":
        return WordClause(";")
    if first not in ROWS[0] and window[1] == "(":
        return HeaderClause(window[0], names)
    return IfClause("1")


def _is_word(token: str) -> bool:
    return token.replace("_", "a").isalnum()


def with_hyphenated_names(tokens: list[str], known: set[str] | None) -> list[str]:
    """Makes one token of each name with hyphens that is known, or of all. Joints fill the places of their parts."""
    tokens = list(tokens)
    index = 0
    while index < len(tokens):
        parts = [tokens[index]]
        at = index + 1
        while is_name(parts[0]) and tokens[at : at + 2] == [JOINT, "-"] and at + 2 < len(tokens) and len(parts) < 16:
            if not _is_word(tokens[at + 2]):
                # It came from a macro, as in `a-HALF(b)`.
                break
            parts.append(tokens[at + 2])
            at += 3
        is_called = tokens[at : at + 1] == ["("] and (index == 0 or tokens[index - 1].lower() in _CALLERS)
        while known is not None and not is_called and len(parts) > 1:
            name = "-".join(parts).lower()
            if name in known or symbol_of(name) != "NAME":
                break
            parts.pop()
        end = index + 3 * len(parts) - 2
        tokens[index:end] = ["-".join(parts), *[JOINT] * (end - index - 1)]
        index = end
    return tokens
