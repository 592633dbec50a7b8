"""This module tells engines from their forks."""

from __future__ import annotations

from collections.abc import Collection

from cobkit.base.spec_types import Engine
from cobkit.generated.profiles import ENGINES


def without_forks(names: Collection[str]) -> list[Engine]:
    """Returns the named engines, but for each fork whose parent is among them.

    Messages list these, and guesses choose among them.
    """
    return [ENGINES[name] for name in names if ENGINES[name].like not in names]
