"""Finds where the game around a path begins, and which engine it is for."""

from __future__ import annotations

import os
from itertools import pairwise

from cobkit.base.diagnostics import CobkitError
from cobkit.base.spec_types import Engine
from cobkit.base.spec_types.games import GameLayout
from cobkit.fs.files import Files
from cobkit.fs.paths import ancestors
from cobkit.game.tree import GameTree, packed_tree
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES
from cobkit.workspace import SCRIPTS_FOLDER, Workspace

UNITS_FOLDER = "units"
MODELS_FOLDER = "objects3d"

_GAME_FOLDERS = (SCRIPTS_FOLDER, UNITS_FOLDER, MODELS_FOLDER)
_ADD_ON = ".ufo"


def root_of(folder: str, workspace: Workspace) -> tuple[str, Engine] | None:
    """With no marker file, a game is a folder or archive that has unit definitions."""
    root, marked, _ = workspace.surroundings(folder)
    if marked:
        return root, ENGINES[marked]
    parents = [
        parent
        for child, parent in pairwise(ancestors(folder))
        if os.path.basename(os.path.abspath(child)).lower() in _GAME_FOLDERS
    ]
    for root in (folder, *parents[:1]):
        tree = packed_tree(root, workspace.files)
        if tree.below(UNITS_FOLDER, ".fbi"):
            return root, _engine_of(tree)
    return None


def is_installation(folder: str, files: Files) -> bool:
    """Whether its archives form one game. Add-ons alone are a pile of downloads, each to be judged by itself."""
    has_more = any(not path.lower().endswith(_ADD_ON) for path in packed_tree(folder, files).archives)
    return has_more or any(files.find(folder, name) for name in _GAME_FOLDERS)


def _engine_of(tree: GameTree) -> Engine:
    for layout in LAYOUTS.values():
        if tree.archives:
            is_its = tree.files.archive(tree.archives[0]).hpi_version == layout.hpi_version
        else:
            is_its = bool(layout.hints) and _shows_signs(tree, layout)
        if is_its:
            return ENGINES[layout.engine]
    return next(iter(ENGINES.values()))


def _shows_signs(tree: GameTree, layout: GameLayout) -> bool:
    """In its folders, the version of a script, or its first definitions."""
    try:
        scripts = [tree.files.read(path) for path in list(tree.below(SCRIPTS_FOLDER, ".cob").values())[:1]]
        units = [tree.files.read(path).lower() for path in list(tree.below(UNITS_FOLDER, ".fbi").values())[:8]]
    except CobkitError:
        scripts = units = []
    return (
        any(map(tree.folders, layout.hints))
        or any(int.from_bytes(script[:4], "little") == ENGINES[layout.engine].default_for_version for script in scripts)
        or (layout.weapon_sections and any(b"[weapon" in unit for unit in units))
    )
