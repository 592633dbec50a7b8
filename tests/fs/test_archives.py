"""Archives as folders, `pack` and `unpack`."""

import json
import os
import random
import shutil
import struct
import zipfile
from pathlib import Path

import py7zr
import pytest
from helpers import EXAMPLE, build
from hypothesis import given
from hypothesis import strategies as st

from cobkit import CobkitError
from cobkit.fs.archives import archive, chunks, hpi_writer
from cobkit.fs.archives.hpi_writer import write_hpi1, write_hpi2
from cobkit.fs.archives.zips import write_zip
from cobkit.fs.files import Files
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace

WRITERS = {".ufo": write_hpi1, ".hpi": write_hpi2, ".sdz": write_zip}
KINDS = [*WRITERS, ".sd7"]
CONTENT = {
    "Scripts/Tank.bos": b"piece base;\r\n",
    "Scripts/deep/caf\xe9.h": b"",
    "sounds/noise.wav": random.Random(1).randbytes(70_000) + bytes(70_000),
    "readme.txt": b"hello",
}
COB = build("Create() { sleep 1; }").data
MODEL = (EXAMPLE / "objects3d" / "radar.3do").read_bytes()
FBI = b"[UNITINFO]{UnitName=a;Objectname=a;}"


@pytest.fixture
def make(write):
    def run(name, content, writer=None):
        suffix = Path(name).suffix.lower()
        if suffix != ".sd7":
            return str(write(name, (writer or WRITERS[suffix])(list(content), content.get)))
        with py7zr.SevenZipFile(name, "w", filters=[{"id": py7zr.FILTER_LZMA2, "preset": 1}]) as packed:
            for inner, data in content.items():
                packed.writestr(data, inner)
        return name

    return run


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def chunk(method, body, size, is_scrambled=False):
    if is_scrambled:
        body = bytes((byte ^ n) + n & 255 for n, byte in enumerate(body))
    return b"SQSH" + struct.pack("<3B3I", 2, method, is_scrambled, len(body), size, sum(body)) + body


def reference(place, length):
    return struct.pack("<H", place << 4 | length - 2)


@pytest.mark.parametrize("suffix", KINDS)
def test_an_archive_is_a_folder_that_is_blind_to_case(make, suffix):
    name = make("Game" + suffix.upper(), CONTENT)
    files = Files()
    assert sorted(files.names(name)) == ["Scripts", "readme.txt", "sounds"]
    assert files.is_folder(name) and files.is_folder(f"{name}/scripts/") and not files.is_file(f"{name}/scripts")
    assert files.is_file(f"{name}/SCRIPTS/tank.BOS") and not files.is_file(f"{name}/none")
    assert files.find(name, "scripts\\deep/../TANK.bos") == os.path.join(name, "Scripts", "Tank.bos")
    assert list(files.walk(name, ".bos")) == [os.path.join(name, "Scripts", "Tank.bos")]
    assert {inner: files.read(f"{name}/{inner.lower()}") for inner in CONTENT} == CONTENT
    assert list(files.walk(".", ".bos")) == []


def test_a_folder_may_be_named_like_an_archive(write):
    write("game.ufo/a.txt", "plain")
    assert Files().read("game.ufo/a.txt") == b"plain"


@pytest.mark.parametrize("suffix", WRITERS)
def test_pack_is_reproducible_and_unpack_undoes_it(cli, write, suffix):
    for folder, order in (("one", CONTENT), ("two", reversed(CONTENT))):
        for name in order:
            os.utime(write(f"{folder}/{name}", CONTENT[name]), (1e9 * len(folder), random.random() * 1e9 + 4e8))
        write(f"{folder}/.git/config", "hidden")
        assert cli("pack", folder, "-o", folder + suffix).status == 0
    assert Path("one" + suffix).read_bytes() == Path("two" + suffix).read_bytes()
    assert cli("unpack", "one" + suffix, "-o", "out").status == 0
    assert tree("out") == CONTENT


def test_the_bytes_that_each_engine_asks_for(cli, write):
    write("mod/a.txt", "abc")
    for arguments in (["a.ufo"], ["b.hpi"], ["c.hpi", "--engine", "ta"], ["d.sdz"]):
        assert cli("pack", "mod", "-o", *arguments).status == 0
    ufo, kingdoms = Path("a.ufo").read_bytes(), Path("b.hpi").read_bytes()
    assert ufo.startswith(b"HAPI\0\0\1\0") and ufo.endswith(b"Copyright 1997 Cavedog Entertainment")
    assert bytes(byte ^ 0xF5 ^ at for at, byte in enumerate(ufo[20:43], 20)) == (
        struct.pack("<4IB", 1, 28, 37, 43, 0) + b"a.txt\0"
    )
    assert Path("c.hpi").read_bytes() == ufo
    assert kingdoms.startswith(b"HAPI\0\0\2\0")
    assert zipfile.ZipFile("d.sdz").read("a.txt") == b"abc"


