"""This module decides what a build does about one unit. It writes nothing, so every unit sees the same game."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from zlib import crc32

from cobkit.base.diagnostics import ERROR, INFO, CobkitError, Diagnostic, raise_errors, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.compiler.object_code import CompiledUnit
from cobkit.compiler.scales.decision import ScaleDecision
from cobkit.compiler.scales.records import UNREADABLE, BuildRecord, fingerprint, new_record, records_around
from cobkit.fs.paths import is_link, is_within
from cobkit.project.build.tasks import UNEXPLAINED, BuildRequest, BuildResult, BuildTask
from cobkit.project.statuses import BUILT, FAULTY, HELD, MATCH, NO_BINARY, STALE
from cobkit.project.verify.match import PairMatch, match_pair
from cobkit.workspace import CONFIG_NAME, IncludeRequest, Workspace

_WEIGHTY_KEYS = {"skip", "define", "dialect"}
"""Without these, a source would build something else, and nothing but the exception tells."""


class UnitUpdate(NamedTuple):
    """An update has the result for a unit, and what is to be written and remembered."""

    result: BuildResult
    data: bytes | None = None
    """These are the bytes of the new binary."""
    record: BuildRecord | None = None
    is_final: bool = False
    """The result follows from the unit's own files and settings alone."""
    includes: Sequence[tuple[IncludeRequest, str | None]] = ()
    checksum: str = ""
    """This is the checksum of the binary after the update."""


def plan_update(
    home: str, request: BuildRequest, workspace: Workspace, item: tuple[BuildTask, bool], match: PairMatch | None = None
) -> UnitUpdate:
    """Returns the update for a task. The item also says whether the user named the source.

    `match` is the comparison of the two files, if the caller has made it.
    """
    task, is_named = item
    if not workspace.is_within(os.path.dirname(task.binary), home) or (
        is_link(task.binary) and not is_within(task.binary, home)
    ):
        error = refusal(task.binary, "this lies outside the game, so it is not written")
        return UnitUpdate(BuildResult(task.source, task.binary, FAULTY, error.diagnostics))
    workspace.include_log.clear()
    # Forcing a named source is the way to be rid of what an old compiler got wrong.
    tries_dialects = not (request.force and is_named)
    match = match or match_pair(task.source, task.binary, request.settings, workspace, tries_dialects)
    includes = list(workspace.include_log.items())
    try:
        update = _Unit(task, is_named, match, request, workspace).update()
    except CobkitError as error:
        is_final = bool(match.code and match.code.errors) and not match.existing.errors
        update = UnitUpdate(BuildResult(task.source, task.binary, FAULTY, error.diagnostics), is_final=is_final)
    checksum = match.existing.checksum if update.data is None else f"{crc32(update.data):08x}"
    return update._replace(includes=includes, checksum=checksum)


