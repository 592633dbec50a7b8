"""This module gathers the findings in one script file: those of the checks, of the compiler and of its game."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from importlib import import_module

from cobkit.base import limits
from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR, OF_FILES, RULE_SETS
from cobkit.base.settings import Settings
from cobkit.cob.container import Cob
from cobkit.fs.paths import dirname
from cobkit.generated.rules import RULES
from cobkit.ir.flow_graph import BudgetExceeded
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import remove_span
from cobkit.lint.placing import run_checks
from cobkit.lint.registry import DEFINITION_CHECKS, require_checks
from cobkit.lint.suppression import levels_in, unsuppressed
from cobkit.loader import LoadedScript, load_script
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.compiler.object_code import CompiledUnit
    from cobkit.game.catalog import Game, UnitDefinition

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
    most_warnings: int | None = None
    """If a run has more warnings than this, they are all only counted, so a stale binary needs no reason."""


_EVERYTHING = Selection()


def lint_as_it_is(
    path: str, settings: Settings, workspace: Workspace, selection: Selection, data: bytes | None = None
) -> list[Diagnostic]:
    """Judges a file without its other half. What keeps it from being read is reported, selected or not."""
    try:
        return lint_unit(load_script(path, settings, workspace, data), workspace, selection)
    except CobkitError as error:
        return errors_of(error)


def errors_of(error: CobkitError) -> list[Diagnostic]:
    """Returns the findings for a script that cannot be read."""
    return [graded(diagnostic) for diagnostic in error.diagnostics if diagnostic.severity == ERROR]


def lint_unit(
    script: LoadedScript,
    workspace: Workspace,
    selection: Selection = _EVERYTHING,
    binary: str | None = None,
    running: Cob | None = None,
) -> list[Diagnostic]:
    """Returns the findings that nothing silences.

    `binary` is the file that the engine loads for this script, and `running` its content, if that has been read.
    """
    path = binary or script.path
    game = None if _ASKING_THE_GAME.isdisjoint(selection.rules) else _game_of(path, script, workspace)
    levels = levels_in(dirname(script.path), workspace)
    context = LintContext(script, script.lifted(), game, game.units_of(path) if game else [])
    counted = selection.counted.difference(levels) if levels else selection.counted
    found: list[Diagnostic] = []
    try:
        for diagnostic in run_checks(context, selection.rules, counted, selection.with_fixes):
            found.append(diagnostic)
    except BudgetExceeded:
        message = (
            f"following its paths takes more than the limit of {limits.LINT_STEPS} steps, so some rules did not run"
        )
        found.append(Diagnostic(ERROR, CHECK_NOT_RUN, message, Span(script.path)))
    context.graph.release()
    others = list(script.diagnostics)
    if script.compiled:
        others = _from_the_compiler(script.compiled, binary, running, selection, workspace)
    if others:
        # Where the compiler has seen the same fault, lint's finding has the better severity.
        seen = {(diagnostic.rule, diagnostic.span[:2]) for diagnostic in found}
        others = [d for d in others if (d.rule, d.span[:2]) not in seen]
    if game:
        others += [*check_definitions(game, [u for u in context.units if u.script_path]), *game.unknown_for(path)]
        others += [note for unit in context.units for note in game.model_notes(unit)]
    found += selected(others, selection)
    found = list(dict.fromkeys(found))
    if selection.with_silenced:
        return found
    return unsuppressed(found, script.path, workspace, script.source_map.texts(), levels)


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
    if diagnostic.rule and diagnostic.severity:
        return diagnostic
    return diagnostic._replace(rule=rule.name, severity=diagnostic.severity or rule.severity)


def _game_of(path: str, script: LoadedScript, workspace: Workspace) -> Game | None:
    from cobkit.game.catalog import game_around

    game = game_around(path, workspace)
    return game if game and game.engine.family == script.engine.family else None


def _from_the_compiler(
    unit: CompiledUnit, binary: str | None, running: Cob | None, selection: Selection, workspace: Workspace
) -> list[Diagnostic]:
    """Returns the compiler's warnings with their fixes, and the places whose meaning a rebuild would change."""
    from cobkit.compiler.differences import RULE as DIFFERENCE
    from cobkit.compiler.scales.records import read_existing

    found, path = list(unit.diagnostics), unit.code.path
    fixes = {}
    if unit.code.doubts and DIFFERENCE in selection.rules:
        running = running or read_existing(binary or workspace.binary_of(path), workspace).cob
        if running and running.code != unit.cob.code:
            from cobkit.compiler.rebuilding import changed_meanings

            changed = [d.diagnostic(unit.code) for d in changed_meanings(unit.code, unit.scales, running)]
            places = {(d.rule, d.span, d.notes) for d in changed}
            found = changed + [d for d in found if (d.rule, d.span, d.notes) not in places]
        if selection.with_fixes:
            from cobkit.compiler.clarifying import difference_fixes

            fixes = difference_fixes(unit, running)
    for stray in found:
        if stray.rule == "stray-punctuation" and stray.span.path == path and not stray.notes:
            fixes[stray] = remove_span(stray.span)
    return [d._replace(fix=fixes.get(d._replace(severity=WARNING))) for d in found] if fixes else found
