"""This module reads COLLADA models as the engine's importer does: the scene is the root piece."""

from __future__ import annotations

from itertools import accumulate, chain, pairwise
from math import radians
from xml.etree.ElementTree import Element, ParseError, fromstring

from cobkit.base.geometry import NO_ROTATION, ORIGIN, Point, about_axis, add, multiply, rotate, scaled
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.game.models import scenes
from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.reading import EMIT_VERTICES, ModelBytes, point

_AXES: list[Point] = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]
_UP_AXES = {"Z_UP": scenes.Z_UP, "X_UP": about_axis(_AXES[2], radians(90))}


class _Mesh(NamedTuple):
    """Without geometry, a mesh has no faces, and only the points that make its emitter. Its counts are whole."""

    points: list[Point]
    faces: list[list[int]]
    point_count: int
    face_count: int


def read_dae(data: bytes, geometry: bool, metadata: dict[Any, Any]) -> list[ModelPiece]:
    """Returns the pieces of a .dae file, with their meshes if `geometry` is asked for."""
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise ModelError("it declares XML entities")
    scenes.check_size(data, b"<=")
    try:
        return _ColladaReader(fromstring(data), geometry, metadata).read_scene()
    except ParseError as error:
        raise ModelError(str(error)) from None
    except scenes.DAMAGE:
        raise ModelError("it has no well-formed scene") from None


