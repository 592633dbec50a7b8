"""This module writes a recorded run as glTF 2.0: a node for each piece, and one animation."""

from __future__ import annotations

import json
import struct
from array import array
from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from cobkit import __version__
from cobkit.base.diagnostics import printable
from cobkit.sim.export.clips import Clip, clips_of
from cobkit.vm.joints import Joint
from cobkit.vm.unit import UnitState

_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_LARGEST = 1e30
_MATERIAL = {"pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.65, 0.7, 1], "metallicFactor": 0}, "doubleSided": True}

Keys = list[tuple[int, tuple[float, ...]]]


def gltf_of(machine: UnitState, is_binary: bool) -> bytes:
    """Returns the bytes of a .glb file, or else of a .gltf file."""
    writer = _GltfWriter(machine)
    document, data = writer.document(), bytes(writer.data)
    if data:
        source = {} if is_binary else {"uri": "data:application/octet-stream;base64," + b64encode(data).decode()}
        document["buffers"] = [{"byteLength": len(data), **source}]
    text = json.dumps(document, separators=(",", ":")).encode()
    if not is_binary:
        return text + b"\n"
    chunks = [(b"JSON", text + b" " * (-len(text) % 4)), *([(b"BIN\0", data)] if data else [])]
    body = b"".join(struct.pack("<I", len(content)) + kind + content for kind, content in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


class _GltfWriter:
    def __init__(self, machine: UnitState) -> None:
        self._machine = machine
        self.data = bytearray()
        self._nodes: list[dict[str, Any]] = [{"name": printable(joint.name)} for joint in machine.pieces.joints]
        self._lists: dict[str, list[Any]] = {name: [] for name in ("meshes", "accessors", "bufferViews")}
        self._animation: dict[str, list[Any]] = {"channels": [], "samplers": []}

    def document(self) -> dict[str, Any]:
        roots: list[int] = []
        for number, (joint, clip) in enumerate(zip(self._machine.pieces.joints, clips_of(self._machine))):
            (self._nodes[joint.parent].setdefault("children", []) if joint.parent >= 0 else roots).append(number)
            self._add_joint(number, joint, clip)
        parts = {
            **self._lists,
            "nodes": self._nodes,
            "scenes": [{"nodes": roots}] if roots else [],
            "materials": [_MATERIAL] if self._lists["meshes"] else [],
            "animations": [{"name": "run", **self._animation}] if self._animation["channels"] else [],
        }
        head = {"asset": {"version": "2.0", "generator": f"cobkit {__version__}"}, **({"scene": 0} if roots else {})}
        return head | {name: items for name, items in parts.items() if items}

    def _add_joint(self, number: int, joint: Joint, clip: Clip) -> None:
        self._animate(number, "translation", [(tick, pose.translation) for tick, pose in clip])
        self._animate(number, "rotation", [(tick, pose.rotation) for tick, pose in clip])
        self._animate(number, "scale", [(tick, (pose.scale,) * 3) for tick, pose in clip])
        if joint.triangles:
            primitive = {
                "attributes": {"POSITION": self._accessor(joint.vertices, _VERTEX_BUFFER)},
                "indices": self._accessor([(n,) for triangle in joint.triangles for n in triangle], _INDEX_BUFFER),
                "material": 0,
            }
            # glTF has no visibility. The mesh shrinks to nothing on a node of its own, so that the children stay.
            self._nodes.append({"name": f"{printable(joint.name)}.mesh", "mesh": len(self._lists["meshes"])})
            self._lists["meshes"].append({"name": printable(joint.name), "primitives": [primitive]})
            self._nodes[number].setdefault("children", []).append(len(self._nodes) - 1)
            self._animate(len(self._nodes) - 1, "scale", [(tick, (float(pose.is_visible),) * 3) for tick, pose in clip])

    def _animate(self, node: int, path: str, keys: Keys) -> None:
        """In steps, so that each tick shows exactly what the engine computed."""
        keys = [next(run) for _, run in groupby(keys, lambda key: key[1])]
        self._nodes[node][path] = keys[0][1]
        if len(keys) > 1:
            samplers = self._animation["samplers"]
            self._animation["channels"].append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            times = self._accessor([(tick / self._machine.semantics.tick_rate,) for tick, _ in keys])
            samplers.append({"input": times, "output": self._accessor([v for _, v in keys]), "interpolation": "STEP"})

    def _accessor(self, rows: Sequence[Sequence[Any]], target: int = 0) -> int:
        width = len(rows[0])
        code, component = ("I", _UNSIGNED_INT) if target == _INDEX_BUFFER else ("f", _FLOAT)
        # Through an array, so that the bounds are those of the stored numbers.
        numbers = array(code, [max(-_LARGEST, min(number, _LARGEST)) for row in rows for number in row])
        data = struct.pack(f"<{len(numbers)}{code}", *numbers)
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self._lists["bufferViews"].append(view | ({"target": target} if target else {}))
        self.data += data
        self._lists["accessors"].append(
            {
                "bufferView": len(self._lists["bufferViews"]) - 1,
                "componentType": component,
                "count": len(rows),
                "type": _TYPES[width],
                "min": [min(numbers[column::width]) for column in range(width)],
                "max": [max(numbers[column::width]) for column in range(width)],
            }
        )
        return len(self._lists["accessors"]) - 1
