"""This module says which scripts the engine runs, and what each script calls and starts."""

# native: lint

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Engine, Opcode
from cobkit.base.spec_types.callins import CallIn
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.semantics import SEMANTICS
from cobkit.ir.flow_graph import Budget, FlowGraph
from cobkit.ir.nodes import Function, Module

_STACK_ALLOC: Final = opcodes.STACK_ALLOC
_CALLS: Final = [opcode for opcode in opcodes.OPCODES.values() if opcode.flow in ("call", "start")]
_JUMPS: Final = {opcode.name for opcode in opcodes.OPCODES.values() if opcode.flow in ("jump", "branch")}
_IDLE: Final = {opcodes.STACK_ALLOC.name, opcodes.RETURN.name}
_PRIVATE: Final = _IDLE | _JUMPS | {opcodes.POP_LOCAL.name}


@final
class CallSite:
    """A CallSite is a reachable statement that calls or starts a script."""

    def __init__(self, caller: Procedure, at: int, callee: Procedure, arguments: int, is_start: bool) -> None:
        self.caller = caller
        self.at = at
        """This is the index of the statement."""
        self.callee = callee
        self.arguments = arguments
        self.is_start = is_start


@final
class Procedure(FlowGraph):
    """A Procedure is a node of the call graph: the flow graph of a script, with its callers and callees."""

    def __init__(self, function: Function, engine: Engine, budget: Budget) -> None:
        super().__init__(function, budget)
        self.number = function.number
        self.name = function.name
        self.engine = engine.name
        self.is_lua = bool(engine.lua_prefix) and function.name.startswith(engine.lua_prefix)
        self.callin: CallIn | None = None
        """This is set if the engine runs it."""
        self.role = ""
        self.calls: list[CallSite] = []
        self.callers: list[CallSite] = []
        self.slots = 0
        """This is the number of its parameters and variables."""
        for index in self.where(_STACK_ALLOC):
            if not function.is_bare_return(index):
                self.slots += 1

    @property
    def is_idle(self) -> bool:
        """Tells whether it does nothing but return."""
        return len(self.by_opcode) <= len(_IDLE) and _IDLE.issuperset(self.by_opcode)

    @property
    def acts(self) -> bool:
        """Tells whether it does more than work on its own variables."""
        return not _PRIVATE.issuperset(self.by_opcode)


@final
class CallGraph:
    """A CallGraph holds the scripts of a file, with what each calls and starts. Its queries share one Budget."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.cob = module.cob
        self.engine = engine = module.engine
        self.semantics = SEMANTICS[engine.name]
        self.has_thread_slots = self.semantics.scheduler == "slots"
        self.budget = budget = Budget()
        self.procedures = [Procedure(function, engine, budget) for function in module.functions if function.scripts]
        self.entered = {script: procedure for procedure in self.procedures for script in procedure.function.scripts}
        """This gives the code that each script enters. A script without code of its own enters another's."""
        self.names = module.cob.script_names
        self.named = engine.bound_scripts(self.names)
        """This gives the number of the script that the engine finds under each name."""
        known, ranks = ENGINE_CALLINS[engine.name], _callin_ranks(engine.name)
        self.callins = {name: known[name] for name in sorted(ranks.keys() & self.named, key=ranks.__getitem__)}
        self.called: set[int] = set()
        for procedure in self.procedures:
            self._link(procedure)
        self.called_in = [procedure for procedure in self.procedures if procedure.callin is not None]
        """The engine runs these itself."""
        self._live: set[Procedure] | None = None
        self._pausing: set[Procedure] | None = None

    @property
    def live(self) -> set[Procedure]:
        """Returns the scripts that the engine can run. Lua may run more."""
        if self._live is None:
            self._live = callees_of(self.called_in)
        return self._live

    @property
    def pausing(self) -> set[Procedure]:
        """Returns the scripts that can pause their thread, themselves or in a script that they call."""
        if self._pausing is None:
            self._pausing = callers_of([procedure for procedure in self.procedures if procedure.pauses], starts=False)
        return self._pausing

    def _link(self, procedure: Procedure) -> None:
        callin = self.callins.get(procedure.name)
        if callin and callin.engines[self.engine.name] != "never" and self.named[procedure.name] == procedure.number:
            procedure.callin = callin
            procedure.role = callin.role
        for index in procedure.where_any(_CALLS):
            script, arguments = procedure.inline(index)
            self.called.add(script)
            callee = self.entered.get(script)
            if callee and callee.number == script and not callee.is_lua:
                call = CallSite(procedure, index, callee, arguments, procedure.statements[index].flow == "start")
                procedure.calls.append(call)
                callee.callers.append(call)

    def spend(self, steps: int) -> None:
        """Counts some steps against the budget."""
        self.budget.spend(steps)

    def release(self) -> None:
        """Cuts the links between scripts, which would keep every file of a game in memory until a collection."""
        for procedure in self.procedures:
            procedure.calls.clear()
            procedure.callers.clear()

    def procedure_at(self, position: int) -> Procedure | None:
        """Returns the script whose code holds a position."""
        function = self.module.function_at(position)
        return self.entered.get(function.number) if function else None

    def playing(self, *roles: str) -> list[Procedure]:
        """Returns the call-ins that have one of these roles."""
        return [procedure for procedure in self.called_in if procedure.role in roles]

    def yields(self, procedure: Procedure) -> set[int]:
        """Returns the statements at which other threads can get their turn."""
        self.spend(len(procedure.calls) + len(procedure.pauses))
        found = set(procedure.pauses)
        for call in procedure.calls:
            if not call.is_start and (self.has_thread_slots or call.callee in self.pausing):
                found.add(call.at)
        return found

    def each(self, opcode: Opcode) -> list[tuple[Procedure, int]]:
        """Returns every reachable statement of the file that ends in an opcode."""
        return [(procedure, index) for procedure in self.procedures for index in procedure.where(opcode)]


@cache
def _callin_ranks(engine: str) -> dict[str, int]:
    """Returns the place of each call-in's name in the spec."""
    return {name: rank for rank, name in enumerate(ENGINE_CALLINS[engine])}


def callees_of(procedures: Iterable[Procedure], starts: bool = True) -> set[Procedure]:
    """Returns some scripts and all that they call, directly or not. With `starts`, starting counts as calling."""
    return _closure(procedures, starts, is_down=True)


def callers_of(procedures: Iterable[Procedure], starts: bool = True) -> set[Procedure]:
    """Returns some scripts and all that call them, directly or not. With `starts`, starting counts as calling."""
    return _closure(procedures, starts, is_down=False)


def _closure(procedures: Iterable[Procedure], starts: bool, is_down: bool) -> set[Procedure]:
    pending = list(procedures)
    found = set(pending)
    while pending:
        procedure = pending.pop()
        procedure.spend(4 + len(procedure.calls) + len(procedure.callers))
        for call in procedure.calls if is_down else procedure.callers:
            other = call.callee if is_down else call.caller
            if other not in found and (starts or not call.is_start):
                found.add(other)
                pending.append(other)
    return found
