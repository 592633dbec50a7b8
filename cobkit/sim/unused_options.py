"""This module says when the options that compile a source were given for a run of binaries."""

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.diagnostics import WARNING, Diagnostic, Span
from cobkit.base.settings import Settings

_OPTIONS = {
    "defines": "-D",
    "dialect": "--dialect",
    "cob_version": "--cob-version",
    "linear_scale": "--linear-scale",
    "angular_scale": "--angular-scale",
    "rounding": "--rounding",
}
"""-I is not among them, since it also finds the headers of the source that a binary's findings go on."""


def source_options(settings: Settings) -> list[str]:
    """Returns the given options that change how a source is compiled."""
    return [option for field, option in _OPTIONS.items() if getattr(settings, field)]


def unused_options(settings: Settings, scripts: Sequence[str]) -> list[Diagnostic]:
    """Returns one warning if such options were given, and some of the scripts are not sources."""
    options = source_options(settings)
    built = list(dict.fromkeys(path for path in scripts if not path.lower().endswith(".bos")))
    if not options or not built:
        return []
    subject = "this file is" if len(built) == 1 else f"this file and {len(built) - 1} more are"
    message = (
        f"{subject} run unchanged, without {', '.join(options)}; name a .bos, or build with the same options first"
    )
    return [Diagnostic(WARNING, "", message, Span(built[0]))]
