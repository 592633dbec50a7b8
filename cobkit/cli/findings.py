"""This module has what `lint`, `simulate` and `check` share: the choice of rules, the baseline, and the report."""

from __future__ import annotations

import argparse
import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from cobkit.base.diagnostics import ERROR, INFO, WARNING, Diagnostic
from cobkit.base.rules import CHECK_NOT_RUN, RULE_SETS, rules_named
from cobkit.cli import console, workers
from cobkit.cli.baseline_file import BaselineFile, baselines_for
from cobkit.cli.console import WrongCall
from cobkit.fs.paths import lies_in
from cobkit.generated.rules import RULES
from cobkit.lint import baseline
from cobkit.lint.findable import why_not_findable, with_obstacles

_SEVERITIES = (ERROR, WARNING, INFO)
MOST_WARNINGS_IN_FULL = 8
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
    """A triage decides which findings of a run on some paths count, as the options and the baselines say."""

    def __init__(self, arguments: argparse.Namespace, paths: Sequence[str]) -> None:
        self._arguments = arguments
        ignored = rules_listed(arguments.ignore or [])
        self.rules = rules_listed(arguments.select or ["all"]) - ignored
        if arguments.select and not self.rules:
            raise WrongCall("--ignore leaves out every rule that --select names")
        self._paths = paths
        self._named = [name.strip() for text in arguments.select or () for name in text.split(",")]
        one_by_one = [name for name in self._named if name and name not in RULE_SETS]
        self.rules |= with_obstacles(rules_named(one_by_one) - ignored) - ignored
        self.asked_for = RULE_SETS["all"] if INFO in self._named else rules_named(one_by_one)
        """`--select` names these one by one, so all their findings are shown."""
        self._baselines = baselines_for(paths, arguments.baseline, workers.workspace())
        self._in_use = [] if arguments.no_baseline else [file for file in self._baselines if file.is_expected]
        self.uses_baseline = bool(self._in_use)
        for file in self._baselines if arguments.write_baseline else self._in_use:
            file.check_place(arguments.write_baseline)

    def require_findable(self, out_of_reach: Collection[str], cure: str) -> None:
        """Refuses a rule that `--select` names and that this run cannot find, as its silence would look like a pass."""
        if reason := why_not_findable(self._named, self._paths, workers.workspace(), out_of_reach, cure):
            raise WrongCall(reason)

    def new(self, findings: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Returns the findings that no baseline accepts."""
        left = list(findings)
        for file in self._in_use:
            left = file.new(left)
        return left

    def status(self, findings: Iterable[Diagnostic]) -> int:
        """Returns the exit status for the new findings."""
        failing = (ERROR, WARNING) if self._arguments.strict else (ERROR,)
        return int(any(finding.severity in failing for finding in findings))

    def write_baseline(self, found: Mapping[str, list[Diagnostic]], only_adds: bool = False) -> int:
        """Accepts the findings of each command that ran, in the baseline of their game, and returns the exit status.

        The entries of other commands, files and rules stay. With `only_adds`, all entries stay.
        """
        if not_run := [finding for own in found.values() for finding in own if finding.rule == CHECK_NOT_RUN]:
            console.report(dict.fromkeys(not_run))
            for file in self._baselines:
                console.say(f"{file.path} was not written, since some checks did not run")
            return 1
        for file in self._baselines:
            own = {command: [f for f in found[command] if self._baseline_of(f) is file] for command in found}
            file.write(own, self.rules, only_adds)
        return 0

    def _baseline_of(self, finding: Diagnostic) -> BaselineFile:
        """A finding belongs to the innermost game around it. One outside them all belongs to the first."""
        around = [file for file in self._baselines if lies_in(finding.span.path, file.home or ".")]
        return max(around, key=lambda file: len(os.path.abspath(file.home)), default=self._baselines[0])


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
    is_short = all_warnings or len(warnings) <= MOST_WARNINGS_IN_FULL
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
