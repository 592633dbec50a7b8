"""This module finds scenario files, checks their form, and loads the unit that each one names."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import islice

from cobkit.base.diagnostics import (
    ERROR,
    INFO,
    WARNING,
    CobkitError,
    Diagnostic,
    Span,
    did_you_mean,
    raise_errors,
    refusal,
)
from cobkit.base.light_typing import TYPE_CHECKING, Any
from cobkit.base.limits import ERRORS
from cobkit.base.settings import Settings
from cobkit.base.text import decode_text
from cobkit.fs.paths import is_within, parent_of, with_suffix
from cobkit.generated.profiles import ENGINES
from cobkit.sim.unused_options import unused_options
from cobkit.workspace import Workspace

# `check` looks for scenario files in every game, and most have none. So the slow imports are in the functions.
if TYPE_CHECKING:
    from cobkit.base.yaml_loader import YamlFile
    from cobkit.sim.load import LoadedUnit

VERSION = 1
SUFFIXES = (".yaml", ".yml")
FILE_BYTES = 1 << 20

_NAMED_OTHERS = 3
_OWN_KEY = re.compile(r"""(^|[\r{,])[ \t]*["']?(scenarios?|script)["']?[ \t]*:""", re.MULTILINE | re.IGNORECASE)
_FOREIGN_START = re.compile(
    r"""(^|\r)[ \t]*(- |\[|\{?["']?(?!(version|unit|engine|seed)\b)\w[^:\r\n]*:)""", re.MULTILINE | re.IGNORECASE
)


def find_scenario_files(paths: Iterable[str], workspace: Workspace) -> tuple[list[str], list[Diagnostic]]:
    """Returns the files that paths name or hold, with remarks on other YAML files and on folders that have none."""
    found: list[str] = []
    remarks = []
    for path in paths:
        if not workspace.files.is_folder(path):
            found.append(path)
            continue
        kinds = {file: _is_scenario_file(file, workspace) for file in workspace.files.walk(path, *SUFFIXES)}
        found += [file for file, is_ours in kinds.items() if is_ours]
        if others := [file for file, is_ours in kinds.items() if not is_ours]:
            names = ", ".join(others[:_NAMED_OTHERS])
            more = f" and {len(others) - _NAMED_OTHERS} more" if len(others) > _NAMED_OTHERS else ""
            message = f"not run, since there is no 'script' or 'scenarios' key in: {names}{more}"
            remarks.append(Diagnostic(INFO, "", message, Span(path)))
        if not any(kinds.values()):
            remarks.append(Diagnostic(ERROR, "", "there is no scenario file here", Span(path)))
    return list(dict.fromkeys(found)), remarks


@cache
def schema() -> Any:
    """Returns the JSON Schema of a scenario file."""
    from importlib.resources import files

    return json.loads(files("cobkit.sim.scenario").joinpath("scenario.schema.json").read_bytes())


def read_scenarios(path: str, workspace: Workspace) -> YamlFile:
    """Reads a scenario file. It raises CobkitError unless the file fits the schema."""
    from cobkit.base.yaml_loader import FractionLoader, YamlFile

    data = workspace.files.read(path, FILE_BYTES)
    if not path.lower().endswith(SUFFIXES) and not _has_own_key(data, path):
        advice = f"'cobkit check {path}' checks the units that use it, and runs their scenarios"
        raise refusal(path, f"this is not a scenario file (.yaml); {advice}")
    document = YamlFile(decode_text(data, path), path, FractionLoader)
    version = document.data.get("version") if isinstance(document.data, dict) else None
    if type(version) is int and version > VERSION:
        message = f"this is version {version} of the format, and needs a newer cobkit; this one reads {VERSION}"
        raise CobkitError(document.error(["version"], message))
    raise_errors(sorted(islice(document.mistakes(schema()), ERRORS + 1), key=lambda mistake: mistake.span.line))
    return document


def load_tested_unit(document: YamlFile, settings: Settings, workspace: Workspace) -> LoadedUnit:
    """Loads the unit that a scenario file names. Its notes say what may make the results misleading."""
    from cobkit.lua.script import LuaScript
    from cobkit.sim.load import load_unit, stale_notes, with_source

    engine = document.data.get("engine", settings.engine)
    if engine is not None and engine not in ENGINES:
        message = f"there is no engine '{engine}'{did_you_mean(engine, ENGINES)}"
        raise CobkitError(document.error(["engine"], message))
    notes = []
    if settings.engine not in (None, engine):
        message = f"this file is run as '{engine}', and not as '{settings.engine}' which was asked for"
        notes.append(Diagnostic(WARNING, "", message, document.span(["engine"])))
    settings = settings._replace(engine=engine)
    unit = load_unit(script_path(document, settings, workspace), settings, workspace, document.data.get("unit"))
    notes += unused_options(settings, [unit.script.path])
    unit = with_source(unit, settings, workspace)
    if isinstance(unit.script, LuaScript):
        unit.script.linear_scale = _scale_before_conversion(unit.script.path, settings, workspace)
    return unit._replace(notes=(*notes, *unit.notes, *stale_notes(unit, settings, workspace)))


def _scale_before_conversion(path: str, settings: Settings, workspace: Workspace) -> float | None:
    """Returns what `[1]` is in the source of the same name as a Lua script, if there is one."""
    from cobkit.sim.load import load_unit, source_of

    source = source_of(with_suffix(path, ".cob"), workspace)
    with suppress(CobkitError):
        compiled = load_unit(source, settings, workspace).script.compiled if source else None
        return compiled.scales.linear if compiled else None
    return None


def _has_own_key(data: bytes, path: str) -> bool:
    with suppress(CobkitError):
        return bool(_OWN_KEY.search(decode_text(data, path)))
    return False


def _is_scenario_file(path: str, workspace: Workspace) -> bool:
    """A file counts unless it is plainly other YAML, so that an emptied or damaged one is reported."""
    try:
        text = decode_text(workspace.files.read(path), path)
    except CobkitError:
        return True
    return bool(_OWN_KEY.search(text)) or not _FOREIGN_START.search(text)


def script_path(document: YamlFile, settings: Settings, workspace: Workspace) -> str:
    """Returns the path of the script that a scenario file tests, or raises CobkitError."""
    name, folder = document.data["script"], os.path.dirname(document.path)
    path = workspace.files.find(folder, name)
    if not path or not workspace.files.is_file(path):
        raise CobkitError(document.error(["script"], f"cannot find '{name}' from {folder or '.'}"))
    surroundings = workspace.surroundings(folder)
    roots = [surroundings.root, *settings.include_dirs]
    above = parent_of(surroundings.root)
    # A game with no marker file may keep its scenarios two folders down, as in tests/units.
    if not surroundings.engine and workspace.files.find(above, "scripts"):
        roots.append(above)
    if not any(is_within(path, root) for root in roots):
        message = f"'{name}' lies outside the game; to allow it, name its folder with -I"
        raise CobkitError(document.error(["script"], message))
    return path
