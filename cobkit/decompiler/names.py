"""This module holds the names of a decompiled file, and makes sure that BOS can spell them."""

# native: code

from __future__ import annotations

import re

from cobkit.base import limits
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Items
from cobkit.cob.container import numbered_name
from cobkit.cob.instructions import AXES
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import ROWS, WORDS
from cobkit.ir.nodes import Function, Module

RESERVED: Final = {
    *AXES,
    *WORDS.intersection(ROWS[0]),
    *[form.keyword for form in FORMS],
    "unit_value",
    "unknown_unit_value",
    "__asm",
}
"""These words, in any letter case, cannot be names."""


class Names:
    """Names holds what the text calls each piece, script and variable, by number."""

    def __init__(self, pieces: list[str], scripts: list[str], statics: list[str], locals: dict[int, list[str]]) -> None:
        self.pieces = pieces
        self.scripts = scripts
        self.statics = statics
        self.locals = locals
        """These are under the start of each function."""


def numbered_names(module: Module, parameters: dict[int, Items]) -> Names:
    """Returns the names that the file itself gives, those of the call-ins' parameters, and numbers for the rest."""
    cob = module.cob
    pieces = _identifiers(cob.piece_names, "piece")
    taken = {name.lower() for name in pieces}
    statics = [unused(numbered_name("static", number), taken) for number in range(cob.static_count)]
    locals = {f.start: _local_names(f, parameters[f.start], taken) for f in module.functions}
    return Names(pieces, _identifiers(cob.script_names, "script"), statics, locals)


def unused(name: str, taken: set[str]) -> str:
    """Returns the name, made longer until it is not among some lower-case names."""
    while name.lower() in taken:
        name += "_"
    return name


def is_spellable(name: str) -> bool:
    """Tells whether BOS can use a name as it is."""
    if len(name) > limits.REPEATED_NAME or not name.isascii() or name.lower() in RESERVED:
        return False
    return name.isidentifier() or bool(re.fullmatch(r"[A-Za-z_]\w*(-\w+){0,7}", name))


def _local_names(function: Function, parameters: Items, taken: set[str]) -> list[str]:
    names = []
    for slot in range(function.allocations if function.scripts else 0):
        given = parameters[slot][0] if slot < len(parameters) and function.statements[slot].op.allocates else ""
        names.append(unused(given or numbered_name("local", slot), taken))
    return names


def _identifiers(names: tuple[str, ...], kind: str) -> list[str]:
    """A name stays if BOS can spell it and no earlier one differs from it only in case."""
    taken = {name.lower() for name in names}
    seen: set[str] = set()
    chosen = []
    for number, name in enumerate(names):
        if name.lower() in seen or not is_spellable(name):
            stem = re.sub(r"\W+", "_", name[:60], flags=re.ASCII).strip("_")
            if not stem[:1].isalpha():
                stem = f"{kind}_{stem or 'unnamed'}"
            is_free = stem.lower() not in taken and stem.lower() not in RESERVED
            name = stem if is_free else unused(f"{stem}_{number}", taken)
            taken.add(name.lower())
        seen.add(name.lower())
        chosen.append(name)
    return chosen


# OLD: all below goes when its last user has moved.
from cobkit.decompiler.old_names import parameters_of as parameters_of  # noqa: E402
from cobkit.decompiler.old_names import variable_kinds as variable_kinds  # noqa: E402
