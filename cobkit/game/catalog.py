"""This module lists a game's units, each tied to its script and its model."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, did_you_mean, refusal
from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Engine
from cobkit.fs.paths import dirname, same_path, split_archive, stem_of
from cobkit.fs.roots import MODELS_FOLDER, SCRIPTS_FOLDER, add_on_root
from cobkit.game import unknowns
from cobkit.game.defs.definitions import UNITS, GameDefinitions, LoadFailure, script_names
from cobkit.game.defs.fields import Table, text
from cobkit.game.defs.inputs import Inputs, made_from_files
from cobkit.game.defs.places import KeyLocator
from cobkit.game.defs.units import UnitDefinition, abilities, wrecks_of
from cobkit.game.defs.weapons import Weapon, find_weapons, misspelt_weapons
from cobkit.game.dependencies import BaseGames, find_base_games
from cobkit.game.detection import engine_of_game, is_installation
from cobkit.game.models import MODEL_SUFFIXES, Model, read_model
from cobkit.game.tree import GameTree
from cobkit.generated.layouts import LAYOUTS
from cobkit.generated.profiles import ENGINES
from cobkit.workspace import Workspace

__all__ = ["Game", "UnitDefinition", "Weapon", "game_around"]

_ADD_ON_MODELS = 5
"""A game that lacks this many models may be an add-on whose base game is absent."""


class Game:
    """This is one game. Its definitions are loaded on first use, and each unit is worked out when it is asked for."""

    def __init__(self, root: str, engine: Engine, workspace: Workspace, bases: Sequence[str] = ()) -> None:
        files = workspace.files
        self.root = root
        self.engine = engine
        self.layout = LAYOUTS[engine.name]
        self._named_bases = bases
        self._workspace = workspace
        self._units: dict[str, UnitDefinition] = {}
        self._models: dict[tuple[str, bool], Model | None] = {}
        self._model_notes: dict[str, Diagnostic] = {}
        self._places = cache(lambda path: KeyLocator(path, files))

    @cached_property
    def tree(self) -> GameTree:
        """Returns the game's files, with those of its base games."""
        return GameTree(self.root, self._workspace.files, self.layout, self._bases.roots)

    @cached_property
    def definitions(self) -> GameDefinitions:
        """Returns the tables of all units, features and weapons."""
        *tables, failures = made_from_files(self.tree, "definitions", self._load)
        return GameDefinitions._make([*tables, [LoadFailure._make(failure) for failure in failures]])

    @property
    def is_loaded(self) -> bool:
        """Tells whether the definitions are there already."""
        return "definitions" in vars(self)

    @cached_property
    def units(self) -> list[UnitDefinition]:
        """Returns the units by name, without those that an add-on leaves as its base game has them."""
        units = [self._unit(name) for name in sorted(self.definitions.packed[UNITS])]
        return [unit for unit in units if not self.tree.bases or self._brings_part_of(unit)]

    def unit(self, name: str) -> UnitDefinition | None:
        """Returns the unit with a name, in any letter case."""
        return self._unit(name.lower()) if name.lower() in self.definitions.packed[UNITS] else None

    def named_unit(self, name: str) -> UnitDefinition:
        """Returns the unit that the user names. If there is none, the refusal says what could not be read."""
        unit = self.unit(name)
        if unit is None:
            hint = did_you_mean(name, self.definitions.packed[UNITS])
            missing = refusal(self.root or ".", f"this game has no unit '{name}'{hint}")
            raise CobkitError(*self.unknown_for(f"{name}.cob"), *missing.diagnostics)
        return unit

    def units_of(self, path: str) -> list[UnitDefinition]:
        """Returns the units that run a .cob or a .lua, or that would run what a source or listing builds."""
        binary = path if path.lower().endswith((".cob", ".lua")) else self._workspace.binary_of(path)
        units = map(self._unit, self.definitions.users.get(stem_of(binary or path), ()))
        if binary:
            return [unit for unit in units if unit.script_path and same_path(unit.script_path, binary)]
        return [unit for unit in units if not unit.uses_lua_script and stem_of(unit.script) == stem_of(path)]

    def model_of(self, unit: UnitDefinition, geometry: bool = True) -> Model | None:
        """Returns a unit's model, unless it is missing or cannot be read. Without `geometry` that is far faster."""
        path = unit.model_path
        if path and (path, geometry) not in self._models:
            try:
                self._models[path, geometry] = read_model(path, self.tree.files, geometry, self.tree)
            except CobkitError as error:
                self._models[path, geometry] = None
                is_known_kind = path.lower().endswith(MODEL_SUFFIXES) and error.diagnostics[0].span.path == path
                self._model_notes[path] = unknowns.unread_model(error.diagnostics[0], is_known_kind)
        return self._models[path, geometry] if path else None

    def model_notes(self, unit: UnitDefinition) -> list[Diagnostic]:
        """Returns why `model_of` could not read a unit's model, once that has been asked."""
        return [self._model_notes[unit.model_path]] if unit.model_path in self._model_notes else []

    def span_of(self, unit: UnitDefinition, *keys: str) -> Span:
        """Returns where the unit's file sets the first of these fields that it has, or else the unit's own place."""
        own = unit.span
        return next(filter(None, (unit.places.find(key, (own.line, own.column)) for key in keys)), own)

    def namesakes(self, name: str) -> list[str]:
        """Returns the files anywhere in the game that have the same file name as this path."""
        wanted = "/" + name.replace("\\", "/").rpartition("/")[2].lower()
        found = self.tree.below("", os.path.splitext(wanted)[1])
        return [path for relative, path in found.items() if f"/{relative}".endswith(wanted)]

    @property
    def unknown(self) -> list[Diagnostic]:
        """Returns why definitions, base games and the models asked for so far could not be read."""
        failures = [self._worded(failure) for failure in self.definitions.failures]
        return [*self._missing_bases, *self._missing_models, *failures, *self._model_notes.values()]

    def unknown_for(self, path: str) -> list[Diagnostic]:
        """Returns the part of `unknown`, and the damage to archives, that may keep a script from being checked."""
        found = [*self.tree.damage, *[note for note in self._missing_bases if note.severity == ERROR]]
        units = self.units_of(path) if self.definitions.failures else []
        lacks_weapon = any(not weapon.is_known for unit in units for weapon in unit.weapons)
        for failure in self.definitions.failures:
            is_its_own = failure.loss in ("unit", "nothing known") and self._mentions(failure.name, stem_of(path))
            if failure.loss == "encoding":
                origins = [self.definitions.origins[UNITS].get(unit.name) for unit in units]
                is_its_own = failure.name in origins or (bool(units) and failure.name in self.definitions.helpers)
            if is_its_own or failure.loss in ("lua", "rewrite") or (failure.loss == "weapon" and lacks_weapon):
                found.append(self._worded(failure))
            elif failure.loss == "unit" and not units:
                found.append(self._worded(failure)._replace(severity=WARNING))
        return found

    @property
    def has_unread_units(self) -> bool:
        """Tells whether units may be missing from `units`, so that a script which none names may still be in use."""
        return bool(self.tree.damage) or self.definitions.lacks("lua", "rewrite", "unit", "nothing known")

    @cached_property
    def is_partial(self) -> bool:
        """Tells whether a file that seems to be missing may exist: a base game is absent, or not all could be read."""
        return self._is_incomplete or bool(self._missing_models)

    @cached_property
    def _bases(self) -> BaseGames:
        return find_base_games(self.root, self._named_bases, self.layout, self._workspace.files)

    @cached_property
    def _is_incomplete(self) -> bool:
        has_folders = self.tree.folders(SCRIPTS_FOLDER) and self.tree.folders(MODELS_FOLDER)
        return bool(
            self._bases.missing or self.tree.damage or not has_folders or self.definitions.lacks("lua", "rewrite")
        )

    @cached_property
    def _has_all_weapons(self) -> bool:
        return not (self._bases.missing or self.tree.damage or self.definitions.lacks("lua", "rewrite", "weapon"))

    @cached_property
    def _loader_formats(self) -> tuple[str, ...]:
        """The engine's own loader of units looks for models with these suffixes, if it runs and all files are known."""
        formats = self.layout.loader_model_formats
        return () if not formats or self._is_incomplete or self.tree.find("gamedata/unitdefs.lua") else formats

    @cached_property
    def _may_be_add_on(self) -> bool:
        """A mod for an engine that loads all archives in its folder lies over the installed game, and says nothing."""
        main_archives = [path for path in self.tree.archives if path.lower().endswith(".hpi")]
        return bool(self.layout.archives) and not main_archives and not self.tree.bases

    @cached_property
    def _missing_bases(self) -> list[Diagnostic]:
        return [unknowns.missing_base(name, name in self._named_bases, self.tree) for name in self._bases.missing]

    @cached_property
    def _missing_models(self) -> list[Diagnostic]:
        lacking = [unit.name for unit in self.units if unit.model and not unit.model_path]
        if self._is_incomplete or len(lacking) < _ADD_ON_MODELS:
            return []
        if self._may_be_add_on:
            return [unknowns.missing_models(lacking, self.tree, WARNING)]
        return [unknowns.missing_models(lacking, self.tree, ERROR)] if 2 * len(lacking) > len(self.units) else []

    @cached_property
    def _lua_scripts(self) -> dict[str, str]:
        """These go by file name. There are none unless the game lets them stand in for other scripts."""
        gadget = self.layout.lua_script_gadget
        scripts = self.tree.below(SCRIPTS_FOLDER, ".lua") if gadget else {}
        if scripts and (self._is_incomplete or self.tree.below("luarules", gadget)):
            return {relative.rpartition("/")[2]: path for relative, path in scripts.items()}
        return {}

    def _brings_part_of(self, unit: UnitDefinition) -> bool:
        return any(path and self.tree.is_own(path) for path in (unit.places.path, unit.script_path, unit.model_path))

    def _load(self, inputs: Inputs) -> list[Any]:
        from cobkit.game.defs.loading import load_definitions

        loaded = load_definitions(inputs, self.layout)
        return [*loaded[:-1], [tuple(failure) for failure in loaded.failures]]

    def _worded(self, failure: LoadFailure) -> Diagnostic:
        path = self.tree.find(failure.name)
        is_excused = bool(self._bases.missing or (path and not self.tree.is_own(path)))
        return unknowns.unread_definitions(failure, self.tree, is_excused)

    def _mentions(self, name: str, stem: str) -> bool:
        """Tells whether a file that could not be loaded is named after a script, or names it as a script."""
        with suppress(CobkitError):
            data = self.tree.files.read(self.tree.find(name) or "")
            return stem_of(name) == stem or f"{stem}.cob".encode("utf-8", "replace") in data.lower()
        return stem_of(name) == stem

    def _unit(self, name: str) -> UnitDefinition:
        if name not in self._units:
            self._units[name] = self._new_unit(name, self.definitions.get(UNITS, name) or {})
        return self._units[name]

    def _new_unit(self, name: str, fields: Table) -> UnitDefinition:
        definitions = self.definitions
        script, script_path = self._script(name, fields)
        model = text(fields, "objectname")
        origin = self.tree.find(definitions.origins[UNITS].get(name, "gamedata/unitdefs_post.lua")) or self.root
        is_whole = self._has_all_weapons
        armament = find_weapons(name, fields, definitions, self.layout, is_whole and not self._may_be_add_on)
        return UnitDefinition(
            name,
            self._places(origin),
            script,
            script_path,
            (script_path or script).lower().endswith(".lua"),
            model,
            self._model_path(model),
            armament.weapons,
            *abilities(fields),
            corpse=text(fields, "corpse"),
            wrecks=tuple(wrecks_of(name, fields, definitions)),
            fields=fields,
            undefined_weapons=armament.undefined
            or (misspelt_weapons(armament.weapons, definitions) if is_whole else ()),
            is_deleted=self._is_deleted(model),
        )

    def _script(self, unit: str, fields: Table) -> tuple[str, str | None]:
        candidates = script_names(unit, fields, self.layout)
        for script in candidates:
            path = self.tree.find(f"{SCRIPTS_FOLDER}/{script}")
            if not (path and script.lower().endswith(".lua")):
                path = self._lua_scripts.get(stem_of(script) + ".lua", path)
            if path:
                return script, path
        return candidates[0], None

    def _model_path(self, name: str) -> str | None:
        has_suffix = self.layout.runs_lua and os.path.splitext(name)[1]
        names = [name] if has_suffix else [name + suffix for suffix in self.layout.model_formats]
        folders = ("", MODELS_FOLDER) if self.layout.runs_lua else (MODELS_FOLDER,)
        found = (self.tree.find(f"{folder}/{name}") for folder in folders for name in names)
        return next(filter(None, found), None) if name else None

    def _is_deleted(self, model: str) -> bool:
        if not model or not self._loader_formats:
            return False
        return not any(self.tree.find(f"{MODELS_FOLDER}/{model}{suffix}") for suffix in (*self._loader_formats, ""))


