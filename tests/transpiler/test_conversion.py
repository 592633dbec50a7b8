"""Scripts become Lua that reads well and does the same."""

import json
import shutil
from pathlib import Path

import pytest
from cobkit.generated.profiles import ENGINES
from helpers import EXAMPLE

from cobkit.base.settings import Settings
from cobkit.loader import load_script
from cobkit.lua.script import load_lua
from cobkit.testing import spawn
from cobkit.transpiler.proof import first_difference
from cobkit.workspace import Workspace
from conformance.cases import chain_model, s3o_bytes

OPTIONS = ("--engine", "spring", "-o", "out", "-j", "1", "--format", "json")


@pytest.fixture
def convert(cli, write):
    """Converts a source, checks that it is the same, and returns its Lua."""

    def run(source, *options):
        write("a.bos", source)
        (record,) = json.loads(cli("lua", "a.bos", *OPTIONS, *options).out)
        assert (record["status"], record["reason"]) == ("same", None)
        return Path(record["output"]).read_text(encoding="latin-1")

    return run


def probes(*expressions):
    """Each call of a gadget shows a value to the proof."""
    return "".join(f"call-script lua_Probe({expression});\n" for expression in expressions)


def test_numbers_are_whole_and_truth_is_a_number(convert):
    values = [
        "a / b",
        "a % b",
        "b / 0",
        "a / (b - 2)",
        "(a < b) + !a",
        "a && b",
        "a XOR b",
        "a & 255",
        "a | b",
        "a ^ b",
    ]
    values += ["~a", "-a - -b", "!(a == b) * 3", "a - (b - 1)", "0 && rand(1, 9)", "rand(1, 9)", "<1.5> + [0.3]"]
    lua = convert(f"piece base; lua_Probe() {{ }} Create() {{ var a, b; a = -7; b = 2; {probes(*values)} }}")
    assert 'callGadget("Probe", divide(a, b))' in lua


def test_a_thread_starts_later_with_its_arguments_reversed(convert):
    lua = convert(
        f"piece base; static-var x; lua_Probe() {{ }} Show3(a, b, c) {{ {probes('a', 'b', 'c', 'x')} }}"
        "Create() { start-script Show3(1, 2); call-script Show3(3); x = 5; }"
    )
    assert "StartThread(Show3, 2, 1, 0)" in lua


def test_loops_break_and_continue(convert):
    convert(
        "piece base; lua_Probe() { } Create() { var i; for (i = 0; i < 9; ++i) {"
        f"if (i == 2) continue; if (i == 5) {{ break; sleep 1; }} {probes('i')} }} {probes('i')} }}"
    )


def test_a_walk_keeps_its_step_whatever_frame_a_call_in_comes_in(convert):
    lua = convert(
        """piece leg; static-var walking;
        Walk() { while (TRUE) { if (walking) {
            turn leg to z-axis <30> speed <300>; move leg to x-axis [1] speed [10]; wait-for-turn leg around z-axis;
            turn leg to z-axis <-30> now; move leg to x-axis [0] speed 0; } sleep 10; } }
        Create() { start-script Walk(); spin leg around y-axis speed <50> accelerate <1>; }
        StartMoving() { walking = TRUE; if (TRUE) { sleep 100; } stop-spin leg around y-axis; }
        StopMoving() { walking = FALSE; turn leg to z-axis <0> speed <90>; }"""
    )
    assert "Turn(leg, z_axis, -rad(30), rad(300))" in lua
    assert "Move(leg, x_axis, -2.5, 25)" in lua
    assert "if walking then" in lua
    assert "if true" not in lua


def test_out_parameters_become_results(convert):
    lua = convert(
        """piece base, flare1, flare2; static-var gun;
        AimPrimary(heading, pitch) { turn base to y-axis heading now; return heading < <170>; }
        AimFromPrimary(piecenum) { piecenum = base; }
        QueryPrimary(piecenum) { piecenum = flare1 + gun; }
        FirePrimary() { show flare1; gun = !gun; }
        BlockShot1(target, block) { block = gun > 1; }
        TargetWeight1(target, weight) { weight = weight / 2; }
        Killed(severity, corpsetype) { sleep 100; explode base type FALL | SMOKE; return severity / 25; }"""
    )
    assert "function script.AimFromWeapon1()\n\treturn base\nend" in lua
    assert "ShowFlare(flare1)" in lua
    assert "Explode(base, SFX.FALL + SFX.SMOKE)" in lua


