"""This module has what `lint`, `simulate` and `check` share: the choice of rules, the baseline, and the report."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic
from cobkit.base.rules import CHECK_NOT_RUN, RULE_SETS, rules_named
from cobkit.cli import console, workers
from cobkit.cli.console import WrongCall
from cobkit.fs.outputs import check_report, store, write_with_backup
from cobkit.fs.paths import check_within, lies_in, same_path
from cobkit.generated.rules import RULES
from cobkit.lint import baseline
from cobkit.loader import SUFFIXES

_SEVERITIES = (ERROR, WARNING, INFO)
_MOST_WARNINGS_IN_FULL = 8
_MOST_RULES_LISTED = 24


def add_options(parser: argparse.ArgumentParser) -> None:
    """Adds the options that a Triage reads."""
    add = parser.add_argument
    add("--strict", action="store_true", help="fail on warnings too")
    add("--select", action="append", metavar="RULES", help=f"report only these rules or sets: {', '.join(RULE_SETS)}")
    add("--ignore", action="append", metavar="RULES", help="leave these out")
    add("--baseline", metavar="FILE", help=f"report only what is not in this file; by default, {baseline.FILE_NAME}")
    add("--write-baseline", action="store_true", help="accept the errors and warnings that are found now")
    add("--no-baseline", action="store_true", help="report accepted findings too")


def rules_listed(lists: Iterable[str]) -> frozenset[str]:
    """Returns the ids that the values of an option name. Each value is a list with commas."""
    names = [name.strip() for text in lists for name in text.strip(", ").split(",")]
    try:
        return rules_named(names)
    except ValueError as error:
        raise WrongCall(str(error)) from None


class Triage:
    """A triage decides which findings of a run on some paths count, as the options and the baseline say."""

    def __init__(self, arguments: argparse.Namespace, paths: Sequence[str]) -> None:
        self._arguments = arguments
        self._paths = paths
        self._workspace = workers.workspace()
        self.rules = rules_listed(arguments.select or ["all"]) - rules_listed(arguments.ignore or [])
        named = [name.strip() for text in arguments.select or () for name in text.split(",")]
        self.asked_for = rules_named(name for name in named if name and (name == INFO or name not in RULE_SETS))
        """`--select` names these one by one, so all their findings are shown."""
        if INFO in named:
            self.asked_for = RULE_SETS["all"]
        self._home = self._home_of(paths[0])
        self._path = arguments.baseline or os.path.normpath(os.path.join(self._home, baseline.FILE_NAME))
        self._folder = os.path.dirname(self._path)
        self.uses_baseline = not arguments.no_baseline and bool(arguments.baseline or os.path.isfile(self._path))
        if not arguments.baseline and (arguments.write_baseline or self.uses_baseline):
            check_within(self._path, self._folder)
        if arguments.write_baseline:
            check_report(self._path, baseline.MARK)

    def new(self, findings: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Returns the findings that the baseline does not accept."""
        if not self.uses_baseline:
            return list(findings)
        return baseline.new_findings(findings, baseline.read_entries(self._path, self._workspace.files), self._folder)

    def status(self, findings: Iterable[Diagnostic]) -> int:
        """Returns the exit status for the new findings."""
        failing = (ERROR, WARNING) if self._arguments.strict else (ERROR,)
        return int(any(finding.severity in failing for finding in findings))

    def write_baseline(self, found: Mapping[str, list[Diagnostic]], only_adds: bool = False) -> int:
        """Accepts the findings of each command that ran, and returns the exit status.

        The entries of other commands, files and rules stay. With `only_adds`, all entries stay.
        """
        findings = [finding for own in found.values() for finding in own]
        if not_run := [finding for finding in findings if finding.rule == CHECK_NOT_RUN]:
            console.report(dict.fromkeys(not_run))
            console.say(f"{self._path} was not written, since some checks did not run")
            return 1
        entries: baseline.Entries = Counter()
        is_damaged = False
        try:
            if os.path.isfile(self._path) and os.path.getsize(self._path):
                entries = baseline.read_entries(self._path, self._workspace.files)
        except baseline.DamagedBaseline:
            is_damaged = True
        entries = baseline.updated(entries, found, self._folder, lambda e: not only_adds and self._was_checked(e))
        if is_damaged:
            backup = write_with_backup(self._path, baseline.baseline_bytes(entries))
            console.say(f"{self._path} was damaged, and is kept as {backup}")
        else:
            store(self._path, baseline.baseline_bytes(entries), may_replace=True)
        accepted = len([finding for finding in findings if baseline.can_accept(finding)])
        kept = (
            f", and kept {entries.total() - accepted} that this run did not check" if entries.total() > accepted else ""
        )
        console.say(f"Accepted {console.count(accepted, 'finding')} in {self._path}{kept}")
        return 0

    def _home_of(self, path: str) -> str:
        """Returns the root of the game, where the baseline is found from anywhere."""
        home = self._workspace.home(path if self._workspace.files.is_folder(path) else os.path.dirname(path))
        return home if os.path.isdir(home or ".") else ""

    def _was_checked(self, entry: baseline.Identity) -> bool:
        path = os.path.join(self._folder, entry.path)
        if entry.rule in RULES and entry.rule not in self.rules:
            return False
        if any(same_path(path, named) for named in self._paths):
            # A file that is named is not compared with its other half.
            return entry.rule != "stale-cob"
        if not any(lies_in(path, named) for named in self._paths):
            return False
        # A finding in a header or a definition may come from a script outside the folder.
        return path.lower().endswith(SUFFIXES) or any(lies_in(self._home or ".", named) for named in self._paths)


