"""This module has a cache for the functions that run once for every line or statement."""

# native: cob

from __future__ import annotations

from collections.abc import Callable

from cobkit.base import limits
from cobkit.base.light_typing import Final, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_ENTRIES: Final = limits.CACHE_ENTRIES


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        return remember(self, key, self._function(key))


def memoize(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Returns a function with a cache. Unlike with `lru_cache`, a hit is one dictionary look-up."""
    return _Memo(function).__getitem__


def remember(cache: dict[Key, Value], key: Key, value: Value) -> Value:
    """Stores a value in a bounded cache, and returns it. Compiled code reads its own dictionary faster than a memo."""
    if len(cache) >= _MOST_ENTRIES:
        cache.clear()
    cache[key] = value
    return value
