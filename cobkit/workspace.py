"""This module finds what surrounds a script: its game, its cobkit.toml, its headers and its binary."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache, cached_property, partial

from cobkit import generated
from cobkit.base.diagnostics import did_you_mean
from cobkit.base.light_typing import TYPE_CHECKING, Any, TypeVar
from cobkit.base.settings import DECOMPILED_MARK, Settings
from cobkit.fs.files import Files
from cobkit.fs.paths import ancestors, dirname, is_within
from cobkit.fs.roots import SCRIPTS_FOLDER, find_surroundings

if TYPE_CHECKING:
    from cobkit.config import Config

SOURCE_FOLDERS = ("bos", "src", "source", "sources")
CONFIG_NAME = "cobkit.toml"
RECORDS_NAME = "built"
"""This file in a game's `.cobkit` folder says which source and scales gave each binary."""
OWN_HEADERS = os.path.join(dirname(generated.__file__), "include")

IncludeRequest = tuple[str, str, str, tuple[str, ...]]
"""A request holds the arguments of `Workspace.find_include`."""

Key = TypeVar("Key")
Shared = TypeVar("Shared")


class IncludeError(Exception):
    """A header cannot be found, or may not be used."""


class Workspace:
    """A workspace looks each thing up once and then remembers it, so it serves one run."""

    def __init__(self, files: Files | None = None, reads_config: bool = True) -> None:
        self.files = files or Files()
        self.base: tuple[str, ...] = ()
        """These base games were named on the command line."""
        self.include_log: dict[IncludeRequest, str | None] = {}
        """This has each request since it was last cleared, with the file that was found."""
        self.headers: dict[str, Any] = {}
        """The preprocessor keeps here the headers that it has read, by path."""
        self.surroundings = cache(partial(find_surroundings, files=self.files))
        self.config_path = cache(self._config_path)
        self.config = cache(self._config)
        self.home = cache(self._home)
        self.above_sources = cache(self._above_sources)
        self.is_within = cache(is_within)
        self._reads_config = reads_config
        self._includes: dict[IncludeRequest, str | IncludeError] = {}
        self._shared: dict[tuple[object, object], Any] = {}

    @cached_property
    def unconfigured(self) -> Workspace:
        """This workspace has the same files, as if no cobkit.toml said anything."""
        return Workspace(self.files, reads_config=False)

    def look_afresh(self, may_cache: bool = False) -> None:
        """Forgets all that it has seen on the disk, for instance after this run has written a cobkit.toml."""
        base = self.base
        Workspace.__init__(self, Files(may_cache), self._reads_config)
        vars(self).pop("unconfigured", None)
        self.base = base

    def shared(self, make: Callable[[Key, Workspace], Shared], path: Key) -> Shared:
        """Returns `make(path, workspace)`, which is called only once in a run."""
        if (make, path) not in self._shared:
            self._shared[make, path] = make(path, self)
        found: Shared = self._shared[make, path]
        return found

    def traced(self, make: Callable[[Key, Workspace], Shared], key: Key) -> Shared:
        """Does what `shared` does, for a plain value that one unit learns from the files of others.

        `check` keeps the value between runs, and checks that unit again only if the value changes.
        """
        tracer = self.files.tracer
        found: Shared = tracer.ask(make, key, self) if tracer else self.shared(make, key)
        return found

    def in_advance(self, work: Callable[[], Shared]) -> Callable[[], Shared]:
        """Does some work now, and returns a function for its result. What it read counts for whoever calls that."""
        tracer = self.files.tracer
        result, reads, facts = tracer.follow(work) if tracer else (work(), set(), set())

        def hand_over() -> Shared:
            if tracer:
                tracer.reads |= reads
                tracer.facts |= facts
            return result

        return hand_over

    def settings_for(self, path: str, chosen: Settings, text: str = "") -> Settings:
        """Returns the chosen settings, completed by cobkit.toml and by the game around the file.

        If the `text` of a source is given, decompiled text gets no setting that would change its bytes.
        """
        folder = dirname(path)
        config = self.config(folder)
        settings = config.settings_for(path, chosen) if config else chosen
        if settings.dialect != chosen.dialect or settings.defines != chosen.defines:
            if text.startswith(DECOMPILED_MARK):
                settings = settings._replace(dialect=chosen.dialect, defines=chosen.defines)
            elif any(f"\n.{kind}_scale" in f"\n{text}" for kind in ("linear", "angular")):
                settings = settings._replace(dialect=chosen.dialect)
        return settings if settings.engine else settings._replace(engine=self.surroundings(folder).engine)

    def binary_of(self, source: str) -> str | None:
        """Returns the unit's .cob: where cobkit.toml says, beside the source, in a parent folder, or in `scripts`."""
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

    def file_in(self, folder: str, name: str) -> str | None:
        """Finds a file in any letter case, unless it is a link out of the game."""
        path = self.files.find(folder, name)
        if not path or not self.files.is_file(path):
            return None
        may_lead_out = "/" in name or self.files.is_link(path)
        return None if may_lead_out and not is_within(path, self.surroundings(folder).root) else path

    def output_of(self, source: str) -> str | None:
        """Returns the folder that cobkit.toml names for the binary of a source."""
        config = self.config(dirname(source))
        return config.entry(source).get("output") if config else None

    def find_include(self, name: str, includer: str, unit: str, include_dirs: tuple[str, ...]) -> str:
        """Returns the path of a header. `includer` and `unit` are the folders of the including and the main file."""
        request = name, includer, unit, include_dirs
        found = self._includes.get(request) or self._includes.setdefault(request, self._search_include(*request))
        if self.files.tracer:
            self.files.tracer.on_include(name, found if isinstance(found, str) else None)
        if isinstance(found, str):
            self.include_log[request] = found
            return found
        self.include_log[request] = None
        # The same object, raised again, would keep the frames of every unit.
        raise IncludeError(*found.args)

    def _search_include(self, name: str, includer: str, unit: str, include_dirs: tuple[str, ...]) -> str | IncludeError:
        around = self.surroundings(unit)
        folders = dict.fromkeys([includer, unit, *include_dirs, *around.script_folders, OWN_HEADERS])
        for folder in folders:
            path = name if os.path.isabs(name) else self.files.find(folder, name)
            if path and self.files.is_file(path):
                if not any(is_within(path, allowed) for allowed in (around.root, *include_dirs, OWN_HEADERS)):
                    return IncludeError(f"'{name}' lies outside the game; to allow it, name its folder with -I")
                return path
        stem, suffix = os.path.splitext(name.lower())
        endings = (".h", suffix or ".h", f"{os.path.basename(stem)}.bos")
        hint = did_you_mean(name, [entry for folder in folders for entry in self.files.names_ending(folder, endings)])
        searched = ", ".join(folder or "." for folder in folders if folder != OWN_HEADERS)
        advice = f"{hint} If not," if hint else ";"
        return IncludeError(f"cannot find '{name}' in {searched}{advice} name its folder with -I")

    def _home(self, folder: str) -> str:
        """Returns the folder that whole-game commands take for the game. They write nothing outside it."""
        if config := self.config_path(folder):
            return dirname(config)
        around = self.surroundings(folder)
        return around.script_folders[-1] if around.game is None else around.game

    def _above_sources(self, folder: str) -> tuple[str, ...]:
        """Returns the script folders above one such as `scripts/bos`, if the folder is or lies in that."""
        folders = self.surroundings(folder).script_folders
        names = [os.path.basename(os.path.abspath(parent)).lower() for parent in folders]
        return next((folders[at + 1 :] for at in reversed(range(len(names))) if names[at] in SOURCE_FOLDERS), ())

    def _config_path(self, folder: str) -> str | None:
        """Returns the nearest cobkit.toml. A game inside another does not share the outer one's."""
        around = self.surroundings(folder)
        for parent in ancestors(folder):
            path = self.files.find(parent, CONFIG_NAME)
            if path or (around.engine and parent == around.root):
                return path
        return None

    def _config(self, folder: str) -> Config | None:
        path = self.config_path(folder)
        return self.shared(_read_config, path) if path and self._reads_config else None


def _read_config(path: str, workspace: Workspace) -> Config:
    from cobkit.config import read_config

    return read_config(path, workspace.files)
