"""This module says under which name, and with which arguments, Lua gets each call-in of COB."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.callins import CallIn
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.lua_callins import LUA_CALLINS
from cobkit.transpiler.lua_text import LuaNames
from cobkit.transpiler.scope import UnitScope

_BY_ADAPTER = ("setup", "wind", "rate", "extract", "speed_tier")
"""These stay plain functions. The include calls the first, and a call-in of `adapters_for` the others."""

_DERIVED = {
    "anglex": "round({z} * 500)",
    "anglez": "round({x} * 500)",
    "severity": "math.floor({recentDamage} / {maxHealth} * 100)",
    "corpsetype": "0",
    "height": "fromElmos(Spring.GetUnitHeight({passengerID}))",
    "unitid": "{passengerID}",
    "position": "packXZ({x}, {z})",
}


class BoundCallIn(NamedTuple):
    """This is a call-in as Lua has it."""

    name: str
    spec: CallIn

    @property
    def signature(self) -> tuple[str, ...]:
        """These are Lua's own arguments. It is empty if they are those of COB, without the answer."""
        return LUA_CALLINS[self.name].parameters if self.name in LUA_CALLINS else ()

    def derived(self, parameter: str, names: dict[str, str]) -> str:
        """Returns how a parameter of COB follows from the `signature`, whose arguments have these names."""
        return _DERIVED[parameter].format(**names)


def lua_callins(scripts: tuple[str, ...], engine: Engine) -> dict[int, BoundCallIn]:
    """Returns the call-ins that go into the table `script`, by the numbers of their scripts."""
    specs, bound = ENGINE_CALLINS[engine.name], engine.bound_scripts(scripts)
    present = {name: spec for name, spec in specs.items() if name in bound and spec.engines[engine.name] != "never"}
    replaced = {spec.replaces for spec in present.values()}
    numbered = {spec.role: spec.names[0] for spec in specs.values() if spec.weapons}
    found = {}
    # Of two spellings for one weapon, the later one in the spec runs.
    for name, spec in present.items():
        if spec.role not in _BY_ADAPTER and not spec.replaces and name not in replaced:
            lua_name = numbered[spec.role].format(n=spec.slot_of(name)) if spec.role in numbered else name
            found[lua_name] = bound[name], spec
    return {number: BoundCallIn(name, spec) for name, (number, spec) in found.items()}


def adapters_for(scope: UnitScope, direct: dict[int, BoundCallIn]) -> list[list[str]]:
    """Returns the lines of each call-in of Lua that stands for several of COB, or for one with other arguments."""
    specs, bound = ENGINE_CALLINS[scope.engine.name], scope.engine.bound_scripts(scope.unit.cob.script_names)
    present = [
        (scope.scripts[bound[name]], spec)
        for name, spec in specs.items()
        if name in bound and bound[name] not in direct and spec.engines[scope.engine.name] != "never"
    ]
    functions = {spec.role: name for name, spec in present if spec.role != "hit" or spec.replaces}
    free = LuaNames(scope.names)
    heading, strength, rate, x, z, weapon, damage = map(
        free.take, ("heading", "strength", "rate", "x", "z", "weaponDefID", "damage")
    )
    bodies: dict[str, list[str]] = {}

    def add(head: str, role: str, line: str) -> None:
        if role in functions:
            bodies.setdefault(head, []).append(line.format(functions[role]))

    wind, extraction = f"WindChanged({heading}, {strength})", f"ExtractionRateChanged({rate})"
    add(wind, "rate", f"RunThread({{}}, trunc({strength} * 3000))")
    add(wind, "wind", f"RunThread({{}}, fromRadians({heading}))")
    if scope.style.may_extract:
        add(extraction, "rate", f"RunThread({{}}, trunc({rate} * 500))")
        add(extraction, "extract", "if GetUnitValue(COB.ACTIVATION) ~= 0 then RunThread({}) end")
    hit = f"RunThread({{}}, round({z} * 500), round({x} * 500), {weapon}, trunc({damage} * 100))"
    add(f"HitByWeapon({x}, {z}, {weapon}, {damage})", "hit", f"return {damage} * {hit} / 100")
    if tiers := [f"if {rate} == {spec.tier} then {name}() end" for name, spec in present if spec.tier is not None]:
        bodies[f"MoveRate({rate})"] = tiers
    # The include gives the reload time after Create.
    if "setup" in functions and not any(callin.spec.role == "create" for callin in direct.values()):
        bodies["Create()"] = []
    return [[f"function script.{head}", *[f"\t{line}" for line in body], "end"] for head, body in bodies.items()]


def is_foreign_query(name: str, engine: Engine) -> bool:
    """Tells whether only other engines ask this question, so that nothing could read its answer."""
    is_query = any(name in specs and specs[name].answer for specs in ENGINE_CALLINS.values())
    return is_query and name not in ENGINE_CALLINS[engine.name]
