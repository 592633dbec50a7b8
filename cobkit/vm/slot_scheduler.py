"""Scheduling with a few fixed slots, visited in order. Each call takes a slot of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cobkit.base.diagnostics import ERROR
from cobkit.base.spec_types.callins import CallIn
from cobkit.cob.instructions import wrap
from cobkit.generated.arithmetic import quotient
from cobkit.vm.interpreter import run
from cobkit.vm.scheduler import Scheduler
from cobkit.vm.threads import CALLING, DROPPED, MISSING, RETURNED, RUNNING, SLEEPING, WAITING, Call, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine


class SlotScheduler(Scheduler):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._slots: list[Thread | None] = [None] * machine.engine.threads
        self._memory: list[list[int]] = [[] for _ in self._slots]
        self._passes = 0
        self._padded = machine.rules.callin_locals

    def call_in(self, call: Call, script: int | None, mode: str, callin: CallIn | None) -> None:
        answer = callin.answer_index() if callin else None
        values = [*call.arguments, *[0] * (self._padded - len(call.arguments))]
        thread = None if script is None else self._claim(script, call, None)
        if thread:
            if call.arguments or mode == "query":
                thread.make_room(max(thread.room, len(values)))
                thread.stack[: len(values)] = values
            thread.top = len(values if mode == "query" else call.arguments)
            if mode == "query":
                run(self.machine, thread)
                values = thread.stack
            elif mode == "immediate":
                self._run_pass()
        if answer is not None:
            call.answer = values[answer]
        if script is None:
            call.end(MISSING, None)
        elif not thread:
            message = f"{call.name} is dropped: {self._crowd()}"
            self.machine.report_at(ERROR, "dropped-call-in", message, self.machine.cob.scripts[script].entry)
            call.end(DROPPED, 0)

    def run_tick(self) -> None:
        self._passes += 1
        if self.threads:
            self._run_pass()

    def start(self, thread: Thread, script: int, count: int) -> None:
        self._launch(thread, script, count, "never starts")

    def call(self, thread: Thread, script: int, count: int) -> None:
        thread.state = CALLING
        if callee := self._launch(thread, script, count, "never runs, and its caller waits until a signal ends it"):
            thread.callee, callee.caller = callee, thread

    def sleep(self, thread: Thread, milliseconds: int) -> None:
        thread.state = SLEEPING
        thread.until = self._passes + quotient(wrap(milliseconds * self.machine.rules.tick_rate), 1000)

    def wait(self, channel: int, thread: Thread) -> None:
        thread.state, thread.until = WAITING, channel

    def end(self, thread: Thread, status: str, killer: Thread | None = None) -> None:
        self._slots[thread.slot] = None
        if thread.caller and thread.caller.state == CALLING:
            thread.caller.state = RUNNING
        if thread.callee:
            thread.callee.caller = None
        super().end(thread, status, killer)
        thread.caller = thread.callee = None

    def _result(self, thread: Thread, status: str) -> int | None:
        return thread.result if status == RETURNED else None

    def _run_pass(self) -> None:
        machine = self.machine
        for thread in self._slots:
            if thread is None:
                continue
            state = thread.state
            if (
                thread.until <= self._passes
                if state == SLEEPING
                else state == RUNNING or (state == WAITING and not machine.motion.is_busy(thread.until))
            ):
                thread.state = RUNNING
                run(machine, thread)

    def _launch(self, parent: Thread, script: int, count: int, outcome: str) -> Thread | None:
        """Without a free slot, the arguments stay on the parent's stack."""
        thread = self._claim(script, parent.call, parent)
        if thread:
            thread.make_room(max(thread.room, count))
            thread.stack[:count] = parent.pop(count)
        else:
            message = f"{self.machine.cob.scripts[script].name} {outcome}: {self._crowd()}"
            self.machine.report(ERROR, "no-free-thread", message, parent)
        return thread

    def _claim(self, script: int, call: Call, parent: Thread | None) -> Thread | None:
        if None not in self._slots:
            return None
        thread = self._new_thread(script, call, parent)
        thread.slot = self._slots.index(None)
        self._slots[thread.slot] = thread
        thread.stack = self._memory[thread.slot]
        thread.make_room(self.machine.engine.stack_limit)
        return thread

    def _crowd(self) -> str:
        return f"all {len(self._slots)} threads are taken ({self.machine.census_text()})"
