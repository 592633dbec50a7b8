"""This module reads a single Lua file that returns a table, such as modinfo.lua or the one beside a model."""

from __future__ import annotations

from functools import partial

from cobkit.base.diagnostics import refusal
from cobkit.game.defs.fields import Table
from cobkit.game.defs.inputs import Inputs, made_from_files
from cobkit.game.tree import GameTree


def evaluate_table(tree: GameTree, name: str) -> Table:
    """Returns the table that a file of the game gives. A file that fails is refused, with Lua's reason."""
    result = made_from_files(tree, f"table {name}", partial(_evaluate, name))
    if isinstance(result, str):
        raise refusal(tree.find(name) or name, f"cannot read it: {result}")
    return dict(result)


def _evaluate(name: str, inputs: Inputs) -> Table | str:
    from cobkit.game.defs.lua import lua_text, run_steps
    from cobkit.game.defs.sandbox import LuaError

    try:
        (result,) = run_steps([("evaluate", name, lua_text(inputs.read(name) or b"", name))], inputs)
    except LuaError as error:
        return str(error)
    return dict(result.value) if result.is_done else str(result.value)
