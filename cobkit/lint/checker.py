"""Runs the rules on one script, and places their findings in its text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic, Problem, Quota, Span
from cobkit.base.light_typing import NamedTuple
from cobkit.cob.container import USUAL_PARTS
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.generated.rules import RULES
from cobkit.lint import suppression
from cobkit.lint.finding import NAME, Finding
from cobkit.lint.fixes import with_fixes
from cobkit.lint.graph import Graph
from cobkit.lint.routines import TooTangled
from cobkit.lint.rules import callins, faults, game, loops, motion, signals, style, threads, values, variables, wording
from cobkit.loader import SourceUnit, Unit
from cobkit.workspace import Workspace

COMPILE_ERROR = "compile-error"
_GAME_RULES = {name for name, rule in RULES.items() if "game" in rule.sets} | {
    "killed-no-wreck-level",
    "aim-never-ready",
}


class Selection(NamedTuple):
    rules: frozenset[str] = frozenset(RULES)
    counted: frozenset[str] = frozenset()
    """Those whose style hints nobody will read. In a binary these get no line, which spares decompiling it."""


_ALL = Selection()


def lint_unit(
    unit: Unit, workspace: Workspace, selection: Selection = _ALL, binary: str | None = None
) -> list[Diagnostic]:
    """All findings that no comment silences. `binary` is the file that the engine loads, if the unit stands for it."""
    selected = selection.rules
    counted = selection.counted if type(unit) is Unit and unit.path.lower().endswith(".cob") else ()
    home = game_around(binary or unit.path, workspace) if not _GAME_RULES.isdisjoint(selected) else None
    users = home.units_of(binary or unit.path) if home and home.engine is unit.engine else None
    found = []
    quota = Quota()
    try:
        graph = Graph(unit.cob, unit.engine, selected)
        for finding in _findings(graph, unit, home, users):
            rule = RULES.get(finding.rule) if finding.rule in selected else None
            if rule and (not rule.engines or unit.engine.name in rule.engines):
                if message := quota.admit(finding.severity, rule.name, finding.message):
                    severity = finding.severity or rule.severity
                    if isinstance(finding, Diagnostic):
                        found.append(finding._replace(severity=severity, message=message))
                    else:
                        needs_line = severity != INFO or rule.name not in counted
                        found.append(
                            _place(Finding(rule.name, finding.place, message, severity), graph, unit, needs_line)
                        )
        graph.release()
    except TooTangled:
        message = (
            f"following its paths takes more than the limit of {limits.LINT_STEPS} steps, so some rules did not run"
        )
        found.append(Diagnostic(ERROR, "check-not-run", message, Span(unit.path)))
    # Lint grades what the compiler has seen too.
    stated = {(diagnostic.rule, diagnostic.span[:2]) for diagnostic in found}
    found += [d for d in map(graded, unit.warnings) if d.rule in selected and (d.rule, d.span[:2]) not in stated]
    if isinstance(unit, SourceUnit):
        found += [graded(d) for d in wording.check(unit.compilation) if d.rule in selected]
        found = with_fixes(found, unit.compilation)
    return suppression.audible(dict.fromkeys(found), unit.path, unit.texts(), workspace)


def graded(diagnostic: Diagnostic) -> Diagnostic:
    """With its rule's severity, unless it has its own."""
    if not diagnostic.rule:
        return diagnostic._replace(rule=COMPILE_ERROR if diagnostic.severity == ERROR else "compile-warning")
    return diagnostic if diagnostic.severity else diagnostic._replace(severity=RULES[diagnostic.rule].severity)


def _findings(
    graph: Graph, unit: Unit, home: Game | None, users: list[UnitDefinition] | None
) -> Iterator[Finding | Diagnostic]:
    yield from _container(unit)
    yield from faults.check(graph)
    families = (callins, loops, motion, signals, style, threads, values)
    found = [
        *[family.check(graph) for family in families],
        variables.check(graph, unit),
        game.check_killed(graph, users),
    ]
    for finding in chain.from_iterable(found):
        if not (users and game.is_excused(graph, users, finding)):
            yield finding
    for user in users or ():
        assert home
        yield from game.check(graph, home, user)
        yield from home.model_notes(user)
    if home and users:
        yield from game.check_definitions(home, [user for user in users if user.script_path])


def _container(unit: Unit) -> Iterator[Diagnostic]:
    cob = unit.cob
    layout = cob.layout
    oddities = {
        "its header misstates the length of its code": bool(layout.length_error),
        "a name overlaps another part of it, or lacks its end": bool(layout.pointers),
        "its parts are out of their usual order": [p for p in layout.parts if not isinstance(p, bytes)]
        != list(USUAL_PARTS),
    }
    for message in (message for message, is_so in oddities.items() if is_so):
        yield Diagnostic(WARNING, "malformed-cob", message, Span(unit.path))
    for script in (script for script in cob.scripts if script.entry > len(cob.code) // 4):
        yield Diagnostic("", "malformed-cob", f"the script '{script.name}' starts outside the code", Span(unit.path))


def _place(finding: Finding, graph: Graph, unit: Unit, needs_line: bool) -> Diagnostic:
    rule, place, message, severity = finding
    if isinstance(place, int):
        script = routine.name if (routine := graph.routine_at(place)) else ""
    else:
        kind, number, owner = place
        script = graph.cob.scripts[number if kind == "script" else owner].name if kind in ("script", "local") else ""
    if not needs_line:
        return Diagnostic(severity, rule, message, Span(unit.path), script=script, subject=str(place))
    if isinstance(place, int):
        blank, name = unit.diagnose(place, Problem(severity, rule, message)), ""
    else:
        name, blank = unit.declaration(*place)
        message = f"{name}: {message}" if place[0] == "script" else message.replace(NAME, name)
    return Diagnostic(severity, rule, message, blank.span, blank.notes, script=script, subject=name)
