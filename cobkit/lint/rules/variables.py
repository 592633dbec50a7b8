"""Pieces, variables and arguments: unused, unset, or passed wrongly."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO
from cobkit.base.memo import memoize
from cobkit.decompiler.names import parameters_of, variable_kinds
from cobkit.generated import opcodes
from cobkit.ir.kinds import STORES, Variable
from cobkit.ir.shapes import Shape
from cobkit.lint.finding import NAME, Finding
from cobkit.lint.graph import Graph
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses
from cobkit.loader import Unit


def check(graph: Graph, unit: Unit) -> Iterator[Finding]:
    used = {reference for body in graph.bodies for reference in body.references}
    named = unit.pieces_named()
    pieces = len(graph.cob.piece_names) if graph.wants("unused-piece") else 0
    unused = [n for n in range(pieces) if ("piece", n) not in used and not (named and n in named)]
    as_values = _pieces_as_values(graph, named is not None) if unused else set()
    for number in unused:
        if number not in as_values:
            yield Finding("unused-piece", ("piece", number, 0), f"the piece '{NAME}' is never used")
    for number in range(graph.cob.static_count):
        if ("static", number) not in used:
            yield Finding("unused-static", ("static", number, 0), f"the static '{NAME}' is never used")
        elif ("static", number) not in graph.written:
            yield Finding(
                "static-never-set",
                ("static", number, 0),
                f"the static '{NAME}' is read but never set, so it is always 0",
            )
    for routine in graph.routines:
        if opcodes.STACK_ALLOC.name in routine.by_opcode and not routine.is_lua:
            yield from _locals(graph, unit, routine)
    if graph.wants("arg-count", "start-arg-order"):
        yield from _arguments(graph, unit)


def _pieces_as_values(graph: Graph, has_source: bool) -> set[int]:
    """Besides those that a source names. In a binary, any number that can end up as a piece counts."""
    engine, pieces = graph.engine.name, len(graph.cob.piece_names)
    kinds = variable_kinds(graph.bodies, parameters_of(graph.cob, graph.bodies, engine), engine, pieces)
    numbers: set[int] = set()
    first_reached = pieces
    for routine in graph.routines:
        for statement in routine.body.distinct:
            if not _may_carry_pieces(statement.shape):
                continue
            read, stored = accesses(statement)
            is_answer = stored and kinds.get((routine.body.start, stored)) == "piece"
            if is_answer or not has_source:
                literals = [statement.words[n.offset + 1] for n in statement.shape.nodes if n.literal is not None]
                numbers.update(literals)
                if is_answer and literals and read:
                    # `piecenum = flare1 + barrel` reaches the pieces that follow.
                    first_reached = min(first_reached, max(min(literals), 0))
    return numbers | set(range(first_reached, pieces))


@memoize
def _may_carry_pieces(shape: Shape) -> bool:
    if not shape.nodes:
        return False
    last = shape.nodes[-1].opcode
    passes_on = last.name in STORES or "count" in last.inline or last is opcodes.ATTACH_UNIT or last.flow == "return"
    return passes_on or any(node.opcode is opcodes.GET for node in shape.nodes)


def _given(unit: Unit, routine: Routine) -> int:
    """How many of its first locals arrive with a value, or are meant to."""
    passed = [call.arguments for call in routine.callers]
    declared = unit.parameter_count(routine.number)
    if declared is None and not routine.callin and not routine.callers:
        declared = routine.slots
    return max(declared or 0, len(routine.callin.parameters) if routine.callin else 0, *passed, 0)


def _locals(graph: Graph, unit: Unit, routine: Routine) -> Iterator[Finding]:
    used = routine.body.references
    # The engine fills the first few locals of a call-in that has any arguments.
    padded = graph.semantics.callin_locals if routine.callin and routine.callin.parameters else 0
    for slot in range(_given(unit, routine), min(routine.slots, 256)):
        if ("local", slot) not in used:
            yield Finding("unused-local", ("local", slot, routine.number), f"the variable '{NAME}' is never used")
        elif graph.semantics.stale_locals and slot >= padded and (reads := _early_reads(routine, ("local", slot))):
            name = unit.declaration("local", slot, routine.number)[0]
            is_certain = all(index >= reads[0] for index in routine.stores.get(("local", slot), ()))
            when = "is read before it is set" if is_certain else "is read here, and some path has not set it"
            message = f"'{name}' {when}; on {graph.engine.title} it holds what an earlier thread left"
            yield Finding("uninitialized-local", routine.position(reads[0]), message, "" if is_certain else INFO)


def _early_reads(routine: Routine, variable: Variable) -> list[int]:
    unset = routine.reach([0], set(routine.stores.get(variable, ())))
    return sorted(i for i in unset if 0 <= i < routine.end and variable in accesses(routine.statements[i])[0])


def _needed(unit: Unit, routine: Routine, known: dict[Routine, int]) -> int:
    """How many arguments it reads."""
    if routine not in known:
        declared = unit.parameter_count(routine.number)
        count = max(call.arguments for call in routine.callers) if declared is None else declared
        slots = range(min(count, routine.slots, 64))
        known[routine] = max([slot + 1 for slot in slots if _early_reads(routine, ("local", slot))], default=0)
    return known[routine]


def _arguments(graph: Graph, unit: Unit) -> Iterator[Finding]:
    needed: dict[Routine, int] = {}
    for call in [call for routine in graph.routines for call in routine.calls]:
        callee, place = call.callee, call.caller.position(call.at)
        declared = unit.parameter_count(callee.number)
        room = callee.slots if declared is None else declared
        if call.arguments > room:
            # Without a slot to land in, a surplus value does no harm.
            is_harmless = callee.slots <= room or not _early_reads(callee, ("local", room))
            message = (
                f"'{callee.name}' takes {room} of these {call.arguments} arguments; the rest land in its variables"
            )
            yield Finding("arg-count", place, message, INFO if is_harmless else "")
        elif call.arguments < room and call.arguments < (count := _needed(unit, callee, needed)):
            # Decompilers declare variables as parameters; one that starts at 0 and is then set works as meant.
            is_variable = ("local", count - 1) in callee.stores and not graph.semantics.stale_locals
            message = f"'{callee.name}' reads argument {count}, and this passes {call.arguments}"
            yield Finding("arg-count", place, message, INFO if is_variable else "")
        if call.is_start and call.arguments > 1 and graph.semantics.start_reverses:
            values = [(node.opcode, node.inline, node.arguments) for node in call.caller.node(call.at).arguments]
            if values != values[::-1]:
                message = f"{graph.engine.title} hands these arguments to '{callee.name}' in reverse order"
                yield Finding("start-arg-order", place, message)
