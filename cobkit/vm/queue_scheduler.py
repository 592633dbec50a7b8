"""This module schedules threads as Spring does."""

# native: vm

from __future__ import annotations

from heapq import heappop, heappush

from cobkit.base.diagnostics import ERROR
from cobkit.base.light_typing import Final, final
from cobkit.cob.instructions import wrap
from cobkit.vm import limits
from cobkit.vm.scheduler import Scheduler, ThreadRunner
from cobkit.vm.threads import ENDED, FAILED, MISSING, RUNNING, SLEEPING, WAITING, Call, Thread
from cobkit.vm.unit import UnitState

_FIRST_ROOM: Final = 16
_FIRST_STACK: Final = [0] * (_FIRST_ROOM + 2)


@final
class QueueScheduler(Scheduler):
    """A unit has a ready list, a queue of sleepers, and as many threads as it asks for.

    A new thread joins the unit's list only when the present phase of the tick or the call-in is over. Until then
    it has no `slot`, and signals miss it.
    """

    def __init__(self, unit: UnitState) -> None:
        super().__init__(unit)
        self._clock = 0
        self._clock_step = unit.semantics.clock_step
        self._most_threads: int = limits.THREADS
        self._call_depth: int = limits.CALL_DEPTH
        self._ready: list[Thread] = []
        self._soon: list[Thread] = []
        """These become ready after the next ready list has run."""
        self._sleepers: list[Thread] = []
        """`heapq` orders equal entries just as the engine's heap does."""
        self._ranks_by_age = unit.semantics.sleepers_by_age
        self._waiters: dict[int, list[Thread]] = {}
        """The key is the channel."""
        self._spawned: list[Thread] = []
        self._listed = 0

    def run_tick(self, runner: ThreadRunner) -> None:
        self._clock += self._clock_step
        self._wake_waiters()
        if self._ready or self._soon:
            for thread in self._ready:
                if thread.state != ENDED:
                    runner.run(thread)
            self._wake_waiters()
            self._ready.clear()
            self._ready, self._soon = self._soon, self._ready
            self._list_spawned()
        sleepers = self._sleepers
        while sleepers and sleepers[0].until < self._clock:
            thread = heappop(sleepers)
            if thread.state != ENDED:
                thread.state = RUNNING
                runner.run(thread)
        self._list_spawned()

    def start(self, thread: Thread, script: int, count: int) -> None:
        arguments = thread.pop(count)
        if self.unit.semantics.start_reverses:
            arguments.reverse()
        child = self._thread_with(arguments, script, thread.call, thread)
        self._spawned.append(child)
        self._wake_waiters()
        self._soon.append(child)

    def call(self, thread: Thread, script: int, count: int) -> None:
        if len(thread.frames) >= self._call_depth:
            self.unit.crash(thread, "stack-overflow", f"calls nest more than {self._call_depth} deep")
        depth = self.unit.semantics.call_depth
        if len(thread.frames) + 1 == depth:
            message = f"calls nest more than {depth} deep, so {self.unit.engine.title} loses the way back"
            self.unit.report(ERROR, "stack-overflow", message, thread)
            self.end(thread, FAILED)
            return
        thread.add_frame()
        thread.script = script
        thread.pc = self.unit.script_table[script].entry
        thread.base = max(thread.top - count, 0)
        thread.pending = count

    def leave(self, thread: Thread) -> None:
        if not thread.frames:
            super().leave(thread)
            return
        frame = thread.frames.pop()
        thread.top = min(thread.top, thread.base)
        thread.script = frame.script
        thread.at = frame.at
        thread.pc = frame.resume
        thread.base = frame.base

    def sleep(self, thread: Thread, milliseconds: int) -> None:
        thread.state = SLEEPING
        thread.until = wrap(self._clock + milliseconds)
        thread.rank = thread.number if self._ranks_by_age else 0
        heappush(self._sleepers, thread)

    def wait(self, thread: Thread, channel: int) -> None:
        self._wake_waiters()
        if self.unit.motion.is_busy(channel):
            thread.state = WAITING
            thread.until = channel
            self._waiters.setdefault(channel, []).append(thread)

    def ticks_to_wake(self, thread: Thread) -> int:
        return max(0, thread.until - self._clock) // self._clock_step + 1

    def _run_call(self, call: Call, script: int, mode: str, answer: int, runner: ThreadRunner) -> None:
        count = len(call.arguments)
        thread = None
        if script < 0:
            call.end(MISSING, -1)
        else:
            thread = self._thread_with(list(call.arguments), script, call, None)
            thread.pending = count
            runner.run(thread)
            self._add_to_list(thread)
            self._list_spawned()
        if answer < 0:
            return
        if thread is not None and thread.state == ENDED:
            call.answer = thread.stack[answer] if answer < thread.top else 0
        else:
            # The engine then reads its own array, which starts with the count.
            call.answer = count if answer == 0 else call.arguments[answer - 1]

    def _result(self, thread: Thread, status: str) -> int | None:
        """A killed thread reports too: what its last callee returned, or else -1."""
        return thread.result

    def _add_to_list(self, thread: Thread) -> None:
        thread.slot = self._listed
        self._listed += 1

    def _list_spawned(self) -> None:
        if self._spawned:
            for thread in self._spawned:
                self._add_to_list(thread)
            self._spawned.clear()

    def _wake_waiters(self) -> None:
        """The engine wakes them as each animation ends. This runs before anything could show the difference."""
        arrived = self.unit.motion.arrived
        if not arrived:
            return
        for channel in arrived:
            if not self._waiters or channel not in self._waiters:
                continue
            waiters = self._waiters.pop(channel)
            for thread in waiters if len(waiters) == 1 else sorted(waiters, key=lambda thread: thread.slot):
                if thread.state == WAITING:
                    thread.state = RUNNING
                    self._soon.append(thread)
        arrived.clear()

    def _thread_with(self, arguments: list[int], script: int, call: Call, parent: Thread | None) -> Thread:
        thread = self._new_thread(script, call, parent)
        if len(self.threads) > self._most_threads:
            message = f"more than {self._most_threads} threads are alive ({self.unit.census_text()})"
            self.unit.crash(parent or thread, "thread-pileup", message)
        thread.top = len(arguments)
        thread.room = thread.top + _FIRST_ROOM
        thread.stack = arguments + _FIRST_STACK
        return thread
