"""This module records a run: its events, the life of each thread, and the course of each channel."""

# native: vm

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Opcode
from cobkit.generated.arithmetic import ARITHMETIC
from cobkit.generated.opcodes import OPCODES
from cobkit.vm import limits
from cobkit.vm.animation import Motion
from cobkit.vm.entries import Effect as Effect
from cobkit.vm.entries import Event as Event
from cobkit.vm.run_state import RunState
from cobkit.vm.threads import PENDING, RETURNED, Thread

FLASH: Final = "flash"
LUA: Final = "lua"
_MOST_VALUES: Final = 16
_STRAIGHT: Final = 0.6
"""Steps that differ by less count as equal. Rounding to 32-bit floats makes a steady move vary by about this."""


def effect_of(opcode: Opcode) -> str:
    """Returns the kind of effect that an opcode has on the world around the unit, or an empty name."""
    meanings = (opcode.flow, opcode.starts, opcode.places, opcode.stops, opcode.waits, opcode.access)
    if any(meanings) or opcode.name in ARITHMETIC or opcode.does not in ("", "effect", "explode", "attach", "drop"):
        return ""
    return opcode.name.lower().replace("_", "-")


EFFECTS: Final[tuple[str, ...]] = (
    FLASH,
    LUA,
    *[effect_of(opcode) for opcode in OPCODES.values() if opcode.engines and effect_of(opcode)],
)
"""These are all the kinds of effect."""


class Lifespan:
    """This says when one thread began and ended, and why."""

    def __init__(self, script: str, start: int, parent: int | None) -> None:
        self.script = script
        self.start = start
        self.parent = parent
        self.end: int | None = None
        self.status: str = PENDING
        self.killer: int | None = None
        self.signal_position = -1


class Recording:
    """This holds all that happened in a run, up to the limits."""

    def __init__(self, run: RunState, motion: Motion) -> None:
        self._run = run
        self._motion = motion
        self.events: list[Event] = []
        self.effects: list[Effect] = []
        self.threads: dict[int, Lifespan] = {}
        self.rest = list(motion.values)
        self.tracks: dict[int, list[tuple[int, float]]] = {}
        """By channel, these are ticks and values, between which the channel runs straight."""
        self.cut_at: int | None = None
        """At this tick a limit ended the events or the tracks."""
        self.sampled = 0
        """The pose has been recorded up to this tick."""
        self._samples_left: int = limits.POSE_SAMPLES
        self._most_events: int = limits.EVENTS

    def add_event(self, thread: Thread, kind: str, values: Sequence[int], result: int | None = None) -> bool:
        """Records an event, and returns whether there was room for it."""
        if not self._has_room(len(self.events)):
            return False
        self.events.append(Event(self._run.tick, thread.number, thread.at, kind, tuple(values[:_MOST_VALUES]), result))
        return True

    def add_effect(self, thread: Thread, kind: str, piece: str | None, name: str, values: Sequence[int]) -> None:
        """Records an effect."""
        if self._has_room(len(self.effects)):
            self.effects.append(Effect(self._run.tick, kind, piece, name, tuple(values[:_MOST_VALUES]), thread.at))

    def start(self, thread: Thread, parent: Thread | None) -> None:
        """Records that a thread was started by another, or by the engine."""
        if self.add_event(thread, "start", thread.call.arguments if parent is None else ()):
            name = self._run.script_table[thread.script].name
            self.threads[thread.number] = Lifespan(name, self._run.tick, None if parent is None else parent.number)

    def end(self, thread: Thread, status: str, killer: Thread | None) -> None:
        """Records that a thread has ended."""
        self.add_event(thread, status, (), thread.result if status == RETURNED else None)
        span = self.threads.get(thread.number)
        if span is not None:
            span.end = self._run.tick
            span.status = status
            if killer is not None:
                span.killer = killer.number
                span.signal_position = killer.at

    def sample(self) -> None:
        """Records the pose at the end of a tick."""
        motion, tick = self._motion, self._run.tick
        self.sampled = tick
        if self._samples_left < 0:
            self.cut_at = self.cut_at or tick
            return
        self._samples_left -= len(motion.causes) // 10
        for channel in motion.causes:
            value = motion.values[channel]
            track = self.tracks.get(channel)
            if track is None:
                track = [(0, self.rest[channel])]
                self.tracks[channel] = track
            last_tick, last = track[-1]
            if value == last:
                continue
            self._samples_left -= 1
            if last_tick < tick - 1:
                track.append((tick - 1, last))
            elif (
                len(track) > 1 and abs((last - track[-2][1]) / (last_tick - track[-2][0]) - (value - last)) < _STRAIGHT
            ):
                track.pop()
            track.append((tick, value))

    def _has_room(self, count: int) -> bool:
        if count >= self._most_events and self.cut_at is None:
            self.cut_at = self._run.tick
        return count < self._most_events
