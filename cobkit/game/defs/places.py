"""This module finds where a key stands in a definition's file, which may be TDF or Lua."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

from cobkit.base.diagnostics import CobkitError, Span
from cobkit.fs.files import Files

_KEY = r"""(?<![\w-])[\w-]+(?=["']?\]|[ \t]*=)"""


class KeyLocator:
    """This scans a file once, and only as far as the questions need. Units hold one, so it compares by its path."""

    def __init__(self, path: str, files: Files) -> None:
        self.path = path
        self._unseen = _keys(path, files)
        self._seen: dict[str, list[Span]] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KeyLocator) and other.path == self.path

    def __hash__(self) -> int:
        return hash(self.path)

    def __repr__(self) -> str:
        return f"KeyLocator({self.path!r})"

    def find(self, key: str, start: tuple[int, int] = (1, 1)) -> Span | None:
        """Returns the first place of a key from a line and column on."""
        spans = self._seen.get(key, [])
        index = bisect_left(spans, start, key=lambda span: (span.line, span.column))
        if index < len(spans):
            return spans[index]
        for name, span in self._unseen:
            self._seen.setdefault(name, []).append(span)
            if name == key and (span.line, span.column) >= start:
                return span
        return None


def _keys(path: str, files: Files) -> Iterator[tuple[str, Span]]:
    from cobkit.game.defs.tdf import tdf_text

    try:
        text = tdf_text(files.read(path), path)
    except CobkitError:
        return
    for number, line in enumerate(text.split("\n"), 1):
        if not line.lstrip().startswith(("--", "//")):
            for match in re.finditer(_KEY, line):
                yield match[0].lower(), Span(path, number, match.start() + 1, len(match[0]), line)
