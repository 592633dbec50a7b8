"""Calls, thread slots, and scripts that run on into others."""

# native: lint

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from cobkit.base.diagnostics import INFO
from cobkit.generated.opcodes import JUMP_IF_FALSE
from cobkit.ir.validate import duplicate_message
from cobkit.lint.cases import MOST_CASES, cases, path
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph, above, below
from cobkit.lint.routines import Routine

_MOST_SEARCHED = 200


def check(graph: Graph) -> Iterator[Finding]:
    yield from _duplicates(graph)
    if graph.wants("falls-off-end"):
        yield from _endings(graph)
    if graph.wants("recursive-call"):
        yield from _recursion(graph)
    if graph.engine.threads and graph.wants("too-many-threads"):
        yield from _slots(graph)


def _duplicates(graph: Graph) -> Iterator[Finding]:
    seen = set()
    for number, name in enumerate(graph.cob.script_names):
        if name and name in seen:
            yield Finding("duplicate-function", ("script", number, 0), duplicate_message(name, graph.engine))
        seen.add(name)


def _endings(graph: Graph) -> Iterator[Finding]:
    names = graph.cob.script_names
    for routine, following in zip(graph.routines, [*graph.routines[1:], None]):
        if routine.statements and routine.end in routine.reached and not routine.is_lua:
            yield _run_on(graph, routine, following if following and following.statements else None)
        for script in routine.body.scripts[:-1] if routine.statements else routine.body.scripts:
            is_run = names[script] in graph.callins or (
                script in graph.called and not graph.semantics.skips_empty_scripts
            )
            if is_run and not (routine.statements and routine.is_idle):
                target = f"'{routine.name}'" if routine.statements else "whatever follows the code"
                severity = INFO if routine.statements and not routine.acts else ""
                yield Finding(
                    "falls-off-end", ("script", script, 0), f"it has no code, so {target} runs in its place", severity
                )


def _run_on(graph: Graph, routine: Routine, following: Routine | None) -> Finding:
    is_data = routine.body.code_end < routine.body.end
    target = "data that is no code" if is_data else f"'{following.name}'" if following else "whatever follows the code"
    last = max(index for index in routine.reached if 0 <= index < routine.end and routine.end in routine.after(index))
    message = f"a path from here has no return, and runs on into {target}"
    tried = list(cases(graph, routine, routine.where(JUMP_IF_FALSE), guesses=True))
    is_covered = len(tried) < MOST_CASES and not any({None, routine.end} & set(path(routine, 0, c)) for c in tried)
    if is_covered:
        message += "; for now, the tests cover every value"
    # One more value, and the unit blows itself up.
    is_grave = following is not None and following.role == "killed" and not is_data
    is_harmless = (is_covered and not is_grave) or (following is not None and following.is_idle and not is_data)
    return Finding("falls-off-end", routine.position(last), message, INFO if is_harmless else "")


def _recursion(graph: Graph) -> Iterator[Finding]:
    callers = [routine for routine in graph.routines if routine.calls and routine.callers]
    is_nested = any(not call.is_start and call.callee.calls for routine in callers for call in routine.calls)
    if is_nested and _callees_first(graph, starts=False) is None:
        for routine in callers[:_MOST_SEARCHED]:
            cycle = above([routine], starts=False)
            if call := next((c for c in routine.calls if not c.is_start and c.callee in cycle), None):
                way = "calls itself" if call.callee is routine else f"is called again through '{call.callee.name}'"
                yield Finding("recursive-call", routine.position(call.at), f"'{routine.name}' {way}")


def _callees_first(graph: Graph, starts: bool) -> list[Routine] | None:
    """None if there is a cycle."""
    edges = {r: [call.callee for call in r.calls if starts or not call.is_start] for r in graph.routines if r.calls}
    try:
        return list(TopologicalSorter(edges).static_order())
    except CycleError:
        return None


def _slots(graph: Graph) -> Iterator[Finding]:
    limit, title = graph.engine.threads, graph.engine.title
    depths: dict[Routine, int] = {}
    for routine in _callees_first(graph, starts=False) or ():
        depths[routine] = 1 + max([depths[call.callee] for call in routine.calls if not call.is_start], default=0)
        if depths[routine] > limit and routine.callin:
            message = f"its calls nest {depths[routine]} deep; each takes one of the {limit} threads that {title} gives"
            yield Finding("too-many-threads", routine.declaration, message)
    for routine in graph.routines:
        running, previous = 1, -1
        breaks = sorted({*routine.exits, *graph.yields(routine)}) if len(routine.calls) >= limit else None
        for call in routine.calls if breaks is not None and routine in graph.live else ():
            running = call.is_start + (1 if bisect(breaks or (), previous) < bisect(breaks or (), call.at) else running)
            previous = call.at
            if running > limit:
                message = f"this would be thread {running} at once, and {title} gives a unit {limit}: it is not started"
                yield Finding("too-many-threads", routine.position(call.at), message)
                break
    for create in graph.playing("create"):
        starts = [c for r in below([create]) for c in r.calls if c.is_start and c.at in r.unconditional]
        lasting = sum(not call.callee.can_end for call in starts) + (not create.can_end)
        if lasting >= limit:
            message = (
                f"it leaves {lasting} threads running for good, and {title} gives a unit {limit}: call-ins are dropped"
            )
            yield Finding("too-many-threads", create.declaration, message)
