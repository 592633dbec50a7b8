"""A game's units, each tied to its script and its model."""

from __future__ import annotations

import os
from functools import cache, cached_property
from weakref import WeakKeyDictionary

from cobkit.base.diagnostics import INFO, CobkitError, Diagnostic, Span
from cobkit.base.spec_types import Engine
from cobkit.fs.paths import split_archive
from cobkit.game.defs.loading import UNKNOWN_RULE, RawDefinitions
from cobkit.game.defs.places import KeyLocator
from cobkit.game.defs.tdf import Table
from cobkit.game.defs.units import UnitDefinition, Weapon, abilities, text, weapons_of, wrecks_of
from cobkit.game.models import Model, read_model
from cobkit.game.roots import MODELS_FOLDER, is_installation, root_of
from cobkit.game.tree import GameTree
from cobkit.generated.layouts import LAYOUTS
from cobkit.workspace import SCRIPTS_FOLDER, Workspace

__all__ = ["Game", "UnitDefinition", "Weapon", "game_around"]


class Game:
    """RawDefinitions are loaded on first use, and once."""

    def __init__(self, root: str, engine: Engine, workspace: Workspace) -> None:
        files = workspace.files
        self.root = root
        self.engine = engine
        self._layout = LAYOUTS[engine.name]
        self.tree = GameTree(root, self._layout, files)
        # The games of a workspace go when it does, so they must not hold it.
        self._workspace = Workspace(files)
        self._models: dict[tuple[str, bool], Model | None] = {}
        self._model_notes: dict[str, Diagnostic] = {}
        self._places = cache(lambda path: KeyLocator(path, files))

    @cached_property
    def units(self) -> list[UnitDefinition]:
        """By name. Those that could not be read are absent, and explained in `unknown`."""
        return [self._unit(name, fields) for name, fields in sorted(self._definitions.units.items())]

    @property
    def unknown(self) -> list[Diagnostic]:
        """Why definitions, and the models asked for so far, could not be read. None of these is a fault."""
        return [*self._definitions.unknown, *self._model_notes.values()]

    def unknown_for(self, path: str) -> list[Diagnostic]:
        """Returns the part of `unknown` that may keep a check of this script from running."""
        return list(self._definitions.unknown) if not self.units_of(path) else []

    @property
    def has_unread_units(self) -> bool:
        """Some units may be missing from `units`, so a script that no unit names may still be in use."""
        return bool(self._definitions.unknown)

    @cached_property
    def is_partial(self) -> bool:
        """A file that seems to be missing may not be: the game builds on another, or was not read in full."""
        needs = [
            name for name in self._definitions.dependencies if not name.lower().startswith(self._layout.own_content)
        ]
        has_folders = self.tree.folders(SCRIPTS_FOLDER) and self.tree.folders(MODELS_FOLDER)
        return bool(needs or self.tree.damage) or not has_folders or not self._definitions.are_final

    def units_of(self, path: str) -> list[UnitDefinition]:
        """The units that run a .cob, or what a source or listing builds."""
        binary = path if path.lower().endswith(".cob") else self._workspace.binary_of(path)
        if binary:
            return self._by_script.get(_identity(binary), [])
        return self._by_stem.get(_stem(path), [])

    def model_of(self, unit: UnitDefinition, geometry: bool = True) -> Model | None:
        """None if it is missing or cannot be read. Piece names alone need no `geometry`, which is far faster."""
        path = unit.model_path
        if path and (path, geometry) not in self._models:
            try:
                self._models[path, geometry] = read_model(path, self.tree.files, geometry)
            except CobkitError as error:
                self._models[path, geometry] = None
                self._model_notes[path] = error.diagnostics[0]._replace(severity=INFO, rule=UNKNOWN_RULE)
        return self._models[path, geometry] if path else None

    def model_notes(self, unit: UnitDefinition) -> list[Diagnostic]:
        """Why `model_of` could not read it, once that has been asked."""
        return [self._model_notes[unit.model_path]] if unit.model_path in self._model_notes else []

    def span_of(self, unit: UnitDefinition, *keys: str) -> Span:
        """Where the first of the fields that the unit's file shows is set; failing that, the unit's own place."""
        spans = (self._places(unit.span.path).find(key, unit.span.line) for key in keys)
        return next(filter(None, spans), unit.span)

    @cached_property
    def _definitions(self) -> RawDefinitions:
        return RawDefinitions(self.tree, self._layout)

    @cached_property
    def _by_script(self) -> dict[str, list[UnitDefinition]]:
        found: dict[str, list[UnitDefinition]] = {}
        for unit in self.units:
            if unit.script_path:
                found.setdefault(_identity(unit.script_path), []).append(unit)
        return found

    @cached_property
    def _by_stem(self) -> dict[str, list[UnitDefinition]]:
        found: dict[str, list[UnitDefinition]] = {}
        for unit in self.units:
            if not unit.uses_lua_script:
                found.setdefault(_stem(unit.script), []).append(unit)
        return found

    @cached_property
    def _lua_scripts(self) -> dict[str, str]:
        """By file name, if the game lets them stand in for others."""
        gadget = self._layout.lua_script_gadget
        scripts = self.tree.below(SCRIPTS_FOLDER, ".lua") if gadget else {}
        if scripts and (self.is_partial or self.tree.below("luarules", gadget)):
            return {relative.rpartition("/")[2]: path for relative, path in scripts.items()}
        return {}

    def _unit(self, name: str, fields: Table) -> UnitDefinition:
        script, script_path = self._script(name, fields)
        model = text(fields, "objectname")
        origin = self._definitions.origins.get(name) or self.tree.find("gamedata/unitdefs_post.lua") or self.root
        span = self._places(origin).find(name if origin.lower().endswith(".lua") else "unitinfo")
        return UnitDefinition(
            name=name,
            span=span or Span(origin, 1),
            script=script,
            script_path=script_path,
            uses_lua_script=(script_path or script).lower().endswith(".lua"),
            model=model,
            model_path=self._model_path(model),
            weapons=weapons_of(name, fields, self._definitions, self._layout),
            corpse=text(fields, "corpse"),
            wrecks=wrecks_of(name, fields, self._definitions),
            fields=fields,
            **abilities(fields),
        )

    def _script(self, unit: str, fields: Table) -> tuple[str, str | None]:
        named = text(fields, "script") if self._layout.runs_lua else ""
        stems = [unit if key == "unitname" else text(fields, key) for key in self._layout.script_keys]
        candidates = [named] if named else [f"{stem}.cob" for stem in stems]
        for script in candidates:
            path = self.tree.find(f"{SCRIPTS_FOLDER}/{script}")
            if not (path and script.lower().endswith(".lua")):
                path = self._lua_scripts.get(_stem(script) + ".lua", path)
            if path:
                return script, path
        return candidates[0], None

    def _model_path(self, name: str) -> str | None:
        has_suffix = self._layout.runs_lua and os.path.splitext(name)[1]
        names = [name] if has_suffix else [name + suffix for suffix in self._layout.model_formats]
        folders = ("", MODELS_FOLDER) if self._layout.runs_lua else (MODELS_FOLDER,)
        found = (self.tree.find(f"{folder}/{name}") for folder in folders for name in names)
        return next(filter(None, found), None) if name else None


