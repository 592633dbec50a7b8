"""This module has the `build` command."""

from __future__ import annotations

import argparse
import time

from cobkit.base.diagnostics import ERROR, NOTE, CobkitError, Diagnostic, Span
from cobkit.cli import console, games, options, workers
from cobkit.project.build.causes import MEANING_ADVICE, problems_by_cause, shared_cause, some_names
from cobkit.project.build.driver import BuildReport, build
from cobkit.project.build.tasks import BuildRequest, BuildResult
from cobkit.project.statuses import BUILT, FAULTY, HELD, MATCH

_POLL_SECONDS = 0.25
_LOST_LINES = 24
"""Without -v, this much is shown of what a build would change in a held binary."""
_HELD_LINES = 5
_HELD_IN_FULL = 3

_UNEXPLAINED_ADVICE = (
    "A held binary may have the only copy of a fix. 'cobkit diff X.cob X.bos' shows all that would change (- is lost);",
    "'cobkit build --force X.bos' replaces it, and keeps a backup.",
)


def configure_build(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `build`."""
    options.add_paths(parser, "a game, or sources of one; by default, the working folder")
    add = parser.add_argument
    add("--force", action="store_true", help="also replace binaries that their sources do not explain")
    add("--check", action="store_true", help="write nothing, and fail if a binary is out of date")
    add("--watch", action="store_true", help="build again whenever a file changes")
    games.add_verbose(parser)
    options.add_source_settings(parser)
    options.add_strict(parser)
    options.add_format(parser)


def run_build(arguments: argparse.Namespace) -> int:
    """Builds once, and then again after each change if that is asked for."""
    if arguments.check and (arguments.force or arguments.watch):
        raise console.WrongCall("--check writes nothing, so it goes with neither --force nor --watch")
    paths = options.expand(arguments.paths) or ["."]
    request = BuildRequest(options.settings_of(arguments), arguments.force, arguments.check, grade=games.grade)
    report = build(paths, request, workers.workspace(), games.runner(arguments))
    if report.adopted:
        # The user has not seen these holds yet, and one may be keeping an edit out of the game.
        report = report._replace(results=[result._replace(is_accepted=False) for result in report.results])
    _show(report, arguments)
    if arguments.watch:
        _watch(paths, request._replace(force=False, is_repeat=True), arguments)
    return int(any(result.has_failed for result in report.results) or bool(arguments.strict and report.warnings))


def _watch(paths: list[str], request: BuildRequest, arguments: argparse.Namespace) -> None:
    console.say("Watching for changes; Ctrl-C stops.")
    told: dict[str, BuildResult] = {}
    errors: tuple[Diagnostic, ...] = ()
    while True:
        time.sleep(_POLL_SECONDS)
        workers.workspace.cache_clear()
        try:
            report = build(paths, request, workers.workspace(), games.runner(arguments))
        except CobkitError as error:
            if error.diagnostics != errors:
                console.report(error.diagnostics)
            errors = error.diagnostics
            continue
        errors = ()
        # A unit that still has the same fault is told about once.
        fresh = [result for result in report.results if result.is_fresh]
        if news := [result for result in fresh if result.status == BUILT or told.get(result.source) != result]:
            _show(report._replace(results=news, left_out=[]), arguments)
        told |= {result.source: result for result in fresh}


def _show(report: BuildReport, arguments: argparse.Namespace) -> None:
    results, verbose = report.results, arguments.verbose
    lines = games.diagnostic_lines(report.warnings, verbose)
    for adopted in report.adopted:
        lines.append(f"Wrote {adopted.path}, which records this game's scales and held binaries; commit it")
    lines += games.left_out_lines(report.left_out, verbose)
    if arguments.format == "json":
        console.out_json([_record(result) for result in results])
    else:
        if arguments.check:
            lines += games.diagnostic_lines(problems_by_cause(results), verbose)
        else:
            lines += games.diagnostic_lines([d for r in results if r.status != HELD for d in r.diagnostics], verbose)
        lines += _built_lines([result for result in results if result.status == BUILT], verbose)
        lines += _held_lines([result for result in results if result.status == HELD], verbose)
        lines.append(f"{console.count(len(results), 'source')}: {games.tally(map(_word, results))}")
    if lines:
        console.say("\n".join(lines))


def _word(result: BuildResult) -> str:
    if result.is_accepted:
        return "held as before"
    return "up to date" if result.status == MATCH else result.status


def _built_lines(built: list[BuildResult], verbose: bool) -> list[str]:
    if not built:
        return []
    from cobkit.cli.conversion import backup_folders, mended_lines

    if verbose or len(built) <= games.SHORT_LIST:
        lines = [f"Built {r.binary}; the old one is {r.backup}" if r.backup else f"Built {r.binary}" for r in built]
    else:
        lines = [f"Built {some_names([result.binary for result in built])}"]
        if backups := [result.backup for result in built if result.backup]:
            lines[0] += f"; the old ones are in {backup_folders(backups)}"
    return lines + mended_lines([kind for result in built for kind in result.mended])


def _held_lines(held: list[BuildResult], verbose: bool) -> list[str]:
    accepted = [result for result in held if result.is_accepted]
    lines = [str(_hold(result)) for result in accepted if verbose or len(accepted) <= _HELD_IN_FULL]
    misread = [result for result in held if result.diagnostics]
    others = [result for result in held if not result.is_accepted and not result.diagnostics]
    if len(others) == 1 or verbose:
        for result in others:
            lost = games.shortened(result.lost, "lines", verbose, _LOST_LINES)
            lines += [str(_hold(result)), *[f"    {line}" for line in lost]]
    else:
        lines += games.shortened(_grouped_holds(others), "are held", verbose, _HELD_LINES)
    if any(result.difference for result in others):
        lines += _UNEXPLAINED_ADVICE
    if misread:
        names = some_names([result.binary for result in misread], len(misread) if verbose else _HELD_IN_FULL)
        lines.append(f"error: held back {names}: {misread[0].reason}")
        places = [place for result in misread for place in result.diagnostics]
        lines += games.diagnostic_lines(places, verbose, 0 if others else _HELD_IN_FULL)
        lines.append(MEANING_ADVICE)
    return lines


def _grouped_holds(held: list[BuildResult]) -> list[str]:
    groups: dict[tuple[str, tuple[Span, ...]], list[BuildResult]] = {}
    for result in held:
        groups.setdefault((result.reason, result.causes), []).append(result)
    lines = []
    for (_, causes), group in sorted(groups.items(), key=lambda item: not item[0][1]):
        if causes and len(group) > 1:
            message = f"held back: {shared_cause([result.binary for result in group], causes)}"
            lines.append(str(Diagnostic(ERROR, "", message, causes[0]._replace(text=""))))
        else:
            lines += [str(_hold(result)) for result in group]
    return lines


def _hold(result: BuildResult) -> Diagnostic:
    if result.is_accepted:
        return Diagnostic(NOTE, "", f"held as before ({result.difference})", Span(result.binary))
    detail = f" ({result.difference})" if result.difference else ""
    return Diagnostic(ERROR, "", f"held back: {result.reason}{detail}", Span(result.binary))


def _record(result: BuildResult) -> dict[str, object]:
    found = list(result.diagnostics)
    if result.status == HELD:
        found.insert(0, _hold(result))
    elif result.status != FAULTY:
        found += problems_by_cause([result])
    return {
        "source": result.source,
        "binary": result.binary,
        "status": result.status,
        "compiled": result.is_fresh,
        "accepted": result.is_accepted,
        "message": "\n".join(map(str, found)) or None,
        "backup": result.backup,
    }
