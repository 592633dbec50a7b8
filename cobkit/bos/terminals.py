"""This module says which symbol of the grammar each token is."""

# native: source

from __future__ import annotations

from sys import intern

from cobkit.base.light_typing import Final
from cobkit.bos.clauses import is_name, is_number, is_scaled
from cobkit.cob.instructions import AXES
from cobkit.generated.grammar import MARKS, WORDS

WIDE_GET: Final = "\0get"
"""This token stands for a `get` whose port is a whole expression."""
_AXES: Final = frozenset(AXES)


def symbol_of(token: str) -> str:
    """Returns the grammar's symbol for a token. A mark is its own symbol."""
    if is_scaled(token):
        return "SCALED"
    if is_name(token):
        lower = token.lower()
        return intern(lower) if lower in WORDS else "AXIS" if lower in _AXES else "NAME"
    if not token or token in MARKS:
        return token
    if token == WIDE_GET:
        return "_WIDE"
    return "NUMBER" if is_number(token) else "STRING" if len(token) > 1 and token[0] == '"' else token
