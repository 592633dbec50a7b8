"""This module reads source files."""

# native: source

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from cobkit.base import limits
from cobkit.base.diagnostics import Span, refusal
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.bos.lexer import COMMENT_OR_STRING, TOKEN, Tokens, blank_comments, has_odd_characters, read_line
from cobkit.bos.macro_table import MacroRun
from cobkit.bos.records import Comment
from cobkit.generated.profiles import DIALECTS
from cobkit.workspace import Workspace

CONFLICT = "this is a mark of a merge conflict; keep one side, and delete the marks"
_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
# A line that starts with a dot is not split into tokens.
_COUNTED = rf"(?m:^\.[a-z].*)|{TOKEN.pattern}"
_ANNOUNCED = sorted([d for d in DIALECTS.values() if d.first_line], key=lambda dialect: -len(dialect.first_line))


class Source:
    """This is the text of a file, split into lines and tokens. It raises CobkitError past a limit of size."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = unify_line_ends(text)
        if len(self.text) >= limits.SOURCE_LINES and self.text.count("\n") >= limits.SOURCE_LINES:
            raise refusal(path, f"the file is longer than the limit of {limits.SOURCE_LINES} lines")
        code, self.unclosed_comment = blank_comments(self.text)
        self.lines = code.split("\n")
        """These have no comments."""
        self.has_odd_characters = has_odd_characters(code)
        self.conflict_line = _conflict_line(code)
        """This line has the first mark of a merge conflict. It counts from 1, and is 0 if there is none."""
        if len(code) > limits.FILE_BYTES // 4:
            # Counting stops at the limit, and keeps nothing.
            self._check_size(sum(1 for _ in islice(re.finditer(_COUNTED, code, TOKEN.flags), limits.SOURCE_TOKENS + 1)))
        self.lexed = [read_line(line) for line in self.lines]
        self.size = sum([len(line.tokens) for line in self.lexed])
        """This counts its tokens."""
        self._check_size(self.size)
        self.runs: dict[int, MacroRun | None] = {}
        """The preprocessor keeps here the runs that it has found, by their first lines."""
        self._comments: dict[int, list[Comment]] | None = None
        self._written: list[str] = []
        self._tokens: list[Tokens] = []

    @property
    def tokens(self) -> list[Tokens]:
        """These are the tokens of each line."""
        self._tokens = self._tokens or [line.tokens for line in self.lexed]
        return self._tokens

    def comments_ending_on(self, line: int) -> list[Comment]:
        """Returns the comments that end on a line, which counts from 1."""
        if self._comments is None:
            self._comments = {}
            number = counted = 0
            for match in COMMENT_OR_STRING.finditer(self.text):
                text, start = match[0], match.start()
                if text[0] != '"':
                    number += self.text.count("\n", counted, start)
                    counted = start
                    span = self.span(number, start - self.text.rfind("\n", 0, start) - 1, len(text.partition("\n")[0]))
                    self._comments.setdefault(number + 1 + text.count("\n"), []).append(Comment(text, span))
        return self._comments.get(line, [])

    def _check_size(self, tokens: int) -> None:
        if tokens > limits.SOURCE_TOKENS:
            raise refusal(self.path, f"the file is longer than the limit of {limits.SOURCE_TOKENS} tokens")

    def announced_dialect(self) -> str | None:
        """Returns the dialect whose decompiler wrote the first line, or None."""
        start = self.text[:4096].lstrip()
        return next((dialect.name for dialect in _ANNOUNCED if start.startswith(dialect.first_line)), None)

    def span(self, line: int, column: int = -1, width: int = 0) -> Span:
        """Returns a span from a line and a column that count from 0. With no column, it covers the line's code."""
        self._written = self._written or self.text.split("\n")
        if column < 0:
            width = len(self.lines[line].strip())
            column = len(self.lines[line].rstrip()) - width
        return Span(self.path, line + 1, column + 1, width, self._written[line])


def _conflict_line(code: str) -> int:
    starts = []
    for mark in _CONFLICT_MARKS:
        start = code.find(mark)
        while start > 0 and code[start - 1] != "\n":
            start = code.find(mark, start + 1)
        if start >= 0:
            starts.append(start)
    return code.count("\n", 0, min(starts)) + 1 if starts else 0


shared_source = lru_cache(64)(Source)
"""Each call of the library reads the headers again, but it need not lex them again."""


def read_source(path: str, workspace: Workspace) -> Source:
    """Reads a file. Raises CobkitError if it cannot be read or is too large."""
    return Source(path, decode_text(workspace.files.read(path), path))


def read_header(path: str, workspace: Workspace) -> Source:
    """Reads a file that many units may include, once for each workspace."""
    if path not in workspace.headers:
        workspace.headers[path] = shared_source(path, decode_text(workspace.files.read(path), path))
    header: Source = workspace.headers[path]
    return header
