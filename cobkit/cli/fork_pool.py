"""This module shares a list of items among forked processes. `multiprocessing` starts too slowly for that."""

from __future__ import annotations

import os
import signal
from _pickle import dumps, loads
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from cobkit.base.light_typing import Any, NoReturn

_BATCHES = 256
"""The items are cut into this many batches at most, so that one byte in a pipe can stand for each."""

_Work = Callable[[int, int], dict[int, Any]]
"""It gets the number of a child, from 1, and the id of its parent."""


def run_forked(
    job: Callable[[Any], Any], items: Sequence[Any], size: int, prepare: Callable[[], None], show: Callable[[int], None]
) -> dict[int, Any]:
    """Returns the results by the numbers of their items. This process is one of the `size` that work.

    Each child calls `prepare` first, and `show` gets the number of items that are done. A result is missing if its
    child was killed or met an exception, so the caller does that item again and meets the exception itself.
    """
    count = min(len(items), _BATCHES)
    batches = [range(len(items) * n // count, len(items) * (n + 1) // count) for n in range(count)]
    queues: list[int] = []
    results: dict[int, Any] = {}

    def work(number: int, parent: int) -> dict[int, Any]:
        return _work(job, items, _taken([*queues[number:], *queues[:number]], batches), parent)

    try:
        # Neighbours have much in common, so each process has its own stretch of them, and then helps with the others.
        with suppress(OSError):
            for number in range(size):
                queues.append(_queue_of(range(count * number // size, count * (number + 1) // size)))
        with _children(len(queues) - 1, work, prepare) as pipes:
            for number in _taken(queues, batches):
                results[number] = job(items[number])
                show(min(len(results) * size, len(items) - 1))
            for pipe in pipes:
                results |= _received(pipe)
    finally:
        for queue in queues:
            os.close(queue)
    return results


def run_forked_beside(job: Callable[[], Any], chores: Iterator[object], prepare: Callable[[], None]) -> Any:
    """Runs a job in a child, and does chores here until it has ended. Returns its result, or None if there is none."""
    from select import select

    with _children(1, lambda *_: {0: job()}, prepare) as pipes:
        for _ in chores if pipes else ():
            if select(pipes, [], [], 0)[0]:
                break
        return _received(pipes[0]).get(0) if pipes else None


@contextmanager
def _children(count: int, work: _Work, prepare: Callable[[], None]) -> Iterator[list[int]]:
    """Starts children, yields the pipes that their results will come through, and then ends them."""
    children: dict[int, int] = {}
    try:
        _start_children(count, children, work, prepare)
        yield list(children.values())
    finally:
        for child, pipe in children.items():
            os.close(pipe)
            with suppress(ChildProcessError, ProcessLookupError):
                os.kill(child, signal.SIGTERM)
                os.waitpid(child, 0)


def _received(pipe: int) -> dict[int, Any]:
    """Waits for a child's results. There are none if it did not send them all."""
    with open(pipe, "rb", closefd=False) as file:
        data = file.read()
    return loads(memoryview(data)[8:]) if len(data) == 8 + int.from_bytes(data[:8], "little") else {}


def _queue_of(batches: range) -> int:
    """Returns a pipe that holds one byte for each batch. Each byte goes to one of the processes that read it."""
    queue, refill = os.pipe()
    os.write(refill, bytes(batches))
    os.close(refill)
    return queue


def _taken(queues: list[int], batches: list[range]) -> Iterator[int]:
    for queue in queues:
        while ticket := os.read(queue, 1):
            yield from batches[ticket[0]]


def _start_children(count: int, children: dict[int, int], work: _Work, prepare: Callable[[], None]) -> None:
    """Adds each child's id and pipe to `children`. If the system refuses more processes, fewer do the work."""
    parent = os.getpid()
    # A signal must not reach a child before it has its own handlers, or this process before it knows the child.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    try:
        with suppress(OSError):
            for number in range(1, count + 1):
                reader, writer = os.pipe()
                try:
                    child = os.fork()
                    if child == 0:
                        _be_child(partial(work, number, parent), prepare, writer, [reader, *children.values()])
                    children[child] = reader
                finally:
                    os.close(writer)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _be_child(
    work: Callable[[], dict[int, Any]], prepare: Callable[[], None], pipe: int, others: list[int]
) -> NoReturn:
    try:
        # With a reading end left open here, a write would wait for ever once the parent is gone.
        for other in others:
            os.close(other)
        prepare()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        data = dumps(work(), -1)
        with open(pipe, "wb") as file:
            file.write(len(data).to_bytes(8, "little"))
            file.write(data)
    finally:
        os._exit(0)


def _work(job: Callable[[Any], Any], items: Sequence[Any], numbers: Iterator[int], parent: int) -> dict[int, Any]:
    results = {}
    with suppress(Exception):
        for number in numbers:
            if os.getppid() != parent:
                break
            results[number] = job(items[number])
    return results
