"""This module has the result of loading a game's definitions. It is made of plain values, so it can be cached."""

from __future__ import annotations

import marshal

from cobkit.base.light_typing import TYPE_CHECKING, Literal, NamedTuple
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.paths import stem_of
from cobkit.game.defs.fields import Table, text

# These are the names of the three tables in Lua.
UNITS = "UnitDefs"
FEATURES = "FeatureDefs"
WEAPONS = "WeaponDefs"

if TYPE_CHECKING:
    Loss = Literal["lua", "rewrite", "unit", "weapon", "feature", "nothing known", "encoding"]
    """A failure costs all that is written in Lua, a script that may rewrite every unit, a file's entries, or less.

    A file in a wrong encoding is lost only to the engine, and its reason is the name of that encoding.
    """


class LoadFailure(NamedTuple):
    """This says why a file of definitions could not be read."""

    name: str
    """This is the file's name in the game. It is empty where the game as a whole failed."""
    place: tuple[int, int, int, str]
    """These are the fields of a span, after its path."""
    reason: str
    loss: Loss


class GameDefinitions(NamedTuple):
    """These are a game's definitions. Each stays packed until it is asked for, since most runs need only a few."""

    packed: dict[str, dict[str, bytes]]
    origins: dict[str, dict[str, str]]
    """Like `packed`, this goes by kind and then by name. It gives the name of the file that has the definition."""
    users: dict[str, list[str]]
    """By the stem of a script's name, these are the units that may run it."""
    listed_weapons: dict[str, dict[int, str]]
    """By unit and slot, this is the `def` that a unit named before the game's scripts resolved or dropped it."""
    helpers: list[str]
    """These are the files that Lua read, apart from the definitions themselves."""
    failures: list[LoadFailure]

    def get(self, kind: str, name: str) -> Table | None:
        """Returns the fields of a unit, feature or weapon."""
        data = self.packed[kind].get(name)
        fields: Table | None = None if data is None else marshal.loads(data)
        return fields

    def lacks(self, *losses: Loss) -> bool:
        """Tells whether some failure had one of these costs."""
        return any(failure.loss in losses for failure in self.failures)


def script_names(unit: str, fields: Table, layout: GameLayout) -> list[str]:
    """Returns the names, from the `scripts` folder, under which the engine looks for a unit's script, in order."""
    named = text(fields, "script") if layout.runs_lua else ""
    stems = [unit if key == "unitname" else text(fields, key) for key in layout.script_keys]
    return [named] if named else [f"{stem}.cob" for stem in stems]


def index_users(units: dict[str, Table], layout: GameLayout) -> dict[str, list[str]]:
    """Returns the `users` of these units."""
    users: dict[str, list[str]] = {}
    for name, fields in sorted(units.items()):
        for stem in dict.fromkeys(map(stem_of, script_names(name, fields, layout))):
            users.setdefault(stem, []).append(name)
    return users
