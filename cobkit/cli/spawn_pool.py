"""This module shares a list of items among new interpreters, on systems that cannot fork.

`ProcessPoolExecutor` would do, but it starts slowly, and it can print a traceback when a worker is killed.
"""

from __future__ import annotations

import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from threading import Thread

from cobkit.base.light_typing import Any

_BATCHES_FOR_EACH = 32


def run_spawned(
    job: Callable[[Any], Any], items: Sequence[Any], size: int, prepare: Callable[[], None], show: Callable[[int], None]
) -> dict[int, Any]:
    """Does what `run_forked` does. This process works while the others start, so little time is lost on that."""
    step = len(items) // (_BATCHES_FOR_EACH * size) + 1
    batches = deque([range(start, min(start + step, len(items))) for start in range(0, len(items), step)])
    results: dict[int, Any] = {}
    workers: list[_Child] = []
    try:
        # If the system refuses more processes, fewer do the work.
        with suppress(OSError), _deaf_to_interrupts():
            for _ in range(size - 1):
                workers.append(_Child(job, items, prepare, batches, results))
        for batch in _taken(batches.popleft):
            results.update({number: job(items[number]) for number in batch})
            show(len(results))
    finally:
        batches.clear()
        for worker in workers:
            worker.finish()
    return results


class _Child:
    """A worker is a process, with a thread here that feeds it batches from the end of the list."""

    def __init__(
        self,
        job: Callable[[Any], Any],
        items: Sequence[Any],
        prepare: Callable[[], None],
        batches: deque[range],
        results: dict[int, Any],
    ) -> None:
        context = get_context("spawn")
        self._pipe, other_end = context.Pipe()
        with other_end:
            self._process = context.Process(target=_serve, args=(other_end, prepare))
            self._process.start()
        self._is_ready = False
        self._feeder = Thread(target=self._feed, args=(job, items, batches, results), daemon=True)
        self._feeder.start()

    def finish(self) -> None:
        """Waits for the batches that it has, but not for it to start, and ends it. No batch must be left to take."""
        # On Windows, the pipe of a process that never got ready may not break, and its feeder then waits for ever.
        if self._is_ready:
            self._feeder.join()
        self._process.terminate()
        self._process.join()

    def _feed(self, job: Callable[[Any], Any], items: Sequence[Any], batches: deque[range], results: Any) -> None:
        with suppress(Exception), self._pipe:
            self._pipe.send((job, items))
            self._pipe.recv()
            self._is_ready = True
            # This thread is often slow to get its turn, so the next batch is always waiting.
            sent = 0
            for batch in _taken(batches.pop):
                self._pipe.send(batch)
                sent += 1
                if sent > 1:
                    results.update(self._pipe.recv())
            if sent:
                results.update(self._pipe.recv())


def _taken(take: Callable[[], range]) -> Iterator[range]:
    with suppress(IndexError):
        while True:
            yield take()


def _serve(pipe: Any, prepare: Callable[[], None]) -> None:
    prepare()
    with suppress(Exception), pipe:
        job, items = pipe.recv()
        pipe.send("ready")
        while True:
            pipe.send({number: job(items[number]) for number in pipe.recv()})


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Threads and processes that start meanwhile inherit this, so Ctrl-C cannot catch one half started."""
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        # The first worker would start this helper, which lets Ctrl-C through again.
        resource_tracker.ensure_running()
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
