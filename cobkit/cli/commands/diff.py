"""This module has the `diff` command."""

from __future__ import annotations

import argparse

from cobkit.base.diagnostics import ERROR, CobkitError
from cobkit.base.settings import Settings
from cobkit.cli import console, games, options, workers
from cobkit.fs.paths import is_null_device
from cobkit.project.build.causes import some_names
from cobkit.project.diff.changes import ADDED, CHANGED, REMOVED, change_lines
from cobkit.project.diff.driver import UNBUILT, FileDifference, compare_files, diff, old_dialect
from cobkit.project.diff.hunks import diff_blocks, stat_lines
from cobkit.project.statuses import HELD

_GIT_ARGUMENTS = (7, 9)
"""Git gives a diff driver the path, then file, hash and mode of each side; for a rename also a path and a text."""
_NO_FILE = "/dev/null"
_MOST_LINES = 250
"""Without -v, the diff of several files ends before this line."""


def configure_diff(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `diff`."""
    options.add_paths(parser, "the old and the new: each a .bos, a .cob, a folder or an archive")
    parser.add_argument("--stat", action="store_true", help="only count the changed lines of each file")
    games.add_verbose(parser)
    options.add_source_settings(parser)
    options.add_format(parser)


def run_diff(arguments: argparse.Namespace) -> int:
    """Prints how two scripts, or two trees of them, differ."""
    paths, settings = arguments.paths, options.settings_of(arguments)
    if len(paths) in _GIT_ARGUMENTS and all(mode == "." or mode.isdigit() for mode in (paths[3], paths[6])):
        _diff_for_git(paths, settings)
        return 0
    if len(paths) != 2:
        raise console.WrongCall("name two things to compare: the old and the new")
    old, new = map(options.locate, paths)
    differences = diff(old, new, settings, workers.workspace(), games.runner(arguments))
    if arguments.format == "json":
        console.out_json([_record(difference) for difference in differences if difference.status != HELD])
    else:
        _print(differences, arguments)
        console.say(f"Files: {games.tally(d.status for d in differences)}" if differences else "No differences")
        if not differences and (dialect := old_dialect(old, new, settings, workers.workspace())):
            console.say(f"That is in the {dialect} dialect; --dialect standard shows what a rebuild would change")
    return int(bool(differences))


def _diff_for_git(words: list[str], chosen: Settings) -> None:
    """Git's copies lie outside the game, so the path in the tree gives the settings. A failure would stop git."""
    path, new_path = words[0], words[7 if len(words) > 7 else 0]
    old, new = (None if is_null_device(word) else word for word in (words[1], words[4]))
    workspace = workers.workspace()
    lines = [f"--- a/{path}" if old else f"--- {_NO_FILE}", f"+++ b/{new_path}" if new else f"+++ {_NO_FILE}"]
    try:
        changes = compare_files(old, new, workspace.settings_for(new_path, chosen), workspace).changes
        lines += list(change_lines(changes)) or ["@@ only layout or numbering differs @@"]
    except CobkitError as error:
        lines.append(f"@@ cannot compare: {error.diagnostics[0].message} @@")
    console.out_lines(lines)


def _print(differences: list[FileDifference], arguments: argparse.Namespace) -> None:
    verbose = arguments.verbose
    changed = [difference for difference in differences if difference.status == CHANGED]
    lines = stat_lines(changed) if arguments.stat else _changed_lines(changed, verbose)
    for status in (ADDED, REMOVED):
        paths = [f"{status.capitalize()}: {d.old or d.new}" for d in differences if d.status == status]
        lines += games.shortened(paths, f"are {status}", verbose or arguments.stat)
    console.out_lines(lines)
    notes = games.diagnostic_lines([found for difference in differences for found in difference.diagnostics], verbose)
    if sources := [difference.new or "" for difference in differences if difference.status == UNBUILT]:
        names = some_names(sources, len(sources)) if verbose else some_names(sources)
        notes.append(f"Changed, but not built, so not shown: {names}")
    if notes:
        console.say("\n".join(notes))


def _changed_lines(changed: list[FileDifference], verbose: bool) -> list[str]:
    blocks = list(diff_blocks(changed, verbose))
    lines: list[str] = []
    for index, block in enumerate(blocks):
        if len(lines) + len(block) > _MOST_LINES and len(changed) > 1 and not verbose:
            rest = sum(map(len, blocks[index:]))
            start = [] if lines else block[:_MOST_LINES]
            return [*lines, *start, f"... and {rest - len(start)} more lines; -v shows them, and --stat counts them"]
        lines += block
    return lines


def _record(difference: FileDifference) -> dict[str, object]:
    errors = [found for found in difference.diagnostics if found.severity == ERROR]
    return {
        "old": difference.old,
        "new": difference.new,
        "status": difference.status,
        "changes": [change._asdict() for change in difference.changes],
        "errors": [f"{error.span}: {error.message}" for error in errors],
    }
