"""The life and the scenarios speak COB, and a Lua script gets what the engine would give it."""

import re
import shutil
from math import pi

import pytest
from cobkit.generated import opcodes
from helpers import EXAMPLE
from lua_helpers import brief, created, life, loaded

from cobkit.base.diagnostics import CobkitError
from cobkit.lua.answers import engine_facts
from cobkit.sim.session import Simulation
from cobkit.vm.world import OTHER_ID


@pytest.mark.parametrize(
    ("function", "calls", "expected"),
    [
        ("AimWeapon", [("AimWeapon1", 16384, -8192)], [1, pi / 2, -pi / 4]),
        ("AimWeapon1", [("AimPrimary", 49152, 0)], [-pi / 2, 0]),
        ("StartBuilding", [("StartBuilding", 8192, 0)], [pi / 4, 0]),
        ("StartBuilding", [("StartBuilding",)], []),
        ("Killed", [("Killed", 25, 0)], [250, 1000]),
        ("RockUnit", [("RockUnit", 500, -250)], [-0.5, 1]),
        ("HitByWeapon", [("HitByWeaponId", 0, 500, 7, 1200)], [1, 0, 7, 12]),
        ("MoveRate", [("MoveRate2",)], [2]),
        ("WindChanged", [("SetSpeed", 6000), ("SetDirection", 16384)], [pi / 2, 2]),
        ("WindChanged", [("SetSpeed", 1500)], [0, 0.5]),
        ("ExtractionRateChanged", [("SetSpeed", 750)], [1.5]),
        ("TransportDrop", [("TransportDrop", 2, (300 << 16) + 400)], [2, 300, 50, 400]),
        ("BeginTransport", [("BeginTransport", 1310720)], [2]),
        ("ChangeHeading", [("ChangeHeading", -30)], [-30]),
    ],
)
def test_the_arguments(function, calls, expected):
    unit = created(f"""function script.{function}(...)
        local values = {{...}}
        for n = 1, #values do values[n] = values[n] * 1000 end
        Script.LuaRules.Got(0, 0, 0, unpack(values))
    end""")
    for call in calls:
        unit.call(*call)
    unit.wait(ticks=2)
    (effect,) = unit.effects
    assert (effect.name, effect.values) == ("lua_Got", pytest.approx([value * 1000 for value in expected], abs=1))


@pytest.mark.parametrize(
    ("function", "value", "call", "result", "answer"),
    [
        ("AimWeapon", "true", ("AimWeapon1", 0, 0), 1, None),
        ("AimWeapon", "0", ("AimWeapon1", 0, 0), 1, None),
        ("AimWeapon", "false", ("AimWeapon1", 0, 0), 0, None),
        ("AimWeapon", "", ("AimWeapon1", 0, 0), 0, None),
        ("QueryWeapon", "gun", ("QueryWeapon1",), 2, 2),
        ("BlockShot", "true", ("BlockShot1", 2, 0, 0), 1, 1),
        ("TargetWeight", "0.5", ("TargetWeight1", 2), 32768, 32768),
        ("HitByWeapon", "3", ("HitByWeaponId", 0, 0, 1, 1200), 25, None),
        ("HitByWeapon", "", ("HitByWeaponId", 0, 0, 1, 1200), 100, None),
        ("Killed", "2", ("Killed", 50, 0), 2, None),
        ("Killed", "", ("Killed", 50, 0), -1, None),
    ],
)
def test_the_results(function, value, call, result, answer):
    made = created(f"function script.{function}() return {value} end").call(*call)
    assert (made.status, made.result, made.answer) == ("returned", result, answer)


def test_a_call_in_that_is_no_thread_is_dropped_after_an_error():
    unit = created("function script.Activate() Sleep(1) end\nfunction script.QueryWeapon() end")
    assert [unit.call("Activate").status for _ in range(2)] == ["failed", "missing"]
    assert [unit.call("QueryWeapon1").status for _ in range(2)] == ["returned", "missing"]
    assert brief(unit.findings) == [("error", "lua-error", 2), ("error", "bad-answer", 3)]
    assert "run it with StartThread" in unit.findings[0].message


def test_a_thread_is_started_again_after_an_error():
    unit = created("function script.FireWeapon() error('no') end")
    assert [unit.call("FireWeapon1").status for _ in range(2)] == ["failed", "failed"]


def test_a_global_with_the_name_of_a_call_in_is_none():
    (finding,) = life("function Activate() error('no') end\nfunction script.Create() end")
    assert brief([finding]) == [("warning", "callin-name", 2)]
    assert finding.message.endswith("write script.Activate")
    assert life("function Activate() end\nfunction script.Create() Activate() end") == []
    assert life("--[[\nfunction Activate() end\n]]") == []


