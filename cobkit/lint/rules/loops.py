"""Loops that freeze the game."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.generated import opcodes
from cobkit.ir.kinds import Variable
from cobkit.lint.cases import cases, path
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph, below
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses

_MOST_LOOPS = 64
_FREEZES = "so the game freezes for every player"


def check(graph: Graph) -> Iterator[Finding]:
    for routine in graph.routines if graph.wants("loop-never-yields") else []:
        if routine.loops:
            yields = graph.yields(routine) | set(routine.where(opcodes.SIGNAL, opcodes.LUA_CALL))
            for loop in routine.loops[:_MOST_LOOPS]:
                if finding := _judge(graph, routine, loop, yields):
                    yield (
                        finding
                        if routine in graph.live or not graph.live
                        else finding._replace(severity=finding.severity or WARNING)
                    )


def _judge(graph: Graph, routine: Routine, loop: range, yields: set[int]) -> Finding | None:
    """A round that neither pauses nor changes what the tests read is repeated for ever."""
    if not _comes_round(routine, loop, yields):
        return None
    tests = [index for index in routine.where(opcodes.JUMP_IF_FALSE) if index in loop]
    # The loop's own test can end it, and so can any test if it has another way out.
    has_way_out = _has_other_way_out(routine, loop)
    leaving = [index for index in tests if len(routine.after(index)) > 1 and (has_way_out or index == loop.start)]
    place = routine.position(loop.start)
    if yields.isdisjoint(loop) and _changes(routine, loop, leaving).isdisjoint(loop):
        return Finding("loop-never-yields", place, f"this loop never pauses and nothing in it can end it, {_FREEZES}")
    stops = yields | _changes(routine, loop, tests) | {call.at for call in routine.calls if not call.is_start}
    for case in cases(graph, routine, tests, guesses=False) if _comes_round(routine, loop, stops) else ():
        steps = takewhile(lambda at: at is not None and at in loop and at not in stops, path(routine, loop.start, case))
        if loop.start in steps:
            message = f"for some values of its tests, a round of this loop neither pauses nor changes them, {_FREEZES}"
            # That several variables have these values at once is only a guess.
            return Finding("loop-never-yields", place, message, WARNING if len(case) <= 1 else INFO)
    return None


def _comes_round(routine: Routine, loop: range, stops: set[int]) -> bool:
    if loop.start in stops:
        return False
    routine.spend(2 * len(loop) + len(stops) // 8)
    ends = {
        *stops,
        loop.start,
        *[at for index in loop if index in routine.exits for at in routine.exits[index] if at not in loop],
    }
    return loop.start in routine.reach([at for at in routine.after(loop.start) if at in loop], ends)


def _has_other_way_out(routine: Routine, loop: range) -> bool:
    others = (index for index in loop if index != loop.start and index in routine.exits)
    return any(
        not routine.exits[i] or min(routine.exits[i]) < loop.start or max(routine.exits[i]) >= loop.stop for i in others
    )


def _changes(routine: Routine, loop: range, tests: list[int]) -> set[int]:
    """The statements that can give one of the tests another outcome."""
    routine.spend(4 * (len(loop) + sum([len(routine.statements[index].nodes) for index in tests])))
    read: set[Variable] = set().union(*[accesses(routine.statements[index])[0] for index in tests])
    changes = {index for variable in read for index in routine.stores.get(variable, ())}
    asked = [node for index in tests for node in routine.statements[index].nodes]
    changes |= {index for index in tests for node in routine.statements[index].nodes if node.opcode is opcodes.RAND}
    reads_ports = any(node.opcode.access for node in asked)
    if reads_ports:
        # A port with arguments may be an action, and one without may have been written.
        changes |= {
            index
            for index in loop
            if any(n.opcode in (opcodes.SET_VALUE, opcodes.GET) for n in routine.statements[index].nodes)
        }
        changes |= set(routine.where(opcodes.CALL_SCRIPT, opcodes.ATTACH_UNIT, opcodes.DROP_UNIT))
    for call in routine.calls:
        if (
            call.at in loop
            and not call.is_start
            and any(
                not read.isdisjoint(k for k in r.stores if k[0] == "static") for r in below([call.callee], starts=False)
            )
        ):
            changes.add(call.at)
    return changes
