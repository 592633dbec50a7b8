"""This module asks the rest of a game about a unit's scale: the other pairs, and what the source was copied from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import NamedTuple
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.bos.lexer import SCALED_PATTERNS, blank_comments
from cobkit.compiler.constants import ANGULAR, LINEAR
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.scales.evidence import ScaleEvidence, are_near, scales_with_all
from cobkit.compiler.scales.records import ExistingBinary, Records, fingerprint, read_existing, records_around
from cobkit.fs.paths import path_key, same_path
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.workspace import CONFIG_NAME, Workspace

SCALE_KEYS = {LINEAR: "linear_scale", ANGULAR: "angular_scale"}
"""Settings, directives and cobkit.toml all use these names."""

_LEAST_LIKENESS = 0.5
"""A copy and its original have at least this share of their distinct lines in common."""


class ScaleClaim(NamedTuple):
    """A claim is a scale that a source may have been written for."""

    scale: float
    reason: str
    """This ends a sentence such as "[1] is 65536 ..."."""


def game_scales(source: str, bracket: str, workspace: Workspace) -> list[ScaleClaim]:
    """Returns the one scale that the other pairs and cobkit.toml agree on, or else those that they do not."""
    folder = _game_folder(source, workspace)
    found = workspace.traced(scale_examples, (folder, bracket))
    if all(same_path(path, source) for paths in found.values() for path in paths):
        found = {}
    config = workspace.config(folder)
    # If no pair tells, the top of the file has only the default, and "unknown" was written to keep that away.
    if config and (found or not config.has_exception(source, SCALE_KEYS[bracket])):
        found = {(scale,): [config.path] for scale in config.scales(SCALE_KEYS[bracket])} | found
    for fits, (path, *_) in found.items():
        for scale in fits:
            if all(scale in other for other in found):
                return [ScaleClaim(scale, f"in {os.path.basename(path)}")]
    return [ScaleClaim(fits[0], f"in {os.path.basename(path)}") for fits, (path, *_) in found.items()]


def was_usual_scale_changed(source: str, workspace: Workspace) -> bool:
    """Tells whether the linear scale at the top of cobkit.toml is new, so that no binary has it yet."""
    return workspace.traced(has_new_usual_scale, _game_folder(source, workspace))


def origins_of(code: ObjectCode, binary: ExistingBinary, bracket: str, workspace: Workspace) -> Iterator[ScaleClaim]:
    """Yields the scale of each unit that this source may have been renamed, moved or copied from."""
    if binary.data is None and bracket == LINEAR:
        yield from _left_binaries(code, workspace)
    yield from recorded_twins(code, records_around(binary.path or code.path, workspace), bracket)
    if config := workspace.config(os.path.dirname(code.path)):
        for entry in config.unused_entries:
            if scale := entry.scale(SCALE_KEYS[bracket]):
                yield ScaleClaim(scale, f"for '{entry.name}', which {CONFIG_NAME} names but which is gone")
        yield from _original(code.path, bracket, workspace)


def recorded_twins(code: ObjectCode, records: Records, bracket: str) -> Iterator[ScaleClaim]:
    """Yields the scale of each other source that had the same code when it was last built."""
    if not records.is_empty:
        name = records.name_of(code.path)
        for record in records.having("fingerprint", fingerprint(code)).values():
            if record.source != name and (scale := record.scale(bracket)):
                yield ScaleClaim(scale, f"in {record.source}, which had the same code")


def lookalikes(sources: Iterable[str], originals: list[str], workspace: Workspace) -> Iterator[str]:
    """Yields the sources that could be taken for a copy of one of the originals."""
    for path in sources:
        if any(_likeness(path, original, workspace) >= _LEAST_LIKENESS for original in originals):
            yield path


def _game_folder(source: str, workspace: Workspace) -> str:
    return workspace.home(os.path.dirname(source))


def _game_files(home: str, workspace: Workspace) -> list[str]:
    """Returns the sources and binaries below a game. Any other folder may be vast, so only its own files count."""
    files = workspace.files
    is_scripts = os.path.basename(path_key(home)) == SCRIPTS_FOLDER
    if is_scripts or workspace.surroundings(home).game is not None or workspace.config_path(home):
        return list(files.walk(home, ".bos", ".cob"))
    found = [workspace.file_in(home, name) for name in sorted(files.names_ending(home, (".bos", ".cob")))]
    return [path for path in found if path]


def _sources(home: str, workspace: Workspace) -> list[str]:
    return [path for path in workspace.shared(_game_files, home) if path.lower().endswith(".bos")]


def _nearest_first(home: str, workspace: Workspace) -> Iterator[str]:
    """Yields the sources of a game. Its script folder often settles a question, and the rest is then never listed."""
    folder = workspace.files.entry(home, SCRIPTS_FOLDER)
    near: list[str] = []
    if folder and workspace.surroundings(home).game is not None and not workspace.files.is_link(folder):
        near = _sources(folder, workspace)
    yield from near
    yield from filterfalse(set(near).__contains__, _sources(home, workspace))


def _text(source: str, workspace: Workspace) -> str:
    """Returns the text of a source without its comments, or nothing if it cannot be read."""
    with suppress(CobkitError):
        return blank_comments(unify_line_ends(decode_text(workspace.files.read(source), source)))[0]
    return ""


def fitting_scales(key: tuple[str, str], workspace: Workspace) -> tuple[float, ...]:
    """Returns the scales that a pair may have. It is not compiled, so the constants of its headers do not count."""
    source, bracket = key
    binary = read_existing(workspace.binary_of(source), workspace)
    if binary.path is None or binary.cob is None:
        return ()
    record = records_around(binary.path, workspace).at(binary.path)
    if record and record.checksum == binary.checksum and (scale := record.scale(bracket)):
        return (scale,)
    return scales_with_all(set(re.findall(SCALED_PATTERNS[bracket], _text(source, workspace))), binary.cob, bracket)


def scale_examples(key: tuple[str, str], workspace: Workspace) -> dict[tuple[float, ...], list[str]]:
    """Returns the pairs of a game by the scales that they fit. It stops once no scale can fit them all."""
    home, bracket = key
    found: dict[tuple[float, ...], list[str]] = {}
    for source in _nearest_first(home, workspace):
        if fits := workspace.traced(fitting_scales, (source, bracket)):
            # Two are enough to show that a source is not the only one.
            found[fits] = [*found.get(fits, ()), source][:2]
            if not set(fits).intersection(*found):
                break
    return found


def has_new_usual_scale(home: str, workspace: Workspace) -> bool:
    """Answers `was_usual_scale_changed` for a game."""
    config, key = workspace.config(home), SCALE_KEYS[LINEAR]
    assert config
    sources = _sources(home, workspace)
    at_other_scales = 0
    for source in sources:
        if not config.has_exception(source, key) and f".{key}" not in _text(source, workspace):
            fits = workspace.traced(fitting_scales, (source, LINEAR))
            if config.scale(key) in fits:
                return False
            at_other_scales += bool(fits)
    return at_other_scales > 1 or len(sources) == 1


def _left_binaries(code: ObjectCode, workspace: Workspace) -> Iterator[ScaleClaim]:
    """Yields the scale of each binary that has no source, and that has this unit's pieces and constants."""
    for path in workspace.traced(sourceless, _game_folder(code.path, workspace)).get(code.draft.piece_names, ()):
        workspace.files.depend_on(path)
        binary = read_existing(path, workspace)
        for scale in ScaleEvidence(code, binary.cob).scales(LINEAR) if binary.cob else ():
            yield ScaleClaim(scale, f"in {binary.path}, which has no source and looks like this one's binary")


