"""The `verify` command."""

from __future__ import annotations

import argparse

from cobkit.base.settings import format_scale
from cobkit.cli import console, games, options, workers
from cobkit.generated.profiles import DIALECTS
from cobkit.project.statuses import MATCH, NO_SOURCE
from cobkit.project.verify.driver import Verdict, verify


def configure_verify(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "a game, an archive, or scripts of one; by default, the working folder")
    options.add_source_settings(parser)
    options.add_format(parser)


def run_verify(arguments: argparse.Namespace) -> int:
    paths = options.expand(arguments.paths) or [games.default_game()]
    verdicts = verify(paths, options.settings_of(arguments), workers.workspace(), games.runner(arguments))
    if arguments.format == "json":
        console.out_json([_record(verdict) for verdict in verdicts])
    else:
        # What needs attention comes last, where it stays in sight.
        ordered = sorted(verdicts, key=lambda verdict: (verdict.status != MATCH, verdict.status != NO_SOURCE))
        console.out_lines(map(_line, ordered))
        console.say(f"{console.count(len(verdicts), 'script')}: {games.tally(v.status for v in verdicts)}")
    return int(any(verdict.status not in (MATCH, NO_SOURCE) for verdict in verdicts))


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


def _line(verdict: Verdict) -> str:
    settings, detail = verdict.settings, verdict.reason
    if verdict.status == MATCH and settings.dialect:
        linear, angular = (format_scale(scale or 0) for scale in (settings.linear_scale, settings.angular_scale))
        rounding = f", rounding {settings.rounding}" * (settings.rounding != DIALECTS[settings.dialect].rounding)
        detail = f"{settings.dialect}, [1] = {linear}, <1> = {angular}{rounding}"
    names = verdict.source or verdict.binary or ""
    if verdict.source and verdict.binary and verdict.source[:-4].lower() != verdict.binary[:-4].lower():
        names += f" -> {verdict.binary}"
    return f"{verdict.status:10}{names}{': ' * bool(detail)}{detail}"
