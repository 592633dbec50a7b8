"""This module builds what has changed. A run with nothing to do imports no compiler."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence

from cobkit.base.diagnostics import WARNING, CobkitError, Diagnostic, refusal
from cobkit.base.light_typing import TYPE_CHECKING, NamedTuple
from cobkit.fs.outputs import OWN_FOLDER, write_with_backup
from cobkit.fs.paths import lies_in, path_key
from cobkit.fs.roots import SCRIPTS_FOLDER
from cobkit.project.build.cache import BuildCache
from cobkit.project.build.tasks import UNEXPLAINED, BuildRequest, BuildResult, BuildTask
from cobkit.project.jobs import Runner, in_turn
from cobkit.project.pairing import LeftOut, Pair, folder_of
from cobkit.project.statuses import BUILT, FAULTY, HELD, MATCH
from cobkit.workspace import RECORDS_NAME, Workspace

if TYPE_CHECKING:
    from cobkit.project.init.driver import InitResult


class BuildReport(NamedTuple):
    """This is all that a build did."""

    results: list[BuildResult]
    left_out: list[LeftOut]
    warnings: list[Diagnostic]
    """These are about cobkit.toml."""
    adopted: list[InitResult]
    """This build wrote these cobkit.toml files."""


def build(paths: Sequence[str], request: BuildRequest, workspace: Workspace, run: Runner | None = None) -> BuildReport:
    """Brings the binaries of the sources that the paths name or hold up to date."""
    by_home: dict[str, list[str]] = {}
    for path in dict.fromkeys(paths):
        by_home.setdefault(workspace.home(folder_of(path, workspace)), []).append(path)
    report = BuildReport([], [], [], [])
    for home, own in by_home.items():
        _GameBuild(home, request, workspace, run or in_turn(workspace), report).build(own)
    return report


def stale_binaries(folder: str, workspace: Workspace) -> list[str]:
    """Returns the binaries that a build would change or could not make. It writes nothing.

    A folder with no source has none. What cobkit.toml holds is accepted.
    """
    results = build([folder], BuildRequest(check=True, is_survey=True), workspace).results
    return [result.binary for result in results if result.has_failed]


class _GameBuild:
    def __init__(
        self, home: str, request: BuildRequest, workspace: Workspace, run: Runner, report: BuildReport
    ) -> None:
        self._home = home
        self._request = request
        self._workspace = workspace
        self._run = run
        self._report = report
        self._files = [os.path.join(home, OWN_FOLDER, RECORDS_NAME)]
        """A refusal may depend on any of these."""
        self._game_checksum = functools.cache(lambda: self._cache.checksum_of_all(self._files))
        # `build --check` is the last word in CI, so it trusts nothing that an earlier run left.
        self._cache = BuildCache(home, workspace, is_blank=request.check and not request.is_survey)

    def build(self, paths: list[str]) -> None:
        request, workspace, cache = self._request, self._workspace, self._cache
        folders = [path for path in paths if workspace.files.is_folder(path)]
        files = [path for path in paths if path not in folders]
        for folder in folders:
            if not os.path.isdir(folder or ".") and not request.check:
                raise refusal(folder, "an archive cannot be built in place; unpack it first")
        named = self._named_tasks(files)
        adopted = self._adopt(folders, named)
        if adopted:
            named = self._named_tasks(files)
        tasks = {task.source: task for task in (*self._tasks_below(folders), *named)}
        if files and (config := workspace.config(self._home)) and not folders:
            self._report.warnings.extend(config.warnings)

        sources = {task.source for task in named}
        results = self._adopted_results(adopted, tasks, sources) if adopted else {}
        self._files += [path for task in named for path in (task.source, task.binary)]
        pending = []
        for source, task in tasks.items():
            if source in results:
                continue
            found = cache.result(task, self._game_checksum)
            if found and found.has_failed and request.check:
                # A build says why it wrote nothing. A check asks another question: whether the binary is out of date.
                found = None
            is_asked_again = source in sources or (request.force and found and found.status != MATCH)
            if found and (request.is_repeat or not is_asked_again):
                results[source] = found
            else:
                pending.append((task, source in sources))
        if pending:
            results |= self._update(pending)
        if not request.check:
            cache.save()
        self._report.results.extend(results[source] for source in tasks)

    def _named_tasks(self, files: list[str]) -> list[BuildTask]:
        if not files:
            return []
        from cobkit.project.build.planning import named_task

        return [named_task(path, self._home, self._request.settings, self._workspace) for path in files]

    def _tasks_below(self, folders: list[str]) -> list[BuildTask]:
        if not folders:
            return []
        home, request, workspace = self._home, self._request, self._workspace
        key = ascii(request.settings)
        plan = self._cache.plan(key)
        if plan is None:
            from cobkit.project.build.planning import make_plan

            plan = make_plan(home, request.settings, key, self._cache, workspace)
        if plan["has_warnings"] and (config := workspace.config(home)):
            self._report.warnings.extend(config.warnings)
        tasks = [BuildTask(*task) for task in plan["tasks"]]
        self._files += [*[path for task in tasks for path in (task.source, task.binary)], *plan["sourceless"]]
        found = []
        for folder in folders:
            own = tasks if lies_in(home, folder) else [t for t in tasks if Pair(t.source, t.binary).lies_in(folder)]
            left_out = [LeftOut(*entry) for entry in plan["left_out"] if lies_in(entry[0], folder)]
            if not own and not left_out and not request.is_survey:
                raise refusal(folder, "there is no .bos file to build here")
            self._report.left_out.extend(left_out)
            found += own
        return found

    def _adopt(self, folders: list[str], named: list[BuildTask]) -> InitResult | None:
        """Writes cobkit.toml if the game has none, so that its scales are inferred only this once."""
        home, request, workspace = self._home, self._request, self._workspace
        if request.check or workspace.config_path(home) or not os.path.isdir(home or "."):
            return None
        is_game = workspace.surroundings(home).game is not None or os.path.basename(path_key(home)) == SCRIPTS_FOLDER
        if not folders and not is_game:
            # A file that is named outside any game may lie in a vast folder, which is not the user's project.
            return None
        from cobkit.project.init.driver import init_for_build

        sources = {path_key(task.source) for task in named}

        def is_named(pair: Pair) -> bool:
            return path_key(pair.source or "") in sources

        def is_built(pair: Pair) -> bool:
            return is_named(pair) or any(map(pair.lies_in, folders))

        try:
            adopted = init_for_build(
                home, request.settings, is_built, is_built if request.force else is_named, workspace, self._run
            )
        except CobkitError as error:
            self._report.warnings.extend(diagnostic._replace(severity=WARNING) for diagnostic in error.diagnostics)
            return None
        if adopted:
            workspace.look_afresh()
            self._report.adopted.append(adopted)
        return adopted

    def _adopted_results(
        self, adopted: InitResult, tasks: dict[str, BuildTask], named: set[str]
    ) -> dict[str, BuildResult]:
        """Returns the results of the pairs that have just been matched or held, to save compiling them again."""
        from cobkit.compiler.scales.records import save_records

        chosen = self._request.settings
        held = {one.verdict.source for one in adopted.settings.held}
        results, records = {}, {}
        for one in adopted.examinations:
            verdict = one.verdict
            source, binary = verdict.source or "", verdict.binary or ""
            task = tasks.get(source)
            if one.record and binary:
                records[binary] = one.record
            if task is None or task.binary != binary or task.rival or source in named or chosen.strict:
                continue
            if one.record and verdict.settings.include_dirs == chosen.include_dirs:
                results[source] = BuildResult(source, binary, MATCH)
                self._cache.store_result(task, None, one.includes, one.checksum)
            elif source in held and verdict.settings.include_dirs == chosen.include_dirs:
                results[source] = BuildResult(
                    source, binary, HELD, (), UNEXPLAINED, verdict.reason, verdict.causes, is_accepted=True
                )
                self._cache.store_result(task, results[source], one.includes, one.checksum)
        save_records(records, self._workspace)
        return results

    def _update(self, pending: list[tuple[BuildTask, bool]]) -> dict[str, BuildResult]:
        from cobkit.compiler.scales.records import save_records
        from cobkit.project.build.updating import plan_update

        request, cache = self._request, self._cache
        updates = self._run(functools.partial(plan_update, self._home, request), pending)
        # The game is summed up as the updates saw it, before any of them is written.
        game = self._game_checksum() if any(update.result.has_failed for update in updates) else ""
        results, records = {}, {}
        for (task, is_named), update in zip(pending, updates):
            result = update.result
            try:
                if update.data is not None:
                    result = result._replace(backup=write_with_backup(task.binary, update.data, self._home))
            except CobkitError as error:
                results[task.source] = BuildResult(task.source, task.binary, FAULTY, error.diagnostics)
                cache.forget(task)
                continue
            results[task.source] = result
            if update.record:
                records[task.binary] = update.record
            if result.status in (MATCH, BUILT):
                cache.store_result(task, None, update.includes, update.checksum)
            elif request.force or (is_named and not request.is_repeat):
                # A build that names no source and forces nothing could decide otherwise.
                cache.forget(task)
            else:
                cache.store_result(
                    task, result, update.includes, update.checksum, "" if update.is_final and not is_named else game
                )
        if not request.check:
            save_records(records, self._workspace)
        return results
