"""This module gathers what a check may ask about one script file."""

# native: lint

from __future__ import annotations

from functools import cache

from cobkit.game.catalog import Game, UnitDefinition
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.ir.call_graph import CallGraph
from cobkit.ir.lift import lift
from cobkit.ir.signal_masks import SignalMasks
from cobkit.lint.piece_uses import find_unused_pieces
from cobkit.lint.source_tree import SourceTree
from cobkit.loader import LoadedScript


class LintContext:
    """A lint context holds a loaded script, its call graph, and the units of the game that run it."""

    def __init__(self, script: LoadedScript, game: Game | None, units: list[UnitDefinition]) -> None:
        self.script = script
        self.engine = script.engine
        self.graph = CallGraph(lift(script.cob, script.engine))
        self.procedures = self.graph.procedures
        self.semantics = self.graph.semantics
        self.source = SourceTree(script.compiled) if script.compiled else None
        """This is None unless the script is a BOS source."""
        self.game = game
        """This is None outside a game."""
        self.units = units
        self._masks: SignalMasks | None = None
        self._unused_pieces: set[int] | None = None
        self._references: set[tuple[str, int]] | None = None

    @property
    def masks(self) -> SignalMasks:
        """Returns the signal masks that a thread can have at each statement."""
        if self._masks is None:
            self._masks = SignalMasks(self.graph)
        return self._masks

    @property
    def references(self) -> set[tuple[str, int]]:
        """Returns each piece, static and script that an instruction names, as (kind, number)."""
        if self._references is None:
            self._references = set()
            for function in self.graph.module.functions:
                self._references |= function.references
        return self._references

    @property
    def unused_pieces(self) -> set[int]:
        """Returns the pieces that are neither animated nor used as values."""
        if self._unused_pieces is None:
            self._unused_pieces = find_unused_pieces(self.graph.module, self.references, self.script.symbols)
        return self._unused_pieces

    def parameter_count(self, script: int) -> int | None:
        """Returns how many parameters a script declares. Only a BOS source tells this."""
        symbols = self.script.symbols
        return symbols.parameter_counts[script] if symbols else None

    def scripts_by_weapon(self, role: str) -> dict[int, str]:
        """Returns the name of the call-in that has a role for each weapon, by the weapon's number."""
        callins = self.graph.callins.items()
        return {weapon_of(name, self.engine.name): name for name, callin in callins if callin.role == role}


@cache
def weapon_of(callin: str, engine: str) -> int:
    """Returns the number, from 1, of the weapon that a call-in serves."""
    return ENGINE_CALLINS[engine][callin].spellings().index(callin) + 1
