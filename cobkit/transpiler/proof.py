"""This module lets a script and its Lua live the same life, and finds the first thing that they do differently."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, Span
from cobkit.cob.instructions import AXES
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.models import Model
from cobkit.generated.opcodes import ATTACH_UNIT, OPCODES, PLAY_SOUND
from cobkit.loader import LoadedScript
from cobkit.lua.machine import new_machine
from cobkit.lua.script import LuaScript
from cobkit.sim.lifecycle import Life
from cobkit.sim.report import SourceLocator
from cobkit.transpiler.recorder import RecordingMachine
from cobkit.transpiler.replay import LuaLife
from cobkit.vm.animation import CHANNELS, ONE, SCALE, VISIBLE, is_turn, signed_angle
from cobkit.vm.recording import effect_of
from cobkit.vm.threads import RETURNED, Call
from cobkit.vm.unit import UnitState

MOST_DEGREES = 1.0
MOST_DISTANCE = 0.1
MOST_TICKS = 1

_PORT_WRITES = {opcode.name for opcode in OPCODES.values() if opcode.access == "set"}
_LUA_RULES = ("lua-error", "bad-answer", "not-tested")
"""After a call of a gadget, an error of Lua is filed under the last of these."""


class BehaviourDifference(NamedTuple):
    """This is something that a script and its Lua do differently, with the line of each."""

    tick: int
    message: str
    line: Span
    lua_line: Span


class _Divergence(NamedTuple):
    tick: int
    message: str
    position: int
    lua_position: int
    channel: int = -1
    """For a pose, the positions are those of the last commands for this channel, and are found later."""


class _Deed(NamedTuple):
    tick: int
    text: str
    position: int

    def is_like(self, other: _Deed) -> bool:
        return self.text == other.text and abs(self.tick - other.tick) <= MOST_TICKS


def first_difference(
    script: LoadedScript, lua: LuaScript, definition: UnitDefinition | None, model: Model | None
) -> BehaviourDifference | None:
    """Returns the first difference in a whole life, or None if the two are the same."""
    life = RecordingMachine(script.cob, script.engine, model)
    plan = Life(life, definition)
    plan.play()
    knows_weapons = len(plan.driver.weapons) == len(definition.weapons if definition else ())
    life.advance(MOST_TICKS)
    lua_life = LuaLife(new_machine(lua, definition, model, record=True), knows_weapons)
    lua_life.play(life, life.tick)
    found = min(_Comparison(life, lua_life).mismatches(), key=lambda mismatch: mismatch.tick, default=None)
    if found is None:
        return None
    if found.channel >= 0:
        found = _with_causes(found, script, life, LuaLife(new_machine(lua, definition, model), knows_weapons), model)
    message = f"at {life.time(found.tick)}, {found.message}"
    return BehaviourDifference(
        found.tick, message, SourceLocator(script)[found.position], _lua_line(lua, found.lua_position)
    )


def _lua_line(lua: LuaScript, position: int) -> Span:
    return SourceLocator(lua)[position] if position >= 0 else Span(lua.path)


def _with_causes(
    found: _Divergence, script: LoadedScript, life: RecordingMachine, lua_life: LuaLife, model: Model | None
) -> _Divergence:
    """Plays both again up to the difference, to see which commands had set the piece in motion."""
    machine = RecordingMachine(script.cob, script.engine, model)
    for step in life.steps:
        machine.ports.values.update(step.ports)
        if machine.tick == found.tick:
            break
        if step.call is None:
            machine.advance(1)
        else:
            machine.call(step.call.name, *step.call.arguments)
    lua_life.play(life, found.tick)
    lua_channel = dict(_channel_pairs(life, lua_life.machine))[found.channel]
    cause, lua_cause = machine.motion.causes.get(found.channel), lua_life.machine.motion.causes.get(lua_channel)
    return found._replace(position=cause[1] if cause else -1, lua_position=lua_cause[1] if lua_cause else -1)


def _channel_pairs(life: UnitState, lua: UnitState) -> list[tuple[int, int]]:
    """Lua numbers the pieces as the model does. Of several pieces with one name in a script, the last is compared."""
    numbers = {name.lower(): number for number, name in reversed(list(enumerate(lua.pieces.names)))}
    names = {name.lower(): number for number, name in enumerate(life.pieces.names) if number not in life.pieces.unbound}
    return [
        (number * CHANNELS + part, numbers[name] * CHANNELS + part)
        for name, number in names.items()
        if name in numbers
        for part in range(CHANNELS)
    ]


class _Comparison:
    def __init__(self, life: RecordingMachine, lua_life: LuaLife) -> None:
        self._life = life
        self._lua_life = lua_life
        self._lua = lua_life.machine

    def mismatches(self) -> Iterator[_Divergence]:
        """Yields the first difference of each kind, and maybe more."""
        yield from self._faults()
        yield from self._answers()
        yield from self._deeds()
        yield from self._poses()

    def _faults(self) -> Iterator[_Divergence]:
        life, lua = self._life, self._lua
        for fault in lua.faults.values():
            if fault.rule in _LUA_RULES or (fault.severity == ERROR and lua.is_halted and not life.is_halted):
                yield _Divergence(fault.tick, f"in Lua, {fault.message}", -1, fault.position)
        if life.is_halted:
            fault = list(life.faults.values())[-1]
            yield _Divergence(life.tick, f"the life cannot be compared further: {fault.message}", fault.position, -1)
        elif lua.is_halted:
            yield _Divergence(lua.tick, "the Lua script stops", -1, -1)

    def _answers(self) -> Iterator[_Divergence]:
        life, lua = self._life, self._lua
        for call, lua_call in self._lua_life.calls.items():
            if call.name not in life.scripts or call.name not in life.callins or not life.callins[call.name].result:
                continue
            answer, lua_answer = _answer_of(life, call), _answer_of(lua, lua_call)
            tick, lua_tick = life.end_ticks.get(call, life.tick), self._lua_life.end_ticks.get(lua_call, life.tick)
            is_late = abs(tick - lua_tick) > MOST_TICKS and call.status == RETURNED and not call.answer
            if answer != lua_answer or (is_late and life.callins[call.name].role in ("aim", "killed")):
                message = f"{call.name} gives {answer} at tick {tick}, and in Lua {lua_answer} at tick {lua_tick}"
                place = call.thread.at if call.thread else life.entry_of(call.name)
                yield _Divergence(min(tick, lua_tick), message, place, lua_call.thread.at if lua_call.thread else -1)

    def _deeds(self) -> Iterator[_Divergence]:
        deeds, lua_deeds = _deeds_of(self._life), _deeds_of(self._lua)
        last = min(_recorded_until(self._life), _recorded_until(self._lua)) - MOST_TICKS
        for subject in {**deeds, **lua_deeds}:
            for deed, lua_deed in zip_longest(deeds[subject], lua_deeds[subject]):
                tick = min(each.tick for each in (deed, lua_deed) if each)
                if not (deed and lua_deed and deed.is_like(lua_deed)) and tick <= last:
                    first, second = [f"{d.text} at tick {d.tick}" if d else "nothing" for d in (deed, lua_deed)]
                    places = [each.position if each else -1 for each in (deed, lua_deed)]
                    yield _Divergence(tick, f"the script does {first}, and the Lua does {second}", places[0], places[1])
                    break

    def _poses(self) -> Iterator[_Divergence]:
        poses, lua_poses = self._life.poses, self._lua_life.poses
        changed, lua_changed = self._life.motion.causes, self._lua.motion.causes
        pairs = [pair for pair in _channel_pairs(self._life, self._lua) if pair[0] in changed or pair[1] in lua_changed]
        for channel, lua_channel in pairs:
            track, lua_track = [pose[channel] for pose in poses], [pose[lua_channel] for pose in lua_poses]
            if track[:-1] == lua_track[1:]:
                continue
            for tick in range(1, min(len(track), len(lua_track)) - MOST_TICKS):
                if track[tick - 1 : tick + 1] == lua_track[tick : tick + 2]:
                    continue
                if not (_is_near(channel, track, lua_track, tick) and _is_near(channel, lua_track, track, tick)):
                    name = self._life.pieces.names[channel // CHANNELS]
                    ours, theirs = _pose_text(channel, track[tick]), _pose_text(channel, lua_track[tick])
                    yield _Divergence(tick, f"'{name}' is {ours}, and in Lua {theirs}", -1, -1, channel)
                    break


def _is_near(channel: int, track: list[float], other: list[float], tick: int) -> bool:
    """Tells whether the other track has a track's value at about the same time."""
    gaps = [value - track[tick] for value in other[tick - MOST_TICKS : tick + MOST_TICKS + 1]]
    if is_turn(channel):
        return any(abs(signed_angle(gap)) <= MOST_DEGREES * ONE / 360 for gap in gaps)
    return 0 in gaps if channel % CHANNELS == VISIBLE else any(abs(gap) <= MOST_DISTANCE * ONE for gap in gaps)


