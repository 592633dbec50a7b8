"""This is the `lint` command."""

from __future__ import annotations

import argparse
import os

from cobkit.base.diagnostics import INFO, Diagnostic
from cobkit.base.rules import RULE_SETS, explanation
from cobkit.cli import console, findings, games, options, workers
from cobkit.cli.console import STDIN, WrongCall
from cobkit.generated.rules import RULES
from cobkit.lint.baseline import LINT
from cobkit.lint.checker import Selection
from cobkit.lint.driver import lint_file, lint_paths, lua_scripts_in
from cobkit.lint.findable import BEYOND_LINT
from cobkit.lint.ordering import in_order


def configure_lint(parser: argparse.ArgumentParser) -> None:
    """Adds the options of `lint`."""
    options.add_paths(parser, ".bos, .cob or .coba files, folders, archives or a game; by default, the working folder")
    options.add_source_settings(parser)
    options.add_format(parser)
    options.add_base(parser)
    findings.add_options(parser)
    add = parser.add_argument
    add("--stream", action="store_true", help="read one script from standard input")
    add("-q", "--quiet", action="store_true", help="print only the totals of each rule")
    add("-v", "--verbose", action="store_true", help="print every warning and hint, and the files without findings")
    add("--ci", action="store_true", help="write SARIF to standard output")
    add("--fix", action="store_true", help="make the edits that keep what a script does")
    add("--diff", action="store_true", help="show those edits, and make none")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff, also those that change what a script does")
    add("--explain", metavar="RULE", help="describe a rule, with examples")


def run_lint(arguments: argparse.Namespace) -> int:
    """Runs `lint`, and returns its exit status."""
    if arguments.explain:
        return _explain(arguments.explain)
    reads_stdin = arguments.stream or arguments.paths == ["-"]
    edits = arguments.fix or arguments.diff
    if reads_stdin and (edits or arguments.paths not in ([], ["-"])):
        raise WrongCall("--stream reads standard input, so it takes no path, --fix or --diff")
    if arguments.unsafe_fixes and not edits:
        raise WrongCall("--unsafe-fixes needs --fix or --diff")
    settings = options.settings_of(arguments)._replace(strict=False)
    paths = [STDIN] if reads_stdin else options.expand(arguments.paths) or [options.default_path()]
    triage = findings.Triage(arguments, paths)
    triage.require_findable(BEYOND_LINT, "use 'cobkit check'")
    is_data = arguments.ci or arguments.format == "json"
    # A baseline holds no hints, so beside one they would bury what is new.
    in_full = RULE_SETS["all"] if arguments.verbose or (is_data and not triage.uses_baseline) else triage.asked_for
    selection = Selection(triage.rules, triage.rules - in_full, with_fixes=False)
    if not (is_data or edits or arguments.strict or triage.uses_baseline or in_full):
        selection = selection._replace(most_warnings=findings.MOST_WARNINGS_IN_FULL)
    if edits:
        from cobkit.cli.commands.lint_fixes import fix_files

        has_failed = fix_files(paths, settings, selection, arguments)
        if arguments.diff or has_failed:
            return int(has_failed)
        workers.workspace.cache_clear()
    if reads_stdin:
        found = in_order(lint_file(STDIN, settings, workers.workspace(), selection, console.read_stdin()))
        judged = paths
    else:
        run, beside = games.runner(arguments), games.beside(arguments)
        found, judged = lint_paths(paths, settings, workers.workspace(), selection, run, beside)
    if arguments.write_baseline:
        return triage.write_baseline({LINT: found})
    new = triage.new(found)
    if not reads_stdin and (unread := lua_scripts_in(paths, workers.workspace(), selection)):
        console.say(
            f"Left out {console.count(len(unread), 'Lua script')}, which only 'cobkit check' and 'simulate' run"
        )
    if is_data:
        findings.print_data([d for d in new if d.severity != INFO or d.rule in in_full], as_sarif=arguments.ci)
    else:
        _print_text(new, judged, in_full, arguments)
        totals = findings.summary(new, in_full, len(found) - len(new))
        console.out_lines([f"{console.count(len(judged), 'script')}: {totals}"])
    return triage.status(new)


def _explain(name: str) -> int:
    if name in RULE_SETS:
        raise WrongCall(f"'{name}' is a set of rules; name one of {', '.join(sorted(RULE_SETS[name]))}")
    meant = [name] if name in RULES else sorted(findings.rules_listed([name]))
    console.out("\n".join(explanation(RULES[rule]) for rule in meant))
    return 0


def _print_text(
    found: list[Diagnostic], judged: list[str], in_full: frozenset[str], arguments: argparse.Namespace
) -> None:
    if arguments.quiet:
        findings.show_totals(found)
        return
    findings.show(found, in_full, all_warnings=arguments.strict or len(judged) == 1)
    if arguments.verbose:
        spans = [span for finding in found for span in (finding.span, *[note.span for note in finding.notes])]
        flagged = {os.path.splitext(span.path)[0].lower() for span in spans}
        console.out_lines(f"{path}: no findings" for path in judged if os.path.splitext(path)[0].lower() not in flagged)
