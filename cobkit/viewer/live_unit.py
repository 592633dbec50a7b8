"""This module keeps one unit loaded for the live page, and loads it again when its files change."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from typing import Any

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.fs.paths import split_archive
from cobkit.game.catalog import game_around
from cobkit.game.models import metadata_path
from cobkit.sim.discovery import UnitRef
from cobkit.sim.load import LoadedUnit, as_the_game_runs_it, load_unit, source_of, with_source
from cobkit.viewer.scene import scene_record
from cobkit.viewer.sources import file_record, note_record
from cobkit.viewer.textures import TextureLoader
from cobkit.workspace import Workspace

Stamps = dict[str, tuple[int, int] | None]
"""By path, these are the time and the size of a file, or None if it is missing."""

_VERSIONS = count(1)


class LiveUnit:
    """A live unit is the last version that could be loaded, with the errors of any later one."""

    def __init__(
        self, ref: UnitRef, settings: Settings, new_workspace: Callable[[], Workspace], is_named: bool
    ) -> None:
        """A binary gives way to its source, unless the user has named the binary."""
        self._settings = settings
        self._new_workspace = new_workspace
        self._ref = ref
        self._stamps: Stamps = {}
        self._scene_stamps: Stamps = {}
        self._scene_key: object = None
        self.path = ref.path
        if ref.path.lower().endswith(".cob") and not is_named:
            self.path = source_of(ref.path, new_workspace()) or ref.path
        self.unit: LoadedUnit | None = None
        self.scene: dict[str, Any] | None = None
        self.scene_version = 0
        self.version = 0
        self.errors: list[dict[str, Any]] = []
        self.broken_files: list[dict[str, str]] = []
        """These are the texts that the errors are about."""
        self.root = os.path.dirname(ref.path)
        """This is the folder of the game, or else that of the script."""
        self.reload()

    def has_changed(self) -> bool:
        """Tells whether a file that the unit was made from is not as it was."""
        return _stamps_of(self._stamps) != self._stamps

    def watch_sources(self) -> None:
        """Adds the files that the script has read. A Lua script may include more of them as it runs."""
        self._stamps = _stamps_of(self.unit.script.source_map.texts() if self.unit else ()) | self._stamps

    def reload(self) -> None:
        """Reads the unit's files again."""
        # A file that is saved while it is being read must count as changed, so its stamp is taken first.
        before = _stamps_of([self.path, os.path.dirname(self.path) or ".", *self._stamps])
        self.workspace = workspace = self._new_workspace()
        self.errors, self.broken_files = [], []
        paths = []
        try:
            self._load(self.path, workspace)
        except CobkitError as error:
            paths = self._note_errors(error.diagnostics, workspace)
            if self.unit is None and self.path != self._ref.path:
                with suppress(CobkitError):
                    self._load(self._ref.path, workspace)
        if self.unit and self.unit.definition:
            paths.append(self.unit.definition.span.path)
        paths += filter(None, [workspace.config_path(os.path.dirname(self.path))])
        self._stamps = _stamps_of(paths) | self._scene_stamps | before
        self.watch_sources()
        self.version = next(_VERSIONS)

    def _load(self, path: str, workspace: Workspace) -> None:
        unit = load_unit(path, self._settings, workspace, self._ref.unit, root=self._ref.game)
        unit = with_source(as_the_game_runs_it(unit, self._settings, workspace), self._settings, workspace)
        game = game_around(self._ref.game or path, workspace)
        model_path = unit.definition.model_path if unit.definition else None
        key = unit.model.path if unit.model else unit.machine().pieces.names
        if key != self._scene_key or _stamps_of(self._scene_stamps) != self._scene_stamps:
            stamps = _stamps_of(filter(None, [model_path, model_path and metadata_path(model_path, workspace.files)]))
            model = (game.model_of(unit.definition) if game and unit.definition else None) or unit.model
            textures = TextureLoader(game.tree if game else None)
            self.scene = scene_record(model, unit._replace(model=model).machine().pieces.joints, textures)
            self._scene_key, self._scene_stamps = key, stamps | _stamps_of(textures.paths)
            self.scene_version = next(_VERSIONS)
        self.unit = unit
        self.root = game.root if game else self.root

    def _note_errors(self, diagnostics: Iterable[Diagnostic], workspace: Workspace) -> list[str]:
        """Returns the files that the errors are in."""
        self.errors = [note_record(diagnostic, self.path) for diagnostic in diagnostics]
        paths = list(dict.fromkeys([diagnostic.span.path for diagnostic in diagnostics if diagnostic.span.line]))
        # Only what the compiler was allowed to read is shown.
        for path in [path for path in paths if path == self.path or path in workspace.include_log.values()]:
            with suppress(CobkitError):
                self.broken_files.append(file_record(path, decode_text(workspace.files.read(path), path), self.path))
        return paths


def _stamps_of(paths: Iterable[str]) -> Stamps:
    stamps: Stamps = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError, ValueError):
            status = os.stat(split_archive(path)[0] or path)
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
