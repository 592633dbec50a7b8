"""This module reads the code behind a fault, to tell a real one from the lack of something that only Lua gives.

No Lua runs in the simulator. A variable that only a gadget sets is 0 here, but not in the game.
"""

from __future__ import annotations

from contextlib import suppress

from cobkit.base.diagnostics import ERROR, INFO, WARNING
from cobkit.generated import opcodes
from cobkit.generated.callins import CALLINS
from cobkit.ir.call_graph import CallGraph, Procedure, callees_of
from cobkit.ir.def_use import reads, written
from cobkit.ir.flow_graph import BudgetExceeded
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Statement, Variable
from cobkit.loader import LoadedScript
from cobkit.sim.checks.weapon_drill import NOT_TESTED
from cobkit.vm.faults import Fault

_SILENT_WEAPON = "aim-never-ready"
_AT_ONE_STATEMENT = ("div-zero",)
_IN_A_WHOLE_SCRIPT = (_SILENT_WEAPON, NOT_TESTED, "builder-no-stance", "turret-swings-home")
_CALLIN_NAMES = frozenset(name for callin in CALLINS for name in callin.spellings())
_MOST_PASSES = 8


def review(faults: list[Fault], script: LoadedScript, executed: set[int]) -> list[Fault]:
    """Turns each fault that may come from an unknown value into a note that says so."""
    if any(fault.rule in (*_AT_ONE_STATEMENT, *_IN_A_WHOLE_SCRIPT) for fault in faults):
        # A script too tangled to analyse keeps its faults as they were seen.
        with suppress(BudgetExceeded):
            unknowns = UnknownValues(script, executed)
            return [unknowns.review(fault) for fault in faults]
    return faults


class UnknownValues:
    """This knows which variables may get their value from Lua, directly or from one another."""

    def __init__(self, script: LoadedScript, executed: set[int]) -> None:
        self._executed = executed
        self._script = script
        self._graph = graph = CallGraph(lift(script.cob, script.engine))
        self._sources: dict[tuple[Procedure | None, Variable], str] = {}
        """For each unknown variable, this says where its value comes from. A local goes with its script."""
        if not script.engine.lua_prefix:
            return
        played = {procedure for procedure in graph.procedures if procedure.function.start in executed}
        for root in graph.procedures:
            # The call-ins of other engines are left over from old scripts.
            if root not in played and not root.callers and (root.callin or root.name not in _CALLIN_NAMES):
                source = f"{root.name} sets, which only a gadget can call for this unit"
                for procedure in sorted(callees_of([root]) - played, key=lambda each: each.number):
                    self._add_stores(procedure, procedure.statements, source)
        for procedure in graph.procedures:
            if procedure in played and self._calls_lua(procedure):
                answers = [statement for statement in procedure.statements if statement.accesses_ports]
                self._add_stores(procedure, answers, f"{procedure.name} may get from Lua")
        self._spread()

    def review(self, fault: Fault) -> Fault:
        """Returns a fault as it should be reported."""
        procedure = self._graph.procedure_at(fault.position)
        if procedure is None or fault.rule not in (*_AT_ONE_STATEMENT, *_IN_A_WHOLE_SCRIPT):
            return fault
        positions = [fault.position, *(entry.position for entry in fault.backtrace)]
        involved = callees_of(filter(None, map(self._graph.procedure_at, positions)), starts=False)
        if fault.rule in _AT_ONE_STATEMENT or (fault.rule == _SILENT_WEAPON and fault.severity == ERROR):
            causes = [self._cause_at(position) for position in positions]
        else:
            ordered = sorted(involved, key=lambda each: each.number)
            causes = [self._cause_in(each, statement) for each in ordered for statement in each.statements]
        if cause := next(filter(None, causes), ""):
            return fault._replace(
                severity=INFO, rule=NOT_TESTED, message=f"{fault.message}; the game may differ, since {cause}"
            )
        # Only the note on a weapon that never fired is placed in a thread of its Aim.
        is_silent = fault.rule == NOT_TESTED and procedure.role == "aim" and fault.backtrace
        if is_silent and _always_refuses(procedure, self._executed):
            message = f"{fault.message}, although it turns a piece; end it with 'return 1'"
            return fault._replace(severity=WARNING, rule=_SILENT_WEAPON, message=message)
        return fault

    def _calls_lua(self, procedure: Procedure) -> bool:
        entered = self._graph.entered
        called = [entered.get(procedure.inline(index)[0]) for index in procedure.where(opcodes.CALL_SCRIPT)]
        return bool(procedure.where(opcodes.LUA_CALL)) or any(callee and callee.is_lua for callee in called)

    def _add_stores(self, procedure: Procedure, statements: list[Statement], source: str) -> None:
        for statement in statements:
            if variable := written(statement):
                self._sources.setdefault(_key(procedure, variable), source)

    def _spread(self) -> None:
        for _ in range(_MOST_PASSES if self._sources else 0):
            count = len(self._sources)
            for procedure in self._graph.procedures:
                for statement in procedure.statements:
                    for variable in sorted(reads(statement)) if written(statement) else ():
                        if source := self._sources.get(_key(procedure, variable)):
                            self._add_stores(procedure, [statement], source)
            if len(self._sources) == count:
                break

    def _cause_at(self, position: int) -> str:
        procedure = self._graph.procedure_at(position)
        if procedure is None:
            return ""
        inside = [statement for statement in procedure.statements if statement.position <= position < statement.end]
        return self._cause_in(procedure, inside[0]) if inside else ""

    def _cause_in(self, procedure: Procedure, statement: Statement) -> str:
        for variable in sorted(reads(statement)):
            if source := self._sources.get(_key(procedure, variable)):
                name = self._script.source_map.name_of(*variable, procedure.number)
                return f"'{name}' gets a value that {source}"
        return ""


def _key(procedure: Procedure, variable: Variable) -> tuple[Procedure | None, Variable]:
    return (procedure if variable[0] == "local" else None), variable


def _always_refuses(aim: Procedure, executed: set[int]) -> bool:
    """An Aim that aims nothing returns 0 on purpose, and one with code that never ran may have a way to return 1."""
    has_all_run = all(aim.statements[index].position in executed for index in aim.reached if 0 <= index < aim.end)
    return has_all_run and any(aim.statements[n].has_variables for n in aim.where_any([opcodes.TURN, opcodes.TURN_NOW]))
