"""This module records a run statement by statement, so that the page can show any moment of it.

A step is one run of one statement. A change that is noted with step n holds from the moment before step n on.
"""

# native: sim

from __future__ import annotations

from collections import defaultdict
from itertools import chain, zip_longest
from math import dist
from typing import Any, Final, NamedTuple

from cobkit.base.geometry import Point, add, scaled
from cobkit.base.spec_types import Opcode
from cobkit.generated.opcodes import OPCODES
from cobkit.lua.machine import LuaMachine
from cobkit.sim.lifecycle import Life
from cobkit.sim.weapons import AimTarget, WeaponDriver
from cobkit.vm.recording import Event
from cobkit.vm.threads import Thread

MOST_STEPS: Final = 200_000
_MOST_LOCALS: Final = 32
_MOST_CALLERS: Final = 16
_TARGET_DISTANCE: Final = 2.5
"""A target that is only a direction is drawn this many times as far away as the muzzle, and at least 40 away."""
_LEAST_DISTANCE: Final = 40.0


class ThreadContext(NamedTuple):
    """This is what a thread holds before a step."""

    script: int
    mask: int
    values: tuple[int, ...]
    """These are its parameters and locals."""
    callers: tuple[tuple[int, int], ...]
    """Each is a script and the position of its call, innermost first."""
    names: tuple[str, ...] = ()
    """These name the values in Lua, where that differs from line to line."""


class TracedStep(NamedTuple):
    """This is one step."""

    tick: int
    pose_tick: int
    """The animations had advanced to this tick. Threads wake before a tick's animation, and call-ins follow it."""
    thread: int
    position: int
    context: int


