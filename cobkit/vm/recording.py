"""What happened in a run: events, the life of each thread, and the course of each channel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cobkit.base.spec_types import Opcode
from cobkit.vm import limits
from cobkit.vm.actions import Action, effect_name, is_effect
from cobkit.vm.threads import PENDING, RETURNED, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine

_MOST_VALUES = 16


class Event(NamedTuple):
    tick: int
    thread: int
    position: int
    kind: str
    """An opcode's name, `start`, or how the thread ended."""
    values: tuple[int, ...] = ()
    result: int | None = None


class Effect(NamedTuple):
    tick: int
    kind: str
    piece: str | None
    name: str
    """Of the sound or the Lua function."""
    values: tuple[int, ...]
    position: int


@dataclass
class Lifespan:
    script: str
    start: int
    parent: int | None
    end: int | None = None
    status: str = PENDING
    killer: int | None = None
    signal_position: int = -1


class Recording:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.events: list[Event] = []
        self.effects: list[Effect] = []
        self.threads: dict[int, Lifespan] = {}
        self.rest = list(machine.motion.values)
        self.tracks: dict[int, list[tuple[int, float]]] = {}
        """By channel: ticks and values, between which it runs straight."""
        self.cut_at: int | None = None
        """The tick at which a limit ended the events or the tracks."""
        self._samples = 0

    def wrap(self, opcode: Opcode, inline: tuple[int, ...], action: Action) -> Action:
        operands = dict(zip(opcode.inline, inline))
        sound = dict(enumerate(self._machine.cob.sound_names)).get(operands["sound"], "") if "sound" in operands else ""
        kind = effect_name(opcode) if is_effect(opcode) else None

        def recorded(thread: Thread, *values: int) -> int | None:
            if kind:
                self.effect(thread, kind, operands.get("piece"), sound, values)
            index = self._add(thread, opcode.name, values)
            result = action(thread, *values)
            if result is not None and index is not None:
                self.events[index] = self.events[index]._replace(result=result)
            return result

        return recorded

    def effect(self, thread: Thread, kind: str, piece: int | None, name: str, values: tuple[int, ...]) -> None:
        if self._has_room(len(self.effects)):
            names = self._machine.cob.piece_names
            piece_name = names[piece] if piece is not None and 0 <= piece < len(names) else None
            self.effects.append(Effect(self._machine.tick, kind, piece_name, name, values[:_MOST_VALUES], thread.at))

    def start(self, thread: Thread, parent: Thread | None) -> None:
        if self._add(thread, "start", () if parent else thread.call.arguments) is not None:
            name = self._machine.cob.scripts[thread.script].name
            self.threads[thread.number] = Lifespan(name, self._machine.tick, parent.number if parent else None)

    def end(self, thread: Thread, status: str, killer: Thread | None) -> None:
        self._add(thread, status, (), thread.result if status == RETURNED else None)
        if span := self.threads.get(thread.number):
            span.end, span.status = self._machine.tick, status
            if killer:
                span.killer, span.signal_position = killer.number, killer.at

    def sample(self) -> None:
        """After each tick."""
        motion, tick = self._machine.motion, self._machine.tick
        if self._samples > limits.POSE_SAMPLES:
            self.cut_at = self.cut_at or tick
            return
        self._samples += len(motion.causes) // 10
        for channel in motion.causes:
            value = motion.values[channel]
            track = self.tracks.get(channel)
            if track is None:
                track = self.tracks[channel] = [(0, self.rest[channel])]
            last_tick, last = track[-1]
            if value == last:
                continue
            self._samples += 1
            if last_tick < tick - 1:
                track.append((tick - 1, last))
            elif len(track) > 1 and abs((last - track[-2][1]) / (last_tick - track[-2][0]) - (value - last)) < 1e-6:
                track.pop()
            track.append((tick, value))

    def _add(self, thread: Thread, kind: str, values: tuple[int, ...], result: int | None = None) -> int | None:
        if not self._has_room(len(self.events)):
            return None
        self.events.append(Event(self._machine.tick, thread.number, thread.at, kind, values[:_MOST_VALUES], result))
        return len(self.events) - 1

    def _has_room(self, count: int) -> bool:
        if count >= limits.EVENTS and self.cut_at is None:
            self.cut_at = self._machine.tick
        return count < limits.EVENTS
