"""This module looks up rules by the names that users write in options, comments and stored files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from cobkit.base.diagnostics import ERROR, INFO, WARNING, did_you_mean
from cobkit.generated.rules import RULES

SARIF_PREFIX = "cob."
"""Rule ids start with this in SARIF, as they do in kbot's logs."""

RULE_SETS = {
    **{name: frozenset(r.name for r in RULES.values() if name in r.sets) for name in ("kbot", "game")},
    **{level: frozenset(r.name for r in RULES.values() if r.severity == level) for level in (ERROR, WARNING, INFO)},
    "all": frozenset(RULES),
}
"""Each of these names stands for several rules."""


@cache
def ids_meant(name: str) -> frozenset[str]:
    """Return today's ids for an id of any release. The set is empty if there never was such a rule."""
    name = name.removeprefix(SARIF_PREFIX)
    return frozenset(rule.name for rule in RULES.values() if name == rule.name or name in rule.old_ids)


def rules_named(names: Iterable[str]) -> frozenset[str]:
    """Returns the ids that some names of rules and sets stand for. It raises ValueError for an unknown name."""
    found: set[str] = set()
    for name in names:
        meant = RULE_SETS.get(name) or ids_meant(name)
        if not meant:
            raise ValueError(f"there is no rule '{name}'{did_you_mean(name, [*RULES, *RULE_SETS])}")
        found |= meant
    return frozenset(found)
