"""Code in statements: instructions that push values, ended by one that does something with them.

A game repeats most of its statements, so each distinct one is analysed once and shared.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache

from cobkit.cob.instructions import executed, pushes
from cobkit.generated.decoder import BY_WORD, decode
from cobkit.generated.opcodes import PUSH_CONST, STACK_ALLOC
from cobkit.generated.profiles import ENGINES
from cobkit.memo import remembered
from cobkit.spec import Opcode

KILL = "kill"
"""The flow of a statement with a word that ends the thread."""
ENDINGS = ("return", "jump", KILL)
"""The flows after which the next statement does not run."""


class Node:
    """An instruction with the nodes that produce its stack operands, in push order."""

    __slots__ = ("arguments", "inline", "offset", "opcode")

    def __init__(self, opcode: Opcode, inline: tuple[int, ...], arguments: list[Node], offset: int) -> None:
        self.opcode = opcode
        self.inline = inline
        self.arguments = arguments
        self.offset = offset
        """In words, from the start of the statement."""

    @property
    def literal(self) -> int | None:
        return self.inline[0] if self.opcode is PUSH_CONST else None


class Statement:
    __slots__ = (
        "allocates",
        "engine",
        "flow",
        "has_variables",
        "needs",
        "net",
        "nodes",
        "opcode_name",
        "peak",
        "references",
        "root",
        "strange",
        "target",
        "words",
    )

    def __init__(self, words: tuple[int, ...], engine: str) -> None:
        self.words = words
        self.engine = engine
        self.nodes: list[Node] = []
        """In the order of the code."""
        self.root: Node | None = None
        """The last node, if it consumes all the others and every word is a catalogued one."""
        self.strange: list[int] = []
        """Offsets of words that the engine lacks, misreads or finds cut short."""
        self.references: list[tuple[str, int]] = []
        """The inline operands that index a table, as (kind, index)."""
        self.needs = 0
        """Values that it takes from earlier statements."""
        self.net = 0
        self.peak = 0
        self.flow = ""
        self.target: int | None = None
        self.has_variables = False
        self._lift(engine)
        self.opcode_name = self.nodes[-1].opcode.name if self.nodes and self.flow != KILL else ""
        """Of its last instruction, if the engine gets that far."""
        self.allocates = self.opcode_name == STACK_ALLOC.name

    def _lift(self, engine: str) -> None:
        words, nodes = self.words, self.nodes
        stack: list[Node] = []
        at = 0
        is_catalogued = True
        while at < len(words):
            word = words[at]
            if word == _PUSH_CONST and at + 1 < len(words):
                node = Node(PUSH_CONST, words[at + 1 : at + 2], _NO_NODES, at)
                nodes.append(node)
                stack.append(node)
                at += 2
                continue
            if len(stack) - self.needs > self.peak:
                self.peak = len(stack) - self.needs
            opcode = BY_WORD.get(word) or decode(word)
            end = at + 1 + len(opcode.inline) if opcode else at + 1
            if opcode is None or end > len(words):
                self.strange.append(at)
                self.flow = KILL
                return
            on_engine = opcode.engines.get(engine)
            if on_engine is None or word != opcode.word:
                self.strange.append(at)
                is_catalogued &= word == opcode.word
                if not executed(word, ENGINES[engine]):
                    self.flow = KILL
            inline = words[at + 1 : end]
            count = on_engine.pops if on_engine else len(opcode.pops)
            for kind, value in zip(opcode.inline, inline):
                if kind == "count":
                    count = max(value, 0)
                elif kind == "label":
                    self.target = value
                elif kind != "value":
                    self.references.append((kind, value))
                    self.has_variables |= kind in ("local", "static")
            first = len(stack) - count
            if first < 0:
                # A RETURN without a value is harmless: the thread ends anyway.
                self.needs -= 0 if opcode.flow == "return" else first
                first = 0
            node = Node(opcode, inline, stack[first:], at)
            del stack[first:]
            nodes.append(node)
            if (on_engine or opcode).pushes and opcode is not STACK_ALLOC:
                stack.append(node)
            self.flow = self.flow or opcode.flow
            at = end
        self.net = len(stack) - self.needs
        self.peak = max(self.peak, self.net)
        if is_catalogued and not stack and not (self.needs and any(map(_lacks_operands, nodes[:-1]))):
            self.root = nodes[-1]


_PUSH_CONST = PUSH_CONST.word
_NO_NODES: list[Node] = []


def _lacks_operands(node: Node) -> bool:
    inline = node.opcode.inline
    return len(node.arguments) != (node.inline[inline.index("count")] if "count" in inline else len(node.opcode.pops))


def _step(word: int, engine: str) -> int:
    """The length of an instruction, negated if it ends a statement."""
    opcode = decode(word)
    if opcode is None:
        return -1
    size = 1 + len(opcode.inline)
    return size if pushes(opcode, engine) and opcode is not STACK_ALLOC else -size


@cache
def _tables(engine: str) -> tuple[dict[int, int], Callable[[tuple[int, ...]], Statement]]:
    steps = {word: _step(word, engine) for word in BY_WORD}
    return steps, remembered(lambda words: Statement(words, engine))


def split(
    words: tuple[int, ...], start: int, end: int, engine: str, cuts: Collection[int] = ()
) -> tuple[list[int], list[Statement]]:
    """The statements between two positions, and where each starts. One also starts at each cut."""
    steps, lift = _tables(engine)
    step_of = steps.get
    positions = [start]
    at = start
    while at < end:
        step = step_of(words[at]) or _step(words[at], engine)
        if step < 0:
            at -= step
            positions.append(at)
        else:
            at += step
            if cuts and at in cuts:
                positions.append(at)
    if positions[-1] >= end:
        positions.pop()
    return positions, [lift(words[a:b]) for a, b in zip(positions, [*positions[1:], end])]
