"""These checks look at the scripts that the engine calls: their names, and the answers that it expects."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.engines import without_forks
from cobkit.cob.constants import constant_value
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.call_graph import CallGraph, Procedure
from cobkit.ir.cfg import ELSEWHERE
from cobkit.ir.def_use import reads
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Declared, Finding, check, header_of

_ORDINALS = {"primary": "1", "secondary": "2", "tertiary": "3"}
_WEAPON_ROLES = ("aim", "aim_by_port", "aim_from", "muzzle", "fire")
_READY = {"one": "return 1", "nonzero": "return anything but 0", "port": "set WEAPON_READY"}


@check("callin-name")
def misnamed_callins(context: LintContext) -> Iterator[Finding]:
    """Finds scripts that nothing calls, and whose names are almost those of call-ins."""
    graph, engine = context.graph, context.engine
    known = _callins_in_lower_case(engine.name)
    for number, name in enumerate(graph.cob.script_names):
        if name in graph.callins or number in graph.called:
            continue
        place, never = Declared("script", number), f"{engine.title} never calls this"
        lower = name.lower()
        stem = lower.rstrip("0123456789")
        if meant := known.get(lower) or known.get(_with_digit(lower)):
            if meant not in graph.named:
                is_idle = number in graph.entered and graph.entered[number].is_idle
                yield Finding(
                    place, f"{never}; it looks for '{meant}', in exactly that spelling", INFO if is_idle else ""
                )
        elif stem != lower and stem + "1" in known:
            if most := ENGINE_CALLINS[engine.name][known[stem + "1"]].weapons:
                yield Finding(place, f"{never}; its weapons are numbered 1 to {most}")
        elif other := _other_engine(graph, name):
            yield Finding(place, f"{never}; it is a call-in of {ENGINES[other].title} (--engine {other})", WARNING)


@cache
def _callins_in_lower_case(engine: str) -> dict[str, str]:
    return {name.lower(): name for name, callin in ENGINE_CALLINS[engine].items() if callin.engines[engine] != "never"}


def _with_digit(name: str) -> str:
    """Turns a name such as `shotprimary` into `shot1`."""
    for word, digit in _ORDINALS.items():
        if name.endswith(word):
            return name.removesuffix(word) + digit
    return name


def _other_engine(graph: CallGraph, name: str) -> str:
    """Returns the engine that calls this for a weapon, unless the file also has this engine's call-in for it."""
    for engine in without_forks(ENGINES):
        callin = ENGINE_CALLINS[engine.name].get(name)
        if callin and callin.role in _WEAPON_ROLES:
            weapon = callin.spellings().index(name)
            for own_name, own in graph.callins.items():
                if own.role == callin.role and own.spellings().index(own_name) == weapon:
                    return ""
            return engine.name
    return ""


@check("query-yields")
def queries_that_pause(context: LintContext) -> Iterator[Finding]:
    """Finds the first pause that keeps a query's answer from the engine."""
    graph, title = context.graph, context.engine.title
    for query, slot in _queries(context):
        pauses = {call.at for call in query.calls if not call.is_start and call.callee in graph.pausing}
        pauses.update(query.pauses)
        if graph.has_thread_slots:
            # These engines read the answer at the first pause. Others read it only from a script that has ended.
            stores = query.stores.get(("local", slot), [])
            pauses = {at for at in pauses & query.reach([0], stores) if not query.reach([at]).isdisjoint(stores)}
        if pauses:
            message = f"{title} reads the answer of {query.name} at once, so after this pause it comes too late"
            yield Finding(query.position(min(pauses)), message)


@check("query-unset")
def queries_without_answer(context: LintContext) -> Iterator[Finding]:
    """Finds queries for a piece that never set the parameter which the engine reads."""
    for query, slot in _queries(context):
        callin, answer = query.callin, ("local", slot)
        assert callin
        if answer in query.stores or callin.parameters[slot][1] != "piece":
            continue
        message = "it never sets its first parameter, which is where the engine looks for the piece"
        returns = [at for at in query.where(opcodes.RETURN) if query.operands(at) not in ([], [0])]
        if any(reads(query.statements[at]) != {answer} for at in returns):
            yield Finding(header_of(query), message + ", not in the result")
            continue
        # Without an answer, the engine takes the first piece, or asks the weapon's other query.
        has_stand_in = query.role == "aim_from" or (query.role == "muzzle" and context.graph.playing("aim_from"))
        is_lost = callin.preset(slot, context.engine.name) != 0 and not has_stand_in
        yield Finding(header_of(query), message, WARNING if is_lost else INFO)


def _queries(context: LintContext) -> list[tuple[Procedure, int]]:
    """Returns each call-in whose answer the engine reads at once, with the number of the parameter that holds it."""
    found = []
    for procedure in context.procedures:
        callin = procedure.callin
        if callin and callin.engines[context.engine.name] == "query" and (slot := callin.answer_index()) is not None:
            found.append((procedure, slot))
    return found


@check("aim-never-ready")
def aims_never_ready(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts that can never let their weapon fire."""
    answer = context.semantics.aim_answer
    for aim in context.graph.playing("aim", "aim_by_port"):
        if not _can_be_ready(context.graph, aim, answer) and _needs_aim(context, aim):
            # A script that only says no is a common way to keep a weapon for effects.
            is_deliberate = not aim.where(opcodes.TURN, opcodes.TURN_NOW) and _results(aim) == {0}
            message = f"it can never {_READY[answer]}, so the weapon never fires"
            yield Finding(header_of(aim), message, INFO if is_deliberate else "")


def _can_be_ready(graph: CallGraph, aim: Procedure, answer: str) -> bool:
    if answer == "port":
        ready = constant_value("WEAPON_READY", graph.engine)[0]
        return any(procedure.operand(index) in (None, ready) for procedure, index in graph.each(opcodes.SET_VALUE))
    return bool(_results(aim) - {0}) if answer == "nonzero" else bool(_results(aim) & {1, None})


def _needs_aim(context: LintContext, aim: Procedure) -> bool:
    """Tells whether any unit has a weapon that waits for this script. A shield takes any result but 0."""
    if not context.units or context.semantics.aim_answer == "port":
        return True
    names = context.scripts_by_weapon("aim")
    for unit in context.units:
        for weapon in unit.weapons:
            if names.get(weapon.slot) == aim.name and not weapon.is_dummy and not weapon.is_dropped:
                if not (weapon.is_shield and _can_be_ready(context.graph, aim, "nonzero")):
                    return True
    return False


@check("killed-no-wreck-level")
def ignored_wreck_levels(context: LintContext) -> Iterator[Finding]:
    """Finds a Killed that sets the wreck level in its second parameter, on an engine that reads the result."""
    for killed in context.graph.playing("killed"):
        levels = {killed.operand(index) for index in killed.stores.get(("local", 1), ())}
        results = _results(killed)
        if levels - {0, 1} and results and results <= {0, 1}:
            message = (
                f"{context.engine.title} takes the wreck from the result, not from the second parameter, "
                "so this always leaves a full wreck; return the corpse type"
            )
            if any(unit.corpse for unit in context.units):
                yield Finding(header_of(killed), message)
            else:
                yield Finding(header_of(killed), message, INFO if context.game else WARNING)


def _results(procedure: Procedure) -> set[int | None]:
    """Returns what a script can return, with None for all that is not a constant. A bare `return;` counts as 0."""
    found = {procedure.operand(at) if procedure.operands(at) else 0 for at in procedure.where(opcodes.RETURN)}
    if procedure.end in procedure.reached or ELSEWHERE in procedure.reached:
        found.add(None)
    return found
