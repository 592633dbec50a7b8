"""This module shares a list of items among new interpreters, on systems that cannot fork.

`multiprocessing` would do, but its workers take twice as long to start, and can print a traceback when they are killed.
"""

from __future__ import annotations

import os
import signal
import sys
from _pickle import dump, load
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Thread

from cobkit.base.light_typing import Any, NoReturn
from cobkit.fs.writing import discard_drafts

_BATCHES_FOR_EACH = 64
_START = (
    "import gc, sys; gc.set_threshold(0); sys.path[:] = sys.argv[1:]; from cobkit.cli.spawn_pool import serve; serve()"
)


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
                workers.append(_Child((prepare, job, items), batches, results))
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

    def __init__(self, work: object, batches: deque[range], results: dict[int, Any]) -> None:
        import subprocess  # The worker itself starts faster without it.

        # On Windows, Ctrl-C does not reach a new group.
        new_group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(_worker_command(), stdin=pipe, stdout=pipe, creationflags=new_group)
        self._is_ready = False
        self._feeder = Thread(target=self._feed, args=(work, batches, results), daemon=True)
        self._feeder.start()

    def finish(self) -> None:
        """Waits for the batches that it has, but not for it to start, and ends it. No batch must be left to take."""
        if self._is_ready:
            self._feeder.join()
        self._process.terminate()
        self._process.wait()

    def _feed(self, work: object, batches: deque[range], results: dict[int, Any]) -> None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with suppress(Exception), requests, replies:
            _send(requests, work)
            load(replies)
            self._is_ready = True
            # This thread is often slow to get its turn, so the next batch is always waiting.
            sent = 0
            for batch in _taken(batches.pop):
                _send(requests, batch)
                sent += 1
                if sent > 1:
                    results.update(load(replies))
            if sent:
                results.update(load(replies))


def serve() -> NoReturn:
    """Is a worker: does the batches that come on standard input. After any failure, the parent does what is left."""
    from _queue import SimpleQueue

    try:
        requests, replies = open(_taken_over(0), "rb"), open(_taken_over(1), "wb")  # noqa: SIM115
        prepare, job, items = load(requests)
        prepare()
        batches: SimpleQueue[range] = SimpleQueue()
        Thread(target=_listen, args=(requests, batches.put)).start()
        _send(replies, "ready")
        while True:
            _send(replies, {number: job(items[number]) for number in batches.get()})
    finally:
        os._exit(0)


def _listen(requests: Any, put: Callable[[range], None]) -> None:
    """Passes on the batches, and ends the worker as soon as its parent is gone."""
    try:
        while True:
            put(load(requests))
    finally:
        discard_drafts()
        os._exit(0)


def _taken_over(descriptor: int) -> int:
    """Returns a copy of a standard stream, which nothing else can then read or write."""
    copy = os.dup(descriptor)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return copy


def _send(pipe: Any, message: object) -> None:
    dump(message, pipe, -1)
    pipe.flush()


def _taken(take: Callable[[], range]) -> Iterator[range]:
    with suppress(IndexError):
        while True:
            yield take()


def _worker_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, "--worker"]
    # The names of files must mean the same to both.
    return [sys.executable, "-X", f"utf8={sys.flags.utf8_mode}", "-c", _START, *map(str, sys.path)]


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Threads and processes that start meanwhile inherit this, so Ctrl-C cannot catch one half started."""
    if sys.platform != "win32":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if sys.platform != "win32":
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
