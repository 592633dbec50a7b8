"""This module decides where the game around a folder begins. No other module does."""

from __future__ import annotations

import os

from cobkit.base.light_typing import NamedTuple
from cobkit.fs.files import Files
from cobkit.fs.paths import ancestors, parent_of
from cobkit.generated.profiles import ENGINES

SCRIPTS_FOLDER = "scripts"
UNITS_FOLDER = "units"
MODELS_FOLDER = "objects3d"
GAME_FOLDERS = (SCRIPTS_FOLDER, UNITS_FOLDER, MODELS_FOLDER)


class Surroundings(NamedTuple):
    """This is what the names of the folders around a file tell about its game."""

    root: str
    """Includes stay inside this folder. It is the game's, or for a loose file the folder above its own."""
    engine: str | None
    """The engine is known here only if a file such as modinfo.lua marks the game."""
    script_folders: tuple[str, ...]
    """These are the folder itself and, if it lies in `scripts`, its parents up to there."""
    game: str | None
    """This is the root of the game, if there is one. The working folder is the empty text."""


def find_surroundings(folder: str, files: Files) -> Surroundings:
    """Finds the game around a folder from the names in folders alone, without reading a file."""
    above = list(ancestors(folder))
    names = [os.path.basename(os.path.abspath(parent)).lower() for parent in above]
    depth = names.index(SCRIPTS_FOLDER) if SCRIPTS_FOLDER in names else 0
    for height, parent in enumerate(above):
        for engine in ENGINES.values():
            if any(files.find(parent, marker) for marker in engine.markers):
                script_folders = above[: depth + 1] if depth <= height else [folder]
                return Surroundings(parent, engine.name, tuple(script_folders), parent)
    return Surroundings(parent_of(above[depth]), None, tuple(above[: depth + 1]), _unmarked_game(above, names, files))


def add_on_root(folder: str, files: Files) -> str | None:
    """Returns the root of an add-on that has too little to look like a game: the folder that has its `scripts`."""
    if files.find(folder, SCRIPTS_FOLDER):
        return folder
    above = find_surroundings(folder, files).root
    return above if files.find(above, SCRIPTS_FOLDER) else None


def _unmarked_game(above: list[str], names: list[str], files: Files) -> str | None:
    """Returns the folder itself, its parent or the parent of a folder such as `scripts`, if it looks like a game."""
    from cobkit.generated.layouts import LAYOUTS

    archives = tuple({suffix for layout in LAYOUTS.values() for suffix in layout.archives})
    for height, parent in enumerate(above):
        is_candidate = height < 2 or names[height - 1] in GAME_FOLDERS
        # Some games have a folder `scripts/units`.
        if is_candidate and names[height] != SCRIPTS_FOLDER:
            has_archives = bool(files.names_ending(parent, archives))
            has_scripts, has_units, has_models = [bool(files.find(parent, name)) for name in GAME_FOLDERS]
            if has_archives + has_scripts + has_units + has_models >= 2:
                return parent
            if height == 0 and (has_archives or has_units):
                return parent
    return None
