"""This module plays the engine's side of one unit: it turns orders into call-ins, and lets time pass.

For Spring, tests/sim/engine/callins.txt has the call-ins that the real engine made under the same orders.
"""

# native: sim

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import Final, final
from cobkit.base.spec_types import Port
from cobkit.game.defs.units import UnitDefinition
from cobkit.sim.callin_driver import CallInDriver, degrees
from cobkit.sim.traits import UnitTraits, traits_of
from cobkit.sim.weapons import NEVER, AimTarget, WeaponDriver
from cobkit.vm.threads import PENDING, Call, Thread
from cobkit.vm.unit import UnitState

LAND: Final = 4
WATER: Final = 2
"""These are two of the bands that setSFXoccupy is told."""

_PATIENCE_SECONDS: Final = 20
_POLL_TICKS: Final = 5
_NANO_QUERIES: Final = 32
"""Spring asks for the spraying piece until it has had about this many answers that it knew already."""
_YARD_SECONDS: Final = 7
"""A factory stays open this long after its last unit."""
_WIND_SECONDS: Final = 15
_TIER_TICKS: Final = 15


@final
class UnitDriver:
    """The driver of a unit has a method for each order. Some orders take time, and the weapons go on meanwhile.

    It is made faster from an earlier driver of the same unit, its `twin`.
    """

    def __init__(self, machine: UnitState, definition: UnitDefinition | None, twin: UnitDriver | None = None) -> None:
        self.machine = machine
        # A Lua script may define other functions with another seed.
        if twin is not None and twin.machine.scripts.keys() != machine.scripts.keys():
            twin = None
        self.callins: CallInDriver = CallInDriver(machine, None if twin is None else twin.callins)
        self.traits: UnitTraits = traits_of(definition, self.callins) if twin is None else twin.traits
        self.weapons = [WeaponDriver(self.callins, traits) for traits in self.traits.weapons]
        self.rate = machine.semantics.tick_rate
        self.is_moving = False
        self.is_building = False
        """The unit has an order to build."""
        self.is_spraying = False
        """The unit is in its build stance, and at work."""
        self.build_call: Call | None = None
        """This is the latest call-in that should bring the unit into its build stance."""
        self._build_heading = 0
        self._nano_queries = 0
        self._is_yard_open = False
        self._has_cargo = False
        self._closes_at = NEVER
        self._next_query = NEVER
        self._next_wind = NEVER
        machine.ports.on_set = self._on_set

    # Time

    def wait(self, seconds: float) -> None:
        """Lets some seconds pass."""
        self.run(round(seconds * self.rate))

    def run(self, ticks: int) -> None:
        """Lets some ticks pass, and makes the call-ins that fall due in them."""
        machine = self.machine
        end = machine.tick + ticks
        while machine.tick < end and not machine.is_halted:
            # mypyc has a fast `min` only for two values.
            due = 0 if self.is_building else min(min(end, self._next_query), min(self._closes_at, self._next_wind))
            for weapon in self.weapons:
                due = min(due, weapon.next_tick())
            machine.advance(max(1, due - machine.tick))
            self._update()

    def wait_for(self, is_done: Callable[[], bool], seconds: int = _PATIENCE_SECONDS) -> bool:
        """Waits for a condition, and tells whether it came true in time."""
        deadline = self.machine.tick + seconds * self.rate
        while not is_done():
            if self.machine.tick >= deadline or self.machine.is_halted:
                return False
            self.run(_POLL_TICKS)
        return True

    # Birth and death

    def create(self) -> None:
        """Makes the unit appear, with all of its building still to do."""
        self.machine.ports.give("BUILD_PERCENT_LEFT", 100)
        if self.machine.semantics.query_ticks:
            for weapon in self.weapons:
                weapon.query()
        self.start_script()
        self.callins.play("terrain", 0, {"band": 0})

    def start_script(self) -> list[Call]:
        """Runs Create and what goes with it."""
        longest = max([weapon.reload_ticks for weapon in self.weapons], default=0)
        milliseconds = longest * self.machine.semantics.reload_milliseconds // self.rate
        return self.callins.play("create") + self.callins.play("setup", 0, {"milliseconds": milliseconds})

    def finish(self) -> None:
        """Builds the unit to its end, and puts it to work."""
        for left in (60, 20, 0):
            self.wait(0.5)
            self.machine.ports.give("BUILD_PERCENT_LEFT", left)
        self.put_to_work()

    def put_to_work(self) -> None:
        """Starts what the engine does by itself for a finished unit."""
        machine, traits = self.machine, self.traits
        if traits.extracts:
            self.callins.play("rate", 0, {"rate": 500})
        if traits.starts_on:
            self.switch(True)
        if traits.uses_wind:
            self._change_wind()
        self.enter(WATER if traits.lives_in_water else LAND)
        if machine.semantics.query_ticks:
            self._next_query = machine.tick + 1

    def hit(self, health: int) -> None:
        """Hits the unit, which keeps this percentage of its health."""
        self.machine.ports.give("HEALTH", health)
        self.callins.play("hit", 0, {"percent": health})

    def kill(self, severity: int, damage_type: int) -> None:
        """Kills the unit, and waits until it has finished dying."""
        for weapon in self.weapons:
            weapon.target = None
        self.is_building = False
        self._next_query = self._closes_at = self._next_wind = NEVER
        self.hit(0)
        values = {"severity": severity, "damagetype": damage_type}
        calls = self.callins.play("killed", 0, values) + self.callins.play("dying", 0, values)
        self.run(1)
        self.wait_for(lambda: not _any_pending(calls))

    # State

    @property
    def is_on(self) -> bool:
        """This tells whether the unit is switched on."""
        return bool(self.machine.ports.read("ACTIVATION"))

    def switch(self, is_on: bool) -> None:
        """Switches the unit on or off."""
        if self.is_on != is_on:
            self.machine.ports.give("ACTIVATION", int(is_on))
            self.callins.play("activate" if is_on else "deactivate")
            if is_on and self.traits.extracts:
                self.callins.play("extract")

    def enter(self, band: int) -> None:
        """Puts the unit on land or into water."""
        self.machine.ports.give("IN_WATER", int(0 < band < LAND))
        self.callins.play("terrain", 0, {"band": band})

    def call_the_rest(self) -> None:
        """Makes the call-ins that no order leads to."""
        for name in [*self.callins.names("mission"), *self.callins.names("")]:
            self.callins.call(name)
            self.wait(0.5)

    # Moving

    def move(self) -> None:
        """Sets the unit moving. An aircraft takes off."""
        if self.is_moving:
            return
        self.is_moving = True
        machine, callins = self.machine, self.callins
        if self.traits.can_fly:
            self.switch(True)
        callins.play("take_off")
        machine.ports.give("CURRENT_SPEED", machine.semantics.top_speed // 10)
        callins.play("move")
        self.run(_TIER_TICKS // 2)
        machine.ports.give("CURRENT_SPEED", machine.semantics.top_speed)
        if self._change_tier(1):
            self.run(_TIER_TICKS)
            self._change_tier(2)

    def turn(self, rate: int) -> None:
        """Makes the unit turn by some degrees in each tick, or go straight if that is 0."""
        self.callins.play("steer", 0, {"degrees": rate})

    def speed_up(self) -> None:
        """Brings a moving unit to the highest speed tier that the engine has."""
        if self.is_moving:
            self._change_tier(3)

    def stop(self) -> None:
        """Stops the unit. An aircraft lands."""
        if not self.is_moving:
            return
        self.is_moving = False
        if self.traits.hovers:
            self.callins.play("stop")
        if self.traits.can_fly:
            self.switch(False)
        self._change_tier(1)
        self.machine.ports.give("CURRENT_SPEED", 0)
        self.callins.play("stop")
        self._change_tier(0)
        self.callins.play("touch_down")

    def _change_tier(self, tier: int) -> bool:
        machine, traits = self.machine, self.traits
        if traits.is_known and not traits.hovers and machine.semantics.tiers_only_hovering:
            return False
        names = [name for name in self.callins.names("speed_tier") if machine.callins[name].tier in (None, tier)]
        for name in names:
            self.callins.call(name, 0, {"tier": tier})
        return bool(self.callins.names("speed_tier"))

    # Fighting

    def attack(self, target: AimTarget, chosen: list[WeaponDriver] | None = None) -> None:
        """Gives a target to some weapons, or to all that fire by themselves. Those that cannot reach it cease."""
        if self.traits.can_fly:
            self.move()
        for weapon in self.weapons:
            is_wanted = weapon in chosen if chosen is not None else self.fires_by_itself(weapon)
            if is_wanted and weapon.can_reach(target) and not weapon.traits.is_shield:
                weapon.attack(target)
            else:
                weapon.cease()
        for weapon in self.weapons:
            weapon.update()

    def fires_by_itself(self, weapon: WeaponDriver) -> bool:
        """Tells whether a weapon joins every attack. Where one call-in serves all weapons, only the first does."""
        if self.machine.semantics.aim_answer == "port":
            return weapon is self.weapons[0]
        return not weapon.traits.is_manual

    def cease(self) -> None:
        """Takes all targets away."""
        for weapon in self.weapons:
            weapon.cease()

    def set_reaim(self, ticks: int, chosen: list[WeaponDriver]) -> None:
        """Changes how often some weapons are aimed, as a gadget can on an engine that aims again and again."""
        for weapon in chosen:
            if weapon.reaim_ticks:
                weapon.reaim_ticks = max(1, ticks)

    # Building

    def build(self, heading: int) -> None:
        """Orders the unit to build. It begins once the script has set INBUILDSTANCE."""
        if self.traits.is_factory:
            self.is_building, self._closes_at = True, NEVER
            if not self._is_yard_open:
                self._set_yard(True)
            return
        if self.traits.can_fly:
            self.move()
        if self.is_building or self.machine.semantics.query_ticks:
            self.callins.play("build_end")
        self.is_building, self.is_spraying, self._build_heading = True, False, heading
        self._call_build()

    def stop_building(self) -> None:
        """Ends the work, or takes back the order."""
        if self.is_building and (self.is_spraying or not self.traits.is_factory):
            self.callins.play("build_end")
        self.is_building = self.is_spraying = False
        if self._is_yard_open:
            self._closes_at = min(self._closes_at, self.machine.tick + _YARD_SECONDS * self.rate)

    def wait_until_closed(self) -> None:
        """Waits until an idle factory has been told to close."""
        self.wait_for(lambda: self._closes_at == NEVER)

    def _call_build(self) -> None:
        for call in self.callins.play("build", 0, {"heading": degrees(self._build_heading), "pitch": degrees(-6)}):
            self.build_call = call

    def _set_yard(self, is_open: bool) -> None:
        self._is_yard_open, self._closes_at = is_open, NEVER
        port = "YARD_OPEN" if self.machine.semantics.opens_yards else "ACTIVATION"
        self.machine.ports.give(port, int(is_open))
        for call in self.callins.play("activate" if is_open else "deactivate"):
            self.build_call = call

    def _update_building(self, is_query_tick: bool) -> None:
        callins, is_factory = self.callins, self.traits.is_factory
        if not self.is_spraying:
            if is_query_tick and not is_factory:
                self._call_build()
            # An engine that repeats the call-in of a builder looks at its stance only then.
            is_looking = is_factory or is_query_tick or self._next_query == NEVER
            if not is_looking or not self.machine.ports.read("INBUILDSTANCE"):
                return
            self.is_spraying = True
            if is_factory:
                callins.play("build_spot")
                for name in callins.names("build"):
                    self.machine.call(name)
        if is_factory or not self.traits.is_known:
            callins.play("build_spot")
        if self._nano_queries < _NANO_QUERIES:
            self._nano_queries += 1
            callins.play("build_piece")

    # Carrying

    def load(self) -> None:
        """Picks up the unit that stands near, and waits until the script has done so."""
        if not self._has_cargo:
            self._has_cargo = True
            if self.traits.can_fly:
                self.move()
            self._carry("lift", "load")

    def unload(self) -> None:
        """Puts the passenger down, and waits until the script has done so."""
        if self._has_cargo:
            self._has_cargo = False
            self._carry("release", "unload")

    def _carry(self, air_role: str, ground_role: str) -> None:
        calls: list[Call] = []
        if self.traits.can_fly or not self.traits.is_known:
            calls += self.callins.play(air_role)
        if not self.traits.can_fly:
            calls += self.callins.play(ground_role)
        self.run(2)
        self.wait_for(lambda: not _any_pending(calls) and not self.machine.ports.read("BUSY"))

    # The engine's own turn in each tick

    def _update(self) -> None:
        tick = self.machine.tick
        is_query_tick = tick >= self._next_query
        if is_query_tick:
            self._next_query = tick + self.machine.semantics.query_ticks
            for weapon in self.weapons:
                weapon.query()
                if weapon.traits.is_shield:
                    weapon.raise_shield()
        if self.is_building:
            self._update_building(is_query_tick)
        if tick >= self._next_wind:
            self._change_wind()
        if tick >= self._closes_at:
            self._set_yard(False)
        for weapon in self.weapons:
            weapon.update()

    def _change_wind(self) -> None:
        self._next_wind = self.machine.tick + _WIND_SECONDS * self.rate
        self.callins.play("rate")
        self.callins.play("wind")

    def _on_set(self, port: Port, value: int, thread: Thread) -> None:
        if port.name == "WEAPON_READY":
            for weapon in self.weapons:
                if weapon.slot == value + 1:
                    weapon.report_ready(thread)


def _any_pending(calls: list[Call]) -> bool:
    return any([call.status == PENDING for call in calls])
