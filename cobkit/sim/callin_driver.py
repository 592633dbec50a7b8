"""This module runs call-ins by their role, with the arguments that an engine would pass."""

# native: sim

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from cobkit.base.spec_types.callins import CallIn
from cobkit.vm.animation import ONE, signed_angle
from cobkit.vm.threads import Call, Thread
from cobkit.vm.unit import UnitState
from cobkit.vm.world import OTHER_ID, UNIT_HEIGHT

WEAPON_ROLES: Final = ("aim", "aim_by_port", "fire", "shot", "burst_end", "target_lost")

# These go by the name of the parameter. Any other parameter gets its preset, or 0.
_TYPICAL: Final = {
    "anglex": -400,
    "anglez": 300,
    "attacker": OTHER_ID,
    "damage": 5000,
    "damagetype": 3,
    "heading": 10000,
    "height": UNIT_HEIGHT,
    "rate": 45000,
    "severity": 50,
    "target": OTHER_ID,
    "unitid": OTHER_ID,
    "user_order": 1,
    "weapon_id": 1,
}


def degrees(angle: float) -> int:
    """Returns an angle in the units of scripts."""
    return int(angle * ONE / 360)


class CallInDriver:
    """The driver knows which of a unit's scripts the engine runs in each role."""

    def __init__(self, machine: UnitState) -> None:
        self.machine = machine
        self._typical = {**_TYPICAL, "position": machine.world.pack(machine.world.positions[OTHER_ID])}
        self._names: dict[tuple[str, int], list[str]] = {}
        self._usual_arguments: dict[str, list[int]] = {}
        present: dict[str, CallIn] = {}
        for name in machine.scripts:
            callin = machine.callins.get(name)
            if callin is not None and callin.engines[machine.engine.name] != "never":
                present[name] = callin
        replaced = {callin.replaces for callin in present.values()}
        for name in sorted(present, key=_call_order(machine)):
            if name not in replaced:
                self._add(name, present[name])

    def names(self, role: str, slot: int = 0) -> list[str]:
        """Returns the scripts that have a role. `slot` chooses a weapon, counting from 1."""
        return self._names.get((role, slot)) or self._names.get((role, 0)) or []

    def scripted_slots(self) -> list[int]:
        """Returns the weapons that the script can aim or fire. It has 0 if one call-in serves all weapons."""
        return sorted({slot for role, slot in self._names if role in ("aim", "aim_by_port", "fire")})

    def role_of(self, thread: Thread) -> str:
        """Returns the role of the call-in that a thread descends from."""
        callin = self.machine.callins.get(thread.call.name)
        return "" if callin is None else callin.role

    def play(
        self,
        role: str,
        slot: int = 0,
        values: dict[str, int] | None = None,
        on_end: Callable[[Call], None] | None = None,
    ) -> list[Call]:
        """Runs the scripts that have a role. `values` gives arguments by the names in the spec."""
        return [self.call(name, slot, values, on_end) for name in self.names(role, slot)]

    def call(
        self,
        name: str,
        slot: int = 0,
        values: dict[str, int] | None = None,
        on_end: Callable[[Call], None] | None = None,
    ) -> Call:
        """Runs one call-in. A parameter that `values` leaves out gets a typical value."""
        machine = self.machine
        arguments = self._usual_arguments[name].copy()
        for index, (parameter, kind) in enumerate(machine.callins[name].parameters):
            if parameter == "slot" and slot:
                arguments[index] = slot - 1
            elif values is not None and parameter in values:
                arguments[index] = values[parameter]
            if kind == "angle":
                angle = arguments[index]
                arguments[index] = int(signed_angle(angle)) if machine.semantics.signed_angles else angle % ONE
        return machine.call(name, *arguments, on_end=on_end)

    def _add(self, name: str, callin: CallIn) -> None:
        slot = callin.slot_of(name)
        if slot:
            # Of two spellings for one weapon, the engine runs one.
            self._names[callin.role, slot] = [name]
        else:
            self._names.setdefault((callin.role, 0), []).append(name)
        self._usual_arguments[name] = [
            self._typical.get(parameter, callin.preset(index, self.machine.engine.name))
            for index, (parameter, _) in enumerate(callin.parameters)
        ]


def _call_order(machine: UnitState) -> Callable[[str], int]:
    """Call-ins that share a role run in the order of the spec."""
    return list(machine.callins).index
