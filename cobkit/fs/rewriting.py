"""This module changes the text of a file, and no other byte of it."""

from __future__ import annotations

from collections.abc import Callable
from json import detect_encoding

from cobkit.base.diagnostics import refusal
from cobkit.base.text import decode_text

BYTE_ORDER_MARK = "\ufeff"


def rewrite_text(data: bytes, path: str, change: Callable[[str], str]) -> bytes:
    """Returns a file's bytes with their text changed, in the encoding that they have."""
    text = decode_text(data, path)
    detected = detect_encoding(data)
    # Python's own UTF-16 and UTF-32 write the machine's byte order.
    orders = (
        [(detected + order, BYTE_ORDER_MARK) for order in ("-le", "-be")] if detected in ("utf-16", "utf-32") else []
    )
    for encoding, mark in orders or [(detected, "")]:
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        if (mark + text).encode(encoding, errors) == data:
            return (mark + change(text)).encode(encoding, errors)
    raise refusal(path, f"this is damaged {detected.upper()} text, which could not be written back as it is")