@pytest.mark.parametrize(
    ("body", "is_fault"),
    [
        ("Turn(turret, y_axis, heading, 3) -- return true", True),
        ("if heading > 1 then return end Turn(turret, y_axis, heading, 3) return true", False),
        ("", False),
    ],
)
def test_a_forgotten_return_true_is_named(body, is_fault):
    unit = created(f"function script.AimWeapon1(heading)\n{body}\nend")
    unit.call("AimWeapon1", 20000, 0)
    assert brief(unit.faults) == [("error", "aim-never-ready", 4)] * is_fault


def test_a_definition_is_not_run_as_a_script(cli):
    result = cli("simulate", str(EXAMPLE / "units/tank.lua"))
    assert result.status == 1
    assert re.search(r"this defines the unit 'tank', and is no unit script; name .*tank\.cob instead", result.out)


def test_a_wait_is_not_ended_by_a_turn_that_a_spin_has_cut_short_before():
    unit = created("""function script.Create()
        Turn(gun, x_axis, 1, 1) Spin(gun, x_axis, 1) Turn(gun, x_axis, 2, 1) WaitForTurn(gun, x_axis) done = true end
        done = false""")
    unit.wait(1.5)
    assert unit.static("done") == 0
    unit.wait(1)
    assert unit.static("done") == 1


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("AimPrimary", "in Lua it calls AimWeapon"),
        ("SetDirection", "in Lua it calls WindChanged"),
        ("SetMaxReloadTime", "a call-in of COB alone"),
        ("QueryWeapon1", "only if there is an AimWeapon1"),
        ("startmoving", "did you mean 'StartMoving'?"),
        ("OpenWings", None),
        ("StartSkidding", None),
    ],
)
def test_a_name_that_the_engine_never_calls(name, advice):
    findings = created(f"function script.{name}() end").findings
    assert brief(findings) == ([("error", "callin-name", 2)] if advice else [])
    assert all(advice in finding.message for finding in findings)


def test_the_checks_of_the_life_stand_on_lua_lines():
    text = """function script.AimWeapon(_, heading)
        Signal(1) SetSignalMask(1)
        Turn(turret, y_axis, heading, 0.3)
        %s
        return true
    end
    function script.QueryWeapon() return gun end"""
    assert ("aim-ready-early", 5 + 1) in [(rule, line) for _, rule, line in brief(life(text % ""))]
    assert "aim-ready-early" not in [finding.rule for finding in life(text % "WaitForTurn(turret, y_axis)")]


def test_effects_poses_and_variables_are_those_of_cob():
    unit = created("""local is_open = false
        function script.Create()
            Move(gun, x_axis, 2) Turn(gun, z_axis, math.rad(30)) Hide(turret) Scale(base, 2)
            EmitSfx(gun, SFX.CEG + 1) Explode(base, SFX.SMOKE + SFX.FIRE) UnitScript.ShowFlare(gun)
            is_open, shots = true, 7
        end""")
    gun = unit.piece("gun")
    assert (gun.move.x, gun.turn.z, unit.piece("base").scale) == pytest.approx((-2, -30, 2), abs=0.001)
    assert not unit.piece("turret").visible
    assert [(effect.kind, effect.piece, effect.values) for effect in unit.effects] == [
        ("emit-sfx", "gun", (1025,)),
        ("explode", "base", (24,)),
        ("flash", "gun", ()),
    ]
    assert (unit.static("is_open"), unit.static("shots")) == (1, 7)


def test_only_recoil_has_the_newer_functions():
    text = "function script.Create() MultiMove(gun, y_axis, 1, 0, base, y_axis, 2, 0) end"
    unit = created(text)
    assert (unit.piece("gun").move.y, unit.piece("base").move.y, unit.findings) == (1, 2, [])
    assert brief(created(text, engine="spring106").findings) == [("error", "lua-error", 2)]


def test_other_engines_refuse():
    with pytest.raises(CobkitError, match="runs no Lua unit scripts"):
        loaded("", engine="ta")


def test_an_error_in_an_include_has_its_call_stack():
    unit = created(
        'include "parts.lua"\nlocal function Open() Swing(nil) end\nfunction script.Create() StartThread(Open) end',
        parts="\nfunction Swing(part)\n  Turn(part, y_axis, 1)\nend",
    )
    (finding,) = unit.findings
    assert (finding.span.path, finding.span.line, finding.script) == ("parts.lua", 3, "Swing")
    assert [(note.span.line, note.message) for note in finding.notes] == [
        (3, "in Swing"),
        (3, "called from Open"),
        (4, "Open was started here"),
        (4, "the engine called script.Create at 0.00 s"),
    ]


def test_without_a_model_the_pieces_are_those_that_the_script_names():
    unit = created('for n = 1, 2 do piece("leg" .. n) end\nfunction script.Create() Hide(gun) end', model=None)
    assert unit.machine.pieces.names == ("base", "turret", "gun", "leg1", "leg2")
    assert (unit.piece("gun").visible, unit.findings) == (False, [])


