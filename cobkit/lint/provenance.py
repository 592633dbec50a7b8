"""This module finds where a value comes from, and which values a static can hold."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.ir.call_graph import CallGraph, Procedure
from cobkit.ir.const_eval import outcome
from cobkit.ir.def_use import arguments_of, is_read_by, written
from cobkit.ir.nodes import Expr, Variable

_MOST_VALUES: Final = 32
_LARGEST_VALUE: Final = 256
"""A counter that passes this does not wrap round."""


@final
class ValueSource:
    """A value source is an expression that computes a value itself, with the statement that it is in."""

    def __init__(self, procedure: Procedure, index: int, expression: Expr) -> None:
        self.procedure = procedure
        self.index = index
        self.expression = expression
        self.position = procedure.position(index)


def value_sources(graph: CallGraph, procedure: Procedure, index: int) -> list[ValueSource]:
    """Returns what can give the value that a statement stores or returns.

    A static can hold all that is stored in it anywhere. It is followed only where no test guards its use, since
    that test may well keep a value away.
    """
    found = []
    pending = [(procedure, index)]
    seen = set(pending)
    while pending:
        owner, at = pending.pop()
        for expression in arguments_of(owner.statements[at])[:1]:
            variable = expression.variable
            if variable is None:
                found.append(ValueSource(owner, at, expression))
                continue
            if variable[0] == "local":
                stores = [(owner, store) for store in reaching_stores(owner, at, variable)]
            elif at in owner.unconditional:
                graph.spend(len(graph.procedures))
                stores = [(other, store) for other in graph.procedures for store in other.stores_of(variable)]
            else:
                stores = []
            pending += [store for store in stores if store not in seen]
            seen.update(stores)
    return found


def reaching_stores(procedure: Procedure, index: int, variable: Variable) -> list[int]:
    """Returns the stores in a script whose value a variable can still have at a statement."""
    stores = procedure.stores_of(variable)
    stops = set(stores)
    procedure.spend(len(stores))
    return [store for store in stores if index in procedure.reach([store + 1], stops)]


def static_values(graph: CallGraph, static: Variable) -> set[int]:
    """Returns what a static can hold whenever a thread pauses or ends, or nothing if that is not a few known numbers.

    Each script that sets it is run for each value in turn, so a counter that wraps round is followed.
    """
    writers = [procedure for procedure in graph.procedures if static in procedure.stores]
    graph.spend(len(graph.procedures))
    creates = [create for create in graph.playing("create") if create in writers]
    values = _values_left(creates[0], static, 0) if creates else {0}
    pending = list(values)
    while pending and None not in values and len(values) <= _MOST_VALUES:
        value = pending.pop()
        for writer in writers:
            assert value is not None
            new = _values_left(writer, static, value) - values
            values |= new
            pending += new
    return set() if pending or None in values else {value for value in values if value is not None}


def _values_left(procedure: Procedure, static: Variable, first: int) -> set[int | None]:
    """Returns the values that a script leaves in a static, with None if one is unknown. It takes every open branch."""
    left: set[int | None] = set()
    pending = [(0, first)]
    seen = set(pending)
    while pending:
        index, value = pending.pop()
        # A statement that no jump leads to can be reached in only one way, so only the others need to be noted.
        while 0 <= index < procedure.end:
            statement, exits = procedure.statements[index], procedure.fork(index)
            procedure.spend(statement.end - statement.position)
            if statement.opcode.waits or statement.flow == "call" or (exits is not None and not exits):
                left.add(value)
            if statement.op.variable_kind and written(statement) == static:
                result = outcome(statement, {static: value})
                if result is None or abs(result) > _LARGEST_VALUE:
                    return {None}
                value = result
            elif exits is not None and len(exits) > 1 and is_read_by(statement, static):
                result = outcome(statement, {static: value})
                exits = exits if result is None else (procedure.taken(index, result),)
            index += 1
            if exits is not None or (index < procedure.end and procedure.statements[index].is_labelled):
                for successor in (index,) if exits is None else exits:
                    if (successor, value) not in seen:
                        seen.add((successor, value))
                        pending.append((successor, value))
                break
        else:
            left.add(value)
    return left
