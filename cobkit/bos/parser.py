"""This module parses clauses, by running the generated LALR tables.

The tables see only the symbols of the tokens, and give the steps that build the clause. A game has few different
runs of symbols, so the steps of each are kept.
"""

# native: source

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from cobkit.base import limits
from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import Form
from cobkit.bos import clauses
from cobkit.bos.clauses import AssignClause, Bracketed, CallClause, Chain, Clause, FormCall, RawExpr, WordClause
from cobkit.bos.lexer import JOINT, Line, Tokens
from cobkit.bos.terminals import symbol_of
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import FORCED, ROWS, RULES, WORDS

END: Final = "$END"
_ROWS: Final = ROWS
_FORCED: Final = FORCED
_STACK_LIMIT: Final = 2 * limits.EXPRESSION_DEPTH


class Mismatch(Exception):
    """The token at `index` fits nowhere. If it is past the last token, the clause is only unfinished."""

    def __init__(self, index: int, expected: Sequence[str]) -> None:
        self.index = index
        self.expected = expected
        """This is empty if the clause nests too deeply."""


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


@final
class _Reduction:
    """This builds the value of a rule. Each operand is the index of a token, or the complement of an earlier step's."""

    def __init__(self, builder: str, operands: list[int]) -> None:
        self._operands = operands
        self._builder = _BUILDERS.get(builder)
        self._form: Form | None = None
        self._is_statement = False
        if self._builder is None:
            role, _, number = builder.rpartition("_")
            self._form, self._is_statement = FORMS[int(number)], role == "statement"

    def build(self, tokens: Tokens, built: list[Any]) -> Any:
        parts = tuple([tokens[at] if at >= 0 else built[~at] for at in self._operands])
        if self._form is None:
            assert self._builder is not None
            return self._builder(*parts)
        call = FormCall(self._form, parts)
        return CallClause(call) if self._is_statement else call


def parse_line(line: Line) -> tuple[Clause, ...]:
    """Returns the clauses that make up a line. It returns none if the line is wrong or unfinished, or has a JOINT."""
    plans = line.shape.plans
    if plans is None:
        plans = line.shape.plans = [] if JOINT in line.tokens else _plan_line(line.tokens)
    if len(plans) == 1:
        return (_build(plans[0], line.tokens),)
    return tuple([_build(steps, line.tokens) for steps in plans])


def parse_clause(tokens: Tokens, start: int, first_is_name: bool = False) -> tuple[Clause, int]:
    """Returns the clause that starts at a token, and the index of the token after it."""
    steps, end = _plan_clause(tokens, start, first_is_name)
    return _build(steps, tokens), end


def _build(steps: list[_Reduction], tokens: Tokens) -> Clause:
    built: list[Any] = []
    for step in steps:
        built.append(step.build(tokens, built))
    clause: Clause = built[-1]
    return clause


def _plan_line(tokens: Tokens) -> list[list[_Reduction]]:
    plans = []
    index = 0
    try:
        while index < len(tokens):
            steps, index = _plan_clause(tokens, index, False)
            plans.append(steps)
    except Mismatch:
        return []
    return plans


def _plan_clause(tokens: Tokens, start: int, first_is_name: bool) -> tuple[list[_Reduction], int]:
    steps: list[_Reduction] = []
    states = [0]
    operands: list[int] = []
    index = start
    symbol = "NAME" if first_is_name else symbol_of(tokens[index])
    while True:
        row = _ROWS[states[-1]]
        action = _FORCED[states[-1]] or row.get(symbol, 0)
        if action < 0:
            result, length, builder, kept = RULES[~action]
            first = len(operands) - length
            if builder:
                steps.append(_Reduction(builder, [operands[first + at] for at in kept]))
            if result == "clause":
                return steps, index
            operand = ~(len(steps) - 1) if builder else operands[first + kept[0]]
            for _ in range(length):
                operands.pop()
                states.pop()
            operands.append(operand)
            states.append(_ROWS[states[-1]][result])
        elif action > 0 or symbol == JOINT:
            if action > 0:
                operands.append(index)
                states.append(action)
                if len(operands) > _STACK_LIMIT:
                    raise Mismatch(index, ())
            index += 1
            symbol = symbol_of(tokens[index]) if index < len(tokens) else END
        elif symbol in WORDS and "NAME" in row and clauses.is_name(symbol) and "-" not in symbol:
            # A keyword is reserved only where it has a meaning.
            symbol = "NAME"
        else:
            raise Mismatch(index, list(row))
