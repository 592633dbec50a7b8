"""This module is the process that runs a game's Lua. It holds no path of the game, and asks its parent for files.

An instruction count cannot stop a call into Lua's C library, such as a pattern that backtracks for ever.
A process can be stopped, and its crash harms nobody. To start quickly, it imports nothing else of cobkit.
"""

# native: host

from __future__ import annotations

import marshal
import os
import sys
import time
from _thread import start_new_thread
from math import inf

TYPE_CHECKING = False  # Importing typing would take a third of this process's start.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import IO, Any, Final

_TABLE_DEPTH: Final = 8
_ENTRY_BYTES: Final = 64
_WATCH_SECONDS = 0.1
_AS_IT_IS: Final = frozenset([int, float, bool, bytes, type(None)])
_DUMP = "function(...) local chunk = loadstring(...) return chunk and string.dump(chunk) end"
_COMPILER_BYTES = 64 << 20
_LONGEST_COMPILED = 1 << 17
_MOST_COMPILED = 64


def send(pipe: IO[bytes], message: Any) -> None:
    """Writes one message of plain values. Lua's strings go out as bytes, unless they are in a table."""
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(4, "little") + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    """Reads one message. It raises EOFError once the other side is gone."""
    return marshal.loads(pipe.read(int.from_bytes(pipe.read(4), "little")))


def with_texts(values: list[Any]) -> list[Any]:
    """Returns the values of a message, with text in the place of Lua's strings."""
    return [_text_of(value) if isinstance(value, bytes) else value for value in values]


def _text_of(string: bytes) -> str:
    return string.decode("utf-8", "surrogateescape")


class _Watchdog:
    """The watchdog ends this process when a step has used up its processor time. Lua does not hold up its thread."""

    def __init__(self) -> None:
        self.deadline = inf
        start_new_thread(self._watch, ())

    def _watch(self) -> None:
        while time.process_time() < self.deadline:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)


def _new_lua(memory: int) -> Any:
    from lupa.lua51 import LuaRuntime  # type: ignore[import-untyped, unused-ignore]

    return LuaRuntime(
        encoding=None,
        register_eval=False,
        register_builtins=False,
        attribute_filter=_refuse,
        max_memory=memory,
        unpack_returned_tuples=True,
    )


class _Compiler:
    """Each run of a unit has a new state and loads the same files, so this keeps their bytecode.

    It has a Lua of its own, in which nothing runs. No state can therefore hand bytecode to another.
    """

    def __init__(self) -> None:
        self._dump: Any = None
        self._kept: dict[tuple[bytes, bytes], bytes | None] = {}
        self._programs: dict[str, bytes] = {}

    def program(self, path: str) -> bytes:
        """Returns the bytecode of one of cobkit's own files. It raises OSError."""
        if path not in self._programs:
            with open(path, "rb") as file:
                # The hook that follows a script's lines would run for each of these too, so they become one.
                # A string in these files must therefore not hold `--`.
                text = b" ".join([line.partition(b"--")[0].strip() for line in file])
            self._programs[path] = self._compile(text, b"=cobkit")
        return self._programs[path]

    def bytecode(self, text: bytes, name: bytes) -> bytes | None:
        """Returns the bytecode of a text. A state must compile the text itself if that is long or has an error."""
        if len(text) + len(name) > _LONGEST_COMPILED:
            return None
        if (text, name) not in self._kept:
            if len(self._kept) >= _MOST_COMPILED:
                self._kept.clear()
            self._kept[text, name] = self._compile(text, name)
        return self._kept[text, name]

    def _compile(self, text: bytes, name: bytes) -> Any:
        self._dump = self._dump or _new_lua(_COMPILER_BYTES).eval(_DUMP)
        return self._dump(text, name)


