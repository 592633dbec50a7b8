"""This module makes a unit's first script from its game, and checks it before anyone sees it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic
from cobkit.base.settings import Settings, default_engine
from cobkit.base.text import encode_text
from cobkit.compiler.constants import ANGULAR, LINEAR
from cobkit.compiler.scales.decision import directive
from cobkit.fs.paths import is_within, path_parts, with_suffix
from cobkit.game.catalog import Game, UnitDefinition
from cobkit.game.defs.fields import number
from cobkit.lint.checker import Selection, lint_unit
from cobkit.loader import LoadedScript, load_script
from cobkit.scaffold import vocabulary
from cobkit.scaffold.draft import ExistingNames
from cobkit.scaffold.house_style import HouseStyle, source_folder, style_of_game
from cobkit.scaffold.mounts import LIKELY
from cobkit.scaffold.plan import UnitPlan
from cobkit.scaffold.script import HEADERS, WrittenScripts, write_scripts
from cobkit.sim.driver import RunOptions, findings_of, play
from cobkit.sim.load import LoadedUnit, source_of
from cobkit.workspace import Workspace

_NAMES_SHOWN = 5


class NewScript(NamedTuple):
    """This is a new source that has not been saved yet."""

    written: WrittenScripts
    text: str
    script: LoadedScript

    @property
    def loaded(self) -> LoadedUnit:
        """Returns the compiled text with the unit's definition and model, as the simulator takes them."""
        return LoadedUnit(self.script, self.written.plan.unit, self.written.plan.anatomy.model)


def usual_path(game: Game, unit: UnitDefinition, workspace: Workspace) -> str:
    """Returns where a unit's source is, or where the game would keep it."""
    is_own = unit.script_path and game.tree.is_own(unit.script_path) and not unit.uses_lua_script
    existing = source_of(unit.script_path, workspace) if unit.script_path and is_own else None
    folder, name = source_folder(game, workspace), with_suffix(unit.script, ".bos")
    return existing or workspace.files.find(folder, name) or os.path.join(folder, *path_parts(name))


def new_script(game: Game, plan: UnitPlan, path: str, workspace: Workspace) -> NewScript:
    """Returns the source for a file at `path`. It states the engine and the scale only if that place would not."""
    is_inside = is_within(path, game.root)
    place = path if is_inside else os.path.join(source_folder(game, workspace), os.path.basename(path))
    style = style_of_game(game, place, workspace)
    written = write_scripts(plan, style, ExistingNames())

    def built(directives: list[str], headers: str) -> NewScript:
        text = written.source([paragraph for paragraph in ("\n".join(directives), headers) if paragraph])
        script = load_script(path, Settings(), workspace, encode_text(text))
        return NewScript(written, text, script)

    around = workspace.settings_for(path, Settings())
    fewest = [] if (around.engine or default_engine(0).name) == game.engine.name else [f".engine {game.engine.name}"]
    if game.engine.default_for_version and not around.cob_version:
        fewest.append(f".version {game.engine.default_for_version}")
    most = [*fewest, directive(LINEAR, style.linear_scale), directive(ANGULAR, style.angular_scale)]
    # A game's own copies of the headers may be unfit, and cobkit knows their constants without them.
    for headers in (HEADERS, ""):
        for directives in (fewest, most) if is_inside else (most,):
            with suppress(CobkitError):
                new = built(directives, headers)
                if _is_sound(new.script, style):
                    return new
    return built(most, "")


def faults_of(new: NewScript, workspace: Workspace, searches: int | None = 0) -> list[Diagnostic]:
    """Returns the errors and warnings that lint and the simulator have about a new script."""
    found = lint_unit(new.script, workspace, Selection(with_fixes=False))
    found += findings_of(play(new.loaded, RunOptions(searches=searches, counts_lines=False)))
    return [finding for finding in found if finding.severity != INFO]


def left_to_do(plan: UnitPlan) -> list[str]:
    """Returns what the script does not do, or has only guessed."""
    notes = []
    for weapon, mount in plan.weapons:
        if weapon.is_shield or weapon.is_dummy:
            continue
        if mount.certainty < LIKELY:
            notes.append(f"The muzzle of weapon {weapon.slot} is a guess; --muzzle {weapon.slot}=PIECE names another.")
        if weapon.has_turret and not weapon.is_vertical and not mount.turrets and not plan.unit.can_fly:
            notes.append(f"Nothing turns for weapon {weapon.slot}; --turret {weapon.slot}=PIECE names a piece.")
    if names := list(dict.fromkeys(part.name for part in plan.anatomy.unusable)):
        listed = ", ".join(f"'{name}'" for name in names[:_NAMES_SHOWN])
        notes.append(f"Pieces whose names are empty, used twice or not ASCII were not chosen: {listed}.")
    if plan.unit.can_move and not plan.unit.can_fly and plan.anatomy.solid(vocabulary.LEG):
        notes.append("The legs do not walk yet.")
    if max(number(plan.unit.fields, key) for key in ("transportcapacity", "transportmaxunits")) > 0:
        notes.append("The call-ins of a transport are not written.")
    return notes


def _is_sound(script: LoadedScript, style: HouseStyle) -> bool:
    """Tells whether a source was built without a warning, and at the scale that it was written for."""
    assert script.compiled is not None
    has_distances = any(literal.startswith(LINEAR) for literal in script.compiled.code.literals())
    return not script.diagnostics and (script.compiled.scales.linear == style.linear_scale or not has_distances)
