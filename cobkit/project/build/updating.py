"""Brings one binary up to date, unless that could lose something."""

from __future__ import annotations

import json
import os

from cobkit.base.diagnostics import ERROR, WARNING, CobkitError, Diagnostic, Span, raise_errors, refusal
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.settings import Settings, format_scale
from cobkit.compiler.copies import check_copy
from cobkit.compiler.scale_inference import LINEAR
from cobkit.compiler.unit import Compilation
from cobkit.fs.paths import is_within
from cobkit.fs.writing import write_atomically
from cobkit.project.build.state import back_up, checksum
from cobkit.project.build.tasks import BuildResult, BuildTask, Record
from cobkit.project.statuses import BUILT, FAULTY, HELD, MATCH, NO_BINARY, STALE
from cobkit.project.verify.matching import OTHER_DIALECTS, Match
from cobkit.workspace import CONFIG_NAME, Workspace

if TYPE_CHECKING:
    from cobkit.project.build.driver import BuildRequest


def update(
    home: str, request: BuildRequest, workspace: Workspace, task: tuple[BuildTask, Record | None, bool, bool]
) -> tuple[BuildResult, Record]:
    """The record's inputs are paths that still lack their checksums."""
    unit = _Update(home, request, workspace, *task)
    try:
        outcome = unit.run()
    except CobkitError as error:
        outcome = unit.outcome(FAULTY, *error.diagnostics)
    status = MATCH if outcome.status == BUILT else outcome.status
    return outcome, unit.record._replace(status=status, message="" if status == MATCH else outcome.message)


class _Update:
    def __init__(
        self,
        home: str,
        request: BuildRequest,
        workspace: Workspace,
        order: BuildTask,
        last: Record | None,
        is_named: bool,
        is_source_same: bool,
    ) -> None:
        self._home = home
        self._request = request
        self._workspace = workspace
        self._order = order
        self._source, self._binary = os.path.join(home, order.source), os.path.join(home, order.binary)
        self._last = last._replace(order=BuildTask(*last.order)) if last and last.order[1] == order.binary else None
        self._is_named = is_named
        self._is_source_same = is_source_same
        self.record = (self._last or Record(order, "", {}, ""))._replace(order=order, inputs={})
        """Without inputs it is not trusted again, which suits a failure to read or write."""

    def outcome(self, status: str, *diagnostics: Diagnostic) -> BuildResult:
        return BuildResult(self._source, self._binary, status, "\n".join(map(str, diagnostics)))

    def run(self) -> BuildResult:
        if not is_within(self._binary, self._home):
            raise refusal(self._binary, "this lies outside the game, so it is not written")
        old = self._read_binary()
        now = "" if old is None else checksum(old)
        last = self._last
        is_explained = bool(last and old and last.explained == now)
        others = OTHER_DIALECTS
        if last and is_explained and last.order.settings == self._order.settings:
            others = tuple(name for name in others if name == last.dialect)
        if self._request.force and self._is_named:
            # This is how to be rid of what an old compiler got wrong.
            others = ()
        match = Match(self._source, self._binary if old else None, *self._settings(), others)
        inputs = dict.fromkeys(match.unit.dependencies if match.unit else (), "")
        if match.status == MATCH:
            self.record = Record(self._order, MATCH, inputs, now, now, match.settings.dialect or "")
            return self.outcome(MATCH)

        was_changed = bool(last and last.explained and match.binary and not is_explained)
        is_patched = was_changed and (self._is_source_same or bool(last and last.is_patched))
        self.record = self.record._replace(inputs=inputs, binary=now, is_patched=is_patched)
        if match.unit and not old and not self._request.settings.linear_scale:
            check_copy(match.unit, self._workspace)
        told = None if is_explained else match.told_linear_scale()
        unit = match.compilation
        if unit is None:
            raise CobkitError(
                *[d for d in (match.unit.found() if match.unit else ()) if d not in match.errors], *match.errors
            )
        warnings = raise_errors(unit.diagnostics, self._request.settings.strict)
        if self._request.check:
            reason = _difference(match, unit)[0] if old is not None else f"{self._source} has not been built"
            return self.outcome(NO_BINARY if old is None else STALE, self._about_binary(ERROR, reason))

        rescaling = ""
        if told and told != unit.scales[LINEAR]:
            rescaling = (
                f"its linear scale is {format_scale(told)}, and the settings say {format_scale(unit.scales[LINEAR])}"
            )
        if reason := self._reason_to_hold(bool(old) and not is_explained, now, rescaling):
            difference, lost = _difference(match, unit) if old else ("it has not been built", ())
            return self.outcome(HELD, self._about_binary(ERROR, f"held back: {reason} ({difference})"))._replace(
                lost=lost
            )
        self.record = self.record._replace(inputs={})
        data = unit.cob.to_bytes()
        backup = self._replace_binary(data)
        self.record = Record(self._order, MATCH, inputs, checksum(data), checksum(data), unit.dialect.name)
        notes = [self._about_binary(WARNING, f"every distance changes: {rescaling}")] * bool(rescaling)
        return self.outcome(BUILT, *warnings, *notes)._replace(backup=backup)

    def _settings(self) -> tuple[Settings, Workspace]:
        """The order's spare reading cobkit.toml again, unless it has some that depend on the source's text."""
        chosen = self._request.settings
        own = Settings(*json.loads(self._order.settings))
        if (own.dialect, tuple(own.defines)) != (chosen.dialect, chosen.defines):
            return chosen, self._workspace
        folders = tuple([os.path.join(self._home, name) for name in own.include_dirs])
        return own._replace(include_dirs=folders, defines=chosen.defines), self._workspace.unconfigured

    def _reason_to_hold(self, is_unexplained: bool, now: str, rescaling: str) -> str:
        order = self._order
        if order.rival:
            return f"both {order.source} and {order.rival} would build it; name one, or skip one in {CONFIG_NAME}"
        if self._request.force or not is_unexplained:
            return ""
        if order.held == now or not (order.config or self._is_named):
            return "its source does not explain it"
        if self.record.is_patched and not self._is_named:
            return "it changed since the last build, and its source did not"
        return rescaling if rescaling and not self._is_scale_meant() else ""

    def _is_scale_meant(self) -> bool:
        """It was given in the call, or set in cobkit.toml after the binary came into the game."""
        if self._request.settings.linear_scale:
            return True
        if self._last:
            return self._last.order.settings != self._order.settings
        config, binary = os.stat(os.path.join(self._home, self._order.config) or "."), os.stat(self._binary)
        return config.st_mtime_ns > max(binary.st_mtime_ns, binary.st_ctime_ns)

    def _read_binary(self) -> bytes | None:
        return self._workspace.files.read(self._binary) if os.path.isfile(self._binary) else None

    def _replace_binary(self, data: bytes) -> str | None:
        # Read again, since another build may have got there meanwhile.
        old = self._read_binary()
        if old == data:
            return None
        backup = back_up(self._binary, old, self._home) if old else None
        write_atomically(self._binary, data)
        return backup

    def _about_binary(self, severity: str, message: str) -> Diagnostic:
        return Diagnostic(severity, "", message, Span(self._binary))


def _difference(match: Match, unit: Compilation) -> tuple[str, tuple[str, ...]]:
    """In a few words, and line by line."""
    from cobkit.project.diff.comparison import change_lines, changes_from, summary

    if match.binary is None:
        return "it is not a COB file that cobkit can read", ()
    changes = changes_from(match.binary, unit)
    return summary(changes), tuple(change_lines(changes))
