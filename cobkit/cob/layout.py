"""This module says where the parts of a file lie."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple

SOUND_VERSION = 6
"""This is the one version whose header has a sound table."""

TABLES = ("entries", "script_names", "piece_names", "sound_names")
USUAL_PARTS = ("code", *TABLES, "names")

# The header word that holds the offset of each part.
OFFSET_WORDS = {"entries": 6, "script_names": 7, "piece_names": 8, "code": 9, "names": 10, "sound_names": 11}
LENGTH_WORD = 3


def header_words(version: int) -> int:
    """Returns the length of the header, in words."""
    return 13 if version == SOUND_VERSION else 11


class Layout(NamedTuple):
    """A Layout says how a file differs from what compilers usually write.

    Names are numbered in this order: scripts, pieces, sounds.
    """

    parts: tuple[str | int | bytes, ...] = USUAL_PARTS
    """Each is a part, the number of a name stored out of turn, or bytes that belong to nothing, in file order."""
    field10: str = "names"
    """This is the part that header word 10 points at: names, or sound_names as in retail Kingdoms."""
    length_error: int = 0
    """The header adds this to the true length of the code."""
    header: tuple[tuple[int, int], ...] = ()
    """These are (word, value) for offsets that nothing reads."""
    pointers: tuple[tuple[int, int], ...] = ()
    """These are (name, offset) for names that lie within something else."""


USUAL_LAYOUT = Layout()
