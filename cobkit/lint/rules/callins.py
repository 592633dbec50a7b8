"""The scripts that the engine calls: their names, and the answers that it expects."""

# native: lint

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.profiles import ENGINES
from cobkit.lint.finding import Finding
from cobkit.lint.graph import Graph
from cobkit.lint.routines import ELSEWHERE, Routine
from cobkit.lint.values import accesses

_ORDINALS = {"primary": "1", "secondary": "2", "tertiary": "3"}
_WEAPON_ROLES = ("aim", "aim_by_port", "aim_from", "muzzle", "fire")


def check(graph: Graph) -> Iterator[Finding]:
    if graph.wants("callin-name"):
        yield from _names(graph)
    for routine in graph.routines if graph.wants("query-yields", "query-unset") else []:
        if routine.callin and routine.callin.answer and routine.callin.engines[graph.engine.name] == "query":
            yield from _query(graph, routine)
    for aim in graph.playing("aim", "aim_by_port") if graph.wants("aim-never-ready") else []:
        if not can_be_ready(graph, aim, any_result=graph.semantics.aim_answer == "nonzero"):
            needed = {"one": "return 1", "nonzero": "return anything but 0"}.get(graph.semantics.aim_answer)
            message = f"it can never {needed or 'set WEAPON_READY'}, so the weapon never fires"
            # A script that only says no is a common way to keep a weapon for effects.
            is_deliberate = not aim.where(opcodes.TURN, opcodes.TURN_NOW) and results(aim) == {0}
            yield Finding("aim-never-ready", aim.declaration, message, INFO if is_deliberate else "")


def results(routine: Routine) -> set[int | None]:
    """None stands for any that is not a constant. A bare `return;` counts as 0."""
    found = {routine.operand(i) if routine.operands(i) else 0 for i in routine.where(opcodes.RETURN)}
    return found | ({None} if routine.reached & {routine.end, ELSEWHERE} else set())


def can_be_ready(graph: Graph, aim: Routine, any_result: bool) -> bool:
    if graph.semantics.aim_answer == "port":
        ready = CONSTANTS["WEAPON_READY"][0]
        return any(routine.operand(index) in (None, ready) for routine, index in graph.each(opcodes.SET_VALUE))
    return bool(results(aim) - {0}) if any_result else bool(results(aim) & {1, None})


@cache
def _loosely(engine: str) -> dict[str, str]:
    return {name.lower(): name for name, callin in ENGINE_CALLINS[engine].items() if callin.engines[engine] != "never"}


def _names(graph: Graph) -> Iterator[Finding]:
    engine = graph.engine
    known = _loosely(engine.name)
    for number, name in enumerate(graph.cob.script_names):
        if name in graph.callins or number in graph.called:
            continue
        lower = name.lower()
        numbered = next((lower[: -len(word)] + n for word, n in _ORDINALS.items() if lower.endswith(word)), lower)
        meant = known.get(lower) or known.get(numbered)
        place = ("script", number, 0)
        is_idle = number in graph.entered and graph.entered[number].is_idle
        if meant and meant not in graph.named:
            message = f"{engine.title} never calls this; it looks for '{meant}', in exactly that spelling"
            yield Finding("callin-name", place, message, INFO if is_idle else "")
        elif not meant and (stem := re.fullmatch(r"(\D+)\d+", lower)) and (first := known.get(stem[1] + "1")):
            if most := ENGINE_CALLINS[engine.name][first].weapons:
                yield Finding(
                    "callin-name", place, f"{engine.title} never calls this; its weapons are numbered 1 to {most}"
                )
        elif not meant and (owner := _owner(graph, name)):
            message = f"{engine.title} never calls this; it is a call-in of {ENGINES[owner].title} (--engine {owner})"
            yield Finding("callin-name", place, message, WARNING)


def _owner(graph: Graph, name: str) -> str:
    """The other engine whose weapon call-in this is, unless the script also has this engine's."""
    for engine, callins in ENGINE_CALLINS.items():
        callin = callins.get(name)
        if callin and callin.role in _WEAPON_ROLES:
            slot = callin.spellings().index(name)
            twins = [own.spellings()[slot : slot + 1] for own in graph.callins.values() if own.role == callin.role]
            return "" if any(twin and twin[0] in graph.named for twin in twins) else engine
    return ""


def _query(graph: Graph, routine: Routine) -> Iterator[Finding]:
    assert routine.callin
    slot = routine.callin.answer_index()
    assert slot is not None
    answer = "local", slot
    stores = routine.stores.get(answer, [])
    pauses = {*routine.pauses, *[c.at for c in routine.calls if not c.is_start and c.callee in graph.pausing]}
    if graph.has_thread_slots:
        # The engine reads the answer at the first pause; elsewhere, only from a script that has finished.
        pauses = {at for at in pauses & routine.reach([0], set(stores)) if not routine.reach([at]).isdisjoint(stores)}
    for index in sorted(pauses)[:1]:
        message = (
            f"{graph.engine.title} reads the answer of {routine.name} at once, so after this pause it comes too late"
        )
        yield Finding("query-yields", routine.position(index), message)
    if not stores and routine.callin.parameters[slot][1] == "piece":
        returns = [i for i in routine.where(opcodes.RETURN) if routine.operand(i) != 0 and routine.operands(i)]
        returns = [index for index in returns if accesses(routine.statements[index])[0] != {answer}]
        message = "it never sets its first parameter, which is where the engine looks for the piece"
        # Without an answer, the engine falls back on the first piece, or on the weapon's other query.
        has_stand_in = routine.role == "aim_from" or (routine.role == "muzzle" and graph.playing("aim_from"))
        is_lost = (routine.callin.presets or {}).get(graph.engine.name) and not has_stand_in
        severity = "" if returns else WARNING if is_lost else INFO
        yield Finding("query-unset", routine.declaration, message + ", not in the result" * bool(returns), severity)
