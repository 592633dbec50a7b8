"""What a rule reports, before it is placed in a text."""

from __future__ import annotations

from cobkit.base.light_typing import NamedTuple

Declaration = tuple[str, int, int]
"""(kind, number, script), as `Unit.declaration` takes them."""


class Finding(NamedTuple):
    rule: str
    place: int | Declaration
    """A word of the code, or a declaration."""
    message: str
    """At a declaration, NAME stands for what is declared."""
    severity: str = ""
    """Below the rule's own, where this case is less certain or does less harm."""


NAME = "\0"
