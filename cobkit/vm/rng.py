"""This module draws the engines' random numbers from a seed."""

# native: vm

from __future__ import annotations

from abc import ABC, abstractmethod
from random import Random

from cobkit.base.light_typing import Final
from cobkit.cob.instructions import ALL_BITS, wrap

_MODULUS: Final = (1 << 31) - 1


class Rng(ABC):
    """A source of random numbers."""

    @abstractmethod
    def below(self, count: int) -> int:
        """Returns a number from 0 to `count` - 1."""

    @abstractmethod
    def between(self, low: int, high: int) -> int:
        """Returns what `rand(low, high)` gives. Raises ZeroDivisionError where the engine divides by zero."""


class ParkMillerRng(Rng):
    """TA's own generator. The seed stands in for its clock."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ 0x66E29572 | 1) & ALL_BITS

    def below(self, count: int) -> int:
        self._state = self._state * 16807 % _MODULUS
        return self._state % count

    def between(self, low: int, high: int) -> int:
        count = wrap(high - low + 1)
        return low if count < 2 else wrap(low + self.below(count))


class UniformRng(Rng):
    """A stand-in for a generator that the whole game shares: the range is right, and the sequence is cobkit's."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._random: Random | None = None
        """Seeding is slow, and many runs draw nothing."""

    def below(self, count: int) -> int:
        if self._random is None:
            self._random = Random(self._seed)
        return self._random.getrandbits(64) % count

    def between(self, low: int, high: int) -> int:
        return wrap(low + self.below((high - low + 1) & ALL_BITS))


RNGS: Final[dict[str, type[ParkMillerRng | UniformRng]]] = {"park_miller": ParkMillerRng, "uniform": UniformRng}
