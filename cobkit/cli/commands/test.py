"""This module is the `test` command."""

from __future__ import annotations

import argparse
from functools import partial

from cobkit.base.diagnostics import ERROR
from cobkit.base.settings import Settings
from cobkit.cli import console, options, workers
from cobkit.fs.outputs import check_report, write_report
from cobkit.sim.scenario.files import find_scenario_files
from cobkit.sim.scenario.junit import JUNIT_MARK, junit_of
from cobkit.sim.scenario.runner import ScenarioResult, run_file


def configure_test(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `test`."""
    options.add_paths(parser, "scenario files, or folders to search for them; by default, the game in use")
    options.add_source_settings(parser)
    options.add_base(parser)
    options.add_format(parser)
    parser.add_argument("-k", "--only", default="", metavar="TEXT", help="run the scenarios whose name contains this")
    parser.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")


def run_test(arguments: argparse.Namespace) -> int:
    """Runs `test`, and returns its exit status."""
    if arguments.junit:
        check_report(arguments.junit, JUNIT_MARK)
    roots = options.expand(arguments.paths) or [options.default_path()]
    paths, remarks = find_scenario_files(roots, workers.workspace())
    job = partial(workers.collecting, _run, options.settings_of(arguments), arguments.only)
    files = dict(zip(paths, workers.run_all(job, paths, arguments.jobs)))
    results = [result for found in files.values() for result in found]
    if paths and not results:
        raise console.WrongCall(f"no scenario has '{arguments.only}' in its name")
    if arguments.junit:
        write_report(arguments.junit, junit_of(files), JUNIT_MARK)
    remarks += dict.fromkeys(remark for result in results for remark in result.remarks)
    if arguments.format == "json":
        console.report(remarks)
        console.out_json([result.record() for result in results])
    else:
        console.out_diagnostics(remarks)
        _print(results)
    return int(any(remark.severity == ERROR for remark in remarks) or any(result.problems for result in results))


def _run(settings: Settings, only: str, path: str) -> list[ScenarioResult]:
    return run_file(path, settings, workers.workspace(), only)


def _print(results: list[ScenarioResult]) -> None:
    for result in results:
        status = result.status.upper() if result.problems else result.status
        console.out_lines([f"{status:6} {result.span.path}: {result.name}"])
        console.out_diagnostics(result.problems)
    failed = sum(bool(result.problems) for result in results)
    console.out(f"{console.count(len(results), 'scenario')}: {len(results) - failed} passed, {failed} failed\n")
