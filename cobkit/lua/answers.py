"""This module answers what a Lua script asks about its unit and the world, from what a COB script's ports tell."""

from __future__ import annotations

from functools import cache
from math import cos, sin, tau

from cobkit.base.geometry import ORIGIN, Point, add, from_euler, rotate
from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Opcode, Port
from cobkit.game.defs.fields import Table, number, table, text
from cobkit.game.defs.units import UnitDefinition
from cobkit.generated import opcodes
from cobkit.generated.constants import ENGINE_PORTS, FLAGS
from cobkit.lua.commands import whole
from cobkit.vm.animation import ONE
from cobkit.vm.joints import AHEAD
from cobkit.vm.recording import effect_of
from cobkit.vm.smooth_motion import SmoothMotion
from cobkit.vm.unit import UnitState

DEFINITION_ID = 1

_OWN_EFFECTS = ("EMIT_SFX", "EXPLODE", "ATTACH_UNIT", "DROP_UNIT", "PLAY_SOUND")
"""callouts.lua has these. Any other effect in the spec is a function that is named after its opcode."""
_ABOUT_NO_PIECE = {"is busy": False, "is spinning": False, "origin": ORIGIN, "emitter": (*ORIGIN, *AHEAD)}
"""A file that is loaded to find its pieces has only a stand-in to ask about."""
_USUAL_HEALTH = 1000.0
_FIELDS = {
    "humanname": ("name",),
    "tooltip": ("description",),
    "health": ("health", "maxdamage"),
    "metalcost": ("metalcost", "buildcostmetal"),
    "energycost": ("energycost", "buildcostenergy"),
    "buildspeed": ("workertime",),
    "losradius": ("sightdistance",),
    "radarradius": ("radardistance",),
    "sonarradius": ("sonardistance",),
    "reload": ("reloadtime",),
    "salvosize": ("burst",),
}
"""These fields of a definition have other names in its file."""


@cache
def engine_facts(engine: str) -> dict[str, Any]:
    """Returns code that gives Lua's tables of ports and flags, and which of the newer functions the engine has."""
    ports = {port.name: port.number for port in ENGINE_PORTS[engine].values() if is_in_lua_table(port)}
    # All debris falls, so Lua has no bit for that.
    flags = {"FALL": 0} | {name: flag.value for flag in FLAGS for name in flag.lua}
    # Setting one of these starts no call-in, so a script need not wait for it.
    plain = {number: 1 for number, port in ENGINE_PORTS[engine].items() if not port.switches}
    return {
        "constants": f"return {_lua_table(ports)}, {_lua_table(flags)}, {_lua_table(plain)}",
        "has_scaling": engine in opcodes.SCALE.engines,
        "effects": [
            [opcode.name.title().replace("_", ""), opcode.name, "piece" in opcode.inline, len(opcode.pops)]
            for opcode in opcodes.OPCODES.values()
            if effect_of(opcode) and opcode.name not in _OWN_EFFECTS and _runs(opcode, engine)
        ],
    }


def _lua_table(numbers: dict[Any, int]) -> str:
    return "{" + ", ".join([f"[{key!r}] = {value}" for key, value in numbers.items()]) + "}"


def is_in_lua_table(port: Port) -> bool:
    """Tells whether Lua's table COB has a port."""
    return bool(port.name) and not port.per_thread and not port.is_unnamed_in_lua


def _runs(opcode: Opcode, engine: str) -> bool:
    return engine in opcode.engines and opcode.engines[engine].status == "runs"


