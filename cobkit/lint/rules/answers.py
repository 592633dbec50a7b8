"""These checks follow every path of a call-in, and compare its answer with what the engine does with it."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from cobkit.base.diagnostics import INFO, WARNING, Fix
from cobkit.base.light_typing import TYPE_CHECKING, Final
from cobkit.base.spec_types.callins import CallIn
from cobkit.cob.constants import constant_value
from cobkit.generated import opcodes
from cobkit.ir.call_graph import CallGraph, Procedure
from cobkit.ir.cfg import ELSEWHERE
from cobkit.ir.def_use import reads
from cobkit.ir.paths import cases, path
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import FixSite
from cobkit.lint.provenance import ValueSource, reaching_stores, value_sources
from cobkit.lint.registry import Finding, check, header_of

if TYPE_CHECKING:
    from cobkit.bos import ast

_READY = {"one": "return 1", "nonzero": "return anything but 0", "port": "set WEAPON_READY"}
_ORDINALS = ("first", "second", "third", "fourth")
_WRECK_PARAMETER = ("local", 1)
_FULL_WRECK: Final = {0, 1}
_TRUTH_VALUED = (opcodes.LOGICAL_NOT, opcodes.LOGICAL_AND, opcodes.LOGICAL_OR, opcodes.EQUAL, opcodes.NOT_EQUAL)


@check("query-yields")
def late_answers(context: LintContext) -> Iterator[Finding]:
    """Finds the first pause that keeps an answer from the engine."""
    graph, title = context.graph, context.engine.title
    for procedure, callin, slot in _answering(context):
        if slot is None and callin.result != "percent":
            continue
        if procedure not in graph.pausing:
            continue
        pauses = {call.at for call in procedure.calls if not call.is_start and call.callee in graph.pausing}
        pauses.update(procedure.pauses)
        if graph.has_thread_slots and slot is not None:
            # These engines read the answer at the first pause. Others read it only from a script that has ended.
            stores = procedure.stores_of(("local", slot))
            unanswered = procedure.reach([0], set(stores))
            pauses = {at for at in pauses if at in unanswered and _leads_to(procedure, at, stores)}
        if pauses:
            message = f"{title} reads the answer of {procedure.name} at once, so after this pause it comes too late"
            if slot is None:
                message += ", and the unit takes only 1% of the damage"
            yield Finding(procedure.position(min(pauses)), message)


def _leads_to(procedure: Procedure, start: int, goals: list[int]) -> bool:
    reached = procedure.reach([start])
    procedure.spend(len(goals))
    return any(goal in reached for goal in goals)


@check("query-unset")
def missing_answers(context: LintContext) -> Iterator[Finding]:
    """Finds queries that do not set the parameter which the engine reads, on any path."""
    for query, callin, slot in _answering(context):
        if slot is None or query.stores_of(("local", slot)):
            continue
        if callin.result == "wreck_level" and not _has_wreck(context):
            continue
        parameter = f"its {_ORDINALS[slot]} parameter, where the engine looks for {callin.result_means}"
        returns = [at for at in query.where(opcodes.RETURN) if query.result(at) != 0]
        # Without a piece, the engine takes the first one, or asks the weapon's other query.
        has_stand_in = query.role == "aim_from" or (query.role == "muzzle" and context.graph.playing("aim_from"))
        is_lost = callin.preset(slot, context.engine.name) != 0 and not has_stand_in
        if any(reads(query.statements[at]) != {("local", slot)} for at in returns):
            yield Finding(header_of(query), f"it never sets {parameter}; the engine ignores what it returns")
        elif callin.result == "piece":
            yield Finding(header_of(query), f"it never sets {parameter}", WARNING if is_lost else INFO)


@check("bad-answer")
def unsound_answers(context: LintContext) -> Iterator[Finding]:
    """Finds values that a call-in can give the engine, and that make no sense to it."""
    for procedure, callin, slot in _answering(context):
        givers = procedure.where(opcodes.RETURN) if slot is None else procedure.stores_of(("local", slot))
        sources = [source for at in givers for source in value_sources(context.graph, procedure, at)]
        for source in sources:
            value = source.expression.value
            if value is not None and (reason := _why_unsound(context, procedure, callin, value)):
                message = f"{procedure.name} can answer {value} as {callin.result_means}, {reason}"
                yield Finding(source.position, message)
        if callin.result == "piece":
            yield from _truth_as_piece(context, procedure, sources)


def _why_unsound(context: LintContext, procedure: Procedure, callin: CallIn, value: int) -> str:
    if callin.result == "piece":
        count = len(context.script.cob.piece_names)
        return "" if -1 <= value < (count or 1) else f"but the script has only {count} pieces"
    if callin.result == "ready" and context.semantics.aim_answer == "one":
        is_refused = value not in (0, 1) and _can_be_ready(context.graph, procedure, "one")
        return f"but {context.engine.title} fires only after 1" if is_refused else ""
    if callin.result == "percent" and value in (0, 1):
        return "so such a hit does next to no harm; 100 is the full damage"
    if callin.sound_results and not callin.sound_results[0] <= value <= callin.sound_results[1]:
        return "which the engine has no use for"
    return ""


def _truth_as_piece(context: LintContext, query: Procedure, sources: list[ValueSource]) -> Iterator[Finding]:
    """A truth value is piece 0 or 1. That is meant only if those are the pieces that the variable holds."""
    names = context.script.cob.piece_names
    if any(2 <= (source.expression.value or 0) < len(names) for source in sources):
        for source in sources:
            if source.expression.opcode in _TRUTH_VALUED:
                message = (
                    f"this gives 0 or 1, and {query.name} answers with it as a piece: '{names[0]}' or '{names[1]}'"
                )
                yield Finding(source.position, message)


def _answering(context: LintContext) -> list[tuple[Procedure, CallIn, int | None]]:
    """Returns each call-in whose answer the engine uses, with the parameter that holds it, or None for the result."""
    return [
        (procedure, callin, callin.answer_index())
        for procedure in context.graph.called_in
        if (callin := procedure.callin) is not None and callin.result
    ]


@check("aim-never-ready")
def aims_never_ready(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts that can never let their weapon fire."""
    graph, answer = context.graph, context.semantics.aim_answer
    for aim in graph.playing("aim", "aim_by_port"):
        if not _can_be_ready(graph, aim, answer) and _needs_aim(context, aim):
            message = f"it can never {_READY[answer]}, so the weapon never fires"
            yield Finding(header_of(aim), message, INFO if _refuses_on_purpose(context, aim) else "")


