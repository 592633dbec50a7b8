"""This module is the `new` command, which writes a first script for a unit, and scenarios that test it."""

from __future__ import annotations

import argparse
import os
import re
from contextlib import suppress

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, printable, refusal
from cobkit.base.text import encode_text
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.cli.units import find_unit, model_path_of
from cobkit.fs.outputs import store, write_with_backup
from cobkit.fs.paths import check_within, is_within, split_archive, stem_of, with_suffix
from cobkit.game.catalog import Game
from cobkit.game.models import read_model
from cobkit.scaffold.driver import NewScript, faults_of, left_to_do, new_script, usual_path
from cobkit.scaffold.plan import UNIT_ROLES, WEAPON_ROLES, Corrections, UnitPlan, plan_unit
from cobkit.scaffold.scenarios import scenarios_text
from cobkit.sim.scenario.writer import header_of

_NONE = "none"
_TESTS_FOLDER = "tests"


def configure_new(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `new`."""
    parser.usage = "%(prog)s [options] UNIT"
    add = parser.add_argument
    add("unit", metavar="UNIT", help="the name of a unit that has a definition and a model")
    add("--game", metavar="GAME", help="where the unit is; by default, the game that you are in")
    add("-o", "--output", metavar="FILE", help="the .bos file, or - to print it; by default, among the game's sources")
    add("--scenarios", metavar="FILE", help=f"the .yaml file, or {_NONE}; by default, in the game's tests folder")
    add("--force", action="store_true", help="replace files that exist, and keep backups")
    options.add_base(parser)
    options.add_format(parser)
    group = parser.add_argument_group(
        "corrections", f"PIECES is a name, names with commas, or {_NONE}. N is a weapon; by default, the first."
    )
    for role, job in (WEAPON_ROLES | UNIT_ROLES).items():
        form = "[N=]PIECES" if role in WEAPON_ROLES else "PIECES"
        group.add_argument(f"--{role}", action="append", default=[], metavar=form, help=f"what {job}")


def run_new(arguments: argparse.Namespace) -> int:
    """Runs `new`, and returns its exit status."""
    workspace, output = workers.workspace(), arguments.output
    if output == "-" and (arguments.format == "json" or arguments.scenarios not in (None, _NONE)):
        raise WrongCall("-o - prints the script alone, so it cannot go with --format json or --scenarios")
    _check_suffix("-o", output, (".bos",), "-")
    _check_suffix("--scenarios", arguments.scenarios, (".yaml", ".yml"), _NONE)
    game, unit = find_unit(arguments.unit, arguments.game)
    if output is None and unit.uses_lua_script:
        message = f"'{unit.name}' runs a Lua script, and would not use a new one; name a file with -o"
        raise CobkitError(Diagnostic(ERROR, "", message, game.span_of(unit, "script")))
    path = output if output not in (None, "-") else usual_path(game, unit, workspace)
    model = read_model(model_path_of(game, unit), workspace.files, tree=game.tree)
    plan = plan_unit(unit, model, _corrections(arguments))
    new = new_script(game, plan, path, workspace)
    # The definition may have faults of its own, which a new script neither causes nor mends.
    faults = [fault for fault in faults_of(new, workspace) if fault.span.path == path]
    scenarios = None if output == "-" else _scenario_path(arguments.scenarios, path, game)
    notes = left_to_do(plan)
    if others := [user.name for user in game.units_of(path) if user is not unit and is_within(path, game.root)]:
        notes.append(f"This script is also run by {', '.join(others)}.")
    if output == "-":
        console.out(new.text)
        console.say("\n".join(map(printable, [*_choice_lines(plan), *notes])))
    else:
        if output is None:
            _check_place(path, game)
        files = {path: new.text} | ({scenarios: _scenarios_of(new, scenarios, game)} if scenarios else {})
        backups = _save(files, arguments.force, game)
        if arguments.format == "json":
            about = {"unit": unit.name, "engine": game.engine.name, "script": path, "scenarios": scenarios}
            choices = [{"role": r, "weapon": n or None, "pieces": names} for (r, n), names in plan.choices().items()]
            console.out_json({**about, "backups": backups, "choices": choices, "notes": notes})
        else:
            saved = [f"Wrote {' and '.join(files)}", *[f"The old file is kept as {backup}" for backup in backups]]
            console.out_lines([*_choice_lines(plan), *notes, *saved])
    console.report(faults)
    return int(any(fault.severity == ERROR for fault in faults))


def _check_suffix(option: str, path: str | None, suffixes: tuple[str, ...], special: str) -> None:
    if path not in (None, special) and not str(path).lower().endswith(suffixes):
        raise WrongCall(f"{option} {path}: the name must end in {suffixes[0]}")


def _check_place(path: str, game: Game) -> None:
    """A definition chooses this path, and may not lead out of its game."""
    if split_archive(path)[0]:
        raise refusal(game.root, "nothing can be written into an archive; name a file with -o")
    check_within(path, game.root)


def _corrections(arguments: argparse.Namespace) -> Corrections:
    corrections = {}
    for role in (*WEAPON_ROLES, *UNIT_ROLES):
        for text in getattr(arguments, role):
            weapon = re.match(r"([1-9][0-9]?)=", text) if role in WEAPON_ROLES else None
            names = text[weapon.end() :] if weapon else text
            key = role, int(weapon[1]) if weapon else 0
            if key in corrections:
                raise WrongCall(f"--{role} is given twice; put commas between the pieces")
            corrections[key] = () if names == _NONE else tuple(names.split(","))
    return corrections


def _scenario_path(given: str | None, script: str, game: Game) -> str | None:
    if given:
        return None if given == _NONE else given
    if not is_within(script, game.root):
        return with_suffix(script, ".yaml")
    folder = workers.workspace().files.find(game.root, _TESTS_FOLDER) or os.path.join(game.root, _TESTS_FOLDER)
    path = os.path.join(folder, f"{stem_of(script)}.yaml")
    check_within(path, game.root)
    return path


def _scenarios_of(new: NewScript, path: str, game: Game) -> str:
    """A scenario may name the unit only if the unit runs this very file."""
    script = new.script.path
    is_its_own = is_within(script, game.root) and new.loaded.definition in game.units_of(script)
    header = header_of(new.loaded if is_its_own else new.loaded._replace(definition=None), script, path)
    return scenarios_text(new, header)


def _save(files: dict[str, str], may_replace: bool, game: Game) -> list[str]:
    """Writes all the files or none, and returns the backups."""
    contents = {path: encode_text(text) for path, text in files.items()}
    taken = [path for path, data in contents.items() if os.path.lexists(path) and not _has(path, data)]
    for path in taken:
        if not may_replace or not os.path.isfile(path):
            raise refusal(path, "it exists, so nothing was written; give --force to replace it, or choose another name")
    backups = []
    for path, data in contents.items():
        if path in taken:
            backups.append(write_with_backup(path, data, game.root if is_within(path, game.root) else None))
        else:
            store(path, data, may_replace=False)
    return list(filter(None, backups))


def _has(path: str, data: bytes) -> bool:
    with suppress(CobkitError):
        return workers.workspace().files.read(path) == data
    return False


def _choice_lines(plan: UnitPlan) -> list[str]:
    """The choices are shown as the options that would make them."""
    titles = {weapon.slot: f"weapon {weapon.slot} ({weapon.name})" for weapon, _ in plan.weapons} | {0: "unit"}
    rows: dict[int, list[str]] = {}
    for (role, slot), names in plan.choices().items():
        if names:
            rows.setdefault(slot, []).append(f"--{role} {f'{slot}=' if slot else ''}{','.join(names)}")
    return [f"{titles[slot]}: {' '.join(row)}" for slot, row in rows.items()]
