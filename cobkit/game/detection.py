"""This module tells which engine a game is for, where no file such as modinfo.lua says so."""

from __future__ import annotations

from cobkit.base.diagnostics import CobkitError
from cobkit.base.engines import without_forks
from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.files import Files
from cobkit.fs.roots import GAME_FOLDERS, SCRIPTS_FOLDER, UNITS_FOLDER, find_surroundings
from cobkit.game.tree import GameTree, packed_tree
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES

_ADD_ON = ".ufo"
_DEFINITIONS_SAMPLED = 8


def engine_of_game(root: str, files: Files) -> Engine | None:
    """Returns the engine of the game with this root. A folder with no marker and no definitions has none."""
    surroundings = find_surroundings(root, files)
    if surroundings.engine and surroundings.game == root:
        return ENGINES[surroundings.engine]
    tree = packed_tree(root, files)
    if not tree.below(UNITS_FOLDER, ".fbi"):
        return None
    for layout in [LAYOUTS[engine.name] for engine in without_forks(LAYOUTS)]:
        if tree.archives:
            is_its = files.archive(tree.archives[0]).hpi_version == layout.hpi_version
        else:
            is_its = bool(layout.hints) and _shows_signs(tree, layout)
        if is_its:
            return ENGINES[layout.engine]
    return next(iter(ENGINES.values()))


def is_installation(folder: str, files: Files) -> bool:
    """Tells whether a folder's archives form one game. Add-ons alone are downloads, each to be judged by itself."""
    has_more = any(not path.lower().endswith(_ADD_ON) for path in packed_tree(folder, files).archives)
    return has_more or any(files.find(folder, name) for name in GAME_FOLDERS)


def _shows_signs(tree: GameTree, layout: GameLayout) -> bool:
    """Looks at the game's folders, the version of one script, and its first definitions."""
    scripts = _first_files(tree, SCRIPTS_FOLDER, ".cob", 1)
    units = _first_files(tree, UNITS_FOLDER, ".fbi", _DEFINITIONS_SAMPLED)
    return (
        any(map(tree.folders, layout.hints))
        or any(int.from_bytes(script[:4], "little") == ENGINES[layout.engine].default_for_version for script in scripts)
        or (layout.weapon_sections and any(b"[weapon" in unit.lower() for unit in units))
    )


def _first_files(tree: GameTree, folder: str, suffix: str, count: int) -> list[bytes]:
    try:
        return [tree.files.read(path) for path in list(tree.below(folder, suffix).values())[:count]]
    except CobkitError:
        return []
