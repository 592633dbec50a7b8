"""Runs the rules on one script, and places their findings in its text."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from cobkit import limits
from cobkit.cob.builder import Problem
from cobkit.cob.container import USUAL_PARTS
from cobkit.diagnostics import ERROR, WARNING, Diagnostic, Quota, Span
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.generated.rules import RULES
from cobkit.lint import silencing
from cobkit.lint.finding import NAME, Finding
from cobkit.lint.graph import Graph, TooTangled
from cobkit.lint.mending import with_fixes
from cobkit.lint.rules import callins, faults, game, loops, motion, signals, style, threads, values, variables, wording
from cobkit.units import SourceUnit, Unit
from cobkit.workspace import Workspace

COMPILE_ERROR = "compile-error"
_GAME_RULES = {name for name, rule in RULES.items() if "game" in rule.sets} | {
    "killed-no-wreck-level",
    "aim-never-ready",
}


def lint_unit(
    unit: Unit, workspace: Workspace, selected: Collection[str] = RULES.keys(), binary: str | None = None
) -> list[Diagnostic]:
    """All findings that no comment silences. `binary` is the file that the engine loads, if the unit stands for it."""
    home = game_around(binary or unit.path, workspace) if not _GAME_RULES.isdisjoint(selected) else None
    users = home.units_of(binary or unit.path) if home and home.engine is unit.engine else None
    found = []
    quota = Quota()
    try:
        graph = Graph(unit.cob, unit.engine)
        for finding in _findings(graph, unit, home, users):
            if finding.rule in selected and unit.engine.name in (RULES[finding.rule].engines or [unit.engine.name]):
                if message := quota.admit(finding.severity, finding.rule, finding.message):
                    kept = finding._replace(message=message)
                    found.append(graded(kept if isinstance(kept, Diagnostic) else _place(kept, graph, unit)))
        graph.release()
    except TooTangled:
        message = (
            f"following its paths takes more than the limit of {limits.LINT_STEPS} steps, so some rules did not run"
        )
        found.append(Diagnostic(ERROR, COMPILE_ERROR, message, Span(unit.path)))
    # Lint grades what the compiler has seen too.
    stated = {(diagnostic.rule, diagnostic.span[:2]) for diagnostic in found}
    found += [d for d in map(graded, unit.warnings) if d.rule in selected and (d.rule, d.span[:2]) not in stated]
    if isinstance(unit, SourceUnit):
        found += [graded(d) for d in wording.check(unit.compilation) if d.rule in selected]
        found = with_fixes(found, unit.compilation)
    return silencing.audible(dict.fromkeys(found), unit.path, unit.texts(), workspace)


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
    families: list[Iterable[Finding]] = [
        family.check(graph) for family in (callins, loops, motion, signals, style, threads, values)
    ]
    for family in (*families, variables.check(graph, unit), game.check_killed(graph, users)):
        yield from (finding for finding in family if not (users and game.is_excused(graph, users, finding)))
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


def _place(finding: Finding, graph: Graph, unit: Unit) -> Diagnostic:
    rule, place, message, severity = finding
    if isinstance(place, int):
        script = routine.name if (routine := graph.routine_at(place)) else ""
        return unit.diagnose(place, Problem(severity, rule, message))._replace(script=script)
    kind, number, owner = place
    name, blank = unit.declaration(kind, number, owner)
    script = graph.cob.scripts[number if kind == "script" else owner].name if kind in ("script", "local") else ""
    text = f"{name}: {message}" if kind == "script" else message.replace(NAME, name)
    return blank._replace(severity=severity, rule=rule, message=text, script=script, subject=name)
