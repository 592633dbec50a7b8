"""This module has the `init` command."""

from __future__ import annotations

import argparse

from cobkit.base.settings import format_scale
from cobkit.cli import console, games, options, workers
from cobkit.compiler.scales.decision import UNITS
from cobkit.config import UNKNOWN_SCALE
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.project.build.causes import some_names
from cobkit.project.init.driver import init
from cobkit.project.init.settings import GameSettings
from cobkit.project.statuses import MATCH


def configure_init(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `init`."""
    options.add_paths(parser, "the game; by default, the working folder")
    options.add_source_settings(parser)
    parser.add_argument("--force", action="store_true", help="replace cobkit.toml, keeping a backup")
    games.add_verbose(parser)


def run_init(arguments: argparse.Namespace) -> int:
    """Writes a game's cobkit.toml, and says what is special in it."""
    if len(arguments.paths) > 1:
        raise console.WrongCall("name one game")
    game = options.locate([*arguments.paths, "."][0])
    found = init(game, options.settings_of(arguments), workers.workspace(), games.runner(arguments), arguments.force)
    settings, verbose = found.settings, arguments.verbose
    held = [f"{one.verdict.binary}: held: {one.verdict.reason}" for one in settings.held]
    lines = games.shortened(held, "are held", verbose) + _scale_lines(settings, verbose)
    if skipped := [source for source, table in settings.exceptions.items() if table.get("skip")]:
        lines.append(f"Skipped, because another source builds the same binary: {_names(skipped, verbose)}")
    if "dialect" in settings.common and not arguments.dialect:
        lines.append(f"Builds will keep to the {settings.common['dialect']} dialect, which this game uses")
    for folder in found.outside:
        lines.append(f"{folder} lies outside the game and is not recorded; copy its headers in, or give -I each time")
    lines += [f"{folder} is a game of its own; run 'cobkit init' there too" for folder in found.other_games]
    statuses = [MATCH if one.fits else one.verdict.status for one in found.examinations]
    lines.append(f"{console.count(len(statuses), 'script')}: {games.tally(statuses)}")
    lines.append(f"Wrote {found.path}; the old one is {found.backup}" if found.backup else f"Wrote {found.path}")
    console.say("\n".join(lines))
    return 0


def _scale_lines(settings: GameSettings, verbose: bool) -> list[str]:
    groups: dict[str, list[str]] = {}
    for one in settings.at_unusual_scales:
        unusual = [(b, one.fits[0].of(b)) for b in UNITS if one.fits[0].of(b) not in USUAL_SCALES[b]]
        scales = " and ".join(f"{UNITS[bracket]} = {format_scale(scale)}" for bracket, scale in unusual)
        groups.setdefault(scales, []).append(one.verdict.source or "")
    # The list is never cut short: an edit to a header that these units share would look the same.
    lines = [f"Recorded the unusual scale {scales} for {_names(paths, True)}" for scales, paths in groups.items()]
    if unknown := [source for source, table in settings.exceptions.items() if UNKNOWN_SCALE in table.values()]:
        names = _names(unknown, verbose)
        lines.append(f'The scale of {names} is not known; write a number in the place of "unknown" in cobkit.toml')
    return lines


def _names(paths: list[str], in_full: bool) -> str:
    return some_names(paths, len(paths)) if in_full else some_names(paths)
