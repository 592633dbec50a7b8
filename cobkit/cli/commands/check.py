"""This is the `check` command."""

from __future__ import annotations

import argparse
from collections import Counter
from functools import partial

from cobkit.base.diagnostics import INFO, Diagnostic, did_you_mean, refusal
from cobkit.base.rules import CHECK_NOT_RUN, COMPILE_ERROR, RULE_SETS
from cobkit.base.settings import Settings
from cobkit.check.driver import CheckReport, check_game, rules_out_of_reach, stops_the_compiler
from cobkit.check.extent import CheckExtent, reached_by
from cobkit.check.jobs import BUILD, STAGES, TEST, CheckOptions
from cobkit.check.merging import each_cause_once
from cobkit.cli import console, findings, games, options, workers
from cobkit.fs.outputs import check_report, write_report
from cobkit.fs.paths import lies_in
from cobkit.game.unknowns import UNKNOWN_RULE
from cobkit.lint.checker import Selection
from cobkit.project.pairing import folder_of


def configure_check(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `check`."""
    options.add_paths(parser, "a game, or files in it to check what they reach; by default, the game in use")
    options.add_source_settings(parser)
    options.add_base(parser)
    findings.add_options(parser)
    add = parser.add_argument
    add("--format", choices=["text", "json", "sarif"], default="text", help="the form of the report")
    add("--sarif", metavar="FILE", help="also write the findings to this file as SARIF")
    add("--changed", metavar="REF", help="check only what the changes since this git revision reach")
    add("--only", metavar="STAGES", help=f"run only some of these, with commas: {', '.join(STAGES)}")
    add("-v", "--verbose", action="store_true", help="print every warning and hint")


def run_check(arguments: argparse.Namespace) -> int:
    """Runs `check`, and returns its exit status."""
    stages = _stages(arguments.only)
    if arguments.sarif:
        from cobkit.lint.sarif import SARIF_MARK

        check_report(arguments.sarif, SARIF_MARK)
    settings = options.settings_of(arguments)._replace(strict=False)
    status = 0
    shown: list[Diagnostic] = []
    for home, paths in _by_game(arguments.paths).items():
        triage = findings.Triage(arguments, [home or "."])
        triage.require_findable(rules_out_of_reach(stages), "--only leaves out its stage")
        in_full = RULE_SETS["all"] if arguments.verbose else triage.asked_for
        selection = Selection(triage.rules, triage.rules - in_full, with_fixes=False)
        is_whole = arguments.changed is None and _name_all(paths, home)
        extent = None if is_whole else partial(_extent, home, paths, arguments.changed, settings)
        chosen = CheckOptions(home, stages, settings, selection)
        report = check_game(chosen, extent, workers.workspace(), games.runner(arguments), games.beside(arguments))
        if stages == (TEST,) and report.is_whole and not report.scenarios:
            raise refusal(home or ".", "there is no scenario file here, so --only test checks nothing", CHECK_NOT_RUN)
        if arguments.write_baseline:
            status |= _write_baseline(triage, report)
            continue
        found = each_cause_once(report.findings)
        new = triage.new(found)
        status |= triage.status(new)
        shown += [finding for finding in new if finding.severity != INFO or finding.rule in in_full]
        if arguments.format == "text":
            findings.show(new, in_full, all_warnings=arguments.strict)
            console.out_lines(games.left_out_lines(report.left_out, arguments.verbose))
            console.out_lines(_accepted_lines(found, new, report))
            console.out_lines([f"{_checked(report)}: {findings.summary(new, in_full, len(found) - len(new))}"])
    if arguments.format != "text" and not arguments.write_baseline:
        findings.print_data(shown, as_sarif=arguments.format == "sarif")
    if arguments.sarif and not arguments.write_baseline:
        _write_sarif(arguments.sarif, shown)
    return status


def _write_sarif(path: str, shown: list[Diagnostic]) -> None:
    import json

    from cobkit.lint.sarif import SARIF_MARK, sarif_log

    write_report(path, json.dumps(sarif_log(shown), indent=2).encode(), SARIF_MARK)


def _stages(listed: str | None) -> tuple[str, ...]:
    stages = list(STAGES) if listed is None else [name.strip() for name in listed.split(",")]
    for name in stages:
        if name not in STAGES:
            raise console.WrongCall(f"there is no stage '{name}'{did_you_mean(name, STAGES)}")
    return tuple([stage for stage in STAGES if stage in stages])


def _by_game(named: list[str]) -> dict[str, list[str]]:
    """Returns the paths by the root of their game. Without any, the game around the working folder is meant."""
    workspace = workers.workspace()
    if not named:
        home = workspace.home(folder_of(games.default_game(), workspace))
        return {home: [home or "."]}
    by_home: dict[str, list[str]] = {}
    for path in options.expand(named):
        by_home.setdefault(workspace.home(folder_of(path, workspace)), []).append(path)
    return by_home


def _name_all(paths: list[str], home: str) -> bool:
    return any(lies_in(home or ".", path) for path in paths)


def _extent(home: str, paths: list[str], revision: str | None, settings: Settings) -> CheckExtent:
    workspace = workers.workspace()
    if revision is not None:
        from cobkit.check.git import changed_since

        is_whole = _name_all(paths, home)
        changed = [file for file in changed_since(revision, home) if is_whole or any(lies_in(file, p) for p in paths)]
        return reached_by(changed, home, settings, workspace)
    files = [file for p in paths for file in (workspace.files.walk(p, "") if workspace.files.is_folder(p) else [p])]
    return reached_by(files, home, settings, workspace)


def _write_baseline(triage: findings.Triage, report: CheckReport) -> int:
    status = triage.write_baseline(report.findings, only_adds=not report.is_whole)
    if failures := report.findings.get(TEST):
        console.report(failures)
        console.say("No baseline accepts a scenario that fails")
    return 1 if failures else status


def _accepted_lines(found: list[Diagnostic], new: list[Diagnostic], report: CheckReport) -> list[str]:
    """What is accepted here hides other faults, so it is never passed over in silence."""
    accepted = Counter(d for d in found if d.severity != INFO) - Counter(d for d in new if d.severity != INFO)
    broken = set(filter(stops_the_compiler, report.findings.get(BUILD, ())))
    counts = {
        "binaries that are held": report.held,
        "files that do not compile": len({d.span.path for d in accepted if d.rule == COMPILE_ERROR or d in broken}),
        "definitions or models that cannot be read": len({d.span.path for d in accepted if d.rule == UNKNOWN_RULE}),
    }
    parts = [f"{what}: {count}" for what, count in counts.items() if count]
    return [f"Accepted, and not fully checked: {'; '.join(parts)}"] if parts else []


def _checked(report: CheckReport) -> str:
    counts = {"script": report.scripts, "simulated unit": report.units, "scenario": report.scenarios}
    return ", ".join(console.count(count, noun) for noun, count in counts.items())
