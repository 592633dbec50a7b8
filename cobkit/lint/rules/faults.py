"""What the engine faults on, as the compiler's checks find it, graded by the harm that it does."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.generated.opcodes import POP_STACK
from cobkit.ir.validate import find_faults
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph, above
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses


def check(graph: Graph) -> Iterator[Finding]:
    for rule, position, message, _ in find_faults(graph.cob, graph.engine):
        routine = graph.routine_at(position)
        index = routine.body.index_at.get(position) if routine else None
        is_stray_pop = routine and index is not None and routine.statements[index].words == (POP_STACK.word,)
        is_harmless = routine and index is not None and is_stray_pop and not _loses_a_variable(graph, routine, index)
        yield Finding(rule, position, message, INFO if is_harmless else "")


def _loses_a_variable(graph: Graph, routine: Routine, index: int) -> bool:
    """Where calls share one stack that cannot underflow, a surplus pop matters only if a variable is read later."""
    if graph.has_thread_slots:
        return True
    if not routine.slots:
        return any(caller.slots and _reads_locals(caller, 0) for caller in above([routine], starts=False))
    return _reads_locals(routine, index)


def _reads_locals(routine: Routine, start: int) -> bool:
    """The pop removes the last slot; a loop removes the others too."""
    last = routine.slots - 1
    is_repeated = routine.is_in_loop(start)
    later = [routine.statements[index] for index in routine.reach([start]) if 0 <= index < routine.end]
    return any(kind == "local" and (is_repeated or slot >= last) for s in later for kind, slot in accesses(s)[0])
