"""What a unit's definition means for its script."""

from __future__ import annotations

from typing import Any, NamedTuple

from cobkit.base.diagnostics import Span
from cobkit.base.spec_types.games import GameLayout
from cobkit.game.defs.loading import RawDefinitions
from cobkit.game.defs.tdf import Table

_NO_WEAPON = "noweapon"
_WRECK_LEVELS = 16
# What an old definition with no `weapontype` is, by the first of these flags that it sets.
_KIND_BY_FLAG = {
    "dropped": "aircraftbomb",
    "vlaunch": "starburstlauncher",
    "beamlaser": "beamlaser",
    "isshield": "shield",
    "waterweapon": "torpedolauncher",
}


class Weapon(NamedTuple):
    slot: int
    """From 1, as in `AimWeapon1`."""
    name: str
    is_known: bool
    """Its own definition was found. If not, the flags below say nothing."""
    is_shield: bool
    is_dropped: bool
    """A bomb, or an aircraft's torpedo. It fires without being aimed."""
    is_dummy: bool
    """It is not meant to be fired by the script: it does no damage, or says so in its name."""
    fields: Table


class UnitDefinition(NamedTuple):
    name: str
    span: Span
    script: str
    """As named, from the `scripts` folder."""
    script_path: str | None
    """The file that runs; None if it is missing."""
    uses_lua_script: bool
    model: str
    model_path: str | None
    weapons: tuple[Weapon, ...]
    is_builder: bool
    """Factories too."""
    is_factory: bool
    can_move: bool
    can_fly: bool
    corpse: str
    wrecks: tuple[str, ...]
    """The corpse, what is left of that, and so on, as far as the game defines them."""
    fields: Table


def text(fields: Table, key: Any) -> str:
    value = fields.get(key)
    return str(value).strip() if type(value) in (str, int, float) else ""


def number(fields: Table, key: str) -> float:
    try:
        return float(fields[key])
    except (KeyError, TypeError, ValueError):
        return 0


def flag(fields: Table, key: str) -> bool:
    return text(fields, key).lower() == "true" or bool(number(fields, key))


def table(fields: Table, key: Any) -> Table:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def abilities(fields: Table) -> dict[str, bool]:
    """The flags of a UnitDefinition."""
    can_fly = flag(fields, "canfly")
    # Factories set `canmove`, so that they can be given a rally point.
    is_building = "bmcode" in fields and not flag(fields, "bmcode") and not text(fields, "movementclass")
    can_move = can_fly or (not is_building and (number(fields, "speed") > 0 or number(fields, "maxvelocity") > 0))
    is_builder = flag(fields, "builder") and number(fields, "workertime") > 0
    is_factory = is_builder and not can_move and bool(text(fields, "yardmap"))
    return {"is_builder": is_builder, "is_factory": is_factory, "can_move": can_move, "can_fly": can_fly}


def weapons_of(unit: str, fields: Table, definitions: RawDefinitions, layout: GameLayout) -> tuple[Weapon, ...]:
    slots = table(fields, "weapons")
    weapons = []
    for slot in range(1, layout.weapon_slots + 1):
        mount = table(slots, slot)
        name = (text(mount, "def") or text(mount, "name") or text(slots, slot)).lower()
        if not name and slot > layout.weapon_gaps > 0:
            break
        if name and name != _NO_WEAPON:
            name, own = _resolve(unit, name, table(fields, "weapondefs"), definitions.weapons)
            weapons.append(_weapon(slot, name, own, flag(fields, "canfly")))
    return tuple(weapons)


def wrecks_of(unit: str, fields: Table, definitions: RawDefinitions) -> tuple[str, ...]:
    wrecks: list[str] = []
    name = text(fields, "corpse").lower()
    while name and len(wrecks) < _WRECK_LEVELS:
        name, feature = _resolve(unit, name, table(fields, "featuredefs"), definitions.features)
        if feature is None or name in wrecks:
            break
        wrecks.append(name)
        name = text(feature, "featuredead").lower()
    return tuple(wrecks)


def _resolve(unit: str, name: str, own: Table, shared: Table) -> tuple[str, Table | None]:
    """A unit's own definition X is known to the game as UNIT_X, and a game's scripts may have renamed it already."""
    short = name.removeprefix(unit + "_")
    if isinstance(own.get(short), dict):
        return short, shared.get(f"{unit}_{short}", own[short])
    return name, own[name] if isinstance(own.get(name), dict) else shared.get(name)


def _weapon(slot: int, name: str, fields: Table | None, can_fly: bool) -> Weapon:
    known = fields or {}
    implied = next((kind for key, kind in _KIND_BY_FLAG.items() if flag(known, key)), "")
    kind = text(known, "weapontype").lower() or implied
    is_shield = kind == "shield"
    is_dropped = kind == "aircraftbomb" or (kind == "torpedolauncher" and can_fly and not flag(known, "submissile"))
    damages = table(known, "damage")
    is_harmless = bool(damages) and not is_shield and not any(number(damages, key) for key in damages)
    is_dummy = is_harmless or any(word in name for word in ("bogus", "dummy", "fake"))
    return Weapon(slot, name, fields is not None, is_shield, is_dropped, is_dummy, known)
