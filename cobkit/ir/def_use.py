"""This module says where variables are read and where they are set."""

# native: lint

from __future__ import annotations

from cobkit.ir.cfg import FlowGraph
from cobkit.ir.nodes import Statement, Variable


def reads(statement: Statement) -> set[Variable]:
    """Returns the variables that a statement reads."""
    found: set[Variable] = set()
    if statement.has_variables:
        for node in statement.nodes:
            if node.op.variable_kind and node.op.pushes:
                found.add((node.op.variable_kind, node.operand))
    return found


def written(statement: Statement) -> Variable | None:
    """Returns the variable that a statement sets."""
    op = statement.op
    return (op.variable_kind, statement.code[statement.last + 1]) if op.variable_kind and not op.pushes else None


def definitions(graph: FlowGraph) -> dict[Variable, list[int]]:
    """Returns the reachable statements that set each variable, in order."""
    found: dict[Variable, list[int]] = {}
    for index, statement in enumerate(graph.statements):
        variable = written(statement)
        if variable is not None and statement.name and index in graph.reached:
            found.setdefault(variable, []).append(index)
    return found


def unset_reads(graph: FlowGraph, variable: Variable) -> list[int]:
    """Returns the statements that can read a variable before the function has set it, in order."""
    statements = graph.statements
    graph.spend(len(statements) // 8)
    stores = {index for index, statement in enumerate(statements) if written(statement) == variable}
    unset = graph.reach([0], stores)
    return sorted([index for index in unset if 0 <= index < graph.end and variable in reads(statements[index])])