def _refuses_on_purpose(context: LintContext, aim: Procedure) -> bool:
    """An Aim that only says no keeps a weapon for effects. So does one that says no beside others that say yes."""
    if _results(aim) != {0}:
        return False
    if not aim.where_any([opcodes.TURN, opcodes.TURN_NOW]):
        return True
    graph, source = context.graph, context.source
    last = aim.position(aim.where(opcodes.RETURN)[-1])
    is_written = source is not None and source.is_call_at(last)
    return is_written and any(_results(other) & {1, None} for other in graph.playing("aim"))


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
    """Finds the paths on which Killed leaves a full wreck, although it means a lesser one."""
    severity = WARNING if context.game is None else INFO
    if _has_wreck(context):
        severity = ""
    for killed in context.graph.playing("killed"):
        full = [at for at in killed.where(opcodes.RETURN) if killed.result(at) in _FULL_WRECK]
        ignoring = [at for at in full if _sets_lesser_wreck(killed, at)]
        lesser = [at for at in killed.where(opcodes.RETURN) if (killed.result(at) or 0) > 1]
        if ignoring:
            is_always = _results(killed) <= _FULL_WRECK
            message = (
                f"{context.engine.title} takes the wreck from the result, not from the second parameter, "
                f"so this {'always ' if is_always else ''}leaves a full wreck; return the corpse type"
            )
            place = header_of(killed) if is_always else killed.position(ignoring[0])
            yield Finding(place, message, severity, partial(_return_wreck_level, killed.number))
        elif (
            lesser
            and full
            and full[-1] > lesser[-1]
            and killed.result(full[-1]) == 0
            and _is_taken(context.graph, killed, full[-1])
        ):
            message = "where no test before this holds, Killed returns 0 and leaves a full wreck; return a wreck level"
            yield Finding(killed.position(full[-1]), message, severity or WARNING)


def _has_wreck(context: LintContext) -> bool:
    return any(unit.corpse and not unit.is_feature for unit in context.units)


def _sets_lesser_wreck(killed: Procedure, index: int) -> bool:
    return any(killed.operand(store) not in _FULL_WRECK for store in reaching_stores(killed, index, _WRECK_PARAMETER))


def _is_taken(graph: CallGraph, procedure: Procedure, index: int) -> bool:
    for case in cases(graph, procedure, procedure.tests, guesses=True):
        # A generator that mypyc compiled does not support `in`.
        if any(step == index for step in path(procedure, 0, case)):
            return True
    return False


def _return_wreck_level(number: int, site: FixSite) -> Fix | None:
    """Makes each `return 0` of Killed, written or not, return the second parameter."""
    from cobkit.bos import ast, edits

    variables, body = site.source.unit.symbols.locals[number], site.script.body
    if len(variables) < 2 or not isinstance(body, ast.Block):
        return None
    text = f"return {variables[1].name};"
    returns = [node for node in body.walk() if _returned(node) is not None]
    made = [edits.replace(node, text) for node in returns if _returned(node) in ("", "0", "(0)")]
    if body.statements[-1] not in returns:
        made.append(edits.append(body, text))
    return Fix(f"Write '{text}'", tuple(made), is_safe=False) if made else None


def _returned(node: ast.Node) -> str | None:
    """Returns the text of what a `return` gives, or None for any other node."""
    from cobkit.bos import ast
    from cobkit.bos.printer import print_node

    if isinstance(node, ast.CallStmt) and node.call.keyword == "return":
        return print_node(node.call.args[0])
    return "" if isinstance(node, ast.KeywordStmt) and node.keyword == "return" else None


def _results(procedure: Procedure) -> set[int | None]:
    """Returns what a script can return, with None for all that is not a constant."""
    found = {procedure.result(index) for index in procedure.where(opcodes.RETURN)}
    if procedure.end in procedure.reached or ELSEWHERE in procedure.reached:
        found.add(None)
    return found
