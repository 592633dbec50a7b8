"""The standard streams."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable

from cobkit.base import limits
from cobkit.base.diagnostics import Diagnostic, printable, refusal
from cobkit.base.text import encode_text

STDIN = "<stdin>"


class WrongCall(Exception):
    """The command line is at fault."""


def out(data: str | bytes) -> None:
    """Text is written as UTF-8 whatever the console's code page, so that a redirected file is the same everywhere."""
    sys.stdout.buffer.write(encode_text(data) if isinstance(data, str) else data)
    sys.stdout.buffer.flush()


def out_lines(lines: Iterable[str]) -> None:
    out("".join([printable(line) + "\n" for line in lines]))


def out_json(value: object) -> None:
    out(json.dumps(value, indent=2) + "\n")


def say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def report(diagnostics: Iterable[Diagnostic]) -> None:
    sys.stderr.write("".join([f"{diagnostic}\n" for diagnostic in diagnostics]))


def read_stdin() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise WrongCall("name a file or a folder, or pipe a file in")
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise refusal(STDIN, f"the input is larger than the limit of {limits.FILE_BYTES >> 20} MB")
    return data


def progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        sys.stderr.write(f"\r{done} of {total} files" if done < total else f"\r{'':40}\r")
        sys.stderr.flush()


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
