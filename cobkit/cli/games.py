"""This module has what the commands on whole games share."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from cobkit.base.diagnostics import ERROR, Diagnostic
from cobkit.base.light_typing import Any
from cobkit.cli import options, workers
from cobkit.project.jobs import Job, Runner
from cobkit.project.pairing import LeftOut
from cobkit.workspace import Workspace

SHORT_LIST = 8
"""Without -v, a longer list is cut short."""
_IN_FULL = 3
"""Without -v, more diagnostics than this are printed without their lines of source."""


def runner(arguments: argparse.Namespace) -> Runner:
    """Returns a runner that uses several processes where that pays."""
    return lambda job, items: workers.run_all(partial(_in_this_process, job), items, arguments.jobs)


def _in_this_process(job: Job, item: Any) -> Any:
    return job(workers.workspace(), item)


def add_verbose(parser: argparse.ArgumentParser) -> None:
    """Adds the option that turns off all shortening."""
    parser.add_argument("-v", "--verbose", action="store_true", help="list everything, however long")


def default_game() -> str:
    """Returns the game that the working folder lies in, or else the context in use."""
    workspace = workers.workspace()
    is_in_game = workspace.config_path("") or workspace.surroundings("").engine
    return "." if is_in_game else options.default_path()


def grade(found: Iterable[Diagnostic], source: str, workspace: Workspace) -> list[Diagnostic]:
    """Applies the silencing comments and the `[rules]` table to the compiler's warnings."""
    from cobkit.lint.suppression import unsuppressed

    return unsuppressed(found, source, workspace)


def tally(statuses: Iterable[str]) -> str:
    """Returns the number of each status, the commonest first."""
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())


def shortened(lines: Sequence[str], what: str, verbose: bool, most: int = SHORT_LIST) -> list[str]:
    """Returns the first few lines, and one that counts the rest."""
    if verbose or len(lines) <= most + 1:
        return list(lines)
    return [*lines[:most], f"... and {len(lines) - most} more {what}; -v shows them"]


def diagnostic_lines(found: Iterable[Diagnostic], verbose: bool) -> list[str]:
    """Returns every error and the first few warnings. One in a header is given once, however many units include it."""
    distinct = list({(d.span, d.message): d for d in found}.values())
    if verbose or len(distinct) <= _IN_FULL:
        return list(map(str, distinct))
    errors = [_one_line(d) for d in distinct if d.severity == ERROR]
    return errors + shortened([_one_line(d) for d in distinct if d.severity != ERROR], "warnings", verbose, _IN_FULL)


def left_out_lines(left_out: Sequence[LeftOut], verbose: bool) -> list[str]:
    """Returns the lines that name the sources which a command passed over."""
    return shortened([f"Left out {entry.path}: {entry.reason}" for entry in left_out], "are left out", verbose, 2)


def _one_line(diagnostic: Diagnostic) -> str:
    return str(diagnostic._replace(span=diagnostic.span._replace(text=""), notes=()))
