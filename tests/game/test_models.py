import json
import runpy
import struct

import pytest
from helpers import EXAMPLE
from hypothesis import given
from hypothesis import strategies as st

from cobkit import CobkitError
from cobkit.fs.files import Files
from cobkit.game.models import read_model, reading

MAKER = runpy.run_path(str(EXAMPLE.parent / "make_models.py"))
Piece = MAKER["Piece"]
SQUARE = [(0, 0, 0), (0, 0, 2), (2, 0, 2), (2, 0, 0)]
TREE = Piece(
    "base", (0, 1, 0), [SQUARE], [Piece("Arm", (1.5, 2, 3), [], [Piece("tip", (0, 0, 4))]), Piece("leg", (-1, 0, 0))]
)
BYTES = {".3do": MAKER["as_3do"](TREE), ".s3o": MAKER["as_s3o"](TREE)}
GLTF = {
    "scene": 1,
    "scenes": [{"nodes": []}, {"name": "Scene", "nodes": [2, 3]}],
    "nodes": [
        {"name": "gun", "translation": [1, 2, 3]},
        {"name": "flare", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 4, 5, 6, 1]},
        {"name": "base", "children": [0, 1]},
        {"name": "cloth", "skin": 0},
    ],
}
DAE = """<COLLADA xmlns="urn:collada"><library_visual_scenes><visual_scene id="Scene">
<node id="base" name="Base of it"><node id="gun"><translate>1 2 3</translate></node>
<node id="flare"><matrix>1 0 0 4 0 1 0 5 0 0 1 6 0 0 0 1</matrix></node></node>
</visual_scene></library_visual_scenes></COLLADA>"""


class OneFile(Files):
    def __init__(self, data):
        super().__init__()
        self.data = data

    def read(self, path, limit=0):
        return self.data


def read(suffix, data, geometry=True):
    return read_model("model" + suffix, OneFile(bytes(data)), geometry).pieces


def glb(document):
    text = json.dumps(document).encode()
    return struct.pack("<4s3I4s", b"glTF", 2, 0, len(text), b"JSON") + text + b"\4\0\0\0BIN\0data"


def patched(data, offset, *words):
    data = bytearray(data)
    struct.pack_into(f"<{len(words)}i", data, offset, *words)
    return data


@pytest.mark.parametrize("suffix", BYTES)
@pytest.mark.parametrize("geometry", [True, False])
def test_pieces_come_depth_first_in_world_units(suffix, geometry):
    assert [piece[:3] for piece in read(suffix.upper(), BYTES[suffix], geometry)] == [
        ("base", -1, (0, 1, 0)),
        ("Arm", 0, (1.5, 2, 3)),
        ("tip", 1, (0, 0, 4)),
        ("leg", 0, (-1, 0, 0)),
    ]


@pytest.mark.parametrize("suffix", BYTES)
def test_polygons_become_triangles_that_face_outward(suffix):
    base = read(suffix, BYTES[suffix])[0]
    assert sorted(base.vertices) == sorted(SQUARE)
    assert [MAKER["normal"]([base.vertices[n] for n in triangle]) for triangle in base.triangles] == [[0, 1, 0]] * 2


def test_a_3do_stores_z_negated_and_its_selection_plate_is_not_drawn():
    data = patched(BYTES[".3do"], 12, 0, 65536, 0, 2 * 65536)
    base = read(".3do", data)[0]
    assert (base.offset, base.triangles) == ((1, 0, -2), ())


def test_a_polygon_with_missing_vertices_is_dropped():
    assert read(".3do", patched(BYTES[".3do"], 4, 0))[0][3:5] == ((), ())


@pytest.mark.parametrize(
    ("kind", "indices", "triangles"),
    [(1, [0, 1, 2, 3, -1, 0], ((0, 1, 2), (3, 2, 1))), (2, [0, 1, 2, 3, 0, 0], ((0, 1, 2), (0, 2, 3)))],
)
def test_s3o_strips_and_quads(kind, indices, triangles):
    data = BYTES[".s3o"]
    (root,) = struct.unpack_from("<i", data, 36)
    (indices_at,) = struct.unpack_from("<i", data, root + 32)
    assert read(".s3o", patched(patched(data, root + 24, kind), indices_at, *indices))[0].triangles == triangles


@pytest.mark.parametrize(
    ("suffix", "data"), [(".gltf", json.dumps(GLTF).encode()), (".glb", glb(GLTF)), (".dae", DAE.encode())]
)
def test_scenes_give_their_nodes(suffix, data):
    assert [piece[:3] for piece in read(suffix, data)] == [
        ("Scene", -1, (0, 0, 0)),
        ("base", 0, (0, 0, 0)),
        ("gun", 1, (1, 2, 3)),
        ("flare", 1, (4, 5, 6)),
    ]


def chain(length):
    links = [52 * (n + 1) for n in range(length - 1)] + [0]
    return b"".join(struct.pack("<13i", 1, 0, 0, -1, 0, 0, 0, 4, 0, 0, 0, 0, link) for link in links)


def test_a_deep_model_needs_no_recursion():
    assert read(".3do", chain(reading.MODEL_PIECES))[-1].parent == reading.MODEL_PIECES - 2


@pytest.mark.parametrize(
    ("suffix", "data", "cause"),
    [
        (".3do", b"", "outside the file"),
        (".3do", patched(chain(2), 100, 52), "stands twice"),
        (".3do", chain(reading.MODEL_PIECES + 1), "limit of 16,384 pieces"),
        (".3do", patched(BYTES[".3do"], 4, 2**31 - 1), "a vertex list"),
        (".3do", patched(BYTES[".3do"], 28, -5), "has no end"),
        (".3do", BYTES[".s3o"], "holds an .s3o"),
        (".s3o", BYTES[".3do"], "Spring unit"),
        (".gltf", b"{\n oops", "line 2"),
        (".gltf", b"[" * 100_000, "no well-formed scene"),
        (".glb", glb({"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}), "stands twice"),
        (".dae", b'<!DOCTYPE x [<!ENTITY a "b">]><x/>', "entities"),
        (".dae", b"<a/>" * 2_000_001, "1,000,000 elements"),
        (".dae", b"<COLLADA>", "line 1"),
        (".obj", b"", "known kinds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_refused_with_its_cause(suffix, data, cause):
    with pytest.raises(CobkitError, match=cause):
        read(suffix, data)


def test_shared_geometry_counts_each_time(monkeypatch):
    monkeypatch.setattr(reading, "MODEL_ITEMS", 8)
    with pytest.raises(CobkitError, match="vertices, polygons and indices"):
        read(".3do", BYTES[".3do"])


@pytest.mark.parametrize(
    ("suffix", "data"), [*BYTES.items(), (".glb", glb(GLTF)), (".dae", DAE.encode())], ids=range(4)
)
@given(changes=st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_mutated_model_is_sound_or_refused(suffix, data, changes):
    data = bytearray(data)
    for at, byte in changes:
        data[at % len(data)] = byte
    try:
        found = read(suffix, data)
    except CobkitError as error:
        assert "model" in str(error)
        return
    for number, piece in enumerate(found):
        assert -1 <= piece.parent < number
        assert all(0 <= index < len(piece.vertices) for triangle in piece.triangles for index in triangle)
