"""This module decides which text a script is converted from: its source, or what its binary decompiles to."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.settings import DEFAULT_DIALECT, Settings
from cobkit.bos.sources import Source
from cobkit.compiler.differences import differences
from cobkit.compiler.object_code import CompiledUnit
from cobkit.compiler.unit import compile_alone
from cobkit.decompiler.driver import decompile
from cobkit.game.catalog import game_around
from cobkit.generated.profiles import ENGINES
from cobkit.ir.lift import lift
from cobkit.loader import LoadedScript
from cobkit.sim.load import LoadedUnit, as_the_game_runs_it, load_unit, with_source
from cobkit.transpiler.runtime import LUA_ENGINE
from cobkit.transpiler.scope import MISSING_RETURNS, LuaStyle
from cobkit.transpiler.translation import LuaTranslation, translate_to_lua
from cobkit.workspace import Workspace


class Original(NamedTuple):
    """This is a script as its game runs it, with its unit."""

    script: LoadedScript
    unit: LoadedUnit


def load_original(path: str, settings: Settings, workspace: Workspace, wants_source: bool = True) -> Original:
    """Loads a script for an engine that has Lua. A binary gets its source if that gives the same code."""
    game = game_around(path, workspace)
    engine = workspace.settings_for(path, settings).engine or (game.engine.name if game else "")
    if not engine or not ENGINES[engine].lua_prefix:
        settings = settings._replace(engine=LUA_ENGINE.name)
    unit = as_the_game_runs_it(load_unit(path, settings, workspace), settings, workspace)
    unit = with_source(unit, settings, workspace) if wants_source else unit
    if not isinstance(unit.script, LoadedScript):
        raise refusal(path, "this is a Lua script already")
    return Original(unit.script, unit)


def translate_script(script: LoadedScript, workspace: Workspace, style: LuaStyle) -> tuple[LuaTranslation, str]:
    """Returns a script's Lua, and the path of the source that it was made from, which is empty for a binary."""
    if script.compiled and _means_what_it_says(script.compiled):
        # The decompiler may find a way to write the same code with no goto.
        try:
            return translate_to_lua(script.compiled, style), script.path
        except CobkitError:
            with suppress(CobkitError):
                return translate_to_lua(_from_binary(script, workspace), style), ""
            raise
    return translate_to_lua(_from_binary(script, workspace), style), ""


def _means_what_it_says(unit: CompiledUnit) -> bool:
    """An old compiler may have built something else than the text says, and a directive may change the axes."""
    if "axes" in unit.code.program.text.stated:
        return False
    others = [] if unit.code.dialect is DEFAULT_DIALECT else [DEFAULT_DIALECT]
    known = ("allocates_in_place", *MISSING_RETURNS)
    return all(difference.quirk in known for difference in differences(unit.code, unit.scales, others))


def _from_binary(script: LoadedScript, workspace: Workspace) -> CompiledUnit:
    path = script.path if script.path.lower().endswith(".cob") else ""
    text = decompile(lift(script.cob, script.engine), path=path, workspace=workspace).text
    # The decompiler's remarks are about BOS, and would mislead in Lua.
    code = "\n".join("" if line.startswith("//") else line for line in text.split("\n"))
    return compile_alone(Source(script.path, code), Settings(engine=script.engine.name), workspace)
