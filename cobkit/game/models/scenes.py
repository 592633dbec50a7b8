"""The node trees of glTF and COLLADA files: names and offsets, without meshes."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from cobkit.game.models.pieces import MODEL_ITEMS, MODEL_PIECES, ModelError, ModelPiece, point, visit

_GLB_TEXT_AT = 20
_ORIGIN = (0.0, 0.0, 0.0)

_Node = tuple[str, Sequence[Any], Sequence[Any]]
"""Its name, offset and children."""


def read_gltf(data: bytes, geometry: bool) -> list[ModelPiece]:
    if data.startswith(b"glTF"):
        data = data[_GLB_TEXT_AT : _GLB_TEXT_AT + int.from_bytes(data[12:16], "little")]

    _check_size(data, b"{[,")

    def describe(number: int) -> _Node:
        node = document["nodes"][number]
        offset = node["matrix"][12:15] if "matrix" in node else node.get("translation", _ORIGIN)
        return node.get("name", ""), offset, unskinned(node.get("children", []))

    def unskinned(numbers: list[int]) -> list[int]:
        """A skinned mesh is shared out among its bones, and is no piece."""
        return [number for number in numbers if "skin" not in document["nodes"][number]]

    try:
        document = json.loads(data)
        scene = document["scenes"][document.get("scene", 0)]
        return _tree(scene.get("name", ""), unskinned(scene["nodes"]), describe)
    except json.JSONDecodeError as error:
        raise ModelError(f"line {error.lineno}: {error.msg}") from None
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise ModelError("it has no well-formed scene") from None


def read_dae(data: bytes, geometry: bool) -> list[ModelPiece]:
    from xml.etree.ElementTree import ParseError, fromstring

    def describe(number: int) -> _Node:
        node = nodes[number]
        matrix = node.findtext("{*}matrix", "").split()
        offset = matrix[3:12:4] or node.findtext("{*}translate", "").split() or _ORIGIN
        return _dae_name(node), offset, children(node)

    def children(node: Any) -> range:
        start = len(nodes)
        nodes.extend(node.findall("{*}node"))
        return range(start, len(nodes))

    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise ModelError("it declares XML entities")
    _check_size(data, b"<=")
    nodes: list[Any] = []
    try:
        document = fromstring(data)
        scenes = document.findall("{*}library_visual_scenes/{*}visual_scene")
        shown = [link.get("url", "")[1:] for link in document.findall("{*}scene/{*}instance_visual_scene")][:1]
        scene = next((scene for scene in scenes if scene.get("id") in shown), scenes[0])
        return _tree(_dae_name(scene), children(scene), describe)
    except ParseError as error:
        raise ModelError(str(error)) from None
    except (LookupError, ValueError):
        raise ModelError("it has no well-formed scene") from None


def _check_size(data: bytes, marks: bytes) -> None:
    """Before parsing, since each mark becomes an object."""
    if sum(map(data.count, marks)) > MODEL_ITEMS:
        raise ModelError(f"it has more than the limit of {MODEL_ITEMS:,} elements")


def _dae_name(node: Any) -> str:
    """The engine's importer goes by the id, which is unique, and not by the name."""
    return str(node.get("id") or node.get("sid") or node.get("name", ""))


def _tree(scene: str, tops: Sequence[int], describe: Callable[[int], _Node]) -> list[ModelPiece]:
    """The scene itself is the root piece."""
    pieces = [ModelPiece(str(scene), -1, _ORIGIN)]
    visited: set[int] = set()
    pending = [(top, 0) for top in reversed(tops)]
    while pending:
        number, parent = pending.pop()
        visit(visited, number)
        name, offset, children = describe(number)
        pending += [(child, len(pieces)) for child in reversed(children[: MODEL_PIECES + 1])]
        pieces.append(ModelPiece(str(name), parent, point([float(part) for part in offset])))
    return pieces
