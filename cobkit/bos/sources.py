"""Source files, and where their includes are sought."""

# native: source

from __future__ import annotations

import os
import re
from functools import lru_cache
from itertools import islice

from cobkit import generated
from cobkit.base import limits
from cobkit.base.diagnostics import Span, refusal
from cobkit.base.text import unify_line_ends
from cobkit.bos.definitions import Run
from cobkit.bos.lexer import TOKEN, Tokens, blank_comments, read_line
from cobkit.generated.profiles import DIALECTS

OWN_HEADERS = os.path.join(os.path.dirname(generated.__file__), "include")

# A line that starts with a dot is not split into tokens.
_COUNTED = rf"(?m:^\.[a-z].*)|{TOKEN.pattern}"
_ANNOUNCED = sorted([d for d in DIALECTS.values() if d.first_line], key=lambda dialect: -len(dialect.first_line))


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = unify_line_ends(text)
        if self.text.count("\n") >= limits.SOURCE_LINES:
            raise refusal(path, f"the file is longer than the limit of {limits.SOURCE_LINES} lines")
        code, self.unclosed_comment = blank_comments(self.text)
        self.lines = code.split("\n")
        """Without comments."""
        if len(code) > limits.FILE_BYTES // 4:
            # Counting stops at the limit, and keeps nothing.
            self._check_size(sum(1 for _ in islice(re.finditer(_COUNTED, code, TOKEN.flags), limits.SOURCE_TOKENS + 1)))
        self.lexed = list(map(read_line, self.lines))
        self.size = sum([len(line.tokens) for line in self.lexed])
        """In tokens."""
        self._check_size(self.size)
        self.runs: dict[int, Run | None] = {}
        """Kept for the preprocessor, by their first lines."""
        self._written: list[str] = []
        self._tokens: list[Tokens] = []

    @property
    def tokens(self) -> list[Tokens]:
        """By line."""
        self._tokens = self._tokens or [line.tokens for line in self.lexed]
        return self._tokens

    def _check_size(self, tokens: int) -> None:
        if tokens > limits.SOURCE_TOKENS:
            raise refusal(self.path, f"the file is longer than the limit of {limits.SOURCE_TOKENS} tokens")

    def announced_dialect(self) -> str | None:
        """The one whose decompiler wrote the first line."""
        start = self.text[:4096].lstrip()
        return next((dialect.name for dialect in _ANNOUNCED if start.startswith(dialect.first_line)), None)

    def span(self, line: int, column: int = -1, width: int = 0) -> Span:
        """Lines and columns count from 0 here. Without a column, it covers the code on the line."""
        self._written = self._written or self.text.split("\n")
        if column < 0:
            width = len(self.lines[line].strip())
            column = len(self.lines[line].rstrip()) - width
        return Span(self.path, line + 1, column + 1, width, self._written[line])


shared_source = lru_cache(32)(Source)
"""For headers. Each call of the library reads them afresh, but need not lex them again."""
