"""This module holds a COB file as values."""

from __future__ import annotations

from collections.abc import Iterator
from operator import itemgetter

from cobkit.base.diagnostics import did_you_mean
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import default_engine
from cobkit.cob.instructions import Instruction, decode_all
from cobkit.cob.layout import SOUND_VERSION as SOUND_VERSION
from cobkit.cob.layout import USUAL_LAYOUT
from cobkit.cob.layout import Layout as Layout
from cobkit.cob.words import unpack_words, words_of

DEFAULT_VERSION = 4

SHORT_OPCODES = (
    "BARScriptCompiler made this file with --shortopcodes, which no released engine runs; "
    "compile it again without that flag"
)

PREFIXES = {"piece": "piece", "static": "global", "local": "local", "script": "script", "sound": "sound"}
"""A thing without a name is called by the prefix of its kind and its number, such as `global_2`."""


def numbered_name(kind: str, number: int) -> str:
    """Returns the name of a piece, static, local, script or sound that has none of its own."""
    return f"{PREFIXES[kind]}_{number}"


class Script(NamedTuple):
    """A Script is a named entry point into the code."""

    name: str
    entry: int
    """This is a word index into the code."""


_NAME_OF = itemgetter(0)


class Cob(NamedTuple):
    """A Cob is the content of a .cob file."""

    version: int = DEFAULT_VERSION
    scripts: tuple[Script, ...] = ()
    piece_names: tuple[str, ...] = ()
    sound_names: tuple[str, ...] = ()
    static_count: int = 0
    code: bytes = b""
    field5: int = 0
    """Header word 5 is the length of a table that no known file has."""
    layout: Layout = USUAL_LAYOUT

    @property
    def script_names(self) -> tuple[str, ...]:
        """Returns the names of the scripts, in the order of their table."""
        return tuple(map(_NAME_OF, self.scripts))

    @property
    def words(self) -> tuple[int, ...]:
        """Returns the code as signed 32-bit words."""
        return unpack_words(bytes(self.code))

    def instructions(self, script: str | int | None = None) -> Iterator[Instruction]:
        """Returns the instructions of one script, by name or index, or of all. A compiler's banner is left out.

        Raises ValueError if there is no such script.
        """
        from cobkit.cob.decoder import decoder_for
        from cobkit.cob.extents import data_start, script_extents

        names, words, decoder = self.script_names, self.words, decoder_for(default_engine(self.version))
        if isinstance(script, str):
            if script not in names:
                raise ValueError(f"there is no script '{script}'{did_you_mean(script, names)}")
            script = names.index(script)
        if script is not None and not 0 <= script < len(names):
            raise ValueError(f"there is no script {script}: the file has {len(names)}, numbered from 0")
        readable = words_of(bytes(self.code))
        return (
            instruction
            for start, end, scripts in script_extents([entry for _, entry in self.scripts], len(words))
            if script is None or script in scripts
            for instruction in decode_all(words[start : data_start(decoder, readable, start, end)], start)
        )

    def to_bytes(self) -> bytes:
        """Returns the bytes of the file."""
        from cobkit.cob.writer import write_cob

        return write_cob(*frozen(self))


def has_short_opcodes(cob: Cob) -> bool:
    """Tells whether a file has the one-byte opcodes that SHORT_OPCODES describes."""
    return cob.version == 8 and cob.code[1:4] == b"\0\0\0"


def frozen(cob: Cob) -> Cob:
    """Returns a Cob without the lists or the bytearray that a program may have put in, which compiled code refuses."""
    version, scripts, pieces, sounds, static_count, code, field5, layout = cob
    return Cob(version, tuple(scripts), tuple(pieces), tuple(sounds), static_count, bytes(code), field5, layout)
