"""This module finds the scripts to convert, writes the results, and says what else a game needs to run them."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cobkit.base.diagnostics import Diagnostic, refusal
from cobkit.fs.outputs import store, write_with_backup
from cobkit.fs.paths import is_within, same_path, stem_of
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.game.catalog import game_around
from cobkit.generated.layouts import LAYOUTS
from cobkit.lua.script import is_lua
from cobkit.sim.discovery import scripts_in
from cobkit.transpiler.driver import LuaConversion
from cobkit.transpiler.runtime import INCLUDE_FOLDER, LUA_ENGINE
from cobkit.workspace import Workspace

_GADGET = LAYOUTS[LUA_ENGINE.name].lua_script_gadget
_NAMED_UNITS = 5


def find_scripts(paths: Iterable[str], workspace: Workspace) -> tuple[list[str], list[Diagnostic]]:
    """Returns the named files, and of each folder the binaries and the sources that have none. Problems come second."""
    scripts: list[str] = []
    problems: list[Diagnostic] = []
    for path in paths:
        if not workspace.files.is_folder(path):
            scripts.append(path)
            continue
        game = game_around(path, workspace)
        found = [script for script in scripts_in(path, game, workspace) if not is_lua(script)]
        if not found:
            problems += refusal(path, "there is no .cob or .bos file here").diagnostics
        problems += game.tree.damage if game else []
        scripts += found
    return list(dict.fromkeys(scripts)), problems


def write_conversion(conversion: LuaConversion, folder: str, may_replace: bool, workspace: Workspace) -> list[str]:
    """Writes a script and its includes, or none of them if one is in the way. Returns the backups."""
    files = {os.path.join(folder, *name.split("/")): data for name, data in (conversion.files or {}).items()}
    # A file that exists is only compared here.
    for path in [] if may_replace else filter(os.path.lexists, files):
        store(path, files[path], may_replace=False)
    game = game_around(conversion.script, workspace)
    home = game.root if game and is_within(folder, game.root) else folder
    # The script comes last, so that it never stands beside another's include.
    backups = [write_with_backup(path, data, home) for path, data in reversed(files.items())]
    return list(filter(None, backups))


def needs_of(conversions: list[LuaConversion], folder: str, workspace: Workspace) -> list[str]:
    """Returns the lines that tell a user how to make the game run the scripts."""
    written = [conversion for conversion in conversions if conversion.output]
    if not written:
        return []
    game = game_around(written[0].script, workspace)
    steps = []
    if not (game and same_path(folder, os.path.join(game.root, SCRIPTS_FOLDER))):
        steps.append(f"Copy all that is in {folder}, with '{INCLUDE_FOLDER}', into the game's '{SCRIPTS_FOLDER}'.")
        present = {stem_of(name) for name in game.tree.below(SCRIPTS_FOLDER, ".lua")} if game else set()
        if twins := [os.path.basename(each.output) for each in written if stem_of(each.output) in present]:
            steps.append(f"  But the game has Lua scripts of these names already, so choose first: {', '.join(twins)}")
    if gadget := next(iter(game.tree.below("luarules", _GADGET)), None) if game else None:
        steps.append(f"Keep the gadget {gadget}, which runs Lua unit scripts.")
    else:
        line = f'return include("LuaGadgets/Gadgets/{_GADGET}")'
        steps.append(f"Add the gadget LuaRules/Gadgets/{_GADGET}, with this one line: {line}")
    users = [(unit, each.output) for each in written for unit in each.units]
    users = users or [(stem_of(each.script), each.output) for each in written]
    steps.append("Name the new script in each unit's definition:")
    steps += [f'  {unit}: script = "{os.path.basename(output)}"' for unit, output in users[:_NAMED_UNITS]]
    if len(users) > _NAMED_UNITS:
        steps.append(f"  and so on for {len(users) - _NAMED_UNITS} more units, which --format json lists")
    steps.append("Where a gadget uses Spring.CallCOBScript on these units, use Spring.UnitScript.CallAsUnit.")
    return ["To run them in the game:", *[f"  {step}" for step in steps]]
