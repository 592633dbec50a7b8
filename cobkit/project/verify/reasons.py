"""This module says why a source does not give its binary. `verify`, `build` and `lint` all use these words."""

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.base.settings import format_scale
from cobkit.cob.container import SHORT_OPCODES, has_short_opcodes
from cobkit.ir.lift import lift
from cobkit.project.diff.changes import ScriptChange, changes_from, summary
from cobkit.project.diff.statements import changed_positions
from cobkit.project.verify.match import PairMatch


def stale_changes(match: PairMatch) -> list[ScriptChange]:
    """Returns what differs between the binary and its source, leaving out what only its old compiler caused."""
    unit = match.nearest_unit
    return changes_from(match.binary, unit) if match.binary and unit else []


def stale_reason(match: PairMatch, changes: list[ScriptChange] | None = None) -> str:
    """Returns, in a few words, how a stale binary differs from its source."""
    if match.binary and has_short_opcodes(match.binary):
        return SHORT_OPCODES
    reason = summary(stale_changes(match) if changes is None else changes)
    old = match.replaced_linear_scale()
    if old and match.unit:
        return f"its linear scale is {format_scale(old)}, not {format_scale(match.unit.scales.linear)}; {reason}"
    return reason


def error_reason(match: PairMatch, source: str) -> str:
    """Returns the first error of a pair, with its place, on one line."""
    first, *others = match.errors
    place = (
        f"line {first.span.line}" if first.span.path == source and first.span.line else first.span._replace(column=0)
    )
    return f"{place}: {first.message} (and {len(others)} more)" if others else f"{place}: {first.message}"


def header_causes(match: PairMatch) -> list[Span]:
    """Returns the lines of headers at which the source departs from the binary, if it does so nowhere else."""
    unit = match.nearest_unit
    if match.binary is None or unit is None:
        return []
    code = unit.code
    spans = []
    for position in changed_positions(lift(match.binary, code.engine), lift(unit.cob, code.engine)):
        constant = code.words[position + 1 : position + 2]
        place = unit.source_map.locate(position, str(constant[0]) if constant else "")
        macros = [note.span for note in place.notes[:1] if "define" in note.span.text]
        spans.append(macros[0] if macros else place.span)
    return [] if any(span.path == code.path for span in spans) else list(dict.fromkeys(spans))
