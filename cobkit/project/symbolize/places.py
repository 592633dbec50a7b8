"""This module finds, for each line of the engine's log, the line of source that it is about."""

from __future__ import annotations

import os
import re
from collections import Counter
from functools import cache, cached_property

from cobkit.base.diagnostics import CobkitError, Span, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.compiler.scales.records import read_existing
from cobkit.fs.paths import is_within
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.game.catalog import Game, game_around
from cobkit.game.defs.units import UnitDefinition
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.profiles import ENGINES
from cobkit.ir.lift import lift
from cobkit.ir.nodes import Statement
from cobkit.loader import LoadedScript, from_compiled, load_script
from cobkit.project.build.causes import some_names
from cobkit.project.includes import file_name
from cobkit.project.pairing import Pairing
from cobkit.project.statuses import MATCH
from cobkit.project.symbolize.log import LogEntry
from cobkit.project.verify.match import match_in_game
from cobkit.workspace import Workspace

_OTHER_BUILD = "the log is of another build"
_NO_POSITION = "the engine gives no position for this"
_MOST_LINES = 8


class LogPlace(NamedTuple):
    """This is where an entry of the log comes from."""

    entry: LogEntry
    times: int
    span: Span | None
    """It is in the source if that matches the binary, and else in the decompiled text. None is a failure."""
    remark: str = ""


def locate(entries: list[LogEntry], home: str, settings: Settings, workspace: Workspace) -> list[LogPlace]:
    """Returns the place of each distinct entry, in order."""
    finder = _PlaceFinder(home, settings, workspace)
    places = []
    for entry, times in Counter(entries).items():
        try:
            span, remarks = finder.find(entry)
            places.append(LogPlace(entry, times, span, "; ".join(filter(None, remarks))))
        except CobkitError as error:
            places.append(LogPlace(entry, times, None, error.diagnostics[0].message))
    return places


