"""This module parses TDF, the text of .fbi and .tdf files: `[SECTION] { key=value; }`."""

# native: game

from __future__ import annotations

import re
from itertools import islice
from sys import intern

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Span
from cobkit.base.light_typing import Final
from cobkit.base.text import decode_text, plain_spaces, unify_line_ends
from cobkit.game.defs.fields import Table

SECTION_DEPTH: Final = 32

# Each match starts where the last one ended, and nothing is scanned twice but a key with no `=`.
_TOKEN: Final = r"""(?xs)[\s;]*(?:
        (?!/[/*])([^\s=;{}\[][^\n=;{}\[]*)=[ \t]*(?:"([^\n"]*)"[ \t]*;|([^\n;]*)(;?))
      | \[([^\]\n]*)\]?
      | //[^\n]* | /\*.*?(?:\*/|\Z)
      | ([{}])
      | ([^\n;{}\[]+)
      | \Z
    )"""


def read_tdf(data: bytes, path: str) -> Table:
    """Returns the sections of a file."""
    return parse_tdf(tdf_text(data, path), path)


def tdf_text(data: bytes, path: str) -> str:
    """Returns the text of a file, with plain spaces and line ends."""
    return plain_spaces(unify_line_ends(decode_text(data, path)))


def parse_tdf(text: str, path: str) -> Table:
    """Returns the sections of a text. Stray text outside them is skipped, and a `;` at a line's end may be missing."""
    table: Table = {}
    outer: list[Table] = []
    section = None
    is_open = False
    tokens: list[tuple[str, str, str, str, str, str, str]] = re.findall(_TOKEN, text)
    for number, (key, quoted, value, end, name, brace, stray) in enumerate(tokens):
        if key:
            if not end and not quoted:
                value = value.partition("//")[0]
            # Shared texts take half the time on their way to Lua's process.
            table[intern(key.rstrip().lower())] = intern(quoted or value.rstrip())
            is_open = not end and not quoted
        elif name:
            section = name.strip().lower()
        elif brace == "{":
            if section is None:
                raise _mistake(text, number, path, "this '{' has no [SECTION] before it")
            if len(outer) == SECTION_DEPTH:
                raise _mistake(text, number, path, f"sections nest deeper than the limit of {SECTION_DEPTH}")
            outer.append(table)
            table = outer[-1][section] = {}
            section = None
        elif brace and outer:
            table = outer.pop()
        # TA lets a value, such as a yard map, run on over lines. Its first line is enough here.
        elif stray and outer and not is_open and stray.isascii() and any(map(str.isalnum, stray)):
            raise _mistake(text, number, path, "expected key=value;")
    if outer:
        raise CobkitError(Diagnostic(ERROR, "", "a section has no closing '}'", Span(path, text.count("\n") + 1)))
    return table


def _mistake(text: str, number: int, path: str, message: str) -> CobkitError:
    token = next(islice(re.finditer(_TOKEN, text), number, None))
    start, end = token.span(token.lastindex or 0)
    first = text.rfind("\n", 0, start) + 1
    span = Span(path, text.count("\n", 0, first) + 1, start - first + 1, end - start, text[first:].partition("\n")[0])
    return CobkitError(Diagnostic(ERROR, "", message, span))
