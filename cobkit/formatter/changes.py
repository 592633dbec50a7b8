"""This module pairs the lines of a text with those of its formatted form.

Only white space differs, so counting the other characters aligns them in one pass. A general diff takes
quadratic time on scripts, whose lines repeat.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cobkit.base.diagnostics import printable
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.formatter.lines import lines_of
from cobkit.formatter.spacing import SPACES

_CONTEXT = 3
_NO_SPACES = dict.fromkeys(map(ord, SPACES + "\r\n"))


class Change(NamedTuple):
    """Some lines of the old text give way to some lines of the new one. Both count from 0."""

    old: range
    new: range


def changes(old: list[str], new: list[str]) -> list[Change]:
    """Returns the runs of lines that differ."""
    found: list[Change] = []
    at_old = at_new = lead = 0
    while at_old < len(old) or at_new < len(new):
        if not lead and old[at_old : at_old + 1] == new[at_new : at_new + 1]:
            at_old, at_new = at_old + 1, at_new + 1
            continue
        start = (at_old, at_new)
        if found and (found[-1].old.stop, found[-1].new.stop) == start:
            last = found.pop()
            start = (last.old.start, last.new.start)
        is_new_gap = not lead and at_new < len(new) and not _weight(new[at_new])
        if at_new == len(new) or (at_old < len(old) and lead <= 0 and not is_new_gap):
            lead += _weight(old[at_old])
            at_old += 1
        else:
            lead -= _weight(new[at_new])
            at_new += 1
        found.append(Change(range(start[0], at_old), range(start[1], at_new)))
    return found


def diff_text(old: bytes, new: bytes, path: str) -> str:
    """Returns the diff of a file's bytes, in a form that is safe to print."""
    before, after = (unify_line_ends(decode_text(data, path)) for data in (old, new))
    return "".join(printable(line) + "\n" for line in unified_diff(before, after, path))


def unified_diff(before: str, after: str, path: str) -> Iterator[str]:
    """Yields the diff of texts whose lines end in LF. The lines that it yields have no end."""
    old, new = lines_of(before), lines_of(after)
    return diff_lines(old, new, changes(old, new), path)


def diff_lines(old: list[str], new: list[str], found: list[Change], path: str) -> Iterator[str]:
    """Yields a unified diff of known changes. The given lines keep their LF, and those that it yields have none."""
    hunks: list[list[Change]] = []
    for change in found:
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    yield from (f"--- {path}", f"+++ {path}")
    for hunk in hunks:
        above, below = min(_CONTEXT, hunk[0].old.start), min(_CONTEXT, len(old) - hunk[-1].old.stop)
        extents = [(first.start - above, last.stop + below) for first, last in zip(hunk[0], hunk[-1])]
        yield "@@ -{} +{} @@".format(*[f"{start + (stop > start)},{stop - start}" for start, stop in extents])
        done = extents[0][0]
        for removed, added in hunk:
            yield from _marked(" ", old[done : removed.start])
            yield from _marked("-", old[removed.start : removed.stop])
            yield from _marked("+", new[added.start : added.stop])
            done = removed.stop
        yield from _marked(" ", old[done : done + below])


def _weight(line: str) -> int:
    return len(line.translate(_NO_SPACES))


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"
