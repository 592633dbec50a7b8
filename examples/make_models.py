"""Writes the models of the example game: `python examples/make_models.py`.

Y is up, a unit faces +z, and its left is +x. Every solid is two rings of points, joined and capped.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Point = tuple[float, float, float]
Face = list[Point]

FOLDER = Path(__file__).parent / "outpost" / "objects3d"
TEXTURE, SECOND = "paints.tga", "plain.tga"
"""The second texture says where a model glows, shines or has holes. These have none of that."""
PAINTS = [(168, 176, 186, 0), (88, 96, 108, 0), (128, 128, 128, 255), (255, 200, 70, 0)]
"""These are the texture's points: light and dark metal, the team's colour, and flame."""
PAINT_OF = {
    "barrel": 1,
    "gun": 1,
    "guns": 1,
    "axle": 1,
    "pelvis": 1,
    "shin": 1,
    "boom": 2,
    "torso": 2,
    "turret": 2,
    "flare": 3,
}
"""This goes by the last word of a piece's name. Any other piece has the first paint."""
GRID = 256
"""Steps to a world unit. Rounding to them gives the same bytes with every maths library."""


class Piece(NamedTuple):
    name: str
    offset: Point
    faces: Sequence[Face] = ()
    children: Sequence[Piece] = ()


def solid(bottom: Face, top: Face) -> list[Face]:
    """Both rings run anticlockwise, seen from beyond the top."""
    sides = [[bottom[n - 1], bottom[n], top[n], top[n - 1]] for n in range(len(bottom))]
    return [*sides, top, bottom[::-1]]


def box(centre: Point, size: Point, taper: float = 1, lean: float = 0) -> list[Face]:
    """`taper` scales its top, and `lean` shifts that forward."""
    (x, y, z), (width, height, length) = centre, size

    def ring(level: float, scale: float, shift: float) -> Face:
        corners = ((-1, 1), (1, 1), (1, -1), (-1, -1))
        return [(x + a * width * scale / 2, level, z + shift + b * length * scale / 2) for a, b in corners]

    return solid(ring(y - height / 2, 1, 0), ring(y + height / 2, taper, lean))


def tube(axis: str, start: Point, length: float, radius: float, end_radius: float = 0, sides: int = 8) -> list[Face]:
    along = "xyz".index(axis)

    def ring(distance: float, size: float) -> Face:
        angles = [math.tau * (n + 0.5) / sides for n in range(sides)]
        steps = [(distance, size * math.cos(angle), size * math.sin(angle)) for angle in angles]
        return [(start[0] + s[-along], start[1] + s[1 - along], start[2] + s[2 - along]) for s in steps]

    return solid(ring(0, radius), ring(length, end_radius or radius))


def paired(faces: list[Face]) -> list[Face]:
    """With their mirror image on the other side."""
    return faces + [[(-x, y, z) for x, y, z in reversed(face)] for face in faces]


def tank() -> Piece:
    outline = [(0, -13), (4, -17), (7, -15), (7, 15), (4, 18), (0, 13)]
    track = solid([(8, y, z) for y, z in outline], [(13, y, z) for y, z in outline])
    wheels = [face for z in (-10.5, -3.5, 3.5, 10.5) for face in tube("x", (13, 3.2, z), 0.6, 2.6)]
    hull = box((0, 4.5, 0), (16, 5, 30)) + box((0, 8.5, 0), (24, 3, 32), 0.8, -1.5) + paired(track + wheels)
    hull += paired(box((4, 10.4, -11.5), (5, 0.8, 4)))
    cupola = tube("y", (0, 0, 0), 5, 8, 6) + tube("y", (2, 5, -2), 1, 2.2) + box((0, 2.5, -8), (8, 3, 4))
    barrel = tube("z", (0, 0, 0), 14, 1.1, 0.9) + tube("z", (0, 0, 14), 2.5, 1.4)
    gun = Piece(
        "gun",
        (0, 2.6, 5.5),
        box((0, 0, 1), (5, 3.6, 5)),
        [Piece("barrel", (0, 0, 3), barrel, [Piece("flare", (0, 0, 16.5), tube("z", (0, 0, 0), 4, 1.4, 0.1))])],
    )
    return Piece("base", (0, 0, 0), hull, [Piece("turret", (0, 10, 0), cupola, [gun])])


