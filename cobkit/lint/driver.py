"""Lints files, folders and games. In a folder, the binary is judged, and findings go on its source if that matches."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from cobkit.base.diagnostics import ERROR, INFO, WARNING, CobkitError, Diagnostic, Span, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.rules import COMPILE_ERROR, RULE_SETS
from cobkit.base.settings import DEFAULT_DIALECT, Settings, format_scale
from cobkit.compiler.dialect_check import RULE as DIFFERENCE
from cobkit.compiler.scale_inference import LINEAR
from cobkit.game.catalog import game_around
from cobkit.lint.checker import Selection, check_definitions, graded, lint_unit, selected
from cobkit.lint.suppression import unsuppressed
from cobkit.loader import SourceUnit, open_unit
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, folder_of, lies_in
from cobkit.project.statuses import MATCH, STALE
from cobkit.project.verify.driver import match_in_game, odd_scales
from cobkit.project.verify.matching import Match
from cobkit.workspace import Workspace

Item = str | tuple[str, Pair]
"""A file by itself, or a pair with the folder of its game."""

ORDER = {ERROR: 0, WARNING: 1, INFO: 2}
_ON_DEFINITIONS = ("weapon-no-aim", "weapon-no-piece", "no-killed")


class _Outcome(NamedTuple):
    findings: list[Diagnostic]
    status: str = ""
    """Of a pair."""
    scale: float | None = None
    """The linear one, if it is known."""


def lint_paths(
    paths: Sequence[str],
    settings: Settings,
    workspace: Workspace,
    selection: Selection,
    run: Runner | None = None,
) -> tuple[list[Diagnostic], list[str]]:
    """The findings, the gravest first and each once, and the files that were judged."""
    found: list[Diagnostic] = []
    items: list[Item] = []
    for path in paths:
        try:
            items += _items(path, workspace) if workspace.files.is_folder(path) else [path]
            found += _definitions(path, workspace, selection) if workspace.files.is_folder(path) else []
        except CobkitError as error:
            found += map(graded, error.diagnostics)
    items = list(dict.fromkeys(items))
    run = run or in_turn(workspace)
    job = partial(_lint, settings._replace(strict=False), selection)
    outcomes = dict(zip(items, run(job, [(item, None) for item in items])))
    scales = odd_scales(outcome.scale for outcome in outcomes.values() if outcome.status == MATCH)
    unsure = [item for item, outcome in outcomes.items() if outcome.status == STALE and not outcome.scale]
    guesses = list(product(unsure, scales))
    outcomes |= {item: outcome for (item, _), outcome in zip(guesses, run(job, guesses)) if outcome.status == MATCH}
    found += [finding for outcome in outcomes.values() for finding in outcome.findings]
    judged = [item if isinstance(item, str) else item[1].source or item[1].binary or "" for item in items]
    return in_order(found), judged


def in_order(found: list[Diagnostic]) -> list[Diagnostic]:
    """A header's finding is the same for every unit that includes it."""
    distinct = {
        (d.rule, os.path.normpath(d.span.path), d.span[1:3], d.message, d.span.line or d.subject): d
        for d in reversed(found)
    }
    return sorted(
        distinct.values(), key=lambda d: (ORDER[d.severity], d.span.path.lower(), d.span[1:3], d.rule, d.message)
    )


def lint_file(
    path: str, settings: Settings, workspace: Workspace, selection: Selection, data: bytes | None = None
) -> list[Diagnostic]:
    """Whatever keeps a file from being read is reported, selected or not."""
    try:
        unit = open_unit(path, settings, workspace, data)
    except CobkitError as error:
        errors = [diagnostic for diagnostic in error.diagnostics if diagnostic.severity == ERROR]
        if not settings.linear_scale and all(diagnostic.rule == "unknown-scale" for diagnostic in errors):
            # No rule depends on the scale.
            assumed = settings._replace(linear_scale=DEFAULT_DIALECT.linear_scale)
            unknown = [d._replace(severity=WARNING) for d in errors if d.rule in selection.rules]
            return unknown + lint_file(path, assumed, workspace, selection, data)
        return [graded(diagnostic) for diagnostic in errors]
    return lint_unit(unit, workspace, selection)


def _items(folder: str, workspace: Workspace) -> list[Item]:
    home = workspace.home(folder_of(folder, workspace))
    pairs = [pair for pair in Pairing(home, workspace).pairs if any(lies_in(half, folder) for half in pair)]
    game = game_around(folder, workspace)
    known = {os.path.abspath(pair.binary) for pair in pairs if pair.binary}
    packed = game.tree.below("", ".cob").values() if game and game.tree.archives else ()
    pairs += [Pair(None, path) for path in packed if lies_in(path, folder) and os.path.abspath(path) not in known]
    items: list[Item] = [(home, p) if p.source and p.binary else p.source or p.binary or "" for p in pairs]
    items += workspace.files.walk(folder, ".coba")
    if not items and not (game and game.units):
        raise refusal(folder, "there is no .bos, .cob or .coba file here")
    return items


