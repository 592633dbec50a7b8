"""The `build` command."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable

from cobkit.base.diagnostics import CobkitError
from cobkit.cli import console, games, options, workers
from cobkit.project.build.driver import BuildRequest, build
from cobkit.project.build.tasks import BuildResult
from cobkit.project.statuses import BUILT, HELD, MATCH

_POLL_SECONDS = 0.25
_LOST_LINES = 16
"""Shown for each binary that is held back, if there are several."""


def configure_build(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "a game, or sources of one; by default, the working folder")
    add = parser.add_argument
    add("--force", action="store_true", help="also replace binaries that their sources do not explain")
    add("--check", action="store_true", help="write nothing, and fail if a binary is out of date")
    add("--watch", action="store_true", help="build again whenever a file changes")
    options.add_source_settings(parser)
    options.add_strict(parser)
    options.add_format(parser)


def run_build(arguments: argparse.Namespace) -> int:
    if arguments.check and (arguments.force or arguments.watch):
        raise console.WrongCall("--check writes nothing, so it goes with neither --force nor --watch")
    paths = options.expand(arguments.paths) or ["."]
    request = BuildRequest(options.settings_of(arguments), arguments.force, arguments.check)
    show = _print_json if arguments.format == "json" else _print
    outcomes = build(paths, request, workers.workspace(), games.runner(arguments))
    show(outcomes)
    if arguments.watch:
        _watch(paths, request._replace(force=False, is_repeat=True), arguments, show)
    return int(any(outcome.status not in (MATCH, BUILT) for outcome in outcomes))


def _watch(
    paths: list[str], request: BuildRequest, arguments: argparse.Namespace, show: Callable[[list[BuildResult]], None]
) -> None:
    console.say("Watching for changes; Ctrl-C stops.")
    told: list[object] = []
    while True:
        time.sleep(_POLL_SECONDS)
        workers.workspace.cache_clear()
        try:
            fresh = [o for o in build(paths, request, workers.workspace(), games.runner(arguments)) if o.is_fresh]
        except CobkitError as error:
            console.report(error.diagnostics if told != [*error.diagnostics] else ())
            told = [*error.diagnostics]
            continue
        # A file that cannot be written is tried each time, and told once.
        if news := [outcome for outcome in fresh if outcome.status == BUILT or outcome not in told]:
            show(news)
        told = [*fresh]


def _print(outcomes: list[BuildResult]) -> None:
    # Units that share a header share its mistakes.
    lines = list(dict.fromkeys(o.message for o in outcomes if o.message and o.status != HELD))
    held = [outcome for outcome in outcomes if outcome.status == HELD]
    for outcome in held:
        shown = outcome.lost if len(held) == 1 else outcome.lost[:_LOST_LINES]
        lines += [outcome.message, *[f"    {line}" for line in shown], *["    ..."] * (len(shown) < len(outcome.lost))]
    for outcome in outcomes:
        if outcome.status == BUILT:
            lines.append(f"Built {outcome.binary}" + f"; the old one is {outcome.backup}" * bool(outcome.backup))
    if held:
        lines.append(
            "A held binary may have the only copy of a fix. 'cobkit diff X.cob X.bos' shows all that would change "
            "(- is lost);\n'cobkit build --force X.bos' replaces it, and keeps a backup."
        )
    tally = games.tally("up to date" if outcome.status == MATCH else outcome.status for outcome in outcomes)
    console.say("\n".join([*lines, f"{console.count(len(outcomes), 'source')}: {tally}"]))


def _print_json(outcomes: list[BuildResult]) -> None:
    console.out_json(
        [
            {
                "source": outcome.source,
                "binary": outcome.binary,
                "status": outcome.status,
                "compiled": outcome.is_fresh,
                "message": outcome.message or None,
                "backup": outcome.backup,
            }
            for outcome in outcomes
        ]
    )
