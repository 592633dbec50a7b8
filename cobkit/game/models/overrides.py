"""This module applies the `pieces` table of a .dae model's Lua file, which may move, turn and rehang its pieces."""

from __future__ import annotations

from math import radians

from cobkit.base.geometry import ORIGIN, Point, from_euler, multiply
from cobkit.game.defs.fields import Table, number, text, vector
from cobkit.game.models import scenes
from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.reading import point


def apply_overrides(pieces: list[ModelPiece], overrides: Table) -> list[ModelPiece]:
    """Returns the pieces, depth first, as the table changes them. An entry inside another hangs from that one."""
    entries: dict[str, tuple[str, Table]] = {}
    pending = [("", overrides)]
    for outer, table in pending:
        for name, entry in table.items():
            if isinstance(name, str) and isinstance(entry, dict):
                entries.setdefault(name, (outer, entry))
                pending.append((name, entry))
    numbers = {piece.name.lower(): index for index, piece in enumerate(pieces)}
    changed = []
    children: list[list[int]] = [[] for _ in pieces]
    for index, piece in enumerate(pieces):
        outer, entry = entries.get(piece.name.lower(), ("", {}))
        changed.append(_changed(piece, entry))
        if index:
            children[numbers.get(outer or text(entry, "parent").lower(), piece.parent)].append(index)
    tree = scenes.flatten(changed[0], children[0], lambda index: (changed[index], children[index]))
    if len(tree) != len(pieces):
        raise ModelError("its Lua file hangs a piece from itself")
    return tree


def _changed(piece: ModelPiece, entry: Table) -> ModelPiece:
    turn = from_euler(*map(radians, _triple(entry, "rotate", ORIGIN)))
    return piece._replace(
        offset=_triple(entry, "offset", piece.offset),
        rotation=multiply(turn, piece.rotation),
        scale=_triple(entry, "scale", (piece.scale, piece.scale, piece.scale))[0],
    )


def _triple(entry: Table, key: str, default: Point) -> Point:
    return point([number(entry, key + axis, part) for axis, part in zip("xyz", vector(entry, key) or default)])
