"""This module gives a Lua script the life that a COB script has lived, step by step."""

from __future__ import annotations

from cobkit.lua.callins import EXTRACTION, WEAPON_CALLINS, Binding
from cobkit.lua.machine import LuaMachine
from cobkit.transpiler.recorder import RangeRng, RecordingMachine
from cobkit.vm.threads import Call


class LuaLife:
    """This has what a Lua script did in the life of a COB script."""

    def __init__(self, machine: LuaMachine, knows_weapons: bool) -> None:
        self.machine = machine
        self._knows_weapons = knows_weapons
        self.poses = [list(machine.motion.values)]
        self.calls: dict[Call, Call] = {}
        """By a call of the COB script, this is the same call of the Lua."""
        self.end_ticks: dict[Call, int] = {}
        self._rate: tuple[int, ...] = (0,)

    def play(self, life: RecordingMachine, last_tick: int) -> None:
        """Plays the steps up to a tick."""
        machine = self.machine
        machine.rng = RangeRng()
        machine.on_pose = self._note_pose
        # A life also tries the weapons that only the script has.
        for name, callin in life.callins.items():
            if name in life.scripts and (function := WEAPON_CALLINS.get(callin.role)):
                machine.bindings.setdefault(name, Binding(function, function, (callin.slot_of(name),)))
        for step in life.steps:
            machine.ports.values.update(step.ports)
            if step.call is None and machine.tick == last_tick:
                break
            if step.call is None:
                machine.advance(1)
            else:
                self._call(step.call, life)

    def _call(self, call: Call, life: RecordingMachine) -> None:
        """For one call-in of Lua the engine makes two of COB. The include makes both, so Lua gets only the first."""
        name, arguments = call.name, call.arguments
        role = life.callins[name].role if name in life.callins else ""
        rate = next((other for other, callin in life.callins.items() if callin.role == "rate"), "")
        binding = self.machine.bindings.get(rate)
        if role == "rate":
            self._rate = arguments
        elif role == "extract" and binding and binding.callin == EXTRACTION:
            name, arguments = rate, self._rate
        # The include asks the engine for the reload time, and the engine knows no weapon that a life has made up.
        if role != "setup" or not self._knows_weapons:
            self.calls[call] = self.machine.call(name, *arguments, on_end=self._note_end)
        elif not life.named("create"):
            for create in self.machine.named("create"):
                self.machine.call(create)

    def _note_pose(self) -> None:
        values = self.machine.motion.values
        self.poses.append(self.poses[-1] if values == self.poses[-1] else list(values))

    def _note_end(self, call: Call) -> None:
        self.end_ticks[call] = self.machine.tick
