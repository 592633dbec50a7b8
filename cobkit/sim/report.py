"""Puts a run into the terms of its source: findings, coverage, cost and a trace."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cobkit.base.diagnostics import Diagnostic, Note, Span
from cobkit.ir.cfg import bodies_of
from cobkit.loader import SourceUnit, Unit
from cobkit.vm.machine import Machine
from cobkit.vm.recording import Event, Recording
from cobkit.vm.threads import KILLED, RETURNED, Fault

_EXCERPT = 120


class Coverage(NamedTuple):
    lines: int
    missed: tuple[tuple[str, int], ...]
    """Paths and lines."""

    @property
    def covered(self) -> int:
        return self.lines - len(self.missed)


class SourceLocator(dict[int, Span]):
    """By position in the code."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._words = len(unit.cob.code) // 4

    def __missing__(self, position: int) -> Span:
        span = self[position] = self.unit.span_at(position) if 0 <= position < self._words else Span(self.unit.path)
        return span

    def line(self, position: int) -> tuple[str, int]:
        """The path and the line alone. Finding the column too would keep every token of a source in memory."""
        # A binary may hold words that its source lacks, such as a compiler's banner.
        if not isinstance(self.unit, SourceUnit) or len(self.unit.compilation.emitter.code) != self._words:
            return self.unit.span_at(position)[:2]
        program, emitter = self.unit.compilation.program, self.unit.compilation.emitter
        return program.locator.span(program.text.places[program.line_of(emitter.reporter.clause_at(position))])[:2]


def diagnose(fault: Fault, machine: Machine, places: SourceLocator) -> Diagnostic:
    notes = tuple(Note(places[place.position], place.remark) for place in fault.trail)
    message = f"at {machine.time(fault.tick)}, {fault.message}"
    return Diagnostic(fault.severity, fault.rule, message, places[fault.position], notes)


def findings_of(machine: Machine, places: SourceLocator) -> list[Diagnostic]:
    return [diagnose(fault, machine, places) for fault in sorted(machine.faults.values(), key=lambda f: f.tick)]


def coverage_of(machine: Machine, places: SourceLocator) -> Coverage:
    """Lines that no path reaches, such as the end of a script whose loop is endless, do not count."""
    reached: dict[tuple[str, int], bool] = {}
    for body in bodies_of(machine.cob, machine.engine.name):
        for index in sorted(body.stack_depths()[0]) if body.scripts else ():
            position = body.positions[index]
            line = places.line(position)
            reached[line] = reached.get(line) or position in machine.steps
    return Coverage(len(reached), tuple(line for line, is_reached in reached.items() if not is_reached))


def trace_of(machine: Machine, places: SourceLocator) -> Iterator[str]:
    """A line for each event."""
    recording = machine.recording
    assert recording
    for event in recording.events:
        span = places[event.position]
        thread = f"{recording.threads[event.thread].script}#{event.thread}"
        yield f"{event.tick:6}  {thread:24} {span.path}:{span.line}: {_describe(event, span, recording)}"
    if recording.cut_at is not None:
        yield f"{recording.cut_at:6}  the recording is full"


def excerpt(span: Span) -> str:
    """The line, or of a long one the part at the span."""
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
    return excerpt(span) + f"  [{values}{result}]" * bool(values or result)
