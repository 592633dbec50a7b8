"""This module has the types of a model, which is a tree of pieces whatever its format."""

from __future__ import annotations

from cobkit.base.geometry import NO_ROTATION, ORIGIN, Point, Quaternion, add, multiply, rotate, scaled
from cobkit.base.light_typing import NamedTuple

Triangle = tuple[int, int, int]

FORWARD: Point = (0.0, 0.0, 1.0)


class Face(NamedTuple):
    """This is one polygon of a .3do model. It is covered by a whole texture, or else has a colour of the palette."""

    corners: tuple[int, ...]
    """They run anticlockwise. The last one has the texture's top left corner."""
    texture: str
    colour: int


class ModelPiece(NamedTuple):
    """This is one piece of a model. Lengths are in world units, y is up, and the unit faces +z."""

    name: str
    parent: int
    """This is the number of an earlier piece, or -1 for the root."""
    offset: Point
    """This is the place of the piece at rest, in its parent's frame."""
    vertices: tuple[Point, ...] = ()
    triangles: tuple[Triangle, ...] = ()
    """Their corners run anticlockwise, seen from outside."""
    rotation: Quaternion = NO_ROTATION
    """This is how the piece is turned at rest. A script's turns are about the axes that result."""
    scale: float = 1.0
    vertex_count: int = 0
    """It is known even where the vertices were not read, and so are the next two fields."""
    emit_position: Point = ORIGIN
    """Shots and effects leave from here, in the piece's own frame."""
    emit_direction: Point = FORWARD
    """They leave in this direction. Its length means nothing, and may be 0."""
    textures: tuple[str, ...] = ()
    """These are known where the vertices were read. Those of a whole model stand on its root."""
    uvs: tuple[tuple[float, float], ...] = ()
    """This has each vertex's place in the model's texture, from its bottom left corner, if the format has such."""
    faces: tuple[Face, ...] = ()
    """A .3do model has these in the place of `uvs`. They cover the same ground as `triangles`."""


class RestPose(NamedTuple):
    """This is where a piece is in the unit's frame before any script has moved it."""

    position: Point
    rotation: Quaternion
    scale: float

    def place(self, point: Point) -> Point:
        """Returns a point of the piece in the unit's frame."""
        return add(self.position, rotate(scaled(point, self.scale), self.rotation))


class Model(NamedTuple):
    """This is a model as the engine has it once it is loaded."""

    path: str
    pieces: tuple[ModelPiece, ...]
    """They come depth first, which is the order in which the engine looks for a script's names."""
    keeps_case: bool = True
    """The engine puts the names of some formats in lower case as it loads them."""

    def namesakes(self, name: str) -> list[int]:
        """Returns the numbers of the pieces with this name, in any letter case."""
        lower = name.lower()
        return [number for number, piece in enumerate(self.pieces) if piece.name.lower() == lower]

    def find_piece(self, name: str) -> int | None:
        """Returns the number of the piece that a script's name is bound to. A name in lower case wins."""
        numbers = self.namesakes(name)
        exact = [number for number in numbers if self.keeps_case and self.pieces[number].name == name.lower()]
        return next(iter(exact or numbers), None)

    def rest_poses(self) -> list[RestPose]:
        """Returns the pose of each piece."""
        poses: list[RestPose] = []
        for piece in self.pieces:
            parent = poses[piece.parent] if piece.parent >= 0 else RestPose(ORIGIN, NO_ROTATION, 1.0)
            rotation = multiply(parent.rotation, piece.rotation)
            poses.append(RestPose(parent.place(piece.offset), rotation, parent.scale * piece.scale))
        return poses


class ModelError(Exception):
    """A model is damaged, or passes a limit."""
