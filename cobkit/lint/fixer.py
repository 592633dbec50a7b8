"""This module chooses the fixes that `lint --fix` makes, and proves that they harm no other unit."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cobkit.base.diagnostics import WARNING, CobkitError, Diagnostic, Fix, Span, TextEdit
from cobkit.base.settings import Settings
from cobkit.bos.sources import read_source
from cobkit.compiler.differences import RULE as DIFFERENCE
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.translation import translate
from cobkit.fs.paths import is_within, path_key
from cobkit.lint.checker import Selection
from cobkit.lint.drafts import Draft, DraftFiles, first_draft
from cobkit.lint.driver import lint_file
from cobkit.project.reach import sources_reached
from cobkit.workspace import Workspace

_MOST_PASSES = 20

Edits = tuple[TextEdit, ...]
"""These are the edits of one fix, with each path as its `path_key`."""


class Fixer:
    """A fixer gathers edits in drafts, and writes no file.

    A file may be included by other units. A fix is kept only if each of them either asks for the same fix, or
    compiles to the same code with it and without it.
    """

    def __init__(self, settings: Settings, workspace: Workspace, selection: Selection, allows_unsafe: bool) -> None:
        self._settings = settings
        self._disk = workspace
        # No silencing ends a hold for a changed meaning, so none may block the cure that the build names.
        self._selection = selection._replace(with_fixes=True, with_silenced=selection.rules == {DIFFERENCE})
        self._allows_unsafe = allows_unsafe
        self._paths: dict[str, str] = {}
        self._held: set[str] = set()
        self._refused: set[Edits] = set()
        self.drafts: dict[str, Draft] = {}
        self.notes: list[Diagnostic] = []
        """These say which fixes were left out, and why."""

    def fix(self, sources: list[str], held: Iterable[str] = ()) -> None:
        """Makes the fixes of some sources, but edits none that is `held`. Fixes that overlap wait for the next pass."""
        self._held = set(map(path_key, held))
        for _ in range(_MOST_PASSES):
            workspace = self._workspace_with([])
            wanted = {path_key(source): self._fixes_of(source, workspace) for source in sources}
            sources = [source for source in sources if wanted[path_key(source)]]
            chosen = _without_overlaps(
                edits for fixes in wanted.values() for edits in fixes if edits not in self._refused
            )
            if not chosen:
                return
            refusals = len(self._refused)
            self._refuse_harmful(chosen, wanted, workspace)
            if len(self._refused) == refusals:
                self.drafts = self._drafts_with(chosen)

    def compiles(self, source: str) -> bool:
        """Tells whether a source compiles as it is on the disk. One that does not gets no fixes."""
        code = self._translated(source, self._disk)
        return code is not None and not code.errors

    def _fixes_of(self, source: str, workspace: Workspace) -> list[Edits]:
        found = lint_file(source, self._settings, workspace, self._selection)
        fixes = [self._keyed(d.fix) for d in found if d.fix and (d.fix.is_safe or self._allows_unsafe)]
        root = workspace.surroundings(os.path.dirname(source)).root or "."
        outside = [edits for edits in fixes if not all(is_within(self._paths[edit.path], root) for edit in edits)]
        self._refuse(outside, "this file lies outside the game, and other games may use it")
        in_held = [edits for edits in fixes if any(edit.path in self._held for edit in edits)]
        self._refuse(in_held, "cobkit.toml holds its binary, and an edit makes the build fail; name the file to fix it")
        return fixes

    def _keyed(self, fix: Fix) -> Edits:
        self._paths.update((path_key(edit.path), os.path.normpath(edit.path)) for edit in fix.edits)
        return tuple(edit._replace(path=path_key(edit.path)) for edit in fix.edits)

    def _refuse_harmful(self, chosen: list[Edits], wanted: dict[str, list[Edits]], before: Workspace) -> None:
        by_file: dict[str, list[Edits]] = {}
        for edits in chosen:
            for key in {edit.path for edit in edits}:
                by_file.setdefault(key, []).append(edits)
        after = self._workspace_with(chosen)
        for unit in self._units_reading([self._paths[key] for key in by_file]):
            code = self._translated(unit, before)
            files = map(path_key, code.dependencies if code else [])
            fixes = list(dict.fromkeys(edits for key in files for edits in by_file.get(key, ())))
            asked = set(wanted[path_key(unit)] if path_key(unit) in wanted else self._fixes_of(unit, before))
            own = [edits for edits in fixes if edits in asked]
            if own and code and not code.errors and self._outcome(unit, after)[1]:
                self._refuse(own, f"{unit} would no longer compile")
            elif len(own) < len(fixes):
                expected = self._outcome(unit, self._workspace_with(own) if own else before)
                if self._outcome(unit, after) != expected:
                    others = [edits for edits in fixes if edits not in asked]
                    guilty = [e for e in others if self._outcome(unit, self._workspace_with([*own, e])) != expected]
                    self._refuse(guilty or others, f"it would also change {unit}")

    def _refuse(self, fixes: list[Edits], reason: str) -> None:
        for edits in fixes:
            if edits not in self._refused:
                self._refused.add(edits)
                span = Span(self._paths[edits[0].path], edits[0].line)
                self.notes.append(Diagnostic(WARNING, "", f"this was not fixed, since {reason}", span))

    def _units_reading(self, paths: list[str]) -> list[str]:
        """Returns the sources that are among some files, or that may include one."""
        units = {path_key(path): path for path in paths if path.lower().endswith(".bos")}
        for home in {self._disk.home(os.path.dirname(path)) for path in paths}:
            pairs = sources_reached(paths, home, self._settings, self._disk)
            units |= {path_key(pair.source): pair.source for pair in pairs if pair.source}
        return list(units.values())

    def _outcome(self, unit: str, workspace: Workspace) -> tuple[object, list[str]]:
        """Returns all that a unit compiles to at any scale, and its errors."""
        code = self._translated(unit, workspace)
        return ((code.words, code.draft), [error.message for error in code.errors]) if code else (None, ["unreadable"])

    def _translated(self, unit: str, workspace: Workspace) -> ObjectCode | None:
        try:
            source = read_source(unit, workspace)
            return translate(source, workspace.settings_for(unit, self._settings, source.text), workspace)
        except CobkitError:
            return None

    def _drafts_with(self, fixes: list[Edits]) -> dict[str, Draft]:
        by_file: dict[str, list[TextEdit]] = {}
        for edits in fixes:
            for edit in edits:
                by_file.setdefault(edit.path, []).append(edit)
        drafts = dict(self.drafts)
        for key, file_edits in by_file.items():
            path = self._paths[key]
            drafts[key] = (drafts.get(key) or first_draft(path, self._disk.files.read(path))).edited(file_edits)
        return drafts

    def _workspace_with(self, fixes: list[Edits]) -> Workspace:
        drafts = self._drafts_with(fixes)
        if not drafts:
            return self._disk
        workspace = Workspace(DraftFiles(drafts))
        workspace.base = self._disk.base
        return workspace


def _without_overlaps(fixes: Iterable[Edits]) -> list[Edits]:
    """Returns the fixes that do not overlap an earlier one."""
    on_line: dict[tuple[str, int], list[TextEdit]] = {}
    chosen = []
    for edits in fixes:
        lines = [
            (edit, on_line.setdefault((edit.path, n), []))
            for edit in edits
            for n in range(edit.line, edit.end_line + 1)
        ]
        if not any(_overlap(edit, other) for edit, others in lines for other in others):
            chosen.append(edits)
            for edit, others in lines:
                others.append(edit)
    return chosen


def _overlap(first: TextEdit, second: TextEdit) -> bool:
    start, other_start = (first.line, first.column), (second.line, second.column)
    end, other_end = (first.end_line, first.end_column), (second.end_line, second.end_column)
    return start == other_start or (start < other_end and other_start < end)
