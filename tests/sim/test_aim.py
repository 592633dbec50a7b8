"""Where a gun points, what happens at once, and what the simulator cannot know."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import EXAMPLE

from cobkit.testing import play_life

HEADING = "turn turret to y-axis heading speed <90>;"
PITCH = "turn gun to x-axis <0> - pitch speed <45>;"
AIM = "AimWeapon1(heading, pitch)"
FIRE = "FireWeapon1()"


@pytest.fixture
def tank(write):
    """Edits a copy of the example tank, and returns its findings. A key that is not in the script is in the unit."""
    shutil.copytree(EXAMPLE, "g", ignore=shutil.ignore_patterns("*.cob", "tests"))
    files = {path: Path(path).read_text() for path in ("g/scripts/tank.bos", "g/units/tank.lua")}

    def findings(edits):
        texts = dict(files)
        for old, new in edits.items():
            path = next(path for path, text in texts.items() if old in text)
            texts[path] = texts[path].replace(old, new, 1)
        for path, text in texts.items():
            write(path, text)
        return play_life("g/scripts/tank.bos")

    return findings


def kinds(findings):
    return [(finding.severity, finding.rule) for finding in findings]


@pytest.mark.parametrize(
    ("edits", "severity", "words", "line"),
    [
        (
            {"<0> - pitch": "pitch"},
            "warning",
            "25° down when the target is 25° up: the pitch needs a minus",
            "gun to x",
        ),
        (
            {"y-axis heading": "y-axis <0> - heading"},
            "error",
            "58° to the right when the target is 58° to the left: the heading must have no minus",
            "- heading",
        ),
        ({"y-axis heading": "z-axis heading"}, "error", "about the y-axis, and not the z-axis", "z-axis heading"),
        ({"y-axis heading": "x-axis heading"}, "error", "about the y-axis, and not the x-axis", "x-axis heading"),
        ({"x-axis <0> - pitch": "y-axis <0> - pitch"}, "warning", "about the x-axis, and not the y-axis", "- pitch"),
        ({"x-axis <0> - pitch": "z-axis <0> - pitch"}, "warning", "about the x-axis, and not the z-axis", "- pitch"),
        ({AIM: "AimWeapon1(pitch, heading)"}, "error", "heading and pitch are swapped", "y-axis heading"),
        ({PITCH: "sleep 99; turn gun to x-axis pitch now;"}, "warning", "the pitch needs a minus", "pitch now"),
        ({"<0> - pitch": "<0>"}, "warning", "this turn of 'gun' does not use the pitch", "gun to x"),
        ({"<0> - pitch": "<0> - heading"}, "error", "turned by the heading, and not by the pitch", "gun to x"),
        ({"y-axis heading": "y-axis <0>"}, "warning", "this turn of 'turret' does not use the heading", "turret to y"),
        ({"y-axis heading": "y-axis heading + <180>"}, "warning", "points away from its target", "+ <180>"),
        ({"piecenum = flare": "piecenum = base"}, "warning", "'base' does not hang from 'turret'", "QueryWeapon1"),
        ({PITCH: PITCH + "\nturn gun to y-axis heading now;"}, "warning", "both follow the heading", "heading now"),
    ],
)
def test_a_barrel_that_points_elsewhere_has_one_finding_on_its_line(tank, edits, severity, words, line):
    (finding,) = tank(edits)
    assert (finding.severity, finding.rule) == (severity, "aim-points-elsewhere")
    assert words in finding.message
    assert line in finding.span.text


@pytest.mark.parametrize(
    "edits",
    [
        {"<0> - pitch": "<-30> - pitch"},
        {PITCH: "if (pitch < 0) { pitch = 0; }" + PITCH},
        {"<0> - pitch": "pitch", "turret = true": "turret = false"},
        {"<0> - pitch": "<0>", '"Cannon"': '"MissileLauncher", tracks = true'},
        {"<0> - pitch": "<-90>", '"Cannon"': '"StarburstLauncher"'},
        {"<0> - pitch": "pitch", '"Cannon"': '"Shield"'},
        {'def = "cannon"': 'def = "cannon", mainDir = "1 0 0", maxAngleDif = 170'},
        {'def = "cannon"': 'def = "cannon", mainDir = "0 1 -1", maxAngleDif = 200'},
        {'def = "cannon"': 'def = "cannon", maxAngleDif = 10'},
    ],
)
def test_barrels_that_are_right_or_need_not_point(tank, edits):
    assert [finding for finding in tank(edits) if finding.severity != "info"] == []


@pytest.mark.parametrize("direction", ["0 0 -1", "1 0 0", "-1 0 1"])
def test_a_wrong_sign_is_found_in_any_arc(tank, direction):
    arc = f'def = "cannon", mainDir = "{direction}", maxAngleDif = 170'
    (finding,) = tank({'def = "cannon"': arc, "y-axis heading": "y-axis <0> - heading"})
    assert "the heading must have no minus" in finding.message


def test_a_tolerance_that_the_script_keeps_is_no_fault(tank):
    stepped = "while (get ABS(heading - a) > <50>) { if (heading > a) { a = a + <3>; } else { a = a - <3>; } sleep 1; }"
    edits = {"static-var ": "static-var a, ", "wait-for-turn turret around y-axis;": stepped}
    assert tank(edits | {"wait-for-turn gun around x-axis;": "", PITCH: PITCH.replace("speed <45>", "now")}) == []


def test_json_has_the_measured_positions(cli):
    (record,) = json.loads(cli("simulate", EXAMPLE / "scripts" / "tank.bos", "--format", "json").out)
    (weapon,) = record["weapons"]
    # The engine takes the first corner of the flare for the muzzle.
    assert (weapon["at_rest"]["muzzle"], weapon["at_rest"]["aim_from"]) == ([1.29, 12.06, 25], [0, 10, 0])
    high = weapon["aimed"][1]
    assert (high["heading"], high["pitch"], high["barrel_heading"], high["barrel_pitch"]) == (58, 25, 58, 25)
    assert (high["muzzle_piece"], high["muzzle"]) == ("flare", pytest.approx([20.51, 20.35, 11.31], abs=0.03))


def test_a_walk_that_swings_the_turret(tank):
    walk = """Walk() { set-signal-mask 4; while (1) { if (%s) { turn turret to y-axis <9> speed <200>; } sleep 200; } }
    StartMoving() { signal 4; start-script Walk(); } StopMoving() { signal 4; }"""
    edits = {"static-var ": "static-var a, ", HEADING: "a = 1;" + HEADING}
    assert kinds(tank(edits | {FIRE: walk % "1" + FIRE})) == [("warning", "animation-fights-aim")]
    assert tank(edits | {FIRE: walk % "!a" + FIRE}) == []


@pytest.mark.parametrize(
    ("signal", "after", "wanted"),
    [(4, "", []), (2, "", ["aim-ends-walk"]), (3, "", ["aim-ends-walk"]), (2, "if (a) { start-script Walk(); }", [])],
)
def test_an_aim_that_ends_the_walk(write, signal, after, wanted):
    shutil.copytree(EXAMPLE, "g", ignore=shutil.ignore_patterns("*.cob", "tests"))
    text = Path("g/scripts/walker.bos").read_text().replace("SIG_WALK 4", f"SIG_WALK {signal}")
    text = text.replace("static-var ", "static-var a, ").replace("mask SIG_AIM;", f"mask SIG_AIM; {after}")
    text = text.replace("StartMoving()\n{", "StartMoving() { a = 1;").replace(
        "StopMoving()\n{", "StopMoving() { a = 0;"
    )
    write("g/scripts/walker.bos", text)
    assert [finding.rule for finding in play_life("g/scripts/walker.bos")] == wanted


def test_a_walk_that_kills_the_aim(tank):
    walk = "Walk() { set-signal-mask 4; while (1) { signal 2; sleep 1; } } StopMoving() { signal 4; }"
    (finding,) = tank({FIRE: walk + "StartMoving() { signal 4; start-script Walk(); }" + FIRE})
    assert (finding.rule, "while StartMoving runs" in finding.message) == ("aim-never-ready", True)


@pytest.mark.parametrize(
    ("signal", "mount", "wanted"),
    [
        (4, "", []),
        (2, "", [("warning", "aim-signal-shared")]),
        (2, ', onlyTargetCategory = "AIR"', [("info", "aim-signal-shared")]),
    ],
)
def test_one_aim_that_kills_another(tank, signal, mount, wanted):
    second = f"""AimWeapon2(heading, pitch) {{ signal {signal}; set-signal-mask {signal}; sleep 99; return 1; }}
    AimFromWeapon2(piecenum) {{ piecenum = turret; }}"""
    slots = f'{{ def = "cannon", onlyTargetCategory = "LAND" }}, {{ def = "cannon"{mount} }},'
    findings = kinds(tank({FIRE: second + FIRE, '{ def = "cannon" },': slots}))
    assert [kind for kind in findings if kind != ("info", "aim-points-elsewhere")] == wanted


def test_a_weapon_that_rides_on_the_turret_of_another_need_not_wait(tank):
    second = "AimWeapon2(heading, pitch) { return 1; } QueryWeapon2(piecenum) { piecenum = flare; }"
    assert tank({FIRE: second + FIRE, '{ def = "cannon" },': '{ def = "cannon" }, { def = "cannon" },'}) == []


@pytest.mark.parametrize(
    ("edits", "rules"),
    [
        ({}, []),
        ({"wait-for-turn turret around y-axis;": ""}, ["aim-ready-early"]),
        ({"y-axis heading": "y-axis <0> - heading"}, ["aim-points-elsewhere"]),
    ],
)
def test_a_second_weapon_on_the_turret_does_not_hide_the_faults_of_the_first(tank, edits, rules):
    second = f"""AimWeapon2(heading, pitch) {{ signal 4; set-signal-mask 4; {HEADING} {PITCH}
    wait-for-turn turret around y-axis; wait-for-turn gun around x-axis; return 1; }}
    QueryWeapon2(piecenum) {{ piecenum = flare; }}"""
    found = tank(edits | {FIRE: second + FIRE, '{ def = "cannon" },': '{ def = "cannon" }, { def = "cannon" },'})
    assert [finding.rule for finding in found] == rules
    assert all("weapon 1" in finding.message for finding in found)


def test_a_slow_barrel_does_not_hide_a_missing_wait_for_the_turret(tank):
    slow = {"pitch speed <45>": "pitch speed <9>"}
    assert tank(slow) == []
    assert kinds(tank(slow | {"wait-for-turn turret around y-axis;": ""})) == [("error", "aim-ready-early")]


def test_a_weapon_that_create_holds_back_for_minutes_is_tested_after_that(tank):
    edits = {"static-var ": "static-var a, ", "SmokeWhenHurt();": "SmokeWhenHurt(); sleep 400000; a = 1;"}
    edits |= {"mask SIG_AIM;": "mask SIG_AIM; while (!a) { sleep 250; }"}
    assert tank(edits) == []
    assert kinds(tank(edits | {"<0> - pitch": "pitch"})) == [("warning", "aim-points-elsewhere")]


def test_two_wrong_signs_are_both_found(tank):
    found = tank({"y-axis heading": "y-axis <0> - heading", "<0> - pitch": "pitch"})
    causes = [finding.message.rpartition(": ")[2] for finding in found]
    assert causes == ["the heading must have no minus", "the pitch needs a minus"]


def test_an_animation_that_swings_the_turret_does_not_hide_a_wrong_sign(tank):
    sway = "Sway() { while (1) { turn turret to y-axis <3> speed <200>; sleep 1300; } }"
    found = tank({"y-axis heading": "y-axis <0> - heading", "hide flare;": "start-script Sway();", FIRE: sway + FIRE})
    assert any("the heading must have no minus" in finding.message for finding in found)


def test_an_aim_that_is_too_slow_is_reported_where_it_waits(tank):
    (finding,) = tank({"start-script RestoreAfterDelay": "call-script RestoreAfterDelay"})
    assert (finding.rule, finding.span.text.strip()) == ("aim-never-ready", "sleep restore_delay;")


def test_a_weapon_that_another_holds_back_is_measured_alone(tank):
    second = "AimWeapon2(heading, pitch) { a = heading > 0; return 1; } Calm() { while (1) { sleep 2000; a = 0; } }"
    second += "QueryWeapon2(piecenum) { piecenum = flare; }"
    edits = {"static-var ": "static-var a, ", "hide flare;": "start-script Calm();", FIRE: second + FIRE}
    edits |= {'{ def = "cannon" },': '{ def = "cannon" }, { def = "cannon" },', "<0> - pitch": "pitch"}
    (finding,) = tank(edits | {"return 1;": "return !a;"})
    assert "the pitch needs a minus" in finding.message


def test_an_aim_that_waits_for_as_long_as_the_unit_moves(tank):
    edits = {"static-var ": "static-var a, ", FIRE: "StartMoving() { a = 1; } StopMoving() { a = 0; }" + FIRE}
    (finding,) = tank(edits | {HEADING: "while (a) { sleep 100; }" + HEADING})
    assert (finding.rule, "while the unit moves" in finding.message) == ("aim-never-ready", True)
    assert tank(edits | {HEADING: "if (a) { return 0; }" + HEADING}) == []


def test_a_gun_that_unfolds_after_it_is_ready_is_measured_unfolded(tank):
    unfold = "Unfold() { set-signal-mask 0; sleep 600; turn gun to y-axis <-90> now; }"
    pitch = "if (!a) { a = 1; start-script Unfold(); } turn barrel to z-axis <0> - pitch now;"
    edits = {"static-var ": "static-var a, ", PITCH: pitch, FIRE: unfold + FIRE}
    assert [finding for finding in tank(edits) if finding.severity != "info"] == []


def test_a_game_that_aims_more_often(tank, cli):
    slow = {HEADING: "sleep 200;" + HEADING}
    (finding,) = tank(slow | {"turret = true": "turret = true, customParams = { reaim_time = 2 }"})
    assert (finding.severity, "called every 2 ticks" in finding.message) == ("warning", True)
    assert tank(slow) == []
    assert "called every 3 ticks" in cli("simulate", "g/scripts/tank.bos", "--reaim", "3").out


def test_a_muzzle_below_the_ground(tank):
    low = {"hide flare;": "turn gun to x-axis <80> now;"}
    assert kinds(tank(low)) == [("warning", "muzzle-below-ground")]
    assert tank(low | {'"Cannon"': '"BeamLaser"'}) == []


@pytest.mark.parametrize(
    ("setter", "wanted"),
    [
        ("SetRate(r) { rate = r; }", ("info", "not-tested")),
        (
            "Scale() { rate = b * 2; } SetRate(r) { b = r; } SetMaxReloadTime(t) { call-script Scale(); }",
            ("info", "not-tested"),
        ),
        ("SetSpeed(r) { rate = r; }", ("info", "not-tested")),
        (
            "lua_Rate() { return 0; } SetMaxReloadTime(t) { call-script lua_Rate(); rate = get LUA1; }",
            ("info", "not-tested"),
        ),
        ("SetOther(r) { b = r; }", ("error", "aim-never-ready")),
    ],
)
def test_a_value_that_only_a_gadget_sets_is_not_0(tank, setter, wanted):
    edits = {"static-var ": "static-var rate, b, ", "heading speed <90>": "heading speed rate"}
    (finding,) = tank(edits | {"SetMaxReloadTime(milliseconds)": "Unused(milliseconds)", FIRE: setter + FIRE})
    assert (finding.severity, finding.rule) == wanted
    assert ("'rate' gets a value" in finding.message) == (finding.severity == "info")


def test_a_division_by_a_value_from_a_gadget(tank):
    edits = {"static-var ": "static-var b, ", "show flare;": "sleep 100 / b;"}
    assert kinds(tank(edits)) == [("error", "div-zero")]
    assert kinds(tank(edits | {FIRE: "SetB(r) { b = r; }" + FIRE})) == [("info", "not-tested")]


def test_what_was_not_tested_is_said(tank):
    assert kinds(tank({"signal SIG_AIM;": "return 0;"})) == [("info", "not-tested")]
    assert kinds(tank({"signal SIG_AIM;": "if (heading > 0) { return 0; } signal SIG_AIM;"})) == [
        ("info", "not-tested")
    ]
    assert kinds(tank({"piecenum = flare;": "", "piecenum = turret;": ""})) == [("info", "not-tested")]
    (finding,) = tank({"tank.s3o": "gone.s3o"})
    assert (finding.rule, "its model was not found" in finding.message) == ("not-tested", True)
