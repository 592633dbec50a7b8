"""This module reads source files."""

# native: source

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from cobkit.base import limits
from cobkit.base.diagnostics import Span, refusal
from cobkit.base.light_typing import Final, final
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.bos.lexer import COMMENT_OR_STRING, TOKEN, Tokens, blank_comments, has_odd_characters, read_lines
from cobkit.bos.macro_table import MacroRun
from cobkit.bos.records import Comment
from cobkit.generated.profiles import DIALECTS
from cobkit.workspace import Workspace

CONFLICT = "this is a mark of a merge conflict; keep one side, and delete the marks"
# A line that starts with a dot is not split into tokens.
_COUNTED = rf"(?m:^\.[a-z].*)|{TOKEN.pattern}"
_ANNOUNCED = sorted([d for d in DIALECTS.values() if d.first_line], key=lambda dialect: -len(dialect.first_line))


@final
class Source:
    """This is the text of a file, split into lines and tokens. It raises CobkitError past a limit of size."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = unify_line_ends(text)
        if len(self.text) >= limits.SOURCE_LINES and self.text.count("\n") >= limits.SOURCE_LINES:
            raise refusal(path, f"the file is longer than the limit of {limits.SOURCE_LINES} lines")
        code, self.unclosed_comment = blank_comments(self.text)
        self.has_odd_characters = has_odd_characters(code)
        if len(code) > limits.FILE_BYTES // 4:
            # Counting stops at the limit, and keeps nothing.
            self._check_size(sum(1 for _ in islice(re.finditer(_COUNTED, code, TOKEN.flags), limits.SOURCE_TOKENS + 1)))
        self.lexed = read_lines(code.split("\n"))
        self.size = 0
        """This counts its tokens."""
        self.conflict_line = 0
        """This line has the first mark of a merge conflict. It counts from 1, and is 0 if there is none."""
        for line in self.lexed:
            self.size += line.size
            if line.is_conflict_mark and not self.conflict_line:
                self.conflict_line = self.lexed.index(line) + 1
        self._check_size(self.size)
        self.runs: dict[int, MacroRun | None] = {}
        """The preprocessor keeps here the runs that it has found, by their first lines."""
        self._comments: dict[int, list[Comment]] | None = None
        self._written: list[str] = []
        self._lines: list[str] = []
        self._tokens: list[Tokens] = []

    @property
    def lines(self) -> list[str]:
        """These are the lines without their comments."""
        self._lines = self._lines or [line.text for line in self.lexed]
        return self._lines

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
            code = self.lexed[line].text
            width = len(code.strip())
            column = len(code.rstrip()) - width
        return Span(self.path, line + 1, column + 1, width, self._written[line])


@final
class LineCursor:
    """This reads on from a line of a file, for a directive or the arguments of a macro that take the next ones too."""

    def __init__(self, source: Source, first: int) -> None:
        self.source: Final = source
        self.first: Final = first
        """This is the place of the file's first line."""
        self.line = -1
        """This is the last line that was taken, counted from 0."""
        self._last: Final = len(source.lexed) - 1

    def advance(self) -> bool:
        """Goes to the next line, if there is one."""
        if self.line >= self._last:
            return False
        self.line += 1
        return True

    def text(self) -> str:
        """Returns the present line, which has no comments."""
        return self.source.lexed[self.line].text

    def following_tokens(self) -> Iterator[Tokens]:
        """Yields the tokens of the next lines, and goes to each line as it does so."""
        while self.advance():
            yield self.source.lexed[self.line].tokens

    def continued(self, text: str) -> str:
        """Returns a line that was read, joined with those that a backslash adds to it."""
        if "\\" not in text:
            return text
        parts = [text.rstrip()]
        while parts[-1].endswith("\\") and self.advance():
            parts[-1] = parts[-1][:-1]
            parts.append(self.text().rstrip())
        return " ".join(parts)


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
