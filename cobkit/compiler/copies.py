"""Keeps a copied source from taking cobkit.toml's usual scale where its original has another."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from cobkit.base.diagnostics import ERROR, CobkitError, Problem
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.base.settings import Settings, format_scale
from cobkit.compiler.scale_inference import LINEAR, distances_in
from cobkit.workspace import Workspace

if TYPE_CHECKING:
    from cobkit.compiler.unit import Compilation

_LEAST_LIKENESS = 0.5
"""The share of their distinct lines that a copy and its original have in common."""


class _Built(NamedTuple):
    name: str
    scale: float
    lines: frozenset[str]


def check_copy(unit: Compilation, workspace: Workspace) -> None:
    """For a unit with no binary, whose constants are still text, and whose scale no flag has chosen."""
    folder = os.path.dirname(unit.path)
    config = workspace.config(folder)
    if not config or unit.fixed(Settings())[0][LINEAR] or not config.has_only_usual_scale(unit.path):
        return
    if not (distances := distances_in(unit.emitter.code)):
        return
    scale, lines = config.settings_for(unit.path, Settings()).linear_scale, _lines(unit.path, workspace)
    others = _built_in(folder, workspace)
    original = max(others, key=lambda other: (_likeness(lines, other.lines), other.scale == scale), default=None)
    if scale and original and original.scale != scale and _likeness(lines, original.lines) >= _LEAST_LIKENESS:
        theirs, usual = format_scale(original.scale), format_scale(scale)
        message = (
            f"this looks like a copy of {original.name}, where [1] is {theirs} and not the game's usual {usual}; "
            f"add the line '.linear_scale {theirs}' or '.linear_scale {usual}'"
        )
        first = next(word for word in unit.emitter.code if word in distances)
        unit.emitter.report(Problem(ERROR, "unknown-scale", message, first), unit.emitter.code.index(first))


def lookalikes(sources: list[str], originals: list[str], workspace: Workspace) -> Iterator[str]:
    """The sources that could be taken for a copy of one of the originals."""
    others = [_lines(path, workspace) for path in originals]
    for path in sources if others else ():
        lines = _lines(path, workspace)
        if any(_likeness(lines, other) >= _LEAST_LIKENESS for other in others):
            yield path


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)


def _lines(path: str, workspace: Workspace) -> frozenset[str]:
    try:
        return frozenset(map(str.strip, workspace.source(path).lines))
    except CobkitError:
        return frozenset()


@lru_cache(1)
def _built_in(folder: str, workspace: Workspace) -> list[_Built]:
    found = []
    for name in sorted(workspace.files.names(folder)):
        path = os.path.join(folder, name)
        if name.lower().endswith(".bos") and workspace.file_in(folder, name) and workspace.binary_of(path):
            with suppress(CobkitError):
                if scale := workspace.settings_for(path, Settings()).linear_scale:
                    found.append(_Built(name, scale, _lines(path, workspace)))
    return found
