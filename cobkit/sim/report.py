"""This module puts a run into the terms of its source: findings, coverage and a trace."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from cobkit.base.diagnostics import Diagnostic, Note, Span
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.ir.cfg import stack_depths
from cobkit.ir.lift import lift
from cobkit.loader import LoadedScript
from cobkit.vm.faults import Fault
from cobkit.vm.recording import Event, Recording
from cobkit.vm.threads import KILLED, RETURNED
from cobkit.vm.unit import UnitState

if TYPE_CHECKING:
    from cobkit.sim.load import UnitScript

_EXCERPT = 120


class Coverage(NamedTuple):
    """Coverage says how many of the lines that can run did run."""

    lines: int
    missed: tuple[tuple[str, int], ...]
    """Each is the path and the number of a line that never ran."""
    gaps: tuple[tuple[str, int, int], ...] = ()
    """Each is the path, the first line and the last line of a stretch in which nothing ran."""

    @property
    def covered(self) -> int:
        """This many lines ran."""
        return self.lines - len(self.missed)

    @property
    def percent(self) -> int:
        """This is the share of the lines that ran, rounded down."""
        return self.covered * 100 // self.lines if self.lines else 100


class SourceLocator(dict[int, Span]):
    """A locator remembers the span of each code position. A position outside the code stands for the whole file."""

    def __init__(self, script: UnitScript) -> None:
        self.script = script

    def __missing__(self, position: int) -> Span:
        is_inside = not isinstance(self.script, LoadedScript) or 0 <= position < len(self.script.cob.code) // 4
        span = self[position] = self.script.source_map.span_at(position) if is_inside else Span(self.script.path)
        return span


def finding_record(finding: Diagnostic) -> dict[str, object]:
    """Returns a finding with its call stack, as JSON output gives it."""
    stack = [{"path": note.span.path, "line": note.span.line, "message": note.message} for note in finding.notes]
    return {**finding.record(), "stack": stack}


def diagnose(fault: Fault, machine: UnitState, places: SourceLocator) -> Diagnostic:
    """Places a fault and its call stack in the source."""
    notes = tuple(Note(places[entry.position], entry.remark) for entry in fault.backtrace)
    message = f"at {machine.time(fault.tick)}, {fault.message}"
    script = script_at(machine, fault.position)
    return Diagnostic(fault.severity, fault.rule, message, places[fault.position], notes, script=script)


def script_at(machine: UnitState, position: int) -> str:
    """Returns the name of the script whose code holds a position, or nothing."""
    before = [script for script in machine.script_table if script.entry <= position]
    return max(reversed(before), key=lambda script: script.entry).name if before else ""


def coverage_of(script: UnitScript, executed: set[int]) -> Coverage:
    """Counts the lines that ran. Lines that no path reaches, such as those after an endless loop, are left out."""
    reached: dict[tuple[str, int], bool] = {}
    for position in _reachable(script, executed):
        line = script.source_map.line_at(position)
        reached[line] = reached.get(line) or position in executed
    gaps = []
    for (path, has_run), group in groupby(sorted(reached), lambda line: (line[0], reached[line])):
        numbers = [number for _, number in group]
        if not has_run:
            gaps.append((path, numbers[0], numbers[-1]))
    return Coverage(len(reached), tuple(line for line, has_run in reached.items() if not has_run), tuple(gaps))


def _reachable(script: UnitScript, executed: set[int]) -> Iterator[int]:
    if not isinstance(script, LoadedScript):
        yield from script.source_map.positions_in_use(executed)
        return
    for function in lift(script.cob, script.engine).functions:
        for index in sorted(stack_depths(function)[0]) if function.scripts else ():
            yield function.statements[index].position


def trace_of(machine: UnitState, places: SourceLocator) -> Iterator[str]:
    """Yields a line of text for each event of a recorded run."""
    recording = machine.recording
    assert recording
    for event in recording.events:
        span = places[event.position]
        thread = f"{recording.threads[event.thread].script}#{event.thread}"
        yield f"{event.tick:6}  {thread:24} {span.path}:{span.line}: {_describe(event, span, recording)}"
    if recording.cut_at is not None:
        yield f"{recording.cut_at:6}  the recording is full"


def excerpt(span: Span) -> str:
    """Returns the line of a span, or only the part at the span if the line is long."""
    return (
        span.text.strip() if len(span.text) <= _EXCERPT else span.text[span.column - 1 :][: min(span.width, _EXCERPT)]
    )


def _describe(event: Event, span: Span, recording: Recording) -> str:
    values = ", ".join(map(str, event.values))
    life = recording.threads[event.thread]
    if event.kind == "start":
        return f"started by #{life.parent}" if life.parent else f"called by the engine with ({values})"
    if event.kind == RETURNED:
        return f"returns {event.result}"
    if event.kind == KILLED:
        return f"killed by a signal from #{life.killer}"
    if event.kind.islower():
        return event.kind
    result = "" if event.result is None else f" -> {event.result}"
    return f"{excerpt(span)}  [{values}{result}]" if values or result else excerpt(span)
