"""What each engine does, topic by topic, as docs/simulate.md lists it."""

import pytest
from cobkit.generated.profiles import ENGINES
from cobkit.generated.semantics import SEMANTICS
from vm_helpers import ran, rules, statics, ticks_until, unit

from cobkit.game.models import Model, ModelPiece

ALL = pytest.mark.parametrize("engine", list(ENGINES))
X, Y, TURN_X, TURN_Y = 0, 1, 3, 4


def course(simulation, channel, ticks):
    """Of the piece `base`."""
    values = []
    for _ in range(ticks):
        simulation.wait(ticks=1)
        values.append(simulation.machine.motion.values[channel])
    return values


def listing(*lines, more=""):
    return "\n".join([".statics 4", ".piece base", ".script F", ".unchecked", *lines, more])


def test_every_engine_has_semantics():
    assert SEMANTICS.keys() == ENGINES.keys()


@ALL
def test_a_signal_preempts_the_walk_and_its_sender_but_not_the_idler(engine):
    run = unit(
        """#define SIG_MOVE 2
        Walk() { set-signal-mask SIG_MOVE; while (1) { turn base to x-axis a now; ++a; sleep 100; } }
        Idle() { while (1) { ++b; sleep 100; } }
        MoveUnit() { set-signal-mask SIG_MOVE; start-script Walk(); while (get HEALTH) { sleep 30; }
            signal SIG_MOVE; c = 1; }
        Again() { signal SIG_MOVE; }""",
        engine,
    )
    mover = run.call("MoveUnit")
    run.wait(1)
    assert run.threads == {"MoveUnit": 1, "Walk": 1}
    run.set("HEALTH", 0)
    run.wait(ticks=2)
    steps = run.static("a")
    assert (run.threads, mover.status, run.static("c")) == ({}, "killed", 0)
    run.call("Idle")
    run.call("Again")
    run.wait(1)
    assert (run.threads, run.static("a")) == ({"Idle": 1}, steps)
    assert steps > 5 < run.static("b")


@ALL
def test_tick_threads_run_before_pieces_move(engine):
    run = ran("F() { sleep 1; move base to x-axis 900 speed 300; }", engine)
    assert course(run, X, 2) == [10, 20]


def test_tick_order_is_by_slot_on_ta_and_by_wake_time_on_spring():
    text = "F() { sleep 20; a = a * 10 + 1; } G() { sleep 10; a = a * 10 + 2; }"
    for engine, order in (("ta", 12), ("spring", 21)):
        run = unit(text.replace("F", "Activate").replace("G", "Deactivate"), engine)
        run.call("Activate")
        run.call("Deactivate")
        run.wait(ticks=2)
        assert statics(run)[0] == order


def test_tick_ready_threads_come_before_sleepers_on_spring():
    run = ran("G() { a = a * 10 + 1; } F() { start-script G(); sleep 40; a = a * 10 + 2; }", "spring", 2)
    assert statics(run)[0] == 12


@pytest.mark.parametrize(("engine", "most"), [("ta", 8), ("tak", 16), ("spring", 41)])
def test_threads(engine, most):
    run = ran("G() { sleep 9000; } F() { while (a < 40) { start-script G(); ++a; } sleep 9000; }", engine, 3)
    assert run.threads.total() == most


def test_threads_take_the_lowest_free_slot():
    run = unit("F() { sleep 100; } G() { sleep 9000; }", "ta")
    slots = [run.call(name).thread.slot for name in "GFG"]
    run.wait(1)
    assert [*slots, run.call("G").thread.slot] == [0, 1, 2, 1]


@pytest.mark.parametrize(
    ("engine", "pushes", "found"), [("ta", 32, []), ("ta", 33, ["ta-stack-limit"]), ("spring", 99, [])]
)
def test_stack_size(engine, pushes, found):
    assert rules(ran(listing(*["PUSH_CONST 1"] * pushes, "RETURN"), engine)) == found


@pytest.mark.parametrize(("script", "free"), [("Activate", 32), ("HitByWeapon", 30), ("SweetSpot", 28)])
def test_stack_slots_that_a_call_in_begins_with(script, free):
    for pushes, found in ((free, []), (free + 1, ["ta-stack-limit"])):
        run = unit(listing(*["PUSH_CONST 1"] * pushes, "RETURN").replace(".script F", f".script {script}"), "ta")
        run.call(script, *[1, 2] * (script == "HitByWeapon"))
        run.wait(ticks=1)
        assert rules(run) == found


