"""This module tells the lines that are code from those that the compiler reads as text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cobkit.bos.lexer import VERBATIM
from cobkit.bos.preprocessor import ASM
from cobkit.bos.sources import Source

CODE = "code"
DIRECTIVE = "directive"
CONTINUED = "continued"
"""The line before it belongs to a directive, and ends in a backslash."""
LISTING = "listing"
"""This line starts with a dot, or belongs to an `__asm` block."""

# These are the line ends that `unify_line_ends` knows.
LINE_END = re.compile(r"\r{0,2}\n|\r")
_LINE = re.compile(rf"[^\r\n]*(?:{LINE_END.pattern})|[^\r\n]+")


def lines_of(text: str) -> list[str]:
    """Returns the lines with their ends. `str.splitlines` would also break at a form feed."""
    return _LINE.findall(text)


def classify(source: Source) -> Iterator[tuple[str, str]]:
    """Yields the kind of each line, and the ordinary code on it."""
    is_continued = is_assembly = False
    for line, tokens in zip(source.lines, source.tokens):
        if is_continued or (not is_assembly and "#" in tokens):
            yield (CONTINUED, "") if is_continued else (DIRECTIVE, line.partition("#")[0])
            is_continued = line.rstrip().endswith("\\")
        elif is_assembly or ASM in tokens:
            before, _, inside = ("", "", line) if is_assembly else line.partition(ASM)
            _, closer, after = inside.partition("}")
            is_assembly = not closer
            yield LISTING, f"{before};{after}" if closer else before
        else:
            yield (LISTING, "") if tokens[:1] == (VERBATIM,) else (CODE, line)
