"""This module says which source belongs to which binary, and where a new binary goes."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property

from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.fs.paths import is_within, lies_in, parent_of, path_key, same_path, stem_of, with_suffix
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.project.includes import file_name, included_sources, resolve
from cobkit.workspace import CONFIG_NAME, SOURCE_FOLDERS, Workspace


class Pair(NamedTuple):
    """A pair is a source and its binary. One of the two may be missing."""

    source: str | None
    binary: str | None

    def lies_in(self, place: str) -> bool:
        """Tells whether either half is this file, or lies in this folder."""
        return any(path and lies_in(path, place) for path in self)


class LeftOut(NamedTuple):
    """This is a file or folder that commands on a whole game do not treat as a unit."""

    path: str
    reason: str
    is_header: bool = False


class Pairing:
    """A pairing knows the scripts of the game in a folder."""

    def __init__(self, home: str, workspace: Workspace) -> None:
        self.home = home
        self._workspace = workspace
        self._outputs: dict[str, str] = {}

    @cached_property
    def pairs(self) -> list[Pair]:
        """These have every source and every binary, except what is left out. Two sources may share a binary."""
        return self.pairs_in(None)

    def pairs_in(self, folder: str | None) -> list[Pair]:
        """Returns the pairs that have a half in a folder, or else all. Other sources are not read."""
        pairs = [Pair(source, binary) for source, binary in self._binaries.items()]
        taken = {os.path.normpath(binary) for binary in self._binaries.values() if binary}
        binaries = [path for path in self._scripts if path not in self._binaries]
        pairs += [Pair(None, binary) for binary in binaries if os.path.normpath(binary) not in taken]
        if folder is not None:
            is_inside = cache(lambda parent: lies_in(parent or ".", folder))
            pairs = [pair for pair in pairs if any(path and is_inside(os.path.dirname(path)) for path in pair)]
        pairs = [pair for pair in pairs if not (pair.source and self._why_left_out(pair.source))]
        return sorted(pairs, key=lambda pair: (pair.binary or pair.source or "")[: -len(".bos")].lower())

    @cached_property
    def left_out(self) -> list[LeftOut]:
        """These are the sources that are in no pair, and the links that lead to more sources."""
        return [*filter(None, map(self._why_left_out, self._binaries)), *self._links]

    def left_out_binaries(self) -> list[str]:
        """Returns the binaries of what is left out. A header has none."""
        sources = [*filter(self._is_skipped, self._binaries), *[entry.path for entry in self._links]]
        binaries = [self._workspace.binary_of(source) or self.far_binary(source) for source in sources]
        return [binary for binary in dict.fromkeys(binaries) if binary]

    def source_of(self, binary: str) -> str | None:
        """Returns the source of a binary. If it has several, this is the nearest."""
        return next(iter(self.nearest_sources(binary)), None)

    def nearest_sources(self, binary: str) -> list[str]:
        """Returns the sources that have the best claim to a binary."""
        workspace = self._workspace
        folder, name = os.path.split(with_suffix(binary, ".bos"))
        if beside := workspace.file_in(folder, name):
            return [beside]
        # Most other sources are one step down. Only one in the folder above is as near, so the game need not be listed.
        below = workspace.shared(_sources_below, folder).get(name.lower(), [])
        nearest = self._nearest_owners(binary, {source: workspace.binary_of(source) for source in below})
        if nearest and distance(nearest[0], binary) == 1 and not workspace.files.entry(parent_of(folder), name):
            return nearest
        return self._nearest_owners(binary, self._binaries_named(binary))

    def far_binary(self, source: str) -> str | None:
        """Returns the binary of a source that has none near it. Only a game is searched, as a folder may be vast."""
        is_game = self._workspace.files.find(self.home, SCRIPTS_FOLDER) or stem_of(self.home) == SCRIPTS_FOLDER
        namesakes = self._binaries_named(source).items() if is_game else ()
        return {path_key(one): own for one, own in namesakes}.get(path_key(source))

    def new_binary(self, source: str) -> str:
        """Returns the path at which the engine will load the binary of a source that has none yet."""
        folder, name = os.path.split(with_suffix(source, ".cob"))
        output = self._workspace.output_of(source)
        if output is None:
            scripts = self._workspace.files.find(self.home, SCRIPTS_FOLDER)
            if scripts and not same_path(folder, scripts) and (named := self._named_script(source)):
                return self._workspace.files.find(scripts, named) or os.path.join(scripts, *named.split("/"))
            if folder not in self._outputs:
                self._outputs[folder] = self._usual_output(folder, scripts)
            output = self._outputs[folder]
        return os.path.join(output, name)

    def folders_with(self, header: str, source: str) -> list[str]:
        """Returns the folders of the game from which an include of this name would succeed, the nearest first."""
        name = "/" + header.replace("\\", "/").lower().removeprefix("./")
        namesakes = self._by_name.get(file_name(name), [])
        found = [path for path in namesakes if ("/" + path.replace(os.sep, "/").lower()).endswith(name)]
        return [path[: -len(name)] for path in sorted(found, key=lambda path: distance(source, path))]

    @cached_property
    def _binaries(self) -> dict[str, str | None]:
        return self._binaries_among(self._scripts)

    def _binaries_named(self, path: str) -> dict[str, str | None]:
        """Only files of one name compete for a binary, so one unit need not pair the whole game."""
        name = os.path.basename(path)[: -len(".bos")].lower()
        return self._binaries_among(self._scripts_by_name.get(name, []))

    def _nearest_owners(self, binary: str, binaries: dict[str, str | None]) -> list[str]:
        sources = [one for one, own in binaries.items() if own and same_path(own, binary) and not self._is_skipped(one)]
        least = min([distance(source, binary) for source in sources], default=0)
        return [source for source in sources if distance(source, binary) == least]

    def _binaries_among(self, scripts: list[str]) -> dict[str, str | None]:
        """Returns the binary of each source: the one near it, or else the nearest of its name that is free."""
        found = {path: self._workspace.binary_of(path) for path in scripts if path.lower().endswith(".bos")}
        taken = {os.path.normpath(binary) for binary in found.values() if binary}
        free: dict[str, list[str]] = {}
        for binary in scripts:
            if binary not in found and os.path.normpath(binary) not in taken:
                free.setdefault(stem_of(binary), []).append(binary)
        for source, near in found.items():
            if not near and stem_of(source) in free and self._workspace.output_of(source) is None:
                rivals = [binary for binary in free[stem_of(source)] if self._may_pair(source, binary)]
                found[source] = min(rivals, key=lambda binary: distance(source, binary), default=None)
        return found

    @cached_property
    def _scripts(self) -> list[str]:
        return list(self._workspace.files.walk(self.home, ".bos", ".cob"))

    @cached_property
    def _scripts_by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._scripts:
            found.setdefault(path.rpartition(os.sep)[2][: -len(".bos")].lower(), []).append(path)
        return found

    def _why_left_out(self, source: str) -> LeftOut | None:
        if self._is_skipped(source):
            return LeftOut(source, f"{CONFIG_NAME} skips it")
        if not self._binaries[source] and (includer := self._includers.get(path_key(source))):
            return LeftOut(source, f"it is a header, which {os.path.basename(includer)} includes", True)
        return None

    @cached_property
    def _links(self) -> list[LeftOut]:
        files = self._workspace.files
        found = []
        folders = {self.home, files.find(self.home, SCRIPTS_FOLDER) or self.home, *map(os.path.dirname, self._binaries)}
        for folder in sorted(folders):
            for path in [os.path.join(folder, name) for name, kind in files.kinds(folder).items() if kind == "link"]:
                if path not in self._binaries and not is_within(path, self.home):
                    if path.lower().endswith(".bos") or files.names_ending(path, ".bos"):
                        found.append(LeftOut(path, "it is a link that leads out of the game"))
        return found

    @cached_property
    def _includers(self) -> dict[str, str]:
        """This has, for each .bos that is included, one file that includes it."""
        workspace = self._workspace
        found: dict[str, str] = {}
        includers = [path for path in self._all_files if path.lower().endswith((".bos", ".h"))]
        for includer in includers:
            for name in workspace.traced(included_sources, includer):
                folders = workspace.settings_for(includer, Settings()).include_dirs
                path = resolve(name, includer, includer, folders, workspace)
                for header in [path] if path else self._by_name.get(file_name(name), []):
                    if not same_path(header, includer):
                        found.setdefault(path_key(header), includer)
        return found

    @cached_property
    def _all_files(self) -> list[str]:
        return list(self._workspace.files.walk(self.home, ""))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _by_file_name(self._all_files)

    def _is_skipped(self, source: str) -> bool:
        config = self._workspace.config(os.path.dirname(source))
        return bool(config and config.entry(source).get("skip"))

    def _may_pair(self, source: str, binary: str) -> bool:
        """Two mods in one folder, each with its own `scripts`, have nothing to do with each other."""
        own, other = (self._workspace.surroundings(os.path.dirname(path)) for path in (source, binary))
        in_scripts = [stem_of(os.path.abspath(side.script_folders[-1])) == SCRIPTS_FOLDER for side in (own, other)]
        if own.root == other.root:
            return not all(in_scripts) or len(own.script_folders) > 1
        return not own.engine and not other.engine and (not in_scripts[0] or self._is_in_source_folder(source))

    def _is_in_source_folder(self, source: str) -> bool:
        return any(part.lower() in SOURCE_FOLDERS for part in source[len(self.home) :].split(os.sep))

    def _named_script(self, source: str) -> str | None:
        """Returns what a unit's definition calls the binary, from the `scripts` folder."""
        from cobkit.game.catalog import game_around

        game = game_around(source, self._workspace)
        names = [unit.script.replace("\\", "/") for unit in game.units_of(source)] if game else []
        return next((name for name in names if name.lower().endswith(".cob")), None)

    def _usual_output(self, folder: str, scripts: str | None) -> str:
        """Returns the folder in which the other sources of this one have their binaries."""
        sources = sorted(self._workspace.files.names_ending(folder, ".bos"))
        binaries = filter(None, (self._workspace.binary_of(os.path.join(folder, name)) for name in sources))
        for output, _ in Counter(map(os.path.dirname, binaries)).most_common(1):
            return output
        if above := self._workspace.above_sources(folder):
            return above[0]
        return scripts if scripts and stem_of(os.path.abspath(folder)) in SOURCE_FOLDERS else folder