@pytest.mark.parametrize(("engine", "found"), [("ta", ["ta-stack-underflow"]), ("spring", [])])
def test_stack_when_empty(engine, found):
    run = ran(listing("PUSH_CONST 7", "SUB", "POP_STATIC 0", "PUSH_CONST 0", "RETURN"), engine)
    assert (statics(run)[0], rules(run)) == (-7, found)


@pytest.mark.parametrize(("engine", "value"), [("ta", 77), ("tak", 77), ("spring", 0)])
def test_stack_alloc_keeps_stale_values_or_clears(engine, value):
    run = ran("F() { var x, y; y = 77; } G() { var x, y; a = y; }", engine)
    run.call("G")
    assert statics(run)[0] == value


@ALL
def test_stack_alloc_leaves_arguments_and_pads_with_zeros(engine):
    run = ran("F() { var x, y; y = 77; } G(x, y) { a = x; b = y; }", engine)
    run.call("G", 5)
    assert statics(run)[:2] == [5, 0]


@ALL
def test_statics_start_at_zero(engine):
    assert statics(ran("F() { b = a + 1; }", engine)) == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("engine", "milliseconds", "ticks"),
    [("ta", 0, 1), ("ta", 33, 1), ("ta", 66, 1), ("ta", 100, 3), ("tak", 150, 4)]
    + [("spring", ms, ticks) for ms, ticks in ((0, 1), (32, 1), (33, 2), (100, 4), (150, 5))],
)
def test_sleep(engine, milliseconds, ticks):
    run = ran(f"F() {{ sleep {milliseconds}; a = 1; }}", engine)
    assert ticks_until(run, lambda: statics(run)[0]) == ticks


def test_sleep_of_no_ticks_ends_in_the_extra_pass_of_an_immediate_call_in():
    run = ran("F() { sleep 33; a = 1; sleep 34; b = 1; } StartMoving() { }", "ta")
    run.call("StartMoving")
    run.call("StartMoving")
    assert statics(run)[:2] == [1, 0]


@pytest.mark.parametrize(("engine", "values"), [("ta", [1, 2]), ("tak", [1, 2]), ("spring", [2, 1])])
def test_start_script_argument_order(engine, values):
    assert statics(ran("G(x, y) { a = x; b = y; } F() { start-script G(1, 2); }", engine, 2))[:2] == values


def test_start_script_runs_in_this_pass_only_from_a_higher_slot():
    text = "G() { a = 1; } H() { sleep 34; } F() { start-script G(); } Late() { sleep 100; start-script G(); }"
    assert statics(ran(text, "ta"))[0] == 1
    run = unit(text, "ta")
    run.call("H")
    run.call("Late")
    assert ticks_until(run, lambda: statics(run)[0]) == 3 + 1


@pytest.mark.parametrize(
    ("body", "tick"),
    [("start-script G();", 2), ("start-script H();", 2 + 1), ("sleep 1; start-script G();", 1 + 2)],
)
def test_start_script_delay_on_spring(body, tick):
    run = ran(f"G() {{ a = 1; }} H() {{ start-script G(); }} F() {{ {body} }}", "spring")
    assert ticks_until(run, lambda: statics(run)[0]) == tick


@pytest.mark.parametrize(("engine", "tick", "threads"), [("ta", 1, 2), ("spring", 0, 1)])
def test_call_script(engine, tick, threads):
    run = ran("G(x, y) { a = x - y; } F() { var k; k = 4; call-script G(5, 3); b = k; }", engine)
    assert ticks_until(run, lambda: statics(run)[1]) == tick
    assert (statics(run)[:2], run.machine.scheduler.most_threads) == ([2, 4], threads)


def full(more):
    run = unit("Hog() { sleep 90000; } G(x) { a = 1; }" + more, "ta")
    for _ in range(7):
        run.call("Hog")
    return run


def test_no_free_slot_for_a_start_leaves_the_arguments():
    run = full("F() { start-script G(42); sleep 1000; }")
    thread = run.call("F").thread
    assert (thread.stack[: thread.top], statics(run)[0], rules(run)) == ([42], 0, ["too-many-threads"])


