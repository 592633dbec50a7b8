"""This module says how work on many units is handed out. The command line spreads it over processes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from cobkit.base.light_typing import Any
from cobkit.workspace import Workspace

Job = Callable[[Workspace, Any], Any]
Runner = Callable[[Job, Sequence[Any]], list[Any]]
"""A runner returns the results of a job in the order of its items. Jobs, items and results can all be pickled."""
Beside = Callable[[Callable[[], Any], Iterator[object]], Any]
"""This runs a job in another process, and meanwhile does chores. It returns None where it could not run the job."""


def in_turn(workspace: Workspace) -> Runner:
    """Returns a runner that does everything in this process."""
    return lambda job, items: [job(workspace, item) for item in items]
