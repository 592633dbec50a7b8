"""This module defines the orders that a life, a search and a scenario are made of. docs/scenarios.md explains them."""

from __future__ import annotations

from cobkit.base.light_typing import Final, NamedTuple

ORDER_PARAMETERS: Final[dict[str, tuple[str, ...]]] = {
    "create": (),
    "finish": (),
    "on": (),
    "off": (),
    "move": (),
    "speed-up": (),
    "turn": ("degrees",),
    "stop": (),
    "terrain": ("band",),
    "road": ("is_on",),
    "veteran": ("level",),
    "attack": ("heading", "pitch", "weapon..."),
    "cease": (),
    "reaim": ("ticks", "weapon..."),
    "build": ("heading",),
    "stop-building": (),
    "load": (),
    "unload": (),
    "hit": ("health",),
    "other-call-ins": (),
    "kill": ("severity", "damage_type"),
    "test-weapons": ("weapon...",),
    "test-firing": ("weapon...",),
    "test-building": (),
    "test-rest": (),
}
"""A parameter that ends in `...` may be given any number of times."""


class BadValue(ValueError):
    """A name or a value does not fit the script."""


class Order(NamedTuple):
    """An order is something that a player or the game does to a unit, and the ticks that pass after it."""

    kind: str
    arguments: tuple[int, ...] = ()
    ticks: int = 0

    def __str__(self) -> str:
        return " ".join([self.kind, *map(str, self.arguments)])
