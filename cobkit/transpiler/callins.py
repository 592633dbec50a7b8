"""This module says under which name, and with which arguments, Lua gets each call-in of COB."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.callins import CallIn
from cobkit.generated.callins import ENGINE_CALLINS

_BY_INCLUDE = ("setup", "wind", "rate", "extract", "speed_tier")
"""Lua has no call-in of their own for these roles. The include calls the plain functions of the same names."""

_SIGNATURES = {
    "rock": ("x", "z"),
    "hit": ("x", "z"),
    "killed": ("recentDamage", "maxHealth"),
    "lift": ("passengerID",),
    "unload": ("passengerID", "x", "y", "z"),
}
"""For these roles Lua gets other arguments than COB."""

_DERIVED = {
    "anglex": "cob.round({z} * 500)",
    "anglez": "cob.round({x} * 500)",
    "severity": "math.floor({recentDamage} / {maxHealth} * 100)",
    "corpsetype": "0",
    "height": "cob.fromElmos(Spring.GetUnitHeight({passengerID}))",
    "unitid": "{passengerID}",
    "position": "cob.pack({x}, {z})",
}


class LuaCallIn(NamedTuple):
    """This is a call-in as Lua has it."""

    name: str
    spec: CallIn

    @property
    def signature(self) -> tuple[str, ...]:
        """These are Lua's own arguments. It is empty if they are those of COB, without the answer."""
        return _SIGNATURES.get(self.spec.role, ())

    def derived(self, parameter: str, names: dict[str, str]) -> str:
        """Returns how a parameter of COB follows from the `signature`, whose arguments have these names."""
        return _DERIVED[parameter].format(**names)


def lua_callins(scripts: tuple[str, ...], engine: Engine) -> dict[int, LuaCallIn]:
    """Returns the call-ins that go into the table `script`, by the numbers of their scripts."""
    specs, bound = ENGINE_CALLINS[engine.name], engine.bound_scripts(scripts)
    present = {name: spec for name, spec in specs.items() if name in bound and spec.engines[engine.name] != "never"}
    replaced = {spec.replaces for spec in present.values()}
    numbered = {spec.role: spec.names[0] for spec in specs.values() if spec.weapons}
    found = {}
    # Of two spellings for one weapon, the later one in the spec runs.
    for name, spec in present.items():
        if spec.role not in _BY_INCLUDE and not spec.replaces and name not in replaced:
            lua_name = numbered[spec.role].format(n=spec.slot_of(name)) if spec.role in numbered else name
            found[lua_name] = bound[name], spec
    return {number: LuaCallIn(name, spec) for name, (number, spec) in found.items()}


def is_foreign_query(name: str, engine: Engine) -> bool:
    """Tells whether only other engines ask this question, so that nothing could read its answer."""
    is_query = any(name in specs and specs[name].answer for specs in ENGINE_CALLINS.values())
    return is_query and name not in ENGINE_CALLINS[engine.name]