def game_around(path: str, workspace: Workspace) -> Game | None:
    """Returns the game that a file, folder or archive belongs to, or is."""
    own = workspace.shared(_game_of_folder, path if workspace.files.is_folder(path) else dirname(path))
    archive, inner = split_archive(path)
    folder = dirname(archive)
    if inner and (own is None or (not own.engine.markers and workspace.shared(_is_installation, folder))):
        # A file that an installed game loads from an archive is judged with the rest of that game.
        outer = workspace.shared(_game_of_folder, folder)
        loaded = outer.tree.find(inner) if outer else None
        if loaded and same_path(loaded, path):
            return outer
    return own


def _game_of_folder(folder: str, workspace: Workspace) -> Game | None:
    files, around = workspace.files, workspace.surroundings(folder)
    config = None if workspace.base else workspace.config(folder)
    bases = config.base if config else workspace.base
    root = add_on_root(folder, files) if around.game is None and bases else around.game
    if root is None:
        return None
    # One game may be reached by several spellings of its path.
    slot = workspace.shared(_slot, os.path.abspath(root))
    if not slot:
        engines = (engine_of_game(one, files) for one in (*bases, root) if files.is_folder(one or "."))
        engine = ENGINES[around.engine] if around.engine else next(filter(None, engines), None)
        slot.append(engine and Game(root, engine, workspace, bases))
    return slot[0]


def _slot(root: str, workspace: Workspace) -> list[Game | None]:
    return []


def _is_installation(folder: str, workspace: Workspace) -> bool:
    return is_installation(folder, workspace.files)
