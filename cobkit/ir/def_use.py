"""This module says what a statement reads, sets and names.

Its expressions are those of the statements' patterns, so their positions count from the start of the statement.
"""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Opcode
from cobkit.cob.decoder import INNER_REFERENCE
from cobkit.ir.nodes import Expr, Function, Statement, Variable

_READS: Final = "reads"
_NOTHING: Final[set[Variable]] = set()


def arguments_of(statement: Statement) -> list[Expr]:
    """Returns the expressions that a statement's last instruction takes."""
    return statement.pattern.nodes[-1].arguments


def reads(statement: Statement) -> set[Variable]:
    """Returns the variables that a statement reads. The set is shared, so do not change it."""
    if not statement.has_variables:
        return _NOTHING
    pattern = statement.pattern
    found: set[Variable] | None = pattern.notes.get(_READS)
    if found is None:
        found = {(node.op.variable_kind, node.operand) for node in pattern.variables if node.op.pushes}
        pattern.notes[_READS] = found
    return found


def written(statement: Statement) -> Variable | None:
    """Returns the variable that a statement sets."""
    op = statement.op
    return (op.variable_kind, statement.code[statement.last + 1]) if op.variable_kind and not op.pushes else None


def uses(statement: Statement, opcode: Opcode) -> bool:
    """Tells whether one of a statement's instructions has an opcode."""
    return any(node.op.opcode is opcode for node in statement.pattern.nodes)


def referenced(functions: list[Function], kind: str) -> set[int]:
    """Returns the numbers of the pieces, statics, locals or scripts that an instruction names, reachable or not."""
    found: set[int] = set()
    for function in functions:
        for statement in function.statements:
            at = statement.position if statement.traits & INNER_REFERENCE else statement.last
            while at <= statement.last:
                op = statement.op_at(at)
                for offset, own_kind in op.references:
                    if own_kind == kind:
                        found.add(statement.code[at + offset])
                at += op.size
    return found
