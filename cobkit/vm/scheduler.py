"""What the two ways to schedule threads share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from cobkit.base.spec_types.callins import CallIn
from cobkit.vm.threads import ENDED, KILLED, RETURNED, Call, Thread

if TYPE_CHECKING:
    from cobkit.vm.machine import Machine


class Scheduler(ABC):
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.threads: dict[int, Thread] = {}
        """The living ones, by number."""
        self.started = 0
        self.most_threads = 0

    @abstractmethod
    def call_in(self, call: Call, script: int | None, mode: str, callin: CallIn | None) -> None:
        """Runs a script for the engine. None is a script that the file lacks."""

    @abstractmethod
    def run_tick(self) -> None: ...

    @abstractmethod
    def start(self, thread: Thread, script: int, count: int) -> None: ...

    @abstractmethod
    def call(self, thread: Thread, script: int, count: int) -> None: ...

    @abstractmethod
    def sleep(self, thread: Thread, milliseconds: int) -> None: ...

    @abstractmethod
    def wait(self, channel: int, thread: Thread) -> None: ...

    def leave(self, thread: Thread) -> None:
        """The script that the thread is in returns."""
        self.end(thread, RETURNED)

    def signal(self, sender: Thread, mask: int) -> None:
        self.machine.charge(len(self.threads))
        for thread in [thread for thread in self.threads.values() if thread.mask & mask and self._hears(thread)]:
            self.end(thread, KILLED, sender)

    def end(self, thread: Thread, status: str, killer: Thread | None = None) -> None:
        thread.state = ENDED
        del self.threads[thread.number]
        if self.machine.recording:
            self.machine.recording.end(thread, status, killer)
        if thread.call.thread is thread:
            thread.call.end(status, self._result(thread, status))

    def _hears(self, thread: Thread) -> bool:
        return True

    @abstractmethod
    def _result(self, thread: Thread, status: str) -> int | None: ...

    def _new_thread(self, script: int, call: Call, parent: Thread | None) -> Thread:
        machine = self.machine
        self.started += 1
        thread = Thread(self.started, script, machine.cob.scripts[script].entry, call, machine.tick)
        if parent:
            thread.mask, thread.origin = parent.mask, parent.at
        else:
            thread.mask, call.thread = machine.rules.callin_mask, thread
        self.threads[thread.number] = thread
        self.most_threads = max(self.most_threads, len(self.threads))
        if machine.recording:
            machine.recording.start(thread, parent)
        return thread
