"""This module words what cobkit could not read of a game, since the checks that need it cannot run."""

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Span
from cobkit.game.defs.definitions import LoadFailure
from cobkit.game.tree import GameTree

UNKNOWN_RULE = "unknown-definition"
NOT_RUN_RULE = "check-not-run"
MISSING_BASE_RULE = "missing-base"

_ADVICE = "name its folder or archive with --base, or as `base` in cobkit.toml"
_EXAMPLES = 3


def unread_definitions(failure: LoadFailure, tree: GameTree, lacks_base: bool) -> Diagnostic:
    """Returns the finding for a file that could not be read. Without its base game, a sound file may fail too."""
    span = Span(tree.find(failure.name) or tree.root or ".", *failure.place)
    if failure.loss == "lua":
        message = f"the units that Lua defines are unknown, so no script is checked against them: {failure.reason}"
        return Diagnostic(ERROR, NOT_RUN_RULE, message, span)
    if failure.loss == "encoding":
        message = f"it is saved as {failure.reason}, which the engine cannot load; save it as UTF-8 without a BOM"
        return Diagnostic(ERROR, UNKNOWN_RULE, message, span)
    severity = ERROR if failure.loss in ("unit", "rewrite") and not lacks_base else WARNING
    return Diagnostic(severity, UNKNOWN_RULE, f"its definitions are unknown: {failure.reason}", span)


def unread_model(error: Diagnostic, is_known_kind: bool) -> Diagnostic:
    """Returns the finding for a model that could not be read. The engine knows more kinds than cobkit does."""
    return error._replace(severity=ERROR if is_known_kind else WARNING, rule=UNKNOWN_RULE)


def missing_base(name: str, is_named: bool, tree: GameTree) -> Diagnostic:
    """Returns the finding for a base game that was not found. If the user named it, that is an error."""
    if is_named:
        span = Span(tree.find("cobkit.toml") or tree.root or ".")
        return Diagnostic(ERROR, NOT_RUN_RULE, f"the base game '{name}' was not found", span, subject=name)
    span = Span(tree.find("modinfo.lua") or tree.find("modinfo.tdf") or tree.root or ".")
    message = f"this game builds on '{name}', which was not found, so missing files are not reported; {_ADVICE}"
    return Diagnostic(WARNING, MISSING_BASE_RULE, message, span, subject=name)


def missing_models(units: list[str], tree: GameTree, severity: str) -> Diagnostic:
    """Returns the one finding for a game that lacks so many models that it must be an add-on."""
    message = (
        f"{len(units)} units, such as {', '.join(units[:_EXAMPLES])}, name models that are not here; "
        f"if this is an add-on to another game, {_ADVICE}"
    )
    return Diagnostic(severity, MISSING_BASE_RULE, message, Span(tree.root or "."))
