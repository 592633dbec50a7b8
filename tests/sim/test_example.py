"""The example game is current, and hangs together."""

import runpy

import pytest
from helpers import EXAMPLE

import cobkit
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace


def test_the_models_are_what_their_script_writes():
    wanted = runpy.run_path(str(EXAMPLE.parent / "make_models.py"))["models"]()
    assert {path.name: path.read_bytes() for path in (EXAMPLE / "objects3d").iterdir()} == wanted


def test_the_binaries_are_what_their_sources_compile_to(cli, write):
    outcome = cli("compile", EXAMPLE / "scripts", "-o", "built", "--strict")
    assert outcome.status == 0, outcome.err
    built = {path.name: path.read_bytes() for path in write("built/x", "").parent.glob("*.cob")}
    assert built == {path.name: path.read_bytes() for path in (EXAMPLE / "scripts").glob("*.cob")}


@pytest.mark.parametrize("name", ["builder", "radar", "tank", "walker"])
def test_each_script_names_the_pieces_of_its_model(name):
    game = game_around(str(EXAMPLE), Workspace())
    (unit,) = game.units_of(str(EXAMPLE / "scripts" / f"{name}.bos"))
    assert (unit.name, unit.wrecks) == (name, ("wreck", "heap"))
    assert {piece.name for piece in game.model_of(unit).pieces} == set(cobkit.load(unit.script_path).piece_names)
    assert (game.unknown, game.is_partial) == ([], False)
