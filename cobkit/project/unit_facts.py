"""This module tells a tracer how the work on a script depends on its game, which the workspace keeps in memory."""

from __future__ import annotations

import io
import marshal
import os
from zlib import crc32

from cobkit.fs.paths import with_suffix
from cobkit.fs.tracing import EACH_RUN, SAVING_TIMES
from cobkit.game.catalog import game_around
from cobkit.workspace import Workspace

_CHECKOUT_SECONDS = 2
"""Files that were written together may differ in age by this much."""


def depend_on_units(script: str, root: str | None, workspace: Workspace) -> None:
    """Makes the present work depend on the definitions and models of the units that run a script."""
    if workspace.files.tracer:
        for path in workspace.traced(users_of, (script, root))[1]:
            workspace.files.depend_on(path)


def depend_on_game(path: str, workspace: Workspace) -> None:
    """Makes the present work depend on all the definitions of the game around a path."""
    if workspace.files.tracer and (game := game_around(path, workspace)):
        workspace.traced(game_checksum, game.root)


def users_of(key: tuple[str, str | None], workspace: Workspace) -> tuple[int, list[str]]:
    """Returns a checksum of all that a game says about a script, and the files of its units."""
    from _pickle import Pickler

    script, root = key
    depend_on_game(root or script, workspace)
    game = game_around(root or script, workspace)
    if game is None:
        return 0, []
    units = game.units_of(script) or game.units_of(with_suffix(script, ".cob"))
    files = [path for unit in units for path in (unit.places.path, unit.model_path) if path]
    # A rule on missing files asks this, and it takes all the other units to answer.
    is_partial = any(not unit.model_path or not unit.script_path for unit in units) and game.is_partial
    values = [[value for value in unit if value is not unit.places] for unit in units]
    data = io.BytesIO()
    pickler = Pickler(data)
    # Otherwise the bytes would tell which of the equal values are the same object.
    pickler.fast = True
    pickler.dump([files, values, game.unknown_for(script), is_partial])
    return crc32(data.getvalue()), files


def game_checksum(root: str, workspace: Workspace) -> int:
    """Returns a checksum of a game's definitions and base games. Each run asks their own cache for them."""
    game, tracer = game_around(root or ".", workspace), workspace.files.tracer
    assert tracer
    tracer.depend_on(EACH_RUN)
    if game is None:
        return 0
    bases = [base.root for base in game.tree.bases]
    *tables, failures = game.definitions
    value = [game.engine.name, bases, tables, ascii(failures)]
    tracer.reads.clear()
    return crc32(marshal.dumps(value, 2))


def is_newer(pair: tuple[str, str], workspace: Workspace) -> bool:
    """Tells whether a source was saved later than its binary."""
    for path in (*pair, SAVING_TIMES):
        workspace.files.depend_on(path)
    try:
        return os.path.getmtime(pair[0]) > os.path.getmtime(pair[1]) + _CHECKOUT_SECONDS
    except OSError:
        return False
