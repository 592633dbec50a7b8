"""This module lays out the differences of many files, so that a change which they share is shown once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cobkit.project.build.causes import some_names
from cobkit.project.diff.changes import GAP, ScriptChange, change_lines
from cobkit.project.diff.driver import FileDifference

_Hunk = tuple[str, str, tuple[str, ...]]
"""A hunk is known by its script, the kind of change, and its lines without the context."""


def diff_blocks(differences: Sequence[FileDifference], names_all: bool) -> Iterator[list[str]]:
    """Yields the lines of each hunk that several files share, the commonest first, and then those of each file."""
    users: dict[_Hunk, dict[str, None]] = {}
    examples: dict[_Hunk, ScriptChange] = {}
    for difference in differences:
        for change in difference.changes:
            for part in _parts(change):
                users.setdefault(_identity(part), {})[difference.new or ""] = None
                examples.setdefault(_identity(part), part)
    shared = {hunk: list(paths) for hunk, paths in users.items() if len(paths) > 1}
    for hunk, paths in sorted(shared.items(), key=lambda item: -len(item[1])):
        names = some_names(paths, len(paths)) if names_all else some_names(paths)
        yield [f"=== {len(paths)} files: {names}", *change_lines([examples[hunk]])]
    for difference in differences:
        own = []
        for change in difference.changes:
            kept = [part.lines for part in _parts(change) if _identity(part) not in shared]
            if kept:
                own.append(change._replace(lines=[line for lines in kept for line in (GAP, *lines)][1:]))
        if own:
            yield [f"--- {difference.old}", f"+++ {difference.new}", *change_lines(own)]


def stat_lines(differences: Sequence[FileDifference]) -> list[str]:
    """Returns a line for each file, with its numbers of added and removed lines and the scripts that they are in."""
    width = max([len(difference.new or "") for difference in differences], default=0)
    lines = []
    for difference in differences:
        marks = [line[0] for change in difference.changes for line in change.lines]
        scripts = some_names([change.script for change in difference.changes])
        lines.append(f"{difference.new:{width}} | +{marks.count('+')} -{marks.count('-')}  {scripts}")
    return lines


def _parts(change: ScriptChange) -> list[ScriptChange]:
    """Returns a change cut at its gaps."""
    parts: list[list[str]] = [[]]
    for line in change.lines:
        if line == GAP:
            parts.append([])
        else:
            parts[-1].append(line)
    return [change._replace(lines=lines) for lines in parts]


def _identity(part: ScriptChange) -> _Hunk:
    return part.script, part.kind, tuple([line[0] + line[1:].strip() for line in part.lines if line[0] != " "])
