"""This module writes profiles as text."""

from __future__ import annotations

from collections.abc import Iterator

from cobkit.sim.profile.driver import PHASES, PollingLoop, UnitProfile
from cobkit.sim.profile.work import Work

_TITLES = (
    "cost",
    "instructions",
    "wake-ups",
    "call-ins",
    "threads",
    "engine calls",
    "animations",
    "anim. steps",
    "stack",
)
_WIDTHS = [max(len(title), 7) for title in _TITLES]
_ROWS = 10
_RANKED = 20
_TEXT_WIDTH = 60
_LEGEND = "Figures are for each second of the game. A cost of 1 is the engine's time for one plain instruction."


def unit_tables(profile: UnitProfile) -> Iterator[str]:
    """Yields the lines of one unit's profile."""
    for name, phase in profile.phases.items():
        yield ""
        yield " ".join([title.rjust(width) for title, width in zip(_TITLES, _WIDTHS)]) + f"  {name}"
        yield _row(phase.total, phase.seconds, "the whole unit")
        for script, work in phase.scripts[:_ROWS]:
            yield _row(work, phase.seconds, f"  {script}")
        for (path, line, text), work in phase.lines[:_ROWS]:
            yield _row(work, phase.seconds, f"    {path}:{line}: {text[:_TEXT_WIDTH]}")
        for loop in phase.polling:
            yield f"{loop.path}:{loop.line}: a polling loop: {_loop_text(loop)}"
    if profile.stopped:
        yield f"The profile is not complete: {profile.stopped}"
    yield from ("", _LEGEND)


def game_tables(profiles: list[tuple[str, UnitProfile]]) -> Iterator[str]:
    """Yields the lines that rank many units, and then their polling loops. Each unit comes with its title."""
    costs = [(title, {name: phase.cost for name, phase in profile.phases.items()}) for title, profile in profiles]
    for ranked in PHASES:
        yield ""
        yield "".join([f"{name:>9}" for name in PHASES]) + f"  the costliest units when {ranked}"
        having = [(title, cost) for title, cost in costs if ranked in cost]
        for title, cost in sorted(having, key=lambda item: -item[1][ranked])[:_ROWS]:
            yield "".join([f"{cost[name]:9.0f}" if name in cost else f"{'-':>9}" for name in PHASES]) + f"  {title}"
    # A loop in a header is one loop, however many units have it.
    loops: dict[tuple[str, int], list[PollingLoop]] = {}
    for _, profile in profiles:
        for loop in profile.phases["idle"].polling if "idle" in profile.phases else ():
            loops.setdefault((loop.path, loop.line), []).append(loop)
    if loops:
        yield from ("", f"{'cost':>9}{'units':>9}  the costliest of {len(loops)} loops that poll in idle units")
    for same in sorted(loops.values(), key=lambda same: -sum([loop.cost for loop in same]))[:_RANKED]:
        first = same[0]
        yield f"{sum([loop.cost for loop in same]):9.0f}{len(same):9}  {first.path}:{first.line}: {_loop_text(first)}"
    for title, profile in profiles:
        if profile.stopped:
            yield f"The profile of {title} is not complete: {profile.stopped}"
    yield from ("", _LEGEND)


def _row(work: Work, seconds: float, title: str) -> str:
    *rates, stack = work.record(seconds).values()
    return " ".join([f"{rate:{width}.1f}" for rate, width in zip(rates, _WIDTHS)]) + f" {stack:{_WIDTHS[-1]}}  {title}"


def _loop_text(loop: PollingLoop) -> str:
    return f"{loop.script} wakes {loop.wakeups:g} times a second and changes nothing, at a cost of {loop.cost:.0f}"
