"""This module turns text into tokens, a line at a time."""

# native: source

from __future__ import annotations

import re
from functools import lru_cache

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.memo import remember
from cobkit.bos.clauses import Clause, is_scaled
from cobkit.bos.terminals import symbol_of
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
    rf"""(?=\S)(?:;|{SCALED_PATTERN}|[A-Za-z_]\w*\b(?!-\w)|(?i:{"|".join(AXES)}|{HYPHENATED_PATTERN})\b|\.?\d[\w.]*|\w+
    |(?<=\w)(?=-\w)|"[^"]*"|(?!>==)(?:{LONG_MARKS_PATTERN}|\#\#)|[{_MARKS}#"$.{DASHES}])""",
    re.ASCII | re.VERBOSE,
)
_find_tokens: Final = TOKEN.findall
COMMENT_OR_STRING = re.compile(r'"[^"\n]*"|//.*|/\*(?s:.*?(?:\*/|\Z))')
_find_comment: Final = COMMENT_OR_STRING.search
_CONFLICT_MARKS: Final = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
# Macros are mostly in capitals, and code is not. What the preprocessor never looks for shares the lowest bit.
_INITIALS = [JOINT, VERBATIM, *"#_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"]
_INITIAL_BITS: Final = {initial: 2 << number for number, initial in enumerate(_INITIALS)}
_ANY_INITIAL: Final = 2**60 - 1
_VISIBLE = re.compile(r"[^\n\t]")


@final
class Shape:
    """This stands for a run of the grammar's symbols. Lines of one shape are parsed in the same steps."""

    __slots__ = ("plans",)

    def __init__(self) -> None:
        self.plans: list[Any] | None = None
        """The parser keeps those steps here."""


@final
class Line:
    """This holds the tokens of a line. Equal lines share one object, so they are parsed only once."""

    __slots__ = ("clauses", "initials", "is_conflict_mark", "shape", "size", "swapped", "text", "tokens")

    def __init__(self, tokens: Tokens, symbols: str, initials: int, text: str = "") -> None:
        self.text: Final = text
        """It is empty for tokens that macros gave."""
        self.tokens: Final = tokens
        self.shape: Final = _SHAPES.get(symbols) or remember(_SHAPES, symbols, Shape())
        self.size: Final = len(tokens)
        self.initials: Final = initials
        """This has at least the bits of `initials_of(tokens)`."""
        self.is_conflict_mark = False
        """It starts as the lines do that a merge puts around a conflict."""
        self.clauses: tuple[Clause, ...] | None = None
        """The clause reader keeps here what the line parses to by itself."""
        self.swapped: Line | None = None
        """The table of macros keeps here what the line last became."""


@final
class _Word:
    """This holds the tokens of a text that has no spaces, except in strings."""

    __slots__ = ("initials", "symbols", "tokens")

    def __init__(self, text: str) -> None:
        self.tokens: Final[Tokens] = tuple(_find_tokens(text))
        self.symbols: Final = _symbols_of(self.tokens)
        self.initials: Final = initials_of(self.tokens)


_WORDS: Final[dict[str, _Word]] = {}
_SYMBOLS: Final[dict[str, str]] = {}
_SHAPES: Final[dict[str, Shape]] = {}
_BY_TEXT: Final[dict[str, Line]] = {}
_BY_TOKENS: Final[dict[Tokens, Line]] = {}


def initials_of(tokens: Tokens) -> int:
    """Returns a bit for the first character of each token. Tokens that have no bit in common are all different."""
    bits = 0
    for token in tokens:
        bits |= _INITIAL_BITS.get(token[0] if token else JOINT, 1)
    return bits


def _symbols_of(tokens: Tokens) -> str:
    return "".join([_spell_symbol(token) for token in tokens])


def _spell_symbol(token: str) -> str:
    # Few of these come again, so keeping them would cost more than it saves.
    if is_scaled(token):
        return "SCALED\n"
    return _SYMBOLS.get(token) or remember(_SYMBOLS, token, symbol_of(token) + "\n")


def line_with(tokens: Tokens) -> Line:
    """Returns the Line for some tokens that macros gave."""
    return _BY_TOKENS.get(tokens) or remember(_BY_TOKENS, tokens, Line(tokens, _symbols_of(tokens), _ANY_INITIAL))


def read_lines(texts: list[str]) -> list[Line]:
    """Returns the Line of each text. They must have no comments."""
    return [_BY_TEXT.get(text) or remember(_BY_TEXT, text, _lex_line(text)) for text in texts]


def _lex_line(text: str) -> Line:
    tokens: list[str] = []
    symbols: list[str] = []
    initials = 0
    # Only a string holds a space, and words repeat far more than lines do.
    for part in [text] if '"' in text else text.split():
        word = _WORDS.get(part) or remember(_WORDS, part, _Word(part))
        tokens.extend(word.tokens)
        symbols.append(word.symbols)
        initials |= word.initials
    if len(tokens) > 1 and tokens[0] == "." and tokens[1][:1].isalpha():
        verbatim = VERBATIM, text[text.index(".") :]
        return Line(verbatim, _symbols_of(verbatim), _ANY_INITIAL, text)
    line = Line(tuple(tokens), "".join(symbols), initials, text)
    line.is_conflict_mark = len(tokens) > 2 and tokens[0] == tokens[1] and text.startswith(_CONFLICT_MARKS)
    return line


def lex(text: str) -> Tokens:
    """Returns the tokens of one line that has no comments."""
    return read_lines([text])[0].tokens


@lru_cache(1024)
def token_extents(text: str) -> list[tuple[int, int]]:
    """Returns where each token of a line starts and ends. The list is shared, so do not change it."""
    return [match.span() for match in TOKEN.finditer(text)]


def has_odd_characters(code: str) -> bool:
    """Tells quickly whether text with no comments may have characters that the lexer skips."""
    return not code.isascii() or "\\" in code or "'" in code or "@" in code or "`" in code


def blank_comments(text: str) -> tuple[str, int]:
    """Returns the text with every token in its old place, and the line of a comment that never ends, or 0."""
    parts: list[str] = []
    unclosed = done = searched = 0
    slash = -1
    while True:
        # `find` is far quicker than a pattern. No string spans lines, so only that of the slash can hide it.
        if slash < searched:
            slash = text.find("/", searched)
            if slash < 0:
                break
            line_start = max(searched, text.rfind("\n", searched, slash))
            searched = slash if text.find('"', line_start, slash) < 0 else line_start
        match = _find_comment(text, searched)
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
