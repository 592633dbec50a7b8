"""These checks work out which pieces a weapon's shots can leave from, and compare them with the rest of the script."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.generated import opcodes
from cobkit.ir.call_graph import Procedure
from cobkit.ir.const_eval import Case, outcome
from cobkit.ir.def_use import arguments_of, referenced, written
from cobkit.ir.paths import path
from cobkit.lint.context import LintContext, weapon_of
from cobkit.lint.provenance import static_values
from cobkit.lint.registry import Finding, check, header_of

_ANSWER = ("local", 0)
_DIGITS = "0123456789"


@check("query-unset", "wrong-muzzle")
def wrong_muzzles(context: LintContext) -> Iterator[Finding]:
    """Finds a value of a weapon's barrel counter that gives no muzzle, or one that the script does not seem to mean."""
    for query in context.graph.playing("muzzle"):
        answers = _answers(context, query) if _ANSWER in query.stores else {}
        if skipping := [value for value, piece in answers.items() if piece is None]:
            (static,) = _statics_in(query)
            name = context.script.source_map.name_of(*static)
            message = f"'{name}' can be {min(skipping)}, and then this does not set its first parameter to a muzzle"
            yield Finding(header_of(query), message, WARNING, rule="query-unset")
        elif answers:
            yield from _mismatches(context, query, {piece for piece in answers.values() if piece is not None})


def _statics_in(query: Procedure) -> list[tuple[str, int]]:
    return [("static", number) for number in referenced([query.function], "static")]


def _answers(context: LintContext, query: Procedure) -> dict[int, int | None]:
    """Returns the piece, or None, for each value of the query's one static. It is empty if any is unknown."""
    statics = _statics_in(query)
    if len(statics) > 1:
        return {}
    answers: dict[int, int | None] = {}
    for value in static_values(context.graph, statics[0]) if statics else {0}:
        case: Case = dict.fromkeys(statics, value)
        answers[value] = None
        for index in [0, *path(query, 0, case)]:
            if index is None or not 0 <= index < query.end:
                return {}
            statement = query.statements[index]
            if (stored := written(statement)) and arguments_of(statement):
                result = outcome(statement, case)
                if result is None:
                    return {}
                case = case | {stored: result}
                answers[value] = case.get(_ANSWER)
    return answers


def _mismatches(context: LintContext, query: Procedure, muzzles: set[int]) -> Iterator[Finding]:
    names = context.script.cob.piece_names
    if not all(0 <= muzzle < len(names) for muzzle in muzzles):
        return
    weapon = weapon_of(query.name, query.engine)
    fires = [fire for fire in context.graph.playing("fire") if weapon_of(fire.name, fire.engine) == weapon]
    shown = [fire.inline(index)[0] for fire in fires for index in fire.where(opcodes.SHOW)]
    flashes = {piece for piece in shown if 0 <= piece < len(names)}
    first = names[min(muzzles)]
    stem = first.rstrip(_DIGITS)
    twins = [n for n, name in enumerate(names) if name.startswith(stem) and name.rstrip(_DIGITS) == stem]
    twins = [n for n in twins if n not in muzzles]
    if muzzles & flashes and muzzles - flashes and flashes - muzzles:
        unlit, unused = names[min(muzzles - flashes)], names[min(flashes - muzzles)]
        message = f"shots can leave from '{unlit}', which never flashes, and never from '{unused}', which does"
        yield Finding(header_of(query), message, rule="wrong-muzzle")
    elif len(muzzles) == 1 and twins and context.unused_pieces.issuperset(twins):
        message = f"every shot leaves from '{first}', and '{names[twins[0]]}' is declared but never used"
        # One spare piece is often just left over from the script that this one was copied from.
        yield Finding(header_of(query), message, "" if len(twins) > 1 else INFO, rule="wrong-muzzle")
