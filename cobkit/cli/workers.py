"""Runs a job on many files, in several processes where that pays."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from cobkit.cli import console
from cobkit.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")

# Without fork, each worker imports cobkit again.
_CAN_FORK = sys.platform == "linux"
_SECONDS_THAT_PAY = 0.15 if _CAN_FORK else 0.8
_SAMPLE = 6
_MOST_WORKERS = 8
"""Each has caches of its own to fill, so more gain little."""


@cache
def workspace() -> Workspace:
    """This process's, for this command."""
    return Workspace()


def tune_collector() -> None:
    """Most objects live in caches until the end, so frequent collections find nothing."""
    gc.set_threshold(2_000_000, 100, 100)


def run_all(job: Callable[[Item], Result], items: Sequence[Item], processes: int | None = None) -> list[Result]:
    """The results in order. The first few items run here, which shows whether the rest are worth a pool."""
    results = [job(item) for item in items[:1]]
    started = time.perf_counter()
    results += map(job, items[1 : 1 + _SAMPLE])
    estimate = (time.perf_counter() - started) / _SAMPLE * (len(items) - len(results))
    if processes is None:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        processes = min(cores, _MOST_WORKERS) if estimate > _SECONDS_THAT_PAY else 1
    if processes > 1 and len(results) < len(items):
        _run_in_pool(job, items, results, processes)
    # Also whatever a pool left undone, because a worker was killed or none could start.
    for item in items[len(results) :]:
        results.append(job(item))
        console.progress(len(results), len(items))
    return results


def _run_in_pool(job: Callable[[Item], Result], items: Sequence[Item], results: list[Result], processes: int) -> None:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from contextlib import suppress
    from multiprocessing import get_context

    rest = items[len(results) :]
    with suppress(BrokenProcessPool, NotImplementedError, OSError):
        pool = ProcessPoolExecutor(min(processes, 61), get_context("fork" if _CAN_FORK else "spawn"), _start_worker)
        try:
            for result in pool.map(job, rest, chunksize=max(1, len(rest) // (16 * processes))):
                results.append(result)
                console.progress(len(results), len(items))
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    import signal

    # Ctrl-C is the parent's to handle; a worker finishes the files in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_collector()