class _Unit:
    def __init__(
        self, task: BuildTask, is_named: bool, match: PairMatch, request: BuildRequest, workspace: Workspace
    ) -> None:
        self._task = task
        self._is_named = is_named
        self._match = match
        self._request = request
        self._workspace = workspace
        self._config = workspace.config(os.path.dirname(task.source))

    def update(self) -> UnitUpdate:
        task, match, request = self._task, self._match, self._request
        if match.status == MATCH:
            if request.settings.strict:
                self._graded(match.diagnostics)
            return UnitUpdate(self._result(MATCH), record=None if request.check else match.new_record(), is_final=True)
        if match.existing.errors and match.existing.data is None:
            raise CobkitError(*match.existing.errors)
        # A hold ends once a source has been seen to give the binary.
        config = self._config
        listed = config.hold(task.source, match.existing.checksum) if config and not match.was_explained else None
        is_unchanged = listed and listed.fingerprint == (fingerprint(match.code) if match.code else UNREADABLE)
        if is_unchanged and not self._is_named and not request.force:
            return UnitUpdate(self._described(HELD)._replace(reason=UNEXPLAINED, is_accepted=True), is_final=True)
        unit, decision = match.unit, match.decision
        if unit is None or decision is None:
            raise CobkitError(*match.diagnostics)
        if request.check:
            self._graded(unit.diagnostics)
            if match.existing.data is None:
                raise_errors([d for d in decision.diagnostics if d.severity == ERROR])
                return UnitUpdate(self._result(NO_BINARY)._replace(difference="it has not been built"))
            return UnitUpdate(self._described(STALE))
        raise_errors([diagnostic for diagnostic in decision.diagnostics if diagnostic.severity == ERROR])
        patched = self._patched_record(unit)
        if task.rival:
            return self._held(f"both {task.source} and {task.rival} would build it; name one, or skip one")
        if not request.force and match.existing.data:
            if listed and not listed.fingerprint:
                return self._held(f"{UNEXPLAINED}; 'cobkit init --force' accepts it as it is")
            if listed:
                return self._held(UNEXPLAINED)
            if patched and not self._is_named:
                return self._held("it changed since the last build, and its source did not")._replace(record=patched)
            if entry := self._lost_exception():
                return self._held(f"{CONFIG_NAME} has an exception for '{entry}', which may be this source, renamed")
            if not (self._config or self._is_named or match.was_explained):
                return self._held(f"{UNEXPLAINED}, and the game has no {CONFIG_NAME}")
        return self._replacement(unit, decision)

    def _replacement(self, unit: CompiledUnit, decision: ScaleDecision) -> UnitUpdate:
        request, old = self._request, self._match.existing
        warnings = [*unit.diagnostics, *decision.diagnostics]
        mended: tuple[str, ...] = ()
        if old.cob:
            from cobkit.project.replacement import is_overruled, replacement_warnings, review

            found = review(unit, decision, old, self._workspace)
            if found.hold and not is_overruled(found.hold, request.settings, request.force, self._is_named):
                result = self._result(HELD)._replace(reason=found.hold.reason, diagnostics=found.hold.places)
                return UnitUpdate(result)
            warnings = replacement_warnings(warnings, found, request.settings)
            mended = found.mended
        result = self._result(BUILT)._replace(diagnostics=self._graded(warnings), mended=mended)
        data = unit.cob.to_bytes()
        record = new_record(unit.code, unit.scales, self._task.binary, f"{crc32(data):08x}", self._workspace)
        return UnitUpdate(result, data, record._replace(is_own=True))

    def _lost_exception(self) -> str | None:
        """Returns a name in cobkit.toml that matches nothing and would change this build, if the source is new."""
        record, records = self._match.record, records_around(self._task.binary, self._workspace)
        if self._config is None or (record and record.source == records.name_of(self._task.source)):
            return None
        lost = [entry.name for entry in self._config.unused_entries if _WEIGHTY_KEYS & entry.exception.keys()]
        return lost[0] if lost else None

    def _patched_record(self, unit: CompiledUnit) -> BuildRecord | None:
        """Returns the unit's record, marked, if another binary has come while the source stayed the same."""
        checksum = self._match.existing.checksum
        last = records_around(self._task.binary, self._workspace).at(self._task.binary)
        if last is None or not last.is_explained or self._match.binary is None or self._match.was_explained:
            return None
        is_patched = last.patch == checksum or last.fingerprint == fingerprint(unit.code)
        return last._replace(patch=checksum) if is_patched else None

    def _graded(self, warnings: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Returns the warnings that count. It raises them if one is an error, by cobkit.toml or by `--strict`."""
        found, grade = list(warnings), self._request.grade
        if found and grade:
            found = [d for d in grade(found, self._task.source, self._workspace) if d.severity != INFO]
        return raise_errors(found, self._request.settings.strict)

    def _result(self, status: str) -> BuildResult:
        match = self._match
        if status == MATCH:
            return BuildResult(self._task.source, self._task.binary, status)
        digest = f"{match.existing.checksum} {fingerprint(match.code) if match.code else UNREADABLE}"
        return BuildResult(self._task.source, self._task.binary, status, digest=digest)

    def _held(self, reason: str) -> UnitUpdate:
        return UnitUpdate(self._described(HELD, with_lines=True)._replace(reason=reason))

    def _described(self, status: str, with_lines: bool = False) -> BuildResult:
        """Returns a result that says how the binary differs from its source."""
        from cobkit.project.diff.changes import change_lines, changes_from
        from cobkit.project.verify import reasons

        match = self._match
        if match.existing.errors and match.unit:
            return self._result(status)._replace(difference=match.existing.errors[0].message)
        if match.errors:
            return self._result(status)._replace(difference=reasons.error_reason(match, self._task.source))
        if match.binary is None or match.nearest_unit is None:
            return self._result(status)._replace(difference="it has not been built")
        difference, causes = reasons.staleness(match)
        lost = tuple(change_lines(changes_from(match.binary, match.nearest_unit))) if with_lines else ()
        return self._result(status)._replace(difference=difference, causes=causes, lost=lost)
