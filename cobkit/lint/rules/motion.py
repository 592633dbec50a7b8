"""These checks look at animations, and at the waits for them."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from cobkit.base.diagnostics import INFO, Fix
from cobkit.base.light_typing import Final
from cobkit.cob.instructions import AXES
from cobkit.generated import opcodes
from cobkit.ir.call_graph import Procedure, callees_of, callers_of
from cobkit.ir.def_use import uses
from cobkit.ir.nodes import Statement
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import FixSite, remove_repeat
from cobkit.lint.registry import Finding, check

Motion = tuple[str, tuple[int, ...]]
"""A motion is `move`, `turn`, `spin` or `scale`, with the piece and its axis."""

_PREPOSITIONS = {"move": "along", "turn": "around"}
_STARTS: Final = [opcode for opcode in opcodes.OPCODES.values() if opcode.starts]
_WITH_TARGETS: Final = {o.name for o in _STARTS if o.signed and [name for name, _ in o.pops] == ["speed", "target"]}


@check("duplicate-animation")
def repeated_animations(context: LintContext) -> Iterator[Finding]:
    """Finds an animation that does just what the statement before it did."""
    for procedure in context.procedures:
        for index in procedure.animations:
            statement = procedure.statements[index]
            if index > 0 and _read_the_same(statement, procedure.statements[index - 1]):
                varies = statement.accesses_ports or uses(statement, opcodes.RAND)
                if not varies and statement.position not in procedure.function.targets:
                    yield Finding(statement.position, "this repeats the statement before it", fix=remove_repeat)


def _read_the_same(one: Statement, other: Statement) -> bool:
    """Compares from the end, where the piece and the axis stand."""
    size, code = one.end - one.position, one.code
    if size != other.end - other.position:
        return False
    return all(code[one.end - back] == code[other.end - back] for back in range(1, size + 1))


@check("speed-zero")
def stalled_animations(context: LintContext) -> Iterator[Finding]:
    """Finds moves and turns at speed 0."""
    for procedure, index in _stalled(context):
        subject = _describe(context, _motion(procedure, index))
        yield Finding(procedure.position(index), f"at speed 0, {subject} stays where it is")


@check("wait-never-ends")
def endless_waits(context: LintContext) -> Iterator[Finding]:
    """Finds the first wait for each animation at speed 0."""
    for procedure, index in _stalled(context):
        motion = _motion(procedure, index)
        if waits := [at for at in _waits(procedure) if _motion(procedure, at) == motion]:
            restarts = {at for at in procedure.where_any(_STARTS) if procedure.inline(at) == motion[1]}
            stalled = procedure.reach([index + 1], restarts)
            if reached := [at for at in waits if at in stalled]:
                subject = _describe(context, motion)
                message = f"{subject} was given speed 0, so this can wait for ever"
                yield Finding(procedure.position(min(reached)), message)


def _stalled(context: LintContext) -> list[tuple[Procedure, int]]:
    found = []
    for procedure in context.procedures:
        for index in procedure.animations:
            statement = procedure.statements[index]
            # The speed is pushed first. Looking at that word spares building a tree for every animation.
            if statement.last > statement.position and statement.code[statement.position + 1] == 0:
                if statement.name in _WITH_TARGETS and procedure.operand(index) == 0:
                    found.append((procedure, index))
    return found


def _waits(procedure: Procedure) -> list[int]:
    """Returns the statements that wait for a motion."""
    procedure.spend(len(procedure.pauses))
    return [index for index in procedure.pauses if procedure.opcode(index).waits != "time"]


@check("wait-for-nothing")
def idle_waits(context: LintContext) -> Iterator[Finding]:
    """Finds waits for a motion that no script starts, or that their own script seems to have mistaken for another."""
    waiters = [procedure for procedure in context.procedures if procedure.pauses and _waits(procedure)]
    started = {waiter: _started_by(context, waiter) for waiter in waiters}
    waiters = [waiter for waiter in waiters if not _awaited_by(waiter) <= started[waiter]]
    if not waiters:
        return
    started = {procedure: _started_by(context, procedure) for procedure in context.procedures}
    anywhere = set[Motion]().union(*started.values())
    for waiter in waiters:
        # This gives the first motion of each piece that the script starts and does not wait for.
        rivals = {motion[1][0]: motion for motion in sorted(started[waiter] - _awaited_by(waiter), reverse=True)}
        for index in _waits(waiter):
            motion = _motion(waiter, index)
            rival = rivals.get(motion[1][0])
            if motion in started[waiter] or (motion in anywhere and rival is None):
                continue
            if motion in anywhere and any(motion in started[p] for p in callees_of([waiter]) | callers_of([waiter])):
                continue
            yield _idle_wait(context, waiter, index, rival, ("spin", motion[1]) in anywhere)


def _idle_wait(context: LintContext, waiter: Procedure, index: int, rival: Motion | None, spins: bool) -> Finding:
    """The wait does harm only if the script seems to mean another motion, and has more to do after it."""
    motion, place = _motion(waiter, index), waiter.position(index)
    kind, subject = motion[0], _describe(context, motion)
    if kind == "turn" and spins:
        return Finding(place, f"{subject} spins, and a spin is no turn, so this wait ends at once", INFO)
    if rival is None and index > 0 and waiter.opcode(index - 1).starts:
        rival = None if _motion(waiter, index - 1) in _awaited_by(waiter) else _motion(waiter, index - 1)
    if rival is None or rival[0] == "spin":
        return Finding(place, f"no script starts a {kind} of {subject}, so this wait ends at once", INFO)
    is_last = index + 1 in waiter.where(opcodes.RETURN) and not waiter.callers and not waiter.role.startswith("aim")
    message = f"this waits for a {kind} of {subject}, but the script starts a {rival[0]} of {_describe(context, rival)}"
    return Finding(place, message, INFO if is_last else "", partial(_wait_for, rival))


def _wait_for(motion: Motion, site: FixSite) -> Fix | None:
    from cobkit.bos import edits

    kind, (piece, *axis) = motion
    if kind not in _PREPOSITIONS:
        return None
    text = f"wait-for-{kind} {site.source.unit.symbols.pieces[piece].name} {_PREPOSITIONS[kind]} {AXES[axis[0]]};"
    return Fix(f"Write '{text}'", (edits.replace(site.statement, text),), is_safe=False)


def _started_by(context: LintContext, procedure: Procedure) -> set[Motion]:
    # Where a turn and a spin share one step, a wait for a turn also waits for a spin to stop.
    spin = "turn" if context.semantics.motion == "stepped" else "spin"
    started = set()
    for statement in procedure.statements:
        if kind := statement.opcode.starts:
            started.add((spin if kind == "spin" else kind, statement.inline))
    return started


def _awaited_by(procedure: Procedure) -> set[Motion]:
    return {_motion(procedure, index) for index in _waits(procedure)}


def _motion(procedure: Procedure, index: int) -> Motion:
    opcode = procedure.opcode(index)
    return opcode.starts or opcode.waits, procedure.inline(index)


def _describe(context: LintContext, motion: Motion) -> str:
    piece, *axis = motion[1]
    names = context.script.cob.piece_names
    name = names[piece] if 0 <= piece < len(names) else piece
    return f"'{name}'" + "".join(f" on the {AXES[number]}" for number in axis if 0 <= number < len(AXES))
