"""This module turns bytes into text and back, and evens out line ends and spaces."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from io import IncrementalNewlineDecoder

from cobkit.base.diagnostics import refusal

StrPath = str | os.PathLike[str]


def as_texts(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    """Returns one path or text, or several, as a tuple of texts."""
    return (os.fspath(given),) if isinstance(given, str | os.PathLike) else tuple([os.fspath(one) for one in given])


def decode_text(data: bytes, path: str) -> str:
    """Decodes UTF-8, unless a byte order mark says otherwise. Bytes of other code pages survive as surrogates."""
    from json import detect_encoding  # Commands that read only binaries start faster without it.

    try:
        return data.decode(detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError as error:
        raise refusal(path, f"this is not text: as {error.encoding}, {error.reason} at byte {error.start}") from None


def plain_spaces(text: str, quoted: str = "(?!)") -> str:
    """Replaces non-breaking spaces, which are byte A0 in the Western code pages. What matches `quoted` stays."""
    if "\xa0" not in text and "\udca0" not in text:
        return text
    return re.sub(f"({quoted})|[\xa0\udca0]", lambda match: match[1] or " ", text)


def encode_text(text: str) -> bytes:
    """Encodes text as UTF-8, with the bytes that `decode_text` could not decode put back."""
    return text.encode("utf-8", "surrogateescape")


def unify_line_ends(text: str) -> str:
    """Returns the text with a line feed for each kind of line end."""
    if "\r" not in text:
        return text
    decoder = IncrementalNewlineDecoder(None, translate=True)
    unified = decoder.decode(text, final=True)
    # Some transfers double the CR.
    return unified if decoder.newlines == "\r\n" else decoder.decode(text.replace("\r\r\n", "\r\n"), final=True)
