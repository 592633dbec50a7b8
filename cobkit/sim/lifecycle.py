"""Plays a unit's whole life, as far as its script and its definition call for."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress

from cobkit.base.diagnostics import ERROR, WARNING
from cobkit.game.defs.units import UnitDefinition, Weapon, flag
from cobkit.sim.callin_driver import WEAPON_ROLES, Cues, degrees
from cobkit.sim.weapons import Gunner, reload_seconds
from cobkit.vm.machine import Machine
from cobkit.vm.threads import PENDING, Call, Halt, Thread

_ROUNDS = 3
"""Whatever can happen again happens this often, so that threads that pile up show."""
_PATIENCE = 20
"""Seconds."""
_LINGERING = 90
"""A thread that outlives this many seconds of peace is taken never to end."""
_CROWD = 8


class Life:
    def __init__(self, machine: Machine, definition: UnitDefinition | None = None) -> None:
        self._machine = machine
        self._definition = definition
        self._cues = cues = Cues(machine)
        self.stages: list[tuple[int, str]] = []
        """The tick at which each begins."""
        self._weapons: dict[int, Weapon | None] = (
            {weapon.slot: weapon for weapon in definition.weapons} if definition else dict.fromkeys(cues.weapons())
        )

    def play(self) -> None:
        with suppress(Halt):
            self._play()

    def _play(self) -> None:
        definition, cues = self._definition, self._cues
        self._create()
        self._switch_on()
        if definition is None or definition.can_move:
            self._move()
        for slot, weapon in self._weapons.items():
            if any(cues.names(role, slot) for role in WEAPON_ROLES):
                self._stage(f"weapon {slot}")
                Gunner(cues, slot, weapon).fight()
        if cues.names("build") and (definition is None or definition.is_builder):
            self._build()
        if cues.names("load") or cues.names("unload"):
            self._carry()
        self._suffer()
        self._rest()
        self._die()

    def _stage(self, name: str) -> None:
        if not self._machine.is_halted:
            self.stages.append((self._machine.tick, name))

    def _create(self) -> None:
        self._stage("create")
        ports, cues = self._machine.ports, self._cues
        ports.give("BUILD_PERCENT_LEFT", 100)
        create(cues, self._definition)
        for left in (60, 20, 0):
            cues.wait(0.5)
            ports.give("BUILD_PERCENT_LEFT", left)
        cues.wait(1)
        for role in ("surroundings", "mission"):
            for name in cues.names(role):
                cues.call(name)
                cues.wait(0.2)

    def _switch_on(self) -> None:
        if self._cues.names("activate") or self._cues.names("deactivate"):
            self._stage("activate")
            for _ in range(_ROUNDS - 1 if self._is_switchable() else 0):
                for is_on in (True, False):
                    self._cues.switch(is_on)
                    self._cues.wait(4)
        self._cues.switch(True)
        # Other units have a script of the same name for their own use.
        if self._definition and flag(self._definition.fields, "extractsmetal"):
            self._cues.play("extract")
        self._cues.wait(2)

    def _is_switchable(self) -> bool:
        unit = self._definition
        return unit is None or unit.can_fly or unit.is_factory or flag(unit.fields, "onoffable")

    def _move(self) -> None:
        self._stage("move")
        machine, cues = self._machine, self._cues
        tiers = cues.names("speed_tier")
        for number, seconds in enumerate((4, 1, 2)):
            cues.play("take_off")
            machine.ports.give("CURRENT_SPEED", machine.rules.top_speed // 10)
            cues.play("move")
            cues.wait(0.2)
            machine.ports.give("CURRENT_SPEED", machine.rules.top_speed)
            if tiers:
                cues.call(tiers[number % len(tiers)], tier=number + 1)
            for turn in (2, 0):
                cues.play("steer", degrees=turn)
                cues.wait(seconds / 2)
            machine.ports.give("CURRENT_SPEED", 0)
            for name in [name for name in tiers if machine.callins[name].parameters]:
                cues.call(name, tier=0)
            cues.play("stop")
            cues.play("land")
            cues.wait(1.5)

    def _build(self) -> None:
        self._stage("build")
        machine, cues = self._machine, self._cues
        is_factory = self._definition and self._definition.is_factory
        for heading in (70, -120, 20):
            if is_factory:
                self._cues.switch(True)
                cues.wait_for(lambda: machine.ports.read("INBUILDSTANCE"), _PATIENCE)
                machine.call(cues.names("build")[0])
            else:
                cues.play("build", heading=degrees(heading), pitch=degrees(-5))
                cues.wait_for(lambda: machine.ports.read("INBUILDSTANCE"), _PATIENCE)
            for _ in range(2):
                cues.wait(0.5)
                cues.play("build_piece")
            cues.play("build_end")
            cues.wait(3)

    def _carry(self) -> None:
        self._stage("transport")
        for _ in range(_ROUNDS):
            for role in ("load", "unload"):
                calls = self._cues.play(role)
                self._cues.wait(1)
                self._cues.wait_for(lambda: all(call.status != PENDING for call in calls), _PATIENCE)  # noqa: B023

    def _suffer(self) -> None:
        self._stage("take hits")
        for health in (80, 55, 25):
            self._machine.ports.give("HEALTH", health)
            self._cues.play("hit", percent=health)
            self._cues.wait(2)
        for name in self._cues.names(""):
            self._cues.call(name)
            self._cues.wait(0.5)

    def _rest(self) -> None:
        self._stage("rest")
        machine = self._machine
        self._cues.switch(False)
        self._cues.wait(4)
        before = self._crowds()
        self._cues.wait_for(lambda: not any(map(_is_pile, self._crowds().values())), _LINGERING)
        for script, threads in self._crowds().items():
            earlier = before.get(script, [])
            is_growing = len(threads) > len(earlier) >= _CROWD and threads[0] is earlier[0]
            if not machine.is_halted and (is_growing or _is_repeated(threads)) and threads[0] in earlier:
                self._report_pile(script, threads, is_growing)

    def _crowds(self) -> dict[int, list[Thread]]:
        crowds = defaultdict(list)
        for thread in self._machine.scheduler.threads.values():
            crowds[thread.started_as].append(thread)
        return crowds

    def _report_pile(self, script: int, threads: list[Thread], is_growing: bool) -> None:
        machine, last = self._machine, threads[-1]
        cause = "more keep starting" if is_growing else f"each {last.call.name} leaves one more"
        message = f"{len(threads)} threads of {machine.cob.scripts[script].name} have not ended, and {cause}"
        position = last.origin if last.origin >= 0 else last.at
        # Without a definition, it is not known whether the engine repeats a call-in such as Activate.
        is_certain = self._definition or last.origin >= 0 or len(threads) >= _CROWD
        severity = ERROR if is_certain else WARNING
        machine.report_at(severity, "thread-pileup", message, position, machine.trail(last), last.born)

    def _die(self) -> None:
        self._stage("die")
        self._machine.ports.give("HEALTH", 0)
        calls = self._cues.play("killed") + self._cues.play("dying")
        self._machine.advance(1)
        self._cues.wait_for(lambda: all(call.status != PENDING for call in calls), _PATIENCE)


def create(cues: Cues, definition: UnitDefinition | None) -> list[Call]:
    """What the engine runs for a new unit."""
    reload = max(map(reload_seconds, definition.weapons if definition else [None]), default=0)
    return cues.play("create") + cues.play("setup", milliseconds=round(reload * 1000))


def _is_repeated(threads: list[Thread]) -> bool:
    """Whether several runs of one call-in have each left a thread."""
    calls = {thread.call for thread in threads}
    return any(sum(call.name == name for call in calls) >= _ROUNDS for name in {call.name for call in calls})


def _is_pile(threads: list[Thread]) -> bool:
    return len(threads) >= _CROWD or _is_repeated(threads)
