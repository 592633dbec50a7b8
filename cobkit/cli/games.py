"""This module has what the commands on whole games share."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from cobkit.base.diagnostics import ERROR, Diagnostic
from cobkit.base.light_typing import Any
from cobkit.cli import options, workers
from cobkit.project.jobs import Beside, Job, Runner
from cobkit.project.pairing import LeftOut
from cobkit.workspace import Workspace

SHORT_LIST = 8
"""Without -v, a longer list is cut short."""
_FILES_WITH_ERRORS = 8
_IN_FULL = 3
"""Without -v, more diagnostics than this are printed without their lines of source."""


def runner(arguments: argparse.Namespace) -> Runner:
    """Returns a runner that uses several processes where that pays."""
    return lambda job, items: workers.run_all(partial(_in_this_process, job), items, arguments.jobs)


def beside(arguments: argparse.Namespace) -> Beside:
    """Returns a function that runs one job in another process, where that is cheap."""
    return partial(workers.run_beside, processes=arguments.jobs)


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


def diagnostic_lines(found: Iterable[Diagnostic], verbose: bool, in_full: int = _IN_FULL) -> list[str]:
    """Returns the lines for some diagnostics. Of many, it gives the first error of each file and a few warnings.

    One in a header is given once, however many units include it.
    """
    distinct = list({(d.span, d.message): d for d in found}.values())
    if verbose or len(distinct) <= in_full:
        return list(map(str, distinct))
    by_file: dict[str, list[Diagnostic]] = {}
    for diagnostic in distinct:
        if diagnostic.severity == ERROR:
            by_file.setdefault(diagnostic.span.path, []).append(diagnostic)
    if len(by_file) == 1:
        errors = [str(error) for own in by_file.values() for error in own]
    else:
        errors = [_one_line(own[0]) + (f" (and {len(own) - 1} more)" if own[1:] else "") for own in by_file.values()]
        errors = shortened(errors, "files with errors", verbose, _FILES_WITH_ERRORS)
    return errors + shortened([_one_line(d) for d in distinct if d.severity != ERROR], "warnings", verbose, _IN_FULL)


def left_out_lines(left_out: Sequence[LeftOut], verbose: bool) -> list[str]:
    """Returns the lines that name the sources which a command passed over."""
    if verbose or len(left_out) <= _IN_FULL:
        return [f"Left out {entry.path}: {entry.reason}" for entry in left_out]
    from cobkit.project.build.causes import some_names

    groups: dict[str, list[str]] = {}
    for entry in left_out:
        groups.setdefault("it is a header" if entry.is_header else entry.reason, []).append(entry.path)
    return [f"Left out {some_names(paths)}: for each, {reason}" for reason, paths in groups.items()]


def _one_line(diagnostic: Diagnostic) -> str:
    return str(diagnostic._replace(span=diagnostic.span._replace(text=""), notes=()))
