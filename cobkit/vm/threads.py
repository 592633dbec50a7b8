"""Threads, the calls that start them, and what can go wrong in them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

RUNNING, SLEEPING, WAITING, CALLING, ENDED = range(5)

# How a thread or a call stands.
PENDING = "running"
RETURNED = "returned"
KILLED = "killed"
FAILED = "failed"
DROPPED = "dropped"
MISSING = "missing"


class Halt(Exception):
    """The game has crashed or frozen, or the run is past a limit."""


class Place(NamedTuple):
    position: int
    """A word index into the code."""
    remark: str


class Fault(NamedTuple):
    severity: str
    rule: str
    message: str
    tick: int
    position: int
    trail: tuple[Place, ...] = ()


class Call:
    """One run of a script at the engine's request."""

    __slots__ = ("answer", "arguments", "name", "on_end", "result", "status", "thread", "tick")

    def __init__(self, name: str, arguments: tuple[int, ...], tick: int, on_end: Callable[[Call], None] | None) -> None:
        self.name = name
        self.arguments = arguments
        self.tick = tick
        self.on_end = on_end
        self.thread: Thread | None = None
        self.status = PENDING
        """running, returned, killed, failed, dropped (no thread was free) or missing (no such script)."""
        self.result: int | None = None
        """What the engine takes for the return value, once it has one."""
        self.answer: int | None = None
        """What the engine reads back from the parameters of a query."""

    def __repr__(self) -> str:
        return f"<{self.name}{self.arguments} {self.status}, result {self.result}, answer {self.answer}>"

    def end(self, status: str, result: int | None) -> None:
        self.status, self.result = status, result
        if self.on_end:
            self.on_end(self)


class Frame(NamedTuple):
    """A caller's state."""

    script: int
    at: int
    resume: int
    base: int


class Thread:
    __slots__ = (
        *("at", "base", "born", "call", "callee", "caller", "cells", "frames", "mask", "number", "origin", "pc"),
        *("pending", "result", "room", "script", "slot", "stack", "started_as", "state", "top", "until"),
    )

    def __init__(self, number: int, script: int, entry: int, call: Call, tick: int) -> None:
        self.number = number
        self.script = self.started_as = script
        self.call = call
        """That it descends from."""
        self.born = tick
        self.origin = -1
        """The position of the instruction that started it."""
        self.pc = self.at = entry
        """The next instruction, and the last one that did more than compute."""
        self.state = RUNNING
        self.until = 0
        """While it sleeps, when it wakes; while it waits, the channel."""
        self.mask = 0
        self.stack: list[int] = []
        """Memory, not only the values in use: some engines leave old values for new locals."""
        self.room = 0
        """The highest `top` that is safe. The list is longer, so that a push need not check."""
        self.top = self.base = 0
        self.pending = 0
        """Arguments on the stack that no parameter has claimed yet."""
        self.result = -1
        self.frames: list[Frame] = []
        self.slot = -1
        self.caller: Thread | None = None
        self.callee: Thread | None = None
        self.cells: dict[int, int] = {}
        """The ports that each thread has for itself."""

    def make_room(self, room: int) -> None:
        self.room = room
        self.stack += [0] * (room + 2 - len(self.stack))

    def pop(self, count: int) -> list[int]:
        """In push order. An empty stack gives zeros."""
        held = min(count, self.top)
        self.top -= held
        return [0] * (count - held) + self.stack[self.top : self.top + held]