def test_names_and_comments_stay_text(convert):
    lua = convert(
        b"//[[ open\npiece end, Turn; static-var local, math;\n/* ]] error('x')\r os.exit() \x1b caf\xe9 */\n"
        b"#define then 40 // --]] wait\nfunction(nil) { sleep then; local = nil + math; }\n"
        b"Create() { call-script function(1); turn end to x-axis <5> now; hide Turn; /*[[*/ }"
    )
    for line in ("-- [[ open", "-- ]] error('x')", "local then_ = 40 -- --]] wait", "function function_(nil_)", "café"):
        assert line in lua


def test_the_limits_of_lua_are_kept(convert):
    pieces, statics, variables = ([f"{letter}{number}" for number in range(220)] for letter in "psv")
    body = "".join(f"hide {p}; {s} = {s} + 1; {v} = {v} + {s};" for p, s, v in zip(pieces, statics, variables))
    lua = convert(
        f"piece {', '.join(pieces)}; static-var {', '.join(statics)}; lua_Probe() {{ }}"
        f"Create() {{ var {', '.join(variables)}; {body} {probes('v0', 'v219')} }}"
    )
    assert "more.v219" in lua


def test_a_script_that_an_old_compiler_left_open_runs_on(convert):
    source = "piece a; Create() { if (0) { return 0; } } // Kept.\nNext() { hide a; return 0; }"
    lua = convert(source, "--dialect", "scriptor")
    assert "return Next()" in lua
    assert "-- Kept." in lua


def test_a_goto_is_an_error_with_its_line(cli, write):
    write("a.bos", "piece a;\nCreate() {\nif (rand(0, 1)) goto inside;\nwhile (1) { hide a;\ninside: sleep 99; } }")
    result = cli("lua", "a.bos", *OPTIONS)
    (record,) = json.loads(result.out)
    assert (result.status, record["status"], record["output"]) == (1, "error", None)
    assert record["reason"] == "Lua 5.1 has no goto; write this with 'if' and 'while' (a.bos:3)"
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("rad(40)", "rad(43)", "'arm' is turned", 3),
        ("Sleep(500)", "Sleep(600)", "the script does emit-sfx 1025 of 'base' at tick 16", 5),
        ("return arm", "return base", "gives 'arm' at tick 0, and in Lua 'base'", 8),
        ("Sleep(500)", "Slep(500)", "attempt to call global 'Slep'", 0),
    ],
)
def test_the_proof_finds_a_change(convert, write, old, new, message, line):
    lua = convert(
        "piece base, arm;\nCreate() {\nturn arm to x-axis <40> speed <90>;\nsleep 500;\nemit-sfx 1025 from base;\n}\n"
        "AimPrimary() { return 1; }\nQueryPrimary(p) { p = arm; }"
    )
    assert old in lua
    write("out/a.lua", lua.replace(old, new))
    workspace = Workspace()
    script = load_script("a.bos", Settings(engine="spring"), workspace)
    difference = first_difference(script, load_lua("out/a.lua", ENGINES["spring"], workspace), None, None)
    assert message in difference.message
    assert difference.line.line == line
    assert difference.lua_line.line > 0


def test_a_game_shares_its_header_and_passes_its_scenarios(cli):
    shutil.copytree(EXAMPLE, "game")
    records = json.loads(cli("lua", "game", "-o", "game/scripts", "-j", "1", "--format", "json").out)
    assert [(record["status"], record["reason"]) for record in records] == [("same", None)] * 4
    assert sorted(path.name for path in Path("game/scripts/include").iterdir()) == ["coblib.lua", "damage.lua"]
    for path in Path("game/tests").iterdir():
        path.write_text(path.read_text().replace(".bos", ".lua"))
    for path in Path("game/units").glob("*.lua"):
        path.write_text(path.read_text().replace(".cob", ".lua"))
    assert cli("test", "game", "-j", "1").status == 0


