"""This module gathers what a check may ask about one script file."""

# native: lint

from __future__ import annotations

from functools import cache

from cobkit.base.light_typing import TYPE_CHECKING, final
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.ir.call_graph import CallGraph
from cobkit.ir.def_use import referenced, written
from cobkit.ir.nodes import Module
from cobkit.ir.signal_masks import SignalMasks
from cobkit.lint.piece_uses import find_unused_pieces
from cobkit.loader import LoadedScript

if TYPE_CHECKING:
    from cobkit.game.catalog import Game, UnitDefinition
    from cobkit.lint.source_tree import SourceTree


@final
class LintContext:
    """A lint context holds a loaded script, its call graph, and the units of the game that run it."""

    def __init__(self, script: LoadedScript, module: Module, game: Game | None, units: list[UnitDefinition]) -> None:
        self.script = script
        self.engine = script.engine
        self.graph = CallGraph(module)
        self.procedures = self.graph.procedures
        self.semantics = self.graph.semantics
        self.symbols = script.symbols
        """This is None unless the script is a BOS source."""
        self.game = game
        """This is None outside a game."""
        self.units = units
        self._source: SourceTree | None = None
        self._masks: SignalMasks | None = None
        self._unused_pieces: set[int] | None = None
        self._set_statics: set[int] | None = None
        self._referenced: dict[str, set[int]] = {}

    @property
    def source(self) -> SourceTree | None:
        """Returns the way to the script's text, if it is a BOS source."""
        if self._source is None and self.script.compiled is not None:
            from cobkit.lint.source_tree import SourceTree

            self._source = SourceTree(self.script.compiled)
        return self._source

    @property
    def masks(self) -> SignalMasks:
        """Returns the signal masks that a thread can have at each statement."""
        if self._masks is None:
            self._masks = SignalMasks(self.graph)
        return self._masks

    def referenced(self, kind: str) -> set[int]:
        """Returns the numbers of the pieces, the statics or the scripts that an instruction names."""
        if kind not in self._referenced:
            self._referenced[kind] = referenced(self.graph.module.functions, kind)
        return self._referenced[kind]

    @property
    def unused_pieces(self) -> set[int]:
        """Returns the pieces that are neither animated nor used as values."""
        if self._unused_pieces is None:
            named = None if self.symbols is None else self.symbols.piece_values
            self._unused_pieces = find_unused_pieces(self.graph.module, self.referenced("piece"), named)
        return self._unused_pieces

    @property
    def set_statics(self) -> set[int]:
        """Returns the statics that are set somewhere, reachable or not."""
        if self._set_statics is None:
            self._set_statics = set()
            for function in self.graph.module.functions:
                for statement in function.statements:
                    variable = written(statement)
                    if variable is not None and variable[0] == "static" and statement.name:
                        self._set_statics.add(variable[1])
        return self._set_statics

    def parameter_count(self, script: int) -> int | None:
        """Returns how many parameters a script declares. Only a BOS source tells this."""
        return None if self.symbols is None else self.symbols.parameter_counts[script]

    def scripts_by_weapon(self, role: str) -> dict[int, str]:
        """Returns the name of the call-in that has a role for each weapon, by the weapon's number."""
        callins = self.graph.callins.items()
        return {weapon_of(name, self.engine.name): name for name, callin in callins if callin.role == role}


@cache
def weapon_of(callin: str, engine: str) -> int:
    """Returns the number, from 1, of the weapon that a call-in serves."""
    return ENGINE_CALLINS[engine][callin].spellings().index(callin) + 1
