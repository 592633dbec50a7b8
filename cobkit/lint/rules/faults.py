"""These checks find damage and code that an engine faults on, and grade each by the harm that it does."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING, Span
from cobkit.cob.layout import USUAL_LAYOUT, USUAL_PARTS
from cobkit.generated.opcodes import POP_STACK
from cobkit.generated.rules import RULES
from cobkit.ir.call_graph import CallGraph, Procedure, callers_of
from cobkit.ir.def_use import reads
from cobkit.ir.validate import validate
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check


@check(*[rule.name for rule in RULES.values() if "validator" in rule.found_by])
def engine_faults(context: LintContext) -> Iterator[Finding]:
    """Reports what the validator of the IR finds."""
    for fault in validate(context.graph.module):
        yield Finding(fault.position, fault.message, _lower_severity(context.graph, fault.position), rule=fault.rule)


def _lower_severity(graph: CallGraph, position: int) -> str:
    """Where calls share one stack that cannot underflow, an extra pop matters only if a variable is read later."""
    procedure = graph.procedure_at(position)
    if procedure is None or graph.has_thread_slots:
        return ""
    index = procedure.function.index_of(position)
    if index < 0 or procedure.statements[index].words != (POP_STACK.word,):
        return ""
    if procedure.slots:
        is_read = _reads_lost_local(procedure, index)
    else:
        is_read = any(caller.slots and _reads_lost_local(caller, 0) for caller in callers_of([procedure], starts=False))
    if is_read:
        return ""
    # The engine reads a call-in's arguments back if it ends at once, and logs an error for each that is gone.
    arguments = len(procedure.callin.parameters) if procedure.callin else 0
    return WARNING if arguments >= max(procedure.slots, 1) and not procedure.pauses else INFO


def _reads_lost_local(procedure: Procedure, start: int) -> bool:
    """One pop removes the last slot, and a pop in a loop removes them all."""
    first_lost = 0 if procedure.is_in_loop(start) else procedure.slots - 1
    reached = procedure.reach([start])
    later = [procedure.statements[at] for at in range(procedure.end) if at in reached]
    return any(kind == "local" and slot >= first_lost for statement in later for kind, slot in reads(statement))


@check("malformed-cob")
def odd_layout(context: LintContext) -> Iterator[Finding]:
    """Finds what is wrong with the tables of a file that could still be read."""
    cob = context.script.cob
    size = len(cob.code) // 4
    if cob.layout == USUAL_LAYOUT and all(script.entry <= size for script in cob.scripts):
        return
    place = Span(context.script.path)
    if cob.layout.length_error:
        yield Finding(place, "its header gives the wrong length for its code", WARNING)
    if cob.layout.pointers:
        yield Finding(place, "a name overlaps another part of it, or lacks its end", WARNING)
    if [part for part in cob.layout.parts if not isinstance(part, bytes)] != list(USUAL_PARTS):
        yield Finding(place, "its parts are out of their usual order", WARNING)
    for script in cob.scripts:
        if script.entry > size:
            yield Finding(place, f"the script '{script.name}' starts outside the code")