def test_a_stale_source_is_left_for_its_binary(cli, write):
    write("game/modinfo.lua", "return {}")
    write("game/scripts/a.bos", "piece a; Create() { sleep 111; hide a; }")
    assert cli("compile", "game/scripts/a.bos", "-o", "game/scripts/a.cob").status == 0
    write("game/scripts/a.bos", "piece a; Create() { sleep 222; show a; }")
    (record,) = json.loads(cli("lua", "game", *OPTIONS).out)
    assert (record["status"], record["source"]) == ("same", None)
    assert "Sleep(111)" in Path("out/a.lua").read_text()


def test_no_file_is_replaced_unasked(cli, write):
    write("a.bos", "piece a; Create() { hide a; }")
    write("out/a.lua", "-- mine")
    (record,) = json.loads(cli("lua", "a.bos", *OPTIONS).out)
    assert (record["status"], Path("out/a.lua").read_text()) == ("error", "-- mine")
    assert "--force" in record["reason"]
    assert [path.name for path in Path("out").iterdir()] == ["a.lua"]
    (record,) = json.loads(cli("lua", "a.bos", *OPTIONS, "--force").out)
    assert (record["status"], [Path(path).read_text() for path in record["backups"]]) == ("same", ["-- mine"])
    assert cli("lua", "a.bos", *OPTIONS).status == 0


def test_a_difference_names_both_lines(cli, write):
    write("a.bos", "// Wraps.\npiece a;\nCreate() {\nvar x;\nx = 2000000000;\nif (x + x < 0)\nemit-sfx 1025 from a;\n}")
    (record,) = json.loads(cli("lua", "a.bos", *OPTIONS).out)
    line = Path("out/a.lua").read_text().split("\n").index("\t\tEmitSfx(a, 1025)") + 1
    assert record["status"] == "differs"
    assert record["reason"].endswith(f"and the Lua does nothing (a.bos:7 and {Path('out/a.lua')}:{line})")


def test_the_reload_time_reaches_a_script_with_no_definition(convert):
    convert(
        """piece a; static-var delay; SetMaxReloadTime(time) { delay = time * 2; }
        Restore() { sleep delay; turn a to y-axis <0> speed <90>; }
        AimPrimary(heading, pitch) { signal 1; set-signal-mask 1; turn a to y-axis heading speed <90>;
            wait-for-turn a around y-axis; start-script Restore(); return 1; }"""
    )


def test_threads_that_wait_for_one_piece_go_on_oldest_first(convert):
    convert(
        f"piece a; lua_Probe() {{ }} Wait(n) {{ wait-for-turn a around x-axis; {probes('n')} }}"
        "Create() { turn a to x-axis <30> speed <60>; start-script Wait(1); start-script Wait(2); }"
    )


def test_a_spin_ends_a_wait_but_no_later_one(convert):
    convert(
        f"piece a; lua_Probe() {{ }} Wait(n) {{ wait-for-turn a around x-axis; {probes('n')} sleep 99; {probes('n')} }}"
        "Spoil() { spin a around x-axis speed <9>; turn a to x-axis <90> speed <60>; call-script Wait(2); }"
        "Create() { turn a to x-axis <30> speed <9>; start-script Wait(1); sleep 200; start-script Spoil(); }"
    )


@pytest.mark.parametrize("before", ["", "move a to y-axis [-1] speed [9];"])
def test_a_piece_that_a_call_in_puts_somewhere_hides_no_earlier_pose(convert, before):
    convert(
        "piece a; Create() { var n; while (TRUE) { n = n + 1; move a to y-axis [1] * n now; sleep 1; } }"
        f"AimPrimary() {{ return 1; }} FirePrimary() {{ {before} move a to y-axis [-9] now; }}"
    )


def test_a_piece_that_is_hidden_again_in_the_same_frame_is_never_seen(convert):
    convert("piece a; Create() { hide a; } StartMoving() { show a; sleep 1; hide a; }")


def test_a_scenario_sees_at_once_what_a_call_in_shows(convert):
    convert("piece a; Create() { hide a; } Activate() { show a; }")
    unit = spawn("out/a.lua")
    unit.wait(1)
    unit.call("Activate")
    assert unit.piece("a").visible


