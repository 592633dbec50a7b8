"""This module has what a build asks of one unit, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cobkit.base.diagnostics import Diagnostic, Span
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.settings import Settings
from cobkit.project.plain_values import packed, unpacked
from cobkit.project.statuses import BUILT, MATCH
from cobkit.workspace import Workspace

UNEXPLAINED = "its source does not explain it"

Grader = Callable[[Iterable[Diagnostic], str, Workspace], list[Diagnostic]]
"""A grader takes the warnings about a source, and returns those that are not silenced, with their severities."""


class BuildRequest(NamedTuple):
    """A request has the options of one build."""

    settings: Settings = Settings()
    force: bool = False
    """It also replaces binaries that would be held."""
    check: bool = False
    """It writes nothing."""
    is_repeat: bool = False
    """It follows another build, so not even a named source is compiled again unless something changed."""
    is_survey: bool = False
    """It is a check for another command, which wants no error for a folder with no source or for a held unit."""
    grade: Grader | None = None


class BuildTask(NamedTuple):
    """A task is one source, with the binary that it builds."""

    source: str
    binary: str
    settings: str
    """This text changes whenever a setting of the unit does."""
    rival: str = ""
    """This other source has as good a claim to the binary."""


class BuildResult(NamedTuple):
    """A result says what a build did about one unit."""

    source: str
    binary: str
    status: str
    """It is built, match, held or error. A check gives stale or no-binary where a build would write."""
    diagnostics: tuple[Diagnostic, ...] = ()
    reason: str = ""
    """This says why the binary is held."""
    difference: str = ""
    """This says in a few words how a held or stale binary differs from its source."""
    causes: tuple[Span, ...] = ()
    """If only lines of headers make it differ, these are the lines."""
    lost: tuple[str, ...] = ()
    """These lines show how a build would change a held binary."""
    is_accepted: bool = False
    """cobkit.toml holds the binary, and neither it nor its source has changed since."""
    digest: str = ""
    """This changes whenever the binary or the meaning of the source does."""
    mended: tuple[str, ...] = ()
    backup: str | None = None
    is_fresh: bool = True
    """It is false if nothing has changed since the last build, so that the unit was not compiled."""

    @property
    def has_failed(self) -> bool:
        """Tells whether someone has to act before the binary is what it should be."""
        return self.status not in (MATCH, BUILT) and not self.is_accepted


def packed_result(result: BuildResult) -> tuple[Any, ...]:
    """Returns a result as plain values, for a cache."""
    plain: Any = {"diagnostics": packed(result.diagnostics), "causes": [tuple(span) for span in result.causes]}
    return tuple(result._replace(**plain))


def unpacked_result(stored: Any) -> BuildResult:
    """Returns the result that `packed_result` was given."""
    result: Any = BuildResult(*stored)
    diagnostics, causes = tuple(unpacked(result.diagnostics)), tuple([Span(*span) for span in result.causes])
    return BuildResult(*stored)._replace(diagnostics=diagnostics, causes=causes, lost=tuple(result.lost))