def builder() -> Piece:
    body = box((0, 6, 0), (14, 4, 32)) + box((0, 11, 11), (13, 6, 9), 0.75, -1) + paired(box((8.5, 9, -10), (4, 1, 10)))
    body += tube("y", (0, 8, -7), 4, 4.5, 3.5)
    axle = paired(tube("x", (7, 0, 0), 3.5, 4, sides=10) + box((10.7, 0, 0), (0.6, 5, 1.2)))
    arm = box((0, 0, 6), (2.4, 2.4, 18)) + tube("z", (0, 0, 15), 4, 1.9, 0.7) + box((0, 0, -4), (4.5, 4, 3))
    boom = Piece("boom", (0, 4.5, 0), arm, [Piece("nozzle", (0, 0, 19))])
    crane = Piece("crane", (0, 12, -7), tube("y", (0, -6, 0), 8, 2) + paired(box((2, 4, 0), (1.4, 5, 4), 0.7)), [boom])
    axles = [Piece("front_axle", (0, 4, 10), axle), Piece("rear_axle", (0, 4, -10), axle)]
    return Piece("base", (0, 0, 0), body, [crane, *axles])


def radar() -> Piece:
    plinth = box((0, 1.5, 0), (26, 3, 26), 0.85) + box((0, 11, 0), (13, 16, 13), 0.5) + box((0, 19.5, 0), (10, 1, 10))
    plinth += box((7, 5.5, 7), (6, 5, 6), 0.9)
    bowl = tube("y", (0, 0, 0), 3, 2.2) + tube("z", (0, 6, -1), 3.5, 2.5, 8.5, 12) + box((0, 4.5, -1.5), (3, 5, 2))
    bowl += tube("z", (0, 6, 2.5), 5, 0.4) + tube("z", (0, 6, 7.5), 1.2, 1)
    mast = Piece("mast", (0, 20, 0), tube("y", (0, -11, 0), 14, 1.4), [Piece("dish", (0, 3, 0), bowl)])
    return Piece("base", (0, 0, 0), plinth, [mast])


def walker() -> Piece:
    def leg(side: str, x: float) -> Piece:
        foot = Piece(f"{side}_foot", (0, -9, 0), box((0, -1, 1), (5, 2, 9), 0.6, -1))
        knee = tube("x", (-1.8, 0, 0), 3.6, 1.8)
        shin = Piece(f"{side}_shin", (0, -8, 0), box((0, -4.5, 0), (2, 9, 2.2), 1.4) + knee, [foot])
        hip = tube("x", (-2, 0, 0), 4, 2.6)
        return Piece(f"{side}_thigh", (x, 0, 0), box((0, -4, 0), (2.6, 8, 3), 1.3) + hip, [shin])

    flash = tube("z", (0, 0, 0), 3, 1, 0.1)
    flares = [Piece("left_flare", (8, 0, 12), flash), Piece("right_flare", (-8, 0, 12), flash)]
    guns = Piece("guns", (0, 4.5, 0), paired(box((8, 0, 0), (3.6, 4, 8)) + tube("z", (8, 0, 4), 8, 0.8)), flares)
    cabin = box((0, 2, 0), (8, 4, 8), 1.5) + box((0, 6.5, 0), (12, 5, 12), 0.65, -1) + box((0, 4, 6.5), (6, 2, 2))
    cabin += tube("y", (-3, 9, -4), 6, 0.25, sides=4)
    parts = [Piece("torso", (0, 2, 0), cabin, [guns]), leg("left", 5), leg("right", -5)]
    return Piece("pelvis", (0, 19, 0), box((0, 0, 0), (6, 4, 5)), parts)


def wreck() -> Piece:
    return Piece("base", (0, 0, 0), box((0, 3, 0), (22, 6, 28), 0.7, 2) + box((3, 7, -2), (9, 4, 10), 0.5, -3))


def heap() -> Piece:
    return Piece("base", (0, 0, 0), tube("y", (0, 0, 0), 3, 12, 5, 7) + box((5, 2, 6), (6, 4, 5), 0.4, 2))