class _PlaceFinder:
    def __init__(self, home: str, settings: Settings, workspace: Workspace) -> None:
        self._home = home
        self._settings = settings
        self._workspace = workspace
        self._open = cache(self._load)

    def find(self, entry: LogEntry) -> tuple[Span, list[str]]:
        """Returns a place with remarks on it. It raises CobkitError if the game lacks what the entry names."""
        if entry.kind == "unloaded" and entry.unit:
            game, unit = self._unit(entry.unit)
            return game.span_of(unit, "script"), [f"the script of '{unit.name}' is {unit.script}"]
        if entry.kind == "lua":
            return self._lua_caller(entry.subject)
        if not entry.binary and not entry.unit:
            return Span(), ["the engine names no script for this"]
        script, origin = self._open(self._binary(entry))
        if entry.position is not None:
            span, remark = _at_position(script, entry.script, entry.position)
        elif entry.kind == "piece":
            span, remark = _piece_declaration(script, entry.subject), ""
        elif entry.kind == "weapon":
            span, remark = _muzzle_script(script, int(entry.subject))
        elif entry.kind == "unit":
            span, remark = self._likely_statement(script, entry)
        else:
            return Span(script.path), []
        return span, [remark, origin if span.line else ""]

    def _likely_statement(self, script: LoadedScript, entry: LogEntry) -> tuple[Span, str]:
        """Returns the first statement that can cause an error which has no position, and a remark on the others."""
        statements = [found for function in lift(script.cob, script.engine).functions for found in function.statements]
        if port := re.search(r"unknown [gs]et-constant (-?\d+)", entry.message):
            suspects = [s for s in statements if s.accesses_ports and _has_number(s, int(port[1]))]
        elif "piece index" in entry.message:
            game, unit = self._unit(entry.unit)
            model = game.model_of(unit, geometry=False)
            names = enumerate(script.cob.piece_names)
            missing = {number for number, name in names if model and model.find_piece(name) is None}
            suspects = [s for s in statements if any(kind == "piece" and n in missing for kind, n in s.references)]
        else:
            suspects = []
        spans = [script.source_map.span_at(statement.position) for statement in suspects[: _MOST_LINES + 1]]
        if not spans:
            return Span(script.path), f"{_NO_POSITION}; 'cobkit lint' or 'cobkit simulate' may find the line"
        others = [f"{os.path.basename(span.path)}:{span.line}" for span in spans[1:_MOST_LINES]]
        if len(spans) > _MOST_LINES:
            others.append("others")
        if others:
            return spans[0], f"{_NO_POSITION}; this line can cause it, and so can {', '.join(others)}"
        return spans[0], f"{_NO_POSITION}, but this line can cause it"

    def _lua_caller(self, function: str) -> tuple[Span, list[str]]:
        wanted = {engine.lua_prefix + function for engine in ENGINES.values() if engine.lua_prefix}
        paths = [path for path, names in self._script_names.items() if wanted.intersection(names)]
        if not paths:
            raise refusal("", f"no binary in {self._home or 'the working folder'} calls the Lua function '{function}'")
        script, origin = self._open(paths[0])
        number = next(number for number, name in enumerate(script.cob.script_names) if name in wanted)
        others = f"the engine names no script for this; {some_names(paths[1:])} also call it" if paths[1:] else ""
        return script.source_map.declaration("script", number).span, [others, origin]

    def _unit(self, name: str) -> tuple[Game, UnitDefinition]:
        game = game_around(self._home or ".", self._workspace)
        unit = game.unit(name) if game else None
        if game is None or unit is None:
            raise refusal(
                "", f"there is no unit '{name}' in {self._home or 'the working folder'}; name the game's folder"
            )
        return game, unit

    def _binary(self, entry: LogEntry) -> str:
        files, home = self._workspace.files, self._home
        name = entry.binary
        if not name:
            game = game_around(home or ".", self._workspace)
            unit = game.unit(entry.unit) if game else None
            if unit and unit.script_path:
                return unit.script_path
            name = f"{entry.unit}.cob"
        for relative in (name, f"{SCRIPTS_FOLDER}/{name}"):
            path = files.find(home, relative)
            if path and files.is_file(path) and is_within(path, home):
                return path
        if path := self._by_name.get(file_name(name)):
            return path
        raise refusal("", f"there is no {name} in {home or 'the working folder'}; name the game's folder")

    def _load(self, binary: str) -> tuple[LoadedScript, str]:
        """Returns a binary with its source, or else with its decompiled text and a remark that says why."""
        source = self._workspace.shared(Pairing, self._home).source_of(binary)
        match = match_in_game(source, binary, self._settings, self._home, self._workspace) if source else None
        if match and match.status == MATCH and match.unit:
            return from_compiled(match.unit), ""
        cause = f"{source} does not give this binary" if source else "it has no source"
        return load_script(binary, self._settings, self._workspace), f"{cause}, so this line is from 'cobkit decompile'"

    @cached_property
    def _by_name(self) -> dict[str, str]:
        paths = sorted(self._workspace.files.walk(self._home, ".cob"), key=len, reverse=True)
        return {file_name(path): path for path in paths}

    @cached_property
    def _script_names(self) -> dict[str, tuple[str, ...]]:
        binaries = {path: read_existing(path, self._workspace).cob for path in sorted(self._by_name.values())}
        return {path: cob.script_names for path, cob in binaries.items() if cob}


def _at_position(script: LoadedScript, name: str, position: int) -> tuple[Span, str]:
    cob = script.cob
    size = len(cob.code) // 4
    if name not in cob.script_names:
        raise refusal("", f"it has no script {name}, so {_OTHER_BUILD}")
    if position > size:
        raise refusal("", f"it has no word {position:x}, so {_OTHER_BUILD}")
    if position == size:
        return script.source_map.span_at(max(size - 1, 0)), f"{name} ran past the end of the code, which is here"
    earlier = [found for found in cob.scripts if found.entry <= position]
    owner = max(reversed(earlier), key=lambda found: found.entry, default=None)
    if owner and owner.name == name:
        return script.source_map.span_at(position), ""
    where = f"this word is in {owner.name}" if owner else "this word is in no script"
    return script.source_map.span_at(position), f"{where}: either {name} ran past its end, or {_OTHER_BUILD}"


def _piece_declaration(script: LoadedScript, piece: str) -> Span:
    names = [name.lower() for name in script.cob.piece_names]
    if piece.lower() not in names:
        raise refusal("", f"it has no piece '{piece}', so {_OTHER_BUILD}")
    return script.source_map.declaration("piece", names.index(piece.lower())).span


def _muzzle_script(script: LoadedScript, slot: int) -> tuple[Span, str]:
    callins = {name: callin for table in ENGINE_CALLINS.values() for name, callin in table.items()}
    for number, name in enumerate(script.cob.script_names):
        if name in callins and callins[name].role == "muzzle" and callins[name].slot_of(name) == slot:
            return script.source_map.declaration("script", number).span, f"{name} gives no piece of the model"
    return Span(script.path), f"no script of this file gives the piece of weapon {slot}"


def _has_number(statement: Statement, number: int) -> bool:
    return any(node.literal == number for node in statement.nodes)
