"""Writes a first script for every armed unit of some games, checks it, and compares its pieces with the author's.

Nothing is saved in a game. A script *passes* if lint and the simulator have no error and no warning about it. The
author's pieces are found by running the unit's own script: the muzzles that it names, and what follows the heading.
The units fall into two halves by a checksum of their names; the rules for choosing pieces were tuned on the first.
"""

from __future__ import annotations

import argparse
import zlib
from collections import Counter
from typing import NamedTuple

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.game.models import read_model
from cobkit.loader import load_script
from cobkit.scaffold.driver import NewScript, faults_of, new_script, usual_path
from cobkit.scaffold.plan import plan_unit
from cobkit.sim.load import LoadedUnit
from cobkit.sim.session import Simulation
from cobkit.sim.weapons import AimTarget
from cobkit.vm.animation import CHANNELS, ONE, is_turn
from cobkit.workspace import Workspace

HALVES = ("tuned", "unseen")


class AuthorsPieces(NamedTuple):
    turrets: set[str]
    muzzles: set[str]


def authors_pieces(unit: LoadedUnit, slot: int) -> AuthorsPieces | None:
    """Lets one weapon fight alone. Returns None if the script names no piece of the model as its muzzle."""
    simulation = Simulation(unit, record=False)
    machine, driver = simulation.machine, simulation.life.driver
    simulation.create()
    simulation.order("finish")
    simulation.order("on")
    weapon = next(weapon for weapon in driver.weapons if weapon.slot == slot)
    muzzles: set[int] = set()
    weapon.on_launch = lambda fired: muzzles.add(fired.muzzle)
    arc, middle = weapon.traits.arc, weapon.traits.heading
    heading = (middle if arc < 360 else 0) + (58 if arc > 130 else 26 if arc > 60 else 7)
    driver.attack(AimTarget(heading, 13), [weapon])
    driver.wait_for(lambda: weapon.bursts >= 2, 8)
    for _ in range(3):
        driver.callins.play("fire", slot)
        driver.callins.play("shot", slot)
        driver.wait(0.7)
        weapon.query()
        muzzles.add(weapon.muzzle)
    muzzles = {piece for piece in muzzles if machine.pieces.carriers(piece)}

    def follows(channel: int) -> bool:
        goal = machine.motion.goal(channel) * 360 / ONE
        misses = [sign * goal - angle for sign in (1, -1) for angle in (heading, heading - middle)]
        return not machine.motion.is_spinning(channel) and any(abs((miss + 45) % 90 - 45) < 1.5 for miss in misses)

    turned = {channel // CHANNELS for channel in machine.motion.causes if is_turn(channel) and follows(channel)}
    carriers = {piece for muzzle in muzzles for piece in machine.pieces.carriers(muzzle)}
    names = [name.lower() for name in machine.pieces.names]
    turrets = {names[piece] for piece in ({piece for piece in turned if piece in carriers} or turned)}
    return AuthorsPieces(turrets, {names[piece] for piece in muzzles}) if muzzles else None


def agreement(new: NewScript, game: Game, unit: UnitDefinition, workspace: Workspace) -> list[bool]:
    """Tells for each weapon that the author scripted whether both have a turret and a muzzle in common.

    Where the author's weapon turns nothing, ours may only turn what another weapon of the author's does.
    """
    if not unit.script_path or unit.uses_lua_script:
        return []
    original = new.loaded._replace(script=load_script(unit.script_path, Settings(game.engine.name), workspace))
    armed = [(w, mount) for w, mount in new.written.plan.weapons if not w.is_shield and not w.is_dummy]
    pairs = [(mount, theirs) for w, mount in armed if (theirs := authors_pieces(original, w.slot))]
    all_turrets = {name for _, theirs in pairs for name in theirs.turrets}
    verdicts = []
    for mount, theirs in pairs:
        turrets = {part.word for part in mount.turrets}
        has_turret = bool(turrets & theirs.turrets) if theirs.turrets else turrets <= all_turrets
        verdicts.append(has_turret and any(part.word in theirs.muzzles for part in mount.muzzles))
    return verdicts


def judge(game: Game, unit: UnitDefinition, workspace: Workspace, searches: int | None) -> Counter[str]:
    counts = Counter(units=1)
    try:
        plan = plan_unit(unit, read_model(unit.model_path or "", workspace.files, tree=game.tree), {})
        new = new_script(game, plan, usual_path(game, unit, workspace), workspace)
        faults = faults_of(new, workspace, searches)
    except CobkitError as error:
        print(f"{unit.name}: {error.diagnostics[0].message}")
        return counts
    for fault in faults:
        print(f"{unit.name}: {fault.message} [{fault.rule}]")
    counts["pass"] = not faults
    counts["own"] = not any(fault.span.path == new.script.path for fault in faults)
    try:
        verdicts = agreement(new, game, unit, workspace)
    except CobkitError:
        verdicts = []
    if verdicts:
        counts.update(compared=1, first=verdicts[0], every=all(verdicts))
    return counts


def summary(counts: Counter[str]) -> str:
    def share(key: str, whole: str) -> str:
        return f"{counts[key]} ({100 * counts[key] / max(counts[whole], 1):.0f}%)"

    return (
        f"{counts['units']} units, {share('pass', 'units')} pass, {share('own', 'units')} but for findings in other "
        f"files; of {counts['compared']} compared, the first weapon agrees in {share('first', 'compared')}, "
        f"every weapon in {share('every', 'compared')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", nargs="+", metavar="GAME")
    parser.add_argument("--half", choices=HALVES, help="only these units")
    parser.add_argument("--searches", type=int, metavar="N", help="as for `cobkit simulate`; 0 plays the life alone")
    arguments = parser.parse_args()
    for folder in arguments.games:
        workspace = Workspace()
        game = game_around(folder, workspace)
        if game is None:
            parser.error(f"{folder} is no game")
        totals: dict[str, Counter[str]] = {half: Counter() for half in HALVES if arguments.half in (None, half)}
        for unit in game.units:
            half = HALVES[zlib.crc32(unit.name.encode()) % 2]
            if unit.weapons and unit.model_path and half in totals:
                totals[half].update(judge(game, unit, workspace, arguments.searches))
        for half, counts in [*totals.items(), ("all", sum(totals.values(), Counter[str]()))]:
            print(f"== {folder}, {half}: {summary(counts)}", flush=True)


if __name__ == "__main__":
    main()
