"""This module tells what each operand of a statement is for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cobkit.base.spec_types import Form, Port
from cobkit.bos import ast
from cobkit.bos.clauses import DECLARED_KINDS
from cobkit.bos.slots import slots_of
from cobkit.bos.symbols import VALUES, VARIABLES
from cobkit.generated.constants import CONSTANTS


class OperandRole(NamedTuple):
    """This says what may stand in the place of one operand."""

    text: str = ""
    kinds: tuple[str, ...] = VALUES
    """A name here stands for a symbol of one of these kinds."""
    purpose: str = "number"
    """This is the spec's kind of value, such as angle or port."""
    declares: bool = False
    form: Form | None = None
    """This is the innermost command around the operand, and `slot` is its place there."""
    slot: int = 0


def operands_of(statement: ast.Node, engine: str) -> Iterator[OperandRole]:
    """Yields the role of each name, number and axis, in the order of the text."""
    pending = [(statement, OperandRole())]
    while pending:
        node, role = pending.pop()
        if isinstance(node, ast.Name | ast.Number | ast.Axis | ast.String):
            yield role._replace(text=node.text)
        pending += reversed([(child, _role(node, index, role, engine)) for index, child in enumerate(node.children())])


def _role(parent: ast.Node, index: int, outer: OperandRole, engine: str) -> OperandRole:
    match parent:
        case ast.Assign() | ast.Increment() if index == 0:
            return OperandRole(kinds=VARIABLES)
        case ast.Declare():
            return OperandRole(kinds=(DECLARED_KINDS[parent.keyword],), declares=True)
        case ast.ScriptDef() | ast.Label():
            return OperandRole(kinds=(), declares=True)
        case ast.CallExpr():
            slots = slots_of(parent.form, engine)
            number = min(index, len(slots) - 1)
            slot, first = slots[number], parent.args[0]
            port = CONSTANTS.get(first.text) if slots[0].kind == "port" and isinstance(first, ast.Name) else None
            purpose = slot.kind
            if isinstance(port, Port) and 0 < index <= len(port.arguments):
                purpose = port.arguments[index - 1][1]
            kinds = (slot.kind,) if slot.is_inline and slot.kind != "value" else VALUES
            return OperandRole("", kinds, purpose, False, parent.form, number)
    return outer
