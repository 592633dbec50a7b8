"""The `test` command."""

from __future__ import annotations

import argparse
from functools import partial

from cobkit.base.diagnostics import ERROR, Diagnostic, Span
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.cli.commands.simulate import finding_record
from cobkit.fs.files import write_atomically
from cobkit.sim.scenario.junit import junit_of
from cobkit.sim.scenario.runner import SUFFIXES, Result, is_scenario_file, run_file


def configure_test(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, "scenario files, or folders to search for them; by default, the game in use")
    options.add_source_settings(parser)
    options.add_format(parser)
    parser.add_argument("-k", "--only", default="", metavar="TEXT", help="run the scenarios whose name contains this")
    parser.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")


def run_test(arguments: argparse.Namespace) -> int:
    options.check_output(arguments.junit)
    paths, mistakes = _find(arguments.paths)
    job = partial(workers.collecting, _run, options.settings_of(arguments), arguments.only)
    files = dict(zip(paths, workers.run_all(job, paths, arguments.jobs)))
    results = [result for found in files.values() for result in found]
    if paths and not results:
        raise console.WrongCall(f"no scenario has '{arguments.only}' in its name")
    console.report(mistakes)
    if arguments.junit:
        write_atomically(arguments.junit, junit_of(files))
    if arguments.format == "json":
        console.out_json(list(map(_record, results)))
    else:
        _print(results)
    return int(bool(mistakes) or any(result.problems for result in results))


def _find(paths: list[str]) -> tuple[list[str], list[Diagnostic]]:
    workspace = workers.workspace()
    found: list[str] = []
    mistakes = []
    for path in options.expand(paths) or [options.default_path()]:
        inside = [path]
        if workspace.files.is_folder(path):
            inside = [file for file in workspace.files.walk(path, *SUFFIXES) if is_scenario_file(file, workspace)]
        if not inside:
            mistakes.append(Diagnostic(ERROR, "", "there is no scenario file here", Span(path)))
        found += inside
    return list(dict.fromkeys(found)), mistakes


def _run(settings: Settings, only: str, path: str) -> list[Result]:
    return run_file(path, settings, workers.workspace(), only)


def _record(result: Result) -> dict[str, object]:
    place = {"path": result.span.path, "line": result.span.line}
    return {
        **place,
        "name": result.name,
        "status": result.status,
        "findings": list(map(finding_record, result.problems)),
    }


def _print(results: list[Result]) -> None:
    for result in results:
        status = result.status.upper() if result.problems else result.status
        console.out_lines([f"{status:6} {result.span.path}: {result.name}"])
        console.report(result.problems)
    failed = sum(bool(result.problems) for result in results)
    console.out(f"{console.count(len(results), 'scenario')}: {len(results) - failed} passed, {failed} failed\n")
