"""Builds what has changed. A run with nothing to do imports no compiler."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial

from cobkit.base.diagnostics import refusal
from cobkit.base.light_typing import NamedTuple
from cobkit.base.settings import Settings
from cobkit.project.build.state import UNKNOWN, State
from cobkit.project.build.tasks import BuildResult, BuildTask, Record
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import Pairing, folder_of, lies_in
from cobkit.project.statuses import MATCH
from cobkit.workspace import Workspace


class BuildRequest(NamedTuple):
    settings: Settings = Settings()
    force: bool = False
    """Also replaces binaries that would be held back."""
    check: bool = False
    """Writes nothing, and trusts no cache."""
    is_repeat: bool = False
    """Follows another build, so that not even a named source is compiled again unchanged."""


def build(
    paths: Sequence[str], request: BuildRequest, workspace: Workspace, run: Runner | None = None
) -> list[BuildResult]:
    """Of the sources that the paths name or hold."""
    by_home: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        by_home.setdefault(workspace.home(folder_of(path, workspace)), []).append(path)
    outcomes = []
    for home, own in by_home.items():
        outcomes += _Build(home, request, workspace).run(own, run or in_turn(workspace))
    return outcomes


class _Build:
    def __init__(self, home: str, request: BuildRequest, workspace: Workspace) -> None:
        self._state = State(home, is_blank=request.check)
        self._request = request
        self._workspace = workspace
        self._spelling = [os.getcwd(), home]

    def run(self, paths: list[str], run: Runner) -> list[BuildResult]:
        state = self._state
        named = [self._named(path) for path in paths if not self._workspace.files.is_folder(path)]
        held_in = [order for path in paths if self._workspace.files.is_folder(path) for order in self._below(path)]
        orders = {order.source: (order, False) for order in held_in} | {order.source: (order, True) for order in named}
        outcomes: dict[str, BuildResult] = {}
        pending = []
        for name, (order, is_named) in orders.items():
            record = Record(*state.units[name]) if name in state.units else None
            is_source_same = record is not None and self._has_same_inputs(record)
            if record and is_source_same and self._still_holds(record, order, is_named):
                source, binary = state.path_of(name), state.path_of(order.binary)
                outcomes[name] = BuildResult(source, binary, record.status, record.message, is_fresh=False)
            else:
                state.checksum_of(name)
                pending.append((order, record, is_named, is_source_same))
        if pending:
            from cobkit.project.build.updating import update

            for outcome, record in run(partial(update, state.home, self._request), pending):
                outcomes[record.order.source] = outcome
                self._remember(record)
        if not self._request.check:
            state.save()
        return [outcomes[name] for name in orders]

    def _has_same_inputs(self, record: Record) -> bool:
        # All are looked at now, before the compiler reads them.
        now = {name: self._state.checksum_of(name) for name in record.inputs}
        return bool(now) and now == record.inputs and UNKNOWN not in now.values()

    def _still_holds(self, record: Record, order: BuildTask, is_named: bool) -> bool:
        if tuple(record.order) != order or record.binary != self._state.checksum_of(order.binary):
            return False
        return self._request.is_repeat or (not is_named and (record.status == MATCH or not self._request.force))

    def _remember(self, record: Record) -> None:
        state = self._state
        inputs = {name: state.checksum_since_start(name) for name in map(state.name_of, record.inputs)}
        state.units[record.order.source] = record._replace(inputs=inputs)
        state.is_changed = True

    def _named(self, path: str) -> BuildTask:
        from cobkit.project.build.planning import order_for

        workspace = self._workspace
        layout = Pairing(self._state.home, workspace)
        source = layout.source_of(path) if path.lower().endswith(".cob") else os.path.normpath(path)
        if not source:
            raise refusal(path, "it has no source; 'cobkit decompile' can recover one")
        if not source.lower().endswith(".bos"):
            raise refusal(path, "this is no .bos file; to build the users of a header, name the game")
        binary = workspace.binary_of(source) or layout.far_binary(source) or layout.new_binary(source)
        return order_for(source, binary, self._request.settings, self._state, workspace)

    def _below(self, folder: str) -> list[BuildTask]:
        state = self._state
        if not os.path.isdir(folder or "."):
            raise refusal(folder, "an archive cannot be built in place; unpack it first")
        key = [*self._spelling, ascii(self._request.settings)]
        watched = state.plan.get("watched", {})
        if state.plan.get("key") != key or any([state.checksum_of(name) != was for name, was in watched.items()]):
            from cobkit.project.build.planning import make_plan

            if state.plan.get("key", key)[:2] != key[:2]:
                # Messages spell paths as the last call did.
                state.units |= {n: Record(*r)._replace(inputs={}) for n, r in state.units.items() if r[1] != MATCH}
            make_plan(self._request.settings, state, self._workspace)
            state.plan["key"] = key
        orders = [BuildTask(*order) for order in state.plan["orders"]]
        if not lies_in(state.home or ".", folder):
            orders = [o for o in orders if any(lies_in(state.path_of(name), folder) for name in (o.source, o.binary))]
        if not orders:
            raise refusal(folder, "there is no .bos file to build here")
        return orders
