"""Meshes and textures, as the page gets them."""

import base64
import io
import json
import struct

import pytest
from cobkit.generated.semantics import SEMANTICS
from helpers import EXAMPLE
from PIL import Image

from cobkit.fs.files import Files
from cobkit.game.models import Model, ModelPiece, read_model
from cobkit.game.models.pieces import Face
from cobkit.game.tree import GameTree
from cobkit.viewer.scene import scene_record
from cobkit.viewer.textures import TextureLoader
from cobkit.vm.piece_tree import PieceTree

RED, GREEN, TEAM = (200, 0, 0), (0, 200, 0), (60, 125, 255)
SQUARE = ((0, 1, 0), (0, 1, 2), (2, 1, 2), (2, 1, 0))


def picture(kind, *rows):
    image = Image.new("RGBA" if len(rows[0]) == 4 else "RGB", (4, 4 * len(rows)))
    for number, colour in enumerate(rows):
        image.paste(colour, (0, 4 * number, 4, 4 * number + 4))
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def scene(*pieces):
    model = Model("m", pieces)
    return scene_record(model, PieceTree((), model, SEMANTICS["spring"]).joints, TextureLoader(GameTree(".", Files())))


def colours(record):
    """Returns the colour at each vertex."""
    image = Image.open(io.BytesIO(base64.b64decode(record["picture"].partition(",")[2]))).convert("RGBA")
    rows = struct.iter_unpack("<5f", base64.b64decode(record["vertices"]))
    return [image.getpixel((int(u * image.width), int(v * image.height))) for *_, u, v in rows]


def skinned(*textures):
    return scene(ModelPiece("a", -1, (0, 0, 0), SQUARE[:2], textures=textures, uvs=((0.5, 0.1), (0.5, 0.9))))


@pytest.mark.parametrize(("kind", "order"), [("TGA", 1), ("PNG", 1), ("DDS", -1)])
def test_alpha_is_the_team_colour_and_dds_is_upside_down(write, kind, order):
    write(f"UnitTextures/Skin.{kind}", picture(kind, (*RED, 0), (*GREEN, 255)))
    assert colours(skinned(f"skin.{kind}")) == [(*RED, 255), (*TEAM, 255)][::order]


def test_the_second_texture_cuts_holes(write):
    write("unittextures/a.tga", picture("TGA", (*RED, 0)))
    write("unittextures/b.tga", picture("TGA", (0, 0, 0, 255), (0, 0, 0, 0)))
    assert [colour[3] for colour in colours(skinned("a.tga", "b.tga"))] == [255, 0]


@pytest.mark.parametrize("content", [None, b"", b"DDS " + bytes(200), picture("PNG", RED)[:50]])
def test_a_missing_or_damaged_texture_is_named(write, content):
    if content is not None:
        write("unittextures/a.png", content)
    record = skinned("a.png")
    assert (record["picture"], record["missingTextures"]) == ("", ["a.png"])


def test_the_faces_of_a_3do_have_textures_the_team_colour_or_the_palette(write):
    write("unittextures/tatex/Hull00.BMP", picture("BMP", RED, GREEN))
    write("unittextures/tatex/a logo.tga", picture("TGA", (200, 0, 200)))
    write("unittextures/tatex/flag00.tga", picture("TGA", (200, 0, 200)))
    write("unittextures/tatex/teamtex.txt", "A Logo\r\nflag00\r\n")
    write("unittextures/tatex/palette.pal", bytes(4) + bytes((*GREEN, 0)))
    faces = [
        Face((0, 1, 2, 3), "hidden", 0),
        Face((1, 2, 3, 0), "HULL", 0),
        Face((0, 1, 2), "a logo", 0),
        Face((0, 1, 3), "flag", 0),
        Face((1, 2, 3), "", 1),
        Face((0, 2, 3), "lost", 0),
    ]
    record = scene(ModelPiece("a", -1, (0, 0, 0), SQUARE, faces=tuple(faces)))
    wanted = [GREEN, GREEN, RED, RED, *[TEAM] * 6, *[GREEN] * 3, *[(150, 155, 160)] * 3]
    assert [colour[:3] for colour in colours(record)] == wanted
    assert (record["joints"][0]["count"], "lost" in record["missingTextures"]) == (18, True)


def test_the_readers_give_places_in_the_texture(write):
    assert set(read_model(str(EXAMPLE / "objects3d/tank.s3o")).pieces[1].uvs) == {(0.625, 0.5)}
    assert {
        (face.texture, face.colour) for face in read_model(str(EXAMPLE / "objects3d/radar.3do")).pieces[0].faces
    } == {("", 85)}
    data = struct.pack("<3f2H", 1, 2, 3, 0xFFFF, 0)
    document = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}}, {"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 1},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5123, "count": 1},
        ],
        "bufferViews": [{"buffer": 0}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    assert read_model(str(write("a.gltf", json.dumps(document)))).pieces[1].uvs == ((1, 1), (0, 0))


def test_a_muzzle_points_along_its_two_vertices_or_else_away_from_the_unit():
    pieces = [
        ModelPiece("base", -1, (0, 0, 0)),
        ModelPiece("two", 0, (0, 0, 5), vertex_count=2, emit_direction=(0, 1, 0)),
        ModelPiece("solid", 0, (3, 0, 5), vertex_count=8, emit_direction=(0, 1, 0)),
        ModelPiece("rear", 0, (0, 0, -5)),
        ModelPiece("turned", 0, (0, 0, 5), rotation=(0, 1, 0, 0)),
    ]
    assert [joint["barrel"] for joint in scene(*pieces)["joints"][1:]] == [[0, 1, 0], [0, 0, 1], [0, 0, -1], [0, 0, -1]]


@pytest.mark.parametrize("name", ["builder", "radar", "tank", "walker"])
def test_the_page_of_each_example_is_small(cli, name):
    assert cli("simulate", EXAMPLE / f"scripts/{name}.bos", "--html", "a.html").status == 0
    with open("a.html", "rb") as file:
        page = file.read()
    assert len(page) < 500_000
    assert str(EXAMPLE.parent).encode() not in page