class UnitAnswers:
    """This answers the questions that surroundings.lua and callouts.lua ask, and that change nothing."""

    def __init__(self, unit: UnitState, definition: UnitDefinition | None) -> None:
        self._unit = unit
        self._definition = definition
        self._fields = definition.fields if definition else {}
        self._weapons = {weapon.slot: weapon for weapon in definition.weapons} if definition else {}
        self.most_health = number(self._fields, "health") or number(self._fields, "maxdamage") or _USUAL_HEALTH

    def answer(self, question: str, a: Any, b: Any, c: Any) -> Any:
        """Returns the answer to a question. A tuple is several values."""
        unit, world, read = self._unit, self._unit.world, self._unit.ports.read
        if question in _ABOUT_NO_PIECE and not unit.pieces.names:
            return _ABOUT_NO_PIECE[question]
        match question:
            case "is busy":
                return unit.motion.is_busy(a)
            case "is spinning":
                return unit.motion.is_spinning(a)
            case "pose" if isinstance(unit.motion, SmoothMotion):
                return unit.motion.engine_values(a, b)
            case "origin":
                return unit.pieces.position(a, self._charged_pose())
            case "emitter":
                point, direction = unit.pieces.emitter(a, self._charged_pose())
                if b:
                    point, direction = add(self._turned(point), world.positions[world.own_id]), self._turned(direction)
                return (*point, *direction)
            case "random":
                return unit.rng.between(whole(a), whole(b))
            case "fraction":
                return unit.rng.below(1 << 24) / (1 << 24)
            case "exists":
                return world.exists(whole(a))
            case "position":
                x, y, z = world.unit_position(whole(a))
                middle = (x, y + world.unit_height(whole(a)) / ONE / 2, z)
                return (x, y, z, *middle * (bool(b) + bool(c)))
            case "heading":
                return world.unit_heading(whole(a))
            case "height":
                return world.unit_height(whole(a)) / ONE
            case "rotation":
                return 0, -world.heading * tau / ONE, 0
            case "direction":
                return self._ahead(1.0)
            case "velocity":
                return (*self._ahead(read("CURRENT_SPEED") / ONE), read("CURRENT_SPEED") / ONE)
            case "health":
                built = 1 - read("BUILD_PERCENT_LEFT") / 100
                return self.most_health * read("HEALTH") / 100, self.most_health, 0, 0, built
            case "is stunned":
                return read("BUILD_PERCENT_LEFT") > 0, False, read("BUILD_PERCENT_LEFT") > 0
            case "experience":
                return read("VETERAN_LEVEL") / 100
            case "is active":
                return bool(read("ACTIVATION"))
            case "cargo":
                return list(world.cargo)
            case "ground":
                return world.ground
            case "longest reload":
                return 1000 * max(map(self._reload_seconds, self._weapons), default=0)
            case "definition":
                return self._of_unit(b.lower())
            case "mount" if a in self._weapons:
                x, y, z = self._weapons[a].main_direction
                return {"weaponDef": a, "mainDirX": x, "mainDirY": y, "mainDirZ": z}.get(b)
            case "weapon" if a in self._weapons:
                return self._reload_seconds(a) if b == "reload" else _field(self._weapons[a].fields, b.lower())
        return None

    def _charged_pose(self) -> list[float]:
        self._unit.charge_heavy(self._unit.pieces.depth)
        return self._unit.motion.values

    def _turned(self, point: Point) -> Point:
        return rotate(point, from_euler(0.0, self._unit.world.heading * tau / ONE, 0.0))

    def _ahead(self, length: float) -> Point:
        angle = self._unit.world.heading * tau / ONE
        return sin(angle) * length, 0.0, cos(angle) * length

    def _reload_seconds(self, slot: int) -> float:
        rate = self._unit.semantics.tick_rate
        return max(1, whole(self._weapons[slot].reload_seconds * rate + 0.001)) / rate

    def _of_unit(self, key: str) -> Any:
        definition = self._definition
        if definition is None:
            return {"id": DEFINITION_ID, "customparams": {}}.get(key)
        derived = {
            "id": DEFINITION_ID,
            "name": definition.name,
            "canfly": definition.can_fly,
            "canmove": definition.can_move,
            "isbuilder": definition.is_builder,
            "isfactory": definition.is_factory,
            "speed": number(self._fields, "speed") or number(self._fields, "maxvelocity") * 30,
        }
        return derived[key] if key in derived else _field(self._fields, key)


def _field(fields: Table, key: str) -> Any:
    """The engine has a default for each field, and cobkit knows only those that the game states."""
    if key == "customparams":
        custom = table(fields, key)
        return {name: str(int(v)) if isinstance(v, bool) else text(custom, name) for name, v in custom.items()}
    name = next((name for name in _FIELDS.get(key, (key,)) if name in fields), "")
    if isinstance(fields.get(name), str):
        # An .fbi file has its numbers as text.
        return number(fields, name) if number(fields, name, 1) == number(fields, name) else fields[name]
    return None if isinstance(fields.get(name), dict) else fields.get(name)
