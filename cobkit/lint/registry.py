"""This module ties each check to the rules of `spec/rules.yaml` that it reports."""

# native: lint

from __future__ import annotations

from collections.abc import Callable, Iterator

from cobkit.base.diagnostics import Fix, Span
from cobkit.base.light_typing import TYPE_CHECKING, Final, final
from cobkit.base.source_map import Place
from cobkit.generated.rules import RULES
from cobkit.ir.call_graph import Procedure
from cobkit.lint.context import LintContext
from cobkit.lint.fixes import FixSite

if TYPE_CHECKING:
    from cobkit.game.catalog import Game, UnitDefinition

NAME: Final = "\0"
"""In the message of a finding at a declaration, this stands for the declared name."""


@final
class Declared:
    """This is the declaration of a piece, a static, a script, or a local of `script`."""

    def __init__(self, kind: str, number: int, script: int = 0) -> None:
        self.kind = kind
        self.number = number
        self.script = script


@final
class Finding:
    """A finding is what a check reports, before it is placed in a text."""

    def __init__(
        self,
        place: int | Declared | Place | Span,
        message: str,
        severity: str = "",
        fix: Callable[[FixSite], Fix | None] | None = None,
        rule: str = "",
    ) -> None:
        self.place = place
        """This is a position in the code, a declaration, or a place in a file."""
        self.message = message
        self.severity = severity
        """This lowers the rule's severity, for a case that is less certain or does less harm."""
        self.fix = fix
        """This makes the edits. It is called only for a BOS source, and only when a fix is wanted."""
        self.rule = rule
        """Only a check that reports several rules needs to set this."""


Check = Callable[[LintContext], Iterator[Finding]]
DefinitionCheck = Callable[["Game", "UnitDefinition"], Iterator[Finding]]

CHECKS: dict[Check, tuple[str, ...]] = {}
"""These run on each script file. Each has the ids of the rules that it reports."""
DEFINITION_CHECKS: dict[str, DefinitionCheck] = {}
"""These run on each unit of a game, whether it has a script or not."""


def check(*rules: str) -> Callable[[Check], Check]:
    """Registers a check of a script file. It runs if one of its rules is selected and applies to the engine."""

    def register(function: Check) -> Check:
        CHECKS[function] = tuple(map(_known, rules))
        return function

    return register


def definition_check(rule: str) -> Callable[[DefinitionCheck], DefinitionCheck]:
    """Registers a check of a unit's definition."""

    def register(function: DefinitionCheck) -> DefinitionCheck:
        DEFINITION_CHECKS[_known(rule)] = function
        return function

    return register


def require_checks(reported_elsewhere: frozenset[str]) -> None:
    """Raises LookupError if the spec says that lint finds a rule which nothing reports."""
    reported = reported_elsewhere.union(DEFINITION_CHECKS, *CHECKS.values())
    for rule in RULES.values():
        if "lint" in rule.found_by and rule.name not in reported:
            raise LookupError(f"the rule '{rule.name}' of spec/rules.yaml has no check in cobkit/lint/rules/")


def header_of(procedure: Procedure) -> Declared:
    """Returns the place of a finding about a script as a whole."""
    return Declared("script", procedure.number)


def _known(rule: str) -> str:
    if rule not in RULES:
        raise LookupError(f"there is no rule '{rule}' in spec/rules.yaml; add it, and run 'python -m codegen'")
    return rule