def sourceless(home: str, workspace: Workspace) -> dict[tuple[str, ...], list[str]]:
    """Returns the binaries of a game that have no source, by the names of their pieces."""
    owned = {path_key(binary) for binary in map(workspace.binary_of, _sources(home, workspace)) if binary}
    found: dict[tuple[str, ...], list[str]] = {}
    for path in workspace.shared(_game_files, home):
        if path.lower().endswith(".cob") and path_key(path) not in owned:
            binary = read_existing(path, workspace)
            if binary.cob:
                found.setdefault(binary.cob.piece_names, []).append(path)
    return found


def _original(source: str, bracket: str, workspace: Workspace) -> Iterator[ScaleClaim]:
    """Yields the scale of the source that this one is most like, if cobkit.toml gives that one a scale of its own."""
    home = _game_folder(source, workspace)
    unusual = workspace.shared(_unusual_sources, home)[bracket]
    likeness = {other: _likeness(source, other, workspace) for other in unusual if not same_path(other, source)}
    original = max(likeness, key=likeness.__getitem__, default=None)
    if original is None or likeness[original] < _LEAST_LIKENESS:
        return
    # A source that was never built may be a second copy, so it does not count.
    for other in _sources(home, workspace):
        if other not in unusual and not same_path(other, source) and workspace.binary_of(other):
            if _likeness(source, other, workspace) > likeness[original]:
                return
    yield ScaleClaim(unusual[original], f"in {os.path.basename(original)}, and this looks like a copy of it")


def _unusual_sources(home: str, workspace: Workspace) -> dict[str, dict[str, float]]:
    """Returns, by bracket, the sources whose scale in cobkit.toml is not the one at the top of the file."""
    config = workspace.config(home)
    assert config
    found: dict[str, dict[str, float]] = {LINEAR: {}, ANGULAR: {}}
    for bracket, key in SCALE_KEYS.items():
        usual = config.scale(key)
        if any(key in exception for exception in config.exceptions):
            for source in _sources(home, workspace):
                scale = config.scale(key, source)
                if scale and not (usual and are_near(scale, usual)):
                    found[bracket][source] = scale
    return found


def _likeness(one: str, other: str, workspace: Workspace) -> float:
    workspace.files.depend_on(one)
    workspace.files.depend_on(other)
    first, second = workspace.shared(_lines, one), workspace.shared(_lines, other)
    common = len(first & second)
    return common / (len(first) + len(second) - common or 1)


def _lines(source: str, workspace: Workspace) -> frozenset[str]:
    return frozenset(_text(source, workspace).replace(" ", "").replace("\t", "").split())
