"""This module turns the call-ins of COB, which the simulator makes, into those that the engine makes of Lua.

So one life and one scenario serve a unit in both languages.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import tau
from typing import NamedTuple

from cobkit.base.spec_types.callins import CallIn
from cobkit.game.defs.fields import number
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.defs.weapons import Weapon
from cobkit.generated.formulas import single
from cobkit.generated.lua_callins import LUA_CALLINS
from cobkit.vm.animation import ONE, signed_angle
from cobkit.vm.world import OTHER_ID, World

WIND, EXTRACTION, SHIELD = "WindChanged", "ExtractionRateChanged", "AimShield"

_BY_ROLE = {role: callin for callin in LUA_CALLINS.values() for role in callin.roles}
WEAPON_CALLINS = {role: callin.name for role, callin in _BY_ROLE.items() if callin.is_per_weapon}
"""These go by role."""
THREADS = frozenset(name for name, callin in LUA_CALLINS.items() if callin.is_thread)

_DIRECTION = 500
_WIND_SPEED = 3000
_EXTRACTION_RATE = 500
_DAMAGE = 100

Argument = float | bool | None


class Binding(NamedTuple):
    """A binding says which Lua function serves a call-in."""

    callin: str
    """This is its name in Lua, without a weapon's number."""
    function: str
    """This is the key in the table `script`."""
    first: tuple[int, ...] = ()
    """These arguments come before the others."""


def bind(
    callins: dict[str, CallIn], functions: Collection[str], definition: UnitDefinition | None, slots: Collection[int]
) -> dict[str, Binding]:
    """Returns a binding for each call-in of COB that the functions in the table `script` can serve.

    Without a definition, a function that takes the number of a weapon serves `slots`.
    """
    bindings = {}
    weapons = {weapon.slot: weapon for weapon in definition.weapons} if definition else None
    for name, callin in callins.items():
        if callin.role in WEAPON_CALLINS:
            binding = _weapon_binding(callin.role, callin.slot_of(name), functions, weapons, slots)
        elif callin.role == "rate":
            is_extractor = extracts(definition) if definition else WIND not in functions
            binding = Binding(EXTRACTION, EXTRACTION) if is_extractor else Binding(WIND, WIND)
        else:
            same = lua_name(name, callin)
            binding = Binding(same, same, () if callin.tier is None else (callin.tier,))
        if binding and binding.callin and binding.function in functions:
            bindings[name] = binding
    return bindings


def extracts(definition: UnitDefinition) -> bool:
    """Tells whether a unit extracts metal."""
    return number(definition.fields, "extractsmetal") > 0


def lua_name(name: str, callin: CallIn) -> str:
    """Returns what a call-in of COB is called in Lua, or an empty name if Lua has none like it."""
    found = _BY_ROLE.get(callin.role) or LUA_CALLINS.get(name)
    return found.name if found else ""


def uses_numbered_weapons(functions: Collection[str]) -> bool:
    """Tells whether the framework looks for call-ins such as `QueryWeapon2`."""
    return any(name not in functions and f"{name}1" in functions for name in (WEAPON_CALLINS["aim"], SHIELD))


def _weapon_binding(
    role: str, slot: int, functions: Collection[str], weapons: dict[int, Weapon] | None, slots: Collection[int]
) -> Binding | None:
    if weapons is not None and slot not in weapons:
        return None
    name = SHIELD if role == "aim" and weapons and weapons[slot].is_shield else WEAPON_CALLINS[role]
    if uses_numbered_weapons(functions) and any(key.rstrip("0123456789") == name != key for key in functions):
        return Binding(name, f"{name}{slot}")
    return Binding(name, name, (slot,)) if weapons or slot in slots else None


def lua_arguments(callin: CallIn, values: Sequence[int], world: World, health: float) -> list[Argument]:
    """Returns what Lua gets where COB gets `values`. `health` is the most that the unit can have."""
    given = dict(zip([name for name, _ in callin.parameters], values))
    role = callin.role
    if role in ("hit", "rock"):
        direction: list[Argument] = [given.get("anglez", 0) / _DIRECTION, given.get("anglex", 0) / _DIRECTION]
        return direction + ([given.get("weapon_id", 1), _damage(given)] if role == "hit" else [])
    if role == "killed":
        return [given.get("severity", 0) * health / 100, health]
    if role == "aim" or (role == "build" and values):
        return [radians(given.get("heading", 0)), radians(given.get("pitch", 0))]
    if role == "block_shot":
        return [given.get("target") or None, bool(given.get("user_order"))]
    if role == "target_weight":
        return [given.get("target") or None]
    if role == "lift":
        return [OTHER_ID]
    if role == "unload":
        x, z = world.unpack(given.get("position", 0))
        return [given.get("unitid", 0), x, world.ground, z]
    if role == "rate":
        return [given.get("rate", 0) / _EXTRACTION_RATE]
    return [given.get(name, 0) for name, _ in callin.parameters] if role in ("move", "terrain", "load") else []


def wind_arguments(heading: int, rate: int) -> list[Argument]:
    """Returns what WindChanged gets where COB gets SetDirection and SetSpeed."""
    return [radians(heading), rate / _WIND_SPEED]


def wanted_type(callin: CallIn) -> str:
    """Returns the Lua type that the engine demands as the result of a call-in, if it demands one."""
    if callin.role == "block_shot":
        return "boolean"
    return "number" if callin.answer else ""


def cob_result(callin: CallIn, values: Sequence[int], kind: str, value: float) -> float:
    """Returns a Lua result in the terms of COB. `kind` is its Lua type."""
    if callin.result == "ready":
        return kind != "nil" and (kind != "boolean" or value != 0)
    if callin.result == "piece":
        return value - 1 if kind == "number" else -1
    if callin.result == "weight":
        return value * ONE if kind == "number" else ONE
    if callin.result == "percent":
        damage = _damage(dict(zip([name for name, _ in callin.parameters], values)))
        return round(100 * value / damage) if kind == "number" and damage and abs(value) < 1e9 else 100
    return -1 if callin.result == "wreck_level" and kind != "number" else value


def radians(angle: int) -> float:
    """Returns an angle of COB as the engine passes it to Lua."""
    return single(signed_angle(angle) * tau / ONE)


def _damage(given: dict[str, int]) -> float:
    return given.get("damage", 50 * _DAMAGE) / _DAMAGE
