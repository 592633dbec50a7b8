"""This module sets up the process of a command, and runs a job on many files, in a pool where that pays."""

from __future__ import annotations

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from cobkit.base.light_typing import TypeVar
from cobkit.cli import console
from cobkit.fs.files import Files
from cobkit.fs.writing import discard_drafts
from cobkit.workspace import Workspace

Item = TypeVar("Item")
Result = TypeVar("Result")

SPAWN_VARIABLE = "COBKIT_SPAWN"
"""If this is set, Linux starts its workers as Windows and macOS do."""

_FORK_SECONDS = 0.008
"""A pool of two ends this much later than half the work would."""
_SPAWN_SHARE = 0.7
"""For a spawned pool, that is this share of the time that a worker takes to start. This process works meanwhile."""
_SAMPLE_SECONDS = 0.001
"""The items must have run for this long, and for a tenth of a pool's start, before their speed is trusted."""
_MOST_WORKERS = 8
"""Each worker has its own caches to fill, so more gain little."""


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
    if sys.argv[1:] == ["--worker"]:
        from cobkit.cli import spawn_pool

        spawn_pool.serve()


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
    show = console.progress_bar(len(items))
    starting = _starting_seconds()
    started = time.perf_counter()
    results = [job(item) for item in items[:1]]
    warmed = time.perf_counter()
    pooled: dict[int, Result] = {}
    while (left := len(items) - len(results)) > 1 and processes != 1:
        size = processes or pool_size(starting + warmed - started, time.perf_counter() - warmed, len(results) - 1, left)
        if size > 1:
            pooled = _run_in_pool(job, items[len(results) :], min(size, left), lambda n: show(len(results) + n))
            break
        results.append(job(items[len(results)]))
        show(len(results))
    # A pool leaves items undone if a worker was killed, or none could start.
    for number, item in enumerate(items[len(results) :]):
        results.append(pooled[number] if number in pooled else job(item))
        if number not in pooled or len(results) == len(items):
            show(len(results))
    return results


def run_beside(job: Callable[[], Result], chores: Iterator[object], processes: int | None = None) -> Result | None:
    """Runs a job in another process, while this one does chores until the result is there.

    It returns None if the job did not run to its end, or was not started because no cheap process is to be had.
    """
    if processes == 1 or _cores() == 1 or not _can_fork():
        return None
    from cobkit.cli.fork_pool import run_forked_beside

    result: Result | None = run_forked_beside(job, chores, _prepare_worker)
    return result


def pool_size(starting: float, spent: float, done: int, left: int) -> int:
    """Returns how many processes should do the items that are left, given the time that `done` items took.

    `starting` is the time that this process took to start and to do its first item, as a spawned worker will.
    """
    start = _FORK_SECONDS if _can_fork() else _SPAWN_SHARE * starting
    if spent < max(_SAMPLE_SECONDS, start / 10) or not done:
        return 1
    # One slow item among the first few says little about the others.
    serial = spent / done * left if done >= 4 else min(spent / done * left, 4 * spent)
    # Each worker must have at least as much work as it costs to start.
    size = min(_cores(), _MOST_WORKERS, left, int(serial / start))
    return size if size > 1 and start + serial / size < 0.9 * serial else 1


@cache
def _starting_seconds() -> float:
    """Returns the processor time before the first items. It differs much between systems, so it is not a constant."""
    return time.process_time()


def _can_fork() -> bool:
    return sys.platform == "linux" and not os.environ.get(SPAWN_VARIABLE)


@cache
def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _run_in_pool(
    job: Callable[[Item], Result], items: Sequence[Item], size: int, show: Callable[[int], None]
) -> dict[int, Result]:
    if _can_fork():
        from cobkit.cli.fork_pool import run_forked

        return run_forked(job, items, size, _prepare_worker, show)
    from cobkit.cli.spawn_pool import run_spawned

    return run_spawned(job, items, size, partial(_start_spawned_worker, workspace().base), show)


def _prepare_worker() -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_when_told()


def _start_spawned_worker(base: tuple[str, ...]) -> None:
    _prepare_worker()
    tune_collector()
    workspace().base = base
