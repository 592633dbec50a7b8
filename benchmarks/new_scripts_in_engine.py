"""Gives some armed units of a game a first script, and lets each fire at a target in a real engine.

The units are spread evenly over those whose first weapon has a turret and can reach a target on the ground nearby.
Each stands still in a small game, with its own model and weapon. COMMAND is as for `python -m conformance`.
"""

from __future__ import annotations

import argparse
import os
import shlex
from collections import defaultdict
from pathlib import Path
from typing import Any

from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.game.defs.fields import flag
from cobkit.game.models import Model, ModelPiece
from cobkit.scaffold.driver import new_script, usual_path
from cobkit.scaffold.plan import plan_unit
from cobkit.workspace import Workspace
from conformance.cases import s3o_bytes
from conformance.engine import definitions_file, lua_value, run_game

_PLAIN = {"maxdamage": 1_000_000, "footprintx": 2, "footprintz": 2, "sightdistance": 400, "category": "ground"}
_KINDS = ("cannon", "beamlaser", "lasercannon", "missilelauncher", "emgcannon")
_WORST_DEGREES = 15


def is_suited(unit: UnitDefinition) -> bool:
    if not unit.weapons or not (unit.model_path or "").lower().endswith((".s3o", ".3do")) or unit.can_fly:
        return False
    weapon = unit.weapons[0]
    is_plain = weapon.kind in _KINDS and not weapon.is_dummy and not flag(weapon.fields, "stockpile")
    return is_plain and weapon.slot == 1 and weapon.has_turret and weapon.range > 200


def files_for(game: Game, units: list[UnitDefinition], workspace: Workspace) -> dict[str, str | bytes]:
    target = Model("target.s3o", (ModelPiece("base", -1, (0, 0, 0)),))
    files: dict[str, str | bytes] = {"objects3d/target.s3o": s3o_bytes(target)}
    box = {"collisionvolumetype": "box", "collisionvolumescales": "40 40 40"}
    definitions: dict[str, Any] = {"target": {**_PLAIN, **box, "objectname": "target.s3o"}}
    weapons: dict[str, Any] = {"noweapon": {"damage": {"default": 0}}}
    trials = []
    for unit in units:
        model = game.model_of(unit)
        assert model is not None
        plan = plan_unit(unit, model, {})
        new = new_script(game, plan, usual_path(game, unit, workspace), workspace)
        name, (weapon, mount) = unit.name + os.path.splitext(model.path)[1].lower(), plan.weapons[0]
        files[f"objects3d/{name}"] = workspace.files.read(model.path)
        files[f"scripts/{unit.name}.cob"] = new.script.cob.to_bytes()
        definitions[unit.name] = {**_PLAIN, "objectname": name, "canattack": True, "weapons": [{"name": unit.name}]}
        plain = {key: value for key, value in weapon.fields.items() if key not in ("model", "canattackground")}
        weapons[unit.name] = plain | {"energypershot": 0, "metalpershot": 0, "damage": {"default": 10}}
        turret = (mount.turrets or mount.muzzles)[0]
        trials.append({"name": unit.name, "turret": turret.word, "rest": mount.heading_of(turret)})
    files["LuaRules/plan.lua"] = f"return {lua_value(trials)}"
    files["LuaRules/main.lua"] = Path(__file__).with_suffix(".lua").read_text(encoding="utf-8")
    return files | definitions_file(definitions, weapons)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", metavar="COMMAND", help="runs the game folder that is added to it, to its end")
    parser.add_argument("game", metavar="GAME")
    parser.add_argument("--units", type=int, default=12, choices=range(1, 17), metavar="N", help="up to 16 (12)")
    arguments = parser.parse_args()
    workspace = Workspace()
    game = game_around(arguments.game, workspace)
    if game is None:
        parser.error(f"{arguments.game} is no game")
    suited = list(filter(is_suited, game.units))
    units = suited[:: max(len(suited) // arguments.units, 1)][: arguments.units]
    seen: dict[tuple[str, str], list[float]] = defaultdict(list)
    for kind, *rest in run_game(shlex.split(arguments.command), files_for(game, units, workspace)):
        if kind in ("shot", "hit"):
            seen[kind, rest[0]].append(rest[1])
        elif kind == "log" and rest[0].startswith("Error") and "ITreeDrawer" not in rest[0]:
            print(rest[0])
    good = 0
    for unit in units:
        shots, hits = seen["shot", unit.name], seen["hit", unit.name]
        good += bool(shots and hits and max(shots) <= _WORST_DEGREES)
        print(f"{unit.name}: {len(shots)} shots, {len(hits)} hits, turret off by {max(shots, default=0):.1f} degrees")
    print(f"{good} of {len(units)} units turned to their target and hit it")
    return int(good < len(units))


if __name__ == "__main__":
    raise SystemExit(main())
