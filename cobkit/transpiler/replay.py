"""This module gives a Lua script the life that a COB script has lived, step by step."""

from __future__ import annotations

from cobkit.lua.callins import EXTRACTION, WEAPON_CALLINS, Binding
from cobkit.lua.machine import LuaMachine
from cobkit.transpiler.recorder import RangeRng, RecordingMachine
from cobkit.vm.threads import Call


class LuaLife:
    """This has what a Lua script did in the life of a COB script."""

    def __init__(self, machine: LuaMachine) -> None:
        self.machine = machine
        self.poses = [list(machine.motion.values)]
        self.calls: dict[Call, Call] = {}
        """By a call of the COB script, this is the same call of the Lua."""
        self.end_ticks: dict[Call, int] = {}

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
            elif name := self._name_for(step.call.name, life):
                self.calls[step.call] = machine.call(name, *step.call.arguments, on_end=self._note_end)

    def _name_for(self, name: str, life: RecordingMachine) -> str:
        """For one call-in of Lua the engine makes two of COB. The include makes the second, so it is left out here."""
        role = life.callins[name].role if name in life.callins else ""
        rate = next((other for other, callin in life.callins.items() if callin.role == "rate"), "")
        binding = self.machine.bindings.get(rate)
        if role == "extract" and binding and binding.callin == EXTRACTION:
            return "" if rate in life.scripts else rate
        return "" if role == "setup" else name

    def _note_pose(self) -> None:
        values = self.machine.motion.values
        self.poses.append(self.poses[-1] if values == self.poses[-1] else list(values))

    def _note_end(self, call: Call) -> None:
        self.end_ticks[call] = self.machine.tick