@given(st.binary(max_size=600))
def test_the_file_checksum_of_version_2(data):
    parts = [0, 0, 0, 0]
    for at, byte in enumerate(data):
        parts = [parts[0] + byte, parts[1] ^ byte, parts[2] + (at ^ byte), parts[3] ^ (at + byte)]
    assert chunks.file_checksum(data).to_bytes(4, "little") == bytes(part & 255 for part in parts)


@given(st.binary(min_size=1, max_size=600))
def test_a_scrambled_chunk(data):
    assert chunks.unpack_chunks(chunk(chunks.STORED, data, len(data), True), len(data)) == data


def test_large_data_is_enciphered_as_small_data_is(monkeypatch):
    data = CONTENT["sounds/noise.wav"][:3000]
    whole = chunks.encipher(data, 5, 9), chunks.pack_chunk(data, True)
    monkeypatch.setattr(chunks, "_BLOCK", 512)
    assert (chunks.encipher(data, 5, 9), chunks.pack_chunk(data, True)) == whole


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_limit_of_a_directory(cli, make, monkeypatch, suffix):
    monkeypatch.setattr(archive, "DIRECTORY_BYTES", 100)
    assert "its directory" in cli("unpack", make("a" + suffix, CONTENT)).err


def test_lz77_copies_from_its_ring():
    # Two letters, a copy that overlaps itself, a copy from the unwritten ring, and the end.
    body = b"\x1cab" + reference(1, 5) + reference(100, 2) + reference(0, 2)
    assert chunks.unpack_chunks(chunk(chunks.LZ77, body, 9), 9) == b"abababa\0\0"
    letters = random.Random(2).randbytes(4104)
    body = b"".join(b"\0" + letters[at : at + 8] for at in range(0, 4104, 8)) + b"\3" + reference(4095, 4) + b"\0\0"
    assert chunks.unpack_chunks(chunk(chunks.LZ77, body, 4108), 4108) == letters + letters[4094:4098]


@pytest.mark.parametrize("suffix", KINDS)
def test_commands_work_inside_an_archive(cli, make, suffix):
    name = make("game" + suffix, tree(EXAMPLE))
    assert cli("compile", name, "-o", "out").status == 0
    assert tree("out") == {f"scripts/{path.name}": path.read_bytes() for path in EXAMPLE.glob("scripts/*.cob")}
    assert "AimWeapon1" in cli("decompile", f"{name}/Scripts/TANK.cob").out
    assert "4 identical by listing" in cli("roundtrip", name, "-j", "2").err
    game = game_around(f"{name}/scripts/tank.bos", Workspace())
    (unit,) = game.units_of(f"{name}/scripts/Tank.bos")
    assert (game.engine.name, game.model_of(unit).pieces[1].name, unit.wrecks) == (
        "spring",
        "turret",
        ("wreck", "heap"),
    )


def test_the_binary_in_an_archive_tells_the_scale(cli, make):
    source = "piece base; F() { move base to x-axis [3] now; }"
    binary = build(source, linear_scale=65536).data
    name = make("a.ufo", {"scripts/a.bos": source.encode(), "scripts/A.COB": binary})
    assert cli("compile", f"{name}/scripts/a.bos").data == binary


@pytest.mark.parametrize("include", ["../secret.h", "../../secret.h", "{here}/secret.h"])
def test_an_include_cannot_leave_its_archive(cli, write, make, include):
    here = write("secret.h", "piece base;").absolute().parent.as_posix()
    outcome = cli("compile", make("a.ufo", {"a.bos": f'#include "{include.format(here=here)}"'.encode()}) + "/a.bos")
    assert (outcome.status, outcome.data) == (1, b"")


@pytest.mark.parametrize("target", ["a.ufo/b.bos", "a.ufo"])
def test_nothing_is_written_into_an_archive(cli, make, target):
    before = Path(make("a.ufo", {"a.cob": COB})).read_bytes()
    assert cli("decompile", "a.ufo/a.cob", "-o", target, "--force").status == 1
    assert Path("a.ufo").read_bytes() == before


