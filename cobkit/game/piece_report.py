"""This module describes each piece of a model: where it is, how large it is, where it emits, and what uses it."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.geometry import Point, normalized, rotate, scaled
from cobkit.game.models import Model
from cobkit.ir.def_use import referenced
from cobkit.ir.kinds import owned, parameters_of, typed_leaves, variable_kinds
from cobkit.ir.nodes import Module

_PIECE = "piece"


class PieceReport(NamedTuple):
    """This describes a piece at rest. All vectors but `offset` are along the unit's axes, in world units."""

    name: str
    parent: str | None
    depth: int
    offset: Point
    """This is from the parent, in the parent's own frame, as a script's `move` counts."""
    position: Point
    size: Point | None
    """This is the size of the box around its vertices, if it has any."""
    vertices: int
    triangles: int
    emit_position: Point
    emit_direction: Point
    """Its length is 1, or 0 if the first two vertices are the same."""
    in_script: bool
    used_by: list[str]
    """These are the functions of the script that move the piece or name it as a piece."""


def describe_pieces(model: Model, module: Module | None) -> list[PieceReport]:
    """Returns a report for each piece, depth first. `module` is the script that runs the model, if one is known."""
    users: dict[int | None, list[str]] = {}
    if module:
        for name, functions in zip(module.cob.piece_names, _users_of_pieces(module)):
            users.setdefault(model.find_piece(name), []).extend(functions)
    reports: list[PieceReport] = []
    for number, (piece, pose) in enumerate(zip(model.pieces, model.rest_poses())):
        parent = reports[piece.parent] if piece.parent >= 0 else None
        reports.append(
            PieceReport(
                name=piece.name,
                parent=parent.name if parent else None,
                depth=parent.depth + 1 if parent else 0,
                offset=piece.offset,
                position=pose.position,
                size=_size([pose.place(vertex) for vertex in piece.vertices]),
                vertices=piece.vertex_count,
                triangles=len(piece.triangles),
                emit_position=pose.place(piece.emit_position),
                emit_direction=normalized(rotate(scaled(piece.emit_direction, pose.scale), pose.rotation)),
                in_script=number in users,
                used_by=list(dict.fromkeys(users.get(number, ()))),
            )
        )
    return reports


def _size(points: list[Point]) -> Point | None:
    if not points:
        return None
    x, y, z = [max(values) - min(values) for values in zip(*points)]
    return x, y, z


def _users_of_pieces(module: Module) -> list[list[str]]:
    """Returns, for each piece of the script, the names of the functions that use it."""
    users: list[list[str]] = [[] for _ in module.cob.piece_names]
    kinds = variable_kinds(module, parameters_of(module))
    for function in module.functions:
        numbers: set[int | None] = set(referenced([function], _PIECE))
        for statement in function.statements:
            numbers.update(leaf.literal for leaf, kind in typed_leaves(statement) if kind == _PIECE)
            root = statement.root
            if root and root.variable and root.arguments and kinds.get(owned(function, root)) == _PIECE:
                numbers.add(root.arguments[0].literal)
        for number in numbers:
            if number is not None and 0 <= number < len(users):
                users[number].append(function.name)
    return users
