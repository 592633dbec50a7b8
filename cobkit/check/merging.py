"""This module reports a fault that several stages of a check find only once."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from cobkit.base.diagnostics import Diagnostic, Note
from cobkit.base.rules import COMPILE_ERROR
from cobkit.check.jobs import BUILD
from cobkit.fs.paths import stem_of
from cobkit.lint.ordering import SEVERITY_RANKS, in_order

_OF_THE_WHOLE_FILE = (COMPILE_ERROR, "restore-unkillable")
"""Stages place a fault of these rules in different scripts."""
_CAUSES = {
    "runs-outside-code": ("falls-off-end", "bad-jump"),
    "aim-ready-early": ("wait-for-nothing",),
    "aim-never-ready": ("wait-never-ends", "self-signal"),
    "stack-overflow": ("recursive-call",),
}
"""A finding of one of these rules is what follows from a finding of the others in the same script."""
_LINKED = frozenset(_CAUSES).union(*_CAUSES.values())
_stem_of = cache(stem_of)


def each_cause_once(found: Mapping[str, list[Diagnostic]]) -> list[Diagnostic]:
    """Returns the findings of all stages. Where stages agree on a fault, the first of the most severe stays."""
    causes = [list(map(_cause, findings)) for findings in found.values()]
    owners: dict[tuple[str, str, str], tuple[int, int]] = {}
    for order, findings in enumerate(found.values()):
        for finding, cause in zip(findings, causes[order]):
            claim = (SEVERITY_RANKS[finding.severity], order)
            if claim < owners.setdefault(cause, claim):
                owners[cause] = claim
    # The first stage groups stale binaries by their causes, and knows which of them are held.
    kept = [
        finding
        for order, (stage, findings) in enumerate(found.items())
        for finding, cause in zip(findings, causes[order])
        if owners[cause][1] == order and (cause[0] != "stale-cob" or stage == BUILD or BUILD not in found)
    ]
    return _with_effects_joined(in_order(kept))


def _with_effects_joined(findings: list[Diagnostic]) -> list[Diagnostic]:
    """Of a cause and its effect, the more severe stays, or else the cause. The other becomes a note on it."""
    left = dict(enumerate(findings))
    first = {_cause(findings[index]): index for index in reversed(left) if findings[index].rule in _LINKED}
    for (rule, stem, script), effect in first.items():
        causes = [first[name, stem, script] for name in _CAUSES.get(rule, ()) if (name, stem, script) in first]
        if causes and min(causes) in left:
            stays, goes = sorted([min(causes), effect], key=lambda index: SEVERITY_RANKS[findings[index].severity])
            other = left.pop(goes)
            note = Note(other.span, f"{other.message} [{other.rule}]")
            left[stays] = left[stays]._replace(notes=(note, *left[stays].notes))
    return list(left.values())


def _cause(finding: Diagnostic) -> tuple[str, str, str]:
    """One stage may place a finding in a source and another in its binary, so the suffix does not count."""
    return finding.rule, _stem_of(finding.span.path), "" if finding.rule in _OF_THE_WHOLE_FILE else finding.script
