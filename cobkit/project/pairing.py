"""Which source belongs to which binary, and where a new binary goes."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from functools import cached_property

from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.text import decode_text
from cobkit.fs.paths import with_suffix
from cobkit.workspace import SCRIPTS_FOLDER, SOURCE_FOLDERS, Workspace


class Pair(NamedTuple):
    source: str | None
    binary: str | None


class Pairing:
    """The scripts of the game in a folder."""

    def __init__(self, home: str, workspace: Workspace) -> None:
        self.home = home
        self._workspace = workspace
        self._outputs: dict[str, str] = {}

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every source and every binary, but for what cobkit.toml skips. Two sources may share a binary."""
        binaries = self._files(".cob")
        near = {source: self._workspace.binary_of(source) for source in self._files(".bos")}
        skipped = {source for source in near if self._is_skipped(source)}
        taken = {os.path.normpath(binary) for binary in near.values() if binary}
        free: dict[str, list[str]] = {}
        for binary in binaries:
            if os.path.normpath(binary) not in taken:
                free.setdefault(stem_of(binary), []).append(binary)
        pairs = []
        for source, found in near.items():
            if not found and stem_of(source) in free and self._workspace.output_of(source) is None:
                rivals = [binary for binary in free[stem_of(source)] if self._may_pair(source, binary)]
                found = min(rivals, key=lambda binary: distance(source, binary), default=None)
                taken.add(os.path.normpath(found or ""))
            if source not in skipped and (found or os.path.basename(source).lower() not in self._included):
                pairs.append(Pair(source, found))
        pairs += [Pair(None, binary) for binary in binaries if os.path.normpath(binary) not in taken]
        return sorted(pairs, key=lambda pair: with_suffix(pair.binary or pair.source or "", "").lower())

    def source_of(self, binary: str) -> str | None:
        """Of several, the nearest."""
        beside = self._workspace.file_in(os.path.dirname(binary), with_suffix(os.path.basename(binary), ".bos"))
        if beside:
            return beside
        wanted = os.path.abspath(binary)
        sources = [source for source, own in self.pairs if source and own and os.path.abspath(own) == wanted]
        return min(sources, key=lambda source: distance(source, binary), default=None)

    def far_binary(self, source: str) -> str | None:
        """For a source with no binary near it. Only a game is searched: any other folder may be vast."""
        wanted = os.path.abspath(source)
        is_game = self._workspace.files.find(self.home, SCRIPTS_FOLDER) or stem_of(self.home) == SCRIPTS_FOLDER
        pairs = self.pairs if is_game else ()
        return next((binary for own, binary in pairs if own and os.path.abspath(own) == wanted), None)

    def new_binary(self, source: str) -> str:
        """For a source that has none: where the engine will load it."""
        folder, name = os.path.split(with_suffix(source, ".cob"))
        output = self._workspace.output_of(source)
        if output is None:
            scripts = self._workspace.files.find(self.home, SCRIPTS_FOLDER)
            if scripts and folder != scripts and (named := self._named_script(source)):
                return self._workspace.files.find(scripts, named) or os.path.join(scripts, *named.split("/"))
            if folder not in self._outputs:
                self._outputs[folder] = self._usual_output(folder, scripts)
            output = self._outputs[folder]
        return os.path.join(output, name)

    def folders_with(self, header: str, source: str) -> list[str]:
        """The folders of the game from which an include of this name would succeed, the nearest first."""
        name = "/" + header.replace("\\", "/").lower().removeprefix("./")
        namesakes = self._by_name.get(name.rpartition("/")[2], [])
        found = [path for path in namesakes if ("/" + path.replace(os.sep, "/").lower()).endswith(name)]
        return [path[: -len(name)] for path in sorted(found, key=lambda path: distance(source, path))]

    @cached_property
    def _all_files(self) -> list[str]:
        return list(self._workspace.files.walk(self.home, ""))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._all_files:
            found.setdefault(path.rpartition(os.sep)[2].lower(), []).append(path)
        return found

    def _files(self, suffix: str | tuple[str, ...]) -> list[str]:
        return [path for path in self._all_files if path.lower().endswith(suffix)]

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

    @cached_property
    def _included(self) -> set[str]:
        """A .bos that another file includes is a header by another name."""
        names: set[str] = set()
        for path in self._files((".bos", ".h")):
            with suppress(CobkitError):
                text = decode_text(self._workspace.files.read(path), path).lower()
                if ".bos" in text:
                    names.update(
                        re.findall(r'#\s*include\s*["<](?:[^"<>\n]{0,260}[/\\])?([^"<>\n/\\]{1,260}\.bos)', text)
                    )
        return names

    def _named_script(self, source: str) -> str | None:
        """What a unit's definition calls it, from the `scripts` folder."""
        from cobkit.game.catalog import game_around

        game = game_around(source, self._workspace)
        names = [unit.script.replace("\\", "/") for unit in game.units_of(source)] if game else []
        return next((name for name in names if name.lower().endswith(".cob")), None)

    def _usual_output(self, folder: str, scripts: str | None) -> str:
        """Where the other sources of the folder have theirs."""
        sources = [name for name in sorted(self._workspace.files.names(folder)) if name.lower().endswith(".bos")]
        binaries = filter(None, (self._workspace.binary_of(os.path.join(folder, name)) for name in sources))
        for output, _ in Counter(map(os.path.dirname, binaries)).most_common(1):
            return output
        if above := self._workspace.above_sources(folder):
            return above[0]
        return scripts if scripts and stem_of(os.path.abspath(folder)) in SOURCE_FOLDERS else folder


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].lower()


def distance(one: str, other: str) -> int:
    """The steps from the folder of one file to that of another."""
    return sum(
        part != "." for part in os.path.relpath(*[os.path.dirname(p) or "." for p in (one, other)]).split(os.sep)
    )


def folder_of(path: str, workspace: Workspace) -> str:
    """The folder that a path names or lies in, spelled as cobkit spells it. CobkitError if there is no such path."""
    is_folder = workspace.files.is_folder(path)
    if not is_folder and not workspace.files.is_file(path):
        raise refusal(path, "there is no such file or folder")
    folder = os.path.normpath(path if is_folder else os.path.dirname(path))
    return "" if folder == "." else folder


def lies_in(path: str | None, place: str) -> bool:
    """`place` is a folder, or the file itself."""
    inside = os.path.join(os.path.normcase(os.path.abspath(place)), "")
    return bool(path) and os.path.join(os.path.normcase(os.path.abspath(path or "")), "").startswith(inside)
