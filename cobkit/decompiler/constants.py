"""This module writes a number as what it stands for: a measure, a piece, a signal, a port or a flag."""

# native: code

from __future__ import annotations

from functools import cache

from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Flag
from cobkit.cob.constants import named_port
from cobkit.decompiler.literals import literals_for
from cobkit.decompiler.names import Names
from cobkit.generated.constants import CONSTANTS, FLAGS
from cobkit.ir.kinds import PLAIN

_CONSTANTS: Final = set(CONSTANTS)
_TRUTHS: Final = [flag.name.lower() for flag in FLAGS if flag.kind == "other" and flag.value in (0, 1)]


@final
class ConstantWriter:
    """A ConstantWriter writes the numbers of one file."""

    def __init__(self, engine: str, names: Names, linear: float, angular: float, uses_macros: bool) -> None:
        self.distances = literals_for("distance", linear)
        self.angles = literals_for("angle", angular)
        self.macros: dict[str, str] = {}
        """These are the effects named so far, each with the text of its macro, or nothing if it is a plain constant."""
        self.is_particular = False
        """Since this was last cleared, a number was written in a way that depends on the file's names."""
        self._hidden = {name for name in names.pieces if name in _CONSTANTS}
        """Pieces have the exact names of these built-in constants."""
        self._engine = engine
        self._names = names
        self._uses_macros = uses_macros
        self._flags = _flags_of(engine)
        self._lower_names = {name.lower() for name in names.pieces + names.statics}
        for group in names.locals.values():
            for name in group:
                self._lower_names.add(name.lower())
        self.hides_constants = bool(self._hidden) or any(name in self._lower_names for name in _TRUTHS)
        """Its names hide built-in ones even where `is_particular` does not tell of that."""

    def write(self, value: int, kind: str, is_whole: bool, is_stored: bool) -> str:
        """Returns the text of a number.

        `is_whole` tells that it is an operand by itself, not part of a formula. `is_stored` tells that it stands in
        an assignment.
        """
        if kind == "angle" or kind == "distance":
            literal = (self.angles if kind == "angle" else self.distances).text(value)
            # Inside a formula, a small or round number is more likely a count than a measure.
            if is_whole or "." not in literal or (not -1024 <= value <= 1024 and value % 1000 != 0):
                return literal
        elif kind == "piece":
            self.is_particular = True
            if 0 <= value < len(self._names.pieces):
                return self._names.pieces[value]
        elif kind == "signal":
            self.is_particular = True
            if value in self._names.signals:
                return self._names.signals[value]
        elif kind != PLAIN:
            name = self._built_in_name(value, kind, is_whole)
            # Where a constant of its kind belongs, as a port does after `get`, only the same letter case hides it.
            belongs = kind != "truth" and (not is_stored or (kind == "port" and not is_whole))
            is_hidden = name in self._hidden if belongs else name.lower() in self._lower_names
            if kind == "sfx" or (name and not belongs and kind != "truth"):
                self.is_particular = True
            # An effect's name stands either for its number or for its macro, in all of one file.
            if name and not is_hidden and not (kind == "sfx" and self.macros.setdefault(name, "")):
                return name
        return str(value)

    def effect_macro(self, left: int, right: int) -> str:
        """Returns the name that cobkit's header gives to a formula such as `SFXTYPE_POINTBASED | 2`, or nothing."""
        self.is_particular = True
        base, effect = self._flags["sfx"].get(left), self._flags["sfx"].get(left | right)
        if not self._uses_macros or base is None or effect is None or not base.base or effect.base or right >= left:
            return ""
        if any([name.lower() in self._lower_names or name in self._names.scripts for name in (base.name, effect.name)]):
            return ""
        return effect.name if self.macros.setdefault(effect.name, f"({base.name} | {right})") else ""

    def _built_in_name(self, value: int, kind: str, is_whole: bool) -> str:
        """Returns the name of a port, a flag or a truth value, or nothing."""
        if kind == "port":
            port = named_port(value, self._engine)
            return port.name if port else ""
        if kind == "truth":
            flag = self._flags["other"].get(value) if value == 0 or value == 1 else None
        elif kind == "explode" or (kind == "sfx" and (is_whole or value > 255)):
            flag = self._flags[kind].get(value)
        else:
            return ""
        return flag.name if flag and not (flag.base and is_whole) else ""


@cache
def _flags_of(engine: str) -> dict[str, dict[int, Flag]]:
    """Returns an engine's flags, by kind and value."""
    found: dict[str, dict[int, Flag]] = {flag.kind: {} for flag in FLAGS}
    for flag in FLAGS:
        if engine in flag.engines:
            found[flag.kind].setdefault(flag.value, flag)
    return found
