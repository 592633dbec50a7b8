"""Source files, and where their includes are sought."""

from __future__ import annotations

import os

from cobkit import generated
from cobkit.bos.lexer import blank_comments, lex
from cobkit.diagnostics import Span
from cobkit.files import unify_line_ends
from cobkit.generated.profiles import DIALECTS

OWN_HEADERS = os.path.join(os.path.dirname(generated.__file__), "include")


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = unify_line_ends(text)
        code, self.unclosed_comment = blank_comments(self.text)
        self.lines = code.split("\n")
        """Without comments."""
        self.tokens = list(map(lex, self.lines))
        self._written: list[str] = []

    def announced_dialect(self) -> str | None:
        """The one whose decompiler wrote the first line."""
        start = self.text[:4096].lstrip()
        announced = [d for d in DIALECTS.values() if d.first_line and start.startswith(d.first_line)]
        return max(announced, key=lambda dialect: len(dialect.first_line)).name if announced else None

    def span(self, line: int, column: int = -1, width: int = 0) -> Span:
        """Lines and columns count from 0 here. Without a column, it covers the code on the line."""
        self._written = self._written or self.text.split("\n")
        if column < 0:
            width = len(self.lines[line].strip())
            column = len(self.lines[line].rstrip()) - width
        return Span(self.path, line + 1, column + 1, width, self._written[line])
