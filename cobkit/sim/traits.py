"""This module says what a unit can be ordered to do. Its definition tells that, or else its script does."""

from __future__ import annotations

from math import asin, atan2, degrees, hypot

from cobkit.base.light_typing import NamedTuple
from cobkit.game.defs.fields import Table, flag, number, table, text
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.defs.weapons import Weapon
from cobkit.sim.callin_driver import CallInDriver

_USUAL_RELOAD = 1.5
_LONGEST_RELOAD = 600
_MOST_SHOTS = 16
"""A longer burst, or more projectiles in a shot, would show nothing new."""
_SHARED_SLOTS = (1, 2, 3)
_WADING_DEPTH = 100


class WeaponTraits(NamedTuple):
    """These are the facts about a weapon that decide how the engine aims and fires it."""

    slot: int
    is_known: bool = False
    """Without a definition, all the other fields are guesses."""
    reload_seconds: float = _USUAL_RELOAD
    burst: int = 1
    burst_seconds: float = 0.1
    projectiles: int = 1
    has_turret: bool = True
    """A weapon without one is always aimed straight ahead."""
    must_point: bool = True
    """Its shots fly straight at the target, so players see it if the barrel points elsewhere."""
    is_shield: bool = False
    is_dropped: bool = False
    is_optional: bool = False
    """It may be meant never to fire."""
    is_manual: bool = False
    """It gets a target only by an order of its own."""
    fires_while_aiming: bool = False
    aims_from_muzzle: bool = False
    """The engine looks for a free line of fire from the muzzle, before it aims."""
    categories: frozenset[str] = frozenset()
    """It attacks only units of these kinds, if there are any."""
    heading: int = 0
    pitch: int = 0
    """This and the heading give the middle of its arc, in degrees."""
    arc: float = 360
    reaim_ticks: int = 0
    """If this is not 0, the definition asks a gadget to aim it this often."""


class UnitTraits(NamedTuple):
    """These are the facts about a unit that decide which call-ins the engine makes."""

    is_known: bool
    """Without a definition, the unit does whatever its script has call-ins for."""
    weapons: tuple[WeaponTraits, ...]
    can_move: bool = True
    can_fly: bool = False
    hovers: bool = False
    can_switch: bool = True
    starts_on: bool = True
    is_builder: bool = False
    is_factory: bool = False
    has_build_list: bool = False
    is_transport: bool = False
    uses_wind: bool = True
    extracts: bool = False
    lives_in_water: bool = False
    can_enter_water: bool = True


def traits_of(definition: UnitDefinition | None, callins: CallInDriver) -> UnitTraits:
    """Returns the traits of a unit."""
    carries = bool(callins.names("load") or callins.names("unload") or callins.names("lift"))
    if definition is None:
        slots = callins.scripted_slots()
        weapons = tuple(WeaponTraits(slot, is_optional=slot > 1) for slot in _SHARED_SLOTS)
        return UnitTraits(
            is_known=False,
            weapons=weapons if slots == [0] else tuple(map(WeaponTraits, slots)),
            is_builder=bool(callins.names("build")),
            is_transport=carries,
        )
    fields = definition.fields
    is_transport = carries and max(number(fields, "transportcapacity"), number(fields, "transportmaxunits")) > 0
    in_water = number(fields, "minwaterdepth") > 0 or any(
        word in text(fields, "movementclass").lower() for word in ("boat", "ship", "sub")
    )
    return UnitTraits(
        is_known=True,
        weapons=tuple(_weapon_traits(weapon, fields) for weapon in definition.weapons),
        can_move=definition.can_move,
        can_fly=definition.can_fly,
        hovers=definition.can_fly and (flag(fields, "hoverattack") or definition.is_builder or is_transport),
        can_switch=flag(fields, "onoffable"),
        starts_on=flag(fields, "activatewhenbuilt"),
        is_builder=definition.is_builder,
        is_factory=definition.is_factory,
        has_build_list=bool(table(fields, "buildoptions")),
        is_transport=is_transport,
        uses_wind=number(fields, "windgenerator") > 0,
        extracts=number(fields, "extractsmetal") > 0,
        lives_in_water=in_water,
        can_enter_water=in_water
        or number(fields, "maxwaterdepth") >= _WADING_DEPTH
        or any(flag(fields, key) for key in ("amphibious", "canhover", "floater", "cansubmerge"))
        or "hover" in text(fields, "movementclass").lower(),
    )


def _weapon_traits(weapon: Weapon, unit: Table) -> WeaponTraits:
    if not weapon.is_known:
        return WeaponTraits(weapon.slot, is_optional=weapon.is_dummy, must_point=False)
    fields = weapon.fields
    right, up, ahead = weapon.main_direction
    has_turret = weapon.has_turret or weapon.is_vertical
    is_special = weapon.is_guided or weapon.is_vertical or weapon.is_dropped or weapon.is_dummy
    may_order = flag(unit, "canmanualfire") or flag(unit, "candgun")
    return WeaponTraits(
        slot=weapon.slot,
        is_known=True,
        reload_seconds=min(weapon.reload_seconds, _LONGEST_RELOAD) if weapon.reload_seconds > 0 else _USUAL_RELOAD,
        burst=max(1, min(weapon.burst, _MOST_SHOTS)),
        burst_seconds=min(weapon.burst_seconds, _LONGEST_RELOAD),
        projectiles=max(1, min(weapon.projectiles, _MOST_SHOTS)),
        has_turret=has_turret,
        must_point=has_turret and not is_special and weapon.kind not in ("torpedolauncher", "melee"),
        is_shield=weapon.is_shield,
        is_dropped=weapon.is_dropped,
        is_optional=weapon.is_dummy or weapon.is_dropped or weapon.is_shield,
        is_manual=(may_order and (flag(fields, "commandfire") or flag(fields, "manualfire")))
        or number(fields, "interceptor") > 0,
        fires_while_aiming=flag(fields, "allownonblockingaim"),
        aims_from_muzzle=weapon.kind in ("cannon", "missilelauncher", "starburstlauncher")
        and ("avoidground" not in fields or flag(fields, "avoidground")),
        categories=frozenset(text(weapon.mount, "onlytargetcategory").lower().split()),
        heading=round(degrees(atan2(-right, ahead))) if right or ahead else 0,
        pitch=round(degrees(asin(up / (hypot(right, up, ahead) or 1)))),
        arc=weapon.arc_degrees,
        reaim_ticks=_reaim_ticks(fields) or _reaim_ticks(unit),
    )


def _reaim_ticks(fields: Table) -> int:
    """Games name this custom parameter as they like, and a gadget passes it on to the engine."""
    custom = table(fields, "customparams")
    keys = [key for key in custom if str(key).lower().replace("_", "") in ("reaimtime", "continuousaimtime")]
    return int(min(max(number(custom, keys[0]), 0), _LONGEST_RELOAD)) if keys else 0
