"""This module carries the comments and the blank lines of a source over to Lua."""

from __future__ import annotations

import re
import textwrap

from cobkit.bos.records import Comment
from cobkit.bos.sources import Source

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class CommentPool:
    """This has the comments of one file, and gives each of them out once. Lines count from 1."""

    def __init__(self, source: Source) -> None:
        self._code = source.lines
        self._text = source.text.split("\n")
        self._left: dict[int, list[Comment]] = {}
        for line in range(1, len(source.lines) + 1):
            for comment in source.comments_ending_on(line):
                self._left.setdefault(comment.span.line, []).append(comment)

    def beside(self, line: int) -> list[str]:
        """Returns the comments that start on a line."""
        return [text for comment in self._left.pop(line, []) for text in _lines_of(comment.text)]

    def between(self, first: int, end: int) -> list[str]:
        """Returns the comments from one line up to another, with the blank lines among them."""
        found: list[str] = []
        for line in range(max(first, 1), min(end, len(self._text) + 1)):
            if line in self._left and not self._code[line - 1].lstrip().startswith("#"):
                found += self.beside(line)
            elif not self._text[line - 1].strip() and found[-1:] != [""]:
                found.append("")
        return found

    def above(self, line: int) -> list[str]:
        """Returns the comments between a line and the code before it."""
        first = line
        while first > 1 and not self._code[first - 2].strip():
            first -= 1
        return without_blank_ends(self.between(first, line))

    def opening(self) -> list[str]:
        """Returns the comments that the file starts with."""
        first_code = next((number for number, code in enumerate(self._code, 1) if code.strip()), 1)
        return self.above(first_code)

    def rest(self, end: int | None = None) -> list[str]:
        """Returns the comments that are left, or those of them before a line."""
        return without_blank_ends(self.between(1, end or len(self._text) + 1))


def without_blank_ends(lines: list[str]) -> list[str]:
    """Returns lines without the blank ones at their start and their end."""
    filled = [index for index, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _lines_of(comment: str) -> list[str]:
    """Each line starts with `-- `, so that no text can open a long comment, close one, or become code."""
    if comment.startswith("//"):
        lines = comment.lstrip("/").strip().split("\n")
    else:
        first, _, others = comment[2:].removesuffix("*/").strip("*").partition("\n")
        others = textwrap.dedent(re.sub(r"(?m)^[ \t]*\*+(?= |$)", "", others))
        lines = without_blank_ends([first.strip(), *[line.rstrip() for line in others.split("\n")]])
    return [f"-- {_CONTROL.sub(' ', line)}".rstrip() for line in lines]
