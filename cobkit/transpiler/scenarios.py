"""This module runs the scenarios of a unit on its Lua."""

from __future__ import annotations

from contextlib import suppress

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.base.yaml_loader import YamlFile
from cobkit.fs.paths import path_key
from cobkit.game.catalog import game_around
from cobkit.lua.script import LuaScript
from cobkit.sim.scenario.files import find_scenario_files, load_tested_unit, read_scenarios, script_path
from cobkit.sim.scenario.runner import run_scenarios
from cobkit.workspace import Workspace


class ScenarioIndex:
    """This has the scenario files of a game, by the binary of the script that each one tests."""

    def __init__(self, root: str, workspace: Workspace) -> None:
        self.documents: dict[str, list[YamlFile]] = {}
        for path in find_scenario_files([root], workspace)[0]:
            # A broken file tests nothing, and `cobkit test` says why.
            with suppress(CobkitError):
                document = read_scenarios(path, workspace)
                key = _key_of(script_path(document, Settings(), workspace), workspace)
                self.documents.setdefault(key, []).append(document)


def first_broken_scenario(path: str, lua: LuaScript, settings: Settings, workspace: Workspace) -> Diagnostic | None:
    """Returns the failure of the first scenario that a script passes and its Lua does not."""
    game = game_around(path, workspace)
    documents = workspace.shared(ScenarioIndex, game.root or ".").documents if game else {}
    for document in documents.get(_key_of(path, workspace), []):
        unit = load_tested_unit(document, settings._replace(engine=lua.engine.name), workspace)
        lua.linear_scale = unit.script.compiled.scales.linear if unit.script.compiled else None
        results = zip(run_scenarios(document, unit), run_scenarios(document, unit._replace(script=lua)))
        for before, after in results:
            if after.problems and not before.problems:
                problem = after.problems[0]
                return problem._replace(message=f"the Lua fails the scenario '{after.name}': {problem.message}")
    return None


def _key_of(script: str, workspace: Workspace) -> str:
    is_source = script.lower().endswith(".bos")
    return path_key((workspace.binary_of(script) if is_source else None) or script)