class _Games:
    """Those that one workspace has met."""

    def __init__(self) -> None:
        self._by_folder: dict[str, Game | None] = {}
        self._by_root: dict[str, Game] = {}
        self.is_installation = cache(is_installation)

    def around(self, folder: str, workspace: Workspace) -> Game | None:
        if folder not in self._by_folder:
            found = root_of(folder, workspace)
            if found and os.path.abspath(found[0]) not in self._by_root:
                self._by_root[os.path.abspath(found[0])] = Game(*found, workspace)
            self._by_folder[folder] = self._by_root[os.path.abspath(found[0])] if found else None
        return self._by_folder[folder]


_GAMES: WeakKeyDictionary[Workspace, _Games] = WeakKeyDictionary()


def game_around(path: str, workspace: Workspace) -> Game | None:
    """The game that a file, folder or archive belongs to, or is."""
    files = workspace.files
    games = _GAMES.get(workspace) or _GAMES.setdefault(workspace, _Games())
    own = games.around(path if files.is_folder(path) else os.path.dirname(path), workspace)
    archive, inner = split_archive(path)
    if inner and (own is None or (not own.engine.markers and games.is_installation(os.path.dirname(archive), files))):
        # A file that an installed game loads from an archive is judged with the rest of that game.
        outer = games.around(os.path.dirname(archive), workspace)
        loaded = outer.tree.find(inner) if outer else None
        if loaded and _identity(loaded) == _identity(path):
            return outer
    return own


def _identity(path: str) -> str:
    """Games tell no names apart by their case."""
    return os.path.abspath(path).lower()


def _stem(path: str) -> str:
    return os.path.splitext(path.replace("\\", "/").rpartition("/")[2])[0].lower()
