"""Follows a script for concrete values of what it tests, so that tests which exclude each other are seen to."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from cobkit.ir.kinds import Variable
from cobkit.ir.shapes import Node
from cobkit.lint.graph import Graph
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses, constants, evaluate

Case = dict[object, int]
"""Values of variables, and of the nodes that read ports."""

MOST_CASES = 64


def cases(graph: Graph, routine: Routine, tests: list[int], guesses: bool) -> Iterator[Case]:
    """A variable takes the constants that are stored in it. One that is computed has values only by `guesses`."""
    statements = [routine.statements[index] for index in tests]
    ports: dict[int | None, list[Node]] = {}
    probes = {0, 1}
    for statement in statements:
        for node in statement.nodes:
            if node.opcode.access and node.arguments:
                ports.setdefault(constants(statement).get(node.arguments[0]), []).append(node)
            elif node.literal is not None:
                probes.update(range(node.literal - 1, node.literal + 2))
    variables = sorted(set[Variable]().union(*[accesses(statement)[0] for statement in statements]))
    graph.spend(len(variables) * len(graph.routines) + MOST_CASES * len(variables) + 4 * len(tests))
    guessed = tuple(sorted(probes)) * guesses
    choices = [_stored(graph, routine, variable) or guessed for variable in variables]
    for values in islice(product(*choices, *[[0, 1]] * len(ports)), MOST_CASES):
        case: Case = dict(zip(variables, values))
        yield case | {node: value for nodes, value in zip(ports.values(), values[len(variables) :]) for node in nodes}


def path(routine: Routine, start: int, case: Case) -> Iterator[int | None]:
    """The statements that run after one, for one round at most. It ends in None at a test that the case leaves open."""
    case = dict(case)
    routine.spend(len(case))
    index = start
    for _ in routine.statements:
        exits = routine.after(index)
        statement = routine.statements[index]
        routine.spend(4 + 4 * len(statement.nodes) * (len(exits) > 1 or statement.shape.has_variables))
        stored = accesses(statement)[1]
        if len(exits) > 1 or stored in case:
            values = evaluate(statement, routine.engine, case)
            value = next((values.get(argument) for argument in routine.node(index).arguments), None)
            if value is None and not stored:
                yield None
                return
            if not stored:
                exits = exits[:1] if value else exits[1:]
            elif value is None:
                del case[stored]
            else:
                case[stored] = value
        if not exits:
            return
        yield (index := exits[0])
        if not 0 <= index < routine.end:
            return


def _stored(graph: Graph, routine: Routine, variable: Variable) -> list[int]:
    """Empty if any value is computed, or passed in."""
    is_static = variable[0] == "static"
    writers = graph.routines if is_static else [routine]
    values = {writer.operand(index) for writer in writers for index in writer.stores.get(variable, ())}
    is_set_first = any(variable in create.stores for create in graph.playing("create"))
    if None in values or not (is_static or values):
        return []
    return sorted({value or 0 for value in values} | ({0} if is_static and not is_set_first else set()))
