"""This module finds what files include, from their text alone. An include under an `#if` counts too."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from cobkit.base.diagnostics import CobkitError
from cobkit.base.text import decode_text, unify_line_ends
from cobkit.workspace import IncludeError, Workspace

_INCLUDE = r'(?i)#\s*include\s*["<]([^"<>\n]{1,520})'


def included_names(path: str, workspace: Workspace, suffix: str = "") -> list[str]:
    """Returns the names in a file's includes that end in a suffix. Comments do not count."""
    try:
        text = decode_text(workspace.files.read(path), path)
    except CobkitError:
        return []
    if suffix not in text.lower() or not any(name.lower().endswith(suffix) for name in re.findall(_INCLUDE, text)):
        return []
    from cobkit.bos.lexer import blank_comments

    names = re.findall(_INCLUDE, blank_comments(unify_line_ends(text))[0])
    return [name for name in names if name.lower().endswith(suffix)]


def included_sources(path: str, workspace: Workspace) -> list[str]:
    """Returns the names of the .bos files that a file includes."""
    return included_names(path, workspace, ".bos")


def file_name(include: str) -> str:
    """Returns the last part of an included name, in lower case."""
    return include.replace("\\", "/").rpartition("/")[2].lower()


def resolve(name: str, includer: str, source: str, folders: tuple[str, ...], workspace: Workspace) -> str | None:
    """Returns the file that an include in `includer` gives while `source` is compiled, if there is one."""
    try:
        return workspace.find_include(name, os.path.dirname(includer), os.path.dirname(source), folders)
    except IncludeError:
        return None


def headers_of(source: str, folders: tuple[str, ...], workspace: Workspace) -> Iterator[tuple[str, str | None]]:
    """Yields the name in each include that a source reaches, with the file that it gives."""
    pending = [source]
    seen = {source}
    while pending:
        includer = pending.pop()
        for name in workspace.shared(included_names, includer):
            path = resolve(name, includer, source, folders, workspace)
            yield name, path
            if path and path not in seen:
                seen.add(path)
                pending.append(path)
