"""This module has the types of the IR. A position is always a word index into the code."""

# native: cob

from __future__ import annotations

from bisect import bisect_right

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import Opcode
from cobkit.cob.container import Cob
from cobkit.cob.decoder import COMPUTED, FATAL, FOREIGN, INNER_REFERENCE, INTRICATE, ODD, PORT, VARIABLE, Decoder, Op
from cobkit.cob.instructions import compute
from cobkit.cob.words import Words, words_between, words_of
from cobkit.generated.opcodes import RETURN

Variable = tuple[str, int]
"""A variable is (`local` or `static`, its number)."""

KILL: Final = "kill"
"""This is the flow of a statement with a word that ends the thread."""
ENDINGS: Final = ("return", "jump", KILL)
"""After these flows, the next statement does not run."""

UNBALANCED: Final = 1024
"""A statement has this trait, besides those of its instructions, if it takes or leaves values on the stack."""
TANGLED: Final = 2048
"""A statement has this trait if it leaves values, or an instruction before its last takes those of another."""
IRREGULAR: Final = UNBALANCED | FOREIGN | ODD

_LEAF: Final[list[Expr]] = []
_NO_TARGETS: Final[set[int]] = set()
_NO_LANDINGS: Final[dict[int, int]] = {}
_LONGEST_SHARED: Final = 100
"""A statement with more words has a pattern of its own."""
_ONE: Final = b"\1\0\0\0"
_MOST_SHARED: Final = 1 << 14
_SHARED: Final[dict[str, dict[bytes, StatementPattern]]] = {}
"""These are the patterns that this process has met, by engine and by their words."""


@final
class Expr:
    """An Expr is an instruction with the expressions that give its stack operands, in the order of their pushes."""

    def __init__(self, op: Op, words: Words, position: int, arguments: list[Expr]) -> None:
        self.op = op
        self.position = position
        self.arguments = arguments
        self.operand = words[position + 1] if op.size > 1 else 0
        """This is the first word that follows the opcode."""
        self._is_folded = False
        self._value: int | None = None
        self._words = words

    @property
    def opcode(self) -> Opcode:
        """Returns the spec's entry for its instruction."""
        return self.op.opcode

    @property
    def inline(self) -> tuple[int, ...]:
        """Returns the operands that follow the opcode."""
        return words_between(self._words, self.position + 1, self.position + self.op.size)

    @property
    def literal(self) -> int | None:
        """Returns the number if it is a plain number."""
        return self.operand if self.op.is_constant else None

    @property
    def value(self) -> int | None:
        """Returns its value if that follows from numbers alone."""
        if self.op.is_constant:
            return self.operand
        if not self._is_folded:
            self._fold()
        return self._value

    @property
    def variable(self) -> Variable | None:
        """Returns the variable that it loads or stores."""
        return (self.op.variable_kind, self.operand) if self.op.variable_kind else None

    def _fold(self) -> None:
        """Works out the values of this tree. It may be too deep for recursion."""
        order = [self]
        for node in order:
            order += [argument for argument in node.arguments if argument.arguments and not argument._is_folded]
        for node in reversed(order):
            values = [argument._value if argument.arguments else argument.literal for argument in node.arguments]
            known = [value for value in values if value is not None]
            if len(known) == node.op.pops:
                node._value = compute(node.op.opcode, node.op.engine_name, *known)
            node._is_folded = True


class StatementPattern:
    """A StatementPattern is what the statements that read the same have in common, in whichever file they are.

    They may differ in the piece, the axis or the label of their last instruction; here, those operands are 0.
    Nearly every turn and move has numbers of its own, so their patterns may leave those open too.
    """

    def __init__(self, nodes: list[Expr], flow: str, has_open_numbers: bool = False) -> None:
        self.flow = flow
        self.has_open_numbers = has_open_numbers
        """Its constants tell only which are 0. A statement's `operand_of` gives the true ones."""
        self.nodes = nodes
        """These are the same as a statement's, but their positions count from its start."""
        self.variables = [node for node in nodes if node.op.variable_kind]
        """These nodes load or store a variable."""
        self.may_have_measures = any(node.op.has_measures or node.op.access != "" for node in nodes)
        """An instruction or a port in it may take a distance or an angle."""
        self.typed_leaves: list[tuple[Expr, str]] | None = None
        """`kinds.typed_leaves` keeps its result here."""
        self.notes: dict[object, Any] = {}
        """Later stages keep here what they have worked out from the nodes, each under keys of its own."""


class Code:
    """Code holds the words of a file, with the means to read them for one engine."""

    def __init__(self, cob: Cob, decoder: Decoder) -> None:
        self.data = cob.code
        self.words = words_of(self.data)
        self.decoder = decoder
        self.patterns = _SHARED.setdefault(decoder.engine_name, {})


