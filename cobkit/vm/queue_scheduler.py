"""Scheduling with a ready list and a queue of sleepers, and as many threads as are asked for."""

from __future__ import annotations

from heapq import heappop, heappush
from typing import TYPE_CHECKING

from cobkit.base.spec_types.callins import CallIn
from cobkit.cob.instructions import wrap
from cobkit.vm import limits
from cobkit.vm.interpreter import run
from cobkit.vm.scheduler import Scheduler
from cobkit.vm.threads import ENDED, MISSING, RUNNING, SLEEPING, WAITING, Call, Frame, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine

_FIRST_ROOM = 16


class QueueScheduler(Scheduler):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._clock = 0
        self._ready: list[Thread] = []
        self._soon: list[Thread] = []
        """These become ready after the next ready list has run."""
        self._sleepers: list[tuple[int, int]] = []
        """The time to wake, and the thread's number."""
        self._waiters: dict[int, list[int]] = {}
        """Thread numbers, by channel."""
        self._called: set[Thread] = set()
        self._spawned: set[Thread] = set()
        """Signals miss these two: call-ins before their first pause, and threads started in this phase."""

    def call_in(self, call: Call, script: int | None, mode: str, callin: CallIn | None) -> None:
        # Unless the script has finished, the engine reads its own array, which starts with the count.
        values = [len(call.arguments), *call.arguments]
        if script is None:
            call.end(MISSING, -1)
        else:
            thread = self._thread_with(list(call.arguments), script, call, None)
            thread.pending = len(call.arguments)
            self._called.add(thread)
            self._run(thread)
            self._called.remove(thread)
            self._spawned.clear()
            if thread.state == ENDED:
                values = thread.stack[: thread.top] + [0] * len(call.arguments)
        answer = callin.answer_index() if callin else None
        if answer is not None:
            call.answer = values[answer]

    def run_tick(self) -> None:
        self._clock = clock = self._clock + self.machine.rules.clock_step
        if self.machine.motion.arrived:
            self._wake_waiters()
        if self._ready or self._soon:
            for thread in self._ready:
                if thread.state != ENDED:
                    self._run(thread)
            self._ready, self._soon = self._soon, []
            self._spawned.clear()
        sleepers = self._sleepers
        while sleepers and sleepers[0][0] < clock:
            if sleeper := self.threads.get(heappop(sleepers)[1]):
                sleeper.state = RUNNING
                self._run(sleeper)
        if self._spawned:
            self._spawned.clear()

    def start(self, thread: Thread, script: int, count: int) -> None:
        arguments = thread.pop(count)
        if self.machine.rules.start_reverses:
            arguments.reverse()
        child = self._thread_with(arguments, script, thread.call, thread)
        self._spawned.add(child)
        self._soon.append(child)

    def call(self, thread: Thread, script: int, count: int) -> None:
        if len(thread.frames) >= limits.CALL_DEPTH:
            self.machine.crash(thread, "stack-overflow", f"calls nest more than {limits.CALL_DEPTH} deep")
        thread.frames.append(Frame(thread.script, thread.at, thread.pc, thread.base))
        thread.script, thread.pc = script, self.machine.cob.scripts[script].entry
        thread.base, thread.pending = max(thread.top - count, 0), count

    def leave(self, thread: Thread) -> None:
        if thread.frames:
            thread.top = min(thread.top, thread.base)
            thread.script, thread.at, thread.pc, thread.base = thread.frames.pop()
        else:
            super().leave(thread)

    def sleep(self, thread: Thread, milliseconds: int) -> None:
        thread.state = SLEEPING
        heappush(self._sleepers, (wrap(self._clock + milliseconds), thread.number))

    def wait(self, channel: int, thread: Thread) -> None:
        if self.machine.motion.arrived:
            self._wake_waiters()
        if self.machine.motion.is_busy(channel):
            thread.state, thread.until = WAITING, channel
            self._waiters.setdefault(channel, []).append(thread.number)

    def _hears(self, thread: Thread) -> bool:
        return thread not in self._called and thread not in self._spawned

    def _result(self, thread: Thread, status: str) -> int:
        """Also a killed thread reports: what its last callee returned, or else -1."""
        return thread.result

    def _run(self, thread: Thread) -> None:
        if self.machine.costs.get(self.machine.tick, 0) > limits.TICK_INSTRUCTIONS:
            self.machine.freeze(thread, thread.at)
        run(self.machine, thread)
        if self.machine.motion.arrived:
            self._wake_waiters()

    def _wake_waiters(self) -> None:
        arrived = self.machine.motion.arrived
        for channel in filter(self._waiters.__contains__, arrived):
            for number in sorted(self._waiters.pop(channel)):
                if thread := self.threads.get(number):
                    thread.state = RUNNING
                    self._soon.append(thread)
        arrived.clear()

    def _thread_with(self, arguments: list[int], script: int, call: Call, parent: Thread | None) -> Thread:
        thread = self._new_thread(script, call, parent)
        if len(self.threads) > limits.THREADS:
            message = f"more than {limits.THREADS} threads are alive ({self.machine.census_text()})"
            self.machine.crash(parent or thread, "thread-growth", message)
        thread.stack, thread.top = arguments, len(arguments)
        thread.make_room(thread.top + _FIRST_ROOM)
        return thread
