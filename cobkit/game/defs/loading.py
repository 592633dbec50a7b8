"""This module gathers a game's unit, feature and weapon definitions, in the order in which its engine does."""

from __future__ import annotations

import marshal
import re
from functools import partial

from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import TYPE_CHECKING, Any
from cobkit.base.spec_types.games import GameLayout
from cobkit.game.defs.definitions import FEATURES, UNITS, WEAPONS, GameDefinitions, LoadFailure, index_users
from cobkit.game.defs.fbi import read_fbi
from cobkit.game.defs.fields import Table, table
from cobkit.game.defs.inputs import Inputs
from cobkit.game.defs.lua import NO_TABLE, LuaStep, read_code, run_steps
from cobkit.game.defs.sandbox import LuaError
from cobkit.game.defs.tdf import read_tdf

if TYPE_CHECKING:
    from cobkit.game.defs.definitions import Loss

# Each kind has a folder, a suffix for the TDF files in it, and what a failure of one of its files costs.
_KINDS: dict[str, tuple[str, str, Loss]] = {
    UNITS: ("units", ".fbi", "unit"),
    FEATURES: ("features", ".tdf", "feature"),
    WEAPONS: ("weapons", ".tdf", "weapon"),
}
_LUA_PLACE = re.compile(r"([^:\n]+):(\d{1,9}): (.*)", re.DOTALL)
_LONGEST_REASON = 300
_NOWHERE = (0, 0, 0, "")
_FIRST_LINE = (1, 0, 0, "")


def load_definitions(inputs: Inputs, layout: GameLayout) -> GameDefinitions:
    """Loads all of a game's definitions. A file that cannot be read is noted, and the others are loaded without it."""
    load = _Load(inputs, layout)
    load.run()
    # A game's own loader leaves units out and stops at nothing, so it runs only where the usual order does not do.
    kinds = [kind for kind in load.troubled_kinds() if inputs.exists(_script(kind))] if layout.runs_lua else []
    if kinds:
        second = _Load(inputs, layout)
        second.run(own_loaders=kinds)
        if second.score() > load.score():
            load = second
    return load.result()


def _script(kind: str, stage: str = "") -> str:
    return f"gamedata/{kind.lower()}{stage}.lua"


