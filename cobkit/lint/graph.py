"""A unit's scripts as flow graphs, with what each calls and starts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from cobkit import limits
from cobkit.cob.container import Cob
from cobkit.cob.flow import Body, bodies_of
from cobkit.cob.instructions import compute
from cobkit.cob.shapes import Node
from cobkit.cob.statements import ENDINGS, Statement
from cobkit.cob.usage import STORES, Variable, variable_of
from cobkit.decompiler.structure import is_bare_return
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.semantics import SEMANTICS
from cobkit.memo import remembered
from cobkit.spec import CallIn, Engine, Opcode

ELSEWHERE = -1
"""The successor of a jump out of its script."""


def evaluate(statement: Statement, engine: str, known: Mapping[object, int]) -> dict[Node, int]:
    """The nodes whose values follow from constants, and from the variables and nodes that are known."""
    values: dict[Node, int] = {}
    for node in statement.nodes:
        value = node.literal
        if value is None and known:
            value = known.get(variable_of(node), known.get(node)) if node.opcode.pushes else None
        if (
            value is None
            and len(node.arguments) == len(node.opcode.pops)
            and all([a in values for a in node.arguments])
        ):
            value = compute(node.opcode, engine, *[values[argument] for argument in node.arguments])
        if value is not None:
            values[node] = value
    return values


@remembered
def constants(statement: Statement) -> dict[Node, int]:
    return evaluate(statement, statement.shape.engine, {})


@remembered
def accesses(statement: Statement) -> tuple[frozenset[Variable], Variable | None]:
    """The variables that it reads, and the one that it writes."""
    if not statement.shape.has_variables:
        return frozenset(), None
    read = [variable for node in statement.nodes if node.opcode.pushes and (variable := variable_of(node))]
    last = statement.nodes[-1]
    return frozenset(read), variable_of(last) if last.opcode.name in STORES else None


class TooTangled(Exception):
    pass


class Effort:
    """Rules follow paths from many starts, which a unit can be made to multiply without end."""

    def __init__(self) -> None:
        self._left = limits.LINT_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooTangled


class Call(NamedTuple):
    caller: Routine
    at: int
    """The index of the statement."""
    callee: Routine
    arguments: int
    is_start: bool


class Routine:
    """One script. Statements are known by their index; that one past the last is the end of the script."""

    def __init__(self, body: Body, name: str, engine: Engine, effort: Effort) -> None:
        self.spend = effort.spend
        self.body = body
        self.number = body.scripts[-1]
        self.name = name
        self.engine = engine.name
        self.is_lua = bool(engine.lua_prefix) and name.startswith(engine.lua_prefix)
        self.callin: CallIn | None = None
        """If the engine runs it."""
        self.statements = statements = body.statements
        self.end = len(statements)
        self.calls: list[Call] = []
        self.callers: list[Call] = []
        self.exits = {i: self._exits(i, s) for i, s in enumerate(statements) if s.flow in _NOT_STRAIGHT}
        """The successors of the statements that are not simply followed by the next. Constant tests are decided."""
        self.reached = self.reach([0])
        self._by_opcode: dict[str, list[int]] = {}
        for index in sorted(self.reached - {self.end, ELSEWHERE}):
            self._by_opcode.setdefault(statements[index].shape.opcode_name, []).append(index)

    def _exits(self, index: int, statement: Statement) -> tuple[int, ...]:
        if statement.target is None or statement.flow not in ("jump", "branch"):
            return ()
        body = self.body
        target = (
            self.end
            if statement.target in (body.code_end, body.end)
            else body.index_at.get(statement.target, ELSEWHERE)
        )
        test = 0 if statement.flow == "jump" else None if statement.shape.has_variables else self.operand(index)
        return (index + 1, target) if test is None else (index + 1,) if test else (target,)

    def after(self, index: int) -> tuple[int, ...]:
        return self.exits.get(index, (index + 1,))

    def reach(self, starts: Iterable[int], stops: Container[int] = ()) -> set[int]:
        """All that can run from some statements on. A stop is reached, but not passed."""
        exits, end = self.exits, self.end
        reached: set[int] = set()
        pending = list(starts)
        while pending:
            index = pending.pop()
            while index not in reached:
                reached.add(index)
                if index in stops or not 0 <= index < end:
                    break
                if index in exits:
                    pending += exits[index]
                    break
                index += 1
        self.spend(len(reached))
        return reached

    def where(self, *wanted: Opcode) -> list[int]:
        """The reachable statements that end in one of the opcodes, in order."""
        if len(wanted) == 1:
            found = self._by_opcode.get(wanted[0].name, [])
        else:
            found = sorted([index for opcode in wanted for index in self._by_opcode.get(opcode.name, ())])
        if found:
            self.spend(len(found))
        return found

    def is_in_loop(self, index: int) -> bool:
        self.spend(len(self.loops))
        return any(index in loop for loop in self.loops)

    def node(self, index: int) -> Node:
        return self.statements[index].nodes[-1]

    def operand(self, index: int, place: int = 0) -> int | None:
        """A stack operand of a statement's last instruction, if it is constant."""
        arguments = self.node(index).arguments
        return (
            constants(self.statements[index]).get(arguments[place])
            if -len(arguments) <= place < len(arguments)
            else None
        )

    def position(self, index: int) -> int:
        return self.body.positions[index]

    @property
    def role(self) -> str:
        return self.callin.role if self.callin else ""

    @property
    def declaration(self) -> tuple[str, int, int]:
        return "script", self.number, 0

    @cached_property
    def slots(self) -> int:
        """Its parameters and variables."""
        return sum(not is_bare_return(self.body, index, set()) for index in self.where(opcodes.STACK_ALLOC))

    @cached_property
    def pauses(self) -> list[int]:
        return self.where(*PAUSES)

    @cached_property
    def stores(self) -> dict[Variable, list[int]]:
        found: dict[Variable, list[int]] = {}
        for index in self.where(opcodes.POP_LOCAL, opcodes.POP_STATIC):
            found.setdefault((self.node(index).opcode.inline[0], self.node(index).inline[0]), []).append(index)
        return found

    @cached_property
    def can_end(self) -> bool:
        return not self.reached.isdisjoint([self.end, ELSEWHERE, *[i for i, exits in self.exits.items() if not exits]])

    @cached_property
    def is_idle(self) -> bool:
        """It does nothing but return."""
        return self._by_opcode.keys() <= {opcodes.STACK_ALLOC.name, opcodes.RETURN.name}

    @cached_property
    def acts(self) -> bool:
        """It does more than work on its own variables."""
        return not self._by_opcode.keys() <= _PRIVATE

    @cached_property
    def loops(self) -> list[range]:
        """From the top of each to its last jump back."""
        tops = {at: index for index, exits in self.exits.items() for at in exits if 0 <= at <= index in self.reached}
        return [range(top, bottom + 1) for top, bottom in tops.items()]

    @cached_property
    def unconditional(self) -> set[int]:
        """What runs every time, as far as the first test."""
        return self.reach([0], {index for index, exits in self.exits.items() if len(exits) > 1})


