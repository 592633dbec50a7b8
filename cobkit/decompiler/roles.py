"""This module names variables and signals by what the code does with them, as `spec/roles.yaml` says."""

# native: code

from __future__ import annotations

from functools import lru_cache

from cobkit.base.light_typing import Final
from cobkit.base.memo import remember
from cobkit.base.spec_types import Items
from cobkit.decompiler.clues import CLUE_BITS, Usage, clues_of, find_usages
from cobkit.decompiler.names import SIGNAL
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.roles import ROLES
from cobkit.ir.kinds import STATIC, Owned
from cobkit.ir.nodes import Module

_SCRIPT: Final = "{script}"


def _bits(clues: tuple[str, ...]) -> int:
    return sum({CLUE_BITS[text] for text in clues})


_ROLES: Final = [(role.of, role.name, _bits(role.clues), _bits(role.unless)) for role in ROLES]
_FITTING: Final[dict[int, list[tuple[str, str]]]] = {}
"""These are the kinds and the names of the roles that some clues fit."""


def role_names(module: Module, parameters: dict[int, Items]) -> dict[Owned, str]:
    """Returns a name for each variable and signal whose role is clear."""
    usages = find_usages(module, parameters)
    names: dict[Owned, str] = {}
    # A variable may be named after a static that it copies, so those that copy none come first.
    ordered = [item for item in usages.items() if not item[1].copies]
    ordered += [item for item in usages.items() if item[1].copies]
    for subject, usage in ordered:
        for source, place in usage.copies:
            if source in names:
                usage.clues |= clues_of("set from " + names[source], place)
        name = _first_role(subject[0], usage.clues, len(usage.functions) == 1)
        if name.endswith(_SCRIPT):
            name = name.replace(_SCRIPT, usage.functions[0].name.upper())
        if name:
            names[subject] = name
    return _told_apart(names, usages, module.decoder.engine_name)


def _first_role(owner: int, clues: int, has_one_script: bool) -> str:
    """Returns the name that the first fitting role gives, or nothing. A game's units repeat their clues."""
    fitting = _FITTING.get(clues)
    if fitting is None:
        roles = [(of, name) for of, name, needed, barred in _ROLES if clues & needed == needed and not clues & barred]
        fitting = remember(_FITTING, clues, roles)
    kind = "signal" if owner == SIGNAL else "static" if owner == STATIC else "local"
    for of, name in fitting:
        if of == kind and (has_one_script or not name.endswith(_SCRIPT)):
            return name
    return ""


def _told_apart(names: dict[Owned, str], usages: dict[Owned, Usage], engine: str) -> dict[Owned, str]:
    """Adds the weapon's number to names that several have. Those that are still alike after that keep no name."""
    if len(set(names.values())) == len(names):
        return names
    groups: dict[tuple[int, str], list[Owned]] = {}
    for subject, name in names.items():
        groups.setdefault((subject[0], name), []).append(subject)
    for (_, name), group in groups.items():
        if len(group) > 1:
            weapons = [_first_weapon(usages[subject], engine) for subject in group]
            counts: dict[int, int] = {}
            for weapon in weapons:
                counts[weapon] = counts.get(weapon, 0) + 1
            for subject, weapon in zip(group, weapons):
                if weapon and counts[weapon] == 1:
                    names[subject] = f"{name}_{weapon}"
                else:
                    del names[subject]
    return names


def _first_weapon(usage: Usage, engine: str) -> int:
    """Returns the lowest number of a weapon whose call-ins use something, or 0."""
    lowest = 0
    for function in usage.functions:
        number = _weapon_of(function.name, engine)
        if number and (number < lowest or not lowest):
            lowest = number
    return lowest


@lru_cache(1024)
def _weapon_of(script: str, engine: str) -> int:
    callin = ENGINE_CALLINS[engine].get(script)
    return callin.slot_of(script) if callin else 0
