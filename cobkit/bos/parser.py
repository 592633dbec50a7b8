"""This module parses one clause, by running the generated LALR tables."""

# native: source

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from cobkit.base import limits
from cobkit.base.light_typing import Any, Final, i64
from cobkit.base.memo import memoize, remember
from cobkit.bos import clauses
from cobkit.bos.clauses import AssignClause, Bracketed, CallClause, Chain, Clause, FormCall, RawExpr, WordClause
from cobkit.bos.lexer import JOINT, Tokens
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import FORCED, MARKS, ROWS, RULES, WORDS

END: Final = "$END"
WIDE_GET: Final = "\0get"
"""This token stands for a `get` whose port is a whole expression."""
_FIRST_DEPTH: Final = 12
_STACK_LIMIT: Final = 2 * limits.EXPRESSION_DEPTH


class Mismatch(Exception):
    """The token at `index` fits nowhere. If it is past the last token, the clause is only unfinished."""

    def __init__(self, index: int, expected: Sequence[str]) -> None:
        self.index = index
        self.expected = expected
        """This is empty if the clause nests too deeply."""


class _Terminal:
    """This is a symbol of the grammar, with its column of the table."""

    def __init__(self, name: str) -> None:
        self.name: Final = name
        self.actions: Final = [forced or row.get(name, 0) for forced, row in zip(FORCED, ROWS)]
        """By state, this has the next state, the complement of a rule to reduce by, or 0 if the symbol cannot stand."""


_END: Final = _Terminal(END)
_TERMINALS: Final[dict[str, _Terminal]] = {}
_TERMINALS_BY_TOKEN: Final[dict[str, _Terminal]] = {}


def symbol_of(token: str) -> str:
    """Returns the grammar's symbol for a token."""
    return _terminal_of(token).name


def _terminal(name: str) -> _Terminal:
    return _TERMINALS.get(name) or remember(_TERMINALS, name, _Terminal(name))


def _terminal_of(token: str) -> _Terminal:
    return _TERMINALS_BY_TOKEN.get(token) or remember(_TERMINALS_BY_TOKEN, token, _terminal(_find_symbol(token)))


def _find_symbol(token: str) -> str:
    if token == JOINT or token in MARKS:
        return token
    if token == WIDE_GET:
        return "_WIDE"
    if clauses.is_name(token):
        lower = token.lower()
        return lower if lower in WORDS else "AXIS" if lower in AXES else "NAME"
    if clauses.is_scaled(token):
        return "SCALED"
    return "NUMBER" if clauses.is_number(token) else "STRING" if len(token) > 1 and token[0] == '"' else token


def _chain(parts: list[Any]) -> Chain:
    return Chain(tuple(parts[::2]), tuple([operator.lower() for operator in parts[1::2]]))


def _more(items: list[Any], *added: Any) -> list[Any]:
    items += added
    return items


def _negate(operand: RawExpr) -> RawExpr:
    if isinstance(operand, str) and clauses.is_number(operand) and operand[0] != "-":
        return "-" + operand
    return Bracketed(Chain(("0", operand), ("-",)))


_BUILDERS: dict[str, Callable[..., Any]] = {
    "empty": lambda: WordClause(";"),
    "open": lambda: WordClause("{"),
    "close": lambda: WordClause("}"),
    "else": lambda: WordClause("else"),
    "word": lambda text: WordClause(text.lower()),
    "if": clauses.IfClause,
    "while": partial(clauses.LoopClause, "while"),
    "for": lambda first, condition, step: clauses.LoopClause("for", condition, first, step),
    "header": lambda name, parameters=(): clauses.HeaderClause(name, tuple(parameters)),
    "label": clauses.LabelClause,
    "declare": lambda keyword, names: clauses.DeclareClause(keyword.lower(), tuple(names)),
    "assign": AssignClause,
    "increment": lambda name: AssignClause(name, Chain((name, "1"), ("+",)), "++"),
    "decrement": lambda name: AssignClause(name, Chain((name, "1"), ("-",)), "--"),
    "perform": CallClause,
    "chain": _chain,
    "group": Bracketed,
    "distance": lambda inner: Bracketed(inner, "["),
    "angle": lambda inner: Bracketed(inner, "<"),
    "unit_value": lambda inner: Bracketed(inner, clauses.UNIT_VALUE),
    "negate": _negate,
    "nothing": lambda: None,
    "none": tuple,
    "all": tuple,
    "some": lambda *items: list(items),
    "more": _more,
}


@memoize
def _next_states(result: str) -> list[int]:
    return [row.get(result, 0) for row in ROWS]


class _Production:
    """This is a rule of the grammar, with what builds its value from those of its symbols."""

    def __init__(self, result: str, length: int, builder: str, kept: tuple[int, ...]) -> None:
        role, _, number = builder.rpartition("_")
        self.length: i64 = length
        self.next_states: list[int] = _next_states(result)
        """By the state before its symbols, this has the state after them."""
        self.kept = list(kept)
        self.is_clause = result == "clause"
        self.passes_through = not builder and length == 1
        self.form = FORMS[int(number)] if number.isdigit() else None
        self.is_statement = role == "statement"
        self.builder = _BUILDERS.get(builder)

    def build(self, values: list[Any], first: int) -> Any:
        if self.form is None and self.builder is None:
            return values[first + self.kept[0]]
        parts = tuple([values[first + index] for index in self.kept])
        if self.builder is not None:
            return self.builder(*parts)
        assert self.form is not None
        call = FormCall(self.form, parts)
        return CallClause(call) if self.is_statement else call


_RULES: Final[list[_Production | None]] = [None] * len(RULES)


def _production(number: i64) -> _Production:
    """A small job uses few of the rules, so each is made when it is first needed."""
    rule = _RULES[number] = _Production(*RULES[number])
    return rule


def parse_clause(tokens: Tokens, start: int, first_is_name: bool = False) -> tuple[Clause, int]:
    """Returns the clause that starts at a token, and the index of the token after it."""
    # These two stacks are never shortened. What lies above `top` is stale.
    states = [0] * _FIRST_DEPTH
    values: list[Any] = [None] * _FIRST_DEPTH
    room: i64 = _FIRST_DEPTH - 1
    top: i64 = 0
    state: i64 = 0
    index = start
    end = len(tokens)
    symbol = _terminal("NAME") if first_is_name else _terminal_of(tokens[index])
    while True:
        if top == room:
            states.append(0)
            values.append(None)
            room += 1
        action: i64 = symbol.actions[state]
        if action == 0:
            name = symbol.name
            if name == JOINT:
                index += 1
                symbol = _terminal_of(tokens[index]) if index < end else _END
            elif name in WORDS and "NAME" in ROWS[state] and clauses.is_name(name) and "-" not in name:
                # A keyword is reserved only where it has a meaning.
                symbol = _terminal("NAME")
            else:
                raise Mismatch(index, list(ROWS[state]))
        elif action > 0:
            values[top] = tokens[index]
            top += 1
            states[top] = state = action
            index += 1
            symbol = _TERMINALS_BY_TOKEN.get(tokens[index]) or _terminal_of(tokens[index]) if index < end else _END
            if top > _STACK_LIMIT:
                raise Mismatch(index - 1, ())
        else:
            rule = _RULES[~action] or _production(~action)
            first = top - rule.length
            if not rule.passes_through:
                value = rule.build(values, first)
                if rule.is_clause:
                    clause: Clause = value
                    return clause, index
                values[first] = value
            top = first + 1
            states[top] = state = rule.next_states[states[first]]