_PRIVATE = {
    opcode.name
    for opcode in (opcodes.STACK_ALLOC, opcodes.RETURN, opcodes.POP_LOCAL, opcodes.JUMP, opcodes.JUMP_IF_FALSE)
}
_NOT_STRAIGHT = ("branch", *ENDINGS)
PAUSES = [opcode for opcode in opcodes.OPCODES.values() if opcode.waits]
_CALLS = [opcode for opcode in opcodes.OPCODES.values() if opcode.flow in ("call", "start")]


class Graph:
    def __init__(self, cob: Cob, engine: Engine) -> None:
        self.cob = cob
        self.engine = engine
        self.semantics = SEMANTICS[engine.name]
        self.has_thread_slots = self.semantics.scheduler == "slots"
        self.bodies = bodies_of(cob, engine.name)
        effort = Effort()
        self.spend = effort.spend
        self.routines = [Routine(b, cob.scripts[b.scripts[-1]].name, engine, effort) for b in self.bodies if b.scripts]
        self.entered = {script: routine for routine in self.routines for script in routine.body.scripts}
        """The code that each script enters, which for one without code of its own is another's."""
        self.named = engine.bound_scripts(cob.script_names)
        self.callins = {name: callin for name, callin in ENGINE_CALLINS[engine.name].items() if name in self.named}
        self.called: set[int] = set()
        for routine in self.routines:
            callin = self.callins.get(routine.name)
            if callin and callin.engines[engine.name] != "never" and self.named[routine.name] == routine.number:
                routine.callin = callin
            for index in routine.where(*_CALLS):
                script, arguments = routine.node(index).inline
                self.called.add(script)
                callee = self.entered.get(script)
                if callee and callee.number == script and not callee.is_lua:
                    call = Call(routine, index, callee, arguments, routine.node(index).opcode.flow == "start")
                    routine.calls.append(call)
                    callee.callers.append(call)

    def release(self) -> None:
        """Calls link scripts both ways, which would keep every unit of a game until the next collection."""
        for routine in self.routines:
            routine.calls.clear()
            routine.callers.clear()

    def routine_at(self, position: int) -> Routine | None:
        later = bisect_right(self.routines, position, key=lambda routine: routine.body.start)
        return self.routines[later - 1] if later else None

    def playing(self, *roles: str) -> list[Routine]:
        return [routine for routine in self._called_in if routine.role in roles]

    @cached_property
    def _called_in(self) -> list[Routine]:
        return [routine for routine in self.routines if routine.callin]

    @cached_property
    def distinct(self) -> set[Statement]:
        return set[Statement]().union(*[body.distinct for body in self.bodies])

    @cached_property
    def written(self) -> set[Variable | None]:
        return {accesses(statement)[1] for statement in self.distinct if statement.shape.has_variables}

    @cached_property
    def live(self) -> set[Routine]:
        """What the engine can run. Lua may run more."""
        return below(routine for routine in self.routines if routine.callin)

    @cached_property
    def pausing(self) -> set[Routine]:
        """Those that can pause their thread, themselves or in a script that they call."""
        return above((routine for routine in self.routines if routine.pauses), starts=False)

    def yields(self, routine: Routine) -> set[int]:
        """The statements at which other threads can get their turn."""
        self.spend(len(routine.calls) + len(routine.pauses))
        calls = [call for call in routine.calls if not call.is_start]
        return {*routine.pauses, *[call.at for call in calls if self.has_thread_slots or call.callee in self.pausing]}

    def each(self, *wanted: Opcode) -> Iterator[tuple[Routine, int]]:
        return ((routine, index) for routine in self.routines for index in routine.where(*wanted))


def below(routines: Iterable[Routine], starts: bool = True) -> set[Routine]:
    """Some scripts and all that they call and, with `starts`, start."""
    return _closure(routines, lambda routine: [c.callee for c in routine.calls if starts or not c.is_start])


def above(routines: Iterable[Routine], starts: bool = True) -> set[Routine]:
    return _closure(routines, lambda routine: [c.caller for c in routine.callers if starts or not c.is_start])


def _closure(routines: Iterable[Routine], neighbours: Callable[[Routine], list[Routine]]) -> set[Routine]:
    pending = list(routines)
    found = set(pending)
    while pending:
        routine = pending.pop()
        routine.spend(4 + len(routine.calls) + len(routine.callers))
        for other in neighbours(routine):
            if other not in found:
                found.add(other)
                pending.append(other)
    return found
