"""What surrounds the files of one run: their game, their headers and their binaries. Each is looked up once."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cobkit.diagnostics import did_you_mean
from cobkit.files import Files, ancestors, decode_text, is_within, parent_of
from cobkit.generated.profiles import ENGINES
from cobkit.settings import Settings

if TYPE_CHECKING:
    from cobkit.bos.sources import Source

SCRIPTS_FOLDER = "scripts"


class Surroundings(NamedTuple):
    root: str
    """Of the game; for a loose file, the folder above its own. Includes stay inside it."""
    engine: str | None
    """If a file at the root tells."""
    script_folders: tuple[str, ...]
    """The folder itself and, if it lies in `scripts`, its parents up to there."""


class IncludeError(Exception):
    pass


class Workspace:
    def __init__(self, files: Files | None = None) -> None:
        self.files = files or Files()
        self.neighbour_scales: dict[str, dict[float, str]] = {}
        """By folder: the linear scales that its sources and binaries show, each with a source that does."""
        self.surroundings = cache(self._surroundings)
        self.header = cache(self.source)
        self.find_include = cache(self._find_include)

    def source(self, path: str) -> Source:
        from cobkit.bos.sources import Source

        return Source(path, decode_text(self.files.read(path), path))

    def settings_for(self, path: str, chosen: Settings) -> Settings:
        """With the engine of the game around the file, unless one was chosen."""
        engine = chosen.engine or self.surroundings(os.path.dirname(path)).engine
        return chosen._replace(engine=engine)

    def binary_of(self, source: str) -> str | None:
        """The unit's .cob: beside the source, or in a parent folder up to `scripts`."""
        folder, name = os.path.split(os.path.splitext(source)[0])
        for parent in self.surroundings(folder).script_folders:
            path = self.files.find(parent, name + ".cob")
            if path and self.files.is_file(path):
                return path
        return None

    def _surroundings(self, folder: str) -> Surroundings:
        above = list(ancestors(folder))
        names = [os.path.basename(os.path.abspath(parent)).lower() for parent in above]
        depth = names.index(SCRIPTS_FOLDER) if SCRIPTS_FOLDER in names else 0
        for height, parent in enumerate(above):
            for engine in ENGINES.values():
                if any(self.files.find(parent, marker) for marker in engine.markers):
                    return Surroundings(parent, engine.name, tuple(above[: depth + 1 if depth <= height else 1]))
        return Surroundings(parent_of(above[depth]), None, tuple(above[: depth + 1]))

    def _find_include(self, name: str, includer: str, unit: str, include_dirs: tuple[str, ...]) -> str:
        """`includer` and `unit` are the folders of the file that includes, and of the main file."""
        from cobkit.bos.sources import OWN_HEADERS

        root, _, script_folders = self.surroundings(unit)
        folders = dict.fromkeys([includer, unit, *include_dirs, *script_folders, OWN_HEADERS])
        for folder in folders:
            path = name if os.path.isabs(name) else self.files.find(folder, name)
            if path and self.files.is_file(path):
                if not any(is_within(path, allowed) for allowed in (root, *include_dirs, OWN_HEADERS)):
                    raise IncludeError(f"'{name}' lies outside the game; to allow it, name its folder with -I")
                return path
        hint = did_you_mean(name, [entry for folder in folders for entry in self.files.names(folder)])
        sought = ", ".join(folder or "." for folder in folders if folder != OWN_HEADERS)
        raise IncludeError(f"cannot find '{name}' in {sought}{hint or '; name its folder with -I'}")
