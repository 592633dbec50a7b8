"""What follows from the opcodes of a statement, whatever their operands. A game has only a few hundred such shapes."""

# native: code

from __future__ import annotations

from cobkit.base.memo import memoize
from cobkit.base.spec_types import Opcode
from cobkit.cob.instructions import executed
from cobkit.generated.decoder import decode
from cobkit.generated.opcodes import PUSH_CONST, STACK_ALLOC
from cobkit.generated.profiles import ENGINES

KILL = "kill"
"""The flow of a statement with a word that ends the thread."""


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


@memoize
def _extent(word: int) -> tuple[int, int]:
    """The length of an instruction, and the offset of its count of arguments if it has one."""
    opcode = decode(word)
    inline = opcode.inline if opcode else ()
    return 1 + len(inline), inline.index("count") + 1 if "count" in inline else 0


def skeleton_of(words: tuple[int, ...]) -> tuple[int, ...]:
    """With 0 for each operand that has no bearing on the shape."""
    size = len(words)
    skeleton = [0] * size
    at = 0
    while at < size:
        word = skeleton[at] = words[at]
        length, count = _extent(word)
        if at + length > size:
            skeleton[at:] = words[at:]
        elif count:
            skeleton[at + count] = words[at + count]
        at += length
    return tuple(skeleton)


class Shape:
    def __init__(self, skeleton: tuple[int, ...], engine: str) -> None:
        self.skeleton = skeleton
        self.engine = engine
        self.nodes: list[Node] = []
        """Of the skeleton, in the order of the code."""
        self.is_tree = False
        """The last node consumes all the others, and every word is a catalogued one."""
        self.strange: list[int] = []
        """Offsets of words that the engine lacks, misreads or finds cut short."""
        self.references: list[tuple[str, int]] = []
        """The inline operands that index a table, as (kind, offset)."""
        self.label = 0
        """The offset of its jump target, if it has one."""
        self.needs = 0
        """Values that it takes from earlier statements."""
        self.net = 0
        self.peak = 0
        self.flow = ""
        self._lift()
        self.is_regular = not (self.strange or self.net or self.needs)
        self.has_variables = any([kind in ("local", "static") for kind, _ in self.references])
        self.accesses_ports = any([node.opcode.access for node in self.nodes])
        self.opcode_name = self.nodes[-1].opcode.name if self.nodes and self.flow != KILL else ""
        """Of its last instruction, if the engine gets that far."""
        self.allocates = self.opcode_name == STACK_ALLOC.name

    def nodes_for(self, words: tuple[int, ...]) -> list[Node]:
        """Its nodes, with the operands of one statement."""
        built: dict[Node, Node] = {}
        for model in self.nodes:
            arguments = [built[argument] for argument in model.arguments] if model.arguments else model.arguments
            first = model.offset + 1
            built[model] = Node(model.opcode, words[first : first + len(model.inline)], arguments, model.offset)
        return list(built.values())

    def _lift(self) -> None:
        words, nodes, engine = self.skeleton, self.nodes, self.engine
        stack: list[Node] = []
        at = 0
        is_catalogued = True
        while at < len(words):
            word = words[at]
            self.peak = max(self.peak, len(stack) - self.needs)
            opcode = decode(word)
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
            count = on_engine.pops if on_engine else len(opcode.pops)
            for offset, kind in enumerate(opcode.inline, at + 1):
                if kind == "count":
                    count = max(words[offset], 0)
                elif kind == "label":
                    self.label = offset
                elif kind != "value":
                    self.references.append((kind, offset))
            first = len(stack) - count
            if first < 0:
                # A RETURN without a value is harmless: the thread ends anyway.
                self.needs -= 0 if opcode.flow == "return" else first
                first = 0
            node = Node(opcode, words[at + 1 : end], stack[first:], at)
            del stack[first:]
            nodes.append(node)
            if (on_engine or opcode).pushes and opcode is not STACK_ALLOC:
                stack.append(node)
            self.flow = self.flow or opcode.flow
            at = end
        self.net = len(stack) - self.needs
        self.peak = max(self.peak, self.net)
        self.is_tree = is_catalogued and not stack and not (self.needs and any(map(_lacks_operands, nodes[:-1])))


def _lacks_operands(node: Node) -> bool:
    inline = node.opcode.inline
    return len(node.arguments) != (node.inline[inline.index("count")] if "count" in inline else len(node.opcode.pops))
