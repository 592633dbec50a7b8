"""This module shows a game's files as its engine sees them: from its root, through its archives and its base games."""

# native: game

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.light_typing import final
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.files import Files
from cobkit.fs.paths import is_within, lies_in, path_parts, split_archive
from cobkit.generated.layouts import LAYOUTS


@final
class _Mounted:
    def __init__(self) -> None:
        self.archives: list[str] = []
        self.paths: dict[str, str] = {}
        self.damage: list[Diagnostic] = []


@final
class GameTree:
    """Files are named by their path from the root, in any letter case. Nothing outside the game can be reached.

    A loose file wins over one in an archive, and both win over the base games, of which the first wins.
    """

    def __init__(self, root: str, files: Files, layout: GameLayout | None = None, bases: Sequence[str] = ()) -> None:
        self.root = root
        self.files = files
        self.layout = layout
        """Without a layout, the archives in the root folder are not opened."""
        self.bases = [GameTree(base, files, layout) for base in bases]
        self.below = cache(self._below)
        """This gives the files at any depth in a folder that have one of some suffixes, by lower-case name."""
        self._folder = cache(lambda folder: files.find(root, folder))
        self._is_inside = cache(lambda folder: is_within(folder, root))
        self._opened: _Mounted | None = None

    @property
    def archives(self) -> list[str]:
        """Returns the game's own archives, in the order in which the engine searches them."""
        return self._mounted.archives

    @property
    def damage(self) -> list[Diagnostic]:
        """Returns an error for each archive that could not be opened."""
        return [error for tree in (self, *self.bases) for error in tree._mounted.damage]

    def find(self, relative: str) -> str | None:
        """Returns the path of the file that the engine would load by this name."""
        inner = "/".join(steps_down(relative) or ())
        folder, _, name = inner.rpartition("/")
        top = self._folder(folder) if inner else None
        if top is not None and (path := self.files.entry(top, name)) and self.files.is_file(path):
            if is_within(path, self.root) if self.files.is_link(path) else self._is_inside(top):
                return path
        path = self._mounted.paths.get(inner.lower())
        for base in self.bases:
            path = path or base.find(inner)
        return path

    def folders(self, relative: str) -> list[str]:
        """Returns the loose folder of this name, and its namesakes in the archives and the base games."""
        parts = steps_down(relative)
        found = [self.files.find(top, "/".join(parts)) for top in (self.root, *self.archives) if parts is not None]
        own = [path for path in found if path is not None and self.files.is_folder(path) and self._is_inside(path)]
        return own + [path for base in self.bases for path in base.folders(relative)]

    def name_of(self, path: str) -> str | None:
        """Returns the name by which the engine knows a file, with forward slashes."""
        tree = self._owner(path)
        if tree is None:
            return None
        archive, inner = split_archive(path)
        return "/".join(path_parts(inner if archive in tree.archives else os.path.relpath(path, tree.root or ".")))

    def is_own(self, path: str) -> bool:
        """Tells whether a file belongs to this game, and not to one of its base games."""
        return not self.bases or self._owner(path) is self

    def _owner(self, path: str) -> GameTree | None:
        # An add-on may lie inside the folder of its base game, or the other way round.
        holders = [tree for tree in (self, *self.bases) if lies_in(path, tree.root)]
        return max(holders, key=lambda tree: len(os.path.abspath(tree.root)), default=None)

    def _below(self, folder: str, *suffixes: str) -> dict[str, str]:
        parts = steps_down(folder)
        if parts is None:
            return {}
        prefix = "".join(f"{part}/" for part in parts).lower()
        found: dict[str, str] = {}
        top = self.files.find(self.root, prefix)
        if top is not None and self._is_inside(top):
            start = len(os.path.join(top, ""))
            for path in self.files.walk(top, *suffixes):
                found.setdefault(prefix + path[start:].replace(os.sep, "/").lower(), path)
        for name, path in self._mounted.paths.items():
            if name.startswith(prefix) and name.endswith(suffixes):
                found.setdefault(name, path)
        for base in self.bases:
            found = base.below(folder, *suffixes) | found
        return dict(sorted(found.items()))

    @property
    def _mounted(self) -> _Mounted:
        if self._opened is None:
            self._opened = self._mount()
        return self._opened

    def _mount(self) -> _Mounted:
        mounted = _Mounted()
        layout = self.layout
        if layout is None:
            return mounted
        dates: dict[str, int] = {}
        for path in _archives_in(self.root, layout, self.files):
            try:
                archive = self.files.archive(path)
            except CobkitError as error:
                mounted.damage.extend(error.diagnostics)
                continue
            if archive.hpi_version == layout.hpi_version:
                mounted.archives.append(path)
                prefix = path + os.sep
                for member in archive.members:
                    name = member.name.lower()
                    if name not in dates or (layout.newest_file_wins and member.date > dates[name]):
                        mounted.paths[name], dates[name] = prefix + member.name.replace("/", os.sep), member.date
        return mounted


def packed_tree(root: str, files: Files) -> GameTree:
    """Returns the folder as it is seen by the engine that loads most of its archives."""
    trees = [GameTree(root, files, layout) for layout in LAYOUTS.values()]
    return max(trees, key=lambda tree: len(tree.archives))


def steps_down(relative: str) -> list[str] | None:
    """Returns the names that lead down from the root, or None for a path that leaves it."""
    if ".." not in relative:
        return path_parts(relative)
    parts: list[str] = []
    for part in path_parts(relative):
        if part != "..":
            parts.append(part)
        elif parts:
            parts.pop()
        else:
            return None
    return parts


def _archives_in(root: str, layout: GameLayout, files: Files) -> list[str]:
    names = sorted(files.names(root), key=str.upper) if layout.archives else []
    paths = [os.path.join(root, name) for suffix in layout.archives for name in names if name.lower().endswith(suffix)]
    return [p for p in paths if os.path.isfile(p) and is_within(p, root) and not os.path.basename(p).startswith("._")]
