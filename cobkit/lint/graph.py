"""A unit's scripts as flow graphs, with what each calls and starts."""

# native: lint

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Iterable

from cobkit.base.spec_types import Engine, Opcode
from cobkit.cob.container import Cob
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.semantics import SEMANTICS
from cobkit.ir.cfg import bodies_of
from cobkit.ir.kinds import STORES, Variable
from cobkit.ir.statements import Statement
from cobkit.lint.routines import Call, Effort, Routine

_CALLS = [opcode for opcode in opcodes.OPCODES.values() if opcode.flow in ("call", "start")]


class Graph:
    """`rules` are those whose findings are wanted."""

    def __init__(self, cob: Cob, engine: Engine, rules: Collection[str]) -> None:
        self.cob = cob
        self.engine = engine
        self.semantics = SEMANTICS[engine.name]
        self.has_thread_slots = self.semantics.scheduler == "slots"
        self.bodies = bodies_of(cob, engine.name)
        self.distinct = set[Statement]().union(*[body.distinct for body in self.bodies])
        self.written: set[Variable] = {s.references[-1] for s in self.distinct if s.shape.opcode_name in STORES}
        self._rules = rules
        self._effort = effort = Effort()
        self.routines = [Routine(b, cob.scripts[b.scripts[-1]].name, engine, effort) for b in self.bodies if b.scripts]
        self._starts = [routine.body.start for routine in self.routines]
        self.entered = {script: routine for routine in self.routines for script in routine.body.scripts}
        """The code that each script enters, which for one without code of its own is another's."""
        self.named = engine.bound_scripts(cob.script_names)
        self.callins = {name: callin for name, callin in ENGINE_CALLINS[engine.name].items() if name in self.named}
        self.called: set[int] = set()
        for routine in self.routines:
            self._link(routine)
        self._called_in = [routine for routine in self.routines if routine.callin]
        self.live = below(self._called_in)
        """What the engine can run. Lua may run more."""
        self.pausing = above([routine for routine in self.routines if routine.pauses], starts=False)
        """Those that can pause their thread, themselves or in a script that they call."""

    def _link(self, routine: Routine) -> None:
        callin = self.callins.get(routine.name)
        if callin and callin.engines[self.engine.name] != "never" and self.named[routine.name] == routine.number:
            routine.callin, routine.role = callin, callin.role
        for index in routine.where(*_CALLS):
            script, arguments = routine.inline(index)
            self.called.add(script)
            callee = self.entered.get(script)
            if callee and callee.number == script and not callee.is_lua:
                call = Call(routine, index, callee, arguments, routine.opcode(index).flow == "start")
                routine.calls.append(call)
                callee.callers.append(call)

    def wants(self, *rules: str) -> bool:
        return any(rule in self._rules for rule in rules)

    def spend(self, steps: int) -> None:
        self._effort.spend(steps)

    def release(self) -> None:
        """Calls link scripts both ways, which would keep every unit of a game until the next collection."""
        for routine in self.routines:
            routine.calls.clear()
            routine.callers.clear()

    def routine_at(self, position: int) -> Routine | None:
        later = bisect_right(self._starts, position)
        return self.routines[later - 1] if later else None

    def playing(self, *roles: str) -> list[Routine]:
        return [routine for routine in self._called_in if routine.role in roles]

    def yields(self, routine: Routine) -> set[int]:
        """The statements at which other threads can get their turn."""
        self.spend(len(routine.calls) + len(routine.pauses))
        calls = [call for call in routine.calls if not call.is_start]
        return {*routine.pauses, *[call.at for call in calls if self.has_thread_slots or call.callee in self.pausing]}

    def each(self, opcode: Opcode) -> list[tuple[Routine, int]]:
        name = opcode.name
        return [(routine, at) for routine in self.routines if name in routine.by_opcode for at in routine.where(opcode)]


def below(routines: Iterable[Routine], starts: bool = True) -> set[Routine]:
    """Some scripts and all that they call and, with `starts`, start."""
    return _closure(routines, starts, is_down=True)


def above(routines: Iterable[Routine], starts: bool = True) -> set[Routine]:
    return _closure(routines, starts, is_down=False)


def _closure(routines: Iterable[Routine], starts: bool, is_down: bool) -> set[Routine]:
    pending = list(routines)
    found = set(pending)
    while pending:
        routine = pending.pop()
        routine.spend(4 + len(routine.calls) + len(routine.callers))
        for call in routine.calls if is_down else routine.callers:
            other = call.callee if is_down else call.caller
            if other not in found and (starts or not call.is_start):
                found.add(other)
                pending.append(other)
    return found
