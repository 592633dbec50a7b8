"""This module sets up the process of a command, and runs a job on many files, in a pool where that pays."""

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
from cobkit.fs.files import Files
from cobkit.fs.writing import discard_drafts
from cobkit.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")

SPAWN_VARIABLE = "COBKIT_SPAWN"
"""If this is set, Linux starts its workers as Windows and macOS do."""

# These are the seconds from starting a pool to its first results. A spawned worker imports cobkit again.
_FORK_SECONDS = 0.06
_SPAWN_SECONDS = 0.35
_SAMPLE_SECONDS = 0.02
"""The items must have run for this long before their speed is trusted."""
_MOST_WORKERS = 8
"""Each worker has its own caches to fill, so more gain little."""
_MOST_WORKERS_ON_WINDOWS = 61


@cache
def workspace() -> Workspace:
    """Returns the workspace that this process uses for this command."""
    return Workspace(Files(may_cache=True))


def prepare_process() -> None:
    """Sets up a process that runs a command. A frozen program that was started as a worker does not return."""
    if getattr(sys, "frozen", False):
        _serve_if_worker()
    tune_collector()
    end_when_told()
    console.prepare_streams()


def _serve_if_worker() -> None:
    """A frozen program has no interpreter beside it, so its workers are the program itself."""
    if sys.argv[1:] == ["--lua-worker"]:
        from cobkit.game.defs.host import serve

        serve()
        os._exit(0)
    if "--multiprocessing-fork" in sys.argv or "-c" in sys.argv:
        from multiprocessing import freeze_support

        freeze_support()


def tune_collector() -> None:
    """Makes garbage collections rare, since most objects live until the end."""
    gc.set_threshold(2_000_000, 100, 100)


def collecting(job: Callable[..., Result], *arguments: object) -> Result:
    """Runs a job that leaves many cycles behind, as the VM does, and then collects only what it made."""
    result = job(*arguments)
    gc.collect(0)
    return result


def end_when_told() -> None:
    """Makes Ctrl-C and a request to terminate end the process without leaving temporary files."""
    signal.signal(signal.SIGTERM, _end)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def end_at_interrupt() -> None:
    """Makes Ctrl-C end the process at once, for a command with nothing to unwind."""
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
    """Returns the results in order. Items run here until their speed shows that the rest are worth a pool."""
    started = time.perf_counter()
    results = [job(item) for item in items[:1]]
    warmed = time.perf_counter()
    may_start_pool = processes != 1
    # This loop also does whatever a pool left undone, because a worker was killed or none could start.
    while len(results) < len(items):
        left = len(items) - len(results)
        if may_start_pool and left > 1:
            spent = time.perf_counter() - warmed
            size = processes or pool_size(warmed - started, spent, len(results) - 1, left)
            if size > 1:
                may_start_pool = False
                _run_in_pool(job, items, results, min(size, left))
                continue
        results.append(job(items[len(results)]))
        console.progress(len(results), len(items))
    return results


def pool_size(first_seconds: float, spent: float, done: int, left: int) -> int:
    """Returns how many processes should do the items that are left, given the time that `done` items took.

    The first item also paid for imports and for loading the game, as each spawned worker will have to.
    """
    if spent < _SAMPLE_SECONDS or not done:
        return 1
    # One slow item among the first few says little about the others.
    serial = spent / done * left if done >= 4 else min(spent / done * left, 4 * spent)
    start = _FORK_SECONDS if _can_fork() else _SPAWN_SECONDS + first_seconds
    # Each worker must have at least as much work as it costs to start.
    size = min(_cores(), _MOST_WORKERS, left, int(serial / start))
    return size if size > 1 and start + serial / size < 0.9 * serial else 1


def _can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get(SPAWN_VARIABLE)


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _run_in_pool(job: Callable[[Item], Result], items: Sequence[Item], results: list[Result], processes: int) -> None:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    rest = items[len(results) :]
    context = get_context("fork" if _can_fork() else "spawn")
    with suppress(BrokenProcessPool, NotImplementedError, OSError):
        pool = ProcessPoolExecutor(
            min(processes, _MOST_WORKERS_ON_WINDOWS), context, _start_worker, (workspace().base,)
        )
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


def _start_worker(base: tuple[str, ...]) -> None:
    from threading import Thread

    # Ctrl-C is the parent's to handle; a worker finishes the files in hand.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_when_told()
    Thread(target=_end_with_parent, daemon=True).start()
    tune_collector()
    workspace().base = base
