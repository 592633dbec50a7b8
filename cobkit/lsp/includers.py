"""This module finds the sources that may include a file, without compiling them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from cobkit.base import limits
from cobkit.base.diagnostics import CobkitError
from cobkit.base.text import decode_text
from cobkit.formatter.formatting import SUFFIXES
from cobkit.fs.files import Files
from cobkit.fs.paths import parent_of
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.lsp.buffers import EditorWorkspace, file_key, stamp

# Also in a #define, since a macro may name the file.
_NAMED = re.compile(r'#[ \t]*(?:include[ \t]*["<]|define\b[^"\n]*")([^">\n]*)', re.IGNORECASE)


def possible_includers(paths: list[str], workspace: EditorWorkspace) -> list[str]:
    """Returns the .bos files that name one of the files, or name a file that does. Open ones come first."""
    buffers = workspace.files.buffers
    folders = dict.fromkeys(map(os.path.dirname, paths))
    nearby = {file_key(other): other for folder in folders for other in _nearby(folder, workspace)}
    named_by: dict[str, list[str]] = {}
    for key, other in ({key: buffer.path for key, buffer in buffers.items()} | nearby).items():
        for name in _named(buffers[key].text) if key in buffers else _named_on_disk(other, stamp(other)):
            named_by.setdefault(name, []).append(other)
    found = list(paths)
    for included in found:
        found += named_by.pop(os.path.basename(included).lower(), [])
    sources = [other for other in dict.fromkeys(found[len(paths) :]) if other.lower().endswith(".bos")]
    return sorted(sources, key=lambda source: file_key(source) not in buffers)


def _nearby(folder: str, workspace: EditorWorkspace) -> Iterator[str]:
    files = workspace.files
    around = workspace.surroundings(folder)
    if os.path.basename(around.script_folders[-1]).lower() == SCRIPTS_FOLDER:
        yield from files.walk(around.script_folders[-1], *SUFFIXES)
    elif around.engine:
        yield from files.walk(around.root, *SUFFIXES)
    else:
        # Outside a game, the folder might be a whole home or disk.
        for near in (folder, parent_of(folder)):
            yield from (os.path.join(near, n) for n in sorted(files.names(near)) if n.lower().endswith(SUFFIXES))


def _named(text: str) -> set[str]:
    return {name.replace("\\", "/").rpartition("/")[2].lower() for name in _NAMED.findall(text)}


@lru_cache(limits.CACHE_ENTRIES)
def _named_on_disk(path: str, _stamp: object) -> set[str]:
    try:
        return _named(decode_text(Files().read(path), path)) if os.path.isfile(path) else set()
    except CobkitError:
        return set()