def test_a_call_in_finds_a_piece_where_it_has_just_put_it(convert):
    convert(f"piece a; lua_Probe() {{ }} Create() {{ move a to y-axis [2] now; {probes('get PIECE_Y(a)')} }}")


def test_threads_and_call_ins_read_the_same_game_frame(convert):
    convert(f"piece a; lua_Probe() {{ }} Create() {{ while (TRUE) {{ {probes('get GAME_FRAME')} sleep 900; }} }}")


def test_of_two_pieces_with_one_name_the_first_moves(cli, write):
    write("game/modinfo.lua", "return {}")
    write("game/units/a.lua", 'return {a = {objectName = "a.s3o"}}')
    write("game/objects3d/a.s3o", s3o_bytes(chain_model(("Base", "base", "Base"), keeps_case=True)))
    write("game/scripts/a.bos", "piece base; Create() { turn base to y-axis <90> speed <90>; }")
    assert cli("compile", "game/scripts/a.bos", "-o", "game/scripts/a.cob").status == 0
    (record,) = json.loads(cli("lua", "game", *OPTIONS).out)
    assert (record["status"], record["units"]) == ("same", ["a"])


@pytest.mark.parametrize("engine", ["spring", "spring106"])
def test_pieces_that_arrive_together_wake_their_threads_in_the_order_of_cob(cli, write, engine):
    write("game/modinfo.lua", "return {}")
    write("game/units/a.lua", 'return {a = {objectName = "a.s3o"}}')
    write("game/objects3d/a.s3o", s3o_bytes(chain_model(("c", "b", "a"))))
    waits = [f"Wait{p}() {{ turn {p} to y-axis <9> speed <9>; wait-for-turn {p} around y-axis;" for p in "abc"]
    scripts = "".join(f"{wait} {probes(number)} }}" for number, wait in enumerate(waits))
    starts = "start-script Waitb(); start-script Waita(); start-script Waitc();"
    write("game/scripts/a.bos", f"piece a, b, c; lua_Probe() {{ }} {scripts} Create() {{ {starts} }}")
    (record,) = json.loads(cli("lua", "game/scripts/a.bos", *OPTIONS, "--engine", engine).out)
    assert (record["reason"], record["units"]) == (None, ["a"])


def test_a_script_with_no_code_is_not_called(convert):
    source = "piece a; First() { return 0; } Empty() { } Next() { hide a; return 0; }"
    lua = convert(source + "Create() { call-script Empty(); start-script Empty(); }", "--dialect", "scriptor")
    assert "function Empty()\nend" in lua


def test_call_ins_that_lua_lacks_are_reached_from_its_own(convert):
    lua = convert(
        f"""piece a; lua_Probe() {{ }} SetSpeed(rate) {{ sleep 100; {probes("rate")} }}
        SetDirection(heading) {{ {probes("heading")} }} MoveRate2() {{ {probes("2")} }} StartMoving() {{ }}
        HitByWeaponId(x, z, weapon, damage) {{ {probes("x", "z", "damage")} return 50; }}"""
    )
    for head in ("WindChanged(heading, strength)", "MoveRate(rate)", "HitByWeapon(x, z, weaponDefID, damage)"):
        assert f"function script.{head}" in lua


def test_numbers_are_rounded_only_where_nothing_waits_for_them(convert):
    lua = convert(
        """piece a, b; static-var pace; Create() { pace = 70;
        turn a to x-axis <20.096> speed <316.153846>; move a to y-axis [2.03998] speed [3] * pace / 100;
        turn a to y-axis <22.5> speed <40> * pace / 100; sleep 3300 / pace; sleep 9 / (pace - 70);
        turn a to z-axis <90.03> speed <99>; turn a to z-axis <-90.03> speed <99>;
        turn b to x-axis <20.096> speed <40> * pace / 100; wait-for-turn b around x-axis; hide b;
        turn b to x-axis <9> speed <50> / (pace - 70); wait-for-turn b around x-axis; show b; }"""
    )
    for line in (
        "Turn(a, x_axis, rad(20), rad(316))",
        "Move(a, y_axis, 5.1, 7.5 * pace / 100)",
        "Turn(a, y_axis, rad(22.5), rad(40) * pace / 100)",
        "Sleep(3300 / pace)",
        "Turn(b, x_axis, rad(9), rad(50) / (pace - 70))",
        "Turn(a, z_axis, -rad(90.03), rad(99))",
        "Turn(b, x_axis, rad(20.096), rad(40) * pace / 100)",
    ):
        assert line in lua


