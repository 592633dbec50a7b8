"""This module finds, reads and writes the baseline of each game that a run covers."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from cobkit.base.diagnostics import Diagnostic
from cobkit.cli import console
from cobkit.fs.outputs import check_report, store, write_with_backup
from cobkit.fs.paths import check_within, lies_in, path_key, same_path
from cobkit.generated.rules import RULES
from cobkit.lint import baseline
from cobkit.loader import SUFFIXES
from cobkit.workspace import Workspace


class BaselineFile:
    """This is the baseline for a run on some paths of the game at `home`. The file need not exist."""

    def __init__(self, home: str, paths: Sequence[str], named: str | None, workspace: Workspace) -> None:
        self.home = home
        existing = workspace.files.find(home or ".", baseline.FILE_NAME)
        self.path = named or os.path.normpath(existing or os.path.join(home, baseline.FILE_NAME))
        self.is_expected = bool(named) or os.path.isfile(self.path)
        """The user named it, or it exists."""
        self._is_named = bool(named)
        self._folder = os.path.dirname(self.path)
        self._paths = paths
        self._files = workspace.files

    def check_place(self, is_to_be_written: bool) -> None:
        """Refuses a link that leads out of the game, and another kind of file in the place that is to be written."""
        if not self._is_named:
            check_within(self.path, self._folder)
        if is_to_be_written:
            check_report(self.path, baseline.MARK)

    def new(self, findings: list[Diagnostic]) -> list[Diagnostic]:
        """Returns the findings that it does not accept."""
        return baseline.new_findings(findings, baseline.read_entries(self.path, self._files), self._folder)

    def write(self, found: Mapping[str, list[Diagnostic]], rules: Collection[str], only_adds: bool) -> None:
        """Accepts what each command found with some rules. Unless it `only_adds`, it drops what was not found again."""
        entries: baseline.Entries = Counter()
        is_damaged = False
        try:
            if os.path.isfile(self.path) and os.path.getsize(self.path):
                entries = baseline.read_entries(self.path, self._files)
        except baseline.DamagedBaseline:
            is_damaged = True
        entries = baseline.updated(
            entries, found, self._folder, lambda e: not only_adds and self._was_checked(e, rules)
        )
        if is_damaged:
            backup = write_with_backup(self.path, baseline.baseline_bytes(entries))
            console.say(f"{self.path} was damaged, and is kept as {backup}")
        else:
            store(self.path, baseline.baseline_bytes(entries), may_replace=True)
        accepted = sum(baseline.can_accept(finding) for own in found.values() for finding in own)
        others = entries.total() - accepted
        kept = f", and kept {others} that this run did not check" if others > 0 else ""
        console.say(f"Accepted {console.count(accepted, 'finding')} in {self.path}{kept}")

    def _was_checked(self, entry: baseline.Identity, rules: Collection[str]) -> bool:
        path = os.path.join(self._folder, entry.path)
        if entry.rule in RULES and entry.rule not in rules:
            return False
        if any(same_path(path, named) for named in self._paths):
            # A file that is named is not compared with its other half.
            return entry.rule != "stale-cob"
        if not any(lies_in(path, named) for named in self._paths):
            return False
        # A finding in a header or a definition may come from a script outside the folder.
        return path.lower().endswith(SUFFIXES) or any(lies_in(self.home or ".", named) for named in self._paths)


def baselines_for(paths: Sequence[str], named: str | None, workspace: Workspace) -> list[BaselineFile]:
    """Returns the baseline of each game that has some of the paths, or else the one that the user named.

    Paths outside any game share the baseline of the first of them.
    """
    homes = [_home_of(path, workspace) for path in paths]
    loose = [home for home in homes if not _is_game(home, workspace)]
    by_home: dict[str, tuple[str, list[str]]] = {}
    for path, own in zip(paths, homes):
        home = homes[0] if named else loose[0] if own in loose else own
        by_home.setdefault(path_key(home or "."), (home, []))[1].append(path)
    return [BaselineFile(home, own_paths, named, workspace) for home, own_paths in by_home.values()]


def _home_of(path: str, workspace: Workspace) -> str:
    """Returns the root of the game, where the baseline is found from anywhere. An archive cannot hold one."""
    home = workspace.home(path if workspace.files.is_folder(path) else os.path.dirname(path))
    return home if os.path.isdir(home or ".") else ""


def _is_game(home: str, workspace: Workspace) -> bool:
    return bool(workspace.config_path(home)) or workspace.surroundings(home).game is not None
