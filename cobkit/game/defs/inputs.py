"""This module notes every file and listing that a result was made from, so that a later run can use it again."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from zlib import crc32

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any
from cobkit.fs.cache import Stamp, code_version, load_entry, save_entry, stamp_of
from cobkit.game.tree import GameTree

_Content = tuple[Stamp | None, int, int]
"""This is a file's stamp, size and checksum."""


class Inputs:
    """This is the only way in which the loading of definitions reaches a game's files. It deals in names alone."""

    def __init__(self, tree: GameTree) -> None:
        self._tree = tree
        self._started = time.time_ns()
        self._paths: dict[str, str] = {}
        self.listings: dict[tuple[str, ...], list[str]] = {}
        self.presence: dict[str, bool] = {}
        self.contents: dict[str, _Content] = {}
        self.unloadable: dict[str, str] = {}
        """These files of Lua are saved in an encoding, named here, that the engine cannot load."""
        self.is_repeatable = True
        """It is false once something failed that might work another time."""

    def below(self, folder: str, *suffixes: str) -> list[str]:
        """Returns the lower-case names of the files in a folder, at any depth, that have one of the suffixes."""
        found = self._tree.below(folder, *suffixes)
        if (folder, *suffixes) not in self.listings:
            self._paths |= found
        return self.listings.setdefault((folder, *suffixes), list(found))

    def exists(self, name: str) -> bool:
        """Tells whether the game has a file."""
        return self.presence.setdefault(name, self._path(name) is not None)

    def read(self, name: str) -> bytes | None:
        """Returns the bytes of a file, or None if the game has no such file."""
        path = self._path(name)
        if path is None:
            self.presence[name] = False
            return None
        stamp = stamp_of(path, self._started)
        try:
            data = self._tree.files.read(path)
        except CobkitError:
            self.is_repeatable = False
            raise
        content = stamp, len(data), crc32(data)
        if self.contents.setdefault(name, content)[1:] != content[1:]:
            self.is_repeatable = False
        return data

    def are_as(
        self, listings: dict[tuple[str, ...], list[str]], presence: dict[str, bool], contents: dict[str, _Content]
    ) -> bool:
        """Tells whether the game still gives the answers that an earlier run noted."""
        return (
            all(self.below(*question) == names for question, names in listings.items())
            and all(self.exists(name) == is_there for name, is_there in presence.items())
            and all(self._has(name, content) for name, content in contents.items())
        )

    def _has(self, name: str, content: _Content) -> bool:
        path = self._path(name)
        if path and content[0] and stamp_of(path, self._started) == content[0]:
            self.contents[name] = content
            return True
        try:
            return self.read(name) is not None and self.contents[name][1:] == content[1:]
        except CobkitError:
            return False

    def _path(self, name: str) -> str | None:
        return self._paths.get(name) or self._tree.find(name)


def made_from_files(tree: GameTree, topic: str, make: Callable[[Inputs], Any]) -> Any:
    """Returns the plain values that `make` gives for the game, from the cache if all that it read is unchanged."""
    if not tree.files.may_cache:
        return make(Inputs(tree))
    name = ascii([topic, *[os.path.abspath(layer.root) for layer in (tree, *tree.bases)]])
    program = ascii([code_version(os.path.dirname(__file__)), tree.layout])
    stored = load_entry(name)
    inputs = Inputs(tree)
    if stored and stored[0] == program and inputs.are_as(*stored[2:]):
        result = stored[1]
        if inputs.contents == stored[4]:
            return result
    else:
        inputs = Inputs(tree)
        result = make(inputs)
    if inputs.is_repeatable:
        save_entry(name, (program, result, inputs.listings, inputs.presence, inputs.contents))
    return result
