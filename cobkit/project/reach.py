"""This module finds the units that a change to some files can reach."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cobkit.base.settings import Settings
from cobkit.fs.paths import path_key
from cobkit.project.includes import file_name, headers_of
from cobkit.project.pairing import Pair, Pairing
from cobkit.workspace import CONFIG_NAME, Workspace


def sources_reached(changed: Iterable[str], home: str, chosen: Settings, workspace: Workspace) -> list[Pair]:
    """Returns the pairs of a game whose source, binary, headers or cobkit.toml is among some files.

    A file may have been deleted. Then it reaches every source that includes a file of its name.
    """
    paths = list(changed)
    keys = set(map(path_key, paths))
    names = set(map(file_name, paths))
    deleted = {file_name(path) for path in paths if not workspace.files.is_file(path)}
    pairs = workspace.shared(Pairing, home).pairs
    if CONFIG_NAME in names:
        return pairs

    def is_reached(pair: Pair) -> bool:
        halves = [path for path in pair if path]
        if any(path_key(path) in keys for path in halves):
            return True
        stem = os.path.splitext(file_name(halves[0]))[0]
        if len(halves) == 1 and not deleted.isdisjoint([f"{stem}.bos", f"{stem}.cob"]):
            return True
        if pair.source is None:
            return False
        folders = workspace.settings_for(pair.source, chosen).include_dirs
        for name, path in headers_of(pair.source, folders, workspace):
            # A header that is not found this way may still be found by a search of the game.
            if file_name(name) in deleted or (path_key(path) in keys if path else file_name(name) in names):
                return True
        return False

    return [pair for pair in pairs if is_reached(pair)]
