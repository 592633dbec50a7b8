"""This module follows braces and unbraced bodies, to tell how far each line is indented."""

from __future__ import annotations

from cobkit.bos.blocks import BlockStack
from cobkit.formatter.spacing import END, Part, Progress, arrange


class Nesting:
    """This follows the lines of a file. The mark of each open block is its indent."""

    def __init__(self) -> None:
        self._blocks = BlockStack()
        self._progress = Progress()
        self._indent = 0

    def copy(self) -> Nesting:
        """Returns the present state, so that another branch of an #if can start from it."""
        other = Nesting()
        other._blocks, other._progress, other._indent = self._blocks.copy(), self._progress, self._indent
        return other

    def read(self, line: str) -> list[tuple[int, Part]]:
        """Returns the parts of a line of code, each with its indent."""
        has_ended, parts, self._progress = arrange(line, self._progress)
        if has_ended:
            self._blocks.end_statement()
        return [(self._place(part), part) for part in parts]

    def _place(self, part: Part) -> int:
        blocks, top = self._blocks, self._blocks.top
        if part.first == "}":
            self._indent = max(top.brace().mark, 0)
        elif part.first == "else":
            self._indent = blocks.waiting_if().mark + (blocks.waiting_if().kind != "if")
        elif part.first:
            is_level = (part.first == "{" and top.awaits_body) or (part.first == "if" and top.kind == "else")
            self._indent = top.mark + (not is_level)
        for event in part.events:
            if event == END:
                blocks.end_statement()
            elif event == "}":
                blocks.close_brace()
            elif event == "else":
                blocks.open_else(self._indent)
            else:
                blocks.open(event, self._indent)
        return self._indent + (not part.first)
