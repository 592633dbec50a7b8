"""The `init` command."""

from __future__ import annotations

import argparse

from cobkit.cli import console, games, options, workers
from cobkit.project.init import adopt


def configure_init(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "the game; by default, the working folder")
    options.add_source_settings(parser)
    parser.add_argument("--force", action="store_true", help="replace cobkit.toml, keeping a backup")


def run_init(arguments: argparse.Namespace) -> int:
    if len(arguments.paths) > 1:
        raise console.WrongCall("name one game")
    game = options.locate([*arguments.paths, "."][0])
    found = adopt(game, options.settings_of(arguments), workers.workspace(), games.runner(arguments), arguments.force)
    for verdict in found.held:
        console.say(f"{verdict.binary}: held: {verdict.reason}")
    for folder in found.outside:
        console.say(f"{folder} lies outside the game, so it is not recorded; copy its headers in, or give -I each time")
    for folder in found.other_games:
        console.say(f"{folder} is a game of its own; run 'cobkit init' there too")
    console.say(f"{console.count(len(found.verdicts), 'script')}: {games.tally(v.status for v in found.verdicts)}")
    console.say(f"Wrote {found.path}" + f"; the old one is {found.backup}" * bool(found.backup))
    return 0
