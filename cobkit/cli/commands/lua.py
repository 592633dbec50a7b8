"""This module is the `lua` command."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from functools import partial

from cobkit.base.diagnostics import CobkitError, Diagnostic
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.transpiler.driver import LuaConversion, name_files, prove_conversion, translate_file
from cobkit.transpiler.install import find_scripts, needs_of, write_conversion


def configure_lua(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `lua`."""
    options.add_paths(parser, "sources, binaries, folders or games; by default, the game in use")
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder that gets the Lua scripts")
    parser.add_argument("-f", "--force", action="store_true", help="replace files that differ, and keep backups")
    options.add_source_settings(parser)
    options.add_base(parser)
    options.add_format(parser)


def run_lua(arguments: argparse.Namespace) -> int:
    """Runs `lua`, and returns its exit status."""
    folder, workspace, settings = arguments.output, workers.workspace(), options.settings_of(arguments)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise console.WrongCall(f"-o takes a folder, and {folder} is a file")
    paths, problems = find_scripts(options.expand(arguments.paths) or [options.default_path()], workspace)
    proved = _convert(paths, folder, settings, arguments.jobs)
    conversions = [_write(conversion, folder, arguments.force) for conversion in proved]
    needs = needs_of(conversions, folder, workspace)
    if arguments.format == "json":
        console.report(problems)
        console.out_json([conversion.record() for conversion in conversions])
        for line in needs:
            console.say(line)
    else:
        _print(conversions, problems, needs)
    return int(bool(problems) or any(conversion.status != "same" for conversion in conversions))


def _convert(paths: list[str], folder: str, settings: Settings, jobs: int | None) -> list[LuaConversion]:
    """A script that differs gets a second try with strict arithmetic, which it keeps only if it is then the same."""

    def translated(scripts: list[str], is_strict: bool) -> dict[str, LuaConversion]:
        work = partial(workers.collecting, partial(_translate, is_strict=is_strict), settings)
        return dict(zip(scripts, workers.run_all(work, scripts, jobs)))

    def named(translations: dict[str, LuaConversion]) -> list[LuaConversion]:
        return name_files(list(translations.values()), folder, workers.workspace())

    def proved(conversions: list[LuaConversion]) -> dict[str, LuaConversion]:
        results = workers.run_all(partial(workers.collecting, _prove, settings), conversions, jobs)
        return {result.script: result for result in results}

    plain = translated(paths, False)
    results = proved(named(plain))
    strict = translated([path for path in paths if results[path].status == "differs"], True)
    retried = proved([each for each in named(plain | strict) if each.script in strict]) if strict else {}
    better = {path: strict[path] for path, result in retried.items() if result.status == "same"}
    if not better:
        return list(results.values())
    # The new texts of headers may change which include has which name.
    results |= {path: retried[path] for path in better}
    return [
        result if result.status == "error" else each._replace(status=result.status, problem=result.problem)
        for each, result in zip(named(plain | better), results.values())
    ]


def _translate(settings: Settings, path: str, is_strict: bool) -> LuaConversion:
    return translate_file(settings, workers.workspace(), path, is_strict)


def _prove(settings: Settings, conversion: LuaConversion) -> LuaConversion:
    return prove_conversion(settings, workers.workspace(), conversion)


def _write(conversion: LuaConversion, folder: str, may_replace: bool) -> LuaConversion:
    try:
        backups = write_conversion(conversion, folder, may_replace, workers.workspace())
    except CobkitError as error:
        return conversion.failed(error)
    return conversion._replace(backups=tuple(backups))


def _print(conversions: list[LuaConversion], problems: list[Diagnostic], needs: list[str]) -> None:
    console.out_diagnostics(problems)
    for conversion in conversions:
        origin = "" if conversion.source else " (from the binary)"
        output = f" -> {conversion.output}{origin}" if conversion.output else ""
        console.out_lines([f"{conversion.status:8}{conversion.script}{output}"])
        console.out_lines([f"{'':8}note: {caution}" for caution in conversion.cautions if conversion.output])
        console.out_lines([f"{'':8}the old file is kept as {backup}" for backup in conversion.backups])
        console.out_diagnostics([conversion.problem] if conversion.problem else [])
    counts = Counter(conversion.status for conversion in conversions)
    summary = f"{counts['same']} same, {counts['differs']} differ, {counts['error']} not converted"
    console.out_lines([f"{console.count(len(conversions), 'script')}: {summary}", *needs])
