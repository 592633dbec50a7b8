"""This module cuts one line of code into statements, and sets the spaces within each."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cobkit.base import limits
from cobkit.bos.clauses import is_name, is_number
from cobkit.bos.lexer import COMMENT_OR_STRING, JOINT, TOKEN, blank_comments, lex
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import FORMS, INFIX
from cobkit.generated.grammar import MARKS, ROWS, WORDS

SPACES = " \t\xa0\udca0"
"""These include the non-breaking space, in UTF-8 and in Windows-1252."""
END = ";"
HEADS = ("if", "while", "for")

_CALLED = {form.keyword for form in FORMS if form.template.lower().startswith(form.keyword + "(")}
_SPACED = {form.keyword for form in FORMS if form.template.lower().startswith(form.keyword + " ")}
_VALUE_WORDS = {form.keyword for form in FORMS if form.role in ("value", "prefix")}
_LAST_WORDS = {form.template.split()[-1] for form in FORMS if " " in form.template}
_SIGNS = {form.keyword for form in FORMS if form.role == "prefix"} | {"-", "<"}

# A token's role decides the spaces around it.
_VALUE, _NAME, _KEYWORD, _OPERATOR, _SIGN, _OPENER, _CLOSER, _SEPARATOR, _OTHER = range(9)


class Progress(NamedTuple):
    """This says how far the current statement has been read."""

    first: str = ""
    """This is its first token, which is empty between statements."""
    depth: int = 0
    """So many parentheses are open."""
    awaits_operand: bool = False


class Part(NamedTuple):
    """This is one line of the result."""

    text: str
    events: tuple[str, ...]
    """These are its braces, `else`, HEADS and an END for each statement, in order."""
    first: str
    """This is its first token in lower case, or empty if the line continues a statement."""


class _Lexeme(NamedTuple):
    gap: str
    text: str
    is_token: bool


@lru_cache(limits.CACHE_ENTRIES)
def arrange(line: str, statement: Progress) -> tuple[bool, tuple[Part, ...], Progress]:
    """Returns whether a statement with no semicolon ended before a line, the line's parts, and the progress after it.

    The line must hold a token, and must not start inside a comment.
    """
    atoms = list(_atoms(line))
    tokens = [atom.text.lower() for atom in atoms if atom.is_token]
    has_ended = bool(statement.first) and not _continues(statement, tokens)
    cutter = _LineCutter(Progress() if has_ended else statement)
    for index in range(len(atoms)):
        cutter.take(atoms[index], atoms[index + 1 : index + 3])
    return has_ended, cutter.finish(), Progress(cutter.first, cutter.depth, cutter.awaits_operand)


def _atoms(line: str) -> Iterator[_Lexeme]:
    """Yields tokens, comments and stray characters. `n-1` counts as one, since spaces would change what it can mean."""
    stretches = [(*match.span(), False) for match in COMMENT_OR_STRING.finditer(line) if match[0][0] != '"']
    tokens: list[tuple[int, int, bool]] = []
    joins = 0
    for match in TOKEN.finditer(blank_comments(line)[0]):
        joins = 3 if match[0] == JOINT else joins - 1
        tokens.append((tokens.pop()[0] if joins > 0 and tokens else match.start(), match.end(), True))
    done = 0
    for start, end, is_token in [*sorted(stretches + tokens), (len(line), len(line), False)]:
        between = line[done:start]
        if stray := between.lstrip(SPACES):
            yield _Lexeme(between[: -len(stray)], stray.rstrip(" \t"), False)
            between = stray[len(stray.rstrip(" \t")) :]
        if end > start:
            yield _Lexeme(between, line[start:end], is_token)
        done = end


def _continues(statement: Progress, tokens: list[str]) -> bool:
    """A macro may be a whole statement, with its semicolon in its body."""
    first = tokens[0]
    if statement.depth or statement.awaits_operand:
        return True
    if first in MARKS:
        return tokens[:2] not in (["+", "+"], ["-", "-"])
    return first in AXES or not is_name(first) or (first in WORDS and first not in ROWS[0])


class _LineCutter:
    def __init__(self, statement: Progress) -> None:
        self.first, self.depth, self.awaits_operand = statement
        self._parts: list[Part] = []
        self._atoms: list[_Lexeme] = []
        self._gaps: list[str] = []
        self._events: list[str] = []
        self._leader: str | None = None
        self._is_full = False
        self._previous = ("", _OTHER)
        self._angles = 0

    def take(self, atom: _Lexeme, ahead: list[_Lexeme]) -> None:
        if not atom.is_token:
            self._add(atom, "", _OTHER)
            return
        token = atom.text.lower()
        if self._leader is not None and (token in ("{", "}") or (self._is_full and token != END)):
            # A comment after `if (x) {` is about the test.
            if token == "{" and len(ahead) == 1 and ahead[0].text.startswith("//"):
                self._add(ahead[0], "", _OTHER)
                self._cut()
                self._parts.append(Part("{", ("{",), "{"))
                self.first, self.depth, self.awaits_operand = Progress()
                self._is_full = True
                return
            self._cut()
        if self._leader is None:
            self._leader = "" if self.first and token not in ("{", "}") else token
        role = self._role(token, ahead)
        self._add(atom, token, role)
        self._advance(token, role)

    def finish(self) -> tuple[Part, ...]:
        if self._leader is not None:
            self._cut()
        return tuple(self._parts)

    def _role(self, token: str, ahead: list[_Lexeme]) -> int:
        is_first = not self.first
        wants_value = is_first or self.awaits_operand
        if is_name(token):
            following = ahead[0].text if ahead else ""
            if token in AXES or (token in _VALUE_WORDS and following not in (",", END, ")", "=")):
                return _KEYWORD
            # A keyword is reserved only where it has a meaning.
            is_keyword = token in ROWS[0] and following != "=" if is_first else token in WORDS and not wants_value
            return _KEYWORD if is_keyword else _NAME
        if token in ("(", "["):
            return _OPENER
        if token == "<" and (wants_value or (len(ahead) == 2 and ahead[1][:2] == ("", ">") and not ahead[0].gap)):
            self._angles += 1
            return _OPENER
        if token == ">" and self._angles:
            self._angles -= 1
            return _CLOSER
        if token in (")", "]"):
            return _CLOSER
        if token in (",", END, ":"):
            return _SEPARATOR
        if token in _SIGNS or token == "+":
            is_step = bool(ahead) and ahead[0][:2] == ("", token) and [a.text for a in ahead[1:]] in ([END], [")"])
            if is_step or (self._previous == (token, _OTHER)):
                return _OTHER
            if wants_value or token not in INFIX:
                return _SIGN
        return _OPERATOR if token in MARKS else _VALUE if len(token) > 1 or token.isdigit() else _OTHER

    def _add(self, atom: _Lexeme, token: str, role: int) -> None:
        if atom.text.startswith("//"):
            # Comments are often lined up by hand.
            self._gaps.append(re.sub("[^ \t]", " ", atom.gap) or " ")
        else:
            self._gaps.append(" " if self._is_spaced(token, role, bool(atom.gap)) else "")
        self._atoms.append(atom)
        self._previous = token, role

    def _is_spaced(self, token: str, role: int, as_written: bool) -> bool:
        before, earlier = self._previous
        if _OTHER in (role, earlier):
            return as_written
        # `< 5 >` is three tokens, and `<5>` is one.
        if before in ("<", "[") and earlier == _OPENER and (is_number(token) or token == "-"):
            return as_written
        if token in (">", "]") and role == _CLOSER and is_number(before):
            return as_written
        if role in (_CLOSER, _SEPARATOR) or earlier in (_OPENER, _SIGN):
            return False
        if role == earlier == _OPERATOR or (token, before) == ("+", "+"):
            return as_written
        if token == "(" and before in _CALLED:
            return as_written and before in _SPACED
        return not (token == "(" and earlier == _NAME)

    def _advance(self, token: str, role: int) -> None:
        is_first = not self.first
        self.first = self.first or token
        self.depth = max(0, self.depth + (token == "(") - (token == ")"))
        if role != _OTHER:
            self.awaits_operand = role not in (_VALUE, _NAME, _CLOSER) and token not in _LAST_WORDS
        if token in ("{", "}") or (token == END and not self.depth) or (is_first and token == "else"):
            self._events.append(token)
            self._is_full = token != "else"
        elif token == ":" and not self.depth:
            self._is_full = True
        elif not (token == ")" and not self.depth and self.first in HEADS):
            if is_first and token in HEADS:
                self._events.append(token)
            return
        self.first, self.depth, self.awaits_operand = Progress()
        self._angles = 0

    def _cut(self) -> None:
        atoms = self._atoms
        written = atoms[0].text + "".join([atom.gap + atom.text for atom in atoms[1:]])
        text = atoms[0].text + "".join([gap + atom.text for gap, atom in zip(self._gaps[1:], atoms[1:])])
        if text != written and lex(blank_comments(text)[0]) != lex(blank_comments(written)[0]):
            text = written
        self._parts.append(Part(text, tuple(self._events), self._leader or ""))
        self._atoms, self._gaps, self._events = [], [], []
        self._leader, self._is_full, self._previous = None, False, ("", _OTHER)
