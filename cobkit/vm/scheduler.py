"""This module has what the two ways to schedule threads share."""

# native: vm

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cache

from cobkit.base.diagnostics import WARNING
from cobkit.base.light_typing import Final
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.vm import limits
from cobkit.vm.threads import ENDED, KILLED, RETURNED, Call, Thread
from cobkit.vm.unit import UnitState


class _Manner:
    """This says how an engine makes one call-in."""

    def __init__(self, mode: str, answer: int, presets: tuple[int, ...], must_not_pause: bool) -> None:
        self.mode = mode
        self.answer = answer
        """The engine reads back this parameter, or none if it is -1."""
        self.presets = presets
        """A query gets these in the place of missing arguments."""
        self.must_not_pause = must_not_pause


_AT_ONCE: Final = _Manner("immediate", -1, (), False)


@cache
def _manners_on(engine: str) -> dict[str, _Manner]:
    manners = {}
    for name, callin in ENGINE_CALLINS[engine].items():
        mode, answer = callin.engines[engine], callin.answer_index()
        presets = [] if answer is None else [callin.preset(number, engine) for number in range(len(callin.parameters))]
        manners[name] = _Manner(
            "immediate" if mode == "never" else mode,
            -1 if answer is None else answer,
            tuple(presets),
            mode == "query" and callin.role != "killed",
        )
    return manners


class ThreadRunner(ABC):
    """This is what a scheduler needs of an interpreter."""

    @abstractmethod
    def run(self, thread: Thread) -> None:
        """Runs a thread until it pauses or ends."""


class Scheduler(ABC):
    """Starts and ends a unit's threads, and decides when each one runs."""

    def __init__(self, unit: UnitState) -> None:
        self.unit = unit
        self.threads = unit.threads
        self.started = 0
        self.most_threads = 0
        self._nesting = 0
        self._manners = _manners_on(unit.engine.name)

    def call_in(self, call: Call, runner: ThreadRunner, cause: Thread | None = None) -> None:
        """Runs a script for the engine. `cause` is a thread whose instruction makes the engine call."""
        unit = self.unit
        if cause is not None:
            if self._nesting >= limits.NESTED_CALLINS:
                unit.crash(cause, "stack-overflow", f"this runs {call.name} again and again, until the game crashes")
            unit.charge_heavy()
        manner = self._manners.get(call.name, _AT_ONCE)
        if len(call.arguments) < len(manner.presets):
            call.arguments += manner.presets[len(call.arguments) :]
        self._nesting += 1
        self._run_call(call, unit.scripts.get(call.name, -1), manner.mode, manner.answer, runner)
        self._nesting -= 1
        thread = call.thread
        if manner.must_not_pause and thread is not None and thread.state != ENDED:
            message = f"{call.name} pauses, but the engine reads its answer at once, and gets {call.answer}"
            unit.report(WARNING, "query-yields", message, thread)

    @abstractmethod
    def run_tick(self, runner: ThreadRunner) -> None:
        """Runs the threads that are due in a new tick."""

    @abstractmethod
    def start(self, thread: Thread, script: int, count: int) -> None:
        """Starts a script as a new thread, with that many arguments from the stack of another."""

    @abstractmethod
    def call(self, thread: Thread, script: int, count: int) -> None:
        """Has a thread call a script, with that many arguments from its stack."""

    @abstractmethod
    def sleep(self, thread: Thread, milliseconds: int) -> None:
        """Pauses a thread for a time."""

    @abstractmethod
    def wait(self, thread: Thread, channel: int) -> None:
        """Pauses a thread until a channel's animation has ended."""

    @abstractmethod
    def ticks_to_wake(self, thread: Thread) -> int:
        """Returns in how many ticks a sleeping thread runs again."""

    def leave(self, thread: Thread) -> None:
        """Returns a thread from the script that it is in."""
        self.end(thread, RETURNED)

    def signal(self, sender: Thread, mask: int) -> None:
        """Ends the threads whose masks share a bit with this one."""
        self.unit.charge(len(self.threads))
        for thread in [thread for thread in self.threads.values() if thread.mask & mask != 0 and thread.slot >= 0]:
            self.end(thread, KILLED, sender)

    def end(self, thread: Thread, status: str, killer: Thread | None = None) -> None:
        """Ends a thread, and the call that it was started for."""
        thread.state = ENDED
        del self.threads[thread.number]
        if self.unit.recording is not None:
            self.unit.recording.end(thread, status, killer)
        if thread.call.thread is thread:
            thread.call.killer = killer
            thread.call.end(status, self._result(thread, status))

    @abstractmethod
    def _run_call(self, call: Call, script: int, mode: str, answer: int, runner: ThreadRunner) -> None:
        """`script` is -1 if the file lacks it. `answer` is the parameter that the engine reads back, or -1."""

    @abstractmethod
    def _result(self, thread: Thread, status: str) -> int | None: ...

    def _new_thread(self, script: int, call: Call, parent: Thread | None) -> Thread:
        unit = self.unit
        self.started += 1
        thread = Thread(self.started, script, unit.script_table[script].entry, call, unit.tick)
        if parent is None:
            thread.mask = unit.semantics.callin_mask
            call.thread = thread
        else:
            thread.mask = parent.mask
            thread.origin = parent.at
        self.threads[thread.number] = thread
        self.most_threads = max(self.most_threads, len(self.threads))
        if unit.recording is not None:
            unit.recording.start(thread, parent)
        return thread
