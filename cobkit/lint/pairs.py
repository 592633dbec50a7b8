"""This module lints one source, and decides whether its source or its binary is the one to judge."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial

from cobkit.base.diagnostics import ERROR, INFO, WARNING, CobkitError, Diagnostic, Span
from cobkit.base.rules import COMPILE_ERROR
from cobkit.base.settings import DEFAULT_DIALECT, Settings, format_scale
from cobkit.compiler.differences import RULE as DIFFERENCE
from cobkit.compiler.differences import warned_differences
from cobkit.compiler.linker import link
from cobkit.compiler.object_code import CompiledUnit
from cobkit.fs.paths import path_key
from cobkit.generated.rules import RULES
from cobkit.lint.checker import Selection, errors_of, graded, lint_as_it_is, lint_unit
from cobkit.lint.suppression import levels_in, unsuppressed
from cobkit.loader import from_compiled
from cobkit.project.pairing import Pair, compilers_are_known
from cobkit.project.statuses import MATCH
from cobkit.project.verify.match import PairMatch, match_in_game, match_pair
from cobkit.workspace import Workspace

_STALE = "stale-cob"
_COMPILERS_CAN_CAUSE = frozenset(
    ["falls-off-end", "stack-overflow", *[rule.name for rule in RULES.values() if "validator" in rule.found_by]]
)


def lint_source(path: str, settings: Settings, workspace: Workspace, selection: Selection) -> list[Diagnostic]:
    """Judges a source, as its binary runs it if the two match. What keeps it from being read is always reported."""
    try:
        binary = workspace.binary_of(path)
        match = match_pair(path, binary, settings, workspace)
        if match.unit is None:
            raise CobkitError(*match.diagnostics)
        if match.status == MATCH:
            return _lint_matched(match, match.unit, workspace, selection)
        # No rule depends on the scale, so a doubt about it stops nothing.
        doubts = [d._replace(severity=WARNING) for d in match.decision.diagnostics] if match.decision else []
        unit = match.unit._replace(diagnostics=(*match.unit.diagnostics, *doubts))
        return lint_unit(from_compiled(unit), workspace, selection, running=match.binary)
    except CobkitError as error:
        return errors_of(error)


def match_for_lint(settings: Settings, home: str, workspace: Workspace, pair: Pair) -> PairMatch:
    """Compares the two halves of a pair in the game at `home`, unless `match_ahead` has done so."""
    kept = workspace.shared(_matched_ahead, home).pop(pair, None)
    return kept() if kept else _match(settings, home, workspace, pair)


def _match(settings: Settings, home: str, workspace: Workspace, pair: Pair) -> PairMatch:
    assert pair.source and pair.binary
    if not compilers_are_known(home, settings, workspace):
        # The binary itself shows which of the differences between compilers matter.
        settings = settings._replace(built_with=())
    return match_in_game(pair.source, pair.binary, settings, home, workspace)


def lint_match(
    match: PairMatch, pair: Pair, settings: Settings, selection: Selection, workspace: Workspace
) -> tuple[list[Diagnostic], str | None]:
    """Judges a binary together with its source. Returns the findings, and the dialect in which the two match."""
    source, binary = pair
    assert source and binary
    unit = match.unit
    if match.status == MATCH and unit:
        found = _lint_matched(match, unit, workspace, selection)
        about_the_pair = _unrecorded_scale(match, source)
    else:
        found = lint_as_it_is(binary, settings, workspace, selection, match.existing.data)
        if unit:
            script = from_compiled(_with_differences_as_hints(unit))
            found += _not_yet_built(lint_unit(script, workspace, selection, binary, match.binary), found, unit)
        about_the_pair = _staleness(match, source, binary, _needs_reason(source, selection, workspace), workspace)
    wanted = [d for d in map(graded, about_the_pair) if d.rule in selection.rules]
    if wanted:
        found += unsuppressed(wanted, source, workspace, match.code.source_map.texts() if match.code else None)
    if selection.most_warnings is not None:
        workspace.shared(_warned_files, "").update([path_key(d.span.path) for d in found if d.severity == WARNING])
    return found, match.dialect


def _needs_reason(source: str, selection: Selection, workspace: Workspace) -> bool:
    """Tells whether anyone may read why a binary is stale. That takes longer to work out than all the rules."""
    if _STALE not in selection.rules:
        return False
    if selection.most_warnings is None or _STALE in levels_in(os.path.dirname(source), workspace):
        return True
    return len(workspace.shared(_warned_files, "")) <= selection.most_warnings


def _warned_files(_: str, workspace: Workspace) -> set[str]:
    return set()


def lint_pair(
    settings: Settings, selection: Selection, home: str, workspace: Workspace, pair: Pair
) -> tuple[list[Diagnostic], str | None]:
    """Compares the two halves of a pair, and returns what `lint_match` does."""
    return lint_match(match_for_lint(settings, home, workspace, pair), pair, settings, selection, workspace)


def match_ahead(settings: Settings, home: str, workspace: Workspace, pair: Pair) -> None:
    """Does the part of `lint_pair` that needs no definitions, and keeps the result for it."""
    workspace.shared(_matched_ahead, home)[pair] = workspace.in_advance(
        partial(_match, settings, home, workspace, pair)
    )


def _matched_ahead(home: str, workspace: Workspace) -> dict[Pair, Callable[[], PairMatch]]:
    return {}


def _lint_matched(match: PairMatch, unit: CompiledUnit, workspace: Workspace, selection: Selection) -> list[Diagnostic]:
    code, binary = unit.code, match.existing.path
    if code.dialect is DEFAULT_DIALECT:
        unit = _with_differences_as_hints(unit)
    elif unit.diagnostics:
        # The rules find an old compiler's faults in the binary, and say what harm they do.
        faults = {d.diagnostic(code) for d in warned_differences(code, unit.scales) if not d.changes_meaning}
        unit = unit._replace(diagnostics=tuple(d for d in unit.diagnostics if d not in faults))
    found = lint_unit(from_compiled(unit), workspace, selection, binary, match.binary)
    suspects = {d.rule for d in found if d.severity != INFO} & _COMPILERS_CAN_CAUSE
    if not suspects or match.code is None or match.code is code or match.code.errors:
        return found
    try:
        rebuilt = from_compiled(link(match.code, unit.scales))
    except CobkitError:
        return found
    remaining = {
        (d.rule, d.script)
        for d in lint_unit(rebuilt, workspace, Selection(frozenset(suspects), with_fixes=False), binary, match.binary)
    }
    cure = f"; {code.dialect.title} caused this, and 'cobkit build --force {code.path}' mends it"
    return [
        d._replace(message=d.message + cure) if d.rule in suspects and (d.rule, d.script) not in remaining else d
        for d in found
    ]


def _with_differences_as_hints(unit: CompiledUnit) -> CompiledUnit:
    """Where there is a binary, `lint_unit` warns about the places that it really runs as another compiler does."""
    return unit._replace(
        diagnostics=tuple(d._replace(severity=INFO) if d.rule == DIFFERENCE else d for d in unit.diagnostics)
    )


def _not_yet_built(
    in_source: list[Diagnostic], in_binary: list[Diagnostic], unit: CompiledUnit
) -> Iterator[Diagnostic]:
    """Yields the faults that only the source has. The game does not run them yet, so none is an error."""
    known = {(finding.rule, finding.script) for finding in in_binary}
    for finding in in_source:
        if (finding.rule, finding.script) not in known:
            # A finding on a definition names the binary, which does not have the fault.
            if finding.span.path not in unit.code.dependencies:
                finding = finding._replace(message=f"once its script is rebuilt, {finding.message}")
            yield finding._replace(severity=WARNING) if finding.severity == ERROR else finding


def _staleness(
    match: PairMatch, source: str, binary: str, with_reason: bool, workspace: Workspace
) -> Iterator[Diagnostic]:
    name = os.path.basename(binary)
    if match.binary and match.unit:
        message = f"{name}, which is what runs, was not built from this source"
        if with_reason:
            from cobkit.project.verify.reasons import stale_reason

            message += f": {stale_reason(match)}"
        config = workspace.config(os.path.dirname(source))
        is_held = config is not None and config.hold(source, match.existing.checksum) is not None
        yield Diagnostic(INFO if is_held else "", _STALE, message, Span(source, 1))
    elif match.binary:
        # The game runs the binary, and is none the worse.
        for error in match.errors[:1]:
            yield error._replace(
                severity=WARNING, rule=COMPILE_ERROR, message=f"{name} cannot be rebuilt: {error.message}"
            )


def _unrecorded_scale(match: PairMatch, source: str) -> Iterator[Diagnostic]:
    value = match.fits[0].linear
    if (
        value != DEFAULT_DIALECT.linear_scale
        and match.decision
        and match.decision.linear.origin in ("binary", "record")
    ):
        scale = format_scale(value)
        message = f"its binary has [1] = {scale}, which neither the source nor cobkit.toml records; run 'cobkit init'"
        yield Diagnostic("", "linear-scale", message, Span(source, 1))
