"""This module looks up rules by the names that users write in options, comments and stored files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from cobkit.base.diagnostics import ERROR, INFO, WARNING, did_you_mean
from cobkit.base.engines import without_forks
from cobkit.base.spec_types.rules import Rule
from cobkit.generated.rules import RULES

COMPILE_ERROR = "compile-error"
CHECK_NOT_RUN = "check-not-run"
SCENARIO_FAILED = "scenario-failed"
NEVER_ACCEPTED = frozenset([CHECK_NOT_RUN, SCENARIO_FAILED])
"""No comment, setting or baseline can silence these rules."""
OF_FILES = frozenset(
    [CHECK_NOT_RUN, "stale-cob", "linear-scale", "unknown-definition", "missing-base", "unused-setting"]
)
"""These come from reading and pairing files, and not from a check of lint's, so any command may report them."""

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
    """Returns today's ids for an id of any release. The set is empty if there never was such a rule."""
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


def found_only_by(*finders: str) -> frozenset[str]:
    """Returns the ids of the rules that nothing but these stages reports."""
    return frozenset(rule.name for rule in RULES.values() if set(rule.found_by) <= set(finders)) - OF_FILES


def explanation(rule: Rule) -> str:
    """Returns a rule's description and examples as plain text."""
    from textwrap import fill, indent

    engines = ", ".join(engine.title for engine in without_forks(rule.engines)) or "all engines"
    parts = [f"{rule.name} ({rule.severity}; {engines})", rule.summary, fill(rule.why, 100)]
    if rule.in_engine:
        parts.append(fill(rule.in_engine, 100))
    if rule.found_by == ("simulator",):
        parts.append("Only `cobkit simulate` and `cobkit check` find this.")
    if rule.fix:
        parts.append(f"--fix: {rule.fix}")
    if rule.unsafe_fix:
        parts.append(f"--fix --unsafe-fixes: {rule.unsafe_fix}")
    examples = [(f"Given {path}:", text) for path, text in rule.given]
    examples += [("Faulty:", rule.faulty), ("Corrected:", rule.corrected)]
    parts += [f"{title}\n{indent(text.rstrip(), '    ')}" for title, text in examples]
    return "\n\n".join(parts) + "\n"
