"""This module runs the checks on one script file, and places their findings in its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic, Quota, Span
from cobkit.base.light_typing import NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR, OF_FILES, RULE_SETS
from cobkit.base.source_map import Place
from cobkit.bos.edits import EditError
from cobkit.compiler.differences import RULE as DIFFERENCE
from cobkit.compiler.scales.records import read_existing
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.generated.rules import RULES
from cobkit.ir.cfg import BudgetExceeded
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import FixSite, remove_span
from cobkit.lint.registry import CHECKS, DEFINITION_CHECKS, NAME, Declared, Finding, require_checks
from cobkit.lint.suppression import rule_levels, unsuppressed
from cobkit.loader import LoadedScript
from cobkit.workspace import Workspace

import_module("cobkit.lint.rules")
require_checks(reported_elsewhere=OF_FILES)

_ASKING_THE_GAME = RULE_SETS["game"] | {"killed-no-wreck-level", "aim-never-ready", "query-unset"}


class Selection(NamedTuple):
    """A selection says which rules run, and how much work their findings get."""

    rules: frozenset[str] = RULE_SETS["all"]
    counted: frozenset[str] = frozenset()
    """The hints of these rules are only counted. In a binary they get no line, which spares decompiling it."""
    with_fixes: bool = True
    with_silenced: bool = False
    """Comments and the `[rules]` table hide nothing."""


_EVERYTHING = Selection()


def lint_unit(
    script: LoadedScript, workspace: Workspace, selection: Selection = _EVERYTHING, binary: str | None = None
) -> list[Diagnostic]:
    """Returns the findings that nothing silences. `binary` is the file that the engine loads for this script."""
    path = binary or script.path
    game = None if _ASKING_THE_GAME.isdisjoint(selection.rules) else game_around(path, workspace)
    if game and game.engine.family != script.engine.family:
        game = None
    context = LintContext(script, game, game.units_of(path) if game else [])
    selection = selection._replace(counted=selection.counted.difference(rule_levels(script.path, workspace)))
    found: list[Diagnostic] = []
    try:
        for diagnostic in _run_checks(context, selection):
            found.append(diagnostic)
    except BudgetExceeded:
        message = (
            f"following its paths takes more than the limit of {limits.LINT_STEPS} steps, so some rules did not run"
        )
        found.append(Diagnostic(ERROR, CHECK_NOT_RUN, message, Span(script.path)))
    context.graph.release()
    # Where the compiler has seen the same fault, lint's finding has the better severity.
    seen = {(diagnostic.rule, diagnostic.span[:2]) for diagnostic in found}
    others = [d for d in _from_the_compiler(script, binary, selection, workspace) if (d.rule, d.span[:2]) not in seen]
    if game:
        others += [*check_definitions(game, [u for u in context.units if u.script_path]), *game.unknown_for(path)]
        others += [note for unit in context.units for note in game.model_notes(unit)]
    found += selected(others, selection)
    found = list(dict.fromkeys(found))
    return found if selection.with_silenced else unsuppressed(found, script.path, workspace, script.source_map.texts())


def check_definitions(game: Game, units: list[UnitDefinition]) -> Iterator[Diagnostic]:
    """Yields the faults of units that need no script to be seen."""
    for unit in units:
        for rule, check in DEFINITION_CHECKS.items():
            for finding in check(game, unit):
                assert isinstance(finding.place, Span)
                yield Diagnostic(finding.severity, rule, finding.message, finding.place)


def selected(diagnostics: Iterable[Diagnostic], selection: Selection) -> list[Diagnostic]:
    """Grades diagnostics, and returns those that are selected or that say why a check could not run."""
    return [
        d for d in map(graded, diagnostics) if d.rule in selection.rules or d.rule in (COMPILE_ERROR, CHECK_NOT_RUN)
    ]


def graded(diagnostic: Diagnostic) -> Diagnostic:
    """Gives a diagnostic a rule and a severity if it lacks them. It raises KeyError for an id that the spec lacks."""
    rule = RULES[diagnostic.rule or (COMPILE_ERROR if diagnostic.severity == ERROR else "compile-warning")]
    return diagnostic._replace(rule=rule.name, severity=diagnostic.severity or rule.severity)


def _from_the_compiler(
    script: LoadedScript, binary: str | None, selection: Selection, workspace: Workspace
) -> list[Diagnostic]:
    """Returns the compiler's warnings with their fixes, and the places whose meaning a rebuild would change."""
    found, unit = list(script.diagnostics), script.compiled
    fixes = {}
    if unit and unit.code.doubts and DIFFERENCE in selection.rules:
        running = read_existing(binary or workspace.binary_of(script.path), workspace).cob
        if running and running.code != unit.cob.code:
            from cobkit.compiler.rebuilding import changed_meanings

            changed = [d.diagnostic(unit.code) for d in changed_meanings(unit.code, unit.scales, running)]
            places = {(d.rule, d.span, d.notes) for d in changed}
            found = changed + [d for d in found if (d.rule, d.span, d.notes) not in places]
        if selection.with_fixes:
            from cobkit.compiler.clarifying import difference_fixes

            fixes = difference_fixes(unit, running)
    for stray in found:
        if stray.rule == "stray-punctuation" and stray.span.path == script.path and not stray.notes:
            fixes[stray] = remove_span(stray.span)
    return [d._replace(fix=fixes.get(d._replace(severity=WARNING))) for d in found]


def _run_checks(context: LintContext, selection: Selection) -> Iterator[Diagnostic]:
    engine = context.engine.name
    wanted = {name for name in selection.rules if not RULES[name].engines or engine in RULES[name].engines}
    quota = Quota()
    for check, rules in CHECKS.items():
        if wanted.isdisjoint(rules):
            continue
        for finding in check(context):
            if not finding.rule and len(rules) > 1:
                raise LookupError(f"{check.__name__} reports several rules, so each finding must name one")
            rule = RULES[finding.rule or rules[0]]
            if rule.name in wanted and (message := quota.admit(finding.severity, rule.name, finding.message)):
                complete = Finding(finding.place, message, finding.severity or rule.severity, finding.fix, rule.name)
                yield _placed(complete, context, selection)


def _placed(finding: Finding, context: LintContext, selection: Selection) -> Diagnostic:
    place, message, severity, make_fix, rule = finding
    script = context.script
    owner = _script_around(place, context)
    name = ""
    if isinstance(place, Span):
        span, notes = Place(place)
    elif severity == INFO and rule in selection.counted and script.path.lower().endswith(".cob"):
        return Diagnostic(severity, rule, message, Span(script.path), script=owner, subject=str(place))
    elif isinstance(place, Declared):
        name, span, notes = script.source_map.declaration(*place)
        message = f"{name}: {message}" if place.kind == "script" else message.replace(NAME, name)
    elif isinstance(place, int):
        span, notes = script.source_map.locate(place)
    else:
        span, notes = place
    fix = None
    # A header or a macro serves other places too, so only the unit's own text gets a fix.
    if make_fix and selection.with_fixes and context.source and not notes and span.path == script.path:
        with suppress(EditError):
            fix = make_fix(FixSite(context.source, span))
    return Diagnostic(severity, rule, message, span, notes, fix, owner, name)


def _script_around(place: int | Declared | Place | Span, context: LintContext) -> str:
    if isinstance(place, int):
        procedure = context.graph.procedure_at(place)
        return procedure.name if procedure else ""
    if isinstance(place, Declared) and place.kind in ("script", "local"):
        return context.script.cob.scripts[place.number if place.kind == "script" else place.script].name
    return ""
