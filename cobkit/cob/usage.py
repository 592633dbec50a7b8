"""What the constants and variables of a statement are used as: angles, distances, pieces, ports or flags."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.cob.constants import named_port
from cobkit.cob.statements import Node, Statement
from cobkit.generated import opcodes
from cobkit.memo import remembered

Variable = tuple[str, int]
"""(local or static, index)"""

PLAIN = "number"
MEASURES = ("angle", "distance")

_KEEP_KIND = {opcodes.ADD.name: (0, 1), opcodes.SUB.name: (0, 1), opcodes.RAND.name: (0, 1)}
_KEEP_MEASURE = {**_KEEP_KIND, opcodes.MUL.name: (0, 1), opcodes.DIV.name: (0,)}
_KEEP_FLAGS = {opcodes.BITWISE_OR.name: (0, 1), opcodes.ADD.name: (0,)}
_KEEPERS = {"angle": _KEEP_MEASURE, "distance": _KEEP_MEASURE, "explode": _KEEP_FLAGS, "sfx": _KEEP_FLAGS}
_KEEPERS["piece"] = {opcodes.ADD.name: (0,)}
_LOADS = (opcodes.PUSH_LOCAL.name, opcodes.PUSH_STATIC.name)
STORES = (opcodes.POP_LOCAL.name, opcodes.POP_STATIC.name)


def variable_of(node: Node) -> Variable | None:
    """That it loads or stores."""
    name = node.opcode.name
    return (node.opcode.inline[0], node.inline[0]) if name in _LOADS or name in STORES else None


def operand_kinds(node: Node, own_kind: str, engine: str) -> list[str]:
    """What each stack operand of a node stands for, given what its result does."""
    opcode, count = node.opcode, len(node.arguments)
    if own_kind != PLAIN and (kept := _KEEPERS.get(own_kind, {}).get(opcode.name)):
        return [own_kind if place in kept else PLAIN for place in range(count)]
    if count != len(opcode.pops) or "count" in opcode.inline:
        return [PLAIN] * count
    kinds = [kind for _, kind in opcode.pops]
    if opcode.access and (port := named_port(node.arguments[0].literal, engine)):
        known = [port.value] if opcode.access == "set" else [kind for _, kind in port.arguments]
        kinds[1 : 1 + len(known)] = known[: count - 1]
    return kinds


class Usage(NamedTuple):
    measures: list[tuple[str, int]]
    """(angle or distance, constant), where the constant is a whole operand."""
    variables: list[tuple[Variable, str]]
    """Those that are read as something other than a plain number."""
    names_pieces: bool


@remembered
def usage_of(statement: Statement) -> Usage:
    measures = []
    variables = []
    names_pieces = False
    pending = [(statement.root, PLAIN)] if statement.root else []
    while pending:
        node, own_kind = pending.pop()
        for argument, kind in zip(node.arguments, operand_kinds(node, own_kind, statement.engine)):
            if argument.opcode is opcodes.PUSH_CONST:
                if kind in MEASURES and own_kind == PLAIN:
                    measures.append((kind, argument.inline[0]))
                names_pieces |= kind == "piece"
            elif variable := variable_of(argument):
                # Of a product, only one factor has the unit.
                if kind != PLAIN and node.opcode is not opcodes.MUL and (kind != "piece" or own_kind == PLAIN):
                    variables.append((variable, kind))
            else:
                pending.append((argument, kind))
    return Usage(measures, variables, names_pieces)
