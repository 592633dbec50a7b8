"""This module writes the text of a cobkit.toml."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from zlib import crc32

from cobkit.base.diagnostics import printable
from cobkit.base.light_typing import Any
from cobkit.base.settings import format_scale
from cobkit.base.text import encode_text, unify_line_ends
from cobkit.config import FORMAT, UNKNOWN_SCALE, Table
from cobkit.project.init.settings import GameSettings
from cobkit.project.statuses import STALE

_LINE_WIDTH = 110
_TITLE = "# How the scripts of this game are built."
_REMARKS = {
    "linear_scale": "the value of [1]",
    "angular_scale": "the value of <1>",
    "rounding": "of [x] and <x>",
    "built_with": "cobkit warns only about these other compilers",
}
_HELD_COMMENT = (
    "# Binaries that their sources do not explain, with a checksum of each binary and of its source. One may hold the",
    "# only copy of a fix, so `cobkit build` leaves it alone until --force, and fails only if its source is edited.",
    "# `cobkit diff X.cob X.bos` shows what would change.",
)


def config_text(settings: GameSettings, home: str, by_build: bool = False) -> str:
    """Returns the whole file. If a build writes it, the first line lets `init` see whether it was edited since."""
    body = "\n".join(_lines(settings, home)) + "\n"
    if by_build:
        return f"{_build_title(body)}\n{body}"
    return f"{_TITLE} `cobkit init` worked it out from its sources and binaries.\n{body}"


def is_untouched(text: str) -> bool:
    """Tells whether this is a file that a build wrote, and that nobody has edited."""
    title, _, body = unify_line_ends(text).partition("\n")
    return title == _build_title(body)


def _build_title(body: str) -> str:
    return f"{_TITLE} The first `cobkit build` worked it out ({crc32(encode_text(body)):08x})."


def _lines(settings: GameSettings, home: str) -> Iterator[str]:
    yield from ("", f"format = {FORMAT}")
    tables = {key: value for key, value in settings.common.items() if isinstance(value, dict)}
    for key, value in settings.common.items():
        if key not in tables:
            line = _assignment(key, value, home)
            yield f"{line}  # {_REMARKS[key]}" if key in _REMARKS else line
    for key, table in tables.items():
        yield from ("", f"[{key}]")
        yield from (f"{_quoted(name)} = {_value(value)}" for name, value in table.items())

    groups: dict[tuple[tuple[str, Any], ...], list[str]] = {}
    for source, exception in settings.exceptions.items():
        groups.setdefault(tuple(sorted(exception.items())), []).append(_name(source, home))
    for index, (items, names) in enumerate(sorted(groups.items(), key=lambda group: -len(group[1]))):
        yield ""
        if index == 0:
            yield "# Sources that were built otherwise. A later exception outranks an earlier one."
        yield from _explanation(dict(items))
        yield "[[exceptions]]"
        yield from (_assignment(key, value, home) for key, value in items)
        yield from _list_lines("files", list(map(_quoted, names)))

    if settings.held:
        yield from ("", *_HELD_COMMENT, "[held]")
    for name, one in {_name(one.verdict.source or "", home): one for one in settings.held}.items():
        verdict = one.verdict
        reason = verdict.reason if verdict.status == STALE else verdict.errors[0].message.partition(" in ")[0]
        yield f'{_quoted(name)} = "{one.checksum} {one.fingerprint}"  # {printable(reason)}'


def _explanation(exception: Table) -> Iterator[str]:
    if exception.get("skip"):
        yield "# Another source builds the same binary."
    if UNKNOWN_SCALE in exception.values():
        yield "# Nothing tells this scale, so cobkit will not guess. Put a number here, or in the source."


def _assignment(key: str, value: Any, home: str) -> str:
    if key == "include":
        value = [_name(folder, home) for folder in value]
    elif key == "output":
        value = _name(value, home)
    return f"{key} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, float):
        text = format_scale(value)
        return _quoted(text) if "/" in text else text
    return _quoted(value) if isinstance(value, str) else json.dumps(value)


def _name(path: str, home: str) -> str:
    return os.path.relpath(path or ".", home or ".").replace(os.sep, "/")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _list_lines(key: str, items: list[str]) -> Iterator[str]:
    if len(line := f"{key} = [{', '.join(items)}]") <= _LINE_WIDTH:
        yield line
        return
    yield f"{key} = ["
    line = " "
    for item in items:
        if len(line) + len(item) > _LINE_WIDTH and line.strip():
            yield line
            line = " "
        line += f" {item},"
    yield from (line, "]")
