"""What the commands on whole games share."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from cobkit.cli import workers
from cobkit.project.jobs import Job, Runner


def runner(arguments: argparse.Namespace) -> Runner:
    return lambda job, items: workers.run_all(partial(_in_this_process, job), items, arguments.jobs)


def _in_this_process(job: Job, item: Any) -> Any:
    return job(workers.workspace(), item)


def tally(statuses: Iterable[str]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())
