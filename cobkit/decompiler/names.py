"""This module holds the names of a decompiled file, and makes sure that BOS can spell them."""

# native: code

from __future__ import annotations

import re

from cobkit.base import limits
from cobkit.base.light_typing import Final
from cobkit.base.spec_types import Items
from cobkit.cob.container import numbered_name
from cobkit.cob.decoder import FATAL
from cobkit.cob.instructions import AXES
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.forms import FORMS
from cobkit.generated.grammar import ROWS, WORDS
from cobkit.ir.kinds import STATIC, Owned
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
_ALWAYS_DEFINED: Final = {"TRUE", "FALSE"}
_CONSTANTS: Final = set(CONSTANTS)
_LONGEST: Final = limits.REPEATED_NAME
_FIRST_NUMBERED: Final = {kind: [numbered_name(kind, number) for number in range(16)] for kind in ("static", "local")}

SIGNAL: Final = -2
"""Where a signal stands among variables, this is its owner, and its value is its number."""


class Names:
    """Names holds what the text calls each piece, script, variable and signal, by number."""

    def __init__(self, pieces: list[str], scripts: list[str], statics: list[str], locals: dict[int, list[str]]) -> None:
        self.pieces = pieces
        self.scripts = scripts
        self.statics = statics
        self.locals = locals
        """These are under the start of each function."""
        self.signals: dict[int, str] = {}
        """These are under their values."""


def numbered_names(module: Module, parameters: dict[int, Items]) -> Names:
    """Returns the names that the file itself gives, those of the call-ins' parameters, and numbers for the rest."""
    cob = module.cob
    pieces = _identifiers(cob.piece_names, "piece")
    taken = {name.lower() for name in pieces}
    statics = [unused(_numbered("static", number), taken) for number in range(cob.static_count)]
    locals = {f.start: _local_names(f, parameters[f.start], taken) for f in module.functions}
    return Names(pieces, _identifiers(tuple([script.name for script in cob.scripts]), "script"), statics, locals)


def with_better_names(module: Module, numbered: Names, *choices: dict[Owned, str]) -> Names:
    """Returns the names with variables and signals renamed. The first of the choices that has a usable name wins.

    A name is usable if BOS can spell it, and it hides nothing and is not hidden.
    """
    slots = numbered.locals.copy()
    names = Names(numbered.pieces, numbered.scripts, list(numbered.statics), slots)
    shared = {name.lower() for name in names.pieces + names.statics}
    local = {name.lower() for group in slots.values() for name in group}
    # These are the names that a function has or had. They are gathered at the first try to rename one of them.
    own: dict[int, set[str]] = {}
    leading: dict[int, int] = {}
    # A #define would replace a script's name too.
    scripts = {name.lower() for name in names.scripts}
    done: set[Owned] = set()
    for choice in choices:
        for (owner, number), name in choice.items():
            lower = name.lower()
            if (owner, number) in done or lower in shared or not _is_free(name):
                continue
            if owner not in own and slots.get(owner) and (function := module.function_at(owner)):
                own[owner] = {old.lower() for old in slots[owner]}
                slots[owner] = slots[owner].copy()
                leading[owner] = _leading_slots(function)
            if owner == SIGNAL and lower not in local and lower not in scripts and name.isidentifier():
                names.signals[number] = name
                shared.add(lower)
            elif owner == STATIC and lower not in local and 0 <= number < len(names.statics):
                names.statics[number] = name
                shared.add(lower)
            elif owner in own and 0 <= number < leading[owner] and lower not in own[owner]:
                slots[owner][number] = name
                own[owner].add(lower)
                local.add(lower)
            else:
                continue
            done.add((owner, number))
    return names


def share_names(old: Names, new: Names, functions: list[tuple[int, int]]) -> None:
    """Makes two versions of a file agree on the names of their signals, and of the locals of paired functions."""
    for old_start, new_start in functions:
        before, after = old.locals[old_start], new.locals[new_start]
        shared = min(len(before), len(after))
        taken = set(before)
        added = [numbered_name("local", n) if after[n] in taken else after[n] for n in range(shared, len(after))]
        new.locals[new_start] = before[:shared] + added
    signals = {*old.signals.items(), *new.signals.items()}
    values, names = [value for value, _ in signals], [name for _, name in signals]
    old.signals = new.signals = {v: name for v, name in signals if values.count(v) == names.count(name) == 1}


def _numbered(kind: str, number: int) -> str:
    first = _FIRST_NUMBERED[kind]
    return first[number] if number < len(first) else numbered_name(kind, number)


def _is_free(name: str) -> bool:
    return is_spellable(name) and name not in _CONSTANTS and name.upper() not in _ALWAYS_DEFINED


def _leading_slots(function: Function) -> int:
    """Returns how many locals may be renamed. Only by its number does the compiler leave a later `var` in place."""
    for index, statement in enumerate(function.statements):
        if not statement.op.allocates or statement.traits & FATAL or function.is_bare_return(index):
            return index
    return len(function.statements)


def unused(name: str, taken: set[str]) -> str:
    """Returns the name, made longer until it is not among some lower-case names."""
    while name.lower() in taken:
        name += "_"
    return name


def is_spellable(name: str) -> bool:
    """Tells whether BOS can use a name as it is."""
    if len(name) > _LONGEST or not name.isascii() or name.lower() in RESERVED:
        return False
    return name.isidentifier() or bool(re.fullmatch(r"[A-Za-z_]\w*(-\w+){0,7}", name))


def _local_names(function: Function, parameters: Items, taken: set[str]) -> list[str]:
    names: list[str] = []
    if not function.allocations or not function.scripts:
        return names
    named = min(len(parameters), _leading_slots(function))
    for slot in range(function.allocations):
        given = parameters[slot][0] if slot < named else ""
        names.append(unused(given or _numbered("local", slot), taken))
    return names


def _identifiers(names: tuple[str, ...], kind: str) -> list[str]:
    """A name stays if BOS can spell it and no earlier one differs from it only in case."""
    taken = {name.lower() for name in names}
    if len(taken) == len(names) and all(is_spellable(name) for name in names):
        return list(names)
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
