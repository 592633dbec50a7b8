"""Runs a job on many files, in several processes where that pays."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache

from cobkit.base.light_typing import TypeVar
from cobkit.cli import console
from cobkit.fs.writing import discard_drafts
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


def collecting(job: Callable[..., Result], *arguments: object) -> Result:
    """For a job that leaves many cycles behind, as a run of the VM does. Only what it made is looked at."""
    result = job(*arguments)
    gc.collect(0)
    return result


def end_when_told() -> None:
    signal.signal(signal.SIGTERM, _end)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def end_at_interrupt() -> None:
    """For a command with nothing to unwind."""
    if signal.getsignal(signal.SIGINT) is _interrupt:
        signal.signal(signal.SIGINT, _end)


def _interrupt(*_: object) -> None:
    """The first Ctrl-C unwinds. A second would break that off and leave a pool half shut, so it ends the process."""
    signal.signal(signal.SIGINT, _end)
    raise KeyboardInterrupt


def _end(number: int = signal.SIGTERM, _: object = None) -> None:
    discard_drafts()
    os._exit(128 + number)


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
    from multiprocessing import get_context

    rest = items[len(results) :]
    with suppress(BrokenProcessPool, NotImplementedError, OSError):
        pool = ProcessPoolExecutor(min(processes, 61), get_context("fork" if _CAN_FORK else "spawn"), _start_worker)
        try:
            with _deaf_to_interrupts():
                pending = pool.map(job, rest, chunksize=max(1, len(rest) // (16 * processes)))
            for result in pending:
                results.append(result)
                console.progress(len(results), len(items))
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Workers that start meanwhile inherit this, so Ctrl-C cannot catch one half started. Here it is only put off."""
    if sys.platform != "win32":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with_parent() -> None:
    """A parent that is killed cannot say so, and its workers would wait for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        _end()


def _start_worker() -> None:
    from threading import Thread

    # Ctrl-C is the parent's to handle; a worker finishes the files in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_when_told()
    Thread(target=_end_with_parent, daemon=True).start()
    tune_collector()
