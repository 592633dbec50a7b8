"""This module pairs the scripts of two folders or archives for a comparison."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from cobkit.base.diagnostics import CobkitError, refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.fs.outputs import is_other_work
from cobkit.fs.paths import stem_of, with_suffix
from cobkit.project.pairing import Pairing, folder_of
from cobkit.workspace import CONFIG_NAME, Workspace

_SUFFIXES = (".cob", ".bos")


class FilePair(NamedTuple):
    """These are two files to compare. One is None if only the other side has the script."""

    old: str | None
    new: str | None
    sources: tuple[str, str] | None = None
    """If the files are binaries, these are their sources, unless those cannot have changed."""


def pair_files(old: str, new: str, workspace: Workspace) -> list[FilePair]:
    """Returns the files that may differ. Where both sides have a unit's binary, that is what is compared."""
    files = workspace.files
    are_folders = [files.is_folder(path) for path in (old, new)]
    for path, is_folder in zip((old, new), are_folders):
        if not is_folder and is_other_work(path) and not path.lower().endswith((*_SUFFIXES, ".coba", ".h")):
            raise refusal(path, "only .bos, .cob and .coba files, folders and archives can be compared")
    if not any(are_folders):
        return [FilePair(old, new)]
    trees = [
        _tree(path, workspace) if is_folder else {os.path.basename(path).lower(): path}
        for path, is_folder in zip((old, new), are_folders)
    ]
    scripts = [{name: path for name, path in tree.items() if name.endswith(_SUFFIXES)} for tree in trees]
    for path, found in zip((old, new), scripts):
        if not found:
            raise refusal(path, "there is no .bos or .cob file here")
    pairs = _pair_up(scripts[0], scripts[1])
    if not all(are_folders):
        pairs = [pair for pair in pairs if pair.old and pair.new]
        if not pairs:
            file, folder = (new, old) if are_folders[0] else (old, new)
            raise refusal(folder, f"there is no script '{stem_of(file)}' here")
        return pairs

    def is_same(one: str | None, other: str | None) -> bool:
        with suppress(CobkitError):
            return bool(one and other and files.read(one) == files.read(other))
        return False

    pairing = workspace.shared(Pairing, workspace.home(folder_of(new, workspace)))
    sources = [pair for pair in pairs if pair.old and pair.new and _is_source(pair.old) and _is_source(pair.new)]
    edited = {pair for pair in sources if not is_same(pair.old, pair.new)}
    others = {name for tree in trees for name in tree if not name.endswith(_SUFFIXES)}
    # Equal sources can compile differently only through headers or settings, and a .bos may be a header.
    is_shared_changed = not all(is_same(trees[0].get(name), trees[1].get(name)) for name in others)
    headers = {entry.path for entry in pairing.left_out if entry.is_header} if edited or is_shared_changed else set()
    is_shared_changed |= any(os.path.normpath(pair.new or "") in headers for pair in edited)

    binaries = {
        os.path.normpath(p.new): p for p in pairs if p.old and p.new and not _is_source(p.old) and not _is_source(p.new)
    }
    result = {pair: pair for pair in pairs}
    for pair in sources:
        del result[pair]
        assert pair.old
        assert pair.new
        if (pair in edited or is_shared_changed) and os.path.normpath(pair.new) not in headers:
            built = binaries.get(os.path.normpath(workspace.binary_of(pair.new) or pairing.far_binary(pair.new) or ""))
            if built:
                result[built] = built._replace(sources=(pair.old, pair.new))
            else:
                result[pair] = pair
    kept = [pair for pair in result.values() if pair.sources or _is_source(pair.new or "") or not is_same(*pair[:2])]
    return sorted(kept, key=lambda pair: _binaries_first((pair.old or pair.new or "").lower()))


def _is_source(path: str) -> bool:
    return path.lower().endswith(".bos")


def _tree(folder: str, workspace: Workspace) -> dict[str, str]:
    start = len(os.path.join(folder, ""))
    return {path[start:].lower(): path for path in workspace.files.walk(folder, *_SUFFIXES, ".h", ".inc", CONFIG_NAME)}


def _pair_up(old: dict[str, str], new: dict[str, str]) -> list[FilePair]:
    """Pairs by path, then by name alone, and a source with a binary only where its own kind is lacking."""
    old, new = dict(old), dict(new)
    pairs = []
    keys: list[Callable[[str], str]] = [str, os.path.basename, partial(with_suffix, suffix=""), stem_of]
    for key in keys:
        waiting: dict[str, list[str]] = {}
        for name in sorted(new, key=_binaries_first, reverse=True):
            waiting.setdefault(key(name), []).append(name)
        for name in sorted(old, key=_binaries_first):
            if waiting.get(key(name)):
                pairs.append(FilePair(old.pop(name), new.pop(waiting[key(name)].pop())))
    told = {stem_of(pair.old or "") for pair in pairs}
    single = [*[FilePair(path, None) for path in old.values()], *[FilePair(None, path) for path in new.values()]]
    # A source that came or went with its binary is not listed as well.
    told |= {stem_of(path) for path in (*old.values(), *new.values()) if not _is_source(path)}
    return pairs + [p for p in single if not _is_source(path := p.old or p.new or "") or stem_of(path) not in told]


def _binaries_first(name: str) -> tuple[str, bool, str]:
    return stem_of(name), not name.endswith(".cob"), name
