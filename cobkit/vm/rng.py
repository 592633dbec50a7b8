"""The engines' random numbers, under a seed."""

from __future__ import annotations

from random import Random

from cobkit.cob.instructions import ALL_BITS, wrap

_MODULUS = (1 << 31) - 1


class ParkMiller:
    """TA's own generator. The seed stands in for its clock."""

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ 0x66E29572 | 1) & ALL_BITS

    def below(self, count: int) -> int:
        self._state = self._state * 16807 % _MODULUS
        return self._state % count

    def between(self, low: int, high: int) -> int:
        count = wrap(high - low + 1)
        return low if count < 2 else wrap(low + self.below(count))


class Uniform:
    """For an engine whose generator the whole game shares: the range is right, the sequence is cobkit's."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def below(self, count: int) -> int:
        """Raises ZeroDivisionError for 0, as the engine does."""
        return self._random.getrandbits(64) % count

    def between(self, low: int, high: int) -> int:
        return wrap(low + self.below((high - low + 1) & ALL_BITS))


GENERATORS: dict[str, type[ParkMiller | Uniform]] = {"park_miller": ParkMiller, "uniform": Uniform}