@final
class Statement:
    """A Statement is a run of instructions that push values, ended by one that does something with them."""

    def __init__(self, file: Code, position: int, last: int, end: int, op: Op, traits: int) -> None:
        self._file = file
        self.decoder = file.decoder
        self.code = file.words
        """These are the words of the whole file."""
        self.position = position
        self.last = last
        """This is the position of its last instruction."""
        self.end = end
        self.op = op
        """This is its last instruction."""
        self.traits = traits
        self.is_tree = not traits & (TANGLED | ODD)
        """Its last instruction uses up all the others, and every word is exactly an opcode's."""
        self.flow = KILL if traits & FATAL else op.flow
        self.target = file.words[last + op.label_at] if op.label_at else None
        """This is the position that it may jump to."""
        self.needs = 0
        """It takes this many values that earlier statements left."""
        self.net = 0
        """The stack grows by this many values."""
        self.peak = 0
        """The stack grows by at most this many values on the way."""
        self.is_labelled = False
        """A jump goes here."""
        self._nodes: list[Expr] | None = None
        self._pattern: StatementPattern | None = None

    @property
    def opcode(self) -> Opcode:
        """Returns the spec's entry for its last instruction."""
        return self.op.opcode

    @property
    def name(self) -> str:
        """Returns the name of its last opcode, or nothing if the engine ends the thread before that has run."""
        return "" if self.traits & FATAL else self.op.name

    @property
    def words(self) -> tuple[int, ...]:
        """Returns its own words, which are equal for statements that read the same."""
        return words_between(self.code, self.position, self.end)

    @property
    def inline(self) -> tuple[int, ...]:
        """Returns the operands that follow its last opcode."""
        return words_between(self.code, self.last + 1, self.last + self.op.size)

    @property
    def is_flat(self) -> bool:
        """Tells whether it is just plain numbers, and one instruction that takes them all."""
        return not self.traits & (COMPUTED | IRREGULAR)

    @property
    def has_variables(self) -> bool:
        """Tells whether it reads or writes a variable."""
        return bool(self.traits & VARIABLE)

    @property
    def accesses_ports(self) -> bool:
        """Tells whether it reads or writes a port."""
        return bool(self.traits & PORT)

    @property
    def references(self) -> list[tuple[str, int]]:
        """Returns the operands that index a table, as (kind, index), in the order of the code."""
        found: list[tuple[str, int]] = []
        at = self.position if self.traits & INNER_REFERENCE else self.last
        while at <= self.last:
            op = self.op_at(at)
            for offset, kind in op.references:
                found.append((kind, self.code[at + offset]))
            at += op.size
        return found

    @property
    def nodes(self) -> list[Expr]:
        """Returns an Expr for each instruction, in the order of the code. They are built on the first call."""
        if self._nodes is None:
            self._nodes = self._build(self.code, self.position)
        return self._nodes

    @property
    def pattern(self) -> StatementPattern:
        """Returns its pattern. A game has few distinct ones, so this is much cheaper than `nodes`."""
        if self._pattern is None:
            self._pattern = self._find_pattern()
        return self._pattern

    @property
    def root(self) -> Expr | None:
        """Returns the Expr of its last instruction, if the statement is one tree."""
        return self.nodes[-1] if self.is_tree else None

    @property
    def arguments(self) -> list[Expr]:
        """Returns the expressions that its last instruction takes."""
        return self.nodes[-1].arguments

    def operand_of(self, node: Expr) -> int:
        """Returns its own word after the opcode that a node of its pattern stands for."""
        return self.code[self.position + node.position + 1]

    def op_at(self, position: int) -> Op:
        """Returns the instruction that starts at a position inside it."""
        return self.op if position == self.last else self.decoder.decode(self.code[position])

    def _find_pattern(self) -> StatementPattern:
        if not self.is_tree or self.end - self.position > _LONGEST_SHARED:
            words = words_of(self._file.data[4 * self.position : 4 * self.end])
            return StatementPattern(self._build(words, 0), self.flow)
        end = self.end if self.op.variable_kind or self.op.count_at else self.last + 1
        is_open = self.op.is_motion and not self.traits & INTRICATE
        key = self._masked(end) if is_open else self._file.data[4 * self.position : 4 * end]
        patterns = self._file.patterns
        pattern = patterns.get(key)
        if pattern is None:
            if len(patterns) >= _MOST_SHARED:
                patterns.clear()
            words = words_of(key + bytes(4 * (self.end - end)))
            pattern = patterns[key] = StatementPattern(self._build(words, 0), self.flow, is_open)
        return pattern

    def _masked(self, end: int) -> bytes:
        """Returns its bytes up to a position, with 1 for each constant that is not 0."""
        data, parts = self._file.data, []
        at = start = self.position
        while at < self.last:
            op = self.decoder.decode(self.code[at])
            if op.is_constant and self.code[at + 1] != 0:
                parts.append(data[4 * start : 4 * (at + 1)])
                start = at + 2
            at += op.size
        parts.append(data[4 * start : 4 * end])
        return _ONE.join(parts)

    def _build(self, words: Words, at: int) -> list[Expr]:
        """Returns the nodes, given words in which the statement starts at a position."""
        nodes: list[Expr] = []
        stack: list[Expr] = []
        last = at + self.last - self.position
        while at <= last:
            op = self.op if at == last else self.decoder.decode(words[at])
            count = words[at + op.count_at] if op.count_at else op.pops
            if count <= 0:
                node = Expr(op, words, at, _LEAF)
            elif count >= len(stack):
                node = Expr(op, words, at, stack)
                stack = []
            else:
                node = Expr(op, words, at, stack[-count:])
                del stack[-count:]
            nodes.append(node)
            stack.append(node)
            at += op.size
        return nodes


