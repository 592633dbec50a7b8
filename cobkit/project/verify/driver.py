"""Says of each script in a game whether its source and its binary agree."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from cobkit.base.diagnostics import Diagnostic, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings, format_scale
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pair, Pairing, folder_of, lies_in, stem_of
from cobkit.project.statuses import FAULTY, MATCH, NO_BINARY, NO_SOURCE, STALE
from cobkit.project.verify.matching import Match
from cobkit.project.verify.scale_solver import Scaling
from cobkit.workspace import Workspace

_HEADER_ATTEMPTS = 8
_ODD_SCALE_ATTEMPTS = 4
_RANKS = {MATCH: 0, STALE: 1, NO_BINARY: 1, FAULTY: 2}


class Verdict(NamedTuple):
    source: str | None
    binary: str | None
    status: str
    """match, stale, error, no-source or no-binary."""
    reason: str = ""
    settings: Settings = Settings()
    """For a match, those that reproduce the binary; else as much as the binary tells."""
    scalings: tuple[Scaling, ...] = ()
    """For a match, all that fit."""
    errors: tuple[Diagnostic, ...] = ()


def verify(paths: Sequence[str], settings: Settings, workspace: Workspace, run: Runner | None = None) -> list[Verdict]:
    """Of the scripts that the paths name or hold. Their other halves are sought in the whole game."""
    verdicts: list[Verdict] = []
    for path in paths:
        home = workspace.home(folder_of(path, workspace))
        pairs = _pairs(path, home, workspace)
        if not pairs:
            raise refusal(path, "there is no .bos or .cob file here")
        verdicts += survey([(pair, settings) for pair in pairs], home, run or in_turn(workspace))
    return list(dict.fromkeys(verdicts))


def survey(units: list[tuple[Pair, Settings]], home: str, run: Runner, reads_config: bool = True) -> list[Verdict]:
    job = partial(_judge, home, reads_config)
    sourced = [unit for unit in units if unit[0].source]
    found: dict[Pair, Verdict] = dict(zip([pair for pair, _ in sourced], run(job, sourced)))
    verdicts = {pair: found.get(pair) or Verdict(None, pair.binary, NO_SOURCE) for pair, _ in units}
    guesses = list(_second_guesses(units, found))
    for (pair, _), verdict in zip(guesses, run(job, guesses)):
        if verdict.status == MATCH:
            verdicts[pair if pair in verdicts else Pair(None, pair.binary)] = verdict
    return list(verdicts.values())


def _pairs(path: str, home: str, workspace: Workspace) -> list[Pair]:
    if path.lower().endswith(".bos") and (binary := workspace.binary_of(path)):
        return [Pair(path, binary)]
    pairs = Pairing(home, workspace).pairs
    return pairs if lies_in(home or ".", path) else [p for p in pairs if any(lies_in(half, path) for half in p)]


def odd_scales(proven: Iterable[float | None]) -> list[float]:
    """Of those that a game's units have matched at. A unit with too few constants to prove one may share it."""
    return sorted({scale for scale in proven if scale and scale not in USUAL_SCALES["["]})[:_ODD_SCALE_ATTEMPTS]


def _second_guesses(units: list[tuple[Pair, Settings]], found: dict[Pair, Verdict]) -> Iterator[tuple[Pair, Settings]]:
    """A binary may be a copy of one that has a source, or have its game's odd scale."""
    guesses = odd_scales(verdict.settings.linear_scale for verdict in found.values() if verdict.status == MATCH)
    sources = {stem_of(pair.source): (pair.source, settings) for pair, settings in units if pair.source}
    for pair, settings in units:
        if pair.binary and not pair.source and stem_of(pair.binary) in sources:
            source, settings = sources[stem_of(pair.binary)]
            yield Pair(source, pair.binary), settings
        elif pair.source and found[pair].status == STALE and not found[pair].settings.linear_scale:
            yield from ((pair, settings._replace(linear_scale=scale)) for scale in guesses)


def _judge(home: str, reads_config: bool, workspace: Workspace, unit: tuple[Pair, Settings]) -> Verdict:
    (source, binary), settings = unit
    assert source
    workspace = workspace if reads_config else workspace.unconfigured
    match = match_in_game(source, binary, settings, home, workspace)
    if match.status == MATCH:
        named = match.settings._replace(dialect=match.plain_dialect() or match.settings.dialect)
        return Verdict(source, binary, MATCH, "", named, tuple(match.scalings))
    if match.status == NO_BINARY:
        return Verdict(source, binary, NO_BINARY, "it has not been built", match.settings)
    told = match.told_linear_scale() if match.status == STALE else None
    if match.status == STALE and match.binary and (compiled := match.compilation_at_any_scale()):
        from cobkit.project.diff.comparison import changes_from, summary

        reason = summary(changes_from(match.binary, compiled))
        if told and told != compiled.scales["["]:
            reason = f"its linear scale is {format_scale(told)}, not {format_scale(compiled.scales['['])}; {reason}"
        return Verdict(source, binary, STALE, reason, match.settings)
    first = match.errors[0]
    place = (
        f"line {first.span.line}" if first.span.path == source and first.span.line else first.span._replace(column=0)
    )
    more = f" (and {len(match.errors) - 1} more)" * (len(match.errors) > 1)
    return Verdict(source, binary, FAULTY, f"{place}: {first.message}{more}", match.settings, (), tuple(match.errors))


@lru_cache(1)
def _layout(home: str, workspace: Workspace) -> Pairing:
    return Pairing(home, workspace)


def match_in_game(source: str, binary: str | None, settings: Settings, home: str, workspace: Workspace) -> Match:
    """Where a header is missing, or one from outside the game was used, the game may keep its own in some folder."""
    attempts = [settings.include_dirs]
    best = None
    for folders in attempts:
        workspace.include_log.clear()
        match = Match(source, binary, settings._replace(include_dirs=folders), workspace)
        if best is None or _RANKS[match.status] < _RANKS[best.status]:
            best = match
        if match.status in (MATCH, NO_BINARY):
            break
        used = match.unit.dependencies if match.unit else []
        missing = [request[0] for request, path in workspace.include_log.items() if path is None]
        names = missing[:1] or [os.path.basename(p) for p in used if not lies_in(p, home or ".")]
        for name in names:
            longer = [(found, *folders) for found in _layout(home, workspace).folders_with(name, source)]
            attempts += [new for new in longer if new[0] not in folders][: _HEADER_ATTEMPTS - len(attempts)]
    assert best
    return best
