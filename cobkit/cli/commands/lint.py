"""The `lint` command."""

from __future__ import annotations

import argparse
import os
import textwrap
from collections import Counter
from collections.abc import Collection

from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic, did_you_mean
from cobkit.cli import console, games, options, workers
from cobkit.cli.console import STDIN, WrongCall
from cobkit.fs.paths import check_within
from cobkit.fs.writing import write_atomically
from cobkit.generated.profiles import ENGINES
from cobkit.generated.rules import RULES
from cobkit.lint import baseline
from cobkit.lint.checker import Selection
from cobkit.lint.driver import ORDER, in_order, lint_file, lint_paths

_SETS = {
    **{name: [r.name for r in RULES.values() if name in r.sets] for rule in RULES.values() for name in rule.sets},
    **{severity: [r.name for r in RULES.values() if r.severity == severity] for severity in (ERROR, WARNING, INFO)},
    "all": list(RULES),
}


def configure_lint(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser, ".bos, .cob or .coba files, folders, archives or a game; by default, the working folder")
    options.add_source_settings(parser)
    options.add_format(parser)
    add = parser.add_argument
    add("--stream", action="store_true", help="read one script from standard input")
    add("-q", "--quiet", action="store_true", help="print only the totals of each rule")
    add("-v", "--verbose", action="store_true", help="also print style hints, and the files without findings")
    add("--strict", action="store_true", help="fail on warnings too")
    add("--select", action="append", metavar="RULES", help=f"run only these rules or sets: {', '.join(_SETS)}")
    add("--ignore", action="append", metavar="RULES", help="leave these out")
    add("--ci", action="store_true", help="write SARIF to standard output")
    add("--baseline", metavar="FILE", help=f"report only what is not in this file; by default, {baseline.FILE_NAME}")
    add("--write-baseline", action="store_true", help="accept all present findings")
    add("--no-baseline", action="store_true", help="report accepted findings too")
    add("--fix", action="store_true", help="make the edits that are safe")
    add("--diff", action="store_true", help="show those edits, and make none")
    add("--explain", metavar="RULE", help="describe a rule, with examples")


def run_lint(arguments: argparse.Namespace) -> int:
    if arguments.explain:
        console.out(_explanation(_rules([arguments.explain], allows_sets=False)[0]))
        return 0
    options.check_output(arguments.baseline if arguments.write_baseline else None)
    rules = frozenset(_rules(arguments.select or ["all"])).difference(_rules(arguments.ignore or []))
    selection = Selection(rules, rules - _hints_shown(arguments))
    settings = options.settings_of(arguments)._replace(strict=False)
    workspace = workers.workspace()
    paths = options.expand(arguments.paths) or [options.default_path()]
    if arguments.stream or arguments.paths == ["-"]:
        if arguments.fix or arguments.diff or arguments.paths not in ([], ["-"]):
            raise WrongCall("--stream reads standard input, so it takes no path, --fix or --diff")
        findings, judged = in_order(lint_file(STDIN, settings, workspace, selection, console.read_stdin())), [STDIN]
    else:
        findings, judged = lint_paths(paths, settings, workspace, selection, games.runner(arguments))
    if arguments.fix or arguments.diff:
        from cobkit.cli.commands.lint_fixes import fix_files

        has_failed = fix_files(findings, settings, selection, is_preview=arguments.diff)
        if arguments.diff or has_failed:
            return int(has_failed)
        workers.workspace.cache_clear()
        findings, judged = lint_paths(paths, settings, workers.workspace(), selection, games.runner(arguments))

    accepted = _baseline_path(arguments.baseline, paths[0])
    if not arguments.baseline and (arguments.write_baseline or not arguments.no_baseline):
        check_within(accepted, os.path.dirname(accepted))
    if arguments.write_baseline:
        write_atomically(accepted, baseline.baseline_text(findings, accepted))
        console.say(f"Accepted {console.count(len(findings), 'finding')} in {accepted}")
        return 0
    total = len(findings)
    if not arguments.no_baseline and (arguments.baseline or os.path.isfile(accepted)):
        findings = baseline.new_findings(findings, accepted, workspace.files)
    _show(findings, judged, total - len(findings), arguments)
    return int(any(f.severity == ERROR or (arguments.strict and f.severity == WARNING) for f in findings))


def _rules(lists: list[str], allows_sets: bool = True) -> list[str]:
    known = {**{name: [name] for name in RULES}, **(_SETS if allows_sets else {})}
    names = [name.strip().removeprefix("cob.") for text in lists for name in text.split(",") if name.strip()] or [
        ""
    ] * bool(lists)
    for name in names:
        if name not in known:
            raise WrongCall(f"there is no rule '{name}'{did_you_mean(name, known)}")
    return [rule for name in names for rule in known[name]]


def _baseline_path(named: str | None, first: str) -> str:
    """At the root of the game, so that it is found from anywhere; for loose files, in the working folder."""
    workspace = workers.workspace()
    home = workspace.home(first if workspace.files.is_folder(first) else os.path.dirname(first))
    return named or os.path.normpath(os.path.join(home if os.path.isdir(home or ".") else "", baseline.FILE_NAME))


def _explanation(name: str) -> str:
    rule = RULES[name]
    engines = ", ".join(ENGINES[engine].title for engine in rule.engines) or "all engines"
    parts = [f"{name} ({rule.severity}; {engines})", rule.summary, textwrap.fill(rule.why, 100)]
    parts += [f"--fix: {rule.fix}"] * bool(rule.fix)
    examples = [
        *((f"Given {path}:", text) for path, text in rule.given),
        ("Faulty:", rule.faulty),
        ("Corrected:", rule.corrected),
    ]
    parts += [f"{title}\n{textwrap.indent(text.rstrip(), '    ')}" for title, text in examples]
    return "\n\n".join(parts) + "\n"


def _hints_shown(arguments: argparse.Namespace) -> frozenset[str]:
    """The rules whose style hints are printed."""
    asked_for = frozenset(name.strip() for text in arguments.select or () for name in text.split(","))
    shows_all = arguments.ci or arguments.format == "json" or arguments.verbose or INFO in asked_for
    return frozenset(RULES) if shows_all else asked_for


def _show(findings: list[Diagnostic], judged: Collection[str], accepted: int, arguments: argparse.Namespace) -> None:
    if arguments.ci:
        from cobkit.lint.sarif import sarif_log

        console.out_json(sarif_log(findings))
        return
    if arguments.format == "json":
        console.out_json([{**finding.record(), "script": finding.script or None} for finding in findings])
        return
    hinted = _hints_shown(arguments)
    shown = [finding for finding in findings if finding.severity != INFO or finding.rule in hinted]
    if arguments.quiet:
        tally = Counter((finding.severity, finding.rule) for finding in findings)
        for (severity, rule), count in sorted(tally.items(), key=lambda item: (ORDER[item[0][0]], item[0])):
            console.say(f"{count:6}  {severity:8}{rule}")
    else:
        console.report(shown)
        flagged = {os.path.splitext(finding.span.path)[0].lower() for finding in findings}
        for path in judged if arguments.verbose else ():
            if os.path.splitext(path)[0].lower() not in flagged:
                console.say(f"{path}: no findings")
    counts = Counter(finding.severity for finding in findings)
    totals = [console.count(counts[ERROR], "error"), console.count(counts[WARNING], "warning")]
    totals += [console.count(counts[INFO], "style hint") + " (-v shows them)" * (len(shown) < len(findings))]
    totals += [f"{accepted} in the baseline"] * bool(accepted)
    console.say(f"{console.count(len(judged), 'script')}: {', '.join(totals)}")
