"""What `simulate` finds with no scenario, and that no script can make it hang."""

import json
import shutil
import struct
import subprocess
import sys

import pytest
from cobkit.generated.opcodes import OPCODES
from cobkit.generated.profiles import ENGINES
from helpers import EXAMPLE, ROOT
from hypothesis import given
from hypothesis import strategies as st
from sim_helpers import life
from vm_helpers import ran, rules

from cobkit.cob.container import Cob, Script
from cobkit.game.models import Model, ModelPiece
from cobkit.sim.lifecycle import Life
from cobkit.vm import limits
from cobkit.vm.machine import Machine

MASK = "signal 2; set-signal-mask 2;"
TURN = "turn turret to y-axis heading speed <90>;"
WAIT = "wait-for-turn turret around y-axis;"
RESTORE = "Restore() { sleep 3000;\n turn turret to y-axis <0> speed <90>; }\n"
SERVO = "Servo() { while (1) { if (b < a) { b = b + 100; } if (b > a) { b = b - 100; }"
SERVO += "turn turret to y-axis b now; sleep 1; } } Create() { start-script Servo(); }\n"
BOTH = pytest.mark.parametrize("engine", ["ta", "spring"])


def aim(body):
    return f"AimPrimary(heading, pitch) {{ {body} }}"


def found(text, engine="spring", **more):
    return [(finding.severity, finding.rule) for finding in life(text, engine, **more)]


@BOTH
def test_a_sound_turret_passes(engine):
    assert found(RESTORE + aim(f"{MASK} {TURN} {WAIT} start-script Restore(); return 1;"), engine) == []


@BOTH
@pytest.mark.parametrize("wait", ["", "sleep 100;", "wait-for-turn turret around x-axis;"])
def test_ready_before_the_turret_arrives(engine, wait):
    (finding,) = life(aim(f"{MASK} {TURN} {wait}\n return 1;"), engine)
    assert (finding.severity, finding.rule, finding.span.line) == ("error", "aim-ready-early", 3)
    assert (finding.notes[-1].span.line, finding.notes[-1].message) == (2, "the piece was last turned here")


def test_ready_early_when_another_thread_steps_the_turret():
    assert found(SERVO + aim("a = heading; return 1;")) == [("error", "aim-ready-early")]
    assert found(SERVO + aim(f"{MASK} a = heading; while (get ABS(a - b) > 300) {{ sleep 30; }} return 1;")) == []


def test_ready_early_only_on_a_new_target():
    text = aim(f"{MASK} {TURN} if (!a) {{ {WAIT} a = 1; }} return 1;")
    assert found(text) == [("error", "aim-ready-early")]


def test_ready_early_on_kingdoms():
    text = "AimWeapon(heading, pitch, slot) {{ {} {} {} set WEAPON_READY to slot; }}"
    assert found(text.format(MASK, TURN, ""), "tak") == [("error", "aim-ready-early")]
    assert found(text.format(MASK, TURN, WAIT), "tak") == []


@BOTH
def test_keyframes_are_not_taken_for_aiming(engine):
    frames = "if (heading == <58>) { turn gun to y-axis <58> speed <9>; } else { turn gun to y-axis <-41> speed <9>; }"
    assert found(aim(f"{frames} return 1;"), engine) == []


def test_a_late_pitch_is_a_hint():
    text = aim(f"{MASK} {TURN} turn gun to x-axis <0> - pitch speed <3>; {WAIT} return 1;")
    assert found(text) == [("info", "aim-ready-early")]


def test_alternating_turrets_and_decorations_need_not_arrive():
    pieces = [ModelPiece("base", -1, (0, 0, 0)), ModelPiece("turret", 0, (0, 0, 0)), ModelPiece("gun", 0, (0, 0, 0))]
    text = aim(f"{MASK} {TURN} turn gun to y-axis heading speed <9>; {WAIT} return 1;")
    for muzzle, wanted in (("turret", []), ("gun", [("error", "aim-ready-early")])):
        query = f"QueryPrimary(piecenum) {{ piecenum = {muzzle}; }}"
        findings = found(text + query, model=Model("m", tuple(pieces)))
        assert [finding for finding in findings if finding[0] != "info"] == wanted


