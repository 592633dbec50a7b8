"""This module is the process that runs a game's Lua. It holds no path of the game, and asks its parent for files.

An instruction count cannot stop a call into Lua's C library, such as a pattern that backtracks for ever.
A process can be stopped, and its crash harms nobody. This file runs as a script, and imports nothing of cobkit.
"""

from __future__ import annotations

import faulthandler
import marshal
import sys
import time

TYPE_CHECKING = False  # Importing typing would take a third of this process's start.
if TYPE_CHECKING:
    from typing import IO, Any

_TABLE_DEPTH = 8
_ENTRY_BYTES = 64


def send(pipe: IO[bytes], *message: Any) -> None:
    """Writes one message of plain values."""
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4, "little") + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Reads one message. It raises EOFError once the other side is gone."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(4), "little")))


class _Host:
    def __init__(self, sandbox: bytes, engine_api: bytes, instructions: int, memory: int, seconds: float) -> None:
        from lupa.lua51 import LuaRuntime  # type: ignore[import-untyped]

        self._seconds = seconds
        self._memory = self._room = memory
        self._watched_since = 0.0
        self._lua: Any = LuaRuntime(
            encoding=None, register_eval=False, register_builtins=False, attribute_filter=_refuse, max_memory=memory
        )
        self._table_type = type(self._lua.table())
        self._collect = self._lua.eval("collectgarbage")
        self._step, self._base_of = self._lua.execute(sandbox, self._ask, engine_api, instructions)
        self._keys: dict[bytes, str] = {}

    def run(self, name: str, *arguments: Any) -> tuple[bool, Any]:
        self._watch()
        try:
            self._room = self._memory
            ok, result = self._step(*map(self._foreign, (name, *arguments)))
            if not ok and result == b"not enough memory":
                raise MemoryError
            return ok, self._plain(result, 0)
        except MemoryError:
            self._collect()
            return False, f"it needs more than the limit of {self._memory >> 20} MB"

    def _watch(self) -> None:
        """Ends this process if the next step takes too long. The timer is a thread that needs nothing of Python."""
        if time.monotonic() - self._watched_since > self._seconds / 20:
            faulthandler.dump_traceback_later(self._seconds, exit=True)
            self._watched_since = time.monotonic()

    def _ask(self, *question: Any) -> Any:
        # The parent may be slow to unpack a file, which is no fault of the game's code.
        spent = time.monotonic() - self._watched_since
        faulthandler.cancel_dump_traceback_later()
        send(sys.stdout.buffer, "ask", *[self._plain(part, 0) for part in question])
        (answer,) = receive(sys.stdin.buffer)
        faulthandler.dump_traceback_later(max(self._seconds - spent, 0.001), exit=True)
        self._watched_since = time.monotonic() - spent
        return self._foreign(answer)

    def _foreign(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.encode("utf-8", "surrogateescape")
        if isinstance(value, dict):
            return self._lua.table_from({self._foreign(key): self._foreign(item) for key, item in value.items()})
        return self._lua.table_from([self._foreign(item) for item in value]) if isinstance(value, list) else value

    def _plain(self, value: Any, depth: int) -> Any:
        """Converts a Lua value. Keys become lower case, inherited entries are filled in, and functions become None."""
        if type(value) is bytes:
            self._room -= len(value)
            return value.decode("utf-8", "surrogateescape")
        if type(value) is not self._table_type:
            return value if isinstance(value, (int, float)) else None
        plain: dict[Any, Any] = {}
        for _ in range(_TABLE_DEPTH * 2 if depth < _TABLE_DEPTH else 0):
            for key, item in value.items():
                self._room -= _ENTRY_BYTES
                if self._room < 0:
                    raise MemoryError
                if type(key) is bytes:
                    key = self._keys.get(key) or self._keys.setdefault(key, self._plain(key, 0).lower())
                if type(key) in (str, int) and key not in plain and key != "__index":
                    plain[key] = item if type(item) in (int, float, bool) else self._plain(item, depth + 1)
            value = self._base_of(value)
            if value is None:
                break
        return plain


def _refuse(*_: object) -> None:
    raise AttributeError("Python is out of reach")


def serve() -> None:
    """Runs the steps that arrive on standard input."""
    sys.path[:], *setup = receive(sys.stdin.buffer)
    try:
        host = _Host(*setup)
    except ImportError:
        send(sys.stdout.buffer, "unable", "Lua needs the lupa package: pip install lupa")
        return
    send(sys.stdout.buffer, "ready")
    for step in receive(sys.stdin.buffer):
        send(sys.stdout.buffer, "done", *host.run(*step))


if __name__ == "__main__":
    serve()
