"""Animations, and the waits for them."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.cob.instructions import AXES
from cobkit.generated import opcodes
from cobkit.ir.statements import Statement
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph, above, below
from cobkit.lint.routines import PAUSES, Routine
from cobkit.lint.values import operands

Motion = tuple[str, tuple[int, ...]]
"""(move, turn, spin or scale; the piece and its axis)"""

_STARTS = [opcode for opcode in opcodes.OPCODES.values() if opcode.starts]
_WITH_TARGETS = {o.name for o in _STARTS if o.signed and [name for name, _ in o.pops] == ["speed", "target"]}
_WAITS = [opcode for opcode in PAUSES if opcode.waits != "time"]
_ANIMATIONS = {opcode.name for opcode in opcodes.OPCODES.values() if opcode.signed}
_PUSH_ZERO = (opcodes.PUSH_CONST.word, 0)


def check(graph: Graph) -> Iterator[Finding]:
    if graph.wants("duplicate-animation", "speed-zero", "wait-never-ends"):
        yield from _repeats_and_stalls(graph)
    if graph.wants("wait-for-nothing"):
        yield from _idle_waits(graph)


def _repeats_and_stalls(graph: Graph) -> Iterator[Finding]:
    stalled = {s for s in graph.distinct if s.shape.opcode_name in _WITH_TARGETS and _has_no_speed(s)}
    for routine in graph.routines:
        previous = None
        for index, statement in enumerate(routine.statements):
            if statement is previous and _is_needless_repeat(routine, index):
                yield Finding("duplicate-animation", routine.position(index), "this repeats the statement before it")
            if statement in stalled and index in routine.reached:
                yield from _stalled(graph, routine, index)
            previous = statement


def _is_needless_repeat(routine: Routine, index: int) -> bool:
    shape = routine.statements[index].shape
    if shape.opcode_name not in _ANIMATIONS or index not in routine.reached:
        return False
    varies = shape.accesses_ports or any(node.opcode is opcodes.RAND for node in shape.nodes)
    return not varies and routine.position(index) not in routine.body.targets


def _has_no_speed(statement: Statement) -> bool:
    return statement.words[:2] == _PUSH_ZERO and operands(statement)[:1] == [0]


def _motion(routine: Routine, index: int) -> Motion:
    opcode = routine.opcode(index)
    return opcode.starts or opcode.waits, routine.inline(index)


def _describe(graph: Graph, motion: Motion) -> str:
    piece, *axis = motion[1]
    name = graph.cob.piece_names[piece] if 0 <= piece < len(graph.cob.piece_names) else piece
    return f"'{name}'" + "".join(f" on the {AXES[n]}" for n in axis if 0 <= n < len(AXES))


def _stalled(graph: Graph, routine: Routine, index: int) -> Iterator[Finding]:
    motion = _motion(routine, index)
    yield Finding("speed-zero", routine.position(index), f"at speed 0, {_describe(graph, motion)} stays where it is")
    waits = [at for at in routine.where(*_WAITS) if _motion(routine, at) == motion]
    if waits and graph.semantics.motion == "smooth":
        again = {at for at in routine.where(*_STARTS) if _motion(routine, at)[1] == motion[1]}
        for wait in sorted(routine.reach([index + 1], again).intersection(waits))[:1]:
            message = (
                f"{_describe(graph, motion)} was given speed 0, so unless it is already there, this waits for ever"
            )
            yield Finding("wait-never-ends", routine.position(wait), message)


def _started_by(routine: Routine, spin: str) -> set[Motion]:
    started = set()
    for statement in routine.body.distinct:
        if statement.shape.nodes and (kind := statement.shape.nodes[-1].opcode.starts):
            started.add((spin if kind == "spin" else kind, statement.inline))
    return started


def _idle_waits(graph: Graph) -> Iterator[Finding]:
    waiters = [routine for routine in graph.routines if routine.pauses and routine.where(*_WAITS)]
    # Where a turn and a spin share one step, a wait for a turn also waits for a spin to stop.
    spin = "turn" if graph.semantics.motion == "stepped" else "spin"
    started = {routine: _started_by(routine, spin) for routine in waiters}
    waiters = [r for r in waiters if any(_motion(r, index) not in started[r] for index in r.where(*_WAITS))]
    if not waiters:
        return
    started.update({routine: _started_by(routine, spin) for routine in graph.routines if routine not in started})
    anywhere = set[Motion]().union(*started.values())
    for routine in waiters:
        waits = {index: _motion(routine, index) for index in routine.where(*_WAITS)}
        unawaited: dict[int, list[Motion]] = {}
        for begun in sorted(started[routine] - set(waits.values())):
            unawaited.setdefault(begun[1][0], []).append(begun)
        for index, motion in waits.items():
            if motion in started[routine]:
                continue
            rivals = unawaited.get(motion[1][0])
            if motion in anywhere and (
                not rivals or any(motion in started[r] for r in below([routine]) | above([routine]))
            ):
                continue
            kind, subject = motion[0], _describe(graph, motion)
            message = f"no script starts a {kind} of {subject}, so this wait ends at once"
            if ("spin", motion[1]) in anywhere and kind == "turn":
                message = f"{subject} spins, and a spin is no turn, so this wait ends at once"
            elif rivals:
                other = f"a {rivals[0][0]} of {_describe(graph, rivals[0])}"
                message = f"this waits for a {kind} of {subject}, but the script starts {other}"
            yield Finding("wait-for-nothing", routine.position(index), message)