def test_no_free_slot_for_a_call_blocks_until_a_signal():
    run = full("F() { set-signal-mask 2; call-script G(1); b = 1; }")
    call = run.call("F")
    run.wait(100)
    assert (call.status, run.threads, statics(run)[:2]) == ("running", {"F": 1}, [0, 0])


def test_no_free_slot_drops_call_ins():
    run = full("AimPrimary(h, p) { return 1; } AimFromPrimary(piecenum) { piecenum = gun; }")
    run.call("Hog")
    aim, query = run.call("AimPrimary", 1, 2), run.call("AimFromPrimary")
    assert (aim.status, aim.result, query.answer) == ("dropped", 0, -1)
    assert "8 × Hog" in run.findings[0].message


@pytest.mark.parametrize(("engine", "status"), [("ta", "killed"), ("tak", "killed"), ("spring", "running")])
def test_signal_mask_of_a_call_in(engine, status):
    run = ran("F() { sleep 1000; } G() { set-signal-mask 0; signal 1; }", engine)
    run.call("G")
    assert run.calls["F"].status == status


@pytest.mark.parametrize(("engine", "masks"), [("ta", [4, 4]), ("spring", [8, 4])])
def test_signal_mask_is_copied_and_a_callee_may_change_it(engine, masks):
    text = "G() { sleep 900; } H() { set-signal-mask 8; }"
    run = ran(text + "F() { set-signal-mask 4; start-script G(); call-script H(); sleep 900; }", engine, 3)
    assert [thread.mask for thread in run.machine.scheduler.threads.values()] == masks


def test_signal_lets_the_caller_of_a_killed_callee_resume():
    run = ran("G() { set-signal-mask 2; sleep 9000; } F() { call-script G(); a = 1; } K() { signal 2; }", "ta", 5)
    run.call("K")
    run.wait(ticks=1)
    assert statics(run)[0] == 1


@pytest.mark.parametrize(("engine", "pause", "survives"), [("ta", "", 0), ("spring", "", 1), ("spring", "sleep 1;", 0)])
def test_signal_to_oneself(engine, pause, survives):
    assert statics(ran(f"F() {{ {pause} set-signal-mask 2; signal 2; a = 1; }}", engine, 2))[0] == survives


@pytest.mark.parametrize(("engine", "survives"), [("ta", 0), ("spring", 1)])
def test_signal_and_a_thread_started_in_the_same_phase(engine, survives):
    text = "G() { a = 1; } F() { sleep 1; set-signal-mask 2; start-script G(); signal 2; }"
    assert statics(ran(text, engine, 5))[0] == survives


def test_a_killed_call_in_reports_its_last_callee_on_spring():
    run = ran("G() { return 1; } F() { set-signal-mask 2; call-script G(); sleep 900; } K() { signal 2; }", "spring")
    run.call("K")
    assert (run.calls["F"].status, run.calls["F"].result) == ("killed", 1)


