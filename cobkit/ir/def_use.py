"""This module says what a statement reads, sets and names."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Opcode
from cobkit.cob.decoder import INNER_REFERENCE
from cobkit.ir.nodes import Expr, Function, Statement, Variable

_READS: Final = "reads"
_NOTHING: Final[set[Variable]] = set()


def nodes_of(statement: Statement) -> list[Expr]:
    """Returns nodes with the true values of a statement. They are its pattern's if possible, so ignore their places."""
    return statement.nodes if statement.op.is_motion else statement.pattern.nodes


def arguments_of(statement: Statement) -> list[Expr]:
    """Returns the expressions that a statement's last instruction takes, from `nodes_of`."""
    return nodes_of(statement)[-1].arguments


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


def is_read_by(statement: Statement, variable: Variable) -> bool:
    """Tells whether a statement reads a variable."""
    kind, number = variable
    at = statement.position
    while at <= statement.last and statement.has_variables:
        op = statement.op_at(at)
        if op.variable_kind and op.pushes and statement.code[at + 1] == number and op.variable_kind == kind:
            return True
        at += op.size
    return False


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
