"""This module has the state of a unit with a Lua script: its functions, its variables and what is unknown to it."""

# native: vm

from __future__ import annotations

from typing import Final

from cobkit.base.diagnostics import INFO
from cobkit.base.rules import COMPILE_ERROR
from cobkit.cob.container import Script
from cobkit.game.defs.units import UnitDefinition
from cobkit.lua import callin_checks, callins
from cobkit.lua.callins import Binding
from cobkit.lua.converted import ConvertedScript, is_runtime
from cobkit.lua.script import LuaScript
from cobkit.vm.faults import BacktraceEntry
from cobkit.vm.piece_tree import PieceTree
from cobkit.vm.threads import Thread
from cobkit.vm.unit import UnitState

FILE: Final = "the file"
"""This names the code outside all functions, which runs when the unit is made."""
NOT_TESTED: Final = "not-tested"

_CERTAIN_RULES: Final = (
    COMPILE_ERROR,
    "missing-piece",
    "run-limit",
    "stack-overflow",
    "unknown-port",
    *callin_checks.RULES,
)


class LuaUnit(UnitState):
    """In `scripts`, a call-in has its names of COB, and any other function its own.

    `statics` has the script's globals and the locals that its functions share. It is kept only in a recorded run.
    """

    def __init__(self, script: LuaScript, pieces: PieceTree, seed: int, is_recorded: bool) -> None:
        super().__init__(script.engine, (Script(FILE, 0),), pieces, seed, is_recorded)
        self.source_map = script.source_map
        self.is_loading = True
        self.functions: dict[str, int] = {}
        """These are the positions of the functions that can be called by name."""
        self.callin_entries: dict[str, int] = {}
        """These are the ones in the table `script`."""
        self.bindings: dict[str, Binding] = {}
        """By the name of a call-in of COB, this is the Lua function that serves it."""
        self.removed: set[str] = set()
        """The engine no longer makes these call-ins, because they have failed."""
        self.absent_pieces: list[str] = []
        """The script named these pieces while it loaded, and the unit lacks them."""
        self.doubt = ""
        """This names the latest unknown thing from which the script may have got a value."""
        self._numbers = {0: 0}
        self._converted: ConvertedScript | None = None

    def bind_functions(self, definition: UnitDefinition | None) -> None:
        """Fills in `scripts`, once the file has run."""
        slots = {1} if self._converted is None else {1} | self._converted.slots
        self.bindings = callins.bind(self.callins, self.callin_entries, definition, slots)
        bound = {name: self.callin_entries[binding.function] for name, binding in self.bindings.items()}
        own = {name: entry for name, entry in self.functions.items() if name not in bound}
        # Of several names for one position, the last is used in findings.
        named = [Script(name, entry) for name, entry in (bound | own).items()]
        self.script_table = (*self.script_table, *self.source_map.functions(), *named)
        self._numbers = {script.entry: number for number, script in enumerate(self.script_table)}
        last = {script.name: number for number, script in enumerate(self.script_table)}
        self.scripts = {name: last[name] for name in bound | own if name in bound or name not in self.callins}

    def script_named(self, name: str) -> int:
        """Returns a function's number. One that has the name of a call-in and is none is missing from `scripts`."""
        return self.scripts[name] if name in self.scripts else self.script_at(self.functions.get(name, 0))

    def script_at(self, entry: int) -> int:
        """Returns the number of the function that begins at a position."""
        if entry not in self._numbers:
            names = [script.name for script in self.source_map.functions() if script.entry == entry]
            name = names[0] if names else f"the function on line {self.source_map.line_at(entry)[1]}"
            self._numbers[entry] = len(self.script_table)
            self.script_table = (*self.script_table, Script(name, entry))
            self.add_work(len(self.script_table))
        return self._numbers[entry]

    def entry_of(self, name: str) -> int:
        number = self.script_named(name)
        return self.script_table[number].entry

    def note_file(self, path: str) -> None:
        """Notes that the script has included a file."""
        if is_runtime(path):
            self._converted = ConvertedScript(next(iter(self.source_map.texts().values())))

    def is_converted(self) -> bool:
        """Tells whether the script has the include of those that `cobkit lua` writes."""
        return self._converted is not None

    def counted_threads(self) -> list[Thread]:
        """Leaves out those with which the include of converted scripts keeps time."""
        threads = list(self.threads.values())
        paths = [self.source_map.line_at(self.script_table[thread.started_as].entry)[0] for thread in threads]
        return [thread for thread, path in zip(threads, paths) if not is_runtime(path)]

    def piece_value(self, piece: int) -> int:
        """Lua counts the model's pieces from 1. A converted script goes on counting as its source did."""
        converted, name = self._converted, self.pieces.names[piece].lower()
        if converted is None:
            return piece + 1
        return converted.names.index(name) if name in converted.names else -1

    def note_variable(self, name: str, value: int) -> None:
        """Notes the new value of one of `statics`. A converted script's pieces get the numbers that they had in COB."""
        converted = self._converted
        if converted is not None and name in converted.holders:
            # The include counts the pieces that the model lacks downward.
            value = self.piece_value(value - 1) if 0 < value <= len(self.pieces.names) else -1 - value
        number = self.source_map.static_number(name)
        while len(self.statics) <= number:
            self.statics.append(0)
            self.static_writers.append(None)
        self.statics[number] = value

    def backtrace(self, thread: Thread) -> tuple[BacktraceEntry, ...]:
        entries, call = super().backtrace(thread), thread.call
        if call.name == FILE:
            return entries[1:-1]
        if call.name not in self.bindings:
            return entries
        binding = self.bindings[call.name]
        first = f"({binding.first[0]})" if binding.first else ""
        remark = f"the engine called script.{binding.function}{first} at {self.time(call.tick)}"
        return (*entries[:-1], BacktraceEntry(entries[-1].position, remark))

    def report_at(
        self,
        severity: str,
        rule: str,
        message: str,
        position: int,
        backtrace: tuple[BacktraceEntry, ...] = (),
        tick: int | None = None,
    ) -> None:
        """Notes a fault. One that may come from something unknown becomes a hint that says so."""
        if self.doubt and severity != INFO and rule not in _CERTAIN_RULES:
            severity, rule = INFO, NOT_TESTED
            message = f"{message}; the game may differ, since {self.doubt} is unknown"
        super().report_at(severity, rule, message, position, backtrace, tick)