@BOTH
@pytest.mark.parametrize("delay", ["3000", "9000"])
def test_a_turret_that_swings_home_in_mid_fight(engine, delay):
    text = RESTORE.replace("3000", delay) + aim(
        f"{MASK} {TURN} {WAIT} set-signal-mask 0; start-script Restore(); return 1;"
    )
    swings = [(f.severity, f.span.line) for f in life(text, engine) if f.rule == "restore-unkillable"]
    assert swings == [("error", 3)]


def test_a_restore_that_does_not_wait():
    text = RESTORE.replace("3000", "a") + aim(f"{MASK} {TURN} {WAIT} start-script Restore(); return 1;")
    assert found(text.replace("<0> speed <90>", "<0> speed <20>")) == [("warning", "turret-swings-home")]
    assert found(text.replace("<0> speed <90>", "<0> now")) == [("error", "turret-swings-home")]


def test_the_restore_of_another_weapon_is_not_blamed():
    body = f"{TURN} {WAIT} start-script Restore(); return 1;"
    second = f"AimSecondary(heading, pitch) {{ signal 4; set-signal-mask 4; {body} }}"
    assert found(RESTORE.replace("3000", "5000") + aim(MASK + body) + second) == []


@pytest.mark.parametrize(
    "callin", ["AimPrimary(h, p)", "StartMoving()", "HitByWeapon(x, z)", "FirePrimary()", "Activate()"]
)
def test_threads_that_pile_up(callin):
    text = "Loop() {{ while (1) {{ sleep 500; }} }}\n" + callin + " {{ {}\n start-script Loop(); return 1; }}"
    (finding,) = life(text.format(""))
    assert (finding.severity, finding.rule, finding.span.line) == ("error", "thread-pileup", 4)
    assert found(text.format(MASK)) == []


def test_threads_that_pile_up_on_ta_take_every_slot():
    text = "Loop() { while (1) { sleep 500; } }" + aim("start-script Loop(); return 1;")
    assert ("error", "too-many-threads") in found(text, "ta")


@pytest.mark.parametrize("start", ["Activate", "StartMoving", "StartBuilding"])
def test_a_spin_that_goes_on(start):
    stop = start.replace("Start", "Stop").replace("Activate", "Deactivate")
    text = f"{start}() {{ spin gun around y-axis speed <90>; set INBUILDSTANCE to 1; }} {stop}() {{ sleep 6000; %s }}"
    assert found(text % "") == [("warning", "spins-after-stop")]
    assert found(text % "stop-spin gun around y-axis decelerate <1>;") == []


def test_threads_that_one_loop_keeps_starting():
    loop = "Loop() { while (1) { sleep 500; } } Brief() { sleep 5000; }"
    assert found(loop + "Create() { while (1) { start-script Loop(); sleep 900; } }") == [("error", "thread-pileup")]
    assert found(loop + "Create() { while (1) { start-script Brief(); sleep 100; } }") == []
    assert found(loop + "Create() { while (a < 12) { start-script Loop(); sleep 300; ++a; } }") == []


@pytest.mark.parametrize(
    ("body", "severity", "reason"),
    [
        ("return 2;", "error", "only 1 permits"),
        (f"{MASK} sleep 1000; return 1;", "error", "each call ends the one before"),
        (f"{MASK} turn turret to y-axis heading speed a; {WAIT} return 1;", "error", "speed is 0"),
        (f"{MASK} {TURN} {WAIT}", "warning", "returns 0"),
        (f"{MASK} while (!a) {{ sleep 100; }} return 1;", "warning", "does not return"),
    ],
)
def test_weapons_that_never_become_ready(body, severity, reason):
    (finding,) = life(aim(body))
    assert (finding.severity, finding.rule) == (severity, "aim-never-ready")
    assert reason in finding.message


@pytest.mark.parametrize("condition", ["heading < <-90>", "pitch > <55>", "a", "!get ACTIVATION", "get IN_WATER"])
def test_weapons_that_work_only_sometimes_are_ready(condition):
    assert found("StartMoving() { a = 1; } StopMoving() { a = 0; }" + aim(f"return {condition};")) == []