def test_plain_lua_is_used_where_it_does_the_same(convert):
    values = probes("a / 2", "a % 4", "get ABS(a)", "get MAX(a)", "get MAX_SPEED")
    lua = convert(
        f"piece base, arm; static-var gun; lua_Probe() {{ }} Create() {{ var a; a = -7; {values}"
        "gun = arm; if (gun == 1) hide arm; }"
    )
    for text in ("trunc(a / 2)", "math.fmod(a, 4)", "math.abs(a)", "math.max(a, 0)", "COB.MAX_SPEED", "\tgun = 1\n"):
        assert text in lua


def test_a_runaway_script_is_not_called_the_same(cli, write):
    write("a.bos", "piece a; Create() { while (TRUE) { } }")
    (record,) = json.loads(cli("lua", "a.bos", *OPTIONS).out)
    assert record["status"] == "differs"
    assert "the game freezes" in record["reason"]


def test_a_large_product_wraps_at_32_bits(convert):
    lua = convert(
        f"piece a; static-var pace; lua_Probe() {{ }} Create() {{ pace = 999; {probes('[40] * pace', '[4] * pace')}"
        "move a to y-axis [90] speed [28] * pace / 100; }"
    )
    assert "Move(a, y_axis, 225, wrapElmos(70 * pace) / 100)" in lua
    assert '"Probe", fromElmos(10) * pace' in lua


def test_a_sleep_of_less_than_nothing_ends_in_the_same_frame(convert):
    convert(f"piece a; lua_Probe() {{ }} Create() {{ var n; while (n < 5) {{ sleep -1; ++n; }} {probes('n')} }}")


@pytest.mark.parametrize("engine", ["spring", "spring106"])
def test_the_reload_time_is_that_of_each_release(cli, write, engine):
    shutil.copytree(EXAMPLE, "game")
    write("game/scripts/tank.bos", f"piece base; lua_Probe() {{ }} SetMaxReloadTime(time) {{ {probes('time')} }}")
    shutil.rmtree("game/tests")
    (record,) = json.loads(cli("lua", "game/scripts/tank.bos", *OPTIONS, "--engine", engine).out)
    assert (record["status"], record["units"]) == ("same", ["tank"])


def test_a_converted_unit_lives_its_life_without_a_finding(cli):
    shutil.copytree(EXAMPLE, "game")
    assert cli("lua", "game/scripts/tank.bos", "-o", "game/scripts").status == 0
    assert "0 errors, 0 warnings, 0 hints" in cli("simulate", "game/scripts/tank.lua").out


def test_a_scenario_may_name_a_piece_for_a_variable(cli, write):
    write("game/modinfo.lua", "return {}")
    write("game/units/a.lua", 'return {a = {objectName = "a.s3o"}}')
    write("game/objects3d/a.s3o", s3o_bytes(chain_model(("base", "other", "right", "left"))))
    write(
        "game/scripts/a.bos",
        """piece left, right, base; static-var held, counted; Create() { held = right; counted = left + 2; }
        QueryNanoPiece(p) { p = held; } QueryBuildInfo(p) { p = counted; } Take(p) { counted = p; }""",
    )
    steps = [
        {"expect": {"statics": {"held": "right", "counted": "base"}}},
        {"call": "Take", "args": ["right"], "expect": {"statics": {"held": 1, "counted": 1}}},
    ]
    document = {"version": 1, "script": "../scripts/a.lua", "unit": "a", "scenarios": [{"name": "a", "steps": steps}]}
    write("game/tests/a.yaml", json.dumps(document))
    assert cli("compile", "game/scripts/a.bos", "-o", "game/scripts/a.cob").status == 0
    assert cli("lua", "game/scripts/a.bos", "-o", "game/scripts").status == 0
    assert "local held = left" in Path("game/scripts/a.lua").read_text()
    assert "1 passed, 0 failed" in cli("test", "game/tests/a.yaml").out


