"""Formats a text or a file's bytes, and proves that only white space changed."""

from __future__ import annotations

import re
from json import detect_encoding

from cobkit.bos.lexer import COMMENT_OR_STRING
from cobkit.bos.sources import Source
from cobkit.diagnostics import refusal
from cobkit.files import decode_text
from cobkit.formatter.layout import lay_out
from cobkit.formatter.lines import CODE, classify
from cobkit.formatter.spacing import SPACES
from cobkit.generated.profiles import DIALECTS

SUFFIXES = (".bos", ".h")

_MARK = "\ufeff"
_SPACE = re.compile(f"[{SPACES}\n]+")
_FIRST_LINE_WITHIN = 4096


def format_text(text: str, path: str = "") -> str:
    """Raises CobkitError rather than return a text that the compiler would read differently."""
    if text.startswith(_MARK):
        return _MARK + format_text(text.lstrip(_MARK), path)
    source = Source(path, text)
    result = lay_out(text, source)
    if result != text and _substance(Source(path, result)) != _substance(source):
        raise refusal(path, "formatting would change more than white space, so the file is left as it is")
    return result


def format_bytes(data: bytes, path: str = "") -> bytes:
    """In the encoding that they have."""
    text = decode_text(data, path)
    detected = detect_encoding(data)
    # Python's own UTF-16 and UTF-32 write the machine's byte order.
    orders = [(detected + order, _MARK) for order in ("-le", "-be")] if detected in ("utf-16", "utf-32") else []
    for encoding, mark in orders or [(detected, "")]:
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        if (mark + text).encode(encoding, errors) == data:
            return (mark + format_text(text, path)).encode(encoding, errors)
    raise refusal(path, f"this is damaged {detected.upper()} text, which could not be written back as it is")


def _substance(source: Source) -> list[object]:
    """All that must stay: tokens, the lines that are read as text, comments, stray characters and the dialect."""
    read: list[str] = []
    for (kind, _), line, tokens in zip(classify(source), source.lines, source.tokens):
        if kind != CODE:
            read += [f"\n{kind} {line.strip()}"] if tokens else []
        elif tokens[:1] == ("(",) and read and read[-1] not in (";", "{", "}", ":"):
            # A macro takes arguments only if their parenthesis is on its line.
            read += ("\n", *tokens)
        else:
            read += tokens
    comments = [found.rstrip(" \t") for found in COMMENT_OR_STRING.findall(source.text)]
    start = source.text[:_FIRST_LINE_WITHIN].lstrip()
    announced = [start.startswith(dialect.first_line) for dialect in DIALECTS.values()]
    return [read, comments, _SPACE.sub("", "".join(source.lines)), announced]
