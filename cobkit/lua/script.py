"""This module loads a Lua unit script, and finds the files that it includes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial

from cobkit.base.diagnostics import CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Engine
from cobkit.fs.paths import same_path
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.game.catalog import Game, game_around
from cobkit.game.defs.inputs import Inputs
from cobkit.game.defs.lua import answer_about_files, lua_text, unloadable_encoding
from cobkit.game.defs.tdf import read_tdf
from cobkit.game.tree import GameTree, steps_down
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES
from cobkit.lua.source_map import LuaSourceMap, compiled
from cobkit.workspace import Workspace

OpenedFile = tuple[int, bytes, int]
"""This is the first position of a file, its code, and the most lines that Lua can count in it."""

_MOST_KEPT_FILES = 8
_MAIN = "*"
"""framework.lua asks for the script itself by this name, which no file can have."""


class LuaScript:
    """A Lua script has the fields of a `LoadedScript` that do not speak of a binary."""

    def __init__(self, path: str, engine: Engine, tree: GameTree, is_game: bool, files: Mapping[str, bytes]) -> None:
        self.path = path
        self.engine = engine
        self.source_map = LuaSourceMap(path)
        self.diagnostics: tuple[Diagnostic, ...] = ()
        self.compiled = None
        self.linear_scale: float | None = None
        """If it was converted from a source, `[1]` in a scenario is worth this, as it was there."""
        self.is_traced = True
        """Its runs follow each line and variable. They are faster without that, but know only where commands stand."""
        self.loose_pieces: list[str] | None = None
        """Without a model, these are the pieces that it names while it loads. They are known after the first run."""
        self.unreadable: dict[int, str] = {}
        """By their first position, these files are saved in a way that the engine's Lua cannot read."""
        self._tree = tree
        self._answer = partial(answer_about_files, Inputs(tree), read_tdf)
        self._read = lru_cache(_MOST_KEPT_FILES)(partial(self._answer, "read"))
        """Each run of the unit loads the same files again."""
        self._is_game = is_game
        self._given = {_key(name): data for name, data in files.items()}
        self._opened: dict[str, OpenedFile] = {}

    @cached_property
    def gadget(self) -> str | None:
        """This names the game's own copy of the unit script framework."""
        found = self._tree.below("luarules", LAYOUTS[self.engine.name].lua_script_gadget) if self._is_game else {}
        return next(iter(found), None)

    def open_main(self) -> bytes:
        """Reads the script itself. It raises CobkitError."""
        given = [data for name, data in self._given.items() if f"/{_key(self.path)}".endswith(f"/{name}")]
        self._opened[_MAIN] = self._add(self.path, given[0] if given else self._tree.files.read(self.path))
        return self._opened[_MAIN][1]

    def open(self, name: str) -> OpenedFile | None:
        """Returns a file of the game, or None if it cannot be read."""
        key = _key(name)
        if key not in self._opened:
            found = self._find(key)
            if key not in self._given and not found:
                return None
            path = found or os.path.join(self._tree.root, self._inner_name(key))
            if self._tree.files.tracer:
                self._tree.files.tracer.depend_on(path)
            try:
                data = self._given[key] if key in self._given else self._tree.files.read(path)
                self._opened[key] = self._add(path, data)
            except CobkitError:
                return None
        return self._opened[key]

    def answer(self, question: str, *arguments: Any) -> Any:
        """Answers a question of the script's `VFS`. Outside a game, no file but an included one may be read."""
        if not self._is_game and question != "convert":
            return [] if question in ("files", "folders") else None
        return self._read(*arguments) if question == "read" else self._answer(question, *arguments)

    def _add(self, path: str, data: bytes) -> OpenedFile:
        code = lua_text(data, path)
        base = self.source_map.add_file(path, code)
        if code != data:
            self.unreadable[base] = unloadable_encoding(data)
        return base, code, code.count(b"\n") + code.count(b"\r") + 1

    def _find(self, key: str) -> str | None:
        return self._tree.find(self._inner_name(key)) if self._is_game or is_lua(key) else None

    def _inner_name(self, key: str) -> str:
        """Outside a game, the script's own folder stands for `scripts`."""
        return key if self._is_game else key.removeprefix(f"{SCRIPTS_FOLDER}/")


def is_lua(path: str) -> bool:
    """Tells whether a path names a Lua file."""
    return path.lower().endswith(".lua")


def lua_engine(name: str | None) -> Engine:
    """Returns the engine of that name, or without one the first that runs Lua unit scripts."""
    return ENGINES[name or next(name for name in ENGINES if LAYOUTS[name].lua_script_gadget)]


def load_lua(path: str, engine: Engine, workspace: Workspace, files: Mapping[str, bytes] | None = None) -> LuaScript:
    """Loads a script, or raises CobkitError. `files` stand in for those of the game, by names like `scripts/a.lua`."""
    if not LAYOUTS[engine.name].lua_script_gadget:
        raise refusal(path, f"{engine.title} runs no Lua unit scripts")
    game = game_around(path, workspace)
    if game and not files and not game.units_of(path):
        _refuse_definition(path, game)
    tree = game.tree if game else GameTree(os.path.dirname(path), workspace.files)
    script = LuaScript(path, engine, tree, game is not None, files or {})
    compiled(script.open_main(), path)
    return script


def _refuse_definition(path: str, game: Game) -> None:
    for unit in game.units:
        if same_path(unit.span.path, path):
            script = unit.script_path or os.path.join(game.root, SCRIPTS_FOLDER, unit.script)
            raise refusal(path, f"this defines the unit '{unit.name}', and is no unit script; name {script} instead")


def _key(name: str) -> str:
    return "/".join(steps_down(name) or name.replace("\\", "/").split("/")).lower()
