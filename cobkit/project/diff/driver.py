"""Compares any two of source, binary, folder and archive."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cobkit.base.diagnostics import CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.cob.container import Cob
from cobkit.compiler.scale_inference import ANGULAR, LINEAR
from cobkit.fs.paths import with_suffix
from cobkit.ir.detect_engine import engine_of
from cobkit.loader import open_unit
from cobkit.project.diff.comparison import ADDED, CHANGED, REMOVED, ScriptChange, Side, compare, side_of
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import folder_of, stem_of
from cobkit.project.statuses import FAULTY, MATCH
from cobkit.project.verify.matching import OTHER_DIALECTS, Match
from cobkit.workspace import CONFIG_NAME, Workspace

_SUFFIXES = (".cob", ".bos")

Paths = tuple[str | None, str | None]


class Difference(NamedTuple):
    old: str | None
    new: str | None
    status: str
    """changed, added, removed or error."""
    changes: tuple[ScriptChange, ...] = ()
    errors: tuple[Diagnostic, ...] = ()


def diff(old: str, new: str, settings: Settings, workspace: Workspace, run: Runner | None = None) -> list[Difference]:
    """One for each pair of files that differ, and for each script that only one side has."""
    for path in (old, new):
        folder_of(path, workspace)
    pairs = _pairs(old, new, workspace)
    both = [pair for pair in pairs if all(pair)]
    compared = dict(zip(both, (run or in_turn(workspace))(partial(_difference, settings), both)))
    differences: list[Difference] = []
    told: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        found = compared[pair] if all(pair) else Difference(*pair, ADDED if pair[1] else REMOVED)
        if found:
            # A source and its binary that changed alike are told once.
            stem, gist = stem_of(pair[0] or pair[1] or ""), (found.status, *[c.script for c in found.changes])
            is_source = (pair[0] or pair[1] or "").lower().endswith(".bos")
            if not is_source or found.errors or told.get(stem) != gist or not _agrees(pair, settings, workspace):
                differences.append(found)
            told[stem] = gist
    return differences


def compare_files(old: str | None, new: str | None, settings: Settings, workspace: Workspace) -> list[ScriptChange]:
    """None stands for a file with nothing in it. Raises CobkitError if one cannot be read or compiled."""
    paths = [old, new]
    sides = {index: Side(Cob()) for index, path in enumerate(paths) if path is None}
    sources = {index: path for index, path in enumerate(paths) if path and path.lower().endswith(".bos")}
    # One side may be a copy that lies outside its game.
    engines = [workspace.settings_for(path, settings).engine for path in paths if path]
    settings = settings._replace(engine=next(filter(None, engines), None))
    engine = None
    for index, path in enumerate(paths):
        if path and index not in sources:
            unit = open_unit(path, settings, workspace)
            sides[index], engine = Side(unit.cob), unit.engine
    binaries = {index: workspace.binary_of(path) for index, path in sources.items()}
    shown = workspace.settings_for(new or old or "", settings)
    # A source with no binary of its own is built as the other side was.
    for index in sorted(sources, key=lambda index: binaries[index] is None):
        other = paths[1 - index] or ""
        binary = binaries[index] or (other if other.lower().endswith(".cob") else None)
        borrows = binary is None and 1 - index in sides and not workspace.config_path(os.path.dirname(sources[index]))
        match = Match(sources[index], binary, shown if borrows else settings, workspace)
        compiled = match.compilation_at_any_scale()
        if compiled is None:
            raise CobkitError(*match.errors)
        sides[index], engine = side_of(compiled), compiled.engine
        shown = settings._replace(
            engine=engine.name,
            cob_version=compiled.cob.version,
            linear_scale=compiled.scales[LINEAR],
            angular_scale=compiled.scales[ANGULAR],
            rounding=compiled.rounding,
        )
    engine = engine or engine_of(sides[0].cob, shown.engine)
    return compare(sides[0], sides[1], engine, shown.linear_scale, shown.angular_scale)


def old_dialect(one: str, other: str, settings: Settings, workspace: Workspace) -> str | None:
    """Of a source and a binary that agree, if only an old compiler makes them: a rebuild then changes the code."""
    paths = {os.path.splitext(path)[1].lower(): path for path in (one, other)}
    if paths.keys() != set(_SUFFIXES) or workspace.settings_for(paths[".bos"], settings).dialect:
        return None
    match = Match(paths[".bos"], paths[".cob"], settings, workspace)
    return match.settings.dialect if match.status == MATCH and match.settings.dialect in OTHER_DIALECTS else None


def _difference(settings: Settings, workspace: Workspace, pair: Paths) -> Difference | None:
    try:
        changes = compare_files(*pair, settings, workspace)
    except CobkitError as error:
        return Difference(*pair, FAULTY, (), error.diagnostics)
    return Difference(*pair, CHANGED, tuple(changes)) if changes else None


def _agrees(sources: Paths, settings: Settings, workspace: Workspace) -> bool:
    """Each source that is there gives its own binary."""
    binaries = {source: workspace.binary_of(source) for source in sources if source}
    return not all(sources) or all(Match(s, b, settings, workspace).status == MATCH for s, b in binaries.items())


def _pairs(old: str, new: str, workspace: Workspace) -> list[Paths]:
    """Those that may differ."""
    files = workspace.files
    are_folders = [files.is_folder(path) for path in (old, new)]
    if not any(are_folders):
        return [(old, new)]
    trees = [
        _tree(path, workspace) if is_folder else {os.path.basename(path).lower(): path}
        for path, is_folder in zip((old, new), are_folders)
    ]
    scripts = [{name: path for name, path in tree.items() if name.endswith(_SUFFIXES)} for tree in trees]
    for path, found in zip((old, new), scripts):
        if not found:
            raise refusal(path, "there is no .bos or .cob file here")
    pairs = _pair_up(scripts[0], scripts[1])
    if not all(are_folders):
        pairs = [pair for pair in pairs if all(pair)]
        if not pairs:
            file, folder = (new, old) if are_folders[0] else (old, new)
            raise refusal(folder, f"there is no script '{stem_of(file)}' here")
        return pairs

    def is_same(one: str | None, other: str | None) -> bool:
        with suppress(CobkitError):
            return bool(one and other and files.read(one) == files.read(other))
        return False

    # Equal sources can only compile differently through headers or settings.
    headers = {name for tree in trees for name in tree if not name.endswith(_SUFFIXES)}
    has_same_headers = all(is_same(trees[0].get(name), trees[1].get(name)) for name in headers)
    return [p for p in pairs if not (is_same(*p) and (has_same_headers or (p[0] or "").lower().endswith(".cob")))]


def _tree(folder: str, workspace: Workspace) -> dict[str, str]:
    start = len(os.path.join(folder, ""))
    return {path[start:].lower(): path for path in workspace.files.walk(folder, *_SUFFIXES, ".h", CONFIG_NAME)}


def _pair_up(old: dict[str, str], new: dict[str, str]) -> list[Paths]:
    """By path, then by name alone, and a source with a binary only where its own kind is lacking."""
    old, new = dict(old), dict(new)
    pairs: list[Paths] = []
    keys: list[Callable[[str], str]] = [str, os.path.basename, partial(with_suffix, suffix=""), stem_of]
    for key in keys:
        waiting: dict[str, list[str]] = {}
        for name in sorted(new, key=_binaries_first, reverse=True):
            waiting.setdefault(key(name), []).append(name)
        for name in sorted(old, key=_binaries_first):
            if waiting.get(key(name)):
                pairs.append((old.pop(name), new.pop(waiting[key(name)].pop())))
    paired = {stem_of(pair[0] or "") for pair in pairs}
    single: list[Paths] = [*[(path, None) for path in old.values()], *[(None, path) for path in new.values()]]
    pairs += [p for p in single if (path := p[0] or p[1] or "").lower().endswith(".cob") or stem_of(path) not in paired]
    return sorted(pairs, key=lambda pair: _binaries_first((pair[0] or pair[1] or "").lower()))


def _binaries_first(name: str) -> tuple[str, bool, str]:
    return stem_of(name), not name.endswith(".cob"), name