class Output(bytearray):
    def add(self, data: bytes) -> int:
        """Where the data went."""
        self += data
        return len(self) - len(data)

    def add_rows(self, layout: str, rows: Sequence[Sequence[float]]) -> int:
        return self.add(b"".join(struct.pack(layout, *row) for row in rows))


def snapped(point: Sequence[float]) -> list[float]:
    return [round(part * GRID) / GRID for part in point]


def normal(face: Face) -> list[float]:
    first, second = ([b - a for a, b in zip(face[0], corner)] for corner in face[1:3])
    cross = [first[n - 2] * second[n - 1] - first[n - 1] * second[n - 2] for n in range(3)]
    return snapped([part / math.hypot(*cross) for part in cross])


def as_s3o(root: Piece) -> bytes:
    out = Output(52)

    def write(piece: Piece) -> int:
        children = [[write(child)] for child in piece.children]
        vertices: list[list[float]] = []
        triangles = []
        u = (PAINT_OF.get(piece.name.split("_")[-1], 0) + 0.5) / len(PAINTS)
        for face in piece.faces:
            first = len(vertices)
            triangles += [(first, first + corner - 1, first + corner) for corner in range(2, len(face))]
            vertices += [[*snapped(point), *normal(face), u, 0.5] for point in face]
        fields = [out.add(piece.name.encode() + b"\0"), len(children), out.add_rows("<i", children)]
        fields += [len(vertices), out.add_rows("<8f", vertices), 0, 0, 3 * len(triangles)]
        return out.add(struct.pack("<10i3f", *fields, out.add_rows("<3I", triangles), 0, *piece.offset))

    root_at, texture, second = write(root), out.add(TEXTURE.encode() + b"\0"), out.add(SECOND.encode() + b"\0")
    struct.pack_into("<12si5f4i", out, 0, b"Spring unit", 0, 22, 30, 0, 10, 0, root_at, 0, texture, second)
    return bytes(out)


def as_3do(root: Piece) -> bytes:
    out = Output()
    grey = 85

    def fixed(point: Point) -> list[int]:
        x, y, z = (int(part * 65536) for part in snapped(point))
        return [x, y, -z]

    def write(piece: Piece, *siblings: Piece) -> int:
        at = out.add(bytes(52))
        points = list(dict.fromkeys(point for face in piece.faces for point in face))
        # Negating z mirrors a face, so its corners are stored in reverse.
        starts = [out.add_rows("<H", [[points.index(point)] for point in reversed(face)]) for face in piece.faces]
        polygons = [(grey, len(face), 0, start, 0, 0, 0, 1) for face, start in zip(piece.faces, starts)]
        fields = [1, len(points), len(polygons), -1, *fixed(piece.offset), out.add(piece.name.encode() + b"\0"), 0]
        fields += [out.add_rows("<3i", list(map(fixed, points))), out.add_rows("<8i", polygons)]
        links = [write(*others) if others else 0 for others in (siblings, piece.children)]
        struct.pack_into("<13i", out, at, *fields, *links)
        return at

    write(root)
    return bytes(out)


def texture(paints: Sequence[tuple[int, int, int, int]]) -> bytes:
    """Returns a picture of one row, with a point for each paint."""
    points = [bytes((blue, green, red, alpha)) for red, green, blue, alpha in paints]
    return struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, len(paints), 1, 32, 8) + b"".join(points)


def models() -> dict[str, bytes]:
    modern = {f"{make.__name__}.s3o": as_s3o(make()) for make in (tank, builder, walker)}
    return modern | {f"{make.__name__}.3do": as_3do(make()) for make in (radar, wreck, heap)}


if __name__ == "__main__":
    for name, data in models().items():
        (FOLDER / name).write_bytes(data)
    (FOLDER.parent / "unittextures").mkdir(exist_ok=True)
    (FOLDER.parent / "unittextures" / TEXTURE).write_bytes(texture(PAINTS))
    (FOLDER.parent / "unittextures" / SECOND).write_bytes(texture([(0, 0, 0, 255)]))
