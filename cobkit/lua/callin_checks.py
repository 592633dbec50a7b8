"""This module checks the functions in a Lua script's table `script` against the engine and the unit's definition."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cobkit.base.diagnostics import ERROR, INFO, WARNING, did_you_mean
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.defs.weapons import Weapon
from cobkit.generated.lua_callins import LUA_CALLINS
from cobkit.lua import callins
from cobkit.lua.callins import WEAPON_CALLINS
from cobkit.vm.faults import Fault
from cobkit.vm.unit import UnitState

RULES = ("callin-name", "weapon-no-aim", "weapon-no-piece", "aim-without-weapon", "no-killed")

_DIGITS = "0123456789"


def check_callins(
    unit: UnitState, entries: dict[str, int], others: dict[str, int], code: str, definition: UnitDefinition | None
) -> None:
    """Reports call-ins that the engine will not find, and those that the unit needs.

    `entries` has the positions of the functions in the table `script`, and `others` those of the rest of `code`.
    """
    faults = [*_wrong_names(unit, entries), *_forgotten_prefixes(entries, others, code)]
    if definition is not None:
        faults += _lacks(unit, entries, definition)
    for fault in faults:
        unit.report_at(fault.severity, fault.rule, fault.message, fault.position)


def _wrong_names(unit: UnitState, entries: dict[str, int]) -> Iterator[Fault]:
    """Any other name is left alone, since a gadget may call it."""
    of_weapons = [name for name, callin in LUA_CALLINS.items() if callin.is_per_weapon]
    known = LUA_CALLINS.keys()
    in_lower_case = {name.lower(): name for name in known}
    for name, entry in entries.items():
        stem, callin = name.rstrip(_DIGITS), unit.callins.get(name)
        if name in known or (stem in of_weapons and callins.uses_numbered_weapons(entries)):
            continue
        if stem in of_weapons:
            advice = f"numbered call-ins count only if there is an AimWeapon1 and no AimWeapon; write {stem}(weapon)"
        elif callin is not None and callins.lua_name(name, callin):
            advice = f"in Lua it calls {callins.lua_name(name, callin)}"
        elif callin is not None and callin.engines[unit.engine.name] != "never":
            advice = "that is a call-in of COB alone"
        elif stem.lower() in in_lower_case and stem not in known:
            advice = did_you_mean(stem, known).removeprefix("; ")
        else:
            continue
        yield Fault(ERROR, "callin-name", f"the engine never calls script.{name}; {advice}", 0, entry)


def _forgotten_prefixes(entries: dict[str, int], others: dict[str, int], code: str) -> Iterator[Fault]:
    """A function that the script mentions again may be meant as a helper, and any other may be one for a gadget."""
    for name, entry in others.items():
        stem = name.rstrip(_DIGITS)
        is_callin = stem in LUA_CALLINS and (name == stem or LUA_CALLINS[stem].is_per_weapon)
        if is_callin and not {name, stem} & entries.keys() and len(re.findall(rf"\b{name}\b", code)) == 1:
            message = f"the engine never calls {name}, because it is not in the table 'script'; write script.{name}"
            yield Fault(WARNING, "callin-name", message, 0, entry)


def _lacks(unit: UnitState, entries: dict[str, int], definition: UnitDefinition) -> Iterator[Fault]:
    def has(weapon: Weapon, *roles: str) -> bool:
        return any(unit.callins[name].slot_of(name) == weapon.slot for role in roles for name in unit.named(role))

    fired = [weapon for weapon in definition.weapons if not weapon.is_shield and not weapon.is_dummy]
    if lacking := [weapon for weapon in fired if not weapon.is_dropped and not has(weapon, "aim")]:
        # A weapon that the script knows nothing of may be meant for show, or for a gadget.
        is_meant = any(weapon.is_known and has(weapon, "aim_from", "muzzle", "fire") for weapon in lacking)
        message = f"there is no script.AimWeapon for {_list(lacking, definition)}, so it never fires"
        yield Fault(ERROR if is_meant else WARNING, "weapon-no-aim", message, 0, 0)
    if lacking := [weapon for weapon in fired if not has(weapon, "aim_from", "muzzle")]:
        can_fire = any(weapon.is_dropped or has(weapon, "aim") for weapon in lacking)
        message = f"there is no script.QueryWeapon for {_list(lacking, definition)}, so it has no muzzle"
        yield Fault(ERROR if can_fire else INFO, "weapon-no-piece", message, 0, 0)
    slots = {weapon.slot for weapon in definition.weapons} | {slot for slot, _ in definition.undefined_weapons}
    for name, entry in entries.items():
        number = name.removeprefix(WEAPON_CALLINS["aim"])
        if number != name and number.isdecimal() and int(number) not in slots:
            message = f"'{definition.name}' has no weapon {number}, so this is never called"
            yield Fault(INFO, "aim-without-weapon", message, 0, entry)
    if definition.corpse and not definition.is_feature and not unit.named("killed"):
        message = f"'{definition.name}' has a corpse, but there is no script.Killed, so it leaves no wreck"
        yield Fault(WARNING, "no-killed", message, 0, 0)


def _list(weapons: list[Weapon], definition: UnitDefinition) -> str:
    return f"weapon {' or '.join(str(weapon.slot) for weapon in weapons)} of '{definition.name}'"
