"""This module infers what numbers and variables stand for: angles, distances, pieces, ports or flags."""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Items
from cobkit.cob.constants import named_port
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.nodes import Expr, Function, Module, Statement

PLAIN: Final = "number"
MEASURES: Final = ("angle", "distance")

STATIC: Final = -1
Owned = tuple[int, int]
"""This is a variable of a file: the start of its function, or STATIC, and its number."""

_MOST_ARGUMENTS: Final = 64

# For each kind, these give the operators whose result has that kind if the listed operands do.
_KEEP_MEASURE: Final[dict[str, tuple[int, ...]]] = {
    opcodes.ADD.name: (0, 1),
    opcodes.SUB.name: (0, 1),
    opcodes.RAND.name: (0, 1),
    opcodes.MUL.name: (0, 1),
    opcodes.DIV.name: (0,),
}
_KEEP_FLAGS: Final[dict[str, tuple[int, ...]]] = {opcodes.BITWISE_OR.name: (0, 1), opcodes.ADD.name: (0,)}
_KEEPERS: Final[dict[str, dict[str, tuple[int, ...]]]] = {
    "angle": _KEEP_MEASURE,
    "distance": _KEEP_MEASURE,
    "explode": _KEEP_FLAGS,
    "sfx": _KEEP_FLAGS,
    "signal": {opcodes.BITWISE_OR.name: (0, 1), opcodes.ADD.name: (0, 1)},
    "piece": {opcodes.ADD.name: (0,)},
}


def operand_kinds(node: Expr, own_kind: str, engine: str) -> list[str]:
    """Returns what each stack operand of an expression stands for, given what its result does. Do not change it."""
    op, count = node.op, len(node.arguments)
    if own_kind != PLAIN and own_kind in _KEEPERS and op.name in _KEEPERS[own_kind]:
        kept = _KEEPERS[own_kind][op.name]
        return [own_kind if place in kept else PLAIN for place in range(count)]
    if count != len(op.kinds) or op.count_at:
        return [PLAIN] * count
    if op.access and (port := named_port(node.arguments[0].literal, engine)):
        known = [port.value] if op.access == "set" else [kind for _, kind in port.arguments]
        return [op.kinds[0], *known, *op.kinds[1 + len(known) :]][:count]
    return op.kinds


def owned(function: Function, node: Expr) -> Owned:
    """Returns the variable that an expression in a function loads or stores."""
    return function.start if node.op.variable_kind == "local" else STATIC, node.operand


def parameters_of(module: Module) -> dict[int, Items]:
    """Returns each function's parameters, by its start: its call-in's, then as many nameless ones as a call passes."""
    passed: dict[int, int] = {}
    for function in module.functions:
        for statement in function.statements:
            if statement.op.count_at and statement.flow in ("call", "start"):
                script, count = statement.inline
                passed[script] = max(passed.get(script, 0), min(count, _MOST_ARGUMENTS))
    tables = [ENGINE_CALLINS[name] for name in (module.engine.name, *ENGINES)]
    parameters: dict[int, Items] = {}
    for function in module.functions:
        known: Items = ()
        for table in tables:
            if function.name in table:
                known = table[function.name].parameters
                break
        parameters[function.start] = known + (("", PLAIN),) * (passed.get(function.number, 0) - len(known))
    return parameters


def variable_kinds(module: Module, parameters: dict[int, Items]) -> dict[Owned, str]:
    """Returns the kinds of the variables whose uses agree that they hold an angle, a distance, a piece or flags."""
    pieces = len(module.cob.piece_names)
    votes: dict[Owned, set[str]] = {}
    copies: list[tuple[Owned, Owned]] = []
    not_pieces: set[Owned] = set()
    answers: set[Owned] = set()
    for function in module.functions:
        for slot, (_, kind) in enumerate(parameters[function.start]):
            if kind != PLAIN:
                votes[function.start, slot] = {kind}
                answers.add((function.start, slot))
        for statement in function.statements:
            if not (statement.has_variables and statement.is_tree):
                continue
            for node, kind in typed_leaves(statement):
                if node.op.variable_kind:
                    votes.setdefault(owned(function, node), set()).add(kind)
            if statement.op.variable_kind and statement.arguments:
                stored, value = owned(function, statement.nodes[-1]), statement.arguments[0]
                if value.op.variable_kind:
                    copies.append((stored, owned(function, value)))
                elif not (value.op.is_constant and -1 <= value.operand < pieces):
                    not_pieces.add(stored)
    for target, source in copies * 2:
        if target in votes:
            votes.setdefault(source, set()).update(votes[target])
    kinds = {variable: min(found) for variable, found in votes.items() if len(found) == 1}
    return {v: kind for v, kind in kinds.items() if kind != "piece" or v in answers or v not in not_pieces}


def typed_leaves(statement: Statement) -> list[tuple[Expr, str]]:
    """Returns the numbers and variables of a statement that surely stand for something, each with its kind."""
    found: list[tuple[Expr, str]] = []
    if not (statement.op.has_kinds or statement.accesses_ports) or not statement.is_tree:
        return found
    pending = [(statement.nodes[-1], PLAIN)]
    while pending:
        node, own_kind = pending.pop()
        kinds = operand_kinds(node, own_kind, statement.decoder.engine_name)
        for place, argument in enumerate(node.arguments):
            kind = kinds[place]
            if argument.arguments:
                pending.append((argument, kind))
            elif kind == PLAIN:
                continue
            elif argument.op.is_constant:
                if own_kind == PLAIN:
                    found.append((argument, kind))
            # Of a product only one factor has the unit, and in `piece + n` either side may be the piece.
            elif argument.op.variable_kind and node.opcode is not opcodes.MUL and own_kind != "piece":
                found.append((argument, kind))
    return found
