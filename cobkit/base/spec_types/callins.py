"""This module has the types of the facts in `spec/callins.yaml` and `spec/lua_callins.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Items


class CallIn(NamedTuple):
    """A script that an engine runs by name. `spec/schema/callins.yaml` explains the fields."""

    names: tuple[str, ...]
    engines: dict[str, str]
    doc: str
    weapons: int = 0
    role: str = ""
    tier: int | None = None
    parameters: Items = ()
    answer: str = ""
    result: str = ""
    result_means: str = ""
    sound_results: tuple[int, ...] = ()
    presets: dict[str, int] | None = None
    replaces: str = ""

    def answer_index(self) -> int | None:
        """Returns the number of the parameter that the engine reads back, if it reads one."""
        for index, (name, _) in enumerate(self.parameters):
            if name == self.answer:
                return index
        return None

    def preset(self, index: int, engine: str) -> int:
        """Returns what a parameter of a query holds when the engine has nothing to pass in it."""
        name, kind = self.parameters[index]
        return (self.presets or {}).get(engine, 0) if name == self.answer or kind == "piece" else 0

    def spellings(self) -> tuple[str, ...]:
        """Returns its script names, in the order of the weapons that they serve."""
        return tuple(self.names[0].format(n=n + 1) for n in range(self.weapons)) or self.names

    def slot_of(self, name: str) -> int:
        """Returns the weapon that one of its names serves, counting from 1. It is 0 if the name tells none."""
        if self.weapons:
            return int(name.removeprefix(self.names[0].removesuffix("{n}")))
        return self.names.index(name) + 1 if len(self.names) > 1 else 0


class LuaCallIn(NamedTuple):
    """A function that Spring calls in a Lua unit script. `spec/schema/lua_callins.yaml` explains the fields."""

    name: str
    roles: tuple[str, ...] = ()
    is_per_weapon: bool = False
    is_thread: bool = False
    parameters: tuple[str, ...] = ()
