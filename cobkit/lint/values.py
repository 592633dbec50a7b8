"""What a statement computes, reads and writes."""

# native: lint

from __future__ import annotations

from collections.abc import Mapping

from cobkit.base.memo import memoize
from cobkit.cob.instructions import compute
from cobkit.generated.opcodes import PUSH_CONST
from cobkit.ir.kinds import STORES, Variable, variable_of
from cobkit.ir.shapes import Node
from cobkit.ir.statements import Statement


def evaluate(statement: Statement, engine: str, known: Mapping[object, int]) -> dict[Node, int]:
    """The nodes whose values follow from constants, and from the variables and nodes that are known."""
    values: dict[Node, int] = {}
    for node in statement.nodes:
        value = node.literal
        if value is None and known:
            value = known.get(variable_of(node), known.get(node)) if node.opcode.pushes else None
        if (
            value is None
            and len(node.arguments) == len(node.opcode.pops)
            and all([a in values for a in node.arguments])
        ):
            value = compute(node.opcode, engine, *[values[argument] for argument in node.arguments])
        if value is not None:
            values[node] = value
    return values


@memoize
def constants(statement: Statement) -> dict[Node, int]:
    return evaluate(statement, statement.shape.engine, {})


@memoize
def operands(statement: Statement) -> list[int | None]:
    """Of its last instruction; None for each that is not constant."""
    arguments = statement.shape.nodes[-1].arguments
    if any([argument.arguments for argument in arguments]):
        return list(map(constants(statement).get, statement.nodes[-1].arguments))
    return [statement.words[node.offset + 1] if node.opcode is PUSH_CONST else None for node in arguments]


@memoize
def accesses(statement: Statement) -> tuple[frozenset[Variable], Variable | None]:
    """The variables that it reads, and the one that it writes."""
    shape, words = statement.shape, statement.words
    if not shape.has_variables:
        return frozenset(), None
    read = [(n.opcode.inline[0], words[n.offset + 1]) for n in shape.nodes if n.opcode.pushes and variable_of(n)]
    return frozenset(read), statement.references[-1] if shape.nodes[-1].opcode.name in STORES else None
