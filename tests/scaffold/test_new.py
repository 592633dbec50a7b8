"""A new script passes every other tool, uses the right pieces, and replaces nothing."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLE
from new_games import MOVES, TANK, TWINS, Piece, barrel, block, box, hull, make_game, tube, turret, wheel

import cobkit
from cobkit.testing import degrees, spawn

SCRIPT = Path("game/scripts/unit.bos")
ENGINES = ["spring", "ta", "tak"]
BUILDS = "builder=1; workertime=50;"


def new(cli, *options):
    """Writes the script, puts it through the other tools, and returns the choices by role and weapon."""
    made = cli("new", "unit", "--game", "game", "--format", "json", *options)
    assert (made.status, made.err) == (0, "")
    for command in (["build"], ["lint", "--strict"], ["simulate", "--strict"], ["test"], ["fmt", "--check"]):
        result = cli(*command, "game", *([] if command == ["test"] else ["-j1"]))
        assert result.status == 0, result
    return {(one["role"], one["weapon"]): one["pieces"] for one in json.loads(made.out)["choices"]}


def point(name, *offset):
    return Piece(name, offset)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_tank_with_two_barrels(cli, engine):
    make_game(TWINS, "gun", engine=engine, fields=MOVES + "onoffable=1;")
    assert new(cli) == {
        ("turret", 1): ["turret"],
        ("gun", 1): ["sleeve"],
        ("barrel", 1): ["barrel1", "barrel2"],
        ("muzzle", 1): ["flare1", "flare2"],
        ("body", None): ["base"],
        ("wheels", None): ["wheel1", "wheel2"],
        ("rotors", None): ["dish"],
    }
    aim = {"spring": "AimWeapon1", "ta": "AimPrimary", "tak": "AimWeapon"}[engine]
    assert {aim, "Activate", "Killed"} <= set(cobkit.load(SCRIPT.with_suffix(".cob")).script_names)
    assert cobkit.load(SCRIPT.with_suffix(".cob")).version == (6 if engine == "tak" else 4)
    assert cli("test", "game").out.splitlines()[-1].startswith("8 ")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_builder_with_two_weapons_on_its_arm(cli, engine):
    arm = turret(
        barrel("barrel", "flare", 2), point("nano1", -2, 0, 5), point("nano2", -3, 0, 5), point("missile", 0, 2, 3)
    )
    make_game(hull(arm), "gun", "rocket", engine=engine, fields=MOVES + BUILDS)
    chosen = new(cli)
    assert (chosen["arm", None], chosen["nozzle", None]) == (["turret"], ["nano1", "nano2"])
    assert (chosen["muzzle", 1], chosen["muzzle", 2]) == (["flare"], ["missile"])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_factory(cli, engine):
    make_game(hull(point("pad", 0, 1, 0), point("beam", 9, 9, 0)), engine=engine, fields=BUILDS + "yardmap=c;")
    chosen = new(cli)
    assert (chosen["pad", None], chosen["nozzle", None]) == (["pad"], ["beam"])


def test_a_bomber_with_a_rotor(cli):
    rotor = Piece("rotor", (0, 9, 0), box((0, 0, 0), (30, 0.5, 2)))
    make_game(hull(rotor, point("drop", 0, 0, 0), point("thrust", 0, 4, -16)), "bomb", fields=MOVES + "canfly=1;")
    chosen = new(cli)
    assert (chosen["muzzle", 1], chosen["turret", 1], chosen["rotors", None]) == (["drop"], [], ["rotor"])
    assert "spin rotor around y-axis" in SCRIPT.read_text()
    assert "FireWeapon1" in cobkit.load(SCRIPT.with_suffix(".cob")).script_names


def test_a_turret_at_the_stern_points_backwards(cli):
    aft = turret(barrel("barrel2", "flare2", length=-12), name="turret2", sleeve="sleeve2", z=-10)
    make_game(hull(aft, turret(barrel("barrel1", "flare1"), name="turret1", z=10)), "gun", "gun")
    assert new(cli)["turret", 2] == ["turret2"]
    ship = spawn(SCRIPT)
    ship.call("AimWeapon2", 0, degrees(20))
    ship.wait(2)
    assert (round(abs(ship.piece("turret2").turn.y)), round(ship.piece("sleeve2").turn.x)) == (180, 20)
    ship.call("FireWeapon2")
    assert ship.piece("barrel2").move.z > 2


def test_an_arm_that_hangs_down_is_raised(cli):
    arm = Piece("arm", (6, 6, 0), box((0, -5, 0), (2, 10, 2)), [point("flare", 0, -10, 0)])
    make_game(hull(block("torso", (0, 12, 0), arm), name="pelvis"), "gun")
    new(cli)
    assert "turn arm to x-axis <-90> - pitch" in SCRIPT.read_text()


def test_geometry_alone_tells_the_pieces(cli):
    gun = Piece("Cube.002", (0, 2, 0), tube("z", (0, 0, 0), 12, 1), [point("Empty", 0, 0, 12)])
    wheels = [wheel(f"Cylinder.00{n}", x, z) for n, (x, z) in enumerate([(12, 9), (-12, 9), (12, -9), (-12, -9)])]
    make_game(hull(*wheels, block("Cube.001", (0, 8, 0), gun), name="Cube"), "gun")
    chosen = new(cli)
    assert [chosen[role, 1] for role in ("turret", "barrel", "muzzle")] == [["Cube.001"], ["Cube.002"], ["Empty"]]
    assert len(chosen["wheels", None]) == 4


def test_the_barrels_change_within_a_burst(cli):
    make_game(TWINS, "burst")
    new(cli)
    assert "Shot1" in cobkit.load(SCRIPT.with_suffix(".cob")).script_names
    assert "burst-from-one-barrel" not in cli("simulate", "game", "--format", "json").out


def test_three_turrets_fit_into_the_threads_of_ta_and_may_count_from_0(cli):
    turrets = [turret(barrel(f"barrel{n}", f"flare{n}"), name=f"turret{n}", sleeve=f"sleeve{n}") for n in (0, 1, 2)]
    make_game(hull(*turrets), "gun", "gun", "gun", engine="ta")
    assert new(cli)["turret", 3] == ["turret2"]


def test_on_ta_a_slow_weapon_keeps_its_aim_until_it_has_reloaded(cli):
    make_game(TANK, "slow", engine="ta")
    new(cli)
    assert "sleep 9000;" in SCRIPT.read_text()


@pytest.mark.parametrize(("corpse", "levels"), [("wreck", [1, 2, 3]), ("heap", [1, 1, 2])])
def test_killed_follows_the_chain_of_wrecks(cli, corpse, levels):
    definition = make_game(TANK) / "units/unit.fbi"
    definition.write_text(definition.read_text().replace("corpse=wreck", f"corpse={corpse}"))
    new(cli)
    assert [spawn(SCRIPT).call("Killed", severity, 0).result for severity in (10, 40, 80)] == levels


@pytest.mark.parametrize(
    "name",
    [
        *["turn", "x-axis", "TRUE", "FIRE", "heading", "piecenum", "SIG_AIM_1", "Create", "muzzle_1", "3rd", "no"],
        *["a b", "a-b", 'a"; hide base;', "a*/ /* // b", "a\n#include <x>", "a\\", "a+b", "{[<", "__asm", "x" * 200],
    ],
)
def test_any_name_of_a_piece_stays_a_name(cli, name):
    make_game(hull(turret(barrel("barrel1", name, 2), barrel("barrel2", "flare2", -2))), "gun")
    assert new(cli, "--muzzle", f"flare2,{name}")["muzzle", 1] == ["flare2", name]
    assert name.lower() in [piece.lower() for piece in cobkit.load(SCRIPT.with_suffix(".cob")).piece_names]
    assert SCRIPT.read_text().isascii()


def test_pieces_with_one_name_are_not_used(cli):
    make_game(hull(turret(barrel("barrel", "flare")), block("box", (5, 8, 9)), block("box", (-5, 8, 9))), "gun")
    new(cli)
    assert "box" not in SCRIPT.read_text()
    assert "used twice or not ASCII were not chosen: 'box'" in cli("new", "unit", "--game", "game").out


def test_a_name_whose_bytes_are_not_known_is_refused(cli):
    make_game(hull(turret(barrel("barrel", "flare"), name="tür")), "gun")
    assert "rename it in plain ASCII" in cli("new", "unit", "--game", "game", "--turret", "tür").err


def test_corrections(cli):
    second = turret(barrel("barrel2", "flare2"), name="turret2", sleeve="sleeve2", z=-10)
    make_game(
        hull(second, turret(barrel("barrel1", "flare1"), name="turret1", z=10), wheel("wheel", 9, 9)), "gun", "gun"
    )
    chosen = new(cli, "--turret", "TURRET2", "--muzzle", "2=flare1", "--barrel", "2=none", "--wheels", "none")
    assert [chosen[role, 1] for role in ("turret", "gun", "muzzle")] == [["turret2"], ["sleeve2"], ["flare2"]]
    assert [chosen[role, 2] for role in ("turret", "barrel", "muzzle")] == [["turret1"], [], ["flare1"]]
    assert chosen["wheels", None] == []


def test_the_choices_are_shown_as_options_that_make_them(cli):
    make_game(TWINS, "gun")
    first = cli("new", "unit", "--game", "game", "-o", "-")
    options = [word for line in first.err.splitlines() for word in line.partition(": ")[2].split()]
    assert options[:2] == ["--turret", "1=turret"]
    assert cli("new", "unit", "--game", "game", "-o", "-", *options) == first
    assert not SCRIPT.exists()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--turret", "turet"], 1, "this model has no piece 'turet'; did you mean 'turret'?"),
        (["--muzzle", "2=flare"], 1, "--muzzle: 'unit' has no weapon 2"),
        (["--muzzle", "none"], 1, "--muzzle: name at least one piece"),
        (["--body", "base,turret"], 1, "--body: name exactly one piece"),
        (["--pad", "base"], 1, "--pad: by its definition, 'unit' has no use for this"),
        (["--gun", "sleeve", "--gun", "barrel"], 2, "--gun is given twice"),
        (["-o", "game/units/unit.fbi", "--force"], 2, "the name must end in .bos"),
        (["-o", "-", "--format", "json"], 2, "prints the script alone"),
    ],
)
def test_refusals(cli, options, status, message):
    make_game(TANK, "gun")
    result = cli("new", "unit", "--game", "game", *options)
    assert (result.status, SCRIPT.exists()) == (status, False)
    assert message in result.err


def test_a_correction_that_makes_a_fault_is_reported(cli):
    make_game(hull(turret(barrel("barrel", "flare")), point("spot", 0, 9, 16)), "gun")
    result = cli("new", "unit", "--game", "game", "--turret", "turret", "--muzzle", "spot")
    assert "its muzzle 'spot' does not hang from 'turret'" in result.err


@pytest.mark.parametrize("taken", [SCRIPT, Path("game/tests/unit.yaml")])
def test_nothing_is_replaced_unasked(cli, write, taken):
    make_game(TANK, "gun")
    write(taken, "// mine")
    before = sorted(Path("game").rglob("*"))
    result = cli("new", "unit", "--game", "game")
    assert (result.status, taken.read_text(), sorted(Path("game").rglob("*"))) == (1, "// mine", before)
    assert "--force" in result.err
    (backup,) = json.loads(cli("new", "unit", "--game", "game", "--force", "--format", "json").out)["backups"]
    assert Path(backup).read_text() == "// mine"
    assert cli("new", "unit", "--game", "game").status == 0


def test_other_units_that_run_the_script_are_named(cli):
    make_game(TANK, name="copy", fields="script=unit.cob;")
    make_game(TANK)
    assert "This script is also run by copy." in cli("new", "unit", "--game", "game").out


def test_a_model_past_the_limit_is_refused(cli):
    make_game(hull(*[point(f"flare{number}", 0, 9, 0) for number in range(1000)]), "gun")
    assert "more than the limit of 1000 pieces" in cli("new", "unit", "--game", "game").err


def test_a_definition_cannot_lead_out_of_its_game(cli):
    make_game(TANK, fields="script=../../outside.cob;")
    cli("new", "unit", "--game", "game")
    assert [path.name for path in Path().iterdir()] == ["game"]


def test_a_missing_model_and_a_lua_script_are_refused(cli, write):
    make_game(TANK, fields="script=unit.lua;")
    write("game/scripts/unit.lua", "")
    assert "runs a Lua script" in cli("new", "unit", "--game", "game").err
    Path("game/objects3d/unit.s3o").unlink()
    assert "the model of 'unit', unit, does not exist" in cli("new", "unit", "--game", "game", "-o", "-").err


@pytest.mark.parametrize("scale", [65536, 163840])
@pytest.mark.parametrize("output", [SCRIPT, Path("elsewhere/first.bos")])
def test_distances_are_right_at_any_scale_and_place(cli, write, scale, output):
    make_game(TANK, "gun")
    write("game/cobkit.toml", f"format = 1\nlinear_scale = {scale}")
    assert cli("new", "unit", "--game", "game", "-o", output).status == 0
    assert (".linear_scale" in output.read_text()) == (output != SCRIPT)
    assert cli("test", output.parts[0]).status == 0
    tank = spawn(output)
    tank.call("FireWeapon1")
    assert tank.piece("barrel").move.z == pytest.approx(-2.4, abs=0.02)


def test_it_follows_the_games_other_sources(cli, write):
    make_game(TANK, "gun")
    other = (
        "piece base;\r\nAimPrimary(heading, pitch)\r\n{\r\n    move base to y-axis [3] now;\r\n    return 1;\r\n}\r\n"
    )
    write("game/scripts/bos/other.bos", other)
    cli("compile", "game/scripts/bos/other.bos", "-o", "game/scripts/other.cob", "--linear-scale", "65536")
    assert cli("new", "unit", "--game", "game").status == 0
    text = Path("game/scripts/bos/unit.bos").read_bytes().decode()
    assert "\r\nFirePrimary()\r\n{\r\n    show flare;\r\n    move barrel to z-axis [-2.4] now;" in text
    assert ".linear_scale" not in text


def test_a_broken_header_of_the_game_is_not_included(cli, write):
    make_game(TANK, "gun")
    write("game/scripts/exptype.h", "#define FALL (\n")
    assert cli("new", "unit", "--game", "game").status == 0
    assert "#include" not in SCRIPT.read_text()


@pytest.mark.parametrize("name", ["tank", "walker", "builder", "radar"])
def test_the_example_game(cli, name):
    shutil.copytree(EXAMPLE, "game")
    assert cli("new", name, "--game", "game", "--force").err == ""
    assert cli("build", "game").status == 0
    assert cli("check", "game", "--strict", "-j1").status == 0
