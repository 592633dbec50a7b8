"""This module holds a script that is being written, and keeps its names apart from each other."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from cobkit.base.diagnostics import refusal
from cobkit.cob.directives import quote
from cobkit.decompiler.names import is_spellable, unused
from cobkit.scaffold.anatomy import BodyPart

_WORD = re.compile(r"[A-Za-z_]\w*")
_SIGNAL_BITS = range(1, 31)
"""On TA, every call-in starts with bit 0 in its mask. Bit 31 is the sign."""
_PIECES_IN_A_LINE = 6


class ScriptText(NamedTuple):
    """This is one script of the file. Its lines are not yet indented."""

    name: str
    parameters: tuple[str, ...]
    lines: tuple[str, ...]
    comment: str = ""

    def text(self) -> str:
        """Returns the script with its comment."""
        comment = [f"// {line}" for line in self.comment.splitlines()]
        return "\n".join([*comment, f"{self.name}({', '.join(self.parameters)})", "{", *self.lines, "}"])

    def words(self) -> set[str]:
        """Returns the names that its code uses."""
        return {word for line in self.lines for word in _WORD.findall(line.partition("//")[0])}


class ExistingNames(NamedTuple):
    """This is what a file has already, if scripts are to be added to it."""

    pieces: dict[str, str] = {}  # noqa: RUF012
    """These are its names for pieces, by their names in the model, in lower case."""
    names: frozenset[str] = frozenset()
    """These are all the names that it declares or defines, in lower case."""
    signals: int = 0
    """It uses these bits as signals."""


class ScriptDraft:
    """A draft collects scripts and what they need. Only what the chosen scripts use is declared."""

    def __init__(self, path: str, parts: Iterable[BodyPart], around: ExistingNames) -> None:
        self.scripts: list[ScriptText] = []
        self._path = path
        self._around = around
        self._taken = {*around.names, "true", "false"}
        self._signals = around.signals
        self._own: dict[str, str] = {}
        self._macros: dict[str, str] = {}
        self._statics: list[str] = []
        self._pieces: dict[BodyPart, str] = {}
        # Pieces with plain names come first, so that they keep them.
        for part in sorted(parts, key=lambda part: not _is_plain(part.word)):
            self.piece(part)

    def piece(self, part: BodyPart) -> str:
        """Returns the script's name for a part. Any other name than its own is tied to it by a directive."""
        if part not in self._pieces:
            stem = re.sub(r"\W+", "_", part.word[:40], flags=re.ASCII).strip("_")
            wish = stem if _is_plain(stem) else f"piece_{stem}"
            self._pieces[part] = self._around.pieces.get(part.word) or self._claim(wish)
        return self._pieces[part]

    def name(self, wish: str) -> str:
        """Returns the name of a parameter or a helper script. The same wish always gives the same name."""
        if wish not in self._own:
            self._own[wish] = self._claim(wish)
        return self._own[wish]

    def static(self, wish: str) -> str:
        """Returns the name of a static variable."""
        if wish not in self._own:
            self._statics.append(self.name(wish))
        return self._own[wish]

    def macro(self, wish: str, value: str) -> str:
        """Returns the name of a constant."""
        self._macros.setdefault(self.name(wish), value)
        return self.name(wish)

    def signal(self, wish: str) -> str:
        """Returns the name of a signal that has a bit of its own."""
        if wish not in self._own:
            free = next((1 << bit for bit in _SIGNAL_BITS if not self._signals >> bit & 1), None)
            if free is None:
                raise refusal(self._path, "there are too few signals for this many turrets; give --turret N=none")
            self._signals |= free
            self.macro(wish, str(free))
        return self._own[wish]

    def needed_by(self, script: ScriptText) -> list[ScriptText]:
        """Returns a script with the helpers that it starts, and the scripts that share a variable with it."""
        used = script.words()
        shared = used.intersection(self._statics)
        return [other for other in self.scripts if other is script or other.name in used or shared & other.words()]

    def declarations(self, scripts: Iterable[ScriptText]) -> list[str]:
        """Returns the paragraphs that declare the pieces, variables and constants of some scripts."""
        used = {word for script in scripts for word in script.words()}
        pieces = {p: name for p, name in self._pieces.items() if name in used and p.word not in self._around.pieces}
        names = list(pieces.values())
        rows = [names[start : start + _PIECES_IN_A_LINE] for start in range(0, len(names), _PIECES_IN_A_LINE)]
        statics = [name for name in self._statics if name in used]
        paragraphs = [
            [f".piece_name {name} {quote(part.name)}" for part, name in pieces.items() if name != part.word],
            [f"piece {', '.join(row)};" for row in rows],
            [f"static-var {', '.join(statics)};"] if statics else [],
            [f"#define {name} {value}" for name, value in self._macros.items() if name in used],
        ]
        return ["\n".join(lines) for lines in paragraphs if lines]

    def _claim(self, wish: str) -> str:
        name = unused(wish, self._taken)
        self._taken.add(name.lower())
        return name


def when(condition: str, lines: Iterable[str]) -> list[str]:
    """Returns the lines of an `if`."""
    return [f"if ({condition})", "{", *lines, "}"]


def _is_plain(name: str) -> bool:
    return name.isidentifier() and is_spellable(name) and not name.startswith("_")
