"""This module counts the work of each statement while a unit runs."""

from __future__ import annotations

from collections import defaultdict

from cobkit.base.light_typing import Final
from cobkit.generated.opcodes import OPCODES
from cobkit.ir.lift import lift
from cobkit.sim.profile.work import WEIGHTS, Work
from cobkit.vm.machine import Machine
from cobkit.vm.threads import Thread
from cobkit.vm.unit import UnitState

_OPCODES: Final = {opcode.name: opcode for opcode in OPCODES.values()}
_OWN_BUSINESS: Final = ("signal", "set_mask", "discard")
"""The interpreter does these without the rest of the engine."""


class IdleWakeups:
    """These are the wake-ups after which a thread changed nothing before it slept again."""

    def __init__(self) -> None:
        self.count = 0
        self.cost = 0.0


class WorkCounter:
    """A counter watches a recorded machine. It uses up the events of the recording."""

    def __init__(self, machine: UnitState) -> None:
        assert machine.recording
        self.by_position: defaultdict[int, Work] = defaultdict(Work)
        self.idle_wakeups: defaultdict[int, IdleWakeups] = defaultdict(IdleWakeups)
        """The key is the position of the `sleep`."""
        self._machine = machine
        self._events = machine.recording.events
        self._instructions = machine.instructions
        self._statics = list(machine.statics)
        functions = lift(machine.cob, machine.engine).functions if isinstance(machine, Machine) else []
        self._peaks = {statement.position: statement.peak for each in functions for statement in each.statements}
        self._position = -1
        self._thread = 0
        self._pauses: dict[int, tuple[int, int] | None] = {}
        """By thread, these are the tick and the position of a last statement that may have paused it."""
        self._woke_at: int | None = None
        """The running thread woke at this position, and has changed nothing since."""
        self._cost_since_waking = 0.0
        machine.observe(self._before_statement)

    def reset(self) -> None:
        """Forgets what has been counted."""
        self._close_statement()
        self.by_position = defaultdict(Work)
        self.idle_wakeups = defaultdict(IdleWakeups)

    def end_tick(self) -> None:
        """Charges each animation under way to the statement that started it."""
        self._close_statement()
        motion = self._machine.motion
        if motion.count():
            for channel, (_, position) in motion.causes.items():
                if motion.is_busy(channel) or motion.is_spinning(channel):
                    self.by_position[position].counts["animation_steps"] += 1

    def _before_statement(self, thread: Thread, position: int) -> None:
        self._close_statement()
        work = self.by_position[position]
        work.stack = max(work.stack, thread.top - thread.pending + self._peaks.get(position, 0))
        if thread.number != self._thread:
            self._woke_at = None
        if thread.number not in self._pauses:
            work.counts["callins"] += int(thread.call.thread is thread)
        elif (pause := self._pauses[thread.number]) and pause[0] < self._machine.tick:
            self.by_position[pause[1]].counts["wakeups"] += 1
            self._woke_at, self._cost_since_waking = pause[1], WEIGHTS["wakeups"]
        self._pauses[thread.number] = None
        self._position, self._thread = position, thread.number

    def _close_statement(self) -> None:
        """Charges the last statement for all that has happened since it began."""
        if self._position >= 0:
            self._count("instructions", self._machine.instructions - self._instructions)
            if self._statics != self._machine.statics:
                self._statics, self._woke_at = list(self._machine.statics), None
            for event in self._events:
                if event.thread == self._thread:
                    self._count_event(event.kind, event.tick)
                elif event.kind == "start":
                    self._count_start(self._machine.threads.get(event.thread))
        self._events.clear()
        self._instructions, self._position = self._machine.instructions, -1

    def _count_start(self, thread: Thread | None) -> None:
        """A call-in is charged to its own first line. Where `call-script` takes a thread, that is no start."""
        if thread is not None and thread.call.thread is not thread and thread.caller is None:
            self._count("threads", 1)
        self._woke_at = None

    def _count_event(self, kind: str, tick: int) -> None:
        opcode = _OPCODES.get(kind)
        if opcode is None:
            self._woke_at = None
        elif opcode.waits:
            self._pauses[self._thread] = tick, self._position
            if self._woke_at is not None and opcode.waits == "time":
                self.idle_wakeups[self._woke_at].count += 1
                self.idle_wakeups[self._woke_at].cost += self._cost_since_waking
            self._woke_at = None
        else:
            self._count("engine_calls", int(opcode.does not in _OWN_BUSINESS))
            self._count("animations", int(bool(opcode.starts)))
            if not opcode.pushes and opcode.does != "set_mask":
                self._woke_at = None

    def _count(self, kind: str, count: int) -> None:
        self.by_position[self._position].counts[kind] += count
        self._cost_since_waking += count * WEIGHTS[kind]
