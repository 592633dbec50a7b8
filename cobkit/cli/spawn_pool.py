"""This module shares a list of items among new interpreters, on systems that cannot fork."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import active_children, get_context
from threading import Thread

from cobkit.base.light_typing import Any

_BATCHES_FOR_EACH = 32
_MOST_PROCESSES = 61
"""Windows cannot wait for more."""


def run_spawned(
    job: Callable[[Any], Any], items: Sequence[Any], size: int, prepare: Callable[[], None], show: Callable[[int], None]
) -> dict[int, Any]:
    """Does what `run_forked` does. This process works while the others start, so little time is lost on that."""
    size = min(size, _MOST_PROCESSES)
    step = len(items) // (_BATCHES_FOR_EACH * size) + 1
    starts = iter(range(0, len(items), step))
    results: dict[int, Any] = {}
    try:
        pool = ProcessPoolExecutor(size - 1, get_context("spawn"), prepare)
    except (NotImplementedError, OSError):
        return results

    def feed() -> None:
        with suppress(Exception):
            for start in starts:
                results.update(enumerate(pool.submit(_run_batch, job, items[start : start + step]).result(), start))

    # With two feeders for each worker, its next batch is always waiting.
    feeders = [Thread(target=feed, daemon=True) for _ in range(2 * (size - 1))]
    try:
        with _deaf_to_interrupts():
            for feeder in feeders:
                feeder.start()
        for start in starts:
            results.update(enumerate(_run_batch(job, items[start : start + step]), start))
            show(len(results))
        for feeder in feeders:
            feeder.join()
        if len(results) < len(items):
            # A pool that broke while it was starting a worker would wait for that one for ever.
            for worker in active_children():
                worker.terminate()
    finally:
        pool.shutdown()
    return results


def _run_batch(job: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    return [job(item) for item in items]


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Threads that start meanwhile inherit this, as do their workers, so Ctrl-C cannot catch one half started."""
    if sys.platform != "win32":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
