"""This module reads glTF models as Recoil does: the scene is the root piece, and z is up."""

from __future__ import annotations

import json
from binascii import a2b_base64
from struct import calcsize, unpack_from

from cobkit.base.geometry import NO_ROTATION, ORIGIN, Point, multiply
from cobkit.base.light_typing import Any
from cobkit.game.models import scenes
from cobkit.game.models.pieces import ModelError, ModelPiece
from cobkit.game.models.reading import EMIT_VERTICES, ModelBytes, point

_GLB_TEXT_AT = 20
_CHUNK_HEADER = 8
_TRIANGLES = 4
_COMPONENTS = {5120: "b", 5121: "B", 5122: "h", 5123: "H", 5125: "I", 5126: "f"}
_WHOLES = {5121: 0xFF, 5123: 0xFFFF}


def read_gltf(data: bytes, geometry: bool, metadata: dict[Any, Any]) -> list[ModelPiece]:
    """Returns the pieces of a .gltf or .glb file, with their meshes if `geometry` is asked for."""
    text, binary = data, b""
    if data.startswith(b"glTF"):
        end = _GLB_TEXT_AT + int.from_bytes(data[12:16], "little")
        text, binary = data[_GLB_TEXT_AT:end], data[end + _CHUNK_HEADER :]
    scenes.check_size(text, b"{[,")
    try:
        return _GltfReader(json.loads(text), binary, geometry).read_scene(metadata)
    except json.JSONDecodeError as error:
        raise ModelError(f"line {error.lineno}: {error.msg}") from None
    except scenes.DAMAGE:
        raise ModelError("it has no well-formed scene") from None


class _GltfReader:
    def __init__(self, document: dict[str, Any], binary: bytes, geometry: bool) -> None:
        self._document = document
        self._binary = binary
        self._geometry = geometry
        self._buffers: dict[int, bytes] = {}
        self._counter = ModelBytes(b"")

    def read_scene(self, metadata: dict[Any, Any]) -> list[ModelPiece]:
        scene = self._document["scenes"][self._document.get("scene", 0)]
        extras = scene["extras"] if isinstance(scene.get("extras"), dict) else {}
        options = {key.lower(): value for key, value in extras.items()} | metadata
        rotation = multiply(scenes.HALF_TURN, scenes.Z_UP) if options.get("s3ocompat") is True else scenes.Z_UP
        textures = tuple([options[key] for key in ("tex1", "tex2") if isinstance(options.get(key), str)])
        root = ModelPiece(str(scene.get("name", "")), -1, ORIGIN, rotation=rotation, textures=textures)
        return scenes.flatten(root, self._unskinned(scene["nodes"]), self._read_node)

    def _unskinned(self, numbers: list[int]) -> list[int]:
        """A skinned mesh is shared out among its bones, and is no piece."""
        return [number for number in numbers if "skin" not in self._document["nodes"][number]]

    def _read_node(self, number: int) -> tuple[ModelPiece, list[int]]:
        node = self._document["nodes"][number]
        name = str(node.get("name", ""))
        if "matrix" in node:
            piece = scenes.placed_by_columns(name, [point(node["matrix"][at : at + 3]) for at in (0, 4, 8, 12)])
        else:
            offset, rotation = node.get("translation", ORIGIN), node.get("rotation", NO_ROTATION)
            piece = scenes.placed(name, offset, rotation, node.get("scale", [1])[0])
        if "mesh" in node:
            piece = self._with_mesh(piece, self._document["meshes"][node["mesh"]]["primitives"])
        return piece, self._unskinned(node.get("children", []))

    def _with_mesh(self, piece: ModelPiece, primitives: list[dict[str, Any]]) -> ModelPiece:
        vertices: list[Point] = []
        polygons: list[list[int]] = []
        uvs: list[tuple[float, float]] = []
        count = 0
        self._counter.count(len(primitives))
        for primitive in primitives:
            if "POSITION" not in primitive["attributes"]:
                continue
            positions = self._document["accessors"][primitive["attributes"]["POSITION"]]
            own = max(0, int(positions["count"]))
            vertices += map(point, self._rows(positions, 3, own if self._geometry else min(own, EMIT_VERTICES)))
            if self._geometry and primitive.get("mode", _TRIANGLES) == _TRIANGLES:
                indices = self._indices(primitive, own)
                polygons += [[count + index for index in indices[at : at + 3]] for at in range(0, len(indices), 3)]
            if self._geometry:
                uvs += self._uvs(primitive["attributes"], own)
            count += own
        return scenes.with_mesh(piece._replace(uvs=tuple(uvs)), vertices, count, polygons if self._geometry else None)

    def _uvs(self, attributes: dict[str, int], count: int) -> list[tuple[float, float]]:
        """glTF counts from the top of a texture, and may give fractions as integers."""
        if "TEXCOORD_0" not in attributes:
            return [(0.0, 0.0)] * count
        accessor = self._document["accessors"][attributes["TEXCOORD_0"]]
        whole = _WHOLES.get(accessor.get("componentType"), 1)
        return [(u / whole, 1 - v / whole) for u, v in self._rows(accessor, 2, count)]

    def _indices(self, primitive: dict[str, Any], vertex_count: int) -> list[int]:
        if "indices" not in primitive:
            return list(range(vertex_count))
        accessor = self._document["accessors"][primitive["indices"]]
        return [int(index) for (index,) in self._rows(accessor, 1, max(0, int(accessor["count"])))]

    def _rows(self, accessor: dict[str, Any], width: int, count: int) -> list[tuple[Any, ...]]:
        """Data that is not in the file itself reads as zeros."""
        self._counter.count(count)
        view = self._document["bufferViews"][accessor["bufferView"]] if "bufferView" in accessor else None
        data = self._buffer(view["buffer"]) if view else b""
        if not view or not data:
            return [(0,) * width] * count
        layout = f"<{width}{_COMPONENTS[accessor['componentType']]}"
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        stride = view.get("byteStride", calcsize(layout))
        if start < 0 or stride < 0 or start + stride * (count - 1) + calcsize(layout) > len(data):
            raise ModelError("a mesh lies outside its buffer")
        return [unpack_from(layout, data, start + stride * row) for row in range(count)]

    def _buffer(self, number: int) -> bytes:
        if number not in self._buffers:
            uri = self._document["buffers"][number].get("uri")
            self._buffers[number] = self._binary if uri is None else a2b_base64(uri.partition(";base64,")[2])
        return self._buffers[number]
