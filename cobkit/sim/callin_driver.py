"""Runs call-ins by their role, with arguments that an engine might pass."""

from __future__ import annotations

from collections.abc import Callable

from cobkit.vm.animation import ONE, signed_angle
from cobkit.vm.machine import Machine
from cobkit.vm.ports import OTHER_ID, POSITIONS, UNIT_HEIGHT
from cobkit.vm.threads import Call

WEAPON_ROLES = ("aim", "aim_by_port", "fire")

# By the name of the parameter. Any other is 0.
_TYPICAL = {
    "anglex": 300,
    "anglez": -250,
    "attacker": OTHER_ID,
    "band": 4,
    "damage": 5000,
    "damagetype": 3,
    "heading": 10000,
    "height": UNIT_HEIGHT,
    "percent": 50,
    "rate": 3000,
    "severity": 50,
    "target": OTHER_ID,
    "unitid": OTHER_ID,
    "weapon_id": 1,
}


def degrees(angle: float) -> int:
    """In the units of scripts."""
    return int(angle * ONE / 360)


class Cues:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._typical = {**_TYPICAL, "position": machine.ports.pack(POSITIONS[OTHER_ID])}
        engine = machine.engine.name
        present = {n: c for n, c in machine.callins.items() if n in machine.scripts and c.engines[engine] != "never"}
        replaced = {callin.replaces for callin in present.values()}
        self._names: dict[tuple[str, int | None], list[str]] = {}
        for name, callin in present.items():
            if name not in replaced:
                spellings = callin.spellings()
                weapon = spellings.index(name) + 1 if len(spellings) > 1 else None
                # Of two spellings for one weapon, the engine runs one.
                others = [] if weapon else self._names.get((callin.role, None), [])
                self._names[callin.role, weapon] = [*others, name]

    def names(self, role: str, weapon: int | None = None) -> list[str]:
        return self._names.get((role, weapon)) or self._names.get((role, None), [])

    def weapons(self) -> list[int]:
        """Those that the script has call-ins for. Where one call-in serves all, the first."""
        return sorted({weapon or 1 for role, weapon in self._names if role in WEAPON_ROLES})

    def play(
        self, role: str, weapon: int | None = None, on_end: Callable[[Call], None] | None = None, **given: int
    ) -> list[Call]:
        given = {"slot": weapon - 1, **given} if weapon else given
        return [self.call(name, on_end, **given) for name in self.names(role, weapon)]

    def call(self, name: str, on_end: Callable[[Call], None] | None = None, **given: int) -> Call:
        machine = self.machine
        callin = machine.callins[name]
        arguments = []
        for index, (parameter, kind) in enumerate(callin.parameters):
            value = given.get(parameter, self._typical.get(parameter, callin.preset(index, machine.engine.name)))
            if kind == "angle":
                value = int(signed_angle(value)) if machine.rules.signed_angles else value % ONE
            arguments.append(value)
        return machine.call(name, *arguments, on_end=on_end)

    def switch(self, is_on: bool) -> None:
        if self.machine.ports.read("ACTIVATION") != is_on:
            self.machine.ports.give("ACTIVATION", int(is_on))
            self.play("activate" if is_on else "deactivate")

    def wait(self, seconds: float) -> None:
        self.machine.advance(round(seconds * self.machine.rules.tick_rate))

    def wait_for(self, is_done: Callable[[], object], seconds: int) -> bool:
        for _ in range(2 * seconds):
            if is_done() or self.machine.is_halted:
                break
            self.wait(0.5)
        return bool(is_done())
