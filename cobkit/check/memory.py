"""This module keeps the result of each job of a check, with all that it depends on, for the next run.

There are three kinds of dependence. Every result depends on the shape of the game: the names in its folders, its
settings, and any file that a job read without naming it. A result depends on the files that its job named. And it
depends on the answers to its questions about other units, which are asked again when their own files change.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import cobkit
from cobkit.base.diagnostics import CobkitError
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.fs.cache import code_version, folder_in_use, load_entry, save_entry
from cobkit.fs.checksums import UNKNOWN, Checksums, without_litter
from cobkit.fs.paths import is_within
from cobkit.fs.tracing import EACH_RUN, LITTER, SAVING_TIMES, Fact, Question, ReadTracer
from cobkit.project.jobs import Runner
from cobkit.workspace import CONFIG_NAME, Workspace

_SETTINGS = (CONFIG_NAME, "modinfo.lua", "modinfo.tdf")
"""The workspace reads these once, for whichever work comes first."""

Task = tuple[Callable[..., Any], Any]
"""This is a function that takes the run's options, a workspace and a key, and that key. Key and result are plain."""
Asker = Callable[[Any, Workspace], Any]


class _News(NamedTuple):
    """This is what a process has learnt since its last job."""

    mark: tuple[int, int, int]
    """This grows from job to job."""
    checksums: dict[str, str]
    stamps: dict[str, Any]
    shape: dict[str, None]
    answers: dict[Question, Any]


class CheckMemory:
    """This is what earlier runs on one game, with the same options and from the same folder, have found."""

    def __init__(self, home: str, choices: object, askers: Callable[[str], Asker | None], workspace: Workspace) -> None:
        """`choices` has all options that change a result. `askers` gives the function of a question by its name."""
        self._home = home
        self._askers = askers
        self._workspace = workspace
        self._results: dict[Question, tuple[Any, frozenset[Fact]]] = {}
        self._is_changed = False
        self._is_torn = False
        """Two processes saw different things, so a file was edited during this run."""
        self._name = ascii(["check", os.getcwd(), home, os.path.realpath(home), workspace.base, choices])
        self._tracer: ReadTracer | None = None
        folder = folder_in_use()
        # A game could bring a cache of its own, if the user's cache folder lay inside it.
        if folder and workspace.files.may_cache and not is_within(folder, home or "."):
            inode = os.stat(home or ".").st_ino if os.path.exists(home or ".") else 0
            self._seal = code_version(*cobkit.__path__), inode
            self._open(load_entry(self._name))

    @property
    def is_empty(self) -> bool:
        """Tells whether every job has to run."""
        return not self._results and not (self._tracer and self._tracer.answers)

    def run(self, tasks: Sequence[Task], options: object, run: Runner) -> list[Any]:
        """Returns the results of some tasks. Only those whose last result no longer holds are run."""
        tracer = self._tracer
        if tracer is None:
            return run(partial(_untraced, options), tasks)
        keys = [(job.__name__, key) for job, key in tasks]
        pending = {key: task for key, task in zip(keys, tasks) if key not in self._results}
        tracer.mark()
        outcomes = run(partial(_traced, self._home, options), list(pending.values()))
        for key, (result, facts, _) in zip(pending, outcomes):
            self._results[key] = result, facts
            self._is_changed = True
        # An answer must stand after those that it was made from, in whatever order the jobs ran.
        for learnt in sorted([learnt for _, _, learnt in outcomes], key=lambda learnt: learnt.mark):
            self._learn(tracer, learnt)
        return [self._results[key][0] for key in keys]

    def save(self) -> None:
        """Stores the results for the next run."""
        tracer = self._tracer
        if tracer is None or self._is_torn or not (self._is_changed or tracer.checksums.has_new_stamps):
            return
        seen, stamps = tracer.checksums.seen, tracer.checksums.stamps
        shape = {*tracer.shape, *[path for path in seen if path.lower().endswith(_SETTINGS)]}
        used = shape.union(*[facts for _, facts in (*tracer.answers.values(), *self._results.values())])
        checksums = {path: checksum for path, checksum in seen.items() if path in used}
        stamps = {path: stamps[path] for path in checksums if path in stamps}
        save_entry(self._name, (self._seal, stamps, checksums, shape, tracer.answers, self._results))

    def _open(self, stored: Any) -> None:
        is_usable = stored and stored[0] == self._seal
        stamps, checksums, shape, answers, results = stored[1:] if is_usable else ({}, {}, set(), {}, {})
        # The tracer must see every file that this run reads.
        self._workspace.look_afresh(may_cache=True)
        tracer = self._tracer = self._workspace.files.tracer = ReadTracer(Checksums(self._home, stamps))
        now = tracer.checksums.of
        changed: set[Fact] = {path for path, was in checksums.items() if now(path) != was or was == UNKNOWN}
        for path in shape & changed:
            if UNKNOWN in (now(path), checksums[path]) or without_litter(now(path)) != without_litter(checksums[path]):
                return
            changed.add(LITTER)
        tracer.shape.update(dict.fromkeys(shape))
        self._is_changed = bool(changed)
        changed.add(EACH_RUN)
        self._ask_again(tracer, answers, changed)
        self._results = {key: entry for key, entry in results.items() if changed.isdisjoint(entry[1])}

    def _ask_again(self, tracer: ReadTracer, answers: Mapping[Question, Any], changed: set[Fact]) -> None:
        """Keeps the answers that still hold, and adds the other questions to `changed`."""
        for question, (value, facts) in answers.items():
            is_touched = SAVING_TIMES in facts and not facts.isdisjoint(tracer.checksums.touched)
            if LITTER not in changed and not is_touched and changed.isdisjoint(facts):
                tracer.answers.setdefault(question, (value, facts))
                continue
            if asker := self._askers(question[0]):
                with suppress(CobkitError):
                    tracer.ask(asker, question[1], self._workspace)
            if question not in tracer.answers or tracer.answers[question][0] != value:
                changed.add(question)
                self._is_changed = True

    def _learn(self, tracer: ReadTracer, learnt: _News) -> None:
        for path, checksum in learnt.checksums.items():
            self._is_torn |= tracer.checksums.seen.setdefault(path, checksum) != checksum
        for question, answer in learnt.answers.items():
            self._is_torn |= tracer.answers.setdefault(question, answer)[0] != answer[0]
        tracer.checksums.stamps.update(learnt.stamps)
        tracer.shape.update(learnt.shape)


def _untraced(options: object, workspace: Workspace, task: Task) -> Any:
    return task[0](options, workspace, task[1])


def _traced(home: str, options: object, workspace: Workspace, task: Task) -> tuple[Any, frozenset[Fact], _News]:
    tracer = workspace.files.tracer = workspace.files.tracer or ReadTracer(Checksums(home, {}))
    result, reads, facts = tracer.follow(partial(_untraced, options, workspace, task))
    # Another job may have used what this one made of these files, and would not know.
    tracer.shape.update(dict.fromkeys(reads - facts))
    seen, stamps = tracer.checksums.seen, tracer.checksums.stamps
    mark = old_paths, old_shape, old_answers = tracer.mark()
    checksums = _added(seen, old_paths)
    learnt = _News(
        mark,
        checksums,
        {path: stamps[path] for path in checksums if path in stamps},
        _added(tracer.shape, old_shape),
        _added(tracer.answers, old_answers),
    )
    return result, frozenset(facts), learnt


def _added(table: dict[Any, Any], old_size: int) -> dict[Any, Any]:
    """Returns the entries after the first `old_size`, without going through those."""
    return dict(reversed(list(islice(reversed(table.items()), len(table) - old_size))))
