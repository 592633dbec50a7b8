"""The public calls that look at many files, or at the game around one."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from cobkit.diagnostics import Diagnostic
from cobkit.files import StrPath, as_texts
from cobkit.light_typing import TYPE_CHECKING
from cobkit.settings import Settings, normalized
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.project.survey import Verdict

_DEFAULTS = Settings()


def lint_paths(
    paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS, rules: Collection[str] | None = None
) -> list[Diagnostic]:
    """The findings in files, folders, archives or games, the gravest first. A faulty file is a finding too."""
    from cobkit.lint import engine, survey

    selection = engine.Selection() if rules is None else engine.Selection(frozenset(rules))
    return survey.lint_paths(as_texts(paths), normalized(settings), Workspace(), selection)[0]


def verify_paths(paths: StrPath | Iterable[StrPath], settings: Settings = _DEFAULTS) -> list[Verdict]:
    """For each script, whether its source and its binary agree."""
    from cobkit.project.survey import verify

    return verify(as_texts(paths), normalized(settings), Workspace())


def format_source(text: str) -> str:
    """BOS in the one style of `cobkit fmt`."""
    from cobkit.formatter.formatting import format_text

    return format_text(text)
