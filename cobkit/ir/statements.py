"""Code in statements: instructions that push values, ended by one that does something with them.

A game repeats most of its statements, so each distinct one is analysed once and shared.
"""

# native: code

from __future__ import annotations

import struct
from collections.abc import Collection
from functools import cache

from cobkit.base.memo import memoize
from cobkit.cob.instructions import pushes
from cobkit.generated.decoder import BY_WORD, decode
from cobkit.generated.opcodes import STACK_ALLOC
from cobkit.ir.shapes import KILL, Node, Shape, skeleton_of

ENDINGS = ("return", "jump", KILL)
"""The flows after which the next statement does not run."""


class Statement:
    __slots__ = ("_nodes", "flow", "references", "shape", "target", "unplaced", "words")

    def __init__(self, words: tuple[int, ...], shape: Shape) -> None:
        self.words = words
        self.shape = shape
        self.flow = shape.flow
        self.references = tuple([_reference((kind, words[offset])) for kind, offset in shape.references])
        """The inline operands that index a table, as (kind, index)."""
        self.target = words[shape.label] if shape.label else None
        self.unplaced: Statement | None = None
        """For a jump, the same one to word 0. Jumps that differ only in their target share it."""
        self._nodes: list[Node] | None = None

    @property
    def nodes(self) -> list[Node]:
        """In the order of the code. Most statements are never asked."""
        if self._nodes is None:
            built = self.shape.nodes_for(self.words)
            # Another thread may have been quicker, and nodes are known by their identity.
            self._nodes = self._nodes or built
        return self._nodes

    @property
    def root(self) -> Node | None:
        return self.nodes[-1] if self.shape.is_tree else None

    @property
    def inline(self) -> tuple[int, ...]:
        """The operands that follow its last opcode."""
        last = self.shape.nodes[-1]
        return self.words[last.offset + 1 : last.offset + 1 + len(last.inline)]


@memoize
def _reference(reference: tuple[str, int]) -> tuple[str, int]:
    """Equal ones are one object, which sets find sooner."""
    return reference


class Splitter:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._steps = {word: self._step(word) for word in BY_WORD}
        self._shape_of = memoize(self._new_shape)
        self._statement_of = memoize(self._lift)

    def split(
        self, code: bytes, words: tuple[int, ...], start: int, end: int, cuts: Collection[int]
    ) -> tuple[list[int], list[Statement]]:
        """The statements between two positions, and where each starts. One also starts at each cut."""
        steps, statement_of = self._steps, self._statement_of
        positions = []
        statements = []
        at = start
        while at < end:
            step = steps.get(words[at]) or self._step(words[at])
            if step > 0:
                at += step
                if at < end and not (cuts and at in cuts):
                    continue
            else:
                at -= step
            positions.append(start)
            statements.append(statement_of(code[4 * start : 4 * (at if at < end else end)]))
            start = at
        return positions, statements

    def _step(self, word: int) -> int:
        """The length of an instruction, negated if it ends a statement."""
        opcode = decode(word)
        if opcode is None:
            return -1
        size = 1 + len(opcode.inline)
        return size if pushes(opcode, self._engine) and opcode is not STACK_ALLOC else -size

    def _new_shape(self, skeleton: tuple[int, ...]) -> Shape:
        return Shape(skeleton, self._engine)

    def _lift(self, code: bytes) -> Statement:
        words = struct.unpack(f"<{len(code) // 4}i", code)
        statement = Statement(words, self._shape_of(skeleton_of(words)))
        if statement.target:
            label = 4 * statement.shape.label
            statement.unplaced = self._statement_of(code[:label] + bytes(4) + code[label + 4 :])
        return statement


splitter_for = cache(Splitter)
