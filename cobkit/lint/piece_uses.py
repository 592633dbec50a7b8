"""This module finds the pieces that a script declares and never uses."""

# native: lint

from __future__ import annotations

from cobkit.compiler.object_code import Symbols
from cobkit.generated import opcodes
from cobkit.ir.def_use import reads, written
from cobkit.ir.kinds import owned, parameters_of, variable_kinds
from cobkit.ir.nodes import Module, Statement


def find_unused_pieces(module: Module, references: set[tuple[str, int]], symbols: Symbols | None) -> set[int]:
    """Returns the pieces that are neither animated nor used as values."""
    unused = {number for number in range(len(module.cob.piece_names)) if ("piece", number) not in references}
    if symbols:
        unused -= symbols.piece_values
    elif unused:
        unused -= _numbers_passed_on(module)
    return unused - _stored_pieces(module) if unused else unused


def _numbers_passed_on(module: Module) -> set[int]:
    """Returns the numbers that may end up as pieces. Without a source, nothing tells them from others."""
    statements = [s for function in module.functions for s in function.statements if _passes_values_on(s)]
    return {node.operand for statement in statements for node in statement.nodes if node.op.is_constant}


def _passes_values_on(statement: Statement) -> bool:
    op = statement.op
    if op.variable_kind or op.count_at or op.flow == "return" or op.opcode is opcodes.ATTACH_UNIT:
        return True
    return statement.accesses_ports and any(node.opcode is opcodes.GET for node in statement.nodes)


def _stored_pieces(module: Module) -> set[int]:
    """Returns the pieces whose numbers can be stored in a variable that holds a piece."""
    kinds = variable_kinds(module, parameters_of(module))
    found: set[int] = set()
    first_reached = count = len(module.cob.piece_names)
    for function in module.functions:
        for statement in function.statements:
            if written(statement) and kinds.get(owned(function, statement.nodes[-1])) == "piece":
                numbers = [node.operand for node in statement.nodes if node.op.is_constant]
                found.update(numbers)
                if numbers and reads(statement):
                    # `piecenum = flare1 + barrel` reaches the pieces that follow.
                    first_reached = min(first_reached, max(min(numbers), 0))
    return found.union(range(first_reached, count))
