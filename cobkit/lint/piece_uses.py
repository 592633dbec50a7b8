"""This module finds the pieces that a script declares and never uses."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.cob.decoder import COMPUTED
from cobkit.generated import opcodes
from cobkit.ir.def_use import reads, uses
from cobkit.ir.kinds import owned, parameters_of, variable_kinds
from cobkit.ir.nodes import Function, Module, Statement

_ATTACH_UNIT: Final = opcodes.ATTACH_UNIT.name


def find_unused_pieces(module: Module, animated: set[int], named: frozenset[int] | None) -> set[int]:
    """Returns the pieces that are neither animated nor used as values. Only a source tells which are `named`."""
    unused = {number for number in range(len(module.cob.piece_names)) if number not in animated}
    if named is not None:
        unused -= named
    elif unused:
        _drop_numbers_passed_on(module, unused)
    if unused:
        _drop_stored_pieces(module, unused)
    return unused


def _drop_numbers_passed_on(module: Module, unused: set[int]) -> None:
    """Removes the numbers that may end up as pieces. Without a source, nothing tells them from others."""
    for function in module.functions:
        for statement in function.statements:
            if _passes_values_on(statement):
                unused.difference_update(_numbers_in(statement))


def _passes_values_on(statement: Statement) -> bool:
    op = statement.op
    if op.variable_kind or op.count_at or op.flow == "return" or op.name == _ATTACH_UNIT:
        return True
    return statement.accesses_ports and uses(statement, opcodes.GET)


def _drop_stored_pieces(module: Module, unused: set[int]) -> None:
    """Removes the pieces whose numbers can be stored in a variable that holds a piece."""
    last = max(unused)
    stores: list[tuple[Function, Statement]] = []
    for function in module.functions:
        for statement in function.statements:
            if statement.op.variable_kind and not statement.op.pushes:
                is_computed = statement.traits & COMPUTED != 0
                if any(number in unused or (is_computed and number <= last) for number in _numbers_in(statement)):
                    stores.append((function, statement))
    kinds = variable_kinds(module, parameters_of(module)) if stores else {}
    first_reached = last + 1
    for function, statement in stores:
        if kinds.get(owned(function, statement.pattern.nodes[-1])) == "piece":
            unused.difference_update(_numbers_in(statement))
            if reads(statement):
                # `piecenum = flare1 + barrel` reaches the pieces that follow.
                first_reached = min(first_reached, max(min(_numbers_in(statement)), 0))
    unused.difference_update(range(first_reached, last + 1))


def _numbers_in(statement: Statement) -> list[int]:
    return [node.operand for node in statement.pattern.nodes if node.op.is_constant]
