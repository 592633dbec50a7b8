"""Animations, and the waits for them."""

from __future__ import annotations

from collections.abc import Iterator

from cobkit.cob.instructions import AXES
from cobkit.generated import opcodes
from cobkit.lint.finding import Finding
from cobkit.lint.graph import PAUSES, Graph, Routine, above, below

Motion = tuple[str, tuple[int, ...]]
"""(move, turn, spin or scale; the piece and its axis)"""

_STARTS = [opcode for opcode in opcodes.OPCODES.values() if opcode.starts]
_WITH_TARGETS = [opcode for opcode in _STARTS if [name for name, _ in opcode.pops] == ["speed", "target"]]
_WAITS = [opcode for opcode in PAUSES if opcode.waits != "time"]
_ANIMATIONS = [opcode for opcode in opcodes.OPCODES.values() if opcode.signed]


def check(graph: Graph) -> Iterator[Finding]:
    for routine in graph.routines:
        statements = routine.statements
        for index in routine.where(*_ANIMATIONS):
            statement = statements[index]
            if index and statement is statements[index - 1] and routine.position(index) not in routine.body.targets:
                if not any(node.opcode is opcodes.RAND or node.opcode.access for node in statement.nodes):
                    yield Finding(
                        "duplicate-animation", routine.position(index), "this repeats the statement before it"
                    )
            if (
                statement.words[:2] == _PUSH_ZERO
                and routine.node(index).opcode in _WITH_TARGETS
                and routine.operand(index) == 0
            ):
                yield from _stalled(graph, routine, index)
    yield from _idle_waits(graph)


_PUSH_ZERO = (opcodes.PUSH_CONST.word, 0)


def _motion(routine: Routine, index: int) -> Motion:
    node = routine.node(index)
    return node.opcode.starts or node.opcode.waits, node.inline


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


def _idle_waits(graph: Graph) -> Iterator[Finding]:
    waiters = [routine for routine in graph.routines if routine.where(*_WAITS)]
    if not waiters:
        return
    # Where a turn and a spin share one step, a wait for a turn also waits for a spin to stop.
    spin = "turn" if graph.semantics.motion == "stepped" else "spin"
    started = {
        routine: {
            (spin if node.opcode.starts == "spin" else node.opcode.starts, node.inline)
            for statement in routine.body.distinct
            for node in statement.nodes[-1:]
            if node.opcode.starts
        }
        for routine in graph.routines
    }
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
