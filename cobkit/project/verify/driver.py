"""This module says of each script in a game whether its source and its binary agree."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from cobkit.base.diagnostics import Diagnostic, Span, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings, format_scale
from cobkit.compiler.constants import ANGULAR, LINEAR, Scales, is_nonzero_literal
from cobkit.compiler.scales.decision import UNITS, ScaleDecision, directive, scale_of
from cobkit.compiler.scales.evidence import telling_positions
from cobkit.compiler.scales.records import UNREADABLE, BuildRecord, fingerprint
from cobkit.fs.paths import lies_in, stem_of
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import LeftOut, Pair, Pairing, folder_of
from cobkit.project.statuses import FAULTY, MATCH, NO_BINARY, NO_SOURCE, STALE
from cobkit.project.verify.match import PairMatch, match_in_game
from cobkit.project.verify.solver import Equations, fits_scale, solve, unusual_scale
from cobkit.workspace import IncludeRequest, Workspace

UNITS_THAT_SHARE = 3
"""If this many units fit one unusual scale, `init` believes in it."""


class Verdict(NamedTuple):
    """A verdict says how one source stands to its binary."""

    source: str | None
    binary: str | None
    status: str
    """It is match, stale, error, no-source or no-binary."""
    reason: str = ""
    settings: Settings = Settings()
    """For a match, these reproduce the binary. Otherwise they have as much as the binary tells."""
    errors: tuple[Diagnostic, ...] = ()
    causes: tuple[Span, ...] = ()
    """If a stale source departs from its binary only in headers, these are the lines."""
    is_held: bool = False
    """cobkit.toml holds the binary."""


class Examination(NamedTuple):
    """An examination has a verdict, and what `init` and a first build also need to know about the pair."""

    verdict: Verdict
    decision: ScaleDecision | None = None
    fits: Sequence[Scales] = ()
    """The source gives the binary at each of these. For a stale pair, they have a scale that other units share."""
    equations: Equations | None = None
    """These are there if a stale pair differs only in its scaled constants."""
    open_brackets: str = ""
    """The code depends on these scales, and the source does not state them."""
    compiler: str | None = None
    """The code of the binary is that of this dialect, or is most like it."""
    checksum: str = ""
    fingerprint: str = ""
    was_explained: bool = False
    """A build has seen a source give this binary, so it holds nothing of its own."""
    record: BuildRecord | None = None
    includes: Sequence[tuple[IncludeRequest, str | None]] = ()


class VerifyReport(NamedTuple):
    """This is all that `verify` found."""

    verdicts: list[Verdict]
    left_out: list[LeftOut]
    warnings: list[Diagnostic]
    """These are about cobkit.toml."""


def verify(paths: Sequence[str], settings: Settings, workspace: Workspace, run: Runner | None = None) -> list[Verdict]:
    """Returns a verdict on each script that the paths name or hold."""
    return verify_report(paths, settings, workspace, run).verdicts


def verify_report(
    paths: Sequence[str], settings: Settings, workspace: Workspace, run: Runner | None = None
) -> VerifyReport:
    """Verifies the scripts that the paths name or hold. Their other halves are looked for in the whole game."""
    verdicts: list[Verdict] = []
    left_out: list[LeftOut] = []
    warnings: list[Diagnostic] = []
    for path in paths:
        home = workspace.home(folder_of(path, workspace))
        if path.lower().endswith(".bos") and (binary := workspace.binary_of(path)):
            pairs = [Pair(path, binary)]
        else:
            pairing = workspace.shared(Pairing, home)
            pairs = pairing.pairs if lies_in(home, path) else [pair for pair in pairing.pairs if pair.lies_in(path)]
            left_out += [entry for entry in pairing.left_out if lies_in(entry.path, path)]
        if not pairs:
            reasons = [f"{entry.path} is left out, as {entry.reason}" for entry in left_out[-1:]]
            raise refusal(path, reasons[0] if reasons else "there is no .bos or .cob file here")
        if config := workspace.config(home):
            warnings += config.warnings
        found = examine([(pair, settings) for pair in pairs], home, run or in_turn(workspace))
        verdicts += [examination.verdict for examination in found]
    return VerifyReport(list(dict.fromkeys(verdicts)), left_out, list(dict.fromkeys(warnings)))


def examine(units: list[tuple[Pair, Settings]], home: str, run: Runner, reads_config: bool = True) -> list[Examination]:
    """Examines each pair with its own flags, and looks for unusual scales that several of them share."""
    job = partial(_examine, home, reads_config)
    sourced = [unit for unit in units if unit[0].source]
    found = {pair: Examination(Verdict(None, pair.binary, NO_SOURCE)) for pair, _ in units}
    found.update(zip([pair for pair, _ in sourced], run(job, sourced)))
    # A binary with no source may be a copy of one that has one.
    sources = {stem_of(pair.source or ""): (pair.source, settings) for pair, settings in sourced}
    copies = []
    for pair, _ in units:
        if pair.binary and not pair.source and stem_of(pair.binary) in sources:
            source, settings = sources[stem_of(pair.binary)]
            copies.append((Pair(source, pair.binary), settings))
    for (pair, _), examination in zip(copies, run(job, copies)):
        if examination.verdict.status == MATCH:
            found[Pair(None, pair.binary)] = examination
    return _with_unusual_scales(list(found.values()))


def _examine(home: str, reads_config: bool, workspace: Workspace, unit: tuple[Pair, Settings]) -> Examination:
    (source, binary), chosen = unit
    assert source
    workspace = workspace if reads_config else workspace.unconfigured
    match = match_in_game(source, binary, chosen, home, workspace)
    includes = list(workspace.include_log.items())
    verdict = _verdict(match, source, binary)
    code, checksum = match.code, match.existing.checksum
    config = workspace.config(os.path.dirname(source))
    if match.status != MATCH and not match.was_explained and config and config.hold(source, checksum):
        verdict = verdict._replace(is_held=True)
    if code is None:
        return Examination(verdict, checksum=checksum, fingerprint=UNREADABLE)
    # A tiny constant tells no scale, but a match may still need the right one.
    tiny = {text[0] for text in code.literals() if is_nonzero_literal(text)} if match.fits else set()
    used = [bracket for bracket in (LINEAR, ANGULAR) if bracket in tiny or telling_positions(code, bracket)]
    brackets = [bracket for bracket in used if not scale_of(code.stated, bracket)]
    examination = Examination(
        verdict, match.decision, match.fits, open_brackets="".join(brackets), checksum=checksum, includes=includes
    )
    if match.status == MATCH:
        return examination._replace(compiler=match.settings.dialect, record=match.new_record())
    nearest = match.nearest_unit if match.binary else None
    return examination._replace(
        equations=match.equations,
        compiler=nearest.code.dialect.name if nearest else None,
        fingerprint=fingerprint(code),
        was_explained=match.was_explained,
    )


def _verdict(match: PairMatch, source: str, binary: str | None) -> Verdict:
    if match.status == MATCH:
        named = match.settings._replace(dialect=match.plain_dialect() or match.settings.dialect)
        return Verdict(source, binary, MATCH, "", named)
    if match.status == NO_BINARY:
        return Verdict(source, binary, NO_BINARY, "it has not been built", match.settings)
    from cobkit.project.verify import reasons

    if match.status == FAULTY:
        return Verdict(source, binary, FAULTY, reasons.error_reason(match, source), match.settings, tuple(match.errors))
    reason, causes = reasons.staleness(match)
    return Verdict(source, binary, STALE, reason, match.settings, causes=causes)


def _with_unusual_scales(found: list[Examination]) -> list[Examination]:
    """Adds to each stale pair the unusual scale that it would match at, and how many other units fit that."""
    needs: dict[int, dict[str, float]] = {}
    for index, examination in enumerate(found):
        if equations := examination.equations:
            own = {b: scale for b, usual in USUAL_SCALES.items() if (scale := unusual_scale(equations, b, usual))}
            if own and solve(equations, _candidates(own)):
                needs[index] = own
    counts: dict[tuple[str, float], int] = {}
    for bracket, scale in dict.fromkeys([pair for own in needs.values() for pair in own.items()]):
        others = [found[index].equations for index, own in needs.items() if bracket in own]
        counts[bracket, scale] = sum([fits_scale(equations, bracket, scale) for equations in others if equations])
    shared = sorted([key for key in counts if counts[key] >= UNITS_THAT_SHARE], key=lambda key: -counts[key])

    result = list(found)
    for index, own in needs.items():
        verdict, equations = found[index].verdict, found[index].equations
        assert equations
        common = {}
        for bracket in own:
            fitting = [scale for b, scale in shared if b == bracket and fits_scale(equations, bracket, scale)]
            if fitting:
                common[bracket] = fitting[0]
        fits = solve(equations, _candidates(common))
        if fits:
            scales = " and ".join(f"{UNITS[b]} = {format_scale(scale)}" for b, scale in common.items())
            count = min(counts[key] for key in common.items())
            reason = f"it is one of {count} units that fit {scales}; if no edit caused that, 'cobkit init' records it"
        else:
            lines = " and ".join(f"'{directive(bracket, scale)}'" for bracket, scale in own.items())
            reason = f"{verdict.reason}; if these numbers were not edited, add the line {lines}"
        result[index] = found[index]._replace(verdict=verdict._replace(reason=reason), fits=fits)
    return result


def _candidates(unusual: dict[str, float]) -> dict[str, tuple[float, ...]]:
    return USUAL_SCALES | {bracket: (scale,) for bracket, scale in unusual.items()}
