"""This module follows a value back through the variables that it was copied to."""

# native: lint

from __future__ import annotations

from cobkit.ir.call_graph import CallGraph, Procedure
from cobkit.ir.nodes import Expr, Variable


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
        for expression in owner.statements[at].arguments[:1]:
            variable = expression.variable
            if variable is None:
                found.append(ValueSource(owner, at, expression))
                continue
            if variable[0] == "local":
                stores = [(owner, store) for store in reaching_stores(owner, at, variable)]
            elif at in owner.unconditional:
                graph.spend(len(graph.procedures))
                stores = [(other, store) for other in graph.procedures for store in other.stores.get(variable, ())]
            else:
                stores = []
            pending += [store for store in stores if store not in seen]
            seen.update(stores)
    return found


def reaching_stores(procedure: Procedure, index: int, variable: Variable) -> list[int]:
    """Returns the stores in a script whose value a variable can still have at a statement."""
    stores = procedure.stores.get(variable, [])
    stops = set(stores)
    procedure.spend(len(stores))
    return [store for store in stores if index in procedure.reach([store + 1], stops)]
