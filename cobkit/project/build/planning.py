"""Decides which source builds which binary. The plan holds until a folder or a cobkit.toml changes."""

from __future__ import annotations

import json
import os

from cobkit.base.settings import Settings
from cobkit.project.build.state import State
from cobkit.project.build.tasks import BuildTask, Record
from cobkit.project.pairing import Pairing, distance
from cobkit.project.statuses import MATCH
from cobkit.workspace import CONFIG_NAME, Workspace


def order_for(
    source: str, binary: str, chosen: Settings, state: State, workspace: Workspace, rival: str = ""
) -> BuildTask:
    config = workspace.config(os.path.dirname(source))
    settings = workspace.settings_for(source, chosen)
    settings = settings._replace(include_dirs=tuple(map(state.name_of, settings.include_dirs)))
    return BuildTask(
        state.name_of(source),
        state.name_of(binary),
        json.dumps(settings),
        state.name_of(config.path) if config else "",
        config.held(source) if config else "",
        rival and state.name_of(rival),
    )


def make_plan(chosen: Settings, state: State, workspace: Workspace) -> None:
    """Fills `state.plan`, all but its key."""
    watched: dict[str, str] = {}
    neighbours = []
    for top in (state.home, *chosen.include_dirs):
        for folder, inner, names in os.walk(top or "."):
            inner[:] = [name for name in inner if name[0] != "." and top == state.home]
            name = state.name_of(os.path.join(folder if top else folder[2:], ""))
            for own in [name, *[name + entry for entry in names if entry.lower() == CONFIG_NAME]]:
                watched[own] = state.checksum_of(own)
            if any(entry.lower().endswith((".bos", ".h")) for entry in names):
                neighbours += [name + entry for entry in names if not entry.lower().endswith(".cob")]
    _forget_shadowed(set(neighbours).difference(state.plan.get("neighbours", ())), state)
    # Before the compiler reads them, so that an edit meanwhile shows next time.
    for name in [name for name in neighbours if name.lower().endswith(".h")]:
        state.checksum_of(name)

    layout = Pairing(state.home, workspace)
    claims: dict[str, list[tuple[str, str]]] = {}
    for source, found in layout.pairs:
        if source:
            binary = found or layout.new_binary(source)
            # A new binary's letter case is not settled yet.
            claims.setdefault(os.path.normpath(binary) if found else binary.lower(), []).append((source, binary))
    orders = []
    for pairs in claims.values():
        for source, binary in pairs:
            rivals = [o for o, _ in pairs if o != source and distance(o, binary) <= distance(source, binary)]
            orders.append(order_for(source, binary, chosen, state, workspace, *rivals[:1]))
    state.plan = {"watched": watched, "neighbours": neighbours, "orders": orders}
    state.is_changed = True


def _forget_shadowed(appeared: set[str], state: State) -> None:
    """A new file may be a header that was missing, or be found before the one in use."""
    names = {os.path.basename(name).lower() for name in appeared}
    for source, stored in state.units.items() if names else ():
        record = Record(*stored)
        if record.status != MATCH or any(os.path.basename(name).lower() in names for name in record.inputs):
            state.units[source] = record._replace(inputs={})