@pytest.mark.parametrize(
    ("engine", "command", "channel", "values"),
    [
        ("ta", "move base to x-axis 7 speed 100", X, [3, 6, 7, 7]),
        ("ta", "move base to x-axis -7 speed 100", X, [-3, -6, -7]),
        ("ta", "move base to x-axis 700 speed -90", X, [700]),
        ("spring", "move base to x-axis 7 speed -75", X, [2.5, 5, 7]),
        ("ta", "turn base to y-axis -7 speed 100", TURN_Y, [65533, 65530, 65529]),
        ("ta", "turn base to y-axis 7 speed -100", TURN_Y, [65533, 65530, 65527]),
        ("ta", "turn base to y-axis 65543 speed 100", TURN_Y, [3, 6, 7]),
        ("spring", "turn base to y-axis 65529 speed -75", TURN_Y, [65533.5, 65531, 65529]),
        ("ta", "spin base around y-axis speed 100", TURN_Y, [3, 6, 9]),
        ("ta", "spin base around y-axis speed 150 accelerate 60", TURN_Y, [2, 6, 11, 16]),
        ("ta", "spin base around y-axis speed 150 accelerate 29", TURN_Y, [5, 10]),
        ("ta", "spin base around y-axis speed -150 accelerate 60", TURN_Y, [65531, 65526]),
        ("spring", "spin base around y-axis speed -150 accelerate 60", TURN_Y, [65534, 65530, 65525]),
        ("spring", "spin base around y-axis speed 150 accelerate -60", TURN_Y, [5, 10]),
        *[
            (engine, f"spin base around y-axis speed 150; stop-spin base around y-axis{how}", TURN_Y, values)
            for engine in ("ta", "spring")
            for how, values in ((" decelerate 60", [3, 4, 4, 4]), ("", [0, 0]))
        ],
        *[
            (engine, "; ".join(commands), TURN_Y, values)
            for engine in ("ta", "spring")
            for turn, spin in [("turn base to y-axis 4 speed 90", "spin base around y-axis speed 150")]
            for commands, values in (((turn, spin), [5, 10]), ((spin, turn), [3, 4, 4]))
        ],
        ("ta", "turn base to y-axis 40 speed 90; stop-spin base around y-axis", TURN_Y, [0, 0]),
        ("spring", "turn base to y-axis 40 speed 90; stop-spin base around y-axis", TURN_Y, [3, 6]),
        ("ta", "move base to y-axis 90 speed 90; move base to y-axis 50 now", Y, [50, 50]),
        ("spring", "move base to y-axis 90 speed 90; move base to y-axis 50 now", Y, [53, 56]),
        ("ta", "spin base around x-axis speed 90; turn base to x-axis 50 now", TURN_X, [50, 50]),
        ("spring", "spin base around x-axis speed 90; turn base to x-axis 50 now", TURN_X, [53, 56]),
        ("ta", "move base to x-axis 7 speed 29", X, [0, 0]),
        ("spring", "move base to x-axis 7 speed 0", X, [0, 0]),
        ("spring", "scale base to 65540 speed 90", 6, [65539, 65540]),
    ],
)
def test_move_turn_spin_and_now(engine, command, channel, values):
    assert course(ran(f"F() {{ {command}; }}", engine), channel, len(values)) == pytest.approx(values, abs=0.02)


@pytest.mark.parametrize(
    ("engine", "command", "tick"),
    [
        ("ta", "", 1),
        ("spring", "", 0),
        ("ta", "turn base to y-axis 9 speed 90;", 3 + 1),
        ("spring", "turn base to y-axis 8 speed 90;", 3 + 2),
        ("ta", "spin base around y-axis speed 90;", None),
        ("spring", "spin base around y-axis speed 90;", 0),
        ("ta", "turn base to y-axis 9 speed 29;", 1),
        ("spring", "turn base to y-axis 9 speed 0;", None),
        ("spring106", "turn base to y-axis 0 speed 0;", 1 + 2),
        # In Recoil's floats, the distance from an angle to itself is not quite 0.
        ("spring", "turn base to y-axis 0 speed 0;", None),
    ],
)
def test_wait_and_speed_zero(engine, command, tick):
    run = ran(f"F() {{ {command} wait-for-turn base around y-axis; a = 1; }}", engine)
    assert (run.tick if run.wait_until(lambda: statics(run)[0], 2) else None) == tick


def test_a_spin_wakes_those_that_wait_for_the_turn_it_replaces():
    text = "F() { turn base to y-axis 9000 speed 1; wait-for-turn base around y-axis; a = 1; }"
    run = ran(text + "G() { spin base around y-axis speed 9; }", "spring", 5)
    run.call("G")
    assert ticks_until(run, lambda: statics(run)[0]) == 5 + 2


def test_division_by_zero_crashes_ta_and_is_logged_by_spring():
    run = ran("F() { b = 5 / a; c = 1; }", "ta")
    assert (rules(run), run.machine.is_halted, statics(run)[2]) == (["div-zero"], True, 0)
    run = ran("F() { b = 5 / a; c = 1; c = 5 % a; }", "spring")
    assert (rules(run), statics(run)[1:3]) == (["div-zero"] * 2, [1000, 0])
    assert rules(ran("F() { a = -1; b = 0x80000000 / a; }", "ta")) == ["division-overflow"]


@ALL
def test_arithmetic_wraps_and_truncates(engine):
    run = ran("F() { a = 0x7FFFFFFF; a = a + 1; b = -7; c = b / 2; d = !b + (b < 0); }", engine)
    assert statics(run) == [-(1 << 31), -7, -3, 1]
    assert {type(value) for value in statics(run)} == {int}


def test_rand_on_ta_is_park_miller():
    state, draws = 5 ^ 0x66E29572 | 1, []
    for _ in range(8):
        state = state * 16807 % (2**31 - 1)
        draws.append(10 + state % 991)
    text = "F() { a = rand(10, 1000); b = rand(4, 4); c = rand(9, 2); explode base type BITMAPONLY;"
    run = ran(text + "explode base type FALL; d = rand(10, 1000); }", "ta", seed=5)
    assert statics(run) == [draws[0], 4, 9, draws[7]]


