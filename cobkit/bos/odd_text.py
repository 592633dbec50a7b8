"""This module finds text that the old compilers pass over without a word, although its author meant something by it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from cobkit.base.diagnostics import ERROR, WARNING, Problem, did_you_mean, printable
from cobkit.bos.lexer import DASHES, TOKEN

_STRAY = "stray-character"
_MISREAD = "misread-directive"
# A string is matched only so that it is passed over. One backslash at the end of a line joins the next line to it.
_SKIPPED = re.compile(
    rf""""[^"]*"|(\\\\|\\(?!\s*$)|['@`]|\udca3[\udca1-\udcfe]|[^\0-\x7f\s{DASHES}\udca0\ufeff\u200b-\u200f\u2060])"""
)
_FREE_TEXT = re.compile(r"#\s*(?:include|error|warning|pragma|line)\b", re.IGNORECASE)
_LOOK_ALIKES = {
    "\xd7": "*",
    "\xb7": "*",
    "\u2217": "*",
    "\u22c5": "*",
    "\u2715": "*",
    "\xf7": "/",
    "\u2215": "/",
    "\u2044": "/",
    "\u2264": "<=",
    "\u2265": ">=",
    "\u2260": "!=",
    "\xac": "!",
    "\u01c3": "!",
    "\xa6": "|",
    "\u2223": "|",
    "\u2039": "<",
    "\u02c2": "<",
    "\u3008": "<",
    "\u203a": ">",
    "\u02c3": ">",
    "\u3009": ">",
    "\u02c6": "^",
    "\xad": "-",
    "\u02d7": "-",
    "\u2796": "-",
    "\u30fc": "-",
    "\u2795": "+",
    "\u3010": "[",
    "\u3011": "]",
}


def stray_characters(line: str) -> Iterator[tuple[int, Problem]]:
    """Yields the characters that the lexer skips in a line with no comments, each with its column from 0.

    One that could change what the line means is an error, and ends the search. Of the others, it yields the first.
    """
    free_text = _FREE_TEXT.search(line)
    is_first = True
    for match in _SKIPPED.finditer(line, 0, free_text.start() if free_text else len(line)):
        found = match[1]
        if found is None:
            continue
        if found == "\\\\":
            message = "'\\\\' does not start a comment, so the rest of this line is code; write '//'"
        elif (meant := _look_alike(found)) is not None:
            advice = f"write '{meant}'" if meant else "use the plain ASCII operators"
            message = f"{_named(found)} is not a character of BOS, and old compilers skip it; {advice}"
        else:
            if is_first:
                yield (
                    match.start(),
                    Problem(WARNING, _STRAY, f"{_named(found)} means nothing here, and is skipped", found),
                )
            is_first = False
            continue
        yield match.start(), Problem(ERROR, _STRAY, message, found)
        return


def skipped_directive(name: str, conditionals: tuple[str, ...]) -> Problem | None:
    """Returns an error for an unknown directive in skipped lines, if it looks like one that would end the skipping."""
    if hint := did_you_mean(name, conditionals):
        hint = "; write '#elif'" if name.startswith("el") and "if" in name else hint
        return Problem(ERROR, _MISREAD, f"unknown directive '#{name}', which old compilers skip here{hint}", name)
    return None


def after_else(name: str) -> Problem:
    """Returns the error for an #else or #elif that follows the #else of the same #if."""
    return Problem(ERROR, _MISREAD, f"this #{name} follows the #else of its #if, so its lines are never used", name)


def ignored_text(name: str, rest: str) -> Problem | None:
    """Returns an error if a directive has more text than it reads. A `;` or a name after #endif does no harm."""
    tokens = [token for token in TOKEN.findall(rest) if token and token != ";"]
    if not tokens or (name == "endif" and len(tokens) == 1):
        return None
    if name == "else" and tokens[0].lower().startswith("if"):
        return Problem(ERROR, _MISREAD, "old compilers read '#else if' as a plain '#else'; write '#elif'", name)
    advice = "use #if with defined(NAME)" if name.startswith("if") else "move it to its own line, or into a comment"
    return Problem(ERROR, _MISREAD, f"#{name} does not read the '{tokens[0]}' on this line; {advice}", tokens[0])


def _look_alike(found: str) -> str | None:
    """Returns the ASCII text that a character resembles, "" for another sign of mathematics, or else None."""
    if found.isascii():
        return None
    if len(found) == 2:
        # These two bytes are a full-width ASCII character in the Chinese and Korean code pages.
        return chr(ord(found[1]) - 0xDC80)
    character = found.encode("utf-8", "surrogateescape").decode("cp1252", "replace") if _is_byte(found) else found
    plain = _LOOK_ALIKES.get(character) or unicodedata.normalize("NFKC", character)
    if plain.isascii() and TOKEN.match(plain):
        return plain
    return {"Pd": "-", "Sm": "", "No": ""}.get(unicodedata.category(character))


def _is_byte(found: str) -> bool:
    return "\udc80" <= found[0] <= "\udcff"


def _named(found: str) -> str:
    if found.isascii():
        return f'"{found}"' if found == "'" else f"'{found}'"
    return f"the text '{printable(found)}'" if _is_byte(found) else f"'{printable(found)}' (U+{ord(found):04X})"
