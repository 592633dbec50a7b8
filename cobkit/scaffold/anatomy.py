"""This module describes a model as a tree of parts, each with its place, its size and its kind."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from math import prod

from cobkit.base.diagnostics import did_you_mean, refusal
from cobkit.base.geometry import Point, rotate, scaled, subtract
from cobkit.game.models.pieces import Model, ModelPiece, RestPose
from cobkit.scaffold import vocabulary

_MOST_PIECES = 1000
_FEWEST_VERTICES = 5
"""A piece with fewer is only a marker: a point, a line, or one small face."""


class BodyPart:
    """A part is a piece of the model at rest. Its vectors are along the unit's axes, in world units."""

    def __init__(self, piece: ModelPiece, pose: RestPose, parent: BodyPart | None, is_bound: bool) -> None:
        self.name = piece.name
        self.word = piece.name.lower()
        self.pose = pose
        self.position = pose.position
        self.parent = parent
        self.children: list[BodyPart] = []
        self.chain: tuple[BodyPart, ...] = (*parent.chain, self) if parent else (self,)
        """This leads from the root to the part itself."""
        self.is_bound = is_bound
        """A script can name it, and no other piece has that name."""
        self.has_faces = bool(piece.triangles)
        self.is_solid = self.has_faces and len(piece.vertices) >= _FEWEST_VERTICES
        xs, ys, zs = zip(*[pose.place(vertex) for vertex in piece.vertices] or [pose.position])
        self.low: Point = (min(xs), min(ys), min(zs))
        self.size: Point = subtract((max(xs), max(ys), max(zs)), self.low)
        self.volume = prod(self.size) if self.is_solid else 0.0
        self.is_hull = False
        """It is the body of the unit or lies above that in the tree, so no weapon may turn it."""

    def is_a(self, *kinds: re.Pattern[str]) -> bool:
        """Tells whether the part's name has a word of one of these kinds."""
        return any(kind.search(self.word) for kind in kinds)

    def carries(self, other: BodyPart) -> bool:
        """Tells whether the other part is this one, or hangs from it."""
        depth = len(self.chain) - 1
        return depth < len(other.chain) and other.chain[depth] is self

    def is_centred_on(self, axis: int) -> bool:
        """Tells whether the part would spin about one of the unit's axes without a wobble."""
        others = [other for other in range(3) if other != axis]
        return all(abs(self.low[n] + self.size[n] / 2 - self.position[n]) <= self.size[n] / 4 for n in others)

    def own_axis(self, direction: Point) -> tuple[int, int]:
        """Returns the part's own axis that is nearest to a direction, and the sign that makes it point that way."""
        x, y, z, w = self.pose.rotation
        local = scaled(rotate(direction, (-x, -y, -z, w)), self.pose.scale)
        axis = max(range(3), key=lambda n: abs(local[n]))
        return axis, 1 if local[axis] > 0 else -1


class Anatomy:
    """The anatomy holds the parts of a model, depth first."""

    def __init__(self, model: Model) -> None:
        if len(model.pieces) > _MOST_PIECES:
            raise refusal(model.path, f"it has more than the limit of {_MOST_PIECES} pieces for a new script")
        self.model = model
        self._all: list[BodyPart] = []
        counts = Counter(piece.name.lower() for piece in model.pieces)
        for piece, pose in zip(model.pieces, model.rest_poses()):
            parent = self._all[piece.parent] if piece.parent >= 0 else None
            part = BodyPart(piece, pose, parent, counts[piece.name.lower()] == 1 and _can_be_stored(piece.name))
            self._all.append(part)
            if parent:
                parent.children.append(part)
        self.parts = [part for part in self._all if part.is_bound]
        """Only these can be used by a script."""
        self.unusable = [part for part in self._all if not part.is_bound]
        if not self.parts:
            raise refusal(model.path, "no piece has a name of its own, so a script cannot use any; name the pieces")
        self._mark_hull()
        self.body = max(self.parts, key=lambda part: (part.is_hull, part.volume))
        """This is the largest part of the hull."""
        self.height = max(part.low[1] + part.size[1] for part in self._all)

    def named(self, name: str) -> BodyPart:
        """Returns the part that the user names, or raises CobkitError."""
        number = self.model.find_piece(name)
        if number is None:
            hint = did_you_mean(name, [part.name for part in self.parts])
            raise refusal(self.model.path, f"this model has no piece '{name}'{hint}")
        if not _can_be_stored(name):
            raise refusal(self.model.path, f"a script cannot safely name the piece '{name}'; rename it in plain ASCII")
        return self._all[number]

    def solid(self, kind: re.Pattern[str]) -> list[BodyPart]:
        """Returns the parts of a kind that can be seen, and are not the hull."""
        return [part for part in self.parts if part.is_solid and not part.is_hull and part.is_a(kind)]

    def _mark_hull(self) -> None:
        first_solid = next((part for part in self._all if part.is_solid and not part.is_a(vocabulary.LEG)), None)
        members = [self._all[0]]
        if first_solid and not first_solid.is_a(
            vocabulary.TURRET, vocabulary.TORSO, vocabulary.HEAD, vocabulary.BARREL
        ):
            if not any(part.is_solid for part in first_solid.chain[:-1]):
                members.append(first_solid)
        for part in self._all:
            is_named = part.is_a(vocabulary.HULL) and (part.is_solid or bool(part.children))
            is_named = is_named and not any(up.is_a(vocabulary.TURRET) for up in part.chain)
            if is_named or part.is_a(vocabulary.LEG, vocabulary.WHEEL):
                members.append(part.parent if part.parent and not is_named else part)
        for member in members:
            for part in member.chain:
                part.is_hull = not part.is_a(vocabulary.LEG, vocabulary.WHEEL) or part is self._all[0]


def outermost(parts: Iterable[BodyPart]) -> tuple[BodyPart, ...]:
    """Returns the parts, once each, without those that hang from another of them."""
    distinct = dict.fromkeys(parts)
    return tuple(part for part in distinct if not any(up in distinct for up in part.chain[:-1]))


def innermost(parts: Iterable[BodyPart]) -> tuple[BodyPart, ...]:
    """Returns the parts, once each, without those that carry another of them."""
    distinct = dict.fromkeys(parts)
    carriers = {up for part in distinct for up in part.chain[:-1]}
    return tuple(part for part in distinct if part not in carriers)


def middle_of(parts: Iterable[BodyPart]) -> Point:
    """Returns the mean position of some parts."""
    xs, ys, zs = zip(*[part.position for part in parts])
    return sum(xs) / len(xs), sum(ys) / len(ys), sum(zs) / len(zs)


def _can_be_stored(name: str) -> bool:
    """An engine compares names as bytes, and a model does not say which code page its names are in."""
    return bool(name) and "\0" not in name and name.isascii()