def test_all_missing_pieces_are_named_and_nothing_runs():
    unit = created('local a, b = piece("arm", "leg")\nlocal c = piece "Gun"\nfunction script.Create() Hide(a) end')
    assert brief(unit.findings) == [("error", "missing-piece", 2), ("error", "missing-piece", 3)]
    assert "'arm' or 'leg'" in unit.findings[0].message and "did you mean 'gun'" in unit.findings[1].message
    assert unit.machine.is_halted


def test_an_observer_sees_each_line_with_its_locals():
    unit = Simulation(loaded("function script.Create()\n  local n = 4\n  Sleep(n)\n  n = 5\nend"))
    source_map, seen = unit.unit.script.source_map, []

    def observer(thread, position):
        seen.append((source_map.line_at(position)[1], thread.local(0), source_map.name_of("local", 0, thread.script)))

    unit.machine.observe(observer)
    unit.create(wait=True)
    assert [line for line, _, _ in seen] == [3, 4, 5, 6]
    assert seen[1:3] == [(4, 4, "n"), (5, 4, "n")]


def test_a_coroutine_counts_as_a_thread_until_it_is_closed_or_lost():
    unit = created("""local function Walk() coroutine.yield() end
        function script.Create()
            first, second = coroutine.create(Walk), coroutine.create(Walk)
            coroutine.resume(first) coroutine.resume(second)
        end
        function script.Activate() coroutine.close(first) second = nil end""")
    assert unit.threads == {"Walk": 2}
    unit.call("Activate")
    assert unit.threads == {"Walk": 1}
    unit.wait(3)
    unit.call("Walk")
    unit.wait(3)
    unit.call("Activate")
    assert unit.threads == {}


def test_an_effect_that_only_the_spec_has(monkeypatch):
    monkeypatch.setitem(opcodes.OPCODES, 1, opcodes.EMIT_SFX._replace(name="SOFT_GLOW", word=1))
    monkeypatch.setattr("cobkit.lua.machine.engine_facts", engine_facts.__wrapped__)
    (effect,) = created("function script.Create() UnitScript.SoftGlow(gun, 3) end").effects
    assert (effect.kind, effect.piece, effect.values) == ("soft-glow", "gun", (3,))


@pytest.mark.parametrize("name", ["coblib", "cob"])
def test_a_scenario_sees_a_converted_script_one_frame_later(name):
    text = "function script.Create() Sleep(1) Move(gun, y_axis, 30, 30) end"
    plain, converted = created(text), created(f"include '{name}.lua' {text}", **{name: ""})
    for unit in (plain, converted):
        unit.wait(ticks=10)
    assert (plain.piece("gun").move.y, converted.piece("gun").move.y) == (9, 10)


def test_a_converted_script_has_its_unit_before_the_definition_names_it(cli, tmp_path):
    game = shutil.copytree(EXAMPLE, tmp_path / "game")
    cli("lua", str(game / "scripts/tank.bos"), "-o", str(game / "scripts"))
    scenarios = game / "tests/tank.yaml"
    scenarios.write_text(re.sub(r"tank\.(bos|cob)", "tank.lua\nunit: tank", scenarios.read_text()))
    assert "5 passed, 0 failed" in cli("test", str(scenarios)).out


def test_a_port_is_read_anew_once_it_has_changed():
    text = """function script.Create()
        while GetUnitValue(COB.BUILD_PERCENT_LEFT) > 0 do Sleep(100) end
        local frame, before = GetUnitValue(COB.GAME_FRAME), GetUnitValue(COB.ARMORED)
        SetUnitValue(COB.ARMORED, 1) Sleep(100)
        error(before .. GetUnitValue(COB.ARMORED) .. GetUnitValue(COB.GAME_FRAME) - frame)
    end"""
    (finding,) = life(text)
    assert finding.message.endswith(" 013")


def test_the_cargo_and_the_health_are_read_anew_once_they_have_changed():
    unit = created("""function script.TransportPickup(id) UnitScript.AttachUnit(gun, id) Look() end
        function Look() carried, health = #Spring.GetUnitIsTransporting(unitID), Spring.GetUnitHealth(unitID) end
        function script.Create() Look() end""")
    assert (unit.static("carried"), unit.static("health")) == (0, 1000)
    unit.call("TransportPickup", OTHER_ID)
    assert unit.static("carried") == 1
    unit.machine.ports.give("HEALTH", 50)
    unit.call("Look")
    assert unit.static("health") == 500


def test_a_piece_that_is_named_for_a_variable_is_that_of_lua():
    unit = created("function Take(given) is_gun = given == gun end is_gun = false")
    unit.call("Take", "gun")
    assert unit.static("is_gun") == 1
