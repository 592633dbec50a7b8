"""Parses one clause, by running the generated LALR tables."""

# native: source

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

from cobkit.base import limits
from cobkit.base.light_typing import Any
from cobkit.base.memo import memoize
from cobkit.base.spec_types import Form
from cobkit.bos import syntax
from cobkit.bos.lexer import JOINT
from cobkit.bos.syntax import Action, Assign, Chain, Clause, Expr, Group, Phrase, Word
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import FORCED, MARKS, ROWS, RULES, WORDS

END = "$END"
_STACK_LIMIT = 2 * limits.EXPRESSION_DEPTH


class Mismatch(Exception):
    """The token at `index` fits nowhere; past the last token, the clause is merely unfinished."""

    def __init__(self, index: int, expected: Sequence[str]) -> None:
        self.index = index
        self.expected = expected
        """Empty if the clause nests too deeply."""


@memoize
def symbol_of(token: str) -> str:
    if token == JOINT or token in MARKS:
        return token
    if syntax.is_name(token):
        lower = token.lower()
        return lower if lower in WORDS else "AXIS" if lower in AXES else "NAME"
    if syntax.is_scaled(token):
        return "SCALED"
    return "NUMBER" if syntax.is_number(token) else "STRING" if len(token) > 1 and token[0] == '"' else token


def _chain(left: Expr, operator: str, right: Expr) -> Chain:
    chain = left if isinstance(left, Chain) else Chain([left], [])
    chain.operators.append(operator.lower())
    chain.operands.append(right)
    return chain


def _more(items: list[Any], item: Any) -> list[Any]:
    items.append(item)
    return items


def _negate(operand: Expr) -> Expr:
    if isinstance(operand, str) and syntax.is_number(operand) and operand[0] != "-":
        return "-" + operand
    return Group(Chain(["0", operand], ["-"]))


_BUILDERS: dict[str, Callable[..., Any]] = {
    "empty": lambda: Word(";"),
    "open": lambda: Word("{"),
    "close": lambda: Word("}"),
    "else": lambda: Word("else"),
    "word": lambda text: Word(text.lower()),
    "if": syntax.If,
    "while": partial(syntax.Loop, "while"),
    "for": lambda first, condition, step: syntax.Loop("for", condition, first, step),
    "header": lambda name, parameters=(): syntax.Header(name, list(parameters)),
    "label": syntax.Label,
    "declare": lambda keyword, names: syntax.Declare(keyword.lower(), names),
    "assign": Assign,
    "increment": lambda name: Assign(name, Chain([name, "1"], ["+"]), "++"),
    "decrement": lambda name: Assign(name, Chain([name, "1"], ["-"]), "--"),
    "perform": Action,
    "chain": _chain,
    "group": Group,
    "distance": lambda inner: Group(inner, "["),
    "angle": lambda inner: Group(inner, "<"),
    "unit_value": lambda inner: Group(inner, syntax.UNIT_VALUE),
    "negate": _negate,
    "nothing": lambda: None,
    "none": list,
    "one": lambda item: [item],
    "more": _more,
}


def _reducer(builder: str, length: int, kept: tuple[int, ...]) -> Callable[[list[Any]], Any] | None:
    """Builds a rule's value from those of its symbols; None if the one value just passes through."""
    if not builder:
        return itemgetter(kept[0]) if length > 1 else None
    role, _, number = builder.rpartition("_")
    if number.isdigit():
        form = FORMS[int(number)]
        if role == "statement":
            return lambda values: Action(Phrase(form, [values[index] for index in kept]))
        return lambda values: Phrase(form, [values[index] for index in kept])
    build = _BUILDERS[builder]
    return lambda values: build(*[values[index] for index in kept])


_RULES = [(result, length, _reducer(builder, length, kept)) for result, length, builder, kept in RULES]


_FLAT: dict[tuple[str, ...], tuple[Form, list[int]]] = {}
"""By their symbols: the statements met so far that have one token in each slot, with where those stand."""


def parse_flat(tokens: tuple[str, ...]) -> Clause | None:
    """Most lines are one flat statement, which an earlier one has shown how to read. For other lines, None."""
    known = _FLAT.get(tuple(map(symbol_of, tokens)))
    if known is None:
        return None
    clause = Action(Phrase(known[0], [tokens[index] for index in known[1]]))
    clause.start, clause.size = 0, len(tokens)
    return clause


def learn_flat(tokens: tuple[str, ...], first: Clause) -> None:
    """From a line and its first clause, if that is flat and the only one."""
    if first.size == len(tokens) and isinstance(first, Action):
        if all([isinstance(slot, str) for slot in first.phrase.slots]):
            symbols = tuple(map(symbol_of, tokens))
            places = [index for index, symbol in enumerate(symbols) if symbol.isupper()]
            if first.phrase.slots == [tokens[index] for index in places]:
                _FLAT[symbols] = first.phrase.form, places


def parse_clause(tokens: Sequence[str], start: int, first_is_name: bool = False) -> Clause:
    """The clause that starts at a token. Its `size` tells where the next one does."""
    rows = ROWS
    states = [0]
    values: list[Any] = []
    state = 0
    index = start
    end = len(tokens)
    symbol = "NAME" if first_is_name else symbol_of(tokens[index])
    while True:
        action = FORCED[state] or rows[state].get(symbol)
        if action is None:
            if symbol == JOINT:
                index += 1
                symbol = symbol_of(tokens[index]) if index < end else END
            elif symbol in WORDS and "NAME" in rows[state] and syntax.is_name(symbol) and "-" not in symbol:
                # A keyword is reserved only where it has a meaning.
                symbol = "NAME"
            else:
                raise Mismatch(index, list(rows[state]))
        elif action > 0:
            state = action
            states.append(state)
            values.append(tokens[index])
            index += 1
            symbol = symbol_of(tokens[index]) if index < end else END
            if len(values) > _STACK_LIMIT:
                raise Mismatch(index - 1, ())
        else:
            result, length, reduce = _RULES[~action]
            if reduce is None:
                states[-1] = state = rows[states[-2]][result]
                continue
            first = len(values) - length
            value = reduce(values[first:])
            if result == "clause":
                clause: Clause = value
                clause.start, clause.size = start, index - start
                return clause
            del states[first + 1 :]
            values[first:] = (value,)
            state = rows[states[-1]][result]
            states.append(state)
