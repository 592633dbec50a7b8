"""This module schedules threads as TA and Kingdoms do."""

# native: vm

from __future__ import annotations

from cobkit.base.diagnostics import ERROR
from cobkit.base.light_typing import final
from cobkit.cob.instructions import wrap
from cobkit.generated.arithmetic import quotient
from cobkit.vm.scheduler import Scheduler, ThreadRunner
from cobkit.vm.threads import CALLING, DROPPED, MISSING, RETURNED, RUNNING, SLEEPING, WAITING, Call, Thread
from cobkit.vm.unit import UnitState


@final
class SlotScheduler(Scheduler):
    """A unit has a few fixed slots, which are visited in order. Each call takes a slot of its own."""

    def __init__(self, unit: UnitState) -> None:
        super().__init__(unit)
        self._slots: list[Thread | None] = [None] * unit.engine.threads
        self._memory: list[list[int]] = [[] for _ in self._slots]
        self._clock = 0

    def run_tick(self, runner: ThreadRunner) -> None:
        self._clock += 1
        if self.threads:
            self._run_pass(runner)

    def start(self, thread: Thread, script: int, count: int) -> None:
        self._launch(thread, script, count, "never starts")

    def call(self, thread: Thread, script: int, count: int) -> None:
        thread.state = CALLING
        callee = self._launch(thread, script, count, "never runs, and its caller waits until a signal ends it")
        if callee is not None:
            thread.callee = callee
            callee.caller = thread

    def sleep(self, thread: Thread, milliseconds: int) -> None:
        thread.state = SLEEPING
        thread.until = self._clock + quotient(wrap(milliseconds * self.unit.semantics.tick_rate), 1000)

    def wait(self, thread: Thread, channel: int) -> None:
        thread.state = WAITING
        thread.until = channel

    def ticks_to_wake(self, thread: Thread) -> int:
        return max(1, thread.until - self._clock)

    def end(self, thread: Thread, status: str, killer: Thread | None = None) -> None:
        self._slots[thread.slot] = None
        if thread.caller is not None and thread.caller.state == CALLING:
            thread.caller.state = RUNNING
        if thread.callee is not None:
            thread.callee.caller = None
        super().end(thread, status, killer)
        thread.caller = None
        thread.callee = None

    def _run_call(self, call: Call, script: int, mode: str, answer: int, runner: ThreadRunner) -> None:
        values = list(call.arguments) + [0] * (self.unit.semantics.callin_locals - len(call.arguments))
        thread = None if script < 0 else self._claim(script, call, None)
        if thread is not None:
            if call.arguments or mode == "query":
                thread.make_room(max(thread.room, len(values)))
                thread.stack[: len(values)] = values
            thread.top = len(values) if mode == "query" else len(call.arguments)
            if mode == "query":
                runner.run(thread)
                values = thread.stack
            elif mode == "immediate":
                self._run_pass(runner)
        if answer >= 0:
            call.answer = values[answer]
        if script < 0:
            call.end(MISSING, None)
        elif thread is None:
            message = f"{call.name} is dropped: {self._why_full()}"
            self.unit.report_at(ERROR, "too-many-threads", message, self.unit.script_table[script].entry)
            call.end(DROPPED, 0)

    def _result(self, thread: Thread, status: str) -> int | None:
        return thread.result if status == RETURNED else None

    def _run_pass(self, runner: ThreadRunner) -> None:
        for thread in self._slots:
            if thread is not None and self._is_due(thread):
                thread.state = RUNNING
                runner.run(thread)

    def _is_due(self, thread: Thread) -> bool:
        if thread.state == SLEEPING:
            return thread.until <= self._clock
        if thread.state == WAITING:
            return not self.unit.motion.is_busy(thread.until)
        return thread.state == RUNNING

    def _launch(self, parent: Thread, script: int, count: int, outcome: str) -> Thread | None:
        """Without a free slot, the arguments stay on the parent's stack."""
        thread = self._claim(script, parent.call, parent)
        if thread is None:
            message = f"{self.unit.script_table[script].name} {outcome}: {self._why_full()}"
            self.unit.report(ERROR, "too-many-threads", message, parent)
        else:
            thread.make_room(max(thread.room, count))
            thread.stack[:count] = parent.pop(count)
        return thread

    def _claim(self, script: int, call: Call, parent: Thread | None) -> Thread | None:
        if len(self.threads) == len(self._slots):
            return None
        thread = self._new_thread(script, call, parent)
        thread.slot = self._slots.index(None)
        self._slots[thread.slot] = thread
        thread.stack = self._memory[thread.slot]
        thread.make_room(self.unit.engine.stack_limit)
        return thread

    def _why_full(self) -> str:
        return f"all {len(self._slots)} threads are taken ({self.unit.census_text()})"
