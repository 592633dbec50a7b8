"""This module has the types of the facts in `spec/rules.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple
from cobkit.base.spec_types import Items


class Rule(NamedTuple):
    """A rule describes one kind of finding. `spec/schema/rules.yaml` explains the fields."""

    name: str
    severity: str
    summary: str
    why: str
    faulty: str
    corrected: str
    found_by: tuple[str, ...] = ("lint",)
    old_ids: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    """The rule applies to these engines, or to all if there are none."""
    sets: tuple[str, ...] = ()
    fix: str = ""
    unsafe_fix: str = ""
    in_engine: str = ""
    """This says what the faulty example did in a real engine. It comes from `spec/sightings.yaml`."""
    file: str = "scripts/tank.bos"
    options: str = ""
    given: Items = ()
