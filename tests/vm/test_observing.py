"""What a debugger or a profiler can see of the machine, and what the machine sees of its world."""

import struct
from random import Random

import pytest
from cobkit.generated.formulas import single
from cobkit.generated.profiles import ENGINES
from sim_helpers import loaded

from cobkit.game.models import Model, ModelPiece
from cobkit.vm.animation import ONE, TURN, channel_of
from cobkit.vm.machine import Machine
from cobkit.vm.threads import SLEEPING, WAITING
from cobkit.vm.world import OTHER_ID

LOOP = """F(n) {
    set-signal-mask 4;
    while (n) {
        turn gun to y-axis n * 1000 speed 60000;
        wait-for-turn gun around y-axis;
        --n;
    }
    sleep 100;
}"""
MODEL = Model(
    "m.s3o", (ModelPiece("base", -1, (0, 0, 0)), ModelPiece("turret", 0, (0, 2, 0)), ModelPiece("gun", 1, (0, 0, 10)))
)


def machine_of(text, engine="spring", model=None):
    return loaded(text, engine, model=model).machine()


@pytest.mark.parametrize("engine", list(ENGINES))
def test_an_observer_sees_each_statement_with_its_thread(engine):
    unit = loaded(LOOP, engine)
    machine, seen = unit.machine(), []

    def observer(thread, position):
        seen.append((unit.script.source_map.line_at(position)[1], thread.local(0), thread.mask))

    machine.observe(observer)
    machine.call("F", 2)
    machine.advance(30)
    assert [(n, mask) for line, n, mask in seen if line == 5] == [(2, 4), (1, 4)]
    assert [line for line, _, _ in seen if line in (4, 7, 9)][-2:] == [4, 9]


def test_observing_starts_and_stops_in_mid_run_and_changes_nothing():
    plain, observed, seen = machine_of(LOOP), machine_of(LOOP), []
    for machine in (plain, observed):
        machine.call("F", 9)
        machine.advance(10)
    observed.observe(lambda thread, position: seen.append(observed.tick))
    observed.advance(10)
    observed.observe(None)
    observed.advance(30)
    plain.advance(40)
    assert 10 < min(seen) < max(seen) <= 20
    assert (observed.costs, observed.executed, observed.motion.values) == (
        plain.costs,
        plain.executed,
        plain.motion.values,
    )
    assert sum(plain.costs.values()) == plain.instructions


@pytest.mark.parametrize(("engine", "ticks"), [("ta", 3), ("spring", 4)])
def test_a_paused_thread_tells_what_it_waits_for(engine, ticks):
    machine = machine_of(LOOP, engine)
    waiting, sleeping = machine.call("F", 1).thread, machine.call("F", 0).thread
    channel = channel_of(TURN, 2, 1)
    assert (waiting.state, waiting.until, machine.motion.causes[channel][0]) == (WAITING, channel, waiting)
    assert (sleeping.state, machine.scheduler.ticks_to_wake(sleeping)) == (SLEEPING, ticks)


def test_a_twin_shares_no_state():
    first = machine_of("F() { ++a; hide gun; }")
    first.call("F")
    second = Machine(first.cob, first.engine, twin=first)
    assert (second.statics[0], second.executed, second.motion.causes) == (0, set(), {})
    second.call("F")
    assert (second.statics, second.executed) == (first.statics, first.executed)


def test_effects_reach_a_listener_without_a_recording():
    machine, heard = machine_of("F() { emit-sfx 1025 from gun; attach-unit 2 to turret; }"), []
    machine.on_effect = lambda kind, piece, values, thread: heard.append((kind, piece, values))
    machine.call("F")
    assert heard == [("emit-sfx", 2, (1025,)), ("attach-unit", -1, (2, 1, 0))]


def test_a_passenger_follows_its_piece_and_stays_where_it_is_dropped():
    text = "F() { attach-unit 2 to gun; move gun to y-axis [5] now; a = get UNIT_Y(2); drop-unit 2;"
    machine = machine_of(text + "move gun to y-axis [9] now; }", model=MODEL)
    machine.call("F")
    assert (machine.statics[0], machine.world.positions[OTHER_ID]) == (57 * ONE, (1000, 57, 1010))


@pytest.mark.parametrize(
    ("heading", "pitch", "read"), [(0, 0, [0, 0]), (30, -20, [5507, 3640]), (-135, 45, [-24619, -8192])]
)
def test_recoil_reads_the_heading_and_pitch_of_a_piece(heading, pitch, read):
    """Recoil's arc tangent is x / (1 + 0.28 x²), so a heading is up to 0.3° off."""
    turns = f"turn turret to y-axis <{heading}> now; turn gun to x-axis <{pitch}> now;"
    machine = machine_of(f"F() {{ {turns} a = get PIECE_HEADING(gun); b = get PIECE_PITCH(gun); }}", model=MODEL)
    machine.call("F")
    assert machine.statics[:2] == pytest.approx(read, abs=2)


def test_a_turn_is_about_the_axes_that_the_model_gives_a_piece():
    quarter_about_x = (0.5**0.5, 0, 0, 0.5**0.5)
    model = MODEL._replace(pieces=(MODEL.pieces[0]._replace(rotation=quarter_about_x, scale=2.0), *MODEL.pieces[1:]))
    machine = machine_of("F() { turn turret to y-axis <90> now; }", model=model)
    machine.call("F")
    assert machine.pieces.position(2, machine.motion.values) == pytest.approx((20, 0, 4), abs=0.01)


def test_single_rounds_as_a_32_bit_float_does():
    random = Random(1)
    ties = [(2 * random.getrandbits(24) + 1 | 1 << 24) / 1024 for _ in range(2000)]
    for value in [*ties, *(random.uniform(-1e5, 1e5) for _ in range(2000)), 0.0, 2.0**31 - 1]:
        assert single(value) == struct.unpack("f", struct.pack("f", value))[0]
