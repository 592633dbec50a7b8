"""This module has the kinds of work that a script gives the engine, and what each one costs."""

from __future__ import annotations

from cobkit.base.light_typing import Final

WEIGHTS: Final = {
    "instructions": 1.0,
    "wakeups": 12.0,
    "callins": 80.0,
    "threads": 240.0,
    "engine_calls": 3.5,
    "animations": 9.0,
    "animation_steps": 9.0,
}
"""These are in plain instructions. benchmarks/viewer_costs.py measures them in a real engine."""


class Work:
    """This counts the work of a statement, a line, a script or a whole unit."""

    def __init__(self) -> None:
        self.counts = dict.fromkeys(WEIGHTS, 0)
        self.stack = 0
        """This is the most values that a thread held."""

    @property
    def cost(self) -> float:
        """This is the weighted sum of the counts."""
        return sum([count * WEIGHTS[kind] for kind, count in self.counts.items()])

    def add(self, other: Work) -> None:
        """Adds other work to this."""
        for kind, count in other.counts.items():
            self.counts[kind] += count
        self.stack = max(self.stack, other.stack)

    def record(self, seconds: float) -> dict[str, float]:
        """Returns the figures for each second of the game, as JSON output gives them."""
        rates = {kind: round(count / seconds, 2) for kind, count in {"cost": self.cost, **self.counts}.items()}
        return {**rates, "stack": self.stack}
