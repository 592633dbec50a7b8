"""This module finds the unit that a command line names, and its model."""

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, refusal
from cobkit.cli import games, options, workers
from cobkit.game.catalog import Game, UnitDefinition, game_around


def find_unit(name: str, game_folder: str | None) -> tuple[Game, UnitDefinition]:
    """Returns a unit with its game. That is the one given with `--game`, or else the one that the user is in."""
    folder = options.locate(game_folder) if game_folder else games.default_game()
    game = game_around(folder, workers.workspace())
    if game is None:
        raise refusal(folder, f"there is no game here in which to look for the unit '{name}'; name one with --game")
    return game, game.named_unit(name)


def model_path_of(game: Game, unit: UnitDefinition) -> str:
    """Returns the path of a unit's model, or refuses at the line that names it."""
    if unit.model_path is None:
        reason = f"the model of '{unit.name}', {unit.model}, does not exist" if unit.model else "it names no model"
        raise CobkitError(Diagnostic(ERROR, "", reason, game.span_of(unit, "objectname")))
    return unit.model_path