def _pose_text(channel: int, value: float) -> str:
    part = channel % CHANNELS
    if part == VISIBLE:
        return "shown" if value else "hidden"
    if part == SCALE:
        return f"scaled by {value / ONE:.2f}"
    if is_turn(channel):
        return f"turned {signed_angle(value) * 360 / ONE:.1f}° around the {AXES[part % len(AXES)]}"
    return f"moved {value / ONE:.2f} along the {AXES[part]}"


def _piece_name(machine: UnitState, number: int) -> str:
    is_real = 0 <= number < len(machine.pieces.names) and number not in machine.pieces.unbound
    return f"'{machine.pieces.names[number].lower()}'" if is_real else "no piece"


def _answer_of(machine: UnitState, call: Call) -> str:
    result = machine.callins[call.name].result
    if result == "piece":
        return _piece_name(machine, -1 if call.answer is None else call.answer)
    if result == "ready":
        return "ready" if call.result == 1 and call.status == RETURNED else "not ready"
    if result == "boolean":
        return "true" if call.answer else "false"
    value = call.answer if machine.callins[call.name].answer else call.result
    return "nothing" if value is None else str(value)


def _recorded_until(machine: UnitState) -> int:
    cut_at = machine.recording.cut_at if machine.recording else None
    return machine.tick if cut_at is None else cut_at - 1


