"""This module reads and writes the standard streams."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Callable, Iterable

from cobkit.base import limits
from cobkit.base.diagnostics import Diagnostic, printable, refusal
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.text import encode_text

if TYPE_CHECKING:
    from typing import TextIO

STDIN = "<stdin>"

_IS_WINDOWS = os.name == "nt"


class WrongCall(Exception):
    """The command line is at fault."""


def prepare_streams() -> None:
    """Makes both output streams exist, and write UTF-8 with plain line ends when they are redirected."""
    # Python gives None for a stream that was closed from the start.
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not is_terminal(stream):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def is_terminal(stream: TextIO) -> bool:
    """Tells whether a person is at the other end. On Windows, `isatty` is also true of the device NUL."""
    if _IS_WINDOWS and stream.isatty():
        return type(getattr(stream.buffer, "raw", stream.buffer)).__name__ == "_WindowsConsoleIO"
    return stream.isatty()


def out(data: str | bytes) -> None:
    """Writes to standard output. Text is UTF-8 whatever the code page, so a redirected file is the same everywhere."""
    try:
        sys.stdout.buffer.write(encode_text(data) if isinstance(data, str) else data)
        sys.stdout.buffer.flush()
    except OSError as error:
        raise _as_broken_pipe(error) from None


def out_lines(lines: Iterable[str]) -> None:
    """Writes lines to standard output, with control characters escaped."""
    out("".join([printable(line) + "\n" for line in lines]))


def out_json(value: object) -> None:
    """Writes a value to standard output as JSON."""
    import json

    out(json.dumps(value, indent=2) + "\n")


def out_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Writes findings to standard output, for a command whose result they are."""
    out("".join([f"{diagnostic}\n" for diagnostic in diagnostics]))


def say(message: str) -> None:
    """Writes a message to standard error."""
    _write_error("".join([printable(line) + "\n" for line in message.split("\n")]))


def report(diagnostics: Iterable[Diagnostic]) -> None:
    """Writes errors and warnings to standard error."""
    _write_error("".join([f"{diagnostic}\n" for diagnostic in diagnostics]))


def progress_bar(total: int) -> Callable[[int], None]:
    """Returns a function that shows in a terminal how many files are done, and clears that line at the end."""
    is_seen = is_terminal(sys.stderr)

    def show(done: int) -> None:
        if is_seen:
            _write_error(f"\r{done} of {total} files" if done < total else f"\r{'':40}\r")

    return show


def read_stdin() -> bytes:
    """Returns what is piped in."""
    if sys.stdin is None or sys.stdin.isatty():
        raise WrongCall("name a file or a folder, or pipe a file in")
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise refusal(STDIN, f"the input is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    return data


def count(number: int, noun: str) -> str:
    """Returns a number with its noun, such as `1 file` or `2 files`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _write_error(text: str) -> None:
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError as error:
        raise _as_broken_pipe(error) from None


def _as_broken_pipe(error: OSError) -> OSError:
    """Windows reports a pipe whose reader has gone as an invalid argument."""
    return BrokenPipeError(errno.EPIPE, "Broken pipe") if _IS_WINDOWS and error.errno == errno.EINVAL else error
