"""Gathers a game's unit, feature and weapon definitions as plain tables, in the order that its engine does."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, Span
from cobkit.base.spec_types.games import GameLayout
from cobkit.game.defs.tdf import Table, parse_tdf, tdf_text
from cobkit.game.tree import GameTree

if TYPE_CHECKING:
    from cobkit.game.defs.lua import Outcome, Step

UNKNOWN_RULE = "unknown-definition"

# By the name of their table in Lua: the folder, and the suffix of the TDF files in it.
_KINDS = {"UnitDefs": ("units", ".fbi"), "FeatureDefs": ("features", ".tdf"), "WeaponDefs": ("weapons", ".tdf")}
_LUA_PLACE = re.compile(r"([^:\n]+):(\d{1,9}): (.*)", re.DOTALL)
_LONGEST_REASON = 300


class RawDefinitions:
    def __init__(self, tree: GameTree, layout: GameLayout) -> None:
        self._tree = tree
        self._layout = layout
        self.origins: dict[str, str] = {}
        """The file of each unit."""
        self.unknown: list[Diagnostic] = []
        self.dependencies: list[str] = []
        self.are_final = True
        """False if a script that may rewrite every unit could not run to its end."""
        for damage in tree.damage:
            self._give_up(damage.span, damage.message)
        self._tables = {kind: self._read_tdf(kind) for kind in _KINDS}
        if layout.runs_lua:
            self._read_tdf_modinfo()
            self._run_lua()
        self.units, self.features, self.weapons = (
            {name: table for name, table in tables.items() if isinstance(name, str) and isinstance(table, dict)}
            for tables in self._tables.values()
        )

    def _read_tdf(self, kind: str) -> Table:
        tables: Table = {}
        for path in self._tree.below(*_KINDS[kind]).values():
            sections = self._parse(path)
            if sections is not None and kind == "UnitDefs":
                self._add_fbi(tables, sections, path)
            elif sections:
                tables.update(sections)
        return tables

    def _parse(self, path: str) -> Table | None:
        try:
            return parse_tdf(tdf_text(self._tree.files.read(path), path), path)
        except CobkitError as error:
            self._give_up(error.diagnostics[0].span, error.diagnostics[0].message)
            return None

    def _add_fbi(self, units: Table, sections: Table, path: str) -> None:
        fields = sections.get("unitinfo")
        if not isinstance(fields, dict):
            self._give_up(Span(path), "it has no [UNITINFO] section")
            return
        stem = os.path.splitext(os.path.basename(path))[0]
        name = str(stem if self._layout.runs_lua else fields.get("unitname") or stem).lower()
        weapons: Table = {}
        for slot in range(1, self._layout.weapon_slots + 1):
            key = f"weapon{slot}"
            if self._layout.weapon_sections and isinstance(sections.get(key), dict):
                fields.setdefault("weapondefs", {})
                if isinstance(fields["weapondefs"], dict):
                    fields["weapondefs"][key] = sections[key]
                weapons[slot] = {"def": key}
            elif key in fields:
                weapons[slot] = {"name": fields[key]}
            elif slot >= self._layout.weapon_gaps > 0:
                break
        units[name] = fields | {"unitname": name} | ({"weapons": weapons} if weapons else {})
        self.origins[name] = path

    def _read_tdf_modinfo(self) -> None:
        path = self._tree.find("modinfo.tdf")
        mod = (self._parse(path) or {}).get("mod") if path else None
        if isinstance(mod, dict):
            self.dependencies += [str(name) for key, name in mod.items() if re.fullmatch(r"depend\d+", key)]

    def _run_lua(self) -> None:
        from cobkit.game.defs.lua import LuaError, run_steps

        plan = [
            *self._file_step("evaluate", "modinfo.lua"),
            *self._file_step("options", "modoptions.lua"),
            *self._file_step("prepare", "gamedata/defs.lua"),
            *self._file_step("system", "gamedata/system.lua"),
        ]
        for kind, (folder, _) in _KINDS.items():
            plan += [("", ("begin", kind)), *self._file_step("process", f"gamedata/{kind.lower()}_pre.lua")]
            plan.append(("", ("add", self._tables[kind])))
            for relative, path in self._tree.below(folder, ".lua").items():
                plan += self._file_step("define", relative, path)
            plan += self._file_step("process", f"gamedata/{kind.lower()}_post.lua")
        plan += self._file_step("process", "gamedata/defs_post.lua")
        plan += [("", ("export", kind)) for kind in _KINDS]
        try:
            outcomes = run_steps([step for _, step in plan], self._tree)
        except LuaError as error:
            outcomes, self.are_final = [], False
            self._give_up(Span(self._tree.root or "."), str(error))
        for (path, step), outcome in zip(plan, outcomes):
            self._take(path, step, outcome)

    def _file_step(self, action: str, relative: str, path: str | None = None) -> list[tuple[str, Step]]:
        from cobkit.game.defs.lua import lua_text

        path = path or self._tree.find(relative)
        try:
            return [(path, (action, relative, lua_text(self._tree.files.read(path), path)))] if path else []
        except CobkitError as error:
            self._give_up(error.diagnostics[0].span, error.diagnostics[0].message)
            self.are_final &= action != "process"
            return []

    def _take(self, path: str, step: Step, outcome: Outcome) -> None:
        action, subject = step[:2]
        if not outcome.is_done:
            if action in ("define", "process", "prepare", "export"):
                self._give_up(*self._placed(path or self._tree.root or ".", subject, outcome.value))
            if action == "export" or (action == "process" and "unitdefs" in subject) or action == "evaluate":
                self.are_final = False
        elif action == "export":
            self._tables[subject] = outcome.value
        elif action == "evaluate" and isinstance(outcome.value.get("depend"), dict):
            self.dependencies += map(str, outcome.value["depend"].values())
        elif action == "define" and subject.startswith("units/"):
            self.origins.update((name.lower(), path) for name in outcome.value.values())

    def _placed(self, path: str, relative: str, reason: str) -> tuple[Span, str]:
        reason = reason[:_LONGEST_REASON]
        match = _LUA_PLACE.fullmatch(reason)
        # Lua cuts a long name short.
        if match and relative.startswith(match[1]):
            return Span(path, int(match[2])), match[3]
        return Span(path), reason

    def _give_up(self, span: Span, reason: str) -> None:
        note = Diagnostic(INFO, UNKNOWN_RULE, f"its definitions are unknown: {reason}", span)
        if note not in self.unknown[-1:]:
            self.unknown.append(note)