def test_rand_on_spring_is_inclusive_seeded_and_may_crash():
    text = "F() { while (b < 200) { c = rand(1, 3); a = a | c * c; d = d * 3 + c; ++b; } }"
    first, same, other = (statics(ran(text, "spring", seed=seed)) for seed in (1, 1, 2))
    assert first == same != other
    assert first[0] == 1 | 4 | 9
    assert rules(ran("F() { a = rand(1, 0); }", "spring")) == ["div-zero"]


@pytest.mark.parametrize(
    ("engine", "lines", "rule", "goes_on"),
    [
        ("spring", ["HIDE 9"], "bad-operand", 1),
        ("ta", ["HIDE 9"], "bad-operand", 1),
        ("spring", ["PUSH_CONST 3", "POP_STATIC 9"], "bad-operand", 1),
        ("ta", ["PUSH_STATIC 9"], "bad-operand", 0),
        ("spring", ["PUSH_CONST 3", "TURN_NOW 0, 7"], "bad-operand", 1),
        ("spring", ["PUSH_LOCAL 900"], "bad-operand", 0),
        ("spring", ["JUMP 9000"], "runs-outside-code", 0),
        ("ta", ["JUMP -4"], "runs-outside-code", 0),
        ("spring", ["DONT_SHADOW 0"], "spring-unknown-opcode", 0),
    ],
)
def test_bad_operands(engine, lines, rule, goes_on):
    run = ran(listing(*lines, "PUSH_CONST 1", "POP_STATIC 0", "PUSH_CONST 0", "RETURN"), engine)
    assert (rules(run), statics(run)[0]) == ([rule], goes_on)


@ALL
def test_a_loop_without_a_pause_freezes_the_game(engine, monkeypatch):
    monkeypatch.setattr("cobkit.vm.limits.TICK_INSTRUCTIONS", 5000)
    run = ran("G() {\n while (1) { ++a; }\n }\n F() {\n call-script G();\n }", engine, 5)
    (freeze,) = run.findings
    assert (freeze.rule, freeze.span.line, run.tick) == ("loop-never-yields", 3, 0)
    assert [(note.span.line, note.message) for note in freeze.notes[:2]] == [(3, "in G"), (6, "called from F")]


def model(gun="gun"):
    corners = ((0, 0, 0), (1, 0, 0), (0, 1, 0))
    pieces = ModelPiece("BASE", -1, (0, 0, 0), corners), ModelPiece("turret", 0, (0, 2, 0), corners)
    return Model("m.3do", (*pieces, ModelPiece(gun, 1, (0, 0, 10), corners[:2])))


@pytest.mark.parametrize(("engine", "visible"), [("ta", False), ("spring", True)])
def test_pose_of_bare_pieces_at_first(engine, visible):
    run = ran("F() { }", engine, model=model())
    assert (run.piece("base").visible, run.piece("gun").visible) == (True, visible)


@pytest.mark.parametrize(
    ("commands", "position"),
    [
        ("move gun to z-axis [3] now; move gun to x-axis [1] now;", (-1, 2, 13)),
        ("turn turret to y-axis <90> now;", (10, 2, 0)),
        ("turn turret to x-axis <-90> now;", (0, 12, 0)),
        ("turn base to z-axis <90> now;", (2, 0, 10)),
        ("turn turret to y-axis <90> now; turn turret to x-axis <-30> now;", (8.66, 7, 0)),
        ("turn base to z-axis <90> now; turn base to x-axis <90> now;", (2, -10, 0)),
    ],
)
def test_pose_offsets_signs_and_rotation_order(commands, position):
    machine = ran(f"F() {{ {commands} }}", "spring", model=model()).machine
    assert machine.pieces.position(2, machine.motion.values) == pytest.approx(position, abs=0.01)


@pytest.mark.parametrize(("engine", "found", "height"), [("ta", [], 3), ("spring", ["missing-piece"], 0)])
def test_a_piece_that_the_model_lacks(engine, found, height):
    run = ran("F() { move gun to y-axis [1] now; }", engine, model=model("other"))
    assert (rules(run), run.machine.pieces.position(2, run.machine.motion.values)[1]) == (found, height)


