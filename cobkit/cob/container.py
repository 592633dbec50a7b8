"""A COB file as values."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cobkit.cob.instructions import Instruction

SOUND_VERSION = 6
"""The one version whose header has a sound table."""
DEFAULT_VERSION = 4

TABLES = ("entries", "script_names", "piece_names", "sound_names")
USUAL_PARTS = ("code", *TABLES, "names")

# The header word that holds the offset of each part.
OFFSET_WORDS = {"entries": 6, "script_names": 7, "piece_names": 8, "code": 9, "names": 10, "sound_names": 11}
LENGTH_WORD = 3


def header_words(version: int) -> int:
    return 13 if version == SOUND_VERSION else 11


class Script(NamedTuple):
    name: str
    entry: int
    """A word index into the code."""


class Layout(NamedTuple):
    """How a file departs from what compilers usually write. Names count scripts, then pieces, then sounds."""

    parts: tuple[str | int | bytes, ...] = USUAL_PARTS
    """In file order: a part, the number of a name stored out of turn, or bytes that belong to nothing."""
    field10: str = "names"
    """The part that header word 10 points at: names, or sound_names as in retail Kingdoms."""
    length_error: int = 0
    """What the header adds to the true length of the code."""
    header: tuple[tuple[int, int], ...] = ()
    """(word, value) for offsets that nothing reads."""
    pointers: tuple[tuple[int, int], ...] = ()
    """(name, offset) for names that lie within something else."""


class Cob(NamedTuple):
    version: int = DEFAULT_VERSION
    scripts: tuple[Script, ...] = ()
    piece_names: tuple[str, ...] = ()
    sound_names: tuple[str, ...] = ()
    static_count: int = 0
    code: bytes = b""
    field5: int = 0
    """Header word 5: the length of a table that no known file has."""
    layout: Layout = Layout()

    @property
    def script_names(self) -> tuple[str, ...]:
        return tuple([script.name for script in self.scripts])

    @property
    def words(self) -> tuple[int, ...]:
        """The code as signed 32-bit words."""
        return struct.unpack(f"<{len(self.code) // 4}i", self.code)

    def instructions(self, script: str | int | None = None) -> Iterator[Instruction]:
        """Those of one script, by name or index, or all of them. Banners are stepped over."""
        from cobkit.ir.cfg import instructions_of

        return instructions_of(frozen(self), self.script_names.index(script) if isinstance(script, str) else script)

    def to_bytes(self) -> bytes:
        from cobkit.cob.writer import write_cob

        return write_cob(frozen(self))


def frozen(cob: Cob) -> Cob:
    """A program may have edited lists or a bytearray into it, which the caches and the compiled build refuse."""
    return cob._replace(
        scripts=tuple(cob.scripts),
        piece_names=tuple(cob.piece_names),
        sound_names=tuple(cob.sound_names),
        code=bytes(cob.code),
    )
