"""This module lays out a whole text: indents, blank lines, comments, and the lines that stay as they are."""

from __future__ import annotations

import re
from dataclasses import dataclass

from cobkit.base.diagnostics import SILENCER
from cobkit.bos.lexer import COMMENT_OR_STRING, Tokens, lex
from cobkit.bos.sources import Source
from cobkit.formatter.lines import CODE, DIRECTIVE, LINE_END, classify
from cobkit.formatter.nesting import Nesting
from cobkit.formatter.spacing import SPACES

DEEPEST_INDENT = 40

_SWITCH = re.compile(r"\s*//\s*fmt:\s*(on|off)\s*")
_DISABLED_CODE = ("//\t", "//  ")
_END_OF_FILE = "\x1a"
_COMMENT = "//"
_KEPT = "#"


@dataclass(slots=True)
class _OutputLine:
    text: str
    end: str
    first: str
    """This is its first token, or _COMMENT, or _KEPT."""
    indent: int = 0
    gap_end: str = ""
    """This is the line end of the blank line before it, if there was one."""


@dataclass
class _Conditional:
    before: Nesting
    is_dead: bool
    """The current branch is under `#if 0`, which makes it a comment."""
    is_within_dead: bool
    after: Nesting | None = None


def lay_out(text: str, source: Source) -> str:
    """Returns the formatted text. `source` is made from `text`, which still has its own line ends."""
    ends = LINE_END.findall(text)
    ends.append(ends[-1] if ends else "\n")
    page = _Page()
    written = source.text.split("\n")
    in_comment = _lines_ending_in_comments(source)
    count = len(written) - (not written[-1])
    for number, (kind, code) in zip(range(count), classify(source)):
        page.add(written[number], ends[number], kind, code, number - 1 in in_comment, number in in_comment)
        if kind == DIRECTIVE:
            page.follow_directive(source.tokens[number])
    result = page.text()
    is_open_ended = written[-1].endswith(_END_OF_FILE) or (written[-1] and source.unclosed_comment)
    return result.removesuffix(ends[-1]) if is_open_ended else result


def _lines_ending_in_comments(source: Source) -> set[int]:
    numbers: set[int] = set()
    line = done = 0
    for match in COMMENT_OR_STRING.finditer(source.text) if "/*" in source.text else ():
        if inner := match[0].count("\n"):
            line += source.text.count("\n", done, match.start())
            done = match.start()
            numbers.update(range(line, line + inner))
    return numbers


class _Page:
    def __init__(self) -> None:
        self._lines: list[_OutputLine] = []
        self._comments: list[_OutputLine] = []
        """These wait for the indent of the next code."""
        self._nesting = Nesting()
        self._conditionals: list[_Conditional] = []
        self._gap_end = ""
        self._is_off = False

    def add(self, line: str, end: str, kind: str, code: str, starts_in_comment: bool, ends_in_comment: bool) -> None:
        has_code = bool(lex(code))
        is_plain = kind == CODE and not starts_in_comment
        if is_plain and not has_code and (switch := _SWITCH.fullmatch(line)):
            self._is_off = switch[1] == "off"
            self._append(_OutputLine(line, end, _KEPT))
        elif not is_plain or self._is_off or self._is_dead():
            if has_code:
                self._nesting.read(code)
            is_trimmed = kind == DIRECTIVE and not ends_in_comment and not self._is_off
            self._append(_OutputLine(line.rstrip(" \t") if is_trimmed else line, end, _KEPT))
        elif has_code:
            self._add_code(line.lstrip(SPACES) if ends_in_comment else line.lstrip(SPACES).rstrip(" \t"), end)
        elif not line.strip(SPACES):
            self._gap_end = self._gap_end or end
        elif ends_in_comment or code.strip(SPACES) or self._is_disabled_code(line):
            self._append(_OutputLine(line if ends_in_comment else line.rstrip(" \t"), end, _KEPT))
        else:
            self._comments.append(_OutputLine(line.lstrip(SPACES).rstrip(" \t"), end, _COMMENT))
            self._append(self._comments[-1])

    def follow_directive(self, tokens: Tokens) -> None:
        """Each branch of a conditional starts at the same depth, and the first one tells the depth after it."""
        name, *rest = [token.lower() for token in tokens[tokens.index("#") + 1 :]] or [""]
        if name in ("if", "ifdef", "ifndef"):
            self._conditionals.append(_Conditional(self._nesting.copy(), rest == ["0"], self._is_dead()))
        elif name in ("elif", "else", "endif") and self._conditionals:
            conditional = self._conditionals[-1]
            if not conditional.is_dead:
                conditional.after = conditional.after or self._nesting
            conditional.is_dead = False
            self._nesting = conditional.before.copy()
            if name == "endif":
                self._nesting = self._conditionals.pop().after or self._nesting

    def text(self) -> str:
        parts: list[str] = []
        previous = None
        for line in self._lines:
            if previous and _has_blank_line(previous, line):
                # A lone CR before a blank line's LF would read as one line end.
                parts.append(line.gap_end if line.gap_end and previous.end != "\r" else previous.end)
            parts += ("\t" * min(line.indent, DEEPEST_INDENT), line.text, line.end)
            previous = line
        return "".join(parts)

    def _is_dead(self) -> bool:
        return bool(self._conditionals) and (self._conditionals[-1].is_dead or self._conditionals[-1].is_within_dead)

    def _is_disabled_code(self, line: str) -> bool:
        """Editors comment code out at the margin, and its own indent follows."""
        last = self._lines[-1] if self._lines and not self._gap_end else None
        is_in_run = last is not None and last.first == _KEPT and last.text.startswith(_COMMENT)
        return line.rstrip(" \t").startswith(_COMMENT if is_in_run else _DISABLED_CODE)

    def _add_code(self, line: str, end: str) -> None:
        parts = self._nesting.read(line)
        above = self._lines[-1].text if self._lines and not self._gap_end else ""
        if len(parts) > 1 and (SILENCER in line or (SILENCER in above and above.lstrip().startswith("/"))):
            # Cutting the line would take statements out of the comment's reach.
            parts = [(parts[0][0], parts[0][1]._replace(text=line, first=_KEPT))]
        for indent, part in parts:
            for comment in self._comments:
                comment.indent = indent + (part.first == "}")
            self._comments.clear()
            if part.text[:2].lower() == part.first == "if" and self._lines and self._lines[-1].text.lower() == "else":
                last = self._lines[-1]
                if last.first == "else":
                    last.text, last.end, self._gap_end = f"{last.text} {part.text}", end, ""
                    continue
            self._append(_OutputLine(part.text, end, part.first, indent))

    def _append(self, line: _OutputLine) -> None:
        line.gap_end, self._gap_end = self._gap_end, ""
        self._lines.append(line)


def _has_blank_line(previous: _OutputLine, line: _OutputLine) -> bool:
    """Tells whether a blank line stands between two lines."""
    if previous.first == "{" or line.first in ("}", "else"):
        return False
    if line.first == "{":
        return bool(line.gap_end) and previous.first in (_KEPT, "}")
    ends_script = previous.first == "}" and not previous.indent and not previous.text.count("/*")
    return bool(line.gap_end) or (ends_script and line.first != _KEPT)