@pytest.mark.parametrize(
    ("engine", "text", "rule"),
    [
        ("spring", "F() { call-script F(); }", "stack-overflow"),
        ("ta", "F() { call-script F(); }", "too-many-threads"),
        ("spring", "F() { start-script F(); start-script F(); }", "thread-pileup"),
        ("spring", "F() { while (1) { start-script F(); } }", "thread-pileup"),
        ("spring", "F() { while (1) { sleep -5; } }", "loop-never-yields"),
        ("spring", "F() { while (1) { emit-sfx 1 from base; } }", "loop-never-yields"),
        ("spring", "F() { while (1) { a = 0; while (a < 500) { ++a; } sleep 1; } }", "run-limit"),
        (
            "spring",
            "Activate() { set ACTIVATION to 0; } Deactivate() { set ACTIVATION to 1; } F() { set ACTIVATION to 1; }",
            "stack-overflow",
        ),
        ("spring", ".unchecked\n.script F\nPUSH_CONST 1\nJUMP 0", "stack-overflow"),
    ],
)
def test_runaway_scripts_are_stopped(engine, text, rule, monkeypatch):
    for name, value in (("TICK_INSTRUCTIONS", 20_000), ("RUN_WORK", 200_000), ("EVENTS", 500), ("STACK_VALUES", 900)):
        monkeypatch.setattr(limits, name, value)
    run = ran(text, engine, 300)
    assert rules(run) == [rule]
    assert len(run.machine.recording.events) <= 500 >= len(run.effects)


OPERANDS = st.integers(-2, 6) | st.sampled_from([-(1 << 31), (1 << 31) - 1, 65536])
INSTRUCTIONS = st.sampled_from(list(OPCODES.values())).flatmap(
    lambda opcode: st.tuples(st.just(opcode.word), *[OPERANDS] * len(opcode.inline))
)


@given(
    st.lists(INSTRUCTIONS | st.tuples(st.just(0x10021001), OPERANDS), max_size=30),
    st.sampled_from(list(ENGINES)),
    st.data(),
)
def test_any_code_runs_to_the_end_of_a_life(instructions, engine, data):
    words = [word for instruction in instructions for word in instruction]
    names = ("Create", "AimPrimary", "AimWeapon", "Activate", "QueryPrimary", "lua_X", "Killed")
    scripts = tuple(Script(name, data.draw(st.integers(0, len(words) + 1))) for name in names)
    cob = Cob(4, scripts, ("a", "b"), (), 2, struct.pack(f"<{len(words)}i", *words))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "TICK_INSTRUCTIONS", 2000)
        patch.setattr(limits, "RUN_WORK", 5000)
        outcomes = []
        for record in (False, True):
            machine = Machine(cob, ENGINES[engine], record=record)
            Life(machine).play()
            outcomes.append((machine.tick, machine.statics, machine.motion.values, machine.faults))
    assert outcomes[0] == outcomes[1]
    assert all(-(1 << 31) <= value < 1 << 31 for value in machine.statics)


def test_opcodes_that_only_the_spec_knows_run(tmp_path):
    for folder in ("cobkit", "codegen", "spec"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "spec" / "opcodes.yaml").open("a") as spec:
        shared = "engines: {ta: runs}, doc: Invented., source: [IMP]"
        spec.write(
            "\n- {name: AVERAGE, word: 0x1003C000, pops: [{a: number}, {b: number}], pushes: true,"
            f' bos: ["average({{a}}, {{b}})"], compute: "quotient(a + b, 2)", {shared}}}'
            "\n- {name: GLOW, word: 0x10014000, inline: [piece], pops: [{level: number}],"
            f' bos: ["glow {{piece}} to {{level}}"], {shared}}}\n'
        )
    (tmp_path / "a.bos").write_text("piece base; F(x) { glow base to x; return average(x, 10); }")
    subprocess.run([sys.executable, "-m", "codegen"], cwd=tmp_path, check=True, capture_output=True)
    command = [sys.executable, "-m", "cobkit", "simulate", "a.bos", "--call", "F(4)", "--format", "json"]
    (record,) = json.loads(subprocess.run(command, cwd=tmp_path, check=True, capture_output=True).stdout)
    assert (record["call"]["result"], record["findings"]) == (7, [])


def test_the_example_game_is_sound(cli):
    outcome = cli("simulate", EXAMPLE, "--format", "json", "--strict")
    records = json.loads(outcome.out)
    assert outcome.status == 0
    assert [(record["unit"], record["findings"]) for record in records] == [
        (name, []) for name in ("builder", "radar", "tank", "walker")
    ]
    assert all(record["covered_lines"] > 0.8 * record["lines"] for record in records)
