"""This module finds the weapons of a unit, and numbers them as its engine does."""

from __future__ import annotations

from cobkit.base.diagnostics import closest
from cobkit.base.geometry import Point, normalized
from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types.games import GameLayout
from cobkit.game.defs.definitions import UNITS, WEAPONS, GameDefinitions
from cobkit.game.defs.fields import Table, flag, number, table, text, vector

_NO_WEAPON = "noweapon"
_DUMMY_WORDS = ("bogus", "dummy", "fake")
# An old definition with no `weapontype` is of the kind of the first of these flags that it sets.
_KIND_BY_FLAG = {
    "dropped": "aircraftbomb",
    "vlaunch": "starburstlauncher",
    "beamlaser": "beamlaser",
    "isshield": "shield",
    "waterweapon": "torpedolauncher",
}


class Weapon(NamedTuple):
    """This is one weapon of a unit. Where its definition is silent, the properties give Spring's defaults."""

    slot: int
    """This counts from 1, as in `AimWeapon1`."""
    name: str
    is_known: bool
    """Its own definition was found. If not, only `slot`, `name` and `mount` say anything."""
    is_shield: bool
    is_dropped: bool
    """It is a bomb or an aircraft's torpedo, and fires without being aimed."""
    is_dummy: bool
    """It is not meant to be fired by the script: it does no damage, or says so in its name."""
    fields: Table
    mount: Table = {}  # noqa: RUF012
    """This is the unit's entry for the slot."""
    kind: str = ""
    """This is the `weapontype` in lower case, as stated or as older fields imply it."""
    listed_slot: int = 0
    """This is the slot in the definition. It is higher than `slot` where the engine closes a gap."""

    @property
    def burst(self) -> int:
        """Returns the number of shots after each reload."""
        return max(1, int(number(self.fields, "burst")))

    @property
    def burst_seconds(self) -> float:
        """Returns the time between the shots of a burst."""
        return number(self.fields, "burstrate", 0.1)

    @property
    def projectiles(self) -> int:
        """Returns the number of projectiles in each shot."""
        return max(1, int(number(self.fields, "projectiles")))

    @property
    def reload_seconds(self) -> float:
        """Returns the time from one burst to the next."""
        return number(self.fields, "reloadtime", 1)

    @property
    def range(self) -> float:
        """Returns the greatest distance to a target."""
        return number(self.fields, "range", 10)

    @property
    def has_turret(self) -> bool:
        """Tells whether the weapon turns to its target. If not, the whole unit does."""
        return flag(self.fields, "turret")

    @property
    def is_guided(self) -> bool:
        """Tells whether the projectile steers towards its target."""
        return flag(self.fields, "tracks") or flag(self.fields, "guidance")

    @property
    def is_vertical(self) -> bool:
        """Tells whether the projectile starts straight up."""
        return self.kind == "starburstlauncher"

    @property
    def tolerance(self) -> float | None:
        """Returns how far off the aim may be, in 65536ths of a turn, if the definition says."""
        return number(self.fields, "tolerance") if "tolerance" in self.fields else None

    @property
    def main_direction(self) -> Point:
        """Returns the middle of the arc that the weapon can reach, as the definition has it."""
        return normalized(vector(self.mount, "maindir") or (0.0, 0.0, 1.0))

    @property
    def arc_degrees(self) -> float:
        """Returns the full width of that arc."""
        return number(self.mount, "maxangledif", 360)


class Armament(NamedTuple):
    """These are a unit's weapons, and its slots that name a weapon which is defined nowhere."""

    weapons: tuple[Weapon, ...]
    undefined: tuple[tuple[int, str], ...]


