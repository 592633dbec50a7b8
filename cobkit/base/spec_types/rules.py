"""This module has the types of the facts in `spec/rules.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Items


class Rule(NamedTuple):
    name: str
    severity: str
    summary: str
    why: str
    faulty: str
    corrected: str
    engines: tuple[str, ...] = ()
    """Empty for all."""
    sets: tuple[str, ...] = ()
    fix: str = ""
    file: str = "scripts/tank.bos"
    options: str = ""
    given: Items = ()
