"""This module reads from Lua 5.1's own bytecode which lines have code."""

from __future__ import annotations

from array import array
from io import BytesIO
from sys import byteorder

_HEADER_BYTES = 12
_SIZE_AT = 8
_CONSTANT_BYTES = {0: 0, 1: 1, 3: 8}
"""These go by type: nil, a boolean and a number. The only other constant is a string."""


def lines_in_functions(bytecode: bytes) -> set[int]:
    """Returns the lines with code in the functions of a file, from what `string.dump` gave on this machine."""
    reader = _DumpReader(bytecode)
    reader.read_function(is_file=True)
    return reader.lines


class _DumpReader:
    def __init__(self, bytecode: bytes) -> None:
        self._size_bytes = bytecode[_SIZE_AT]
        self._read = BytesIO(bytecode[_HEADER_BYTES:]).read
        self.lines: set[int] = set()

    def read_function(self, is_file: bool = False) -> None:
        self._skip_string()
        self._read(12)  # These are its first and last line, and four counts.
        self._read(4 * self._number())
        for _ in range(self._number()):
            kind = self._number(1)
            self._read(_CONSTANT_BYTES[kind] if kind in _CONSTANT_BYTES else self._number(self._size_bytes))
        for _ in range(self._number()):
            self.read_function()
        lines = array("i", self._read(4 * self._number()))
        if not is_file:
            # Every function ends in a return that may be out of reach.
            self.lines.update(lines[:-1])
        for _ in range(self._number()):
            self._skip_string()
            self._read(8)
        for _ in range(self._number()):
            self._skip_string()

    def _number(self, size: int = 4) -> int:
        return int.from_bytes(self._read(size), byteorder)

    def _skip_string(self) -> None:
        self._read(self._number(self._size_bytes))
