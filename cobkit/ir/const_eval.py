"""This module evaluates a statement for given values of its inputs. Without any, `Expr.value` is enough."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.cob.instructions import compute
from cobkit.ir.def_use import nodes_of
from cobkit.ir.nodes import Expr, Statement

Case = dict[object, int]
"""A case gives values to variables, and to the expressions of patterns that read ports."""

_MOST_OUTCOMES: Final = 4096
_OUTCOMES: Final[dict[tuple[object, ...], int | None]] = {}
"""These go by a pattern and the values of its inputs. The tests and counters of a game are nearly all alike."""


def evaluate(statement: Statement, known: Case) -> dict[Expr, int]:
    """Returns the values of the `nodes_of` a statement that follow from constants and from a case."""
    engine = statement.decoder.engine_name
    values: dict[Expr, int] = {}
    for node in nodes_of(statement):
        value = node.value
        if value is None:
            value = _given(node, known)
        if value is None and len(node.arguments) == node.op.pops and all(a in values for a in node.arguments):
            value = compute(node.opcode, engine, *[values[argument] for argument in node.arguments])
        if value is not None:
            values[node] = value
    return values


def outcome(statement: Statement, known: Case) -> int | None:
    """Returns the value that a statement tests or stores, if that follows from constants and from a case."""
    pattern = statement.pattern
    arguments = pattern.nodes[-1].arguments
    if not arguments:
        return None
    inputs: list[object] = [pattern]
    for node in pattern.nodes:
        if node.op.variable_kind or node.op.access:
            inputs.append(_given(node, known))
    key = tuple(inputs)
    if key not in _OUTCOMES:
        if len(_OUTCOMES) >= _MOST_OUTCOMES:
            _OUTCOMES.clear()
        _OUTCOMES[key] = evaluate(statement, known).get(arguments[0])
    return _OUTCOMES[key]


def _given(node: Expr, known: Case) -> int | None:
    if not node.op.pushes:
        return None
    return known.get(node.variable) if node.op.variable_kind else known.get(node)
