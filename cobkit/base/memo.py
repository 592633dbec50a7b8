"""This module has a cache for the functions that run once for every line or statement."""

# native: source

from __future__ import annotations

from collections.abc import Callable

from cobkit.base import limits
from cobkit.base.light_typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= limits.CACHE_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoize(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Returns a function with a cache. Unlike with `lru_cache`, a hit is one dictionary look-up."""
    return _Memo(function).__getitem__
