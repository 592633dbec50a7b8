"""This module starts the process that runs a game's Lua, and talks to it. host.py is the other side."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from threading import RLock, local

import cobkit
from cobkit.base.light_typing import TYPE_CHECKING, Any
from cobkit.game.defs import host

if TYPE_CHECKING:
    from subprocess import Popen

_SANDBOX = os.path.join(os.path.dirname(__file__), "sandbox.lua")
_ENGINE_API = os.path.join(os.path.dirname(__file__), "engine_api.lua")
_START = "import sys; sys.path.append(sys.argv[1]); from cobkit.game.defs.host import serve; serve()"
_NO_ANSWER = ("no answer", None)
_OWN = local()


class LuaError(Exception):
    """No step could be done."""


class LuaCrash(Exception):
    """The process has ended, because a step took too long or crashed Lua."""


class LuaProcess:
    """The process can hold many sandboxes. It ends when it is closed, or when nothing refers to it any more."""

    def __init__(self) -> None:
        import subprocess  # A simulation of COB scripts alone starts faster without it.

        pipe, no_window = subprocess.PIPE, getattr(subprocess, "CREATE_NO_WINDOW", 0)
        try:
            self._child = subprocess.Popen(
                _worker_command(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=no_window
            )
        except OSError as error:
            raise LuaError(f"cannot start Lua: {error.strerror}") from None
        self._owner = os.getpid()
        self._end = weakref.finalize(self, _end_child, self._child, self._owner)
        self._lock = RLock()
        self.numbers = count()
        self.unused: list[int] = []
        """The sandboxes with these numbers are no longer needed."""
        with suppress(LuaCrash):
            self._send([path for path in map(str, sys.path) if os.path.isabs(path) and path != os.getcwd()])

    @property
    def is_usable(self) -> bool:
        """This is false once it has ended, and in a fork of the process that started it."""
        return self._end.alive and self._owner == os.getpid()

    def close(self) -> None:
        """Ends the process."""
        self._end()

    def request(self, message: tuple[Any, ...], answer: Callable[..., Any] = lambda *_: None) -> list[Any]:
        """Sends a message, answers the questions that follow, and returns the reply.

        If `answer` raises an exception, the step is cut short, and the exception is raised here.
        """
        with self._lock:
            try:
                reply, failure = self._converse(message, answer)
            except BaseException:
                self.close()
                raise
        if failure:
            raise failure
        return reply

    def _converse(self, message: tuple[Any, ...], answer: Callable[..., Any]) -> tuple[list[Any], Exception | None]:
        failure: Exception | None = None
        while True:
            self._send(message)
            kind, values = self._receive()
            parts = host.with_texts(values)
            if kind == "done":
                return parts, failure
            try:
                message = _NO_ANSWER if failure else ("answer", answer(*parts))
            except Exception as error:
                message, failure = _NO_ANSWER, error

    def _send(self, message: Any) -> None:
        assert self._child.stdin
        try:
            host.send(self._child.stdin, message)
        except (OSError, ValueError):
            raise LuaCrash from None

    def _receive(self) -> Any:
        assert self._child.stdout
        try:
            return host.receive(self._child.stdout)
        except (EOFError, OSError, ValueError):
            raise LuaCrash from None


class Sandbox:
    """A sandbox is one Lua with its own memory. `programs` are the files that define its steps."""

    def __init__(self, process: LuaProcess, programs: Sequence[str], instructions: int, memory: int) -> None:
        self._process = process
        self._number = next(process.numbers)
        self.seconds = 0.0
        """Its steps have used this much processor time."""
        unused = [process.unused.pop() for _ in range(len(process.unused))]
        paths = [_SANDBOX, _ENGINE_API, *programs]
        try:
            is_open, *reason = process.request(("open", (self._number, unused, paths, instructions, memory)))
        except LuaCrash:
            raise LuaError("cannot start Lua: its process ended at once") from None
        if not is_open:
            raise LuaError(*reason)
        weakref.finalize(self, process.unused.append, self._number)

    def run(self, step: tuple[Any, ...], answer: Callable[..., Any], seconds: float) -> list[Any]:
        """Runs a step, given as its name and its arguments, for at most some seconds of processor time.

        Returns whether it ran to its end, and then its results or the reason. It raises LuaCrash.
        """
        results = self._process.request(("step", (self._number, seconds, step)), answer)
        self.seconds += results.pop()
        return results


def own_process() -> LuaProcess:
    """Returns the process that this thread keeps, since one takes longer to start than a short job to run."""
    process: LuaProcess | None = getattr(_OWN, "process", None)
    if process is None or not process.is_usable:
        process = _OWN.process = LuaProcess()
    return process


def _worker_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable, "--lua-worker"]
    # -I keeps the working folder, which may be the game's, off the path that the worker starts with.
    return [sys.executable, "-I", "-S", "-c", _START, os.path.dirname(os.path.abspath(cobkit.__path__[0]))]


def _end_child(child: Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        with suppress(OSError), child:
            child.kill()