def test_ta_takes_loose_files_then_its_archives_in_order(cli, write, make):
    order = ["rev31.gp3", "z.ccx", "a.ufo", "B.UFO", "_c.ufo", "a.hpi"]
    for name in order:
        make(f"ta/{name}", {"objects3d/a.3do": MODEL}, write_hpi1)
    make("ta/totala1.hpi", {"units/a.fbi": FBI, "scripts/a.cob": COB}, write_hpi1)
    write("ta/Objects3d/A.3do", MODEL)
    for name in ["Objects3d", *order]:
        game = game_around("ta/totala1.hpi/scripts/a.cob", Workspace())
        (unit,) = game.units_of("ta/totala1.hpi/scripts/a.cob")
        assert (game.engine.name, Path(unit.model_path).parts[1]) == ("ta", name)
        (shutil.rmtree if name == "Objects3d" else os.remove)(f"ta/{name}")
    assert cli("decompile", "ta", "-o", "out").status == 0
    assert list(tree("out")) == ["scripts/a.bos"]


def test_kingdoms_takes_the_newest_copy(make, monkeypatch):
    for name, date in (("a.hpi", 5), ("b.hpi", 9), ("c.hpi", 9)):
        monkeypatch.setattr(hpi_writer, "_DATE", date)
        make(name, {"units/a.fbi": FBI})
    game = game_around(".", Workspace())
    assert (game.engine.name, Path(game.units[0].span.path).parts[0]) == ("tak", "b.hpi")


def test_downloaded_add_ons_are_judged_apart(make):
    make("a.ufo", {"units/a.fbi": FBI, "objects3d/a.3do": MODEL})
    make("b.ufo", {"units/a.fbi": FBI, "objects3d/a.3do": MODEL, "scripts/a.cob": COB})
    assert game_around("b.ufo/scripts/a.cob", Workspace()).root == "b.ufo"


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    "name", ["../x", "a/../../x", "..\\x", "/x", "C:x", "a/.. /x", ".GIT/config", "a\nb", "a/" * 40 + "x"]
)
def test_unpack_leaves_out_unsafe_paths(cli, make, tmp_path, suffix, name):
    archive_name = make("a" + suffix, {name: b"bad", "good": b"fine"})
    outcome = cli("unpack", archive_name, "-o", "deep/out")
    assert (outcome.status, "left out" in outcome.err) == (1, True)
    assert sorted(tree(tmp_path)) == [f"work/here/{archive_name}", "work/here/deep/out/good"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_neither_made_nor_followed(cli, write, make):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(make("a.sdz", {"up/x": b"bad", "file": b"bad"}), "a") as packed:
        packed.writestr(link, "..")
    outside = write("outside/file", "mine").absolute()
    write("out/own", "own")
    os.symlink(outside.parent, "out/up")
    os.symlink(outside, "out/file")
    outcome = cli("unpack", "a.sdz", "-o", "out", "--force")
    assert (outcome.status, outcome.err.count("link leads out"), outcome.err.count("it is a link")) == (1, 2, 1)
    assert tree("outside") == {"file": b"mine"}
    assert cli("pack", "out", "-o", "b.sdz").err.count("left out") == 2
    assert zipfile.ZipFile("b.sdz").namelist() == ["own"]


def test_unpack_keeps_edited_files_until_forced(cli, write, make):
    make("mod.ufo", {"scripts/a.bos": b"old", "scripts/b.bos": b"b"})
    write("mod/SCRIPTS/A.bos", "edited")
    assert "--force" in cli("unpack", "mod.ufo").err
    assert tree("mod") == {"SCRIPTS/A.bos": b"edited", "SCRIPTS/b.bos": b"b"}
    assert cli("unpack", "mod.ufo", "--force").status == cli("unpack", "mod.ufo").status == 0
    assert tree("mod")["SCRIPTS/A.bos"] == b"old"


def test_unpack_lists_and_takes_parts(cli, make):
    make("a.ufo", CONTENT)
    assert cli("unpack", "-l", "a.ufo/readme.txt").out.split() == ["5", "readme.txt"]
    assert [row["path"] for row in json.loads(cli("unpack", "a.ufo/scripts", "--format", "json").out)] == [
        "Scripts/deep/caf\xe9.h",
        "Scripts/Tank.bos",
    ]
    assert len(tree("a")) == 2
    assert "no such entry" in cli("unpack", "a.ufo/none").err


def test_the_first_of_two_namesakes_counts(cli, make):
    outcome = cli("unpack", make("a.sdz", {"Dir/x": b"1", "dir/X": b"2", "DIR/y": b"3"}))
    assert (outcome.status, "same name" in outcome.err, tree("a")) == (0, True, {"Dir/x": b"1", "Dir/y": b"3"})


def test_a_damaged_member_or_archive_stops_no_other(cli, write, make):
    data = bytearray(Path(make("a.hpi", {"a.cob": COB, "b.cob": COB})).read_bytes())
    data[60] ^= 1
    write("a.hpi", bytes(data))
    write("b.ufo", "nonsense")
    outcome = cli("disassemble", "b.ufo", "a.hpi", "-o", "out")
    assert "a.hpi/a.cob: error: cannot unpack it: a chunk does not match its checksum" in outcome.err
    assert "b.ufo: error: cannot read the archive" in outcome.err
    assert (outcome.status, list(tree("out"))) == (1, ["b.coba"])


def test_a_folder_that_holds_itself_is_refused(cli, write):
    write("a.ufo", b"HAPI\0\0\1\0" + struct.pack("<3I2I2IB", 39, 0, 20, 1, 28, 37, 20, 1) + b"a\0")
    assert "stands twice" in cli("unpack", "a.ufo").err


@pytest.mark.parametrize("suffix", KINDS)
@pytest.mark.parametrize(("limit", "cause"), [("UNPACKED_ALLOWANCE", "times its size"), ("ARCHIVE_ENTRIES", "entries")])
def test_limits(cli, make, monkeypatch, suffix, limit, cause):
    monkeypatch.setattr(archive, limit, 1)
    outcome = cli("unpack", make("a" + suffix, {"a": bytes(1 << 20), "b": b""}))
    assert (outcome.status, cause in outcome.err, os.path.exists("a")) == (1, True, False)


@pytest.mark.parametrize("suffix", KINDS)
def test_a_mutated_archive_is_read_or_refused(write, make, suffix):
    original = Path(make("a" + suffix, {"d/a.txt": b"abc" * 50, "b": b"x"})).read_bytes()
    chance = random.Random(3)
    refusals = 0
    for _ in range(200):
        data = bytearray(original)
        data[chance.randrange(len(data))] = chance.choice([0, 255, chance.randrange(256)])
        write("b" + suffix, bytes(data[: chance.choice([None, None, chance.randrange(len(data))])]))
        try:
            opened = Files().archive("b" + suffix)
            assert all(len(opened.read(member)) == member.size for member in opened.members)
        except CobkitError:
            refusals += 1
    assert 20 < refusals < 200


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["mod", "-o", "a.sd7"], 2, "must end in"),
        (["mod", "-o", "a.sdz", "--engine", "ta"], 2, "does not load"),
        (["none", "-o", "a.sdz"], 1, "no such folder"),
        (["mod", "-o", "a.ufo"], 1, "outside cp1252"),
    ],
)
def test_pack_refuses(cli, write, arguments, status, message):
    write("mod/\u0436.txt", "")
    outcome = cli("pack", *arguments)
    assert (outcome.status, message in outcome.err, os.listdir()) == (status, True, ["mod"])


