"""The `diff` command."""

from __future__ import annotations

import argparse

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.cli import console, games, options, workers
from cobkit.project.diff.comparison import change_lines
from cobkit.project.diff.driver import Difference, compare_files, diff, old_dialect

_GIT_ARGUMENTS = (7, 9)
"""Git gives a diff driver the path, then file, hash and mode of each side; for a rename also a path and a text."""
_NO_FILE = "/dev/null"


def configure_diff(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "the old and the new: each a .bos, a .cob, a folder or an archive")
    options.add_source_settings(parser)
    options.add_format(parser)


def run_diff(arguments: argparse.Namespace) -> int:
    paths, settings = arguments.paths, options.settings_of(arguments)
    if len(paths) in _GIT_ARGUMENTS and all(mode == "." or mode.isdigit() for mode in (paths[3], paths[6])):
        _diff_for_git(paths, settings)
        return 0
    if len(paths) != 2:
        raise console.WrongCall("name two things to compare: the old and the new")
    old, new = map(options.locate, paths)
    differences = diff(old, new, settings, workers.workspace(), games.runner(arguments))
    if arguments.format == "json":
        console.out_json([_record(difference) for difference in differences])
    else:
        for difference in differences:
            _print(difference)
        console.say(f"Files: {games.tally(d.status for d in differences)}" if differences else "No differences")
        if not differences and (dialect := old_dialect(old, new, settings, workers.workspace())):
            console.say(f"That is in the {dialect} dialect; --dialect standard shows what a rebuild would change")
    return int(bool(differences))


def _diff_for_git(words: list[str], chosen: Settings) -> None:
    """Git's copies lie outside the game, so the path in the tree gives the settings. A failure would stop git."""
    path, new_path = words[0], words[7 if len(words) > 7 else 0]
    old, new = (None if word == _NO_FILE else word for word in (words[1], words[4]))
    workspace = workers.workspace()
    names = f"a/{path}" if old else _NO_FILE, f"b/{new_path}" if new else _NO_FILE
    lines = [f"--- {names[0]}", f"+++ {names[1]}"]
    try:
        changes = compare_files(old, new, workspace.settings_for(new_path, chosen), workspace)
        lines += list(change_lines(changes)) or ["@@ only layout or numbering differs @@"]
    except CobkitError as error:
        lines.append(f"@@ cannot compare: {error.diagnostics[0].message} @@")
    console.out_lines(lines)


def _print(difference: Difference) -> None:
    old, new = difference.old, difference.new
    if difference.errors:
        console.report(difference.errors)
    elif old and new:
        console.out_lines([f"--- {old}", f"+++ {new}", *change_lines(list(difference.changes))])
    else:
        console.out_lines([f"{difference.status.capitalize()}: {old or new}"])


def _record(difference: Difference) -> dict[str, object]:
    return {
        "old": difference.old,
        "new": difference.new,
        "status": difference.status,
        "changes": [change._asdict() for change in difference.changes],
        "errors": [f"{error.span}: {error.message}" for error in difference.errors],
    }
