"""This module asks the parser about a clause that is not finished: what may follow, and how it could end."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.bos.clauses import Clause, is_name
from cobkit.bos.lexer import JOINT
from cobkit.bos.parser import Mismatch, parse_clause
from cobkit.bos.records import Token
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import INFIX
from cobkit.generated.grammar import WORDS

BLANK = "__blank"
"""This name stands for an operand that is still to be written."""

_LONGEST_ENDING = 250
_MOST_HYPHENS = 16
_NO_TOKEN = "\0"
_FILLERS = {"AXIS": AXES[0], "NAME": BLANK}


def valid_length(tokens: Sequence[str]) -> int:
    """Returns how many of the tokens a clause can start with."""
    try:
        return _parse(tokens)[1]
    except Mismatch as error:
        return error.index


def first_clause(tokens: Sequence[str]) -> Clause | None:
    """Returns the clause that the tokens start with, or None."""
    try:
        return _parse(tokens)[0]
    except Mismatch:
        return None


def next_symbols(tokens: Sequence[str]) -> list[str]:
    """Returns the grammar's symbols that can come next."""
    try:
        _parse([*tokens, _NO_TOKEN])
    except Mismatch as error:
        # The tables merge what can follow a value anywhere, so each candidate is tried.
        candidates = error.expected if error.index == len(tokens) else ()
        return [symbol for symbol in candidates if _is_terminal(symbol) and _takes(tokens, symbol)]
    return []


def completed_clause(tokens: Sequence[str]) -> Clause | None:
    """Returns the clause that results from ending the tokens as soon as possible. It adds them as Token objects."""
    tokens = list(tokens)
    for _ in range(_LONGEST_ENDING):
        if clause := first_clause(tokens):
            return clause
        symbols = next_symbols(tokens)
        words = [symbol for symbol in symbols if symbol in WORDS and symbol not in INFIX]
        order = [";", ")", "]", *_FILLERS, "=", "(", *words, ",", ">", "+", "-"]
        if (symbol := next((symbol for symbol in order if symbol in symbols), None)) is None:
            break
        tokens.append(Token(_FILLERS.get(symbol, symbol)))
    return None


def join_hyphens(tokens: Sequence[str], names: set[str]) -> list[str]:
    """Returns tokens without joints, where each of the names with hyphens, given in lower case, is one token."""
    result = []
    index = 0
    while index < len(tokens):
        first, end = tokens[index], index + 1
        reach = end
        while list(tokens[reach : reach + 2]) == [JOINT, "-"] and reach - index < 3 * _MOST_HYPHENS:
            reach += 3
            end = reach if "".join(tokens[index:reach]).lower() in names else end
        if end > index + 1:
            text = "".join(tokens[index:end])
            first = first.like(text) if isinstance(first, Token) else text
        result += [first] * (first != JOINT)
        index = end
    return result


def _parse(tokens: Sequence[str]) -> tuple[Clause, int]:
    if not tokens:
        raise Mismatch(0, ())
    first = tokens[0]
    is_variable = first.lower() in WORDS and list(tokens[1:2]) == ["="]
    return parse_clause(tuple(tokens), 0, is_variable)


def _is_terminal(symbol: str) -> bool:
    return symbol in WORDS or symbol in _FILLERS or not is_name(symbol)


def _takes(tokens: Sequence[str], symbol: str) -> bool:
    return valid_length([*tokens, _FILLERS.get(symbol, symbol)]) > len(tokens)
