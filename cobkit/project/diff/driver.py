"""This module compares any two of source, binary, folder and archive."""

from __future__ import annotations

import os
from functools import partial

from cobkit.base.diagnostics import WARNING, CobkitError, Diagnostic
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.cob.container import Cob
from cobkit.compiler.scales.records import fingerprint
from cobkit.ir.detect_engine import engine_of
from cobkit.loader import load_script
from cobkit.project.diff.changes import ADDED, CHANGED, REMOVED, ScriptChange, Side, compare, order_change, side_of
from cobkit.project.diff.trees import FilePair, pair_files
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import folder_of
from cobkit.project.statuses import FAULTY, HELD, MATCH, STALE
from cobkit.project.verify.match import OTHER_DIALECTS, PairMatch, match_in_game, match_pair
from cobkit.workspace import Workspace

UNBUILT = "unbuilt"


class FileDifference(NamedTuple):
    """This is how two files differ."""

    old: str | None
    new: str | None
    status: str
    """It is changed, added, removed or error. A changed source that its binary has not followed is unbuilt or held."""
    changes: tuple[ScriptChange, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()


def diff(
    old: str, new: str, settings: Settings, workspace: Workspace, run: Runner | None = None
) -> list[FileDifference]:
    """Returns a difference for each pair of files that differ, and for each script that only one side has."""
    for path in (old, new):
        folder_of(path, workspace)
    pairs = pair_files(old, new, workspace)
    both = [pair for pair in pairs if pair.old and pair.new]
    compared = dict(zip(both, (run or in_turn(workspace))(partial(_differences, settings), both)))
    found = []
    for pair in pairs:
        found += compared.get(pair, [FileDifference(pair.old, pair.new, ADDED if pair.new else REMOVED)])
    return found


def compare_files(old: str | None, new: str | None, settings: Settings, workspace: Workspace) -> FileDifference:
    """Compares two files. None stands for an empty one. It raises CobkitError if one cannot be read or compiled."""
    paths = [old, new]
    sides = {index: Side(Cob()) for index, path in enumerate(paths) if path is None}
    sources = {index: path for index, path in enumerate(paths) if path and path.lower().endswith(".bos")}
    # One side may be a copy that lies outside its game.
    engines = [workspace.settings_for(path, settings).engine for path in paths if path]
    settings = settings._replace(engine=next(filter(None, engines), None))
    engine = None
    for index, path in enumerate(paths):
        if path and index not in sources:
            script = load_script(path, settings, workspace)
            sides[index], engine = Side(script.cob), script.engine
    binaries = {index: workspace.binary_of(path) for index, path in sources.items()}
    shown = workspace.settings_for(new or old or "", settings)
    doubts: list[Diagnostic] = []
    is_stale = False
    # A source with no binary of its own is built as the other side was.
    for index in sorted(sources, key=lambda index: binaries[index] is None):
        source, other = sources[index], paths[1 - index] or ""
        binary = binaries[index] or (other if other.lower().endswith(".cob") else None)
        borrows = binary is None and 1 - index in sides and not workspace.config_path(os.path.dirname(source))
        match = _match(source, binary, shown if borrows else settings, workspace)
        unit = match.nearest_unit
        if unit is None or match.decision is None:
            raise CobkitError(*match.errors)
        if len(sources) == 1 and binary:
            doubts = [diagnostic._replace(severity=WARNING) for diagnostic in match.decision.diagnostics]
            is_stale = match.status == STALE and match.binary == sides[1 - index].cob
        sides[index], engine = side_of(unit), unit.code.engine
        shown = settings._replace(
            engine=engine.name,
            cob_version=unit.cob.version,
            linear_scale=unit.scales.linear,
            angular_scale=unit.scales.angular,
            rounding=unit.scales.rounding,
        )
    engine = engine or engine_of(sides[0].cob, shown.engine)
    changes = compare(sides[0], sides[1], engine, shown.linear_scale, shown.angular_scale)
    if is_stale and not changes:
        # `verify` calls this pair stale, so the two must not be called equal here.
        changes = [order_change()]
    return FileDifference(old, new, CHANGED, tuple(changes), tuple(doubts))


def old_dialect(one: str, other: str, settings: Settings, workspace: Workspace) -> str | None:
    """Returns the dialect in which a source and a binary agree, if only an old compiler makes them agree."""
    paths = {os.path.splitext(path)[1].lower(): path for path in (one, other)}
    if paths.keys() != {".bos", ".cob"} or workspace.settings_for(paths[".bos"], settings).dialect:
        return None
    match = _match(paths[".bos"], paths[".cob"], settings, workspace)
    return match.settings.dialect if match.status == MATCH and match.settings.dialect in OTHER_DIALECTS else None


def _match(source: str, binary: str | None, settings: Settings, workspace: Workspace) -> PairMatch:
    """Matches a pair as `verify` does. Only a game is searched for a header, as any other folder may be vast."""
    folder = os.path.dirname(source)
    if workspace.surroundings(folder).game is None:
        return match_pair(source, binary, settings, workspace)
    return match_in_game(source, binary, settings, workspace.home(folder), workspace)


def _differences(settings: Settings, workspace: Workspace, pair: FilePair) -> list[FileDifference]:
    try:
        if pair.sources and pair.old and pair.new:
            return _with_sources(pair.old, pair.new, pair.sources, settings, workspace)
        found = compare_files(pair.old, pair.new, settings, workspace)
    except CobkitError as error:
        return [FileDifference(pair.old, pair.new, FAULTY, (), error.diagnostics)]
    return [found] if found.changes else []


def _with_sources(
    old: str, new: str, sources: tuple[str, str], settings: Settings, workspace: Workspace
) -> list[FileDifference]:
    """Compares two binaries, and says if the source has a change that the new binary lacks."""
    match = _match(sources[1], new, settings, workspace)
    unit = match.unit
    if match.status == MATCH and unit:
        before = load_script(old, settings, workspace).cob
        changes = compare(Side(before), side_of(unit), unit.code.engine, unit.scales.linear, unit.scales.angular)
        return [FileDifference(old, new, CHANGED, tuple(changes))] if changes else []
    found = [difference for difference in [compare_files(old, new, settings, workspace)] if difference.changes]
    earlier = _match(sources[0], old, settings, workspace).code
    if earlier is None or match.code is None or fingerprint(earlier) != fingerprint(match.code):
        config = workspace.config(os.path.dirname(sources[1]))
        is_held = config and config.hold(sources[1], match.existing.checksum)
        found.append(FileDifference(*sources, HELD if is_held else UNBUILT))
    return found
