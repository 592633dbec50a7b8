"""This module knows what the simulator must know of the scripts that `cobkit lua` writes."""

from __future__ import annotations

import os
import re

RUNTIME_NAME = "coblib"
"""This names the include that all converted scripts share."""
RUNTIME_NAMES = (RUNTIME_NAME, "cob")
"""Release 0.2.0 wrote the second, and its scripts still need it."""

_PIECES = re.compile(r"^(?:local )?([\w, ]+) = piece\((.*)\)", re.MULTILINE)
_WEAPON = re.compile(r"^(?:function )?script\.[A-Za-z]+(\d\d?)\b", re.MULTILINE)
_COPY = re.compile(r"^(?:local )?(\w+) = (\w+)", re.MULTILINE)


def is_runtime(path: str) -> bool:
    """Tells whether a file is the include of converted scripts."""
    return os.path.basename(path).removesuffix(".lua") in RUNTIME_NAMES


class ConvertedScript:
    """This has what the text of a converted script tells. It counts with pieces as COB numbers them."""

    def __init__(self, text: str) -> None:
        lines = _PIECES.findall(text)
        variables = {variable for listed, _ in lines for variable in listed.split(", ")}
        self.names: list[str] = [name for _, listed in lines for name in re.findall(r'"([^"]*)"', listed)]
        """These are in the order of COB."""
        self.holders: set[str] = {name for name, value in _COPY.findall(text) if value in variables}
        """These variables begin with one of Lua's pieces, and never get anything else."""
        self.slots: set[int] = {int(slot) for slot in _WEAPON.findall(text)}
        """It has call-ins for these weapons, which the include joins."""