def find_weapons(
    unit: str, fields: Table, definitions: GameDefinitions, layout: GameLayout, is_whole: bool
) -> Armament:
    """Returns a unit's weapons. Only if the game `is_whole` is a name without a definition an empty slot."""
    slots, own = table(fields, "weapons"), table(fields, "weapondefs")
    is_whole = is_whole and bool(own or definitions.packed[WEAPONS] or definitions.listed_weapons.get(unit))
    closes_gaps = is_whole and layout.closes_weapon_gaps and _NO_WEAPON not in definitions.packed[WEAPONS]
    weapons: list[Weapon] = []
    undefined = []
    as_listed = definitions.listed_weapons.get(unit, {})
    last = max([slot for slot in (*slots, *as_listed) if isinstance(slot, int)], default=0)
    for listed in range(1, min(last, layout.weapon_slots) + 1):
        mount = table(slots, listed)
        stated = (text(mount, "name") or text(slots, listed)).lower()
        local = (text(mount, "def") or as_listed.get(listed, "")).lower()
        name, known = _definition(unit, text(mount, "def").lower(), stated, own, definitions)
        name = name or local
        is_empty = not name or (known is None and is_whole)
        if is_empty and name and name != _NO_WEAPON:
            undefined.append((listed, name))
        if is_empty and listed > layout.weapon_gaps > 0:
            break
        if not is_empty and name != _NO_WEAPON:
            slot = len(weapons) + 1 if closes_gaps else listed
            weapons.append(_weapon(slot, name, known, flag(fields, "canfly"), mount, listed))
    return Armament(tuple(weapons), tuple(undefined))


def misspelt_weapons(weapons: tuple[Weapon, ...], definitions: GameDefinitions) -> tuple[tuple[int, str], ...]:
    """Returns the slots and names of unknown weapons that are spelt nearly like a weapon which no unit uses.

    In an add-on, any other unknown weapon may be one of the base game's.
    """
    found = []
    for weapon in weapons:
        close = None if weapon.is_known else closest(weapon.name, definitions.packed[WEAPONS], 0.85)
        if close is not None and not _is_used(close, definitions):
            found.append((weapon.listed_slot, weapon.name))
    return tuple(found)


def _definition(
    unit: str, local: str, stated: str, own: Table, definitions: GameDefinitions
) -> tuple[str, Table | None]:
    """A unit's own weapon X is known to the game as UNIT_X, and the game's scripts may have renamed it already."""
    for short in (local, stated.removeprefix(unit + "_")):
        shared = definitions.get(WEAPONS, f"{unit}_{short}") if short in own or short == local != "" else None
        if shared is not None or isinstance(own.get(short), dict):
            return short, own[short] if shared is None else shared
    return stated or local, definitions.get(WEAPONS, stated)


def _is_used(weapon: str, definitions: GameDefinitions) -> bool:
    """Any field may name a weapon, such as the one for a unit's explosion."""
    wanted = weapon.encode("utf-8", "surrogatepass")
    candidates = [name for name, packed in definitions.packed[UNITS].items() if wanted in packed.lower()]
    units = [definitions.get(UNITS, name) or {} for name in candidates]
    return any(text(fields, key).lower() == weapon for fields in units for key in fields)


def _weapon(slot: int, name: str, fields: Table | None, can_fly: bool, mount: Table, listed_slot: int) -> Weapon:
    known = fields or {}
    kind = "" if fields is None else text(known, "weapontype").lower() or _implied_kind(name, known)
    is_shield = kind == "shield"
    is_dropped = kind == "aircraftbomb" or (kind == "torpedolauncher" and can_fly and not flag(known, "submissile"))
    damages = table(known, "damage")
    is_harmless = bool(damages) and not is_shield and not any(number(damages, key) for key in damages)
    is_dummy = is_harmless or any(word in name for word in _DUMMY_WORDS)
    return Weapon(slot, name, fields is not None, is_shield, is_dropped, is_dummy, known, mount, kind, listed_slot)


def _implied_kind(name: str, fields: Table) -> str:
    for key, kind in _KIND_BY_FLAG.items():
        if flag(fields, key):
            return kind
    if "disintegrator" in name:
        return "dgun"
    if not flag(fields, "lineofsight"):
        return "cannon"
    look = number(fields, "rendertype")
    if look == 7:
        return "lightningcannon"
    if "laser" in text(fields, "model").lower() or flag(fields, "beamweapon"):
        return "lasercannon"
    if flag(fields, "smoketrail"):
        return "missilelauncher"
    if look == 4 and number(fields, "color") == 2:
        return "emgcannon"
    return "flame" if look == 5 else "cannon"
