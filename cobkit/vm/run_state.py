"""This module keeps the clock, the budget and the faults of one run."""

# native: vm

from __future__ import annotations

from collections import Counter

from cobkit.base.diagnostics import ERROR
from cobkit.base.light_typing import Final, NoReturn
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Script
from cobkit.generated.semantics import SEMANTICS
from cobkit.vm import limits
from cobkit.vm.faults import BacktraceEntry, Fault, Halt
from cobkit.vm.threads import Thread

_MOST_FRAMES: Final = 11
_MOST_NAMES: Final = 8


class RunState:
    """This is what every part of a machine shares. After a crash or a freeze it is halted, and nothing more happens."""

    def __init__(self, engine: Engine, script_table: tuple[Script, ...]) -> None:
        self.engine = engine
        self.semantics = SEMANTICS[engine.name]
        self.script_table = script_table
        """A thread's `script` is an index into this."""
        self.scripts = engine.bound_scripts(tuple([script.name for script in script_table]))
        """By name, these are the numbers of the scripts that the engine finds."""
        self.threads: dict[int, Thread] = {}
        """These are the living threads, by number."""
        self.tick = 0
        self.is_halted = False
        self.faults: dict[tuple[str, int], Fault] = {}
        """The key is the rule and the position."""
        self._work_left: int = limits.RUN_WORK
        self._heavy_work: int = limits.HEAVY_WORK

    def entry_of(self, name: str) -> int:
        """Returns the position at which the script of that name begins."""
        return self.script_table[self.scripts[name]].entry

    def time(self, tick: int) -> str:
        """Returns a tick as the text of a time in seconds."""
        return f"{tick / self.semantics.tick_rate:.2f} s"

    def counted_threads(self) -> list[Thread]:
        """Returns the living threads that the script's author would count."""
        return list(self.threads.values())

    def census(self) -> Counter[str]:
        """Counts the living threads by the script that each began with."""
        return Counter([self.script_table[thread.started_as].name for thread in self.counted_threads()])

    def census_text(self) -> str:
        """Returns the largest groups of `census`, for a message."""
        return ", ".join([f"{n} × {name}" if n > 1 else name for name, n in self.census().most_common(_MOST_NAMES)])

    def charge(self, work: int) -> None:
        """Counts work toward the limit of a run. Past it, this reports a fault and raises Halt."""
        self._work_left -= work
        if self._work_left < 0:
            position = next(iter(self.threads.values())).at if self.threads else 0
            message = f"the run stops here: the script has used up cobkit's limit of {limits.RUN_WORK:,} steps"
            self.report_at(ERROR, "run-limit", message, position)
            self.is_halted = True
            raise Halt

    def charge_heavy(self, times: int = 1) -> None:
        """Charges for something that takes far longer than an instruction."""
        self.charge(self._heavy_work * times)

    def add_work(self, work: int) -> None:
        """Charges for work between ticks, where nothing would catch Halt."""
        try:
            self.charge(work)
        except Halt:
            return

    def report(self, severity: str, rule: str, message: str, thread: Thread) -> None:
        """Notes a fault at the instruction that a thread has reached."""
        self._work_left -= self._heavy_work
        if (rule, thread.at) not in self.faults and (len(self.faults) < limits.FAULTS or self.is_halted):
            self.report_at(severity, rule, message, thread.at, self.backtrace(thread))

    def report_at(
        self,
        severity: str,
        rule: str,
        message: str,
        position: int,
        backtrace: tuple[BacktraceEntry, ...] = (),
        tick: int | None = None,
    ) -> None:
        """Notes a fault, unless the same rule has one at that position already."""
        fault = Fault(severity, rule, message, self.tick if tick is None else tick, position, backtrace)
        self.faults.setdefault((rule, position), fault)

    def crash(self, thread: Thread, rule: str, message: str) -> NoReturn:
        """Notes a fault that ends the game, and raises Halt."""
        self.is_halted = True
        self.report(ERROR, rule, message, thread)
        raise Halt

    def backtrace(self, thread: Thread) -> tuple[BacktraceEntry, ...]:
        """Returns a thread's call stack, innermost first, and then what started the thread."""
        table = self.script_table
        entries = [BacktraceEntry(thread.at, f"in {table[thread.script].name}")]
        for frame in reversed(thread.frames[-_MOST_FRAMES:]):
            entries.append(BacktraceEntry(frame.at, f"called from {table[frame.script].name}"))
        while thread.caller is not None:
            thread = thread.caller
            entries.append(BacktraceEntry(thread.at, f"called from {table[thread.script].name}"))
        if thread.origin >= 0:
            entries.append(BacktraceEntry(thread.origin, f"{table[thread.started_as].name} was started here"))
        call = thread.call
        remark = f"the engine called {call.name}({', '.join(map(str, call.arguments))}) at {self.time(call.tick)}"
        entries.append(BacktraceEntry(self.entry_of(call.name), remark))
        return tuple(entries)
