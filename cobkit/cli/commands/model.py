"""This module is the `model` command, which shows a model's pieces and which of them a script uses."""

from __future__ import annotations

import argparse
import os
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, did_you_mean, printable, refusal
from cobkit.base.geometry import Point
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cli.console import WrongCall
from cobkit.cli.units import find_unit, model_path_of
from cobkit.fs.paths import same_path, stem_of, with_suffix
from cobkit.game.catalog import Game, UnitDefinition, game_around
from cobkit.game.models import Model, read_model
from cobkit.game.piece_report import PieceReport, describe_pieces
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Module
from cobkit.loader import SUFFIXES, load_script

_DEFINITIONS = (".fbi", ".lua")
_USERS_SHOWN = 3
_DEEPEST_INDENT = 24


class _Found(NamedTuple):
    model: str
    game: Game | None = None
    unit: UnitDefinition | None = None
    script: str | None = None


def configure_model(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `model`."""
    parser.usage = "%(prog)s [options] FILE_OR_UNIT"
    add = parser.add_argument
    add("target", metavar="FILE_OR_UNIT", help="a model, a unit's name, or a unit's script or definition")
    add("--game", metavar="GAME", help="where a unit's name is looked for; by default, the game that you are in")
    add("--script", metavar="FILE", help="compare the model with this script, and not with the unit's own")
    options.add_base(parser)
    options.add_format(parser)


def run_model(arguments: argparse.Namespace) -> int:
    """Runs `model`, and returns its exit status."""
    target = _find_target(arguments.target, arguments.game)
    model = read_model(target.model, workers.workspace().files, tree=target.game.tree if target.game else None)
    script = options.locate(arguments.script) if arguments.script else target.script
    module, problems = _read_script(script, target.game)
    reports = describe_pieces(model, module)
    missing = [name for name in module.cob.piece_names if model.find_piece(name) is None] if module else []
    if arguments.format == "json":
        about = {"model": model.path, "unit": target.unit and target.unit.name, "script": script if module else None}
        console.out_json({**about, "pieces": list(map(_record, reports)), "missing_pieces": missing})
    else:
        heading = f"{model.path}: {console.count(len(reports), 'piece')}"
        lines = [f"{heading}, run by {script}" if module else heading, *_table(reports, module is not None)]
        console.out_lines([*lines, *[_missing_line(name, model) for name in missing]])
    # A broken script does not keep anyone from looking at the model, unless it is what they asked about.
    is_asked_for = bool(arguments.script) or arguments.target.lower().endswith(SUFFIXES)
    console.report(problems if is_asked_for else [problem._replace(severity=WARNING) for problem in problems[:1]])
    return int(is_asked_for and bool(problems))


def _find_target(word: str, game_folder: str | None) -> _Found:
    workspace = workers.workspace()
    if not os.path.splitext(word)[1] and not os.path.dirname(word):
        return _of_unit(*find_unit(word, game_folder))
    path = options.locate(word)
    if workspace.files.is_folder(path):
        raise WrongCall(f"{word} is a folder; name a model, or a unit with --game {word}")
    if not workspace.files.is_file(path):
        raise workspace.files.missing(path, "file")
    game = game_around(options.locate(game_folder) if game_folder else path, workspace)
    if path.lower().endswith(SUFFIXES + _DEFINITIONS):
        return _of_unit_file(path, game)
    users = [unit for unit in game.units if unit.model_path and same_path(unit.model_path, path)] if game else []
    return _of_unit(game, _namesake(users, path))._replace(model=path) if game and users else _Found(path, game)


def _of_unit_file(path: str, game: Game | None) -> _Found:
    is_script = path.lower().endswith(SUFFIXES)
    units = []
    if game and is_script:
        units = game.units_of(path)
    elif game:
        units = [
            unit for unit in game.units if any(same_path(one, path) for one in (unit.span.path, unit.script_path or ""))
        ]
    if not game or not units:
        none = refusal(path, "no unit of a game has this file, so its model is not known; name the model itself")
        raise CobkitError(*(game.unknown_for(path) if game else ()), *none.diagnostics)
    target = _of_unit(game, _namesake(units, path))
    return target._replace(script=path) if is_script else target


def _namesake(units: list[UnitDefinition], path: str) -> UnitDefinition:
    return next((unit for unit in units if unit.name == stem_of(path)), units[0])


def _of_unit(game: Game, unit: UnitDefinition) -> _Found:
    script = unit.script_path or game.tree.find(f"scripts/{with_suffix(unit.script, '.bos')}")
    return _Found(model_path_of(game, unit), game, unit, None if unit.uses_lua_script else script)


def _read_script(path: str | None, game: Game | None) -> tuple[Module | None, list[Diagnostic]]:
    if path is None:
        return None, []
    # No piece depends on the scale, so one that is not known need not stop the report.
    settings = Settings(engine=game.engine.name if game else None, linear_scale=65536)
    try:
        script = load_script(path, settings, workers.workspace())
    except CobkitError as error:
        return None, [problem for problem in error.diagnostics if problem.severity == ERROR]
    return lift(script.cob, script.engine), []


def _record(report: PieceReport) -> dict[str, object]:
    fields = report._asdict()
    return fields | {
        key: [round(part, 4) + 0 for part in value] for key, value in fields.items() if type(value) is tuple
    }


def _table(reports: list[PieceReport], has_script: bool) -> list[str]:
    rows = [["piece", "offset", "size", "emits from", "towards", "used by" if has_script else ""]]
    for report in reports:
        name = "  " * min(report.depth, _DEEPEST_INDENT) + printable(report.name or "(no name)")
        vectors = report.offset, report.size, report.emit_position, report.emit_direction
        rows.append([name, *map(_vector, vectors), _users(report) if has_script else ""])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join([cell.ljust(width) for cell, width in zip(row, widths)]).rstrip() for row in rows]


def _vector(vector: Point | None) -> str:
    return "-" if vector is None else ", ".join([f"{round(part, 2) + 0:g}" for part in vector])


def _users(report: PieceReport) -> str:
    if not report.used_by:
        return "(declared only)" if report.in_script else "(not in the script)"
    more = len(report.used_by) - _USERS_SHOWN
    return ", ".join(report.used_by[:_USERS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _missing_line(name: str, model: Model) -> str:
    return f"The script's piece '{name}' is not in the model{did_you_mean(name, [one.name for one in model.pieces])}"
