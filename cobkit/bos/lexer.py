"""This module turns text into tokens, a line at a time."""

# native: source

from __future__ import annotations

import re

from cobkit.base.light_typing import Final, i64, mypyc_attr
from cobkit.base.memo import remember
from cobkit.bos.clauses import Clause
from cobkit.cob.instructions import AXES
from cobkit.generated.grammar import HYPHENATED_PATTERN, LONG_MARKS_PATTERN, MARKS

Tokens = tuple[str, ...]

JOINT: Final = ""
"""This stands before a hyphen with no space around it, which may be part of a name: `tail-fin` or `n-1`."""
VERBATIM: Final = "\n"
"""This starts the tokens of a line in the syntax of listings. The line itself follows."""
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212" + b"\x96\x97".decode("ascii", "surrogateescape")

_NUMBER = r"-?(?:\d+(?:\.\d*)?|\.\d+)"
SCALED_PATTERNS = {"<": rf"<{_NUMBER}>", "[": rf"\[{_NUMBER}\]"}
SCALED_PATTERN = "|".join(SCALED_PATTERNS.values())
_MARKS = re.escape("".join(sorted(mark for mark in MARKS if len(mark) == 1)))

# As in Scriptor, any other character only separates tokens. A dash is kept, as it may stand for a minus.
TOKEN = re.compile(
    rf"""(?=\S)(?:[A-Za-z_]\w*\b(?!-\w)|{SCALED_PATTERN}|(?i:{"|".join(AXES)}|{HYPHENATED_PATTERN})\b|\.?\d[\w.]*|\w+|(?<=\w)(?=-\w)
    |"[^"]*"|(?!>==)(?:{LONG_MARKS_PATTERN}|\#\#)|[{_MARKS}#"$.{DASHES}])""",
    re.ASCII | re.VERBOSE,
)
COMMENT_OR_STRING = re.compile(r'"[^"\n]*"|//.*|/\*(?s:.*?(?:\*/|\Z))')
_CONFLICT_MARKS: Final = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_DISTINCT_INITIALS: Final = "\0\n#_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_VISIBLE = re.compile(r"[^\n\t]")


@mypyc_attr(acyclic=True)
class Line:
    """This holds the tokens of a line. Equal lines share one object, so they are parsed only once."""

    __slots__ = ("clauses", "initials", "is_conflict_mark", "size", "tokens")

    def __init__(self, tokens: Tokens) -> None:
        self.tokens: Final = tokens
        self.size: Final = len(tokens)
        self.initials: Final = initials_of(tokens)
        self.is_conflict_mark = False
        """It starts as the lines do that a merge puts around a conflict."""
        self.clauses: tuple[Clause, ...] | None = None
        """The clause reader keeps here what the line parses to by itself."""


def initials_of(tokens: Tokens) -> int:
    """Returns a bit for the first character of each token. Tokens that have no bit in common are all different."""
    bits: i64 = 0
    for token in tokens:
        initial: i64 = ord(token[0]) if token else 0
        bits |= _INITIAL_BITS[initial & 127]
    return bits


# Macros are mostly in capitals, and code is not. The marks that the preprocessor does not look for share a bit.
_INITIAL_BITS: Final = [1 << (_DISTINCT_INITIALS.find(chr(code)) + 1) for code in range(128)]
_WORDS: Final[dict[str, Tokens]] = {}
_BY_TEXT: Final[dict[str, Line]] = {}
_BY_TOKENS: Final[dict[Tokens, Line]] = {}


def line_with(tokens: Tokens) -> Line:
    """Returns the one Line that has some tokens."""
    line = _BY_TOKENS.get(tokens)
    return remember(_BY_TOKENS, tokens, Line(tokens)) if line is None else line


def read_line(text: str) -> Line:
    """Returns the Line of a text that has no comments."""
    line = _BY_TEXT.get(text)
    return remember(_BY_TEXT, text, _lex_line(text)) if line is None else line


def _lex_line(text: str) -> Line:
    tokens: list[str] = []
    # Only a string holds a space, and words repeat far more than lines do.
    for word in [text] if '"' in text else text.split():
        found = _WORDS.get(word)
        for token in remember(_WORDS, word, tuple(TOKEN.findall(word))) if found is None else found:
            tokens.append(token)
    if len(tokens) > 1 and tokens[0] == "." and tokens[1][:1].isalpha():
        return Line((VERBATIM, text[text.index(".") :]))
    if len(tokens) > 2 and tokens[0] == tokens[1] and text.startswith(_CONFLICT_MARKS):
        line = Line(tuple(tokens))
        line.is_conflict_mark = True
        return line
    return line_with(tuple(tokens))


def lex(text: str) -> Tokens:
    """Returns the tokens of one line that has no comments."""
    return read_line(text).tokens


def has_odd_characters(code: str) -> bool:
    """Tells quickly whether text with no comments may have characters that the lexer skips."""
    return not code.isascii() or "\\" in code or "'" in code or "@" in code or "`" in code


def blank_comments(text: str) -> tuple[str, int]:
    """Returns the text with every token in its old place, and the line of a comment that never ends, or 0."""
    parts: list[str] = []
    unclosed = done = searched = 0
    slash = -1
    while True:
        # `find` is far quicker than a pattern. No string spans lines, so the pattern can start on the slash's line.
        if slash < searched:
            slash = text.find("/", searched)
            if slash < 0:
                break
            searched = max(searched, text.rfind("\n", searched, slash))
        match = COMMENT_OR_STRING.search(text, searched)
        if match is None:
            break
        start, searched = match.span()
        if text[start] == '"':
            continue
        parts.append(text[done:start])
        done = searched
        if text[start + 1] == "*":
            comment = text[start:done]
            parts.append(_VISIBLE.sub(" ", comment))
            if not comment.endswith("*/", 2):
                unclosed = text.count("\n", 0, start) + 1
    parts.append(text[done:])
    return "".join(parts), unclosed
