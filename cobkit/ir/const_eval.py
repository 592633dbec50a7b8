"""This module evaluates a statement for given values of its inputs. Without any, `Expr.value` is enough."""

# native: lint

from __future__ import annotations

from collections.abc import Mapping

from cobkit.cob.instructions import compute
from cobkit.ir.nodes import Expr, Statement


def evaluate(statement: Statement, known: Mapping[object, int]) -> dict[Expr, int]:
    """Returns the values that follow from constants and from `known`, whose keys are variables and expressions."""
    engine = statement.decoder.engine_name
    values: dict[Expr, int] = {}
    for node in statement.nodes:
        value = node.value
        if value is None and node.op.pushes:
            value = known.get(node.variable, known.get(node))
        if value is None and len(node.arguments) == node.op.pops and all([a in values for a in node.arguments]):
            value = compute(node.opcode, engine, *[values[argument] for argument in node.arguments])
        if value is not None:
            values[node] = value
    return values
