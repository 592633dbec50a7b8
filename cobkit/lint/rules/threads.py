"""These checks look at calls, thread slots, and scripts that run on into others."""

# native: lint

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.generated.opcodes import STACK_ALLOC
from cobkit.ir.call_graph import CallGraph, Procedure, callees_of, callers_of
from cobkit.ir.const_eval import Case
from cobkit.ir.def_use import reads
from cobkit.ir.paths import MOST_CASES, cases, path
from cobkit.ir.validate import duplicate_message
from cobkit.lint.context import LintContext
from cobkit.lint.provenance import static_values
from cobkit.lint.registry import Declared, Finding, check, header_of

_MOST_SEARCHED = 200
_AFTER_THE_CODE = "whatever follows the code"


@check("duplicate-function")
def repeated_names(context: LintContext) -> Iterator[Finding]:
    """Finds each script that has the name of an earlier one."""
    if len(context.graph.named) == len(context.graph.names):
        return
    seen = set()
    for number, name in enumerate(context.graph.names):
        if name and name in seen:
            yield Finding(Declared("script", number), duplicate_message(name, context.engine))
        seen.add(name)


@check("falls-off-end")
def missing_returns(context: LintContext) -> Iterator[Finding]:
    """Finds scripts with a path that has no return."""
    procedures = context.procedures
    for rank, procedure in enumerate(procedures, 1):
        if procedure.statements and procedure.end in procedure.reached and not procedure.is_lua:
            yield _run_on(context.graph, procedure, procedures[rank] if rank < len(procedures) else None)


def _run_on(graph: CallGraph, procedure: Procedure, following: Procedure | None) -> Finding:
    target, is_idle = _AFTER_THE_CODE, False
    if procedure.function.code_end < procedure.function.end:
        target = "data that is no code"
    elif following and following.statements:
        target, is_idle = f"'{following.name}'", following.is_idle
    last = next(at for at in range(procedure.end - 1, -1, -1) if at in procedure.reached and _runs_off(procedure, at))
    message = f"a path from here has no return, and runs on into {target}"
    tried = _cases(graph, procedure)
    is_covered = len(tried) < MOST_CASES and all({None, procedure.end}.isdisjoint(path(procedure, 0, c)) for c in tried)
    if is_covered:
        message += "; for now, the tests cover every value"
    return Finding(procedure.position(last), message, INFO if is_idle or is_covered else "")


def _runs_off(procedure: Procedure, index: int) -> bool:
    return procedure.end in procedure.after(index)


def _cases(graph: CallGraph, procedure: Procedure) -> list[Case]:
    """Returns values for what a script tests. Those of a single counter are worked out, and others are guessed."""
    tests = [procedure.statements[index] for index in procedure.tests]
    tested = {variable for test in tests for variable in reads(test)}
    if len(tested) == 1 and not any(test.accesses_ports for test in tests):
        (variable,) = tested
        if variable[0] == "static" and (values := static_values(graph, variable)):
            return [{variable: value} for value in values]
    return list(cases(graph, procedure, procedure.tests, guesses=True))


@check("falls-off-end")
def scripts_without_code(context: LintContext) -> Iterator[Finding]:
    """Finds scripts that are run although they have no code of their own."""
    graph = context.graph
    for script, entered in graph.entered.items():
        if entered.statements and (script == entered.number or entered.is_idle):
            continue
        is_called = script in graph.called and not graph.semantics.skips_empty_scripts
        if is_called or graph.cob.scripts[script].name in graph.callins:
            target = f"'{entered.name}'" if entered.statements else _AFTER_THE_CODE
            severity = INFO if entered.statements and not entered.acts else ""
            yield Finding(Declared("script", script), f"it has no code, so {target} runs in its place", severity)


