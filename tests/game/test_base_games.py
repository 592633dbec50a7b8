"""An add-on is judged together with the game that it builds on."""

import gzip
import os

import pytest
from helpers import EXAMPLE, build

from cobkit.fs.archives.zips import write_zip
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace

MODEL = (EXAMPLE / "objects3d" / "radar.3do").read_bytes()
BASE = {
    "modinfo.lua": b"return {name = 'Base Game', version = 'v2'}",
    "gamedata/classes.lua": b"return {objectname = 'shape'}",
    "units/old.lua": b"return {old = {objectname = 'shape'}, changed = {objectname = 'shape'}}",
    "objects3d/shape.3do": MODEL,
    "scripts/old.cob": b"",
}


@pytest.fixture(autouse=True)
def home(write, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for variable in ("SPRING_DATADIR", "SPRING_WRITEDIR"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def add_on(write):
    def make(dependency, base=()):
        write("data/games/mod.sdd/modinfo.lua", f"return {{depend = {{'{dependency}'}}}}")
        write("data/games/mod.sdd/units/new.lua", "return {new = VFS.Include('gamedata/classes.lua')}")
        write("data/games/mod.sdd/scripts/changed.cob", b"")
        workspace = Workspace()
        workspace.base = base
        return game_around("data/games/mod.sdd", workspace)

    return make


@pytest.mark.parametrize(
    ("dependency", "place"),
    [
        ("Base Game v2", "data/games/b.sdz"),
        ("B.sdz", "data/base/b.sdz"),
        ("base game V2", "../../home/.spring/games/b.sdz"),
        ("Base Game v2", "elsewhere/games/b.sdz"),
        ("rapid://base:stable", "data/packages/0123.sdp"),
    ],
)
def test_a_dependency_is_found_where_the_engine_looks(add_on, write, monkeypatch, dependency, place):
    monkeypatch.setenv("SPRING_DATADIR", os.path.abspath("elsewhere"))
    write("data/rapid/host/base/versions.gz", gzip.compress(b"base:stable,0123,,Base Game v2\n"))
    write("data/games/a.sdd/modinfo.lua", "return {name = 'Base Game', version = 'v1'}")
    write("data/games/a.sdz", "damaged")
    write(place, write_zip(list(BASE), BASE.get))
    game = add_on(dependency)
    assert ([unit.name for unit in game.units], game.unknown, game.is_partial) == (["changed", "new"], [], False)
    assert [piece.name for piece in game.model_of(game.unit("new")).pieces] == ["base", "mast", "dish"]


def test_a_named_base_stands_in_for_the_dependency(add_on, write):
    for name, content in BASE.items():
        write(f"checkout/{name}", content)
    assert add_on("Base Game $VERSION", ("checkout",)).unknown == []
    write("data/games/mod.sdd/cobkit.toml", 'format = 1\nbase = ["../../../checkout"]')
    assert add_on("Base Game $VERSION").unknown == []


def test_an_absent_base_is_named_once_and_excuses_what_fails_without_it(add_on):
    game = add_on("Base Game v2")
    assert [(note.severity, note.rule) for note in game.unknown] == [
        ("warning", "missing-base"),
        ("warning", "unknown-definition"),
    ]
    assert game.is_partial


def test_a_base_in_the_settings_must_exist(add_on, write):
    write("data/games/mod.sdd/cobkit.toml", 'format = 1\nbase = ["../gone"]')
    note = add_on("x").unknown_for("data/games/mod.sdd/scripts/changed.cob")[0]
    assert (note.severity, note.rule) == ("error", "check-not-run")


def test_games_may_depend_on_each_other(add_on, write):
    write("data/games/b.sdd/modinfo.lua", "return {depend = {'mod.sdd', 'b.sdd'}}")
    assert [os.path.basename(base.root) for base in add_on("b.sdd").tree.bases] == ["b.sdd"]


def test_a_ta_mod_without_its_base_gets_one_finding(write):
    for number in range(6):
        write(f"mod/units/u{number}.fbi", f"[UNITINFO]{{UnitName=u{number};Objectname=stock;}}")
    write("mod/scripts/u0.cob", b"")
    write("mod/objects3d/own.3do", MODEL)
    game = game_around("mod", Workspace())
    assert ([note.rule for note in game.unknown], game.is_partial) == (["missing-base"], True)


def test_a_mod_of_scripts_alone_gets_its_units_from_the_base(cli, write):
    write("ta/units/a.fbi", "[UNITINFO]{UnitName=a;Objectname=shape;}")
    write("ta/objects3d/shape.3do", MODEL)
    write("mod/scripts/a.cob", build("piece mast; Create() { hide mast; }").data)
    assert "Create" in cli("model", "mod/scripts/a.cob", "--base", "ta").out
    assert cli("model", "mod/scripts/a.cob").status == 1
    assert cli("model", "mod/scripts/a.cob", "--base", "gone").status == 2