def test_pack_refuses_namesakes(cli, write):
    write("mod/a.txt", "1")
    write("mod/A.txt", "2")
    if len(os.listdir("mod")) == 1:
        pytest.skip("this disk is blind to case")
    assert "same name" in cli("pack", "mod", "-o", "a.ufo").err
    assert not os.path.exists("a.ufo")


def test_pack_converts_warns_of_the_engine_and_leaves_out_its_own_result(cli, write):
    write("units/a.fbi", FBI)
    assert (
        cli("pack", ".", "-o", "a.ufo").err
        == cli("pack", ".", "-o", "a.ufo").err
        == "Packed 1 file into a.ufo, for TA\n"
    )
    assert "made for TA" in cli("pack", "a.ufo", "-o", "a.sdz").err
    assert zipfile.ZipFile("a.sdz").namelist() == ["units/a.fbi"]


def test_an_add_on_goes_through_unpack_decompile_edit_build_and_pack(cli, make):
    script = "piece base; Create() { move base to y-axis [2] now; sleep 100; }"
    make("tank.ufo", {"units/a.fbi": FBI, "scripts/A.COB": build(script).data, "objects3d/a.3do": MODEL})
    assert cli("unpack", "tank.ufo", "-o", "tank").status == 0
    assert cli("decompile", "tank/scripts", "-o", "tank/scripts").status == 0
    source = Path("tank/scripts/A.bos")
    source.write_text(source.read_text().replace("100", "250"))
    assert cli("build", source).status == 0
    assert cli("pack", "tank", "-o", "new.ufo").status == 0
    assert Files().read("new.ufo/scripts/a.cob") == build(script.replace("100", "250")).data
    assert sorted(Files().names("new.ufo")) == ["cobkit.toml", "objects3d", "scripts", "units"]
