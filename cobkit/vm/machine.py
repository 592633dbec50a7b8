"""One unit's script at work."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from cobkit.base.diagnostics import ERROR, WARNING
from cobkit.base.spec_types import Engine
from cobkit.cob.container import Cob
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.semantics import SEMANTICS
from cobkit.vm import limits
from cobkit.vm.animation import MOTIONS
from cobkit.vm.piece_tree import Rig
from cobkit.vm.ports import Ports
from cobkit.vm.predecode import Steps
from cobkit.vm.queue_scheduler import QueueScheduler
from cobkit.vm.recording import Recording
from cobkit.vm.rng import GENERATORS
from cobkit.vm.scheduler import Scheduler
from cobkit.vm.slot_scheduler import SlotScheduler
from cobkit.vm.threads import ENDED, Call, Fault, Halt, Place, Thread

if TYPE_CHECKING:
    from cobkit.game.models import Model

_SCHEDULERS: dict[str, Callable[[Machine], Scheduler]] = {"slots": SlotScheduler, "queues": QueueScheduler}
_TRAIL = 12
_CENSUS = 8


class Machine:
    """Call-ins come between ticks. After a crash or a freeze it is halted, and nothing more happens."""

    def __init__(
        self, cob: Cob, engine: Engine, model: Model | None = None, seed: int = 0, record: bool = False
    ) -> None:
        self.cob = cob
        self.engine = engine
        self.rules = rules = SEMANTICS[engine.name]
        self.callins = ENGINE_CALLINS[engine.name]
        self.scripts = engine.bound_scripts(cob.script_names)
        self.flashing_scripts = {self.scripts[name] for name in self.named("fire") if rules.show_in_fire_flashes}
        self.tick = 0
        self.is_halted = False
        self.faults: dict[tuple[str, int], Fault] = {}
        self.costs: dict[int, int] = {}
        """Instructions by tick."""
        self.statics = [0] * cob.static_count
        self.static_writers: list[int | None] = [None] * cob.static_count
        """The position of the last assignment to each."""
        self.cargo: set[int] = set()
        self.chance = GENERATORS[rules.random](seed)
        self.rig = Rig(cob.piece_names, model, rules)
        self.motion = MOTIONS[rules.motion](self.rig.shown, rules.tick_rate)
        self.recording = Recording(self) if record else None
        self.ports = Ports(self)
        self.scheduler = _SCHEDULERS[rules.scheduler](self)
        self.steps = Steps(self)
        self._work = 0
        self._nesting = 0

    def named(self, role: str) -> list[str]:
        """The call-ins of a role that the script has."""
        return [name for name, callin in self.callins.items() if callin.role == role and name in self.scripts]

    def call(self, name: str, *arguments: int, on_end: Callable[[Call], None] | None = None) -> Call:
        """As the engine runs that call-in. Any other script starts at once."""
        call = Call(name, arguments, self.tick, on_end)
        if not self.is_halted:
            with suppress(Halt):
                self.run_call(call)
        return call

    def run_call(self, call: Call, cause: Thread | None = None) -> None:
        """`cause` is a thread whose instruction makes the engine call."""
        if cause and self._nesting >= limits.NESTED_CALLINS:
            self.crash(cause, "stack-overflow", f"this runs {call.name} again and again, until the game crashes")
        if cause:
            self.charge(limits.HEAVY_WORK)
        callin = self.callins.get(call.name)
        mode = callin.engines[self.engine.name] if callin else "immediate"
        script = self.scripts.get(call.name)
        if callin and callin.answer:
            missing = range(len(call.arguments), len(callin.parameters))
            call.arguments += tuple(callin.preset(number, self.engine.name) for number in missing)
        self._nesting += 1
        self.scheduler.call_in(call, script, "immediate" if mode == "never" else mode, callin)
        self._nesting -= 1
        if mode == "query" and call.thread and call.thread.state != ENDED and callin and callin.role != "killed":
            message = f"{call.name} pauses, but the engine reads its answer at once, and gets {call.answer}"
            self.report(WARNING, "query-pauses", message, call.thread)

    def advance(self, ticks: int) -> None:
        if self.is_halted:
            return
        motion, recording, run_tick = self.motion, self.recording, self.scheduler.run_tick
        sliding, turning, spinning = motion.sliding, motion.turning, motion.spinning
        try:
            for self.tick in range(self.tick + 1, self.tick + ticks + 1):  # noqa: B020
                run_tick()
                if turning or spinning or sliding:
                    self.charge(len(turning) + len(spinning) + len(sliding))
                    motion.step()
                if recording:
                    recording.sample()
        except Halt:
            pass

    def skips(self, script: int) -> bool:
        """Whether a call or a start does nothing, because the script has no code of its own."""
        if not self.rules.skips_empty_scripts:
            return False
        scripts = self.cob.scripts
        end = scripts[script + 1].entry if script + 1 < len(scripts) else len(self.cob.code) // 4
        return scripts[script].entry == end

    def census(self) -> Counter[str]:
        """The living threads, by the script that each began with."""
        return Counter(self.cob.scripts[thread.started_as].name for thread in self.scheduler.threads.values())

    def census_text(self) -> str:
        return ", ".join(f"{n} × {name}" if n > 1 else name for name, n in self.census().most_common(_CENSUS))

    def charge(self, work: int) -> None:
        self._work += work
        if self._work > limits.RUN_WORK:
            busiest = next((thread.at for thread in self.scheduler.threads.values()), 0)
            message = f"the run stops here: the script has used up cobkit's limit of {limits.RUN_WORK:,} steps"
            self.report_at(WARNING, "run-limit", message, busiest)
            self._halt()

    def tire(self, work: int) -> None:
        """As `charge`, for work between ticks."""
        with suppress(Halt):
            self.charge(work)

    def report(self, severity: str, rule: str, message: str, thread: Thread) -> None:
        self._work += limits.HEAVY_WORK
        if (rule, thread.at) not in self.faults and (len(self.faults) < limits.FAULTS or self.is_halted):
            self.report_at(severity, rule, message, thread.at, self.trail(thread))

    def report_at(
        self,
        severity: str,
        rule: str,
        message: str,
        position: int,
        trail: tuple[Place, ...] = (),
        tick: int | None = None,
    ) -> None:
        """Only the first fault of a kind at one place is kept."""
        fault = Fault(severity, rule, message, self.tick if tick is None else tick, position, trail)
        self.faults.setdefault((rule, position), fault)

    def crash(self, thread: Thread, rule: str, message: str) -> NoReturn:
        self.is_halted = True
        self.report(ERROR, rule, message, thread)
        self._halt()

    def freeze(self, thread: Thread, position: int) -> NoReturn:
        thread.at = position
        message = f"the game freezes: {limits.TICK_INSTRUCTIONS:,} instructions have run without the tick ending"
        self.crash(thread, "freeze", message)

    def trail(self, thread: Thread) -> tuple[Place, ...]:
        """The call stack, innermost first, and what started the thread."""
        names = self.cob.script_names
        places = [Place(thread.at, f"in {names[thread.script]}")]
        places += [Place(frame.at, f"called from {names[frame.script]}") for frame in thread.frames[:-_TRAIL:-1]]
        while thread.caller:
            thread = thread.caller
            places.append(Place(thread.at, f"called from {names[thread.script]}"))
        if thread.origin >= 0:
            places.append(Place(thread.origin, f"{names[thread.started_as]} was started here"))
        call = thread.call
        entry = self.cob.scripts[self.scripts[call.name]].entry
        called = f"{call.name}({', '.join(map(str, call.arguments))})"
        return (*places, Place(entry, f"the engine called {called} at {self.time(call.tick)}"))

    def time(self, tick: int) -> str:
        return f"{tick / self.rules.tick_rate:.2f} s"

    def _halt(self) -> NoReturn:
        self.is_halted = True
        raise Halt
