"""What the commands on whole games share."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable
from functools import partial

from cobkit.base.light_typing import Any
from cobkit.cli import options, workers
from cobkit.project.jobs import Job, Runner


def runner(arguments: argparse.Namespace) -> Runner:
    return lambda job, items: workers.run_all(partial(_in_this_process, job), items, arguments.jobs)


def _in_this_process(job: Job, item: Any) -> Any:
    return job(workers.workspace(), item)


def default_game() -> str:
    """For a command that only reads: the game that the working folder lies in, or else the context in use."""
    workspace = workers.workspace()
    is_in_game = workspace.config_path("") or workspace.surroundings("").engine
    return "." if is_in_game else options.default_path()


def tally(statuses: Iterable[str]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())
