"""This module has the `verify` command."""

from __future__ import annotations

import argparse
from collections import Counter

from cobkit.base.diagnostics import Span
from cobkit.base.settings import format_scale
from cobkit.cli import console, games, options, workers
from cobkit.generated.profiles import DIALECTS
from cobkit.project.build.causes import shared_cause, some_names
from cobkit.project.statuses import MATCH, NO_SOURCE, STALE
from cobkit.project.verify.driver import Verdict, verify_report

_SCREENFUL = 20
"""Without -v, a longer report is summed up."""


def configure_verify(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `verify`."""
    options.add_paths(parser, "a game, an archive, or scripts of one; by default, the working folder")
    games.add_verbose(parser)
    options.add_source_settings(parser)
    options.add_format(parser)


def run_verify(arguments: argparse.Namespace) -> int:
    """Prints how each source stands to its binary."""
    paths = options.expand(arguments.paths) or [games.default_game()]
    report = verify_report(paths, options.settings_of(arguments), workers.workspace(), games.runner(arguments))
    verdicts, verbose = report.verdicts, arguments.verbose
    if notes := games.diagnostic_lines(report.warnings, verbose) + games.left_out_lines(report.left_out, verbose):
        console.say("\n".join(notes))
    if arguments.format == "json":
        console.out_json([_record(verdict) for verdict in verdicts])
    else:
        # What needs attention comes last, where it stays in sight.
        ordered = sorted(verdicts, key=lambda verdict: (verdict.status != MATCH, verdict.status != NO_SOURCE))
        lines = list(map(_line, ordered)) if verbose or len(ordered) <= _SCREENFUL else _summary(ordered)
        total = f"{console.count(len(verdicts), 'script')}: {games.tally(v.status for v in verdicts)}"
        console.out_lines([*lines, total])
    return int(any(verdict.status not in (MATCH, NO_SOURCE) for verdict in verdicts))


def _summary(verdicts: list[Verdict]) -> list[str]:
    """Returns one line for each group of like verdicts, and one for each fault that stands alone."""
    matches = Counter(_how(verdict) for verdict in verdicts if verdict.status == MATCH)
    lines = [f"{MATCH:10}{console.count(count, 'script')}: {how}" for how, count in matches.most_common()]
    lines = games.shortened(lines, "kinds of match", False)
    if sourceless := [verdict.binary or "" for verdict in verdicts if verdict.status == NO_SOURCE]:
        lines.append(f"{NO_SOURCE:10}{some_names(sourceless)}")
    if held := [verdict.source or "" for verdict in verdicts if verdict.is_held]:
        lines.append(f"{STALE:10}held in cobkit.toml: {some_names(held)}")
    groups: dict[tuple[Span, ...], list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.status not in (MATCH, NO_SOURCE) and not verdict.is_held:
            groups.setdefault(verdict.causes or tuple([error.span for error in verdict.errors[:1]]), []).append(verdict)
    for places, group in groups.items():
        sources = [verdict.source or "" for verdict in group]
        if not places or len(group) == 1:
            lines += map(_line, group)
        elif group[0].status == STALE:
            lines.append(f"{STALE:10}{places[0]._replace(column=0)}: {shared_cause(sources, places)}")
        else:
            lines.append(f"{group[0].status:10}{some_names(sources)}: {group[0].reason}")
    return [*lines, "-v lists every script."]


def _record(verdict: Verdict) -> dict[str, object]:
    settings = verdict.settings
    how = {
        "dialect": settings.dialect,
        "linear_scale": _number(settings.linear_scale),
        "angular_scale": _number(settings.angular_scale),
        "rounding": settings.rounding,
        "cob_version": settings.cob_version,
        "engine": settings.engine,
        "include": list(settings.include_dirs),
    }
    return {
        "source": verdict.source,
        "binary": verdict.binary,
        "status": verdict.status,
        **(how if verdict.status == MATCH else dict.fromkeys(how)),
        "reason": verdict.reason or None,
    }


def _number(scale: float | None) -> float | None:
    return int(scale) if scale and scale == int(scale) else scale


def _how(verdict: Verdict) -> str:
    settings = verdict.settings
    linear, angular = (format_scale(scale or 0) for scale in (settings.linear_scale, settings.angular_scale))
    how = f"{settings.dialect}, [1] = {linear}, <1> = {angular}"
    is_own_rounding = settings.rounding == DIALECTS[settings.dialect or ""].rounding
    return how if is_own_rounding else f"{how}, rounding {settings.rounding}"


def _line(verdict: Verdict) -> str:
    line = f"{verdict.status:10}{verdict.source or verdict.binary}"
    if verdict.source and verdict.binary and verdict.source[:-4].lower() != verdict.binary[:-4].lower():
        line += f" -> {verdict.binary}"
    detail = _how(verdict) if verdict.status == MATCH else verdict.reason
    if verdict.is_held:
        detail += " (held)"
    return f"{line}: {detail}" if detail else line
