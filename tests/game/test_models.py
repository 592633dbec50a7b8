import base64
import json
import runpy
import struct

import pytest
from helpers import EXAMPLE
from hypothesis import given
from hypothesis import strategies as st

from cobkit import CobkitError
from cobkit.base.geometry import from_axes, from_euler, rotate
from cobkit.fs.files import Files
from cobkit.game.models import read_model, reading
from cobkit.game.piece_report import describe_pieces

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


def rest(model, name):
    """Returns where a piece emits from, and in which direction."""
    report = describe_pieces(model, None)[model.find_piece(name)]
    return [*report.emit_position, *report.emit_direction]


@pytest.mark.parametrize("suffix", BYTES)
def test_the_emitter_is_known_without_the_geometry(suffix):
    full, bare = read(suffix, BYTES[suffix]), read(suffix, BYTES[suffix], geometry=False)
    first, second = full[0].vertices[:2]
    assert (full[0].emit_position, full[0].emit_direction) == (first, tuple(b - a for a, b in zip(first, second)))
    assert (full[1].vertex_count, full[1].emit_position, full[1].emit_direction) == (0, (0, 0, 0), (0, 0, 1))
    assert [piece._replace(vertices=(), triangles=(), textures=(), uvs=(), faces=()) for piece in full] == list(bare)


def test_a_single_vertex_is_the_direction():
    base = read(".3do", patched(MAKER["as_3do"](Piece("base", (0, 0, 0), [SQUARE[::-1]])), 4, 1))[0]
    assert (base.emit_position, base.emit_direction) == ((0, 0, 0), base.vertices[0])


@pytest.mark.parametrize(("side", "height", "triangles"), [(30, 0, 0), (29, 0, 2), (30, 1, 2)])
def test_a_3do_base_plate_is_not_drawn_even_if_it_is_not_marked(side, height, triangles):
    plate = [(0, height, 0), (side, height, 0), (side, height, side), (0, height, side)]
    assert len(read(".3do", MAKER["as_3do"](Piece("base", (0, 0, 0), [plate])))[0].triangles) == triangles


@pytest.mark.parametrize(("suffix", "bound"), [(".s3o", 2), (".3do", 1)])
def test_of_two_pieces_that_differ_in_case_the_lower_one_is_bound(suffix, bound):
    tree = Piece("base", (0, 0, 0), [], [Piece("Gun", (0, 0, 0)), Piece("gun", (0, 0, 0))])
    model = read_model("m" + suffix, OneFile(MAKER["as_" + suffix[1:]](tree)))
    assert (model.find_piece("GUN"), model.namesakes("gun"), model.find_piece("x")) == (bound, [1, 2], None)


def scene(**extras):
    """The base is turned a quarter about z, which is up, and is twice its size. Its child has one triangle."""
    points = base64.b64encode(struct.pack("<9f", 0, 0, 1, 1, 0, 1, 0, 1, 0)).decode()
    return {
        "scenes": [{"nodes": [0], "extras": extras}],
        "nodes": [
            {"name": "base", "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "scale": [2, 2, 2], "children": [1]},
            {"name": "gun", "translation": [1, 2, 3], "mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3}],
        "bufferViews": [{"buffer": 0}],
        "buffers": [{"uri": "data:application/octet-stream;base64," + points}],
    }


@pytest.mark.parametrize(
    ("extras", "lua", "wanted"),
    [
        ({}, "return {}", [-4, 8, -2, 0, 0, -1]),
        ({"S3OCompat": True}, "", [4, 8, 2, 0, 0, 1]),
        ({}, "return {s3oCompat = true}", [4, 8, 2, 0, 0, 1]),
    ],
)
def test_gltf_has_z_up_and_its_nodes_turn_and_scale(write, extras, lua, wanted):
    write("m.gltf", json.dumps(scene(**extras)))
    write("m.gltf.lua", lua)
    assert rest(read_model("m.gltf"), "gun") == rest(read_model("m.gltf", geometry=False), "gun")
    assert rest(read_model("m.gltf"), "gun") == pytest.approx(wanted)
    assert read_model("m.gltf").pieces[2].triangles == ((0, 1, 2),)


@given(st.tuples(*[st.floats(-3.14, 3.14)] * 3))
def test_a_matrix_gives_the_same_turn_as_its_quaternion(angles):
    turn = from_euler(*angles)
    axes = [rotate(axis, turn) for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))]
    assert rotate((1, 2, 3), from_axes(axes)) == pytest.approx(rotate((1, 2, 3), turn), abs=1e-6)


TURNED_DAE = """<COLLADA xmlns="urn:collada"><asset><unit meter="2"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array>0 0 1 3 0 0 0 5 0</float_array></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles><input semantic="VERTEX" source="#v" offset="0"/><p>2 0 1</p></triangles></mesh></geometry>
</library_geometries><library_visual_scenes><visual_scene id="Scene"><node id="base"><translate>1 2 3</translate>
<rotate>0 0 1 30</rotate><rotate>1 0 0 50</rotate><scale>1.5 1.5 1.5</scale><instance_geometry url="#g"/>
<node id="gun"><translate>4 5 6</translate><node id="tip" name="flare"><translate>0 0 7</translate></node></node>
</node></visual_scene></library_visual_scenes></COLLADA>"""


@pytest.mark.parametrize(
    ("lua", "name", "wanted"),
    [
        ("", "base", [-2.821, 17.491, -12.35, 0.39, -0.625, 0.676]),
        ("", "tip", [22.509, 42.559, 7.523, 0.383, 0.643, 0.663]),
        (
            "return {pieces = {gun = {offsetx = 9, rotate = {20, 40, 60}}}}",
            "tip",
            [46.539, 33.276, -6.224, 0.909, 0.201, 0.366],
        ),
        ("return {nodenamesfromids = true}", "flare", [22.509, 42.559, 7.523, 0.383, 0.643, 0.663]),
    ],
)
def test_a_dae_lies_where_spring_106_puts_it(write, lua, name, wanted):
    write("m.dae", TURNED_DAE)
    write("m.lua", lua)
    assert rest(read_model("m.dae"), name) == pytest.approx(wanted, abs=0.002)


def test_the_lua_file_of_a_dae_may_hang_a_piece_elsewhere(write):
    write("m.dae", TURNED_DAE)
    write("m.lua", "return {pieces = {tip = {parent = 'base'}}}")
    assert [piece.parent for piece in read_model("m.dae").pieces] == [-1, 0, 1, 1]
    write("m.lua", "return {pieces = {tip = {base = {}}}}")
    with pytest.raises(CobkitError, match="from itself"):
        read_model("m.dae")


@pytest.mark.parametrize(
    ("suffix", "data"), [(".gltf", json.dumps(scene()).encode()), (".dae", TURNED_DAE.encode())], ids=range(2)
)
@given(changes=st.lists(st.tuples(st.integers(0, 10_000), st.sampled_from(b"0123456789-e ")), min_size=1, max_size=3))
def test_a_scene_with_wrong_numbers_is_sound_or_refused(suffix, data, changes):
    data, digits = bytearray(data), [at for at, byte in enumerate(data) if chr(byte).isdigit()]
    for at, byte in changes:
        data[digits[at % len(digits)]] = byte
    try:
        found = read(suffix, data)
    except CobkitError as error:
        assert "model" in str(error)
        return
    assert all(0 <= index < len(piece.vertices) for piece in found for corners in piece.triangles for index in corners)
