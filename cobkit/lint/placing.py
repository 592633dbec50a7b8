"""This module runs the selected checks on one script file, and places their findings in its text."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from cobkit.base.diagnostics import INFO, Diagnostic, Quota, Span
from cobkit.base.source_map import Place
from cobkit.generated.rules import RULES
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import make_fix
from cobkit.lint.registry import CHECKS, NAME, Check, Declared, Finding


def run_checks(
    context: LintContext, rules: frozenset[str], counted: frozenset[str], with_fixes: bool
) -> Iterator[Diagnostic]:
    """Yields the findings of some rules. In a binary, the hints of the `counted` rules get no line."""
    wanted, checks = _plan(rules, context.engine.name)
    path = context.script.path
    whole_file = Span(path) if path.lower().endswith(".cob") else None
    quota = Quota()
    for check, own_rules in checks:
        for finding in check(context):
            if not finding.rule and len(own_rules) > 1:
                raise LookupError(f"{check.__name__} reports several rules, so each finding must name one")
            rule = RULES[finding.rule or own_rules[0]]
            if rule.name not in wanted or not (message := quota.admit(finding.severity, rule.name, finding.message)):
                continue
            place, severity = finding.place, finding.severity or rule.severity
            if whole_file is not None and severity == INFO and rule.name in counted and not isinstance(place, Span):
                owner, subject = _script_around(place, context), _told_apart(place)
                yield Diagnostic(severity, rule.name, message, whole_file, (), None, owner, subject)
            else:
                fix = finding.fix if with_fixes else None
                yield _placed(Finding(place, message, severity, fix, rule.name), context)


@lru_cache(16)
def _plan(rules: frozenset[str], engine: str) -> tuple[set[str], list[tuple[Check, tuple[str, ...]]]]:
    """Returns those of some rules that apply to an engine, and the checks that report them."""
    wanted = {name for name in rules if not RULES[name].engines or engine in RULES[name].engines}
    return wanted, [(check, own_rules) for check, own_rules in CHECKS.items() if not wanted.isdisjoint(own_rules)]


def _told_apart(place: int | Declared | Place) -> str:
    """Returns what keeps two findings without a line from being taken for one."""
    return f"{place.kind} {place.number} {place.script}" if isinstance(place, Declared) else str(place)


def _placed(finding: Finding, context: LintContext) -> Diagnostic:
    place, message, source_map = finding.place, finding.message, context.script.source_map
    name = ""
    if isinstance(place, Declared):
        name, span, notes = source_map.declaration(place.kind, place.number, place.script)
        message = f"{name}: {message}" if place.kind == "script" else message.replace(NAME, name)
    elif isinstance(place, int):
        span, notes = source_map.locate(place)
    else:
        span, notes = Place(place) if isinstance(place, Span) else place
    fix = None
    # A header or a macro serves other places too, so only the unit's own text gets a fix.
    if finding.fix is not None and not notes and span.path == context.script.path and context.source is not None:
        fix = make_fix(finding.fix, context.source, span)
    return Diagnostic(finding.severity, finding.rule, message, span, notes, fix, _script_around(place, context), name)


def _script_around(place: int | Declared | Place | Span, context: LintContext) -> str:
    if isinstance(place, int):
        procedure = context.graph.procedure_at(place)
        return procedure.name if procedure else ""
    if isinstance(place, Declared) and place.kind in ("script", "local"):
        return context.graph.names[place.number if place.kind == "script" else place.script]
    return ""