class _Load:
    """This is one pass over a game's definitions."""

    def __init__(self, inputs: Inputs, layout: GameLayout) -> None:
        self._inputs = inputs
        self._layout = layout
        self._tables: dict[str, Table] = {kind: {} for kind in _KINDS}
        self._origins: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
        self._listed_weapons: dict[str, dict[int, str]] = {}
        self._failures: list[LoadFailure] = []
        self._plan: list[tuple[LuaStep, str, Loss | None]] = []
        """Each step has its kind, and what its failure costs."""

    def run(self, own_loaders: list[str] | None = None) -> None:
        for kind in _KINDS:
            self._read_tdf_files(kind)
        if self._layout.runs_lua:
            self._plan_lua(own_loaders or [])
            self._run_lua()

    def troubled_kinds(self) -> list[str]:
        losses = {failure.loss for failure in self._failures}
        losses |= {"unit"} if "rewrite" in losses or not self._tables[UNITS] else set()
        return [] if "lua" in losses else [kind for kind, (_, _, loss) in _KINDS.items() if loss in losses]

    def score(self) -> tuple[bool, bool, int]:
        is_whole = all(failure.loss != "lua" for failure in self._failures)
        return is_whole, bool(self._tables[UNITS]), -len(self._failures)

    def result(self) -> GameDefinitions:
        tables = {
            kind: {name: one for name, one in entries.items() if isinstance(name, str) and isinstance(one, dict)}
            for kind, entries in self._tables.items()
        }
        sources = {name for folder, suffix, _ in _KINDS.values() for name in self._inputs.below(folder, suffix, ".lua")}
        unloadable = [LoadFailure(name, _FIRST_LINE, how, "encoding") for name, how in self._inputs.unloadable.items()]
        return GameDefinitions(
            {kind: {name: marshal.dumps(one) for name, one in entries.items()} for kind, entries in tables.items()},
            self._origins,
            index_users(tables[UNITS], self._layout),
            self._listed_weapons,
            [name for name in self._inputs.contents if name not in sources],
            [*dict.fromkeys(self._failures), *unloadable],
        )

    def _files_of(self, kind: str, is_lua: bool) -> list[str]:
        folder, suffix, _ = _KINDS[kind]
        return [name for name in self._inputs.below(folder, suffix, ".lua") if name.endswith(".lua") == is_lua]

    def _read_tdf_files(self, kind: str) -> None:
        for name in self._files_of(kind, is_lua=False):
            try:
                data = self._inputs.read(name) or b""
                fields = read_fbi(data, name, self._layout) if kind == UNITS else None
                entries = read_tdf(data, name) if fields is None else {fields["unitname"]: fields}
            except CobkitError as error:
                self._note(name, error, _KINDS[kind][2])
                continue
            self._tables[kind] |= entries
            self._origins[kind] |= dict.fromkeys(entries, name)

    def _plan_lua(self, own_loaders: list[str]) -> None:
        self._plan_file("describe", "modinfo.lua", "", "nothing known")
        self._plan_file("options", "modoptions.lua", "", "nothing known")
        self._plan_file("prepare", "gamedata/defs.lua", "", "nothing known")
        self._plan_file("system", "gamedata/system.lua", "", "nothing known")
        for kind, (folder, _, loss) in _KINDS.items():
            script_loss: Loss = "rewrite" if kind == UNITS else loss
            self._plan.append((("begin", kind, folder), kind, None))
            if kind in own_loaders:
                self._plan_file("load", _script(kind), kind, "lua")
            else:
                self._plan_file("process", _script(kind, "_pre"), kind, script_loss)
                self._plan.append((("add", self._tables[kind]), kind, None))
                for name in self._files_of(kind, is_lua=True):
                    self._plan_file("define", name, kind, loss)
                self._plan_file("process", _script(kind, "_post"), kind, script_loss)
            if kind == UNITS:
                self._plan.append((("list_weapons",), kind, None))
        if self._inputs.exists("gamedata/defs_post.lua"):
            self._plan_file("armor", "gamedata/armordefs.lua", "", None)
            self._plan_file("movement", "gamedata/movedefs.lua", "", None)
            self._plan_file("process", "gamedata/defs_post.lua", "", "rewrite")
        self._plan += [(("export", kind), kind, "lua") for kind in _KINDS]

    def _plan_file(self, action: str, name: str, kind: str, loss: Loss | None) -> None:
        try:
            code = read_code(self._inputs, name)
            if code is not None:
                self._plan.append(((action, name, code), kind, loss))
        except CobkitError as error:
            self._note(name, error, loss or "nothing known")

    def _run_lua(self) -> None:
        if not any(step[0] in ("define", "process", "load") for step, _, _ in self._plan):
            return
        try:
            results = run_steps(
                [step for step, _, _ in self._plan], self._inputs, partial(read_fbi, layout=self._layout)
            )
        except LuaError as error:
            self._failures.append(LoadFailure("", _NOWHERE, str(error), "lua"))
            return
        for (step, kind, loss), result in zip(self._plan, results):
            if result.is_done:
                self._take(step, kind, result.value)
            elif loss:
                self._note_lua("" if step[0] == "export" else step[1], result.value, loss)

    def _take(self, step: LuaStep, kind: str, value: Any) -> None:
        action = step[0]
        if action == "export":
            self._tables[kind] = value
        elif action == "list_weapons":
            self._listed_weapons = value
        elif action == "define":
            self._origins[kind] |= {name.lower(): step[1] for name in value.values()}
        elif action == "load":
            self._origins[kind] |= table(value, "origins")
            for name, reason in sorted(table(value, "failures").items()):
                self._note_lua(name, reason, _KINDS[kind][2])

    def _note(self, name: str, error: CobkitError, loss: Loss) -> None:
        first = error.diagnostics[0]
        place = first.span.line, first.span.column, first.span.width, first.span.text
        self._failures.append(LoadFailure(name, place, first.message, loss))

    def _note_lua(self, name: str, reason: str, loss: Loss) -> None:
        reason, place = reason[:_LONGEST_REASON], _NOWHERE
        match = _LUA_PLACE.fullmatch(reason)
        # Lua cuts a long name short.
        if match and name.startswith(match[1].lower()):
            reason, place = match[3], (int(match[2]), 0, 0, "")
        self._failures.append(LoadFailure(name, place, reason, "nothing known" if reason == NO_TABLE else loss))
