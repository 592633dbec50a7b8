"""This check finds loops that freeze the game."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.generated import opcodes
from cobkit.ir.call_graph import CallGraph, Procedure, callees_of
from cobkit.ir.const_eval import Case
from cobkit.ir.def_use import reads, uses
from cobkit.ir.flow_graph import Loop
from cobkit.ir.nodes import Variable
from cobkit.ir.paths import cases, path
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

_MOST_LOOPS: Final = 64
_MAY_END_IT: Final = [opcodes.SIGNAL, opcodes.LUA_CALL]
_MAY_SET_PORTS: Final = [opcodes.SET_VALUE, opcodes.CALL_SCRIPT, opcodes.ATTACH_UNIT, opcodes.DROP_UNIT]
_FREEZES = "so the game freezes for every player"


@check("loop-never-yields")
def endless_loops(context: LintContext) -> Iterator[Finding]:
    """Finds loops with a round that neither pauses nor changes what their tests read."""
    graph = context.graph
    for procedure in graph.procedures:
        if not procedure.loops:
            continue
        # A signal can end the thread, and Lua can do anything.
        pauses = graph.yields(procedure)
        pauses.update(procedure.where_any(_MAY_END_IT))
        for loop in procedure.loops[:_MOST_LOOPS]:
            if _comes_round(procedure, loop, pauses) and (finding := _judge(graph, procedure, loop, pauses)):
                yield finding


def _judge(graph: CallGraph, procedure: Procedure, loop: Loop, pauses: set[int]) -> Finding | None:
    place = procedure.position(loop.start)
    tests = [index for index in procedure.tests if index in loop]
    # The loop's own test can end it, and so can any test if it has another way out.
    has_way_out = _has_other_way_out(procedure, loop)
    leaving = [index for index in tests if len(procedure.after(index)) > 1 and (has_way_out or index == loop.start)]
    if not _has_any(loop, pauses) and not _has_any(loop, _changes(procedure, loop, leaving)):
        is_run = procedure in graph.live or not graph.live
        message = f"this loop never pauses and nothing in it can end it, {_FREEZES}"
        return Finding(place, message, "" if is_run else WARNING)
    stops = pauses | _changes(procedure, loop, tests) | {call.at for call in procedure.calls if not call.is_start}
    if _comes_round(procedure, loop, stops):
        for case in cases(graph, procedure, tests, guesses=False):
            if _comes_round_for(case, procedure, loop, stops):
                message = (
                    f"for some values of its tests, a round of this loop neither pauses nor changes them, {_FREEZES}"
                )
                # It is only a guess that several variables have these values at once.
                return Finding(place, message, WARNING if len(case) <= 1 else INFO)
    return None


def _has_any(loop: Loop, statements: set[int]) -> bool:
    return any(index in loop for index in statements)


def _comes_round(procedure: Procedure, loop: Loop, stops: set[int]) -> bool:
    """Tells whether some path leads round the loop and passes none of the stops."""
    if loop.start in stops:
        return False
    procedure.spend(len(stops) >> 3)
    inside = [at for at in procedure.after(loop.start) if at in loop]
    return loop.start in procedure.reach(inside, stops, loop)


def _comes_round_for(case: Case, procedure: Procedure, loop: Loop, stops: set[int]) -> bool:
    for index in path(procedure, loop.start, case):
        if index == loop.start:
            return True
        if index is None or index not in loop or index in stops:
            break
    return False


def _has_other_way_out(procedure: Procedure, loop: Loop) -> bool:
    for index in range(loop.start + 1, loop.stop):
        exits = procedure.fork(index)
        if exits is not None and (not exits or any(at not in loop for at in exits)):
            return True
    return False


def _changes(procedure: Procedure, loop: Loop, tests: list[int]) -> set[int]:
    """Returns the statements that can give one of the tests another outcome."""
    statements = procedure.statements
    procedure.spend((statements[loop.stop - 1].end - statements[loop.start].position) >> 1)
    tested: set[Variable] = set()
    for index in tests:
        tested.update(reads(statements[index]))
    changes = {index for variable in tested for index in procedure.stores_of(variable)}
    changes.update([index for index in tests if uses(statements[index], opcodes.RAND)])
    if any(statements[index].accesses_ports for index in tests):
        # A port with arguments may be an action, and one without may have been written.
        for index in range(loop.start, loop.stop):
            if statements[index].accesses_ports and uses(statements[index], opcodes.GET):
                changes.add(index)
        changes.update(procedure.where_any(_MAY_SET_PORTS))
    statics = {variable for variable in tested if variable[0] == "static"}
    for call in procedure.calls:
        if statics and call.at in loop and not call.is_start:
            if any(not statics.isdisjoint(callee.stores) for callee in callees_of([call.callee], starts=False)):
                changes.add(call.at)
    return changes
