"""This module searches for faults that need orders in some special sequence, and shortens the sequences that it finds.

A sequence that runs new code is kept and changed further. One seed always gives one search.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from cobkit.base.diagnostics import INFO
from cobkit.base.light_typing import NamedTuple
from cobkit.sim.lifecycle import Life
from cobkit.sim.orders import Order
from cobkit.sim.unit_driver import LAND, WATER
from cobkit.vm.faults import Fault

NewLife = Callable[[int], Life]
"""It returns a unit that has not been created yet, in a new machine with this seed."""

_DEATHS = ((20, 2), (140, 5), (75, 4))
"""Each is a severity and a type of damage. The life itself has a fourth."""
_FRUITLESS_RUNS = 2
_MOST_RUNS = 24
_MOST_ORDERS = 24
_NEW_ORDERS = 8
_PAUSES = (1, 3, 8, 20, 45, 90)
_HASTE = (4, 25)
_SHRINKING_RUNS = 60
_MOST_SHRUNK = 4
"""A script with more new faults than this has the others reported with their orders as they were found."""
_COSTLY_RULES = ("run-limit", "loop-never-yields")
"""A run that breaks one of these takes long, so no more are played."""
_LOCAL_RULES = ("div-zero", "division-overflow", "missing-piece", "unknown-port", "bad-operand")
"""For these rules, each place is a fault of its own."""
_OPPOSITES = {"move": "stop", "stop": "move", "on": "off", "off": "on", "attack": "cease", "build": "stop-building"}


class Replay(NamedTuple):
    """A replay is what it takes to get a fault again."""

    fault: Fault
    orders: tuple[Order, ...]
    seed: int
    is_from_search: bool = False

    @property
    def births(self) -> int:
        """This many orders at the start bring the unit into the game."""
        return next((n + 1 for n, order in enumerate(self.orders) if order.kind == "finish"), len(self.orders))


class SearchResult(NamedTuple):
    """This is what a search added to the life."""

    replays: list[Replay]
    executed: set[int]
    """These positions ran, in the life or in the search."""
    runs: int


def search(life: Life, new_life: NewLife, seed: int, runs: int | None = None, reaim_ticks: int = 0) -> SearchResult:
    """Plays other sequences of orders after `life`. By default it ends when a few in a row have run no new code."""
    random, choices, trials = Random(seed), _choices(life), _Trials(life, new_life, seed)
    birth, ending = life.birth(reaim_ticks), _ending(life)
    for death in _DEATHS if runs != 0 else ():
        trials.play((*birth, Order("kill", death)))
    pool: list[list[Order]] = []
    done = fruitless = 0
    while done < (_MOST_RUNS if runs is None else runs) and not trials.has_halted:
        if done == 0:
            middle = _changes_of_mind(choices)
        elif pool and done % 2 == 0:
            middle = _mutated(random.choice(pool), choices, random)
        else:
            middle = _fresh(choices, random)
        done, fruitless = done + 1, fruitless + 1
        if trials.play((*birth, *middle, *ending)):
            pool.append(middle)
            fruitless = 0
        if runs is None and fruitless == _FRUITLESS_RUNS:
            break
    return SearchResult(trials.replays, trials.executed, done)


class _Trials:
    """This plays sequences, and keeps the code and the faults that are new."""

    def __init__(self, life: Life, new_life: NewLife, seed: int) -> None:
        self._new_life = new_life
        self._seed = seed
        self.executed = set(life.machine.executed)
        self.replays: list[Replay] = []
        self.has_halted = False
        self._places = set(life.machine.faults)
        # Nobody knows how often an engine with few threads calls in, so only the calm life may run out of them.
        self._rules = {"too-many-threads", *(f.rule for f in life.machine.faults.values() if f.severity != INFO)}

    def play(self, orders: tuple[Order, ...]) -> bool:
        """Plays a sequence in a new machine, and tells whether it ran new code."""
        if self.has_halted:
            return False
        self._seed += 1
        machine = _played(self._new_life, orders, self._seed).machine
        self.has_halted = any(fault.rule in _COSTLY_RULES for fault in machine.faults.values())
        for key, fault in machine.faults.items():
            # A rule that is broken again at another place mostly shows the same fault from another side.
            is_new = fault.rule in _LOCAL_RULES or fault.rule not in self._rules
            if is_new and key not in self._places and fault.severity != INFO:
                self._places.add(key)
                self._rules.add(fault.rule)
                replay = Replay(fault, orders, self._seed, True)
                is_affordable = len(self.replays) < _MOST_SHRUNK and not self.has_halted
                self.replays.append(shrink(replay, self._new_life) if is_affordable else replay)
        before = len(self.executed)
        self.executed.update(machine.executed)
        return len(self.executed) > before


def shrink(replay: Replay, new_life: NewLife) -> Replay:
    """Leaves out every order that the fault does not need. The unit is still created and finished first."""
    key, budget = (replay.fault.rule, replay.fault.position), _SHRINKING_RUNS
    first = replay.births
    size = len(replay.orders) - first
    while size:
        end = len(replay.orders)
        while end > first and budget:
            start = max(first, end - size)
            orders = replay.orders[:start] + replay.orders[end:]
            budget -= 1
            if fault := _played(new_life, orders, replay.seed).machine.faults.get(key):
                replay = replay._replace(fault=fault, orders=orders)
            end = start
        size //= 2
    return replay


def _played(new_life: NewLife, orders: tuple[Order, ...], seed: int) -> Life:
    life = new_life(seed)
    for order in orders:
        life.obey(order)
    return life


def _choices(life: Life) -> list[Order]:
    """Returns the orders that a player can give this unit, and what else can happen to it."""
    driver, traits = life.driver, life.driver.traits
    choices = [Order("hit", (health,)) for health in (45, 3)]
    if traits.can_switch:
        choices += [Order("on"), Order("off")] * 2
    if traits.can_move:
        choices += [Order("move"), Order("move"), Order("stop")]
        if driver.callins.names("steer"):
            choices += [Order("turn", (-3,)), Order("turn", (0,)), Order("road", (1,)), Order("road", (0,))]
        if traits.can_enter_water and not traits.lives_in_water:
            choices += [Order("terrain", (WATER,)), Order("terrain", (LAND,))]
    if driver.weapons:
        choices += [Order("attack", angles) for angles in ((15, 5), (-130, 40), (175, -5))]
        choices += [Order("cease"), Order("veteran", (1000,))]
        for weapon in driver.weapons:
            if not driver.fires_by_itself(weapon):
                choices.append(Order("attack", (-25, 2, weapon.slot)))
    if traits.is_builder:
        choices += [Order("build", (40,)), Order("build", (-170,)), Order("stop-building")]
    if traits.is_transport:
        choices += [Order("load"), Order("unload")]
    return choices


def _ending(life: Life) -> list[Order]:
    """After any orders, the unit must still be able to do what it did in its life."""
    traits, orders = life.driver.traits, [Order("stop-building")]
    if traits.can_switch:
        orders.append(Order("on" if traits.starts_on else "off"))
    if traits.can_enter_water and not traits.lives_in_water:
        orders.append(Order("terrain", (LAND,)))
    if slots := [
        w.slot for w in life.driver.weapons if w.slot in life.drill.plain_slots and life.driver.fires_by_itself(w)
    ]:
        orders.append(Order("test-firing", tuple(slots)))
    if life.has_built:
        orders += [Order("cease"), Order("stop"), Order("test-building")]
    return [*orders, Order("test-rest")]


def _changes_of_mind(choices: list[Order]) -> list[Order]:
    """An order that is taken back while its animation runs is what most often breaks a script."""
    orders = []
    for kind in ("on", "move", "attack", "build"):
        for order in [order for order in choices if order.kind == kind][:1]:
            for ticks in _HASTE:
                orders += [order._replace(ticks=ticks), Order(_OPPOSITES[kind], (), ticks)]
    return orders


def _fresh(choices: list[Order], random: Random) -> list[Order]:
    orders: list[Order] = []
    while len(orders) < min(_NEW_ORDERS, len(choices)):
        order = random.choice(choices)
        orders.append(order._replace(ticks=random.choice(_PAUSES)))
        if order.kind in _OPPOSITES and random.random() < 0.4:
            orders.append(Order(_OPPOSITES[order.kind], (), random.choice(_PAUSES)))
    return orders


def _mutated(orders: list[Order], choices: list[Order], random: Random) -> list[Order]:
    orders = [order._replace(ticks=random.choice(_PAUSES)) if random.random() < 0.3 else order for order in orders]
    at = random.randrange(len(orders) + 1)
    orders[at:at] = _fresh(choices, random)[: _NEW_ORDERS // 2]
    return orders[:_MOST_ORDERS]
