"""A game's files as its engine sees them: by their path from the root, in any letter case."""

from __future__ import annotations

import os
from functools import cache

from cobkit.files import Files, is_within
from cobkit.spec import Layout


class GameTree:
    """Nothing outside the root can be reached through it."""

    def __init__(self, root: str, layout: Layout, files: Files) -> None:
        self.root = root
        self.files = files
        self.layers = [root]
        self.below = cache(self._below)
        self._is_inside = cache(lambda folder: is_within(folder, root))

    def find(self, relative: str) -> str | None:
        parts = split(relative) or []
        for layer in self.layers if parts else ():
            path = self.files.find(layer, "/".join(parts))
            if path and self.files.is_file(path) and self._holds(path):
                return path
        return None

    def folders(self, relative: str) -> list[str]:
        """The folder in each layer that has it."""
        parts = split(relative)
        found = [self.files.find(layer, "/".join(parts)) for layer in self.layers if parts is not None]
        return [path for path in found if path is not None and self.files.is_folder(path) and self._is_inside(path)]

    def _below(self, folder: str, *suffixes: str) -> dict[str, str]:
        """The files at any depth, by their lower-case path from the root, in the order of those."""
        found: dict[str, str] = {}
        prefix = "".join(f"{part}/" for part in split(folder) or ())
        for top in self.folders(folder):
            start = len(os.path.join(top, ""))
            for path in self.files.walk(top, *suffixes):
                found.setdefault((prefix + path[start:].replace(os.sep, "/")).lower(), path)
        return dict(sorted(found.items()))

    def _holds(self, path: str) -> bool:
        return is_within(path, self.root) if os.path.islink(path) else self._is_inside(os.path.dirname(path))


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
