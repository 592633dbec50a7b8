"""These checks look at signals, masks, and the threads that they should end."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from operator import or_

from cobkit.base.diagnostics import INFO, WARNING, Fix
from cobkit.base.light_typing import Final
from cobkit.generated import opcodes
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.ir.call_graph import CallSite, Procedure, callees_of
from cobkit.ir.def_use import reads
from cobkit.ir.signal_masks import ALL, Mask, are_deaf, sent_by
from cobkit.lint.context import LintContext, weapon_of
from cobkit.lint.fixes import FixSite
from cobkit.lint.registry import Finding, check, header_of

_AIMS = ("aim", "aim_by_port")
_CALLED_ONCE = ("create", "setup", "killed", "dying")
_NO_WORK = (opcodes.RETURN.name, opcodes.STACK_ALLOC.name, opcodes.JUMP.name)
_TURNS: Final = [opcodes.TURN, opcodes.TURN_NOW]


@check("signal-never-signalled")
def unmatched_masks(context: LintContext) -> Iterator[Finding]:
    """Finds masks that share no bit with any signal."""
    sent = sent_by(context.procedures)
    for procedure, index in context.graph.each(SET_SIGNAL_MASK):
        mask = procedure.operand(index)
        if mask and not mask & sent:
            message = f"no signal shares a bit with the mask {mask}, so nothing can end this thread"
            yield Finding(procedure.position(index), message)


@check("self-signal", "signal-kills-callins")
def harmful_signals(context: LintContext) -> Iterator[Finding]:
    """Finds signals that end their own thread, or else the threads that have the engine's default mask."""
    default = context.semantics.callin_mask
    for procedure, index in context.graph.each(SIGNAL):
        bits = procedure.operand(index)
        if not bits or procedure not in context.graph.live:
            continue
        masks = context.masks.at(procedure, index)
        if masks and all(mask and mask & bits for mask in masks) and _cuts_off_work(procedure, index):
            yield _self_signal(context, procedure, index, bits)
        elif bits & default and (victim := _pausing_with_default_mask(context)):
            message = (
                f"{context.engine.title} starts every call-in with the mask {default}, "
                f"so this also ends '{victim.name}' and any other thread that has set no mask"
            )
            yield Finding(procedure.position(index), message, rule="signal-kills-callins")


def _cuts_off_work(procedure: Procedure, index: int) -> bool:
    """A signal that is the last thing on its path is just a way to end."""
    procedure.spend(procedure.end)
    kept = procedure.reach([0], {index})
    lost = [at for at in range(procedure.end) if at in procedure.reached and at not in kept]
    return any(procedure.statements[at].name not in _NO_WORK for at in lost)


def _self_signal(context: LintContext, procedure: Procedure, index: int, bits: int) -> Finding:
    graph, place = context.graph, procedure.position(index)
    # This engine does not list a call-in among its threads until it first pauses.
    if not graph.has_thread_slots and procedure.callin and index in procedure.reach([0], graph.yields(procedure)):
        message = f"this thread signals its own mask; {graph.engine.title} spares it only because it has not paused yet"
        return Finding(place, message, WARNING, rule="self-signal")
    message = f"this thread's own mask shares a bit with {bits}, so it ends here and the rest never runs"
    return Finding(place, message, rule="self-signal")


def _pausing_with_default_mask(context: LintContext) -> Procedure | None:
    """Returns a script that pauses while it still has the mask that the engine gave."""
    default, masks = context.semantics.callin_mask, context.masks
    context.graph.spend(len(context.procedures))
    for procedure in context.procedures:
        if procedure in context.graph.live:
            inherited = masks.inherited[procedure] & {default}
            if any(default in masks.at(procedure, at, inherited) for at in procedure.pauses):
                if not _asks_for(procedure, default):
                    return procedure
    return None


def _asks_for(procedure: Procedure, mask: int) -> bool:
    """Tells whether the script, or one that calls it, sets this mask itself."""
    procedure.spend(len(procedure.callers))
    setters = [procedure, *[call.caller for call in procedure.callers]]
    return any(setter.operand(index) == mask for setter in setters for index in setter.where(SET_SIGNAL_MASK))