def print_data(findings: list[Diagnostic], as_sarif: bool) -> None:
    """Prints findings as a JSON list, or as a SARIF log."""
    if as_sarif:
        from cobkit.lint.sarif import sarif_log

        console.out_json(sarif_log(findings))
    else:
        console.out_json([{**finding.record(), "script": finding.script or None} for finding in findings])


def show_totals(findings: Iterable[Diagnostic]) -> None:
    """Prints the number of findings of each severity and rule."""
    totals = Counter((_SEVERITIES.index(finding.severity), finding.rule) for finding in findings)
    console.out_lines(f"{count:6}  {_SEVERITIES[rank]:8}{rule}" for (rank, rule), count in sorted(totals.items()))


def show(findings: list[Diagnostic], in_full: Collection[str], all_warnings: bool) -> None:
    """Prints the errors, and every finding of the rules `in_full`. Many other warnings are summed up by rule."""
    warnings = [f for f in findings if f.severity == WARNING and f.rule not in in_full]
    is_short = all_warnings or len(warnings) <= _MOST_WARNINGS_IN_FULL
    printed = (ERROR, WARNING) if is_short else (ERROR,)
    shown = [f for f in findings if f.severity in printed or f.rule in in_full]
    console.out_diagnostics(shown)
    if any(f.span.line and f.span.path.lower().endswith(".cob") for f in shown):
        console.out_lines(["The lines of a .cob are those that 'cobkit decompile --no-verify FILE' prints."])
    if not is_short:
        totals = Counter(warning.rule for warning in warnings).most_common()
        lines = ["Warnings by rule (-v shows them all, and --select RULE those of one rule):"]
        lines += [f"{count:6}  {rule}: {RULES[rule].summary}" for rule, count in totals[:_MOST_RULES_LISTED]]
        if rest := sum(count for _, count in totals[_MOST_RULES_LISTED:]):
            lines.append(f"{rest:6}  of other rules")
        console.out_lines(lines)


def summary(findings: list[Diagnostic], in_full: Collection[str], accepted: int) -> str:
    """Returns the counts for the last line of a report."""
    counts = Counter(finding.severity for finding in findings)
    hints = console.count(counts[INFO], "hint")
    if any(finding.severity == INFO and finding.rule not in in_full for finding in findings):
        hints += " (-v shows them)"
    parts = [console.count(counts[ERROR], "error"), console.count(counts[WARNING], "warning"), hints]
    if accepted:
        parts.append(f"{accepted} in the baseline")
    return ", ".join(parts)
