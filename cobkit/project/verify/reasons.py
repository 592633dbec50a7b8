"""This module says why a source does not give its binary. `verify`, `build` and `lint` all use these words."""

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import format_scale
from cobkit.cob.container import SHORT_OPCODES, has_short_opcodes
from cobkit.compiler.object_code import CompiledUnit
from cobkit.ir.lift import lift
from cobkit.project.diff.changes import CHANGED, ScriptChange, changes_from, summary
from cobkit.project.diff.statements import departures
from cobkit.project.verify.alignment import has_same_tables
from cobkit.project.verify.match import PairMatch


class Staleness(NamedTuple):
    """This says how a binary differs from its source, leaving out what only its old compiler caused."""

    reason: str
    causes: tuple[Span, ...] = ()
    """If the source departs from the binary only in headers, these are the lines."""


def staleness(match: PairMatch) -> Staleness:
    """Describes a stale pair."""
    reason, positions = _compare(match)
    return Staleness(reason, _header_lines(match.nearest_unit, positions) if match.nearest_unit else ())


def stale_reason(match: PairMatch) -> str:
    """Returns, in a few words, how a stale binary differs from its source."""
    return _compare(match)[0]


def _compare(match: PairMatch) -> tuple[str, list[int]]:
    """Returns the reason, and where the source departs. It decompiles only if the statements do not show enough."""
    binary, unit = match.binary, match.nearest_unit
    assert binary
    assert unit
    if has_short_opcodes(binary):
        return SHORT_OPCODES, []
    found = departures(lift(binary, unit.code.engine), lift(unit.cob, unit.code.engine))
    if found.scripts and found.is_complete and has_same_tables(unit.cob, binary):
        reason = summary([ScriptChange(script, CHANGED, []) for script in found.scripts])
    else:
        reason = summary(changes_from(binary, unit))
    if old := match.replaced_linear_scale():
        reason = f"its linear scale is {format_scale(old)}, not {format_scale(unit.scales.linear)}; {reason}"
    return reason, found.positions


def error_reason(match: PairMatch, source: str) -> str:
    """Returns the first error of a pair, with its place, on one line."""
    first, *others = match.errors
    span = first.span
    place = f"line {span.line}" if span.path == source and span.line else span._replace(column=0)
    return f"{place}: {first.message} (and {len(others)} more)" if others else f"{place}: {first.message}"


def _header_lines(unit: CompiledUnit, positions: list[int]) -> tuple[Span, ...]:
    """Returns the lines of headers behind some positions, or nothing if the source itself is behind one."""
    spans: dict[Span, None] = {}
    for position in positions:
        constant = unit.code.words[position + 1 : position + 2]
        place = unit.source_map.locate(position, str(constant[0]) if constant else "")
        macros = [note.span for note in place.notes[:1] if "define" in note.span.text]
        span = macros[0] if macros else place.span
        if span.path == unit.code.path:
            return ()
        spans[span] = None
    return tuple(spans)
