"""This module does what the engine offers to Lua and Lua itself lacks: Base64, hashes, zlib, packed numbers."""

from __future__ import annotations

import base64
import hashlib
import math
import struct
import zlib

from cobkit.base import limits
from cobkit.base.light_typing import Any
from cobkit.base.text import encode_text


def convert(name: str, subject: Any, detail: Any = None) -> Any:
    """Returns the result of a conversion, or None for input that it cannot take."""
    try:
        if name == "erf":
            return math.erf(subject)
        if name == "pack":
            return _pack(detail, [subject[key] for key in sorted(subject)])
        data = encode_text(subject)
        if name == "unpack":
            return list(struct.unpack_from(f"<{len(data) // struct.calcsize(detail)}{detail}", data))
        if name == "encode":
            return base64.b64encode(data, encode_text(detail))
        if name == "decode":
            return base64.b64decode(data + b"=" * (-len(data) % 4), encode_text(detail), validate=True)
        if name == "compress":
            return zlib.compress(data)
        if name == "decompress":
            return zlib.decompressobj().decompress(data, limits.FILE_BYTES)
        if detail == 0:
            return base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest())
        return hashlib.sha512(data).hexdigest()
    except (ArithmeticError, AttributeError, TypeError, ValueError, struct.error, zlib.error):
        return None


def _pack(code: str, numbers: list[float]) -> bytes:
    if code == "f":
        return struct.pack(f"<{len(numbers)}f", *numbers)
    size = struct.calcsize(code)
    return b"".join([(int(number) % 256**size).to_bytes(size, "little") for number in numbers])