class _State:
    """A state is one Lua with its own memory, which shares nothing with the others."""

    def __init__(self, worker: _Worker, programs: list[str], instructions: int, memory: int) -> None:
        self._worker = worker
        self._memory = self._room = memory
        self._lua = _new_lua(memory)
        self._table_type = type(self._lua.table())
        self._collect, self._unpack = self._lua.eval("collectgarbage, unpack")
        sandbox, engine_api, *others = map(worker.compiler.program, programs)
        self._step, self._base_of = self._lua.execute(
            sandbox, self._ask, worker.compiler.bytecode, engine_api, instructions, *others
        )
        # The definitions of a game repeat a few thousand words, so each is converted once in a step.
        self._strings: dict[str, bytes] = {}
        self._texts: dict[bytes, str] = {}
        self._keys: dict[bytes, str] = {}

    def run(self, step: tuple[Any, ...]) -> list[Any]:
        """Returns whether a step ran to its end, and then its results or the reason."""
        try:
            results = self._step(*self._all_foreign(step))
            if results == (False, b"not enough memory"):
                raise MemoryError
            return self._all_plain(results if type(results) is tuple else (results,))
        except MemoryError:
            self._collect()
            return [False, f"it needs more than the limit of {self._memory >> 20} MB"]
        finally:
            self._strings.clear()
            self._texts.clear()
            self._keys.clear()

    def _ask(self, *question: Any) -> Any:
        """A long question comes as the arguments of `unpack`, since lupa takes quadratic time over many arguments."""
        if type(question[0]) is self._table_type:
            question = self._unpack(*question)
        send(sys.stdout.buffer, ("ask", self._all_plain(question)))
        answer = self._worker.serve()
        return tuple(self._all_foreign(answer)) if type(answer) is tuple else self._foreign(answer)

    def _all_plain(self, values: tuple[Any, ...]) -> list[Any]:
        self._room = self._memory
        return [value if type(value) in _AS_IT_IS else self._plain(value, 0) for value in values]

    def _all_foreign(self, values: Sequence[Any]) -> list[Any]:
        return [value if type(value) in _AS_IT_IS else self._foreign(value) for value in values]

    def _foreign(self, value: Any) -> Any:
        if isinstance(value, str):
            strings = self._strings
            return strings.get(value) or strings.setdefault(value, value.encode("utf-8", "surrogateescape"))
        if isinstance(value, dict):
            return self._lua.table_from({self._foreign(key): self._foreign(item) for key, item in value.items()})
        if isinstance(value, (list, tuple)):
            return self._lua.table_from(self._all_foreign(value))
        return value

    def _plain(self, value: Any, depth: int) -> Any:
        """Converts a Lua value. Keys become lower case, inherited entries are filled in, and functions become None."""
        if type(value) is not self._table_type:
            return value if isinstance(value, (int, float)) else None
        plain: dict[Any, Any] = {}
        keys, texts = self._keys, self._texts
        for _ in range(_TABLE_DEPTH * 2 if depth < _TABLE_DEPTH else 0):
            for key, item in value.items():
                self._room -= _ENTRY_BYTES + len(item) if isinstance(item, bytes) else _ENTRY_BYTES
                if self._room < 0:
                    raise MemoryError
                if isinstance(key, bytes):
                    key = keys.get(key) or self._new_key(key)
                elif type(key) is not int:
                    continue
                if key == "__index" or key in plain:
                    continue
                if isinstance(item, bytes):
                    plain[key] = texts.get(item) or texts.setdefault(item, _text_of(item))
                else:
                    plain[key] = self._plain(item, depth + 1)
            value = self._base_of(value)
            if value is None:
                break
        return plain

    def _new_key(self, key: bytes) -> str:
        self._room -= len(key)
        return self._keys.setdefault(key, _text_of(key).lower())


def _refuse(*_: object) -> None:
    raise AttributeError("Python is out of reach")


class _Worker:
    """The worker keeps the states, by the numbers that the parent gives them."""

    def __init__(self) -> None:
        self._states: dict[int, _State] = {}
        self._watchdog = _Watchdog()
        self.compiler = _Compiler()

    def serve(self) -> Any:
        """Does what the parent asks, until that sends the answer to an open question."""
        while True:
            kind, content = receive(sys.stdin.buffer)
            if kind == "answer":
                return content
            if kind == "no answer":
                raise LookupError
            send(sys.stdout.buffer, ("done", self._open(*content) if kind == "open" else self._run(*content)))

    def _open(self, number: int, closed: list[int], *setup: Any) -> list[Any]:
        for old in closed:
            self._states.pop(old, None)
        try:
            self._states[number] = _State(self, *setup)
        except ImportError:
            return [False, "Lua needs the lupa package: pip install lupa"]
        except OSError as error:
            return [False, f"cannot start Lua: {error.strerror}"]
        return [True]

    def _run(self, number: int, seconds: float, step: tuple[Any, ...]) -> list[Any]:
        """Returns the results of a step, and last the processor time that it took."""
        watchdog = self._watchdog
        began, outer = time.process_time(), watchdog.deadline
        if began + seconds < outer:
            watchdog.deadline = began + seconds
        results = self._states[number].run(step)
        watchdog.deadline = outer
        results.append(time.process_time() - began)
        return results


def serve() -> None:
    """Does what arrives on standard input, until that ends."""
    sys.path[:] = receive(sys.stdin.buffer)
    try:
        _Worker().serve()
    except EOFError:
        os._exit(0)
