"""This module has the types of the facts in `spec/roles.yaml`."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple


class Role(NamedTuple):
    """A role names the variables or signals that are used in one way. `spec/schema/roles.yaml` explains the fields."""

    name: str
    of: str
    clues: tuple[str, ...]
    unless: tuple[str, ...] = ()