def _sources_below(folder: str, workspace: Workspace) -> dict[str, list[str]]:
    return _by_file_name(workspace.files.walk(folder, ".bos"))


def _by_file_name(paths: Iterable[str]) -> dict[str, list[str]]:
    """Returns paths by the names of their files in lower case."""
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(path.rpartition(os.sep)[2].lower(), []).append(path)
    return found


def compilers_are_known(home: str, settings: Settings, workspace: Workspace) -> bool:
    """Tells whether the settings or cobkit.toml say which compilers built a game."""
    config = workspace.config(home)
    return settings.built_with is not None or (config is not None and config.compilers is not None)


def distance(one: str, other: str) -> int:
    """Returns the number of steps from the folder of one file to that of another."""
    steps = os.path.relpath(os.path.dirname(one) or ".", os.path.dirname(other) or ".")
    return sum(part != "." for part in steps.split(os.sep))


def folder_of(path: str, workspace: Workspace) -> str:
    """Returns the folder that a path names or lies in. It raises CobkitError if there is no such path."""
    is_folder = workspace.files.is_folder(path)
    if not is_folder and not workspace.files.is_file(path):
        raise workspace.files.missing(path, "file or folder")
    folder = os.path.normpath(path if is_folder else os.path.dirname(path))
    return "" if folder == "." else folder
