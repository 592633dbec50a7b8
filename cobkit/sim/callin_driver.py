"""This module runs call-ins by their role, with the arguments that an engine would pass."""

# native: sim

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import Final, final
from cobkit.vm.animation import ONE, signed_angle
from cobkit.vm.machine import Machine
from cobkit.vm.threads import PENDING, Call, Thread
from cobkit.vm.unit import UnitState
from cobkit.vm.world import OTHER_ID, OTHER_POSITION, UNIT_HEIGHT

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


@final
class _CallForm:
    """This has the arguments that an engine passes to one call-in."""

    def __init__(self, name: str, machine: UnitState) -> None:
        callin, engine = machine.callins[name], machine.engine.name
        self.name = name
        self.role = callin.role
        self.slot = callin.slot_of(name)
        self.rank = list(machine.callins).index(name)
        self.parameters = [parameter for parameter, _ in callin.parameters]
        self.takes_slot = "slot" in self.parameters
        self._angles = [index for index, (_, kind) in enumerate(callin.parameters) if kind == "angle"]
        self._has_signed_angles = machine.semantics.signed_angles
        typical = {**_TYPICAL, "position": machine.world.pack(OTHER_POSITION)}
        self._typical = [typical.get(one, callin.preset(index, engine)) for index, one in enumerate(self.parameters)]
        self.usual = self.arguments(0, None)

    def arguments(self, slot: int, values: dict[str, int] | None) -> tuple[int, ...]:
        arguments = self._typical.copy()
        for index, parameter in enumerate(self.parameters):
            if slot and parameter == "slot":
                arguments[index] = slot - 1
            elif values is not None and parameter in values:
                arguments[index] = values[parameter]
        for index in self._angles:
            angle = arguments[index]
            arguments[index] = int(signed_angle(angle)) if self._has_signed_angles else angle % ONE
        return tuple(arguments)


_FORMS: Final[dict[str, dict[str, _CallForm]]] = {}
"""The keys are the engine and the call-in."""
_NONE: Final[list[_CallForm]] = []


@final
class CallInDriver:
    """The driver knows which of a unit's scripts the engine runs in each role.

    It shares that knowledge with its `twin`, whose machine has the same scripts.
    """

    def __init__(self, machine: UnitState, twin: CallInDriver | None = None) -> None:
        self.machine = machine
        self._forms = _FORMS.setdefault(machine.engine.name, {})
        self._roles: dict[str, dict[int, list[_CallForm]]] = self._find_roles() if twin is None else twin._roles
        """The inner key is the slot of a weapon, or 0."""

    def names(self, role: str, slot: int = 0) -> list[str]:
        """Returns the scripts that have a role. `slot` chooses a weapon, counting from 1."""
        return [form.name for form in self._playing(role, slot)]

    def scripted_slots(self) -> list[int]:
        """Returns the weapons that the script can aim or fire. It has 0 if one call-in serves all weapons."""
        return sorted({slot for role in ("aim", "aim_by_port", "fire") for slot in self._roles.get(role, {})})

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
        return [self._call(form, slot, values, on_end) for form in self._playing(role, slot)]

    def ask(self, role: str, slot: int) -> Call | None:
        """Runs the scripts of a query, and returns the last call. That keeps no thread of COB that has ended."""
        call = None
        for form in self._playing(role, slot):
            call = self._call(form, slot, None, None)
            if call.status != PENDING and isinstance(self.machine, Machine):
                # Most call-ins are queries. Without this cycle, they leave the collector nothing to do.
                call.thread = None
        return call

    def call(self, name: str, slot: int = 0, values: dict[str, int] | None = None) -> Call:
        """Runs one call-in. A parameter that `values` leaves out gets a typical value."""
        return self._call(self._forms[name], slot, values, None)

    def _call(
        self, form: _CallForm, slot: int, values: dict[str, int] | None, on_end: Callable[[Call], None] | None
    ) -> Call:
        is_usual = values is None and not form.takes_slot
        arguments = form.usual if is_usual else form.arguments(slot, values)
        return self.machine.call_with(form.name, arguments, on_end)

    def _playing(self, role: str, slot: int) -> list[_CallForm]:
        slots = self._roles.get(role)
        if slots is None:
            return _NONE
        found = slots.get(slot)
        return slots.get(0, _NONE) if found is None else found

    def _find_roles(self) -> dict[str, dict[int, list[_CallForm]]]:
        machine = self.machine
        present, replaced = [], set()
        for name in machine.scripts:
            callin = machine.callins.get(name)
            if callin is not None and callin.engines[machine.engine.name] != "never":
                if name not in self._forms:
                    self._forms[name] = _CallForm(name, machine)
                present.append(self._forms[name])
                replaced.add(callin.replaces)
        roles: dict[str, dict[int, list[_CallForm]]] = {}
        # Call-ins that share a role run in the order of the spec.
        for form in sorted(present, key=lambda form: form.rank):
            if form.name not in replaced:
                slots = roles.setdefault(form.role, {})
                # Of two spellings for one weapon, the engine runs one.
                slots[form.slot] = [form] if form.slot else [*slots.get(0, _NONE), form]
        return roles