@check("aim-no-signal")
def overlapping_aims(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts that pause, and do not end their earlier calls."""
    for aim in context.graph.playing(*_AIMS):
        sent = _sent_during(aim)
        if aim.pauses and (not sent or are_deaf(context.masks.at(aim, aim.pauses[-1]), sent)):
            lack = "sets no mask for its signal" if sent else "sends no signal"
            message = f"it pauses but {lack}, so each new call runs beside the one before"
            yield Finding(header_of(aim), message, fix=partial(_add_mask, context, aim))


def _add_mask(context: LintContext, aim: Procedure, site: FixSite) -> Fix | None:
    """Lets each call of an Aim end the one before, with a bit that nothing else uses."""
    from cobkit.bos import ast, edits

    masks = [procedure.operand(index) for procedure, index in context.graph.each(SET_SIGNAL_MASK)]
    used = reduce(or_, [ALL if mask is None else mask for mask in masks], context.masks.sent)
    free = [1 << shift for shift in range(1, 31) if not used & 1 << shift]
    rank = context.graph.playing(*_AIMS).index(aim)
    statements = [node for node in site.script.body.children() if not isinstance(node, ast.Declare)]
    # An Aim that serves several weapons needs a bit for each.
    if aim.where(SET_SIGNAL_MASK) or aim.role != "aim" or rank >= len(free) or not statements:
        return None
    edit = edits.insert_before(statements[0], f"signal {free[rank]};\nset-signal-mask {free[rank]};")
    return Fix("Add a signal and its mask", (edit,), is_safe=False)


@check("aim-signal-shared")
def aims_that_end_each_other(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts that wait under a mask which the Aim of another weapon signals too."""
    aims = context.graph.playing(*_AIMS)
    if len(aims) < 2:
        return
    sent = {aim: _sent_during(aim) for aim in aims}
    for aim in aims:
        masks = context.masks.at(aim, aim.pauses[-1]) if aim.pauses else set()
        for other in aims:
            is_rival = weapon_of(aim.name, aim.engine) != weapon_of(other.name, aim.engine)
            if is_rival and any(mask and mask & sent[aim] & sent[other] for mask in masks):
                message = f"'{other.name}' sends the same signal, which ends this script before it reports ready"
                yield Finding(header_of(aim), message)
                break


def _sent_during(procedure: Procedure) -> int:
    return sent_by(list(callees_of([procedure], starts=False)))


@check("restore-unkillable")
def lasting_restores(context: LintContext) -> Iterator[Finding]:
    """Finds threads that an Aim starts to turn the weapon back, and that its next call cannot end."""
    for aim in context.graph.playing(*_AIMS):
        for call in aim.calls:
            restore = call.callee
            if not call.is_start or restore.loops:
                continue
            sleeps = [index for index in restore.where(opcodes.SLEEP) if index in restore.unconditional]
            if not sleeps:
                continue
            masks = context.masks.at(restore, sleeps[0], context.masks.at(aim, call.at))
            is_deaf = are_deaf(masks, _sent_during(aim) | sent_by([restore]))
            if is_deaf and _aimed(aim) & _turned_after(restore, sleeps[0]):
                message = (
                    f"no later call of {aim.name} can end '{restore.name}', so it turns the weapon back in mid-fight"
                )
                yield Finding(aim.position(call.at), message, fix=partial(_add_mask, context, aim))


def _aimed(aim: Procedure) -> set[tuple[int, ...]]:
    """Returns each piece and axis that is turned to a computed angle."""
    return {aim.inline(index) for index in aim.where_any(_TURNS) if aim.operand(index, -1) is None}


def _turned_after(procedure: Procedure, start: int) -> set[tuple[int, ...]]:
    """Returns each piece and axis that is always turned after a statement, there or in a script that is called."""
    procedure.spend(len(procedure.calls))
    turns = [(procedure, index) for index in procedure.where_any(_TURNS) if index > start]
    for call in procedure.calls:
        if call.at > start and call.at in procedure.unconditional:
            turns += [(call.callee, index) for index in call.callee.where_any(_TURNS)]
    return {owner.inline(index) for owner, index in turns if index in owner.unconditional}


@check("thread-pileup")
def piling_threads(context: LintContext) -> Iterator[Finding]:
    """Finds scripts that never end and cannot be ended, and that are started again and again."""
    graph = context.graph
    endless = {procedure for procedure in graph.pausing if not procedure.can_end}
    if not endless:
        return
    callins = [procedure for procedure in graph.called_in if procedure.role not in _CALLED_ONCE]
    repeated = _always_run_by(callins)
    # A unit that cannot be switched off is switched on once.
    rare_roles = ("",) if graph.playing("deactivate") else ("", "activate")
    frequent = _always_run_by([callin for callin in callins if callin.role not in rare_roles])
    for callin in callins:
        if callin in endless and not callin.callers and _is_deaf(context, callin, {graph.semantics.callin_mask}):
            message = "it never ends and no signal can end it, so each call by the engine adds a thread"
            yield Finding(header_of(callin), message, "" if callin in frequent else INFO)
    for caller in graph.procedures:
        for call in caller.calls:
            if call.callee not in endless or caller not in graph.live or not (call.is_start or caller in callins):
                continue
            is_looped = not caller.can_end and caller.is_in_loop(call.at)
            if (is_looped or caller in repeated) and not _is_guarded(call):
                if _is_deaf(context, call.callee, context.masks.at(caller, call.at)):
                    message = (
                        f"'{call.callee.name}' never ends and no signal can end it, so each time here adds a thread"
                    )
                    yield Finding(caller.position(call.at), message, "" if is_looped or caller in frequent else INFO)


def _is_deaf(context: LintContext, procedure: Procedure, inherited: set[Mask]) -> bool:
    """Tells whether a script pauses in its loops, and no signal can end it there."""
    masks = context.masks
    pauses = [at for at in context.graph.yields(procedure) if procedure.is_in_loop(at)]
    return bool(pauses) and all(are_deaf(masks.at(procedure, at, inherited), masks.sent) for at in pauses)


def _always_run_by(procedures: list[Procedure]) -> set[Procedure]:
    """Returns some scripts, and all that they call or start without a guard."""
    found = set(procedures)
    pending = list(procedures)
    while pending:
        for call in pending.pop().calls:
            if call.callee not in found and not _is_guarded(call):
                found.add(call.callee)
                pending.append(call.callee)
    return found


def _is_guarded(call: CallSite) -> bool:
    """Tells whether a test of a static stands before a call, which may well let it run only once."""
    caller = call.caller
    if call.at in caller.unconditional:
        return False
    caller.spend(len(caller.tests))
    guards = {at for at in caller.tests if any(kind == "static" for kind, _ in reads(caller.statements[at]))}
    return call.at not in caller.reach([0], guards)