class _ColladaReader:
    def __init__(self, document: Element, geometry: bool, metadata: dict[Any, Any]) -> None:
        self._document = document
        self._geometry = geometry
        self._metadata = metadata
        self._nodes: list[Element] = []
        self._meshes: dict[str, _Mesh] = {}
        self._geometries = {f"#{one.get('id')}": one for one in document.findall("{*}library_geometries/{*}geometry")}
        self._counter = ModelBytes(b"")

    def read_scene(self) -> list[ModelPiece]:
        document, metadata = self._document, self._metadata
        found = document.findall("{*}library_visual_scenes/{*}visual_scene")
        shown = [link.get("url", "")[1:] for link in document.findall("{*}scene/{*}instance_visual_scene")][:1]
        scene = next((scene for scene in found if scene.get("id") in shown), found[0])
        rotation = _UP_AXES.get(document.findtext("{*}asset/{*}up_axis", "").strip(), NO_ROTATION)
        if metadata.get("s3ocompat") is True:
            rotation = multiply(scenes.HALF_TURN, rotation)
        unit = document.find("{*}asset/{*}unit")
        root = scenes.placed(_name(scene), ORIGIN, rotation, 1.0 if unit is None else float(unit.get("meter", 1)))
        textures = tuple([metadata[key] for key in ("tex1", "tex2") if isinstance(metadata.get(key), str)])
        return scenes.flatten(root._replace(textures=textures), self._children(scene), self._read_node)

    def _children(self, node: Element) -> range:
        start = len(self._nodes)
        self._nodes += node.findall("{*}node")
        return range(start, len(self._nodes))

    def _read_node(self, number: int) -> tuple[ModelPiece, range]:
        node = self._nodes[number]
        name = node.get("name") if self._metadata.get("nodenamesfromids") is True else None
        piece = scenes.placed_by_columns(name or _name(node), _columns(node))
        vertices: list[Point] = []
        polygons: list[list[int]] = []
        count = 0
        for instance in node.findall("{*}instance_geometry"):
            mesh = self._mesh(instance.get("url", ""))
            self._counter.count(mesh.point_count + mesh.face_count)
            polygons += [[count + index for index in face] for face in mesh.faces]
            vertices += mesh.points
            count += mesh.point_count
        piece = scenes.with_mesh(piece, vertices, count, polygons if self._geometry else None)
        return piece, self._children(node)

    def _mesh(self, url: str) -> _Mesh:
        if url not in self._meshes:
            mesh = self._geometries[url].find("{*}mesh") if url in self._geometries else None
            self._meshes[url] = _Mesh([], [], 0, 0) if mesh is None else self._read_mesh(mesh)
        return self._meshes[url]

    def _read_mesh(self, mesh: Element) -> _Mesh:
        """The importer numbers the vertices in the order in which the faces use them."""
        source = mesh.findall("{*}vertices/{*}input[@semantic='POSITION']")[0].get("source", "")[1:]
        arrays = [one.findtext("{*}float_array", "") for one in mesh.findall("{*}source") if one.get("id") == source]
        coordinates = self._words(arrays[0])
        primitives = [self._faces(primitive) for primitive in mesh]
        words = dict.fromkeys(chain.from_iterable(corners for corners, _ in primitives))
        used = list(dict.fromkeys(map(int, words)))
        wanted = used if self._geometry else used[:EMIT_VERTICES]
        points = [point([float(word) for word in coordinates[3 * at : 3 * at + 3]]) for at in wanted]
        numbers = {at: number for number, at in enumerate(wanted)}
        faces = [
            [numbers[int(word)] for word in corners[start:end]]
            for corners, sizes in (primitives if self._geometry else ())
            for start, end in pairwise(accumulate(sizes, initial=0))
        ]
        return _Mesh(points, faces, len(used), sum([len(sizes) for _, sizes in primitives]))

    def _faces(self, primitive: Element) -> tuple[list[str], list[int]]:
        """Returns the corners of all the faces in a row, and how many each face has."""
        offsets = [(one.get("semantic"), int(one.get("offset", 0))) for one in primitive.findall("{*}input")]
        if "VERTEX" not in dict(offsets):
            return [], []
        start, stride = dict(offsets)["VERTEX"], 1 + max(offset for _, offset in offsets)
        lists = [self._words(p.text or "")[start::stride] for p in primitive.findall("{*}p")]
        corners = list(chain.from_iterable(lists))
        kind = primitive.tag.rpartition("}")[2]
        if kind not in ("triangles", "polylist", "lines"):
            return corners, list(map(len, lists))
        usual = 2 if kind == "lines" else 3
        counts = self._words(primitive.findtext("{*}vcount", ""))
        size_of = {word: max(int(word), 0) for word in set(counts)}
        sizes = [size_of[word] for word in counts] or [usual] * (len(corners) // usual)
        return corners[: sum(sizes)], sizes

    def _words(self, text: str) -> list[str]:
        # A vertex has three numbers, and a corner has up to as many indices as its face has inputs.
        self._counter.count(len(text) // 16)
        return text.split()


def _name(node: Element) -> str:
    """The importer goes by the id, which is unique, and not by the name."""
    return node.get("id") or node.get("sid") or node.get("name", "")


def _columns(node: Element) -> list[Point]:
    """Returns the columns of the matrix that all of a node's transforms make together."""
    columns = [*_AXES, ORIGIN]
    for element in node:
        kind = element.tag.rpartition("}")[2]
        if kind in ("matrix", "translate", "rotate", "scale"):
            *axes, offset = _columns_of(kind, [float(word) for word in (element.text or "").split()])
            columns = [*[_turned(axis, columns) for axis in axes], add(_turned(offset, columns), columns[3])]
    return columns


def _columns_of(kind: str, values: list[float]) -> list[Point]:
    if kind == "matrix":
        return [point(values[column:12:4]) for column in range(4)]
    if kind == "translate":
        return [*_AXES, point(values)]
    if kind == "rotate":
        rotation = about_axis(point(values[:3]), radians(values[3]))
        return [*[rotate(axis, rotation) for axis in _AXES], ORIGIN]
    return [*[scaled(axis, factor) for axis, factor in zip(_AXES, point(values))], ORIGIN]


def _turned(vector: Point, columns: list[Point]) -> Point:
    return add(add(scaled(columns[0], vector[0]), scaled(columns[1], vector[1])), scaled(columns[2], vector[2]))