@check("stack-overflow")
def variables_in_loops(context: LintContext) -> Iterator[Finding]:
    """Finds code that reserves a variable's slot again on each round of a loop."""
    for procedure in context.procedures:
        for index in procedure.where(STACK_ALLOC) if procedure.loops else []:
            if procedure.is_in_loop(index) and index in procedure.reach([index + 1]):
                message = (
                    "this takes one more stack slot on each round of its loop; declare the variable before the loop"
                )
                is_endless = not procedure.can_end
                yield Finding(
                    procedure.position(index),
                    message,
                    "" if context.engine.stack_limit else WARNING if is_endless else INFO,
                )
                break


@check("recursive-call")
def recursive_calls(context: LintContext) -> Iterator[Finding]:
    """Finds, in each script on a cycle of calls, the first call that leads round."""
    if _callees_first(context.graph) is not None:
        return
    suspects = [procedure for procedure in context.procedures if procedure.calls and procedure.callers]
    for procedure in suspects[:_MOST_SEARCHED]:
        callers = callers_of([procedure], starts=False)
        for call in procedure.calls:
            if not call.is_start and call.callee in callers:
                way = "calls itself" if call.callee is procedure else f"is called again through '{call.callee.name}'"
                yield Finding(procedure.position(call.at), f"'{procedure.name}' {way}")
                break


def _callees_first(graph: CallGraph) -> list[Procedure] | None:
    """Returns the scripts in an order that has each after its callees, or None if the calls form a cycle."""
    # Old compilers know a script only from its definition on, so nearly every file is in this order.
    if all(c.is_start or c.callee.function.start < p.function.start for p in graph.procedures for c in p.calls):
        return graph.procedures
    from graphlib import CycleError, TopologicalSorter

    edges = {p: callees for p in graph.procedures if (callees := [c.callee for c in p.calls if not c.is_start])}
    try:
        return list(TopologicalSorter(edges).static_order())
    except CycleError:
        return None


@check("too-many-threads")
def deep_calls(context: LintContext) -> Iterator[Finding]:
    """Finds call-ins whose nested calls need more threads than a unit has."""
    limit, title = context.engine.threads, context.engine.title
    depths: dict[Procedure, int] = {}
    for procedure in _callees_first(context.graph) or ():
        depth = 1 + max([depths[call.callee] for call in procedure.calls if not call.is_start], default=0)
        depths[procedure] = depth
        if depth > limit and procedure.callin:
            message = f"its calls nest {depth} deep; each takes one of the {limit} threads that {title} gives"
            yield Finding(header_of(procedure), message)


@check("too-many-threads")
def bursts_of_starts(context: LintContext) -> Iterator[Finding]:
    """Finds more starts in a row, with no pause or jump between them, than a unit has threads."""
    graph, limit, title = context.graph, context.engine.threads, context.engine.title
    for procedure in graph.procedures:
        if len(procedure.calls) < limit or procedure not in graph.live:
            continue
        breaks = sorted({*procedure.exits, *graph.yields(procedure)})
        running, stretch = 1, 0
        for call in procedure.calls:
            if bisect(breaks, call.at) != stretch:
                running, stretch = 1, bisect(breaks, call.at)
            running += call.is_start
            if running > limit:
                message = f"this would be thread {running} at once, and {title} gives a unit {limit}: it is not started"
                yield Finding(procedure.position(call.at), message)
                break


@check("too-many-threads")
def lasting_threads(context: LintContext) -> Iterator[Finding]:
    """Finds a Create that leaves no thread free for the call-ins."""
    limit, title = context.engine.threads, context.engine.title
    for create in context.graph.playing("create"):
        started = [c.callee for p in callees_of([create]) for c in p.calls if c.is_start and c.at in p.unconditional]
        lasting = len([procedure for procedure in [create, *started] if not procedure.can_end])
        if lasting >= limit:
            message = (
                f"it leaves {lasting} threads running for good, and {title} gives a unit {limit}: call-ins are dropped"
            )
            yield Finding(header_of(create), message)
