"""This module plays what a user did in the live page, and writes it as a scenario."""

from __future__ import annotations

import json
from math import atan2, degrees, hypot
from typing import Any, Final, NamedTuple

from cobkit.base.geometry import Point, subtract
from cobkit.sim.driver import split_call
from cobkit.sim.load import LoadedUnit
from cobkit.sim.session import BadValue, Simulation
from cobkit.sim.weapons import AimTarget
from cobkit.viewer.tracer import StepTracer

MOST_SECONDS: Final = 600
_MOST_ACTIONS: Final = 1000
_FARTHEST: Final = 1e6
_AFTER_DEATH_SECONDS: Final = 2


class UserAction(NamedTuple):
    """This is one thing that the user did."""

    tick: int
    kind: str
    """It is `aim`, `call`, `set`, or an order of scenarios."""
    values: tuple[Any, ...]
    """An order has its whole numbers, `aim` a point, `call` the text of a call, and `set` a port and a value."""


def read_actions(items: object) -> list[UserAction]:
    """Returns the actions of a request, in order of time. It raises ValueError for any that the page cannot make."""
    if not isinstance(items, list) or len(items) > _MOST_ACTIONS:
        raise ValueError(f"there may be at most {_MOST_ACTIONS} actions")
    actions = []
    for item in items:
        match item:
            case {"tick": int(tick), "kind": str(kind), "values": list(values)} if tick >= 0 and _fit(kind, values):
                actions.append(UserAction(tick, kind, tuple(values)))
            case _:
                raise ValueError("an action is not well formed")
    return sorted(actions, key=lambda action: action.tick)


def _fit(kind: str, values: list[object]) -> bool:
    match kind, values:
        case ("call", [str()]) | ("set", [str(), str()]):
            return True
        case "aim", [_, _, _]:
            return all([isinstance(value, int | float) and abs(value) < _FARTHEST for value in values])
    return kind not in ("aim", "call", "set") and all([type(value) is int for value in values])


class ActionPlayer:
    """A player brings a unit into the game, and then does the actions. One that fails does not stop the others."""

    def __init__(self, unit: LoadedUnit) -> None:
        self.simulation = Simulation(unit)
        self.tracer = StepTracer()
        self.tracer.watch(self.simulation.life)
        self.steps: list[dict[str, Any]] = []
        """These are the steps of a scenario that does the same."""
        self.remarks: list[str] = []
        """For each action, this says why it did nothing, or is empty."""
        self._is_dead = False
        for order in self.simulation.life.birth():
            self._order(order.kind, *order.arguments)
        self.born_at = self.simulation.tick

    def play(self, actions: list[UserAction], until: int) -> None:
        """Does each action at its tick, or as soon after it as the unit is free, and runs on to a tick."""
        for action in actions:
            try:
                if self._is_dead or self.simulation.machine.is_halted:
                    raise BadValue("the unit is dead by now" if self._is_dead else "the game has crashed by now")
                self._wait_until(action.tick)
                self.remarks.append(self._do(action))
            except BadValue as error:
                self.remarks.append(str(error))
            self.tracer.flush()
        last = self.simulation.tick + _AFTER_DEATH_SECONDS * self.simulation.life.driver.rate
        self._wait_until(min(until, last) if self._is_dead else until)

    def scenario(self, header: list[str]) -> str:
        """Returns a scenario file with the actions, which expects the pose that the unit has now."""
        simulation = self.simulation
        poses = {name: simulation.piece(name).as_record() for name in simulation.machine.pieces.names}
        lines = [*header, "", "scenarios:", "  - name: the actions that were saved in the viewer", "    steps:"]
        lines += [f"      - {_flow(step)}" for step in self.steps]
        lines.append(f"      - at: {simulation.tick} ticks")
        if poses:
            lines += ["        expect:", "          pieces:"]
            lines += [f"            {json.dumps(name)}: {_flow(pose)}" for name, pose in poses.items()]
        return "\n".join(lines) + "\n"

    def _wait_until(self, tick: int) -> None:
        last = MOST_SECONDS * self.simulation.life.driver.rate
        self.simulation.wait(ticks=max(0, min(tick, last) - self.simulation.tick))

    def _do(self, action: UserAction) -> str:
        simulation, at = self.simulation, f"{self.simulation.tick} ticks"
        if action.kind == "aim":
            return self._aim(action.values)
        if action.kind == "call":
            name, arguments = split_call(action.values[0])
            simulation.call(name, *arguments)
            self.steps.append({"at": at, "call": name, "args": arguments})
        elif action.kind == "set":
            name, value = [text.strip() for text in action.values]
            port = int(name) if name.isdecimal() and len(name) < 10 else name
            simulation.set(port, value)
            self.steps.append({"at": at, "set": {port: value}})
        else:
            self._order(action.kind, *action.values)
        return ""

    def _aim(self, point: Point) -> str:
        machine, driver = self.simulation.machine, self.simulation.life.driver
        weapons = [weapon for weapon in driver.weapons if not weapon.traits.is_shield]
        if not weapons:
            raise BadValue("the unit has no weapon")
        x, y, z = subtract(point, machine.pieces.position(weapons[0].aim_from, machine.motion.values))
        heading, pitch = round(degrees(atan2(x, z))), round(degrees(atan2(y, hypot(x, z))))
        self.tracer.target_point = point
        self._order("attack", heading, pitch)
        is_in_arc = any([weapon.can_reach(AimTarget(heading, pitch)) for weapon in weapons])
        return "" if is_in_arc else "no weapon can turn that far"

    def _order(self, kind: str, *arguments: int) -> None:
        step = {"at": f"{self.simulation.tick} ticks", "order": kind, **({"args": arguments} if arguments else {})}
        self.simulation.order(kind, *arguments)
        self.steps.append(step)
        self._is_dead = kind == "kill"


def _flow(value: object) -> str:
    """This is YAML on one line, without the quotes that JSON puts around our own keys."""
    if not isinstance(value, dict):
        return json.dumps(value)
    return "{" + ", ".join([f"{key}: {_flow(item)}" for key, item in value.items()]) + "}"
