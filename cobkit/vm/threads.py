"""This module has threads, and the calls that start them."""

# native: vm

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import Any, Final, final

# The states of a thread.
RUNNING: Final = 0
SLEEPING: Final = 1
WAITING: Final = 2
CALLING: Final = 3
ENDED: Final = 4

# How a call stands, and how a thread ended.
PENDING: Final = "running"
RETURNED: Final = "returned"
KILLED: Final = "killed"
FAILED: Final = "failed"
DROPPED: Final = "dropped"
MISSING: Final = "missing"


@final
class Call:
    """One run of a script at the engine's request."""

    def __init__(self, name: str, arguments: tuple[int, ...], tick: int, on_end: Callable[[Call], None] | None) -> None:
        self.name = name
        self.arguments = arguments
        self.tick = tick
        self.on_end = on_end
        self.thread: Thread | None = None
        self.status = PENDING
        """It is running, returned, killed, failed, dropped (no thread was free) or missing (no such script)."""
        self.result: int | None = None
        """This is what the engine takes for the return value, once it has one."""
        self.answer: int | None = None
        """This is what the engine reads back from the parameters of a query."""
        self.killer: Thread | None = None
        """This thread's signal ended it."""

    def __repr__(self) -> str:
        return f"<{self.name}{self.arguments} {self.status}, result {self.result}, answer {self.answer}>"

    def end(self, status: str, result: int | None) -> None:
        """Notes how the call ended, and tells whoever made it."""
        self.status = status
        self.result = result
        if self.on_end is not None:
            self.on_end(self)


class CallFrame:
    """The state of a script that has called another, kept until that one returns."""

    def __init__(self, script: int, at: int, resume: int, base: int) -> None:
        self.script = script
        self.at = at
        self.resume = resume
        self.base = base


# Most threads never get a frame or a cell, so they share these. Neither is ever changed.
_NO_FRAMES: Final[list[CallFrame]] = []
_NO_CELLS: Final[dict[int, int]] = {}


@final
class Thread:
    """One line of execution. A position is a word index into the code."""

    def __init__(self, number: int, script: int, entry: int, call: Call, tick: int) -> None:
        self.number = number
        self.script = script
        self.started_as = script
        self.call = call
        """It descends from this call."""
        self.born = tick
        self.origin = -1
        """The instruction at this position started it."""
        self.pc = entry
        """The next instruction is at this position."""
        self.at = entry
        """The last instruction that did more than compute is at this position."""
        self.state = RUNNING
        self.until = 0
        """While it sleeps, this is the time on its scheduler's clock. While it waits, this is the channel."""
        self.rank = 0
        """Of two sleepers with one time, the lower rank wakes first."""
        self.mask = 0
        self.stack: list[Any] = []
        """This is its memory, not only the values in use: some engines leave old values for new locals.

        It holds integers. Were they declared so, mypyc would make a new object of each one that is only moved.
        """
        self.room = 0
        """This is the highest `top` that is safe. The list is longer, so that a push need not check."""
        self.top = 0
        self.base = 0
        """The locals of the present script begin at this index of the stack."""
        self.pending = 0
        """This many arguments on the stack belong to no parameter yet."""
        self.result = -1
        self.frames = _NO_FRAMES
        self.slot = -1
        """This is its place in the scheduler's list of threads, or -1 until it has one."""
        self.caller: Thread | None = None
        self.callee: Thread | None = None
        self.cells = _NO_CELLS
        """These are the ports that each thread has for itself."""

    def __lt__(self, other: Thread) -> bool:
        return self.until < other.until or (self.until == other.until and self.rank < other.rank)

    def __hash__(self) -> int:
        """Compiled, a class with a comparison would otherwise have none."""
        return self.number

    def add_frame(self) -> None:
        """Keeps the state of the present script, which is about to call another."""
        frame = CallFrame(self.script, self.at, self.pc, self.base)
        if self.frames:
            self.frames.append(frame)
        else:
            self.frames = [frame]

    def local(self, number: int) -> int | None:
        """Returns a parameter or local of the present script, or None if it does not exist yet."""
        return self.stack[self.base + number] if 0 <= number < self.top - self.base else None

    def make_room(self, room: int) -> None:
        """Lets the stack grow to that many values."""
        self.room = room
        if len(self.stack) < room + 2:
            self.stack.extend([0] * (room + 2 - len(self.stack)))

    def pop_one(self) -> int:
        """Removes a value from the stack, and returns it. An empty stack gives 0."""
        if self.top == 0:
            return 0
        self.top -= 1
        value: int = self.stack[self.top]
        return value

    def pop(self, count: int) -> list[int]:
        """Removes values from the stack, and returns them in push order. An empty stack gives zeros."""
        held = min(count, self.top)
        self.top -= held
        values = self.stack[self.top : self.top + held]
        return values if held == count else [0] * (count - held) + values