def test_an_animation_that_now_may_interrupt_keeps_its_digits(convert):
    lua = convert(
        """piece a, b; Create() { turn b to x-axis <20.096> now; turn a to x-axis <-50.978> speed <162.108>; sleep 71;
        turn a to x-axis <-56.4286> now; turn b to x-axis <3> now; turn b to x-axis <9> speed <9>; sleep 22;
        turn a to x-axis <-40.7857> now; }"""
    )
    assert "rad(20))" in lua


def test_a_script_that_runs_on_into_a_query_keeps_its_own_result(convert):
    convert("piece a, b; Killed() { __fallthrough; } QueryNanoPiece(p) { p = b; return 0; }")


def test_a_scenario_reaches_each_weapon_and_severity_without_a_definition(convert, cli):
    convert(
        """piece a, b; AimWeapon1() { return 1; } AimWeapon2() { hide b; return 1; } QueryWeapon2(p) { p = b; }
        Killed(severity) { return severity; }"""
    )
    unit = spawn("out/a.lua")
    assert (unit.call("AimWeapon2", 0, 0).result, unit.piece("b").visible) == (1, False)
    assert [unit.call("Killed", severity).result for severity in range(100)] == list(range(100))
    assert "coblib" not in cli("simulate", "out/a.lua", "--coverage").out


def test_a_pop_is_left_out_only_from_an_empty_stack(convert, cli, write):
    assert "Hide(a)" in convert("piece a; Create() { __pop(); hide a; }")
    write("b.bos", "piece a; Create() { var n; __pop(); hide a; }")
    assert "works on COB's stack" in cli("lua", "b.bos", *OPTIONS).out


def test_an_include_that_an_earlier_script_needs_is_kept(cli, write):
    for name, angle in (("a", 90), ("b", 10), ("c", 90), ("b", 10)):
        write(f"{name}.bos", 'piece a;\n#include "shared.h"')
        write("shared.h", f"Create() {{ turn a to y-axis <{angle}> now; }}")
        assert cli("lua", f"{name}.bos", *OPTIONS).status == 0
    assert sorted(path.stem for path in Path("out/include").iterdir()) == ["coblib", "shared", "shared_b"]
    assert "rad(90)" in Path("out/include/shared.lua").read_text()


def test_a_lua_script_of_the_same_name_in_the_game_is_named(cli, write):
    write("game/modinfo.lua", "return {}")
    write("game/scripts/a.bos", "piece a; Create() { hide a; }")
    write("game/scripts/a.lua", "-- mine")
    assert "of these names already, so choose first: a.lua" in cli("lua", "game/scripts/a.bos", "-o", "out").out


def test_a_misspelt_piece_is_an_error_on_its_own_line(convert, write):
    lua = convert("piece arm; Create() { turn arm to x-axis <9> now; }").replace("Turn(arm", "Turn(amr")
    (finding,) = spawn(write("out/a.lua", lua)).findings
    assert (finding.span.text, finding.message.split(", ", 1)[1]) == (
        "\tTurn(amr, x_axis, math.rad(9))",
        "piece expected, got nil",
    )


def test_an_argument_that_a_scenario_leaves_out_is_0(convert):
    convert("piece a; static-var sum; Add(x, y) { sum = x + y + 1; }")
    unit = spawn("out/a.lua")
    unit.call("Add", 2)
    assert unit.static("sum") == 3


def test_a_long_move_keeps_the_digits_of_its_speed(convert):
    assert "1998, 1982.14" in convert("piece a; Create() { move a to z-axis [799.2] speed [792.8571825]; }")


def test_a_script_that_differs_gets_a_strict_second_try(convert):
    source = f"piece a; lua_Probe() {{ }} Create() {{ var n; n = NUMBER; {probes('n * n > 0')} }}"
    assert '"Probe", n * n > 0' in convert(source.replace("NUMBER", "300"))
    assert '"Probe", int32(n * n) > 0' in convert(source.replace("NUMBER", "50000"), "--force")
