"""From text to tokens, a line at a time."""

from __future__ import annotations

import re
from itertools import chain

from cobkit.cob.instructions import AXES
from cobkit.diagnostics import Note, Span
from cobkit.generated.grammar import HYPHENATED_PATTERN, LONG_MARKS_PATTERN, MARKS
from cobkit.memo import remembered

Tokens = tuple[str, ...]

JOINT = ""
"""Stands before a hyphen with no space around it, which may be part of a name: `tail-fin` or `n-1`."""
VERBATIM = "\n"
"""Starts the tokens of a line in the syntax of listings; the line itself follows."""
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212\udc96\udc97"

_NUMBER = r"-?(?:\d+(?:\.\d*)?|\.\d+)"
SCALED_PATTERN = rf"<{_NUMBER}>|\[{_NUMBER}\]"
_MARKS = re.escape("".join(sorted(mark for mark in MARKS if len(mark) == 1)))

# As in Scriptor, any other character only separates tokens. A dash is kept, as it may stand for a minus.
TOKEN = re.compile(
    rf"""(?=\S)(?:[A-Za-z_]\w*\b(?!-\w)|{SCALED_PATTERN}|(?i:{"|".join(AXES)}|{HYPHENATED_PATTERN})\b|\.?\d[\w.]*|\w+|(?<=\w)(?=-\w)
    |"[^"]*"|(?!>==)(?:{LONG_MARKS_PATTERN}|\#\#)|[{_MARKS}#"$.{DASHES}])""",
    re.ASCII | re.VERBOSE,
)
COMMENT_OR_STRING = re.compile(r'"[^"\n]*"|//.*|/\*(?s:.*?(?:\*/|\Z))')
_VISIBLE = re.compile(r"[^\n\t]")


class Token(str):
    """A token that knows more than its text. Tokens are plain strings unless a place is needed."""

    span: Span = Span()
    notes: tuple[Note, ...] = ()
    """The macros that it came through."""
    is_spent: bool = False
    """It names a macro inside that macro's own expansion, and stays as it is."""

    def like(self, text: str) -> Token:
        token = Token(text)
        token.span, token.notes = self.span, self.notes
        return token


class End(str):
    """Marks where the expansion of the macro so named ends."""


_lex_word = remembered(TOKEN.findall)


@remembered
def lex(line: str) -> Tokens:
    # Only a string holds a space, and words repeat far more than lines do.
    tokens = tuple(TOKEN.findall(line) if '"' in line else chain.from_iterable(map(_lex_word, line.split())))
    if len(tokens) > 1 and tokens[0] == "." and tokens[1][:1].isalpha():
        return VERBATIM, line[line.index(".") :]
    return tokens


def blank_comments(text: str) -> tuple[str, int]:
    """The text with every token in its old place, and the line of a comment that never ends (else 0)."""
    unclosed = 0

    def blank(match: re.Match[str]) -> str:
        nonlocal unclosed
        found = match[0]
        if found[0] == '"':
            return found
        if found[1] == "/":
            return ""
        if not found.endswith("*/", 2):
            unclosed = text.count("\n", 0, match.start()) + 1
        return _VISIBLE.sub(" ", found)

    return COMMENT_OR_STRING.sub(blank, text), unclosed
