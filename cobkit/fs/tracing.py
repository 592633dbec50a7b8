"""This module notes what a piece of work looks at, so that a later run can tell whether its result still holds."""

from __future__ import annotations

import os
from collections.abc import Callable

from cobkit.base.light_typing import Any, TypeVar
from cobkit.fs.checksums import Checksums, is_litter
from cobkit.fs.paths import path_parts

Result = TypeVar("Result")

Question = tuple[str, Any]
"""This is the name of a function, and its argument."""
Fact = str | Question
"""A result may depend on a file, on the answer to a question, and on the three facts below."""

LITTER = "\0litter"
"""This changes when any name in a folder does, even one of an editor's backup."""
SAVING_TIMES = "\0saving times"
"""An answer with this is in doubt when one of its files is saved, even with the same contents."""
EACH_RUN = "\0each run"
"""This always counts as changed."""


class ReadTracer:
    """A tracer collects the facts of one process. Each file is examined before it is read."""

    def __init__(self, checksums: Checksums) -> None:
        self.checksums = checksums
        self.shape: dict[str, None] = {}
        """Any result may depend on these folders, archives and files."""
        self.reads: set[str] = set()
        """The present work has read these files. If what it made of them is remembered, later work will not."""
        self.facts: set[Fact] = set()
        """The present work has named these, and all other work that depends on them does so too."""
        self.answers: dict[Question, tuple[Any, frozenset[Fact]]] = {}
        """Each answer holds in this run, and stands after those that it was made from."""
        self._mark = 0, 0, 0

    def mark(self) -> tuple[int, int, int]:
        """Returns how many checksums, parts of the shape and answers there were at the last call."""
        last, self._mark = self._mark, (len(self.checksums.seen), len(self.shape), len(self.answers))
        return last

    def on_listing(self, path: str) -> None:
        """Notes a folder or an archive."""
        self.checksums.of(path)
        self.shape[path] = None

    def on_read(self, path: str) -> None:
        """Notes a file that is about to be read."""
        self.checksums.of(path)
        self.reads.add(path)

    def on_include(self, name: str, path: str | None) -> None:
        """Notes the header that an include gave. Which one it gives follows from the folders that were searched."""
        if path or os.path.isabs(name):
            self.depend_on(path or name)
        if not path or any(part != ".." and is_litter(part) for part in path_parts(name)):
            self.facts.add(LITTER)

    def depend_on(self, path: str) -> None:
        """Notes a file that the present work uses, even from memory, or a fact such as LITTER."""
        self.facts.add(path)
        if path not in (LITTER, SAVING_TIMES, EACH_RUN):
            self.checksums.of(path)
            if is_litter(os.path.basename(path)):
                self.facts.add(LITTER)

    def follow(self, work: Callable[[], Result]) -> tuple[Result, set[str], set[Fact]]:
        """Returns the result of some work with its `reads` and `facts`, which the work around it does not get."""
        outer = self.reads, self.facts
        self.reads, self.facts = set(), set()
        try:
            return work(), self.reads, self.facts
        finally:
            self.reads, self.facts = outer

    def ask(self, make: Callable[[Any, Any], Any], key: Any, workspace: Any) -> Any:
        """Returns `make(key, workspace)`, which is a plain value, and makes the present work depend on it."""
        question = make.__name__, key
        self.facts.add(question)
        if question not in self.answers:
            try:
                value, reads, facts = self.follow(lambda: make(key, workspace))
            except Exception:
                self.facts.add(EACH_RUN)
                raise
            self.answers[question] = value, frozenset([*reads, *facts])
        return self.answers[question][0]