def _definitions(folder: str, workspace: Workspace, selection: Selection) -> list[Diagnostic]:
    game = game_around(folder, workspace) if RULE_SETS["game"] & selection.rules else None
    if game is None or not lies_in(game.root or ".", folder):
        return []
    found = [*check_definitions(game, game.units), *game.unknown, *game.tree.damage]
    config = workspace.config(folder)
    found += config.warnings if config else []
    return unsuppressed(selected(found, selection), folder, workspace)


def _lint(settings: Settings, selection: Selection, workspace: Workspace, task: tuple[Item, float | None]) -> _Outcome:
    """The task may have a guess at the linear scale."""
    item, guess = task
    if isinstance(item, str):
        return _Outcome(lint_file(item, settings, workspace, selection))
    home, (source, binary) = item
    assert source and binary
    match = match_in_game(source, binary, settings._replace(linear_scale=guess) if guess else settings, home, workspace)
    compilation = match.compilation_at_any_scale()
    if match.status == MATCH and compilation:
        found = lint_unit(SourceUnit(compilation), workspace, selection, binary)
        # For the binary, a missing return is a matter for falls-off-end.
        found = [d for d in found if not (d.rule == DIFFERENCE and d.span.text[d.span.column - 1 :].startswith("}"))]
        if match.settings.dialect == DEFAULT_DIALECT.name:
            # The binary shows that no such compiler built this unit.
            found = [d._replace(severity=INFO) if d.rule == DIFFERENCE else d for d in found]
        elif any(finding.severity == ERROR for finding in found):
            rebuilt = match.settings._replace(dialect=DEFAULT_DIALECT.name)
            found = _blaming_the_compiler(found, lint_file(source, rebuilt, workspace, selection), source)
        own = list(_unrecorded_scale(match, source, settings, workspace))
    else:
        found = lint_file(binary, settings, workspace, selection)
        found += _not_yet_built(lint_unit(SourceUnit(compilation), workspace, selection), found) if compilation else []
        own = list(_stale(match, source, binary))
    found += unsuppressed(selected(own, selection), source, workspace)
    return _Outcome(found, match.status, match.settings.linear_scale)


def _blaming_the_compiler(found: list[Diagnostic], rebuilt: list[Diagnostic], source: str) -> list[Diagnostic]:
    remaining = {finding.rule for finding in rebuilt}
    advice = f"; an old compiler caused this, and 'cobkit build --force {source}' mends it"
    is_mended = [f.severity == ERROR and not remaining & {f.rule, COMPILE_ERROR} for f in found]
    return [f._replace(message=f.message + advice * mended) for f, mended in zip(found, is_mended)]


def _not_yet_built(in_source: list[Diagnostic], in_binary: list[Diagnostic]) -> list[Diagnostic]:
    """The game does not run these faults yet, so none is an error."""
    known = {(finding.rule, finding.script) for finding in in_binary}
    new = [finding for finding in in_source if (finding.rule, finding.script) not in known or finding.fix]
    return [
        finding._replace(
            severity=WARNING if finding.severity == ERROR else finding.severity,
            # A finding on a definition names the binary, which does not have the fault.
            message="once its script is rebuilt, " * (finding.rule in _ON_DEFINITIONS) + finding.message,
        )
        for finding in new
    ]


def _stale(match: Match, source: str, binary: str) -> Iterator[Diagnostic]:
    name = os.path.basename(binary)
    if match.binary and match.compilation:
        from cobkit.project.diff.comparison import changes_from, summary

        reason = summary(changes_from(match.binary, match.compilation))
        yield Diagnostic(
            "", "stale-cob", f"{name}, which is what runs, was not built from this source: {reason}", Span(source, 1)
        )
    elif match.binary:
        # The game runs the binary, and is none the worse.
        for error in match.errors[:1]:
            message = f"{name} cannot be rebuilt: {error.message}"
            yield error._replace(severity=WARNING, rule=COMPILE_ERROR, message=message)


def _unrecorded_scale(match: Match, source: str, settings: Settings, workspace: Workspace) -> Iterator[Diagnostic]:
    scales = {scaling.linear_scale for scaling in match.scalings}
    unit = match.compilation
    if unit and DEFAULT_DIALECT.linear_scale not in scales and None not in scales:
        if not unit.fixed(workspace.settings_for(source, settings))[0][LINEAR]:
            scale = format_scale(unit.scales[LINEAR])
            message = (
                f"its binary has [1] = {scale}, which neither the source nor cobkit.toml records; run 'cobkit init'"
            )
            yield Diagnostic("", "linear-scale", message, Span(source, 1))


def sources_in(paths: Sequence[str], workspace: Workspace) -> list[str]:
    """Returns the BOS sources that some paths name or hold."""
    items = [
        item for path in paths for item in (_items(path, workspace) if workspace.files.is_folder(path) else [path])
    ]
    named = [item if isinstance(item, str) else item[1].source or "" for item in items]
    return [path for path in dict.fromkeys(named) if path.lower().endswith(".bos")]
