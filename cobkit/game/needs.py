"""This module finds the files that one unit needs, so that it can be packed by itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from cobkit.base.diagnostics import CobkitError
from cobkit.base.text import encode_text
from cobkit.fs.paths import stem_of
from cobkit.fs.roots import MODELS_FOLDER, SCRIPTS_FOLDER
from cobkit.game.catalog import Game
from cobkit.game.defs.definitions import FEATURES, UNITS, WEAPONS
from cobkit.game.defs.fields import Table, text
from cobkit.game.defs.units import UnitDefinition, wrecks_of
from cobkit.game.models import MODEL_BYTES, MODEL_SUFFIXES, metadata_path, read_model

_MARKERS = ("modinfo.lua", "modinfo.tdf")
# Fields of a definition name files in these folders, with or without their suffix.
_NAMED_FOLDERS = (MODELS_FOLDER, "sounds", "anims", "unitpics", "unittextures", "bitmaps")
# The files in these are named after the unit, perhaps with a number or a word after that.
_OWN_FOLDERS = ("unitpics", "anims", "guis", "download", "canbuild")
_LUA_INCLUDE = re.compile(rb"""include\s*\(?\s*["']([^"'\n]+)["']""")


def files_of_unit(game: Game, unit: UnitDefinition) -> dict[str, str]:
    """Returns the paths of the game's own files that a unit needs, by their names in the game.

    These are its definition, script and model, its weapons and wrecks, and the sounds, pictures and textures that any
    of those name. A Spring game also gives the Lua files that its definitions are loaded with.
    """
    tree, definitions = game.tree, game.definitions
    wrecks = wrecks_of(unit.name, unit.fields, definitions)
    words = set(_words(unit.fields))
    weapons = [name for name in sorted(words) if name in definitions.packed[WEAPONS]]
    if any(weapon.slot > index for index, weapon in enumerate(unit.weapons, 1)):
        weapons.append("noweapon")
    for fields in (*[definitions.get(WEAPONS, name) or {} for name in weapons], *wrecks.values()):
        words.update(_words(fields))
    origins = [(UNITS, unit.name), *[(WEAPONS, name) for name in weapons], *[(FEATURES, name) for name in wrecks]]
    names = [*_MARKERS, *definitions.helpers, *[definitions.origins[kind].get(name, "") for kind, name in origins]]
    paths = [*map(tree.find, names), unit.script_path, unit.model_path, *_lua_includes(game, unit)]
    paths += _named(game, words)
    textures: set[str] = set()
    for model in {path for path in paths if path and path.lower().endswith(MODEL_SUFFIXES)}:
        paths.append(metadata_path(model, tree.files))
        with suppress(CobkitError):
            pieces = read_model(model, tree.files, tree=tree).pieces
            textures.update(name.lower() for piece in pieces for name in piece.textures)
    paths += _textures(game, textures)
    own_name = re.compile(rf"{re.escape(unit.name)}(\d*|_gadget)")
    for folder in _OWN_FOLDERS:
        paths += [path for name, path in tree.below(folder, "").items() if own_name.fullmatch(stem_of(name))]
    return {tree.name_of(path) or path: path for path in paths if path and tree.is_own(path)}


def _words(fields: Table) -> Iterator[str]:
    """Yields every text of a definition, except the names of the units that it builds."""
    for key, value in fields.items():
        if isinstance(value, dict) and key != "buildoptions":
            yield from _words(value)
        elif isinstance(value, str):
            yield text(fields, key).lower().replace("\\", "/")


def _named(game: Game, words: set[str]) -> Iterator[str]:
    for folder in _NAMED_FOLDERS:
        for name, path in game.tree.below(folder, "").items():
            inner = name.partition("/")[2]
            spellings = name, inner, inner.rpartition(".")[0], stem_of(name) if folder == "sounds" else name
            if not words.isdisjoint(spellings):
                yield path


def _textures(game: Game, names: set[str]) -> Iterator[str]:
    """A .3do names textures without a suffix. Spring keeps each in a file, and TA keeps many in one .gaf."""
    for name, path in game.tree.below("unittextures", "").items():
        if not names.isdisjoint((name.partition("/")[2], stem_of(name), stem_of(name).removesuffix("00"))):
            yield path
    for name, path in game.tree.below("textures", "").items():
        with suppress(CobkitError):
            data = game.tree.files.read(path, MODEL_BYTES).lower() if name.endswith(".gaf") else b""
            if stem_of(name) in names or any(encode_text(texture) + b"\0" in data for texture in names):
                yield path


def _lua_includes(game: Game, unit: UnitDefinition) -> list[str]:
    """Returns a Lua unit script with what it includes."""
    found = [unit.script_path] if unit.uses_lua_script and unit.script_path else []
    for path in found:
        for match in _LUA_INCLUDE.finditer(game.tree.files.read(path)):
            included = game.tree.find(f"{SCRIPTS_FOLDER}/{match[1].decode('utf-8', 'replace')}")
            if included and included not in found:
                found.append(included)
    return found
