"""A game's files as its engine sees them: by their path from the root, in any letter case, through its archives."""

from __future__ import annotations

import os
from functools import cache

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.files import Files
from cobkit.fs.paths import is_within
from cobkit.generated.layouts import LAYOUTS


class GameTree:
    """Nothing outside the root can be reached through it."""

    def __init__(self, root: str, layout: GameLayout, files: Files) -> None:
        self.root = root
        self.files = files
        self.below = cache(self._below)
        self.damage: list[Diagnostic] = []
        """Of the archives that could not be opened."""
        self._layout = layout
        self._is_inside = cache(lambda folder: is_within(folder, root))
        self.archives = self._mount()
        """In the order that the engine searches them, after the loose files."""

    def find(self, relative: str) -> str | None:
        inner = "/".join(split(relative) or ())
        path = self.files.find(self.root, inner) if inner else None
        if path and self.files.is_file(path) and self._holds(path):
            return path
        return self._packed.get(inner.lower())

    def folders(self, relative: str) -> list[str]:
        """The loose folder, and its namesakes in the archives."""
        parts = split(relative)
        found = [self.files.find(top, "/".join(parts)) for top in (self.root, *self.archives) if parts is not None]
        return [path for path in found if path is not None and self.files.is_folder(path) and self._is_inside(path)]

    def _below(self, folder: str, *suffixes: str) -> dict[str, str]:
        """The files at any depth, by their lower-case path from the root, in the order of those."""
        parts = split(folder)
        if parts is None:
            return {}
        prefix = "".join(f"{part}/" for part in parts).lower()
        found: dict[str, str] = {}
        top = self.files.find(self.root, prefix)
        if top is not None and self._is_inside(top):
            start = len(os.path.join(top, ""))
            for path in self.files.walk(top, *suffixes):
                found.setdefault(prefix + path[start:].replace(os.sep, "/").lower(), path)
        packed = {
            name: path for name, path in self._packed.items() if name.startswith(prefix) and name.endswith(suffixes)
        }
        return dict(sorted((packed | found).items()))

    def _mount(self) -> list[str]:
        self._packed: dict[str, str] = {}
        dates: dict[str, int] = {}
        mounted = []
        for path in _archives_in(self.root, self._layout, self.files):
            try:
                archive = self.files.archive(path)
            except CobkitError as error:
                self.damage += error.diagnostics
                continue
            if archive.hpi_version == self._layout.hpi_version:
                mounted.append(path)
                for member in archive.members:
                    name = member.name.lower()
                    if name not in dates or (self._layout.newest_file_wins and member.date > dates[name]):
                        self._packed[name], dates[name] = os.path.join(path, *member.name.split("/")), member.date
        return mounted

    def _holds(self, path: str) -> bool:
        return is_within(path, self.root) if os.path.islink(path) else self._is_inside(os.path.dirname(path))


def packed_tree(root: str, files: Files) -> GameTree:
    """The folder as seen by the engine that loads most of its archives."""
    return max((GameTree(root, layout, files) for layout in LAYOUTS.values()), key=lambda tree: len(tree.archives))


def split(relative: str) -> list[str] | None:
    """The steps down from the root; None for a path that leaves it."""
    parts: list[str] = []
    for part in relative.replace("\\", "/").split("/"):
        if part == "..":
            if not parts:
                return None
            parts.pop()
        elif part not in ("", "."):
            parts.append(part)
    return parts


def _archives_in(root: str, layout: GameLayout, files: Files) -> list[str]:
    names = sorted(files.names(root), key=str.upper)
    paths = [os.path.join(root, name) for suffix in layout.archives for name in names if name.lower().endswith(suffix)]
    return [p for p in paths if os.path.isfile(p) and is_within(p, root) and not os.path.basename(p).startswith("._")]