def _deeds_of(machine: UnitState) -> defaultdict[object, list[_Deed]]:
    """Returns the effects and the writes of ports, by what each is about."""
    deeds: defaultdict[object, list[_Deed]] = defaultdict(list)
    assert machine.recording is not None
    behaviours = [(opcode, opcode.engines.get(machine.engine.name)) for opcode in OPCODES.values()]
    ignored = {effect_of(opcode) for opcode, behaviour in behaviours if behaviour and behaviour.status == "ignored"}
    for effect in [effect for effect in machine.recording.effects if effect.kind not in ignored]:
        values = [str(value) for value in effect.values]
        if effect.kind == effect_of(ATTACH_UNIT):
            values = [values[0], _piece_name(machine, effect.values[1])]
        # Lua's sounds have a volume of another kind.
        listed = "" if effect.kind == effect_of(PLAY_SOUND) else ", ".join(values)
        piece = f"of '{effect.piece.lower()}'" if effect.piece else ""
        text = " ".join(filter(None, [effect.kind, effect.name, listed, piece]))
        deeds[effect.kind, effect.name, piece].append(_Deed(effect.tick, text, effect.position))
    for event in machine.recording.events:
        port = machine.ports.known.get(event.values[0]) if event.kind in _PORT_WRITES else None
        if port is not None and not port.per_thread:
            text = f"set {port.name or port.number} to {event.values[1]}"
            deeds[port.number].append(_Deed(event.tick, text, event.position))
    return deeds
