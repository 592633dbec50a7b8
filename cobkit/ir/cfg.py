"""The flow graph: each script's statements, and which can follow which."""

# native: code

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from operator import attrgetter

from cobkit.cob.container import Cob
from cobkit.cob.instructions import Instruction, decode_all
from cobkit.generated.decoder import BY_WORD
from cobkit.generated.profiles import ENGINES
from cobkit.ir.statements import ENDINGS, Statement, splitter_for

Split = Callable[[int, int, Collection[int]], tuple[list[int], list[Statement]]]


class Body:
    """The code from one entry point to the next. Engines do not stop at its end."""

    __slots__ = (
        "_references",
        "code_end",
        "distinct",
        "end",
        "index_at",
        "is_regular",
        "positions",
        "scripts",
        "start",
        "statements",
        "targets",
    )

    def __init__(self, split: Split, start: int, end: int, scripts: list[int]) -> None:
        self.start = start
        self.end = end
        self.scripts = scripts
        """Those that enter here. All but the last have no code of their own; before the first entry there is none."""
        self._references: set[tuple[str, int]] | None = None
        self._split(split, end, ())
        if not self.is_regular and (data := self._data_start()) < end:
            self._split(split, data, ())
        if self.targets and (cuts := {at for at in self.targets if self._lies_inside(at)}):
            self._split(split, self.code_end, cuts)

    @property
    def references(self) -> set[tuple[str, int]]:
        if self._references is None:
            self._references = {reference for statement in self.distinct for reference in statement.references}
        return self._references

    def _split(self, split: Split, code_end: int, cuts: Collection[int]) -> None:
        self.code_end = code_end
        """Where data begins that nothing runs, such as Cobbler's banner; else the end."""
        self.positions, self.statements = split(self.start, code_end, cuts)
        self.index_at = dict(zip(self.positions, range(len(self.positions))))
        self.distinct: dict[Statement, None] = dict.fromkeys(self.statements)
        self.targets: set[int] = set()
        self.is_regular = True
        """Each statement leaves the stack as it found it, and has only words that the engine runs."""
        for statement in self.distinct:
            if statement.target is not None:
                self.targets.add(statement.target)
            if not statement.shape.is_regular:
                self.is_regular = False

    def _lies_inside(self, at: int) -> bool:
        """Of a statement."""
        return at not in self.index_at and self.start < at < self.code_end

    def _data_start(self) -> int:
        """At a word that is no opcode, that nothing runs into, and that no jump passes."""
        jumps = (statement.target for statement in self.distinct)
        furthest = max((at for at in jumps if at is not None and at < self.end), default=-1)
        for before, position, statement in zip(self.statements, self.positions[1:], self.statements[1:], strict=False):
            if before.flow in ("return", "jump") and furthest < position and statement.words[0] not in BY_WORD:
                return position
        return self.end

    def exits(self, index: int) -> list[int]:
        """The positions that can follow a statement."""
        statement = self.statements[index]
        after = [] if statement.flow in ENDINGS else [self.positions[index] + len(statement.words)]
        if statement.target is not None and statement.flow in ("jump", "branch"):
            after.append(statement.target)
        return after

    def successors(self, index: int) -> list[int]:
        """The statements of this body that can follow one."""
        return [self.index_at[at] for at in self.exits(index) if at in self.index_at]

    def stack_depths(self) -> tuple[dict[int, int], list[int]]:
        """The values pending before each reachable statement, and the statements where paths disagree on that."""
        depths = {0: 0} if self.statements else {}
        pending = list(depths)
        disputed = []
        while pending:
            index = pending.pop()
            statement = self.statements[index]
            depth = max(depths[index], statement.shape.needs) + statement.shape.net
            for successor in self.successors(index):
                if successor not in depths:
                    depths[successor] = depth
                    pending.append(successor)
                elif depths[successor] != depth:
                    disputed.append(successor)
        return depths, disputed

    def instructions(self) -> Iterator[Instruction]:
        for position, statement in zip(self.positions, self.statements, strict=True):
            yield from decode_all(statement.words, position)


@lru_cache(4)
def bodies_of(cob: Cob, engine: str) -> list[Body]:
    """All of the code, in order. A script whose entry lies outside the code is in none."""
    words = cob.words
    entering: dict[int, list[int]] = {0: []} if words else {}
    for index, script in enumerate(cob.scripts):
        if script.entry <= len(words):
            entering.setdefault(script.entry, []).append(index)
    starts = sorted(entering)
    ends = [*starts[1:], len(words)]
    split = partial(splitter_for(engine).split, cob.code, words)
    return [Body(split, start, end, entering[start]) for start, end in zip(starts, ends, strict=False)]


def labelled_positions(bodies: list[Body]) -> set[int]:
    """The jump targets that a label can stand at."""
    found = set()
    for body in bodies:
        for at in body.targets:
            owner = (
                body if at in body.index_at else bodies[max(bisect_right(bodies, at, key=attrgetter("start")) - 1, 0)]
            )
            if at in owner.index_at or at in (owner.code_end, owner.end):
                found.add(at)
    return found


def instructions_of(cob: Cob, script: int | None) -> Iterator[Instruction]:
    for body in bodies_of(cob, next(iter(ENGINES))):
        if script is None or script in body.scripts:
            yield from body.instructions()
