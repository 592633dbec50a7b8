"""What surrounds the files of one run: their game, their headers and their binaries. Each is looked up once."""

from __future__ import annotations

import os
from functools import cache, cached_property

from cobkit.base.diagnostics import did_you_mean
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import DECOMPILED_MARK, Settings
from cobkit.base.text import decode_text
from cobkit.fs.files import Files
from cobkit.fs.paths import ancestors, is_within, parent_of
from cobkit.generated.profiles import ENGINES

if TYPE_CHECKING:
    from cobkit.bos.sources import Source
    from cobkit.config import Config

SCRIPTS_FOLDER = "scripts"
SOURCE_FOLDERS = ("bos", "src", "source", "sources")
CONFIG_NAME = "cobkit.toml"
_GAME_FOLDERS = ("units", "objects3d")


class Surroundings(NamedTuple):
    root: str
    """Of the game; for a loose file, the folder above its own. Includes stay inside it."""
    engine: str | None
    """If a file at the root tells."""
    script_folders: tuple[str, ...]
    """The folder itself and, if it lies in `scripts`, its parents up to there."""


class IncludeError(Exception):
    def __init__(self, message: str, is_missing: bool = False) -> None:
        super().__init__(message)
        self.is_missing = is_missing


class Workspace:
    def __init__(self, files: Files | None = None, reads_config: bool = True) -> None:
        self.files = files or Files()
        self._reads_config = reads_config
        self.neighbour_scales: dict[str, dict[float, str]] = {}
        """By folder: the linear scales that its sources and binaries show, each with a source that does."""
        self.missing_headers: list[str] = []
        """The name in each include that failed."""
        self.config_path = cache(self._config_path)
        self.config = cache(self._config)
        self._read_config = cache(self._new_config)
        self.surroundings = cache(self._surroundings)
        self.above_sources = cache(self._above_sources)
        self.is_within = cache(is_within)
        self.header = cache(self._header)
        self._includes: dict[tuple[object, ...], str | IncludeError] = {}

    @cached_property
    def unconfigured(self) -> Workspace:
        """The same files, as if no cobkit.toml said anything."""
        return Workspace(self.files, reads_config=False)

    def source(self, path: str) -> Source:
        from cobkit.bos.sources import Source

        return Source(path, decode_text(self.files.read(path), path))

    def _header(self, path: str) -> Source:
        from cobkit.bos.sources import shared_source

        return shared_source(path, decode_text(self.files.read(path), path))

    def settings_for(self, path: str, chosen: Settings, text: str = "") -> Settings:
        """With what cobkit.toml and the game around the file say, wherever nothing was chosen.

        Given the `text` of a source, it keeps from decompiled text whatever would change its bytes.
        """
        folder = os.path.dirname(path)
        config = self.config(folder)
        settings = config.settings_for(path, chosen) if config else chosen
        if settings.dialect != chosen.dialect or settings.defines != chosen.defines:
            if text.startswith(DECOMPILED_MARK):
                settings = settings._replace(dialect=chosen.dialect, defines=chosen.defines)
            elif any(f"\n.{kind}_scale" in f"\n{text}" for kind in ("linear", "angular")):
                settings = settings._replace(dialect=chosen.dialect)
        return settings._replace(engine=settings.engine or self.surroundings(folder).engine)

    def home(self, folder: str) -> str:
        """The folder that whole-game commands take for the game. They write nothing outside it."""
        if config := self.config_path(folder):
            return os.path.dirname(config)
        root, engine, script_folders = self.surroundings(folder)
        if engine or (self._is_game(root) and not self._is_game(folder)):
            return root
        return script_folders[-1]

    def binary_of(self, source: str) -> str | None:
        """The unit's .cob: where cobkit.toml says, beside the source, in a parent folder up to `scripts`, or there."""
        folder, name = os.path.split(os.path.splitext(source)[0])
        if (output := self.output_of(source)) is not None:
            return self.file_in(output, name + ".cob")
        # One that was left in a folder of sources is not the one that the engine loads.
        above = self.above_sources(folder)
        free = [parent for parent in above if not self.files.find(parent, name + ".bos")]
        for parent in (*free, *self.surroundings(folder).script_folders):
            if path := self.file_in(parent, name + ".cob"):
                return path
        home, stem = self.home(folder), f"{SCRIPTS_FOLDER}/{name}"
        return None if self.files.find(home, stem + ".bos") else self.file_in(home, stem + ".cob")

    def _above_sources(self, folder: str) -> tuple[str, ...]:
        """If the folder is or lies in one such as `scripts/bos`, the script folders above that."""
        folders = self.surroundings(folder).script_folders
        names = [os.path.basename(os.path.abspath(parent)).lower() for parent in folders]
        return next((folders[at + 1 :] for at in reversed(range(len(names))) if names[at] in SOURCE_FOLDERS), ())

    def file_in(self, folder: str, name: str) -> str | None:
        """Not one that is a link out of the game."""
        path = self.files.find(folder, name)
        if not path or not self.files.is_file(path):
            return None
        may_lead_out = "/" in name or os.path.islink(path)
        return None if may_lead_out and not is_within(path, self.surroundings(folder).root) else path

    def output_of(self, source: str) -> str | None:
        """The folder that cobkit.toml names for its binary."""
        config = self.config(os.path.dirname(source))
        return config.entry(source).get("output") if config else None

    def _is_game(self, folder: str) -> bool:
        find = self.files.find
        return bool(find(folder, SCRIPTS_FOLDER)) and any(find(folder, name) for name in _GAME_FOLDERS)

    def _config_path(self, folder: str) -> str | None:
        """The nearest. A game inside another does not share the outer one's."""
        root, engine, _ = self.surroundings(folder)
        for parent in ancestors(folder):
            path = self.files.find(parent, CONFIG_NAME)
            if path or (engine and parent == root):
                return path
        return None

    def _config(self, folder: str) -> Config | None:
        path = self.config_path(folder)
        return self._read_config(path) if path and self._reads_config else None

    def _new_config(self, path: str) -> Config:
        from cobkit.config import Config

        return Config(path, self.files)

    def _surroundings(self, folder: str) -> Surroundings:
        above = list(ancestors(folder))
        names = [os.path.basename(os.path.abspath(parent)).lower() for parent in above]
        depth = names.index(SCRIPTS_FOLDER) if SCRIPTS_FOLDER in names else 0
        for height, parent in enumerate(above):
            for engine in ENGINES.values():
                if any(self.files.find(parent, marker) for marker in engine.markers):
                    return Surroundings(parent, engine.name, tuple(above[: depth + 1 if depth <= height else 1]))
        return Surroundings(parent_of(above[depth]), None, tuple(above[: depth + 1]))

    def find_include(self, name: str, includer: str, unit: str, include_dirs: tuple[str, ...]) -> str:
        """`includer` and `unit` are the folders of the file that includes, and of the main file."""
        request = name, includer, unit, include_dirs
        found = self._includes.get(request) or self._includes.setdefault(request, self._seek_include(*request))
        if isinstance(found, str):
            return found
        self.missing_headers += [name] * found.is_missing
        # The same object, raised again, would keep the frames of every unit.
        raise IncludeError(*found.args)

    def _seek_include(self, name: str, includer: str, unit: str, include_dirs: tuple[str, ...]) -> str | IncludeError:
        from cobkit.bos.sources import OWN_HEADERS

        root, _, script_folders = self.surroundings(unit)
        folders = dict.fromkeys([includer, unit, *include_dirs, *script_folders, OWN_HEADERS])
        for folder in folders:
            path = name if os.path.isabs(name) else self.files.find(folder, name)
            if path and self.files.is_file(path):
                if not any(is_within(path, allowed) for allowed in (root, *include_dirs, OWN_HEADERS)):
                    return IncludeError(f"'{name}' lies outside the game; to allow it, name its folder with -I")
                return path
        stem, suffix = os.path.splitext(name.lower())
        endings = (".h", suffix or ".h", f"{os.path.basename(stem)}.bos")
        hint = did_you_mean(name, [entry for folder in folders for entry in self.files.names_ending(folder, endings)])
        sought = ", ".join(folder or "." for folder in folders if folder != OWN_HEADERS)
        advice = f"{hint} If not," if hint else ";"
        return IncludeError(f"cannot find '{name}' in {sought}{advice} name its folder with -I", is_missing=True)
