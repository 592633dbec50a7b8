"""What the constants and variables of a statement are used as: angles, distances, pieces, ports or flags."""

# native: code

from __future__ import annotations

from cobkit.base.memo import memoize
from cobkit.cob.constants import named_port
from cobkit.generated import opcodes
from cobkit.ir.shapes import Node, Shape
from cobkit.ir.statements import Statement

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


class Usage:
    """Of a statement. In that of a shape, offsets stand in for the constants and the indexes."""

    __slots__ = ("measures", "names_pieces", "variables")

    def __init__(
        self, measures: list[tuple[str, int]], variables: list[tuple[Variable, str]], names_pieces: bool
    ) -> None:
        self.measures = measures
        """(angle or distance, constant), where the constant is a whole operand."""
        self.variables = variables
        """Those that are read as something other than a plain number."""
        self.names_pieces = names_pieces


@memoize
def usage_of(statement: Statement) -> Usage:
    shape, words = statement.shape, statement.words
    if statement.unplaced:
        return usage_of(statement.unplaced)
    # Only the number of a port changes what the other operands are.
    places = _places(statement.root, shape.engine) if shape.accesses_ports else _places_in(shape)
    if not places.measures and not places.variables:
        return places
    measures = [(kind, words[at]) for kind, at in places.measures]
    variables = [((table, words[at]), kind) for (table, at), kind in places.variables] if places.variables else []
    return Usage(measures, variables, places.names_pieces)


@memoize
def _places_in(shape: Shape) -> Usage:
    return _places(shape.nodes[-1] if shape.is_tree else None, shape.engine)


def _places(root: Node | None, engine: str) -> Usage:
    places = Usage([], [], False)
    pending = [(root, PLAIN)] if root else []
    while pending:
        node, own_kind = pending.pop()
        for argument, kind in zip(node.arguments, operand_kinds(node, own_kind, engine)):
            if argument.opcode is opcodes.PUSH_CONST:
                if kind in MEASURES and own_kind == PLAIN:
                    places.measures.append((kind, argument.offset + 1))
                places.names_pieces |= kind == "piece"
            elif variable := variable_of(argument):
                # Of a product, only one factor has the unit.
                if kind != PLAIN and node.opcode is not opcodes.MUL and (kind != "piece" or own_kind == PLAIN):
                    places.variables.append(((variable[0], argument.offset + 1), kind))
            else:
                pending.append((argument, kind))
    return places
