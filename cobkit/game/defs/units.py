"""This module says what a unit's definition means for its script."""

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.base.light_typing import NamedTuple
from cobkit.game.defs.definitions import FEATURES, GameDefinitions
from cobkit.game.defs.fields import Table, flag, number, table, text
from cobkit.game.defs.places import KeyLocator
from cobkit.game.defs.weapons import Weapon

_WRECK_LEVELS = 16


class UnitDefinition(NamedTuple):
    """This is one unit of a game, tied to its files."""

    name: str
    places: KeyLocator
    """This finds places in the file that defines the unit."""
    script: str
    """This is the script as it is named, from the `scripts` folder."""
    script_path: str | None
    """This is the file that runs, or None if it is missing."""
    uses_lua_script: bool
    model: str
    model_path: str | None
    weapons: tuple[Weapon, ...]
    is_builder: bool
    """Factories are builders too."""
    is_factory: bool
    can_move: bool
    can_fly: bool
    corpse: str
    wrecks: tuple[str, ...]
    """These are the corpse, what is left of that, and so on, as far as the game defines them."""
    fields: Table
    undefined_weapons: tuple[tuple[int, str], ...] = ()
    """These are the slots and names of weapons that the game does not define."""
    is_deleted: bool = False
    """The engine's loader drops the unit, because it does not find the model under the name that is given."""

    @property
    def span(self) -> Span:
        """Returns where the unit's definition starts."""
        path = self.places.path
        return self.places.find(self.name if path.lower().endswith(".lua") else "unitinfo") or Span(path, 1)

    @property
    def is_feature(self) -> bool:
        """Tells whether the unit turns into its wreck as soon as it is built, as a wall does."""
        return flag(self.fields, "isfeature")

    @property
    def is_air_base(self) -> bool:
        """Tells whether aircraft can land on the unit."""
        return flag(self.fields, "isairbase")

    @property
    def own_weapon_names(self) -> list[str]:
        """Returns the names of the weapons that are defined within the unit."""
        return list(map(str, table(self.fields, "weapondefs")))

    @property
    def effect_count(self) -> int:
        """Returns how many effects of its own the unit has for `emit-sfx`."""
        effects = table(table(self.fields, "sfxtypes"), "explosiongenerators")
        return sum(isinstance(key, int) and bool(text(effects, key)) for key in effects)


def abilities(fields: Table) -> tuple[bool, bool, bool, bool]:
    """Tells whether a unit is a builder, is a factory, can move and can fly."""
    can_fly = flag(fields, "canfly")
    # Factories set `canmove`, so that they can be given a rally point.
    is_building = "bmcode" in fields and not flag(fields, "bmcode") and not text(fields, "movementclass")
    can_move = can_fly or (not is_building and (number(fields, "speed") > 0 or number(fields, "maxvelocity") > 0))
    is_builder = flag(fields, "builder") and number(fields, "workertime") > 0
    is_factory = is_builder and not can_move and bool(text(fields, "yardmap"))
    return is_builder, is_factory, can_move, can_fly


def wrecks_of(unit: str, fields: Table, definitions: GameDefinitions) -> dict[str, Table]:
    """Returns the definitions of a unit's wrecks by name, the least damaged first."""
    own = table(fields, "featuredefs")
    wrecks: dict[str, Table] = {}
    name = text(fields, "corpse").lower()
    while name and len(wrecks) < _WRECK_LEVELS:
        # A unit's own feature X is known to the game as UNIT_X, and the game's scripts may have renamed it already.
        short = name.removeprefix(unit + "_")
        if isinstance(own.get(short), dict):
            name, feature = short, definitions.get(FEATURES, f"{unit}_{short}") or own[short]
        else:
            feature = own[name] if isinstance(own.get(name), dict) else definitions.get(FEATURES, name)
        if feature is None or name in wrecks:
            break
        wrecks[name] = feature
        name = text(feature, "featuredead").lower()
    return wrecks