@final
class Function:
    """A Function is the code from one entry point to the next. Engines do not stop at its end."""

    def __init__(
        self, name: str, scripts: list[int], start: int, code_end: int, end: int, statements: list[Statement]
    ) -> None:
        self.name = name
        self.scripts = scripts
        """These scripts enter here. Only the last has code of its own, and none enters before the first entry."""
        self.number = scripts[-1] if scripts else -1
        self.start = start
        self.code_end = code_end
        """Here begins data that nothing runs, such as a compiler's banner. Without any, this is the end."""
        self.end = end
        self.statements = statements
        self.jumps: list[int] = []
        """These are the indexes of the statements that have a target."""
        traits = allocations = 0
        for index, statement in enumerate(statements):
            traits |= statement.traits
            if statement.target is not None:
                self.jumps.append(index)
            elif statement.op.allocates and not statement.traits & FATAL:
                allocations += 1
        self.traits = traits
        self.allocations = allocations
        """So many of its statements reserve a stack slot."""
        self.targets: set[int] = set() if self.jumps else _NO_TARGETS
        """Its jumps go to these positions."""
        self.landings: dict[int, int] = {} if self.jumps else _NO_LANDINGS
        """These are the indexes of the statements that its own jumps go to, by position."""
        for index in self.jumps:
            self._add_target(statements[index].target)

    def _add_target(self, target: int | None) -> None:
        assert target is not None
        self.targets.add(target)
        index = self.index_of(target)
        if index >= 0:
            self.landings[target] = index
            self.statements[index].is_labelled = True

    @property
    def is_regular(self) -> bool:
        """Tells whether each statement leaves the stack as it found it, and has only words that the engine runs."""
        return not self.traits & IRREGULAR

    def index_of(self, position: int) -> int:
        """Returns the index of the statement that starts at a position, or -1."""
        statements = self.statements
        low, high = 0, len(statements)
        while low < high:
            middle = (low + high) >> 1
            if statements[middle].position < position:
                low = middle + 1
            else:
                high = middle
        return low if low < len(statements) and statements[low].position == position else -1

    def is_bare_return(self, index: int) -> bool:
        """Tells whether Scriptor's `return;` starts at a statement: it reserves a slot, and returns what is in it."""
        if index + 1 >= len(self.statements):
            return False
        first, second = self.statements[index], self.statements[index + 1]
        if not first.op.allocates or second.end - first.position != 2 or not first.is_tree:
            return False
        return second.op.word == RETURN.word and second.position not in self.targets


@final
class Module:
    """A Module is all the code of a file, as one engine reads it."""

    def __init__(self, cob: Cob, code: Code, functions: list[Function]) -> None:
        self.cob = cob
        self.decoder = code.decoder
        self.engine = code.decoder.engine
        self.code = code.words
        self._words: tuple[int, ...] | None = None
        self.functions = functions
        """These are in the order of the code. A script whose entry lies outside the code is in none."""
        self._starts = [function.start for function in functions]
        self.labels: set[int] = set()
        """These are the jump targets that lie between statements, where a label can stand."""
        for function in functions:
            if len(function.landings) < len(function.targets):
                self.labels.update([at for at in function.targets if at in function.landings or self._label_far(at)])
            elif function.jumps:
                self.labels.update(function.targets)

    @property
    def words(self) -> tuple[int, ...]:
        """Returns the code as a tuple. To read a few words, `code` is much cheaper."""
        if self._words is None:
            self._words = self.cob.words
        return self._words

    def _label_far(self, target: int) -> bool:
        """Tells whether a label can stand at a target that is no statement of the jump's own function."""
        owner = self.function_at(target)
        if owner is None:
            return False
        index = owner.index_of(target)
        if index >= 0:
            owner.statements[index].is_labelled = True
        return index >= 0 or target == owner.code_end or target == owner.end

    def function_at(self, position: int) -> Function | None:
        """Returns the last function that starts at or before a position."""
        later = bisect_right(self._starts, position)
        return self.functions[later - 1] if later else None
