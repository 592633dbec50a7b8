"""This module plays a trace's case in cobkit's machine, and finds where the two first differ."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.generated.formulas import single

from cobkit.base.spec_types import Engine
from cobkit.fs.files import Files
from cobkit.game.models import read_model
from cobkit.lua.script import is_lua
from cobkit.vm.animation import CHANNELS, ONE, SCALE, is_turn, signed_angle
from cobkit.vm.machine import Machine
from cobkit.vm.recording import LUA
from cobkit.vm.threads import Thread
from cobkit.vm.unit import UnitState
from cobkit.vm.world import OWN_ID
from conformance.cases import Case, Cue, chain_model
from conformance.lua_cases import loaded_unit
from conformance.traces import Trace

_MOST_DEGREES = 0.1
_MOST_UNITS = 0.01
_TRACE_UNIT = 1024

_BARE_UNIT = {
    "MAX_SPEED": 0,
    "STANDINGMOVEORDERS": 0,
    "TARGET_ID": -4,
    **{
        f"WEAPON_{name}": -1 for name in ("RELOADSTATE", "RELOADTIME", "ACCURACY", "SPRAY", "RANGE", "PROJECTILE_SPEED")
    },
}
"""The engine's unit cannot move and has no weapons, where the machine assumes a typical one."""


class Mismatch(NamedTuple):
    """The first thing that the machine did differently."""

    tick: int
    message: str
    position: int | None = None
    """This is the instruction that is most likely to blame."""


def new_machine(case: Case, engine: Engine) -> UnitState:
    """Returns a machine with the case's script and model, in which nothing has run."""
    if is_lua(case.name):
        machine = loaded_unit(case, engine).machine()
    else:
        model = read_model(case.model_path, Files(), False) if case.model_path else chain_model(case.cob.piece_names)
        machine = Machine(case.cob, engine, model)
    for name, value in _BARE_UNIT.items():
        machine.ports.give(name, value)
    return machine


def halting_fault(case: Case, engine: Engine) -> str:
    """Returns why the case would crash or freeze the engine, as the machine sees it, or an empty text."""
    machine = new_machine(case, engine)
    _create(machine)
    for cue in case.cues:
        machine.advance(cue.tick - machine.tick)
        _give_cue(machine, cue)
    machine.advance(case.ticks - machine.tick)
    return list(machine.faults.values())[-1].message if machine.is_halted else ""


def first_mismatch(trace: Trace, engine: Engine) -> Mismatch | None:
    """Compares every piece at every tick, and each call of `lua_Probe`."""
    if trace.last_tick is None or trace.last_tick < 0:
        return Mismatch(0, "the engine stopped" if trace.last_tick is None else "the engine did not make the unit")
    machine = new_machine(trace.case, engine)
    # A Lua script has been told its unit's id already.
    _place_unit(machine, [OWN_ID, *trace.unit[1:]] if is_lua(trace.case.name) else trace.unit)
    probes: list[tuple[list[int], int]] = []

    def note_effect(kind: str, _: int, values: tuple[int, ...], thread: Thread) -> None:
        if kind == LUA and ("lua_Probe" in machine.scripts or "Probe" in trace.case.source):
            probes.append(([machine.tick, *values], thread.at))

    machine.on_effect = note_effect
    _create(machine)
    mismatches = _pose_mismatch(machine, trace), _probe_mismatch(probes, trace.probes, machine.tick)
    return min(filter(None, mismatches), key=lambda mismatch: mismatch.tick, default=None)


def _place_unit(machine: UnitState, unit: list[float]) -> None:
    own_id, last_id, frame, radius, x, y, z = unit
    world = machine.world
    world.own_id, world.frame, world.ground = int(own_id), int(frame), float(y)
    world.positions = {world.own_id: (float(x), float(y), float(z))}
    world.heights = {world.own_id: int(single(float(radius)) * ONE)}
    machine.ports.give("MAX_ID", int(last_id))


def _create(machine: UnitState) -> None:
    machine.ports.give("BUILD_PERCENT_LEFT", 100)
    machine.call("Create")
    machine.call("SetMaxReloadTime", 0)
    machine.ports.give("BUILD_PERCENT_LEFT", 0)


def _give_cue(machine: UnitState, cue: Cue) -> None:
    if cue.script in ("Activate", "Deactivate"):
        is_on = int(cue.script == "Activate")
        if machine.ports.read("ACTIVATION") == is_on:
            return
        machine.ports.give("ACTIVATION", is_on)
    machine.call(cue.script, *cue.arguments)


def _pose_mismatch(machine: UnitState, trace: Trace) -> Mismatch | None:
    assert trace.last_tick is not None
    real = [0] * len(machine.motion.values)
    seen = list(machine.motion.values)
    for tick in range(trace.last_tick + 1):
        machine.advance(tick - machine.tick)
        for cue in trace.case.cues:
            if cue.tick == tick:
                _give_cue(machine, cue)
        changes = trace.poses.get(tick, [])
        for channel, change in zip(changes[::2], changes[1::2]):
            real[channel] += change
        values = machine.motion.values
        changed = [channel for channel in machine.motion.causes if values[channel] != seen[channel]]
        for channel in sorted({*changed, *changes[::2]}):
            if channel % CHANNELS < SCALE and (message := _compare(machine, channel, real[channel])):
                return Mismatch(tick, message, machine.motion.causes.get(channel, (None, None))[1])
        seen = list(values)
    return None


def _compare(machine: UnitState, channel: int, real: int) -> str:
    value = machine.motion.values[channel]
    if is_turn(channel):
        if abs(signed_angle(value - real)) * 360 / ONE <= _MOST_DEGREES:
            return ""
        there, here = (f"<{signed_angle(angle) * 360 / ONE:.2f}>" for angle in (float(real), value))
    else:
        if abs(value / ONE - real / _TRACE_UNIT) <= _MOST_UNITS:
            return ""
        there, here = f"[{real / _TRACE_UNIT:.3f}]", f"[{value / ONE:.3f}]"
    piece, axis = machine.pieces.names[channel // CHANNELS], "xyz"[channel % CHANNELS % 3]
    return f"'{piece}' is at {axis}-axis {there} in the engine, and at {here} in cobkit"


def _probe_mismatch(probes: list[tuple[list[int], int]], real: list[list[int]], last_tick: int) -> Mismatch | None:
    real = [probe for probe in real if probe[0] <= last_tick]
    for number in range(max(len(probes), len(real))):
        there = real[number] if number < len(real) else None
        here, position = probes[number] if number < len(probes) else (None, None)
        # The values passed through Lua, whose numbers are 32-bit floats.
        if there is None or here is None or [single(float(v)) for v in here] != [single(float(v)) for v in there]:
            tick = min(probe[0] for probe in (here, there) if probe)
            return Mismatch(tick, f"the engine has {_probe_text(there)}, and cobkit {_probe_text(here)}", position)
    return None


def _probe_text(probe: list[int] | None) -> str:
    return f"lua_Probe({', '.join(map(str, probe[1:]))}) at tick {probe[0]}" if probe else "no more probes"