@pytest.mark.parametrize(("engine", "visible", "effects"), [("ta", True, []), ("spring", False, ["flash"])])
def test_show_in_a_fire_call_in(engine, visible, effects):
    run = ran("F() { hide gun; } FirePrimary() { show gun; }", engine)
    run.call("FirePrimary")
    run.wait(ticks=1)
    assert (run.piece("gun").visible, [effect.kind for effect in run.effects]) == (visible, effects)


@pytest.mark.parametrize(("engine", "value"), [("ta", 1), ("spring", 0)])
def test_a_script_with_no_code(engine, value):
    more = ".script G\n.script H\nPUSH_CONST 1\nPOP_STATIC 0\nPUSH_CONST 0\nRETURN"
    assert statics(ran(listing("CALL_SCRIPT 1, 0", "PUSH_CONST 0", "RETURN", more=more), engine, 2))[0] == value


@pytest.mark.parametrize(("engine", "result"), [("ta", 1), ("spring", 2)])
def test_which_of_two_namesakes_runs(engine, result):
    run = ran(listing("PUSH_CONST 1", "RETURN", more=".script F\nPUSH_CONST 2\nRETURN"), engine)
    assert run.calls["F"].result == result


@pytest.mark.parametrize(("engine", "answer"), [("ta", 0), ("spring", 1)])
def test_a_query_that_pauses(engine, answer):
    run = unit("QueryPrimary(piecenum) { sleep 1; piecenum = gun; }", engine)
    assert (run.call("QueryPrimary").answer, rules(run)) == (answer, ["query-yields"])


@pytest.mark.parametrize(
    ("engine", "body", "value"),
    [
        ("ta", "set INBUILDSTANCE to 2; a = get INBUILDSTANCE;", 0),
        ("spring", "set INBUILDSTANCE to 2; a = get INBUILDSTANCE;", 1),
        ("ta", "set STANDINGFIREORDERS to 0; a = get STANDINGFIREORDERS;", 2),
        ("spring", "set STANDINGFIREORDERS to 0; a = get STANDINGFIREORDERS;", 0),
        ("spring", "set BUGGER_OFF to 1; a = get BUGGER_OFF;", 0),
        ("ta", "a = get ATAN(-1, 0);", 49152),
        ("spring", "a = get ATAN(-1, 0);", -16384),
        ("ta", "a = get XZ_ATAN(65536);", 16384),
        ("spring", "a = get XZ_ATAN(65536);", 49152),
        ("ta", "a = get XZ_HYPOT(3 * 65536 - 4);", 5 * 65536),
        ("spring", "a = get XZ_HYPOT(3 * 65536 + 65532);", 5 * 65536),
        ("ta", "a = get UNIT_XZ(0);", 0),
        ("spring", "a = get UNIT_XZ(0) == get UNIT_XZ(get MY_ID);", 1),
        ("spring", "a = get KSIN(<30>) + get MAX(3, 9) + get ABS(-2);", 511 + 11),
        ("spring106", "a = get SQRT(-1);", -(1 << 31)),
        ("spring106", "a = get POW(0x7FFFFFFF, 0x7FFFFFFF);", -(1 << 31)),
        ("spring", "a = get SQRT(-1);", 0),
        ("spring", "a = get POW(0x7FFFFFFF, 0x7FFFFFFF);", (1 << 31) - 1),
        ("spring", "a = get POW(-1000 * 65536, 3 * 65536);", -(1 << 31)),
        ("ta", "a = get 999;", 0),
    ],
)
def test_ports(engine, body, value):
    assert statics(ran(f"F() {{ {body} }}", engine))[0] == value


@pytest.mark.parametrize(("engine", "order"), [("ta", 21), ("spring", 12)])
def test_setting_activation_runs_activate_once(engine, order):
    text = "Activate() { a = a * 10 + 1; } F() { set ACTIVATION to 1; set ACTIVATION to 1; a = a * 10 + 2; }"
    assert statics(ran(text, engine, 1))[0] == order


def test_lua_calls_are_recorded_and_fail():
    run = ran("lua_Ping(x, y) { c = 1; } F() { call-script lua_Ping(7, 8); a = get LUA0; b = get LUA1; }", "spring")
    assert statics(run)[:3] == [0, 8, 0]
    assert [effect[1:5] for effect in run.effects] == [("lua", None, "lua_Ping", (7, 8))]
