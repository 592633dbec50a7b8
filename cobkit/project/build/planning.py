"""This module decides which source builds which binary. A plan holds until a folder or a cobkit.toml changes."""

from __future__ import annotations

import os
from zlib import crc32

from cobkit.base.diagnostics import refusal
from cobkit.base.file_kinds import refuse_other_kind
from cobkit.base.light_typing import Any
from cobkit.base.settings import Settings
from cobkit.project.build.cache import BuildCache
from cobkit.project.build.tasks import BuildTask
from cobkit.project.pairing import Pairing, distance
from cobkit.workspace import CONFIG_NAME, Workspace


def named_task(path: str, home: str, chosen: Settings, workspace: Workspace) -> BuildTask:
    """Returns the task for a source, or for the source of a binary, that the user named."""
    refuse_other_kind(path)
    pairing = workspace.shared(Pairing, home)
    sources = pairing.nearest_sources(path) if path.lower().endswith(".cob") else [os.path.normpath(path)]
    if not sources:
        raise refusal(path, "it has no source; 'cobkit decompile' can recover one")
    source, *rivals = sources
    if not source.lower().endswith(".bos"):
        raise refusal(path, "this is not a .bos file; to build the users of a header, name the game")
    # Where the disk ignores letter case, the user may have typed another one.
    source = workspace.files.find(*os.path.split(source)) or source
    binary = workspace.binary_of(source) or pairing.far_binary(source) or pairing.new_binary(source)
    return _task(source, binary, chosen, workspace)._replace(rival=rivals[0] if rivals else "")


def make_plan(home: str, chosen: Settings, key: str, cache: BuildCache, workspace: Workspace) -> dict[str, Any]:
    """Returns the tasks of a whole game, what it leaves out and the warnings about cobkit.toml, and caches them."""
    watched, texts = _watched(home)
    # They are looked at before they are used, so that an edit meanwhile shows next time.
    for path in (*watched, *texts):
        cache.checksum_of(path)
    pairing = workspace.shared(Pairing, home)
    claims: dict[str, list[tuple[str, str]]] = {}
    for source, found in pairing.pairs:
        if source:
            binary = found or pairing.new_binary(source)
            # The letter case of a new binary is not settled yet.
            claims.setdefault(os.path.normpath(binary) if found else binary.lower(), []).append((source, binary))
    tasks = []
    for pairs in claims.values():
        for source, binary in pairs:
            rivals = [o for o, _ in pairs if o != source and distance(o, binary) <= distance(source, binary)]
            tasks.append(_task(source, binary, chosen, workspace)._replace(rival=rivals[0] if rivals else ""))
    if pairing.left_out or any(not binary for _, binary in pairing.pairs):
        # An include decides whether a .bos with no binary is a unit or a header.
        watched += texts
    config = workspace.config(home)
    plan: dict[str, Any] = {"tasks": tasks, "left_out": pairing.left_out}
    plan["sourceless"] = [pair.binary for pair in pairing.pairs if not pair.source]
    plan["has_warnings"] = bool(config and config.warnings)
    cache.store_plan(key, watched, plan, [task.source for task in tasks])
    return plan


def _task(source: str, binary: str, chosen: Settings, workspace: Workspace) -> BuildTask:
    config = workspace.config(os.path.dirname(source))
    shared = workspace.shared(_shared_settings, config.folder) if config else None
    settings = ascii([chosen, workspace.settings_for(source, chosen), shared])
    return BuildTask(source, binary, f"{crc32(settings.encode()):08x}")


def _shared_settings(folder: str, workspace: Workspace) -> int:
    """Returns a checksum of what a cobkit.toml says about all units, besides their settings."""
    config = workspace.config(folder)
    assert config
    missing = [name for name in config.common.get("held", ()) if workspace.files.find(folder, name) is None]
    return crc32(ascii([config.rules, config.common.get("held"), missing]).encode())


def _watched(home: str) -> tuple[list[str], list[str]]:
    """Returns the folders and cobkit.toml files of a game, and its sources and headers."""
    watched, texts = [], []
    for top, inner, names in os.walk(home or "."):
        inner[:] = [name for name in inner if name[0] != "."]
        folder = top if home else top[2:]
        watched += [folder, *[os.path.join(folder, name) for name in names if name.lower() == CONFIG_NAME]]
        texts += [os.path.join(folder, name) for name in names if name.lower().endswith((".bos", ".h"))]
    return watched, texts
