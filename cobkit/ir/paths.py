"""This module follows a script for concrete values of what it tests, to see which tests exclude each other."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from cobkit.base.light_typing import Final
from cobkit.ir.call_graph import CallGraph, Procedure
from cobkit.ir.const_eval import Case, outcome
from cobkit.ir.def_use import reads, written
from cobkit.ir.nodes import Expr, Variable

MOST_CASES: Final = 64


def cases(graph: CallGraph, procedure: Procedure, tests: list[int], guesses: bool) -> Iterator[Case]:
    """Yields values for all that some tests read.

    A variable takes the constants that are stored in it. One that is computed has values only with `guesses`.
    """
    ports: dict[int | None, list[Expr]] = {}
    probes = {0, 1}
    tested: set[Variable] = set()
    for index in tests:
        tested |= reads(procedure.statements[index])
        for node in procedure.statements[index].pattern.nodes:
            if node.op.access and node.arguments:
                ports.setdefault(node.arguments[0].value, []).append(node)
            elif node.op.is_constant:
                probes.update(range(node.operand - 1, node.operand + 2))
    variables = sorted(tested)
    graph.spend(len(variables) * len(graph.procedures) + MOST_CASES * len(variables) + 4 * len(tests))
    guessed = sorted(probes) if guesses else []
    choices = [_stored(graph, procedure, variable) or guessed for variable in variables]
    for values in islice(product(*choices, *[[0, 1]] * len(ports)), MOST_CASES):
        case: Case = dict(zip(variables, values))
        yield case | {node: value for nodes, value in zip(ports.values(), values[len(variables) :]) for node in nodes}


def path(procedure: Procedure, start: int, case: Case) -> Iterator[int | None]:
    """Yields the statements that run after one, for one round at most, and None at a test that the case leaves open."""
    case = case.copy()
    procedure.spend(len(case))
    index = start
    for _ in range(procedure.end):
        exits, statement = procedure.fork(index), procedure.statements[index]
        is_test = exits is not None and len(exits) > 1
        procedure.spend(4 + 2 * (statement.end - statement.position) if is_test or statement.has_variables else 4)
        stored = written(statement)
        if stored is not None and stored in case:
            value = outcome(statement, case)
            if value is None:
                del case[stored]
            else:
                case[stored] = value
        if exits is None:
            index += 1
        elif is_test:
            value = outcome(statement, case)
            if value is None:
                yield None
                return
            index = procedure.taken(index, value)
        elif exits:
            index = exits[0]
        else:
            return
        yield index
        if not 0 <= index < procedure.end:
            return


def _stored(graph: CallGraph, procedure: Procedure, variable: Variable) -> list[int]:
    """Returns the values that a variable can hold, or none if any is computed or passed in."""
    is_static = variable[0] == "static"
    writers = graph.procedures if is_static else [procedure]
    values = {writer.operand(index) for writer in writers for index in writer.stores_of(variable)}
    if None in values or not (is_static or values):
        return []
    if is_static and not any([variable in create.stores for create in graph.playing("create")]):
        values.add(0)
    return sorted([value for value in values if value is not None])
