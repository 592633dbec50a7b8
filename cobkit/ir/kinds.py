"""This module infers what numbers and variables stand for: angles, distances, pieces, ports or flags."""

# native: code

from __future__ import annotations

from functools import cache

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Items
from cobkit.cob.constants import named_port
from cobkit.cob.decoder import COMPUTED, COUNTED, PORT, VARIABLE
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
_MAY_READ: Final = VARIABLE | COMPUTED
"""A statement that reads a variable has both of these traits."""
_MIXED: Final = ""
"""This is the kind of a variable whose uses disagree."""
_NO_LEAVES: Final[list[tuple[Expr, str]]] = []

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
        if not function.traits & COUNTED:
            continue
        for statement in function.statements:
            if statement.op.count_at and statement.flow in ("call", "start"):
                script, count = statement.code[statement.last + 1], statement.code[statement.last + 2]
                if count > 0:
                    passed[script] = max(passed.get(script, 0), min(count, _MOST_ARGUMENTS))
    callins = _callin_parameters(module.decoder.engine_name)
    parameters: dict[int, Items] = {}
    for function in module.functions:
        known = callins.get(function.name, ())
        more = passed.get(function.number, 0) - len(known)
        parameters[function.start] = known + (("", PLAIN),) * more if more > 0 else known
    return parameters


@cache
def _callin_parameters(engine: str) -> dict[str, Items]:
    """Returns the parameters of each call-in of an engine, and of those that only other engines have."""
    found: dict[str, Items] = {}
    for other in reversed([engine, *ENGINES]):
        for name, callin in ENGINE_CALLINS[other].items():
            found[name] = callin.parameters
    return found


def variable_kinds(module: Module, parameters: dict[int, Items]) -> dict[Owned, str]:
    """Returns the kinds of the variables whose uses agree that they hold an angle, a distance, a piece or flags."""
    votes: dict[Owned, str] = {}
    copies: list[tuple[Owned, Owned]] = []
    answers: set[Owned] = set()
    for function in module.functions:
        for slot, (_, kind) in enumerate(parameters[function.start]):
            if kind != PLAIN:
                votes[function.start, slot] = kind
                answers.add((function.start, slot))
        for statement in function.statements:
            if statement.traits & _MAY_READ != _MAY_READ or not statement.is_tree:
                continue
            for node, kind in typed_leaves(statement):
                if node.op.variable_kind:
                    _vote(votes, owned(function, node), kind)
            if statement.op.variable_kind and (root := statement.pattern.nodes[-1]).arguments:
                if root.arguments[0].op.variable_kind:
                    copies.append((owned(function, root), owned(function, root.arguments[0])))
    for target, source in copies * 2:
        if target in votes:
            _vote(votes, source, votes[target])
    kinds = {variable: kind for variable, kind in votes.items() if kind != _MIXED}
    guessed_pieces = {variable for variable, kind in kinds.items() if kind == "piece" and variable not in answers}
    if guessed_pieces:
        for variable in guessed_pieces & _not_pieces(module):
            del kinds[variable]
    return kinds


def _not_pieces(module: Module) -> set[Owned]:
    """Returns the variables that are set to something other than a variable or the number of a piece."""
    pieces = len(module.cob.piece_names)
    found: set[Owned] = set()
    for function in module.functions:
        for statement in function.statements:
            if statement.op.variable_kind and statement.is_tree and (root := statement.pattern.nodes[-1]).arguments:
                value = root.arguments[0]
                if not value.op.variable_kind and not (value.op.is_constant and -1 <= value.operand < pieces):
                    found.add(owned(function, root))
    return found


def _vote(votes: dict[Owned, str], variable: Owned, kind: str) -> None:
    if votes.setdefault(variable, kind) != kind:
        votes[variable] = _MIXED


def typed_leaves(statement: Statement) -> list[tuple[Expr, str]]:
    """Returns the numbers and variables in a statement's pattern that surely stand for something, with their kinds."""
    if not (statement.op.has_kinds or statement.traits & PORT) or not statement.is_tree:
        return _NO_LEAVES
    pattern = statement.pattern
    if pattern.typed_leaves is None:
        pattern.typed_leaves = _find_typed_leaves(pattern.nodes[-1], statement.decoder.engine_name)
    return pattern.typed_leaves


def _find_typed_leaves(root: Expr, engine: str) -> list[tuple[Expr, str]]:
    found: list[tuple[Expr, str]] = []
    pending = [(root, PLAIN)]
    while pending:
        node, own_kind = pending.pop()
        kinds = operand_kinds(node, own_kind, engine)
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