class StepTracer:
    """A tracer watches one life. `watch` must come before anything runs, and `flush` after the last thing."""

    def __init__(self) -> None:
        self.steps: list[TracedStep] = []
        self.contexts: dict[ThreadContext, int] = {}
        self.births: dict[int, int] = {}
        self.deaths: dict[int, int] = {}
        """This and `births` give a step for each thread."""
        self.sleeps: dict[int, int] = {}
        """By the step that began it, this is the length of a sleep in milliseconds."""
        self.waits: dict[int, int] = {}
        """By the step that began to wait, this is the channel."""
        self.commands: defaultdict[int, list[tuple[int, int | None]]] = defaultdict(list)
        """By channel, these are the steps that gave it a command, with the value if that took effect at once."""
        self.statics: defaultdict[int, list[tuple[int, int, int]]] = defaultdict(list)
        self.ports: defaultdict[int, list[tuple[int, int, int]]] = defaultdict(list)
        """This and `statics` have the step, the tick and the value of each change, by number."""
        self.targets: defaultdict[int, list[tuple[int, Point | None]]] = defaultdict(list)
        self.muzzles: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        """This and `targets` have the tick and the value of each change, by the weapon's slot."""
        self.shots: list[tuple[int, Point, Point]] = []
        """Each is a tick, the place of the muzzle and that of the target."""
        self.target_point: Point | None = None
        """This is where the next target stands. Without it, only its direction is known."""
        self.cut_at: int | None = None
        """At this tick there were too many steps, and no more were recorded."""

    def watch(self, life: Life) -> None:
        """Begins to record."""
        self.life = life
        self._machine = machine = life.machine
        assert machine.recording
        self._recording = machine.recording
        self._events_seen = 0
        self._thread: Thread | None = None
        self._statics = list(machine.statics)
        self._ports: dict[int, int] = {}
        self._causes: dict[int, object] = {}
        self._channels: dict[int, tuple[int]] = {}
        self._targets: dict[int, AimTarget | None] = {}
        self._muzzles: dict[int, int] = {}
        machine.observe(self._before_statement)
        for weapon in life.driver.weapons:
            weapon.on_launch = self._note_shot

    def flush(self) -> None:
        """Notes what has happened since the last step began."""
        machine, step = self._machine, len(self.steps)
        last_tick = self.steps[-1].tick if self.steps else 0
        events = self._recording.events[self._events_seen :]
        self._events_seen += len(events)
        for event in events:
            self._note_event(event, step)
        if self._statics != machine.statics:
            for number, (old, new) in enumerate(zip_longest(self._statics, machine.statics, fillvalue=0)):
                if old != new:
                    self.statics[number].append((step, last_tick, new))
            self._statics = list(machine.statics)
        self._note_ports(machine.tick)
        for weapon in self.life.driver.weapons:
            if weapon.muzzle != self._muzzles.get(weapon.slot, -1):
                self._muzzles[weapon.slot] = weapon.muzzle
                self.muzzles[weapon.slot].append((last_tick, weapon.muzzle))
            if weapon.target is not self._targets.get(weapon.slot):
                self._targets[weapon.slot] = weapon.target
                self.targets[weapon.slot].append((machine.tick, self._point_of(weapon)))

    def _before_statement(self, thread: Thread, position: int) -> None:
        self.flush()
        machine = self._machine
        if len(self.steps) >= MOST_STEPS or self._recording.cut_at is not None:
            self.cut_at = machine.tick
            machine.observe(None)
            return
        values = tuple(thread.stack[thread.base : min(thread.top, thread.base + _MOST_LOCALS)])
        names = machine.source_map.local_names.get(thread.script, []) if isinstance(machine, LuaMachine) else []
        context = ThreadContext(thread.script, thread.mask, values, _callers_of(thread), tuple(names[:_MOST_LOCALS]))
        number = self.contexts.setdefault(context, len(self.contexts))
        self.steps.append(TracedStep(machine.tick, self._recording.sampled, thread.number, position, number))
        self._thread = thread

    def _note_event(self, event: Event, step: int) -> None:
        opcode = OPCODES.get(event.kind)
        if event.kind == "start":
            self.births[event.thread] = step
        elif opcode is None:
            self.deaths[event.thread] = step
        elif self._thread is None or self.cut_at is not None:
            return
        elif opcode.waits == "time":
            self.sleeps[step - 1] = event.values[0]
        elif opcode.waits:
            self.waits[step - 1] = self._thread.until
        elif opcode.access == "set":
            self._note_ports(event.tick)
        elif opcode.starts or opcode.stops or _is_instant(opcode):
            self._note_command(step - 1, event.position, _is_instant(opcode))

    def _note_command(self, step: int, position: int, is_instant: bool) -> None:
        """An event does not name its channel. That is the one with a new cause, and mostly the same as last time."""
        motion, known = self._machine.motion, self._causes
        # Compiled code copies what it knows to be a tuple, and the copy would always look new.
        causes: dict[int, Any] = motion.causes
        for channel in chain(self._channels.get(position, ()), causes):
            if known.get(channel) is not causes[channel]:
                known[channel], self._channels[position] = causes[channel], (channel,)
                self.commands[channel].append((step, round(motion.values[channel]) if is_instant else None))
                return

    def _note_ports(self, tick: int) -> None:
        values = self._machine.ports.values
        if self._ports != values:
            for number, value in values.items() - self._ports.items():
                self.ports[number].append((len(self.steps), tick, value))
            self._ports = dict(values)

    def _note_shot(self, weapon: WeaponDriver) -> None:
        self.flush()
        machine = self._machine
        points = [point for _, point in self.targets[weapon.slot][-2:] if point]
        if points and len(self.shots) < MOST_STEPS:
            muzzle, _ = machine.pieces.emitter(weapon.muzzle, machine.motion.values)
            self.shots.append((machine.tick, muzzle, points[-1]))

    def _point_of(self, weapon: WeaponDriver) -> Point | None:
        if weapon.target is None:
            return None
        if self.target_point and weapon.traits.has_turret:
            return self.target_point
        pieces, values = self._machine.pieces, self._machine.motion.values
        start, muzzle = pieces.position(weapon.aim_from, values), pieces.position(weapon.muzzle, values)
        distance = max(_LEAST_DISTANCE, _TARGET_DISTANCE * dist(start, muzzle))
        return add(start, scaled(weapon.target.direction, distance))


def _is_instant(opcode: Opcode) -> bool:
    return bool(opcode.places) or opcode.does in ("show", "hide")


def _callers_of(thread: Thread) -> tuple[tuple[int, int], ...]:
    """Some engines keep frames in a thread, and others give each call a thread of its own."""
    callers = [(frame.script, frame.at) for frame in reversed(thread.frames[-_MOST_CALLERS:])]
    while thread.caller is not None and len(callers) < _MOST_CALLERS:
        thread = thread.caller
        callers.append((thread.script, thread.at))
    return tuple(callers)
