"""This module plans a unit's life as a list of orders, and carries out orders. It calls scripts only by name."""

# native: sim

from __future__ import annotations

from cobkit.base.diagnostics import INFO, WARNING
from cobkit.base.light_typing import Final
from cobkit.game.defs.units import UnitDefinition
from cobkit.sim.checks.resting import ROUNDS, RestCheck
from cobkit.sim.checks.weapon_drill import NOT_TESTED, WeaponDrill
from cobkit.sim.orders import Order
from cobkit.sim.unit_driver import LAND, WATER, UnitDriver
from cobkit.sim.weapons import AimTarget, WeaponDriver
from cobkit.vm.unit import UnitState

_SEVERITY: Final = 50
_EXPLOSION: Final = 3
"""This is one of Kingdoms' types of damage."""


class Life:
    """A life is one unit in one machine, from its creation on."""

    def __init__(self, machine: UnitState, definition: UnitDefinition | None = None, twin: Life | None = None) -> None:
        self.machine = machine
        self.driver: UnitDriver = UnitDriver(machine, definition, None if twin is None else twin.driver)
        self.drill = WeaponDrill(self.driver)
        self._rest = RestCheck(self.driver)
        self.orders: list[Order] = []
        """These have been carried out."""
        self.stages: list[tuple[int, str]] = []
        """Each is the first tick and the name of a part of the life."""
        self.has_built = False

    def play(self, reaim_ticks: int = 0) -> None:
        """Plays the whole life. With `reaim_ticks`, weapons are aimed that often."""
        for name, orders in self.plan(reaim_ticks):
            if orders and not self.machine.is_halted:
                self.stages.append((self.machine.tick, name))
                for order in orders:
                    self.obey(order)

    def plan(self, reaim_ticks: int = 0) -> list[tuple[str, list[Order]]]:
        """Returns the stages of the life, each with its name. A stage that the unit has no use for is empty."""
        second, traits = self.driver.rate, self.driver.traits
        hits = [Order("hit", (health,), 2 * second) for health in (80, 55, 25)]
        trips = [Order("load", (), second), Order("unload", (), second)] * ROUNDS
        return [
            ("create", [*self.birth(reaim_ticks), Order("other-call-ins", (), second)]),
            ("activate", self._switching()),
            ("move", self._moving() if traits.can_move else []),
            *[(_title_of(slots), [Order("test-weapons", slots, 2 * second)]) for slots in self.weapon_groups()],
            ("build", self._building() if traits.is_builder else []),
            ("transport", trips if traits.is_transport else []),
            ("take hits", hits),
            ("rest", [Order("test-rest")]),
            ("die", [Order("kill", (_SEVERITY, _EXPLOSION))]),
        ]

    def birth(self, reaim_ticks: int = 0) -> list[Order]:
        """Returns the orders that bring a finished unit into the game."""
        orders = [Order("create")]
        for weapon in self.driver.weapons:
            ticks = reaim_ticks or weapon.traits.reaim_ticks
            if ticks and weapon.reaim_ticks:
                orders.append(Order("reaim", (ticks, weapon.slot)))
        return [*orders, Order("finish", (), self.driver.rate)]

    def weapon_groups(self) -> list[tuple[int, ...]]:
        """Returns the slots of the weapons that can be tested together, because they reach the same targets."""
        groups: dict[tuple[int, int, int, float], list[int]] = {}
        for weapon in self.driver.weapons:
            traits = weapon.traits
            if weapon.is_scripted and not traits.is_shield:
                alone = 0 if self.driver.fires_by_itself(weapon) else weapon.slot
                key = (alone, traits.heading, traits.pitch, traits.arc) if traits.arc < 360 else (alone, 0, 0, 360.0)
                groups.setdefault(key, []).append(weapon.slot)
        return [tuple(slots) for slots in groups.values()]

    def obey(self, order: Order) -> None:
        """Carries out an order, and lets its ticks pass."""
        if self.machine.is_halted:
            return
        self.orders.append(order)
        if order.kind.startswith("test-"):
            self._test(order.kind, order.arguments)
        elif order.arguments:
            self._act_with(order.kind, order.arguments)
        else:
            self._act(order.kind)
        self.driver.run(order.ticks)

    def _switching(self) -> list[Order]:
        traits, seconds = self.driver.traits, 4 * self.driver.rate
        if not traits.can_switch or not (
            self.driver.callins.names("activate") or self.driver.callins.names("deactivate")
        ):
            return []
        there, back = ("off", "on") if traits.starts_on else ("on", "off")
        return [Order(there, (), seconds), Order(back, (), seconds)] * ROUNDS

    def _moving(self) -> list[Order]:
        second, traits = self.driver.rate, self.driver.traits
        pause = (4 if traits.can_fly else 1) * second
        orders = [Order("move", (), 2 * second), Order("turn", (2,), second), Order("turn", (0,), second)]
        orders += [Order("stop", (), pause), Order("move", (), second), Order("speed-up", (), second)]
        if traits.can_enter_water and not traits.can_fly and not traits.lives_in_water:
            orders += [Order("terrain", (WATER,), 4 * second), Order("terrain", (LAND,), second)]
        if "ON_ROAD" in self.machine.ports.numbers:
            orders += [Order("road", (1,), 4 * second), Order("road", (0,))]
        return [*orders, Order("stop", (), pause), Order("move", (), second), Order("stop", (), pause)]

    def _building(self) -> list[Order]:
        pause = (12 if self.driver.traits.is_factory else 3) * self.driver.rate
        orders = []
        for heading in (70, -120, 20):
            orders += [Order("build", (heading,)), Order("test-building"), Order("stop-building", (), pause)]
        return orders

    def _act(self, kind: str) -> None:
        driver = self.driver
        if kind == "create":
            driver.create()
        elif kind == "finish":
            driver.finish()
        elif kind in ("on", "off"):
            driver.switch(kind == "on")
        elif kind == "move":
            if not driver.is_moving:
                self._rest.note_start()
            driver.move()
        elif kind == "speed-up":
            driver.speed_up()
        elif kind == "stop":
            self._stop()
        elif kind == "cease":
            driver.cease()
        elif kind == "stop-building":
            driver.stop_building()
        elif kind == "load":
            driver.load()
        elif kind == "unload":
            driver.unload()
        elif kind == "other-call-ins":
            driver.call_the_rest()
        else:
            raise ValueError(kind)

    def _act_with(self, kind: str, arguments: tuple[int, ...]) -> None:
        driver, first = self.driver, arguments[0]
        if kind == "turn":
            driver.turn(first)
        elif kind == "terrain":
            driver.enter(first)
        elif kind == "road":
            self.machine.ports.give("ON_ROAD", first)
        elif kind == "veteran":
            self.machine.ports.give("VETERAN_LEVEL", first)
        elif kind == "attack":
            driver.attack(AimTarget(first, arguments[1]), self._weapons(arguments[2:]) if arguments[2:] else None)
        elif kind == "reaim":
            driver.set_reaim(first, self._weapons(arguments[1:]))
        elif kind == "build":
            driver.build(first)
        elif kind == "hit":
            driver.hit(first)
        elif kind == "kill":
            driver.kill(first, arguments[1])
        else:
            raise ValueError(kind)

    def _test(self, kind: str, slots: tuple[int, ...]) -> None:
        driver = self.driver
        if kind == "test-building":
            self._test_building()
        elif kind == "test-rest":
            driver.cease()
            driver.stop_building()
            self._stop()
            driver.wait_until_closed()
            if driver.traits.can_switch:
                driver.switch(False)
            self._rest.run()
        else:
            for group in self.weapon_groups():
                weapons = [weapon for weapon in self._weapons(slots) if weapon.slot in group]
                if weapons and kind == "test-weapons":
                    self.drill.run(weapons)
                elif weapons:
                    self.drill.confirm(weapons)

    def _test_building(self) -> None:
        driver, machine = self.driver, self.machine
        if not driver.is_building:
            driver.build(0)
        if not driver.wait_for(lambda: driver.is_spraying) and not driver.is_on and not driver.traits.is_factory:
            driver.switch(True)
            driver.wait_for(lambda: driver.is_spraying)
        call = driver.build_call
        if driver.is_spraying:
            self.has_built = True
            driver.wait(0.5)
        elif call is not None and call.thread is not None and not machine.is_halted:
            if driver.traits.has_build_list:
                message = f"the unit never begins to build: INBUILDSTANCE is still 0 long after {call.name}"
                machine.report(WARNING, "builder-no-stance", message, call.thread)
            else:
                message = f"building was not played, because INBUILDSTANCE is still 0 long after {call.name}"
                machine.report_at(INFO, NOT_TESTED, message, machine.entry_of(call.name))

    def _stop(self) -> None:
        if self.driver.is_moving:
            self._rest.note_stop()
        self.driver.stop()

    def _weapons(self, slots: tuple[int, ...]) -> list[WeaponDriver]:
        return [weapon for weapon in self.driver.weapons if not slots or weapon.slot in slots]


def _title_of(slots: tuple[int, ...]) -> str:
    return f"weapon{'s' if len(slots) > 1 else ''} {', '.join([str(slot) for slot in slots])}"
