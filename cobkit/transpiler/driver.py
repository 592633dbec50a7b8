"""This module converts scripts in three stages: each is translated, all share out the headers, and each is proved."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from glob import glob
from typing import Literal, NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Note, Span
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text, encode_text
from cobkit.fs.paths import stem_of
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.game.catalog import game_around
from cobkit.lua.callins import extracts
from cobkit.lua.converted import RUNTIME_NAME, RUNTIME_NAMES
from cobkit.lua.script import load_lua
from cobkit.lua.source_map import compiled
from cobkit.transpiler.cautions import cautions_for
from cobkit.transpiler.proof import BehaviourDifference, first_difference
from cobkit.transpiler.runtime import INCLUDE_FOLDER, runtime_text
from cobkit.transpiler.scenarios import first_broken_scenario
from cobkit.transpiler.scope import LuaStyle
from cobkit.transpiler.sources import load_original, translate_script
from cobkit.transpiler.translation import LuaTranslation
from cobkit.workspace import Workspace

LuaStatus = Literal["same", "differs", "error"]

_INCLUDES = re.compile(rf'^include "{INCLUDE_FOLDER}/([^"/]+)\.lua"'.encode(), re.MULTILINE)


class LuaConversion(NamedTuple):
    """This says how the conversion of one script stands."""

    script: str
    lua: LuaTranslation | None = None
    source: str = ""
    """The Lua was made from this source. It is empty if it was made from the binary."""
    units: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """These name what the simulator cannot prove."""
    output: str = ""
    files: dict[str, bytes] | None = None
    """These are the script and then its includes, by their paths in the output folder."""
    lua_lines: dict[tuple[str, int], tuple[str, int]] | None = None
    """By a file and a line of the source, these are one of the `files` and the line that was made of it."""
    backups: tuple[str, ...] = ()
    """These keep the files that it has replaced."""
    problem: Diagnostic | None = None
    status: LuaStatus = "error"

    def failed(self, error: CobkitError) -> LuaConversion:
        """Returns the conversion as one that has no result."""
        problem = next((found for found in error.diagnostics if found.severity == ERROR), error.diagnostics[0])
        return self._replace(status="error", problem=problem, output="", files=None, lua=None, lua_lines=None)

    def record(self) -> dict[str, object]:
        """Returns the result as JSON output gives it."""
        reason = None
        if self.problem:
            places = [span for span in (self.problem.span, *[note.span for note in self.problem.notes]) if span.path]
            lines = " and ".join(f"{span.path}:{span.line}" if span.line else span.path for span in places)
            reason = f"{self.problem.message} ({lines})"
        record = {"script": self.script, "output": self.output or None, "status": self.status, "reason": reason}
        about = {"source": self.source or None, "units": self.units, "cautions": self.cautions}
        return record | about | {"backups": self.backups}


def translate_file(settings: Settings, workspace: Workspace, path: str, is_strict: bool = False) -> LuaConversion:
    """Translates a source or a binary. Nothing is written."""
    try:
        script = load_original(path, settings, workspace).script
        game = game_around(path, workspace)
        units = game.units_of(path) if game else []
        style = LuaStyle(not units or any(map(extracts, units)), is_strict)
        lua, source = translate_script(script, workspace, style)
        for text in (lua.text([]), *lua.headers.values()):
            compiled(encode_text(text), path)
    except CobkitError as error:
        return LuaConversion(path).failed(error)
    return LuaConversion(path, lua, source, tuple(unit.name for unit in units), cautions_for(script))


def name_files(conversions: list[LuaConversion], folder: str, workspace: Workspace) -> list[LuaConversion]:
    """Gives each script and header its file. Units whose Lua of a header is the same share one include.

    An include that other scripts in the folder need keeps its text, and a header that differs gets another name.
    """
    taken = set(RUNTIME_NAMES)
    # Of several scripts with one name, one that a unit runs keeps it.
    order = sorted(conversions, key=lambda conversion: not conversion.units)
    names = {each.script: _free_name(stem_of(each.script), _folder_name(each.script), taken) for each in order}
    versions = [(each, (stem_of(path), text)) for each in order if each.lua for path, text in each.lua.headers.items()]
    first_users = {version: names[each.script] for each, version in reversed(versions)}
    counts = Counter(version for _, version in versions)
    needed = _needed_includes(folder, set(names.values()), workspace)
    taken |= needed.keys()
    by_text = {data: stem for stem, data in needed.items()}
    headers = {
        version: by_text.get(encode_text(version[1])) or _free_name(version[0], first_users[version], taken)
        for version, _ in counts.most_common()
    }
    named = []
    for conversion in conversions:
        if conversion.lua:
            includes = {headers[stem_of(path), text]: text for path, text in conversion.lua.headers.items()}
            name = names[conversion.script] + ".lua"
            texts = {name: conversion.lua.text(list(includes))}
            for stem, text in {RUNTIME_NAME: runtime_text(), **includes}.items():
                texts[_include_path(stem)] = text
            files = {path: encode_text(text) for path, text in texts.items()}
            homes = {path: _include_path(stem) for path, stem in zip(conversion.lua.headers, includes)}
            lua_lines = {
                (path, line): (homes.get(path, name), lua_line)
                for path, lines in conversion.lua.lines.items()
                for line, lua_line in lines.items()
            }
            output = os.path.join(folder, name)
            conversion = conversion._replace(lua=None, files=files, lua_lines=lua_lines, output=output)
        named.append(conversion)
    return named


def _needed_includes(folder: str, replaced: set[str], workspace: Workspace) -> dict[str, bytes]:
    """Returns the includes of the scripts that stay in a folder, by their names."""
    needed: dict[str, bytes] = {}
    for name in sorted(glob("*.lua", root_dir=folder)) if folder else ():
        with suppress(CobkitError):
            code = b"" if stem_of(name) in replaced else workspace.files.read(os.path.join(folder, name))
            for stem in {found.decode("latin-1") for found in _INCLUDES.findall(code)} - needed.keys():
                needed[stem] = workspace.files.read(os.path.join(folder, _include_path(stem)))
    return needed


def _include_path(stem: str) -> str:
    return f"{INCLUDE_FOLDER}/{stem}.lua"


def _folder_name(path: str) -> str:
    return os.path.basename(os.path.dirname(os.path.abspath(path))).lower()


def _free_name(stem: str, distinction: str, taken: set[str]) -> str:
    """The framework finds a script by its name alone, in any folder, so no two files may share one."""
    name, number = stem, 1
    while name in taken:
        name, number = f"{stem}_{distinction}{number if number > 1 else ''}", number + 1
    taken.add(name)
    return name


def prove_conversion(settings: Settings, workspace: Workspace, conversion: LuaConversion) -> LuaConversion:
    """Lets a script and its Lua live the same life, and returns the conversion with its status."""
    if conversion.files is None:
        return conversion
    files = {f"{SCRIPTS_FOLDER}/{name}": data for name, data in conversion.files.items()}
    files[os.path.basename(conversion.output)] = next(iter(conversion.files.values()))
    try:
        script, unit = load_original(conversion.script, settings, workspace, wants_source=False)
        lua = load_lua(conversion.output, script.engine, workspace, files)
        lua.is_traced = False
        difference = first_difference(script, lua, unit.definition, unit.model)
        if difference and conversion.source and not script.compiled:
            script = load_original(conversion.script, settings, workspace).script
            difference = first_difference(script, lua, unit.definition, unit.model)
        lua.is_traced = True
        broken = None if difference else first_broken_scenario(conversion.script, lua, settings, workspace)
    except CobkitError as error:
        return conversion.failed(error)
    if difference is None:
        return conversion._replace(status="differs" if broken else "same", problem=broken)
    note = Note(_lua_line(conversion, difference), "this is the line of the Lua")
    problem = Diagnostic(ERROR, "", difference.message, difference.line, (note,))
    return conversion._replace(status="differs", problem=problem)


def _lua_line(conversion: LuaConversion, difference: BehaviourDifference) -> Span:
    """The simulator sees most commands in the include, so the line that was made of the source's tells more."""
    files, seen = conversion.files or {}, difference.lua_line
    home = next((name for name in files if seen.path.replace(os.sep, "/").endswith(name)), next(iter(files)))
    name, line = (conversion.lua_lines or {}).get(difference.line[:2], (home, seen.line))
    text = decode_text(files[name], name).split("\n")[line - 1] if line else ""
    path = os.path.join(os.path.dirname(conversion.output), name)
    return Span(path, line, len(text) - len(text.lstrip()) + 1 if line else 0, len(text.strip()), text)
