"""This module numbers the files and the lines that the page shows."""

from __future__ import annotations

import os
from typing import Any

from cobkit.base.diagnostics import Diagnostic, printable
from cobkit.base.source_map import SourceMap
from cobkit.decompiler.text_map import DecompiledMap


class LineTable:
    """The page refers to a line by its index in `lines`."""

    def __init__(self, source_map: SourceMap) -> None:
        self._source_map = source_map
        own = source_map.unit.text if isinstance(source_map, DecompiledMap) else ""
        self.texts = {source_map.path: own, **source_map.texts()}
        self.lines: dict[tuple[str, int], int] = {}
        self._by_position: dict[int, int] = {}

    def index(self, path: str, line: int) -> int:
        """Returns the index of a line. One in a file without text stands for the whole script."""
        return self.lines.setdefault(
            (path, line) if path in self.texts else (self._source_map.path, 0), len(self.lines)
        )

    def index_at(self, position: int) -> int:
        """Returns the index of the line behind a position in the code."""
        if position not in self._by_position:
            self._by_position[position] = self.index(*self._source_map.line_at(position))
        return self._by_position[position]

    def record(self) -> dict[str, Any]:
        """Returns the files, and the file and the number of each line."""
        numbers = {path: number for number, path in enumerate(self.texts)}
        return {
            "files": [file_record(path, text, self._source_map.path) for path, text in self.texts.items()],
            "lines": [(numbers[path], line) for path, line in self.lines],
        }


def file_name(path: str, script: str) -> str:
    """Returns what the page calls a file. That tells nothing about the folders around the game."""
    folder = os.path.join(os.path.dirname(script), "")
    is_below = path.startswith(folder) and not os.path.isabs(path[len(folder) :])
    return printable(path[len(folder) :] if is_below else os.path.basename(path)).replace("\\", "/")


def file_record(path: str, text: str, script: str) -> dict[str, str]:
    """Returns a file as the page takes it."""
    return {"name": file_name(path, script), "text": text}


def note_record(diagnostic: Diagnostic, script: str) -> dict[str, Any]:
    """Returns a diagnostic that belongs to no moment of a run, as the page takes it."""
    span = diagnostic.span
    place = {"file": file_name(span.path, script), "line": span.line}
    return {**place, "severity": diagnostic.severity, "rule": diagnostic.rule, "message": printable(diagnostic.message)}
