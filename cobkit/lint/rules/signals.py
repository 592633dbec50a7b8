"""Signals, masks, and the threads that they should end."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.generated import opcodes
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph, below
from cobkit.lint.masks import Masks, are_deaf, sent_by
from cobkit.lint.routines import Routine
from cobkit.lint.values import accesses

AIMS = ("aim", "aim_by_port")
_ONCE = ("create", "setup", "killed", "dying")
_BY_MASKS = (
    "self-signal",
    "signal-kills-callins",
    "aim-no-signal",
    "aim-signal-shared",
    "restore-unkillable",
    "thread-pileup",
)
_TRIFLES = (opcodes.RETURN.name, opcodes.STACK_ALLOC.name, opcodes.JUMP.name)


def check(graph: Graph) -> Iterator[Finding]:
    sent = sent_by(graph.routines)
    for routine, index in graph.each(SET_SIGNAL_MASK):
        mask = routine.operand(index)
        if mask and not mask & sent:
            message = f"no signal shares a bit with the mask {mask}, so nothing can end this thread"
            yield Finding("signal-never-signalled", routine.position(index), message)
    if graph.wants(*_BY_MASKS):
        masks = Masks(graph, sent)
        yield from _signals(graph, masks)
        yield from _aims(graph, masks)
        yield from _pileups(graph, masks)


def _signals(graph: Graph, masks: Masks) -> Iterator[Finding]:
    default = graph.semantics.callin_mask
    for routine, index in graph.each(SIGNAL):
        bits = routine.operand(index)
        if not bits or routine not in graph.live:
            continue
        own = masks.at(routine, index)
        if own and all(mask and mask & bits for mask in own) and _cuts_off_work(routine, index):
            yield _self_signal(graph, routine, index, bits)
        elif bits & default and (victim := _unmasked_callin(graph, masks, default)):
            message = (
                f"{graph.engine.title} starts every call-in with the mask {default}, "
                f"so this also ends '{victim}' and any other thread that has set no mask"
            )
            yield Finding("signal-kills-callins", routine.position(index), message)


def _cuts_off_work(routine: Routine, index: int) -> bool:
    """A signal as the last thing on its path is just a way to end."""
    routine.spend(len(routine.reached))
    lost = routine.reached - routine.reach([0], {index})
    return any(0 <= at < routine.end and routine.statements[at].shape.opcode_name not in _TRIFLES for at in lost)


def _self_signal(graph: Graph, routine: Routine, index: int, bits: int) -> Finding:
    message = f"this thread's own mask shares a bit with {bits}, so it ends here and the rest never runs"
    if not graph.has_thread_slots and routine.callin and index in routine.reach([0], graph.yields(routine)):
        # The engine's list of threads does not hold a call-in until it first pauses.
        spared = f"this thread signals its own mask; {graph.engine.title} spares it only because it has not paused yet"
        return Finding("self-signal", routine.position(index), spared, WARNING)
    return Finding("self-signal", routine.position(index), message)


def _unmasked_callin(graph: Graph, masks: Masks, default: int) -> str:
    """A script that pauses while it still has the mask that the engine gave."""
    for routine in graph.routines:
        graph.spend(1)
        if routine in graph.live and any(
            default in masks.at(routine, at, masks.inherited[routine] & {default}) and not _sets(routine, default)
            for at in routine.pauses
        ):
            return routine.name
    return ""


def _sets(routine: Routine, mask: int) -> bool:
    routine.spend(len(routine.callers))
    setters = [routine, *[call.caller for call in routine.callers]]
    return any(other.operand(index) == mask for other in setters for index in other.where(SET_SIGNAL_MASK))


def _aims(graph: Graph, masks: Masks) -> Iterator[Finding]:
    aims = graph.playing(*AIMS)
    sent = {aim: sent_by(below([aim], starts=False)) for aim in aims}
    for aim in aims:
        if aim.pauses and not sent[aim]:
            message = "it pauses but sends no signal, so each new call runs beside the one before"
            yield Finding("aim-no-signal", aim.declaration, message)
        yield from _restores(graph, masks, aim, sent[aim])
    reported = set()
    for aim, other in permutations(aims, 2):
        if aim.pauses and aim not in reported and sent[aim] & sent[other] and _weapon(aim) != _weapon(other):
            if any(mask and mask & sent[other] & sent[aim] for mask in masks.at(aim, aim.pauses[-1])):
                reported.add(aim)
                message = f"'{other.name}' sends the same signal, which ends this script before it reports ready"
                yield Finding("aim-signal-shared", aim.declaration, message)


def _weapon(routine: Routine) -> int:
    return routine.callin.spellings().index(routine.name) if routine.callin else -1


def _restores(graph: Graph, masks: Masks, aim: Routine, sent: int) -> Iterator[Finding]:
    aimed = {aim.inline(i) for i in aim.where(opcodes.TURN, opcodes.TURN_NOW) if aim.operand(i, -1) is None}
    for call in aim.calls:
        restore = call.callee
        sleeps = [index for index in restore.where(opcodes.SLEEP) if index in restore.unconditional]
        if not call.is_start or not sleeps or restore.loops:
            continue
        if are_deaf(masks.at(restore, sleeps[0], masks.at(aim, call.at)), sent | sent_by([restore])):
            graph.spend(len(restore.calls))
            later = [c.callee for c in restore.calls if c.at > sleeps[0] and c.at in restore.unconditional]
            turns = [(restore, i) for i in restore.where(opcodes.TURN, opcodes.TURN_NOW) if i > sleeps[0]]
            turns += [(callee, i) for callee in later for i in callee.where(opcodes.TURN, opcodes.TURN_NOW)]
            if any(i in routine.unconditional and routine.inline(i) in aimed for routine, i in turns):
                message = (
                    f"no later call of {aim.name} can end '{restore.name}', so it turns the weapon back in mid-fight"
                )
                yield Finding("restore-unkillable", aim.position(call.at), message)


def _pileups(graph: Graph, masks: Masks) -> Iterator[Finding]:
    endless = {routine for routine in graph.routines if not routine.can_end and routine in graph.pausing}
    if not endless:
        return
    again = [routine for routine in graph.routines if routine.callin and routine.role not in _ONCE]
    repeated = _unguarded_below(again)
    # A unit that cannot be switched off is switched on once.
    rare = ("",) if graph.playing("deactivate") else ("", "activate")
    often = _unguarded_below([routine for routine in again if routine.role not in rare])

    def is_immortal(routine: Routine, inherited: set[int | None]) -> bool:
        pauses = [at for at in graph.yields(routine) if routine.is_in_loop(at)]
        return bool(pauses) and all(are_deaf(masks.at(routine, at, inherited), masks.sent) for at in pauses)

    for routine in graph.routines:
        if (
            routine in endless
            and routine in again
            and not routine.callers
            and is_immortal(routine, {graph.semantics.callin_mask})
        ):
            message = "it never ends and no signal can end it, so each call by the engine adds a thread"
            yield Finding("thread-pileup", routine.declaration, message, "" if routine in often else INFO)
        for call in routine.calls if routine in graph.live else ():
            is_looped = not routine.can_end and routine.is_in_loop(call.at)
            severity = "" if is_looped or routine in often else INFO
            if call.callee in endless and (is_looped or routine in repeated) and not _is_guarded(routine, call.at):
                if (call.is_start or routine in again) and is_immortal(call.callee, masks.at(routine, call.at)):
                    message = (
                        f"'{call.callee.name}' never ends and no signal can end it, so each time here adds a thread"
                    )
                    yield Finding("thread-pileup", routine.position(call.at), message, severity)


def _unguarded_below(routines: list[Routine]) -> set[Routine]:
    found = set(routines)
    pending = list(routines)
    while pending:
        for call in pending.pop().calls:
            if call.callee not in found and not _is_guarded(call.caller, call.at):
                found.add(call.callee)
                pending.append(call.callee)
    return found


def _is_guarded(routine: Routine, index: int) -> bool:
    """A test of a static stands before it, which may well let it run only once."""
    if index in routine.unconditional:
        return False
    tests = routine.where(opcodes.JUMP_IF_FALSE)
    guards = {at for at in tests if any(kind == "static" for kind, _ in accesses(routine.statements[at])[0])}
    return index not in routine.reach([0], guards)
