"""This module judges whether a binary may be replaced. `build` and `compile -o` both ask it."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cobkit.base.diagnostics import WARNING, Diagnostic, Span
from cobkit.base.light_typing import Literal, NamedTuple
from cobkit.base.settings import Settings, format_scale
from cobkit.cob.container import Cob
from cobkit.compiler.differences import RULE as DIALECT_DIFFERENCE
from cobkit.compiler.object_code import CompiledUnit
from cobkit.compiler.scales.decision import RULE as UNKNOWN_SCALE
from cobkit.compiler.scales.decision import ScaleDecision, replaced_linear_scale
from cobkit.compiler.scales.records import ExistingBinary, records_around
from cobkit.workspace import Workspace


class Hold(NamedTuple):
    """A hold is a reason to leave a binary as it is."""

    kind: Literal["empty", "scale", "meaning"]
    reason: str
    places: tuple[Diagnostic, ...] = ()
    """These are the lines of the source that would get another meaning."""


class Review(NamedTuple):
    """A review says what replacing a binary would do, besides carrying out the edits to its source."""

    hold: Hold | None = None
    warnings: tuple[Diagnostic, ...] = ()
    """These are to be shown if the binary is replaced."""
    mended: tuple[str, ...] = ()
    """These kinds of harmless faults of old compilers would go away."""


def review(unit: CompiledUnit, decision: ScaleDecision, old: ExistingBinary, workspace: Workspace) -> Review:
    """Looks for what a new binary would change or lose, although nobody asked for that."""
    if old.cob is None or old.path is None:
        return Review()
    code = unit.code
    if old.cob.scripts and not unit.cob.scripts:
        return Review(Hold("empty", f"{os.path.basename(code.path)} has no scripts, so all of them would be lost"))
    record = records_around(old.path, workspace).find(code, old)
    hold, warnings, mended = None, [], []
    if not (record and record.is_own and record.dialect == code.dialect.name):
        from cobkit.compiler.rebuilding import changed_meanings, repaired_faults

        warnings = [change.diagnostic(code) for change in changed_meanings(code, unit.scales, old.cob)]
        mended = [*repaired_faults(old.cob, unit.cob, code.engine), *_rounding(unit, old.cob)]
        if warnings:
            reason = "the old compiler read a line in another way, and a build would change what that line does"
            hold = Hold("meaning", reason, tuple(warnings))
    if replaced := replaced_linear_scale(code, decision, old, workspace):
        was, now = format_scale(replaced), format_scale(unit.scales.linear)
        message = f"every distance changes: its linear scale is {was}, and the settings say {now}"
        warnings.append(Diagnostic(WARNING, UNKNOWN_SCALE, message, Span(old.path)))
        if decision.linear.conflict:
            hold = Hold("scale", decision.linear.conflict)
    return Review(hold, tuple(warnings), tuple(mended))


def replacement_warnings(found: Iterable[Diagnostic], review: Review, chosen: Settings) -> list[Diagnostic]:
    """Returns the warnings for a binary that is replaced.

    The review has asked the binary itself what would change, so guesses about other compilers stay only for --strict.
    """
    return [*[d for d in found if chosen.strict or d.rule != DIALECT_DIFFERENCE], *review.warnings]


def is_overruled(hold: Hold, chosen: Settings, force: bool, is_named: bool) -> bool:
    """Tells whether `--force` ends a hold. For a whole folder it does not, as nobody has looked at each unit."""
    return force and (is_named or (hold.kind == "meaning" and chosen.dialect is not None))


def _rounding(unit: CompiledUnit, old: Cob) -> list[str]:
    words = set(old.words)
    for literal in unit.code.literals():
        if unit.scales.value_of(literal) not in words:
            if any(unit.scales._replace(rounding=way).value_of(literal) in words for way in ("truncate", "nearest")):
                return ["rounding by 1"]
    return []
