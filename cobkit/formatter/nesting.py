"""Follows braces and unbraced bodies, to tell how far each line is indented."""

from __future__ import annotations

from cobkit.formatter.spacing import END, HEADS, Part, Statement, arrange


class _Frame:
    """A construct that is still open. Frames never change, so a conditional can go back to one."""

    __slots__ = ("block", "indent", "kind", "outer")

    def __init__(self, kind: str, indent: int, outer: _Frame | None) -> None:
        self.kind = kind
        self.indent = indent
        self.outer: _Frame = outer or self
        self.block: _Frame = self if kind == "{" else self.outer.block


class Nesting:
    """Copy it to remember a place."""

    def __init__(self) -> None:
        self._frame = _Frame("{", -1, None)
        self._ended = self._frame
        """The frame in which the last statement ended, where an `else` seeks its `if`."""
        self._statement = Statement()
        self._indent = 0

    def read(self, line: str) -> list[tuple[int, Part]]:
        """The parts of a line of code, each with its indent."""
        has_ended, parts, self._statement = arrange(line, self._statement)
        if has_ended:
            self._follow(END)
        return [(self._place(part), part) for part in parts]

    def _place(self, part: Part) -> int:
        frame = self._frame
        if part.first == "}":
            self._indent = max(frame.block.indent, 0)
        elif part.first == "else":
            self._indent = self._open_if().indent + (self._open_if().kind != "if")
        elif part.first:
            is_level = (part.first == "{" and frame.kind != "{") or (part.first == "if" and frame.kind == "else")
            self._indent = frame.indent + (not is_level)
        for event in part.events:
            self._follow(event)
        return self._indent + (not part.first)

    def _open_if(self) -> _Frame:
        while self._ended.kind not in ("if", "{"):
            self._ended = self._ended.outer
        return self._ended

    def _follow(self, event: str) -> None:
        if event == "else":
            opener = self._open_if()
            self._frame = _Frame(event, self._indent, opener.outer if opener.kind == "if" else self._frame)
        elif event == "{" or event in HEADS:
            self._frame = _Frame(event, self._indent, self._frame)
        else:
            self._ended = self._frame.block.outer if event == "}" else self._frame
            self._frame = self._ended.block
            return
        self._ended = self._frame.block
