"""This module turns one statement of the IR into a tree of BOS."""

# native: code

from __future__ import annotations

from cobkit.asm.disassembler import label_name
from cobkit.base import limits
from cobkit.base.light_typing import Final, final
from cobkit.bos.ast import (
    Assign,
    Axis,
    Binary,
    CallExpr,
    CallStmt,
    ExprNode,
    Group,
    Increment,
    Name,
    Number,
    StmtNode,
    String,
    Unary,
)
from cobkit.cob.container import numbered_name
from cobkit.cob.decoder import Op
from cobkit.cob.instructions import AXES
from cobkit.decompiler.constants import ConstantWriter
from cobkit.decompiler.names import Names
from cobkit.decompiler.parentheses import Run, join
from cobkit.decompiler.spellings import Spelling, spellings_of
from cobkit.generated import opcodes
from cobkit.ir.kinds import PLAIN, STATIC, Owned, operand_kinds
from cobkit.ir.nodes import Expr, Function, Module, Statement

_MOST_NODES: Final = 400
_MOST_REGROUPED_NODES: Final = 200
"""In a longer statement, the compiler does not look for Scriptor's grouping."""
_DEEPEST: Final = limits.EXPRESSION_DEPTH // 3
_HIGHEST_NUMBERED: Final = 999_999_999
_AXES: Final = list(AXES)
_TRUTH: Final = ["truth"]
SIGNAL_KINDS: Final = ["signal"]
_OR: Final = opcodes.BITWISE_OR.word
DISCARD: Final = opcodes.POP_STACK.word
_MOST_LEFT_OUT: Final = 32
"""No spelling leaves out an operand that comes later than this."""
GAP_MARK: Final = "\0"


class Inexpressible(Exception):
    """BOS cannot say a statement."""


class OpenWord:
    """An OpenWord leaves a gap in a text, as the statements of a pattern differ in it or each file names it."""

    def __init__(self, offset: int, kind: str, is_constant: bool, is_whole: bool = False) -> None:
        self.offset = offset
        """This counts from the start of the statement."""
        self.kind = kind
        self.is_constant = is_constant
        """It is the value of a constant, and not an inline operand."""
        self.is_whole = is_whole


@final
class TreeWriter:
    """A TreeWriter makes the trees of one file's statements, function by function."""

    def __init__(self, module: Module, names: Names, kinds: dict[Owned, str], constants: ConstantWriter) -> None:
        self._module = module
        self._engine = module.decoder.engine_name
        self._names = names
        self._kinds = kinds
        self._constants = constants
        self._sounds = _sound_operands(module.cob.sound_names)
        self._start = 0
        self._locals: list[str] = []
        self._position = 0
        """The statement that is being written starts here."""
        self._nodes: list[Expr] = []
        """These are the nodes of its pattern."""
        self._gaps: list[OpenWord] | None = None
        self._has_open_numbers = False
        self.declared = 0
        """So many of the function's locals are declared before the next statement."""
        self.uses_undeclared = False
        """The function has a name such as `piece_7` for something that does not exist."""

    def enter(self, function: Function, local_names: list[str]) -> None:
        """Starts on a function that declares some locals."""
        self._start = function.start
        self._locals = local_names
        self.declared = 0
        self.uses_undeclared = False

    def tree(self, statement: Statement, gaps: list[OpenWord] | None = None) -> StmtNode:
        """Returns the tree of a statement, or raises Inexpressible. A jump becomes a `goto`.

        Given a list of `gaps`, it writes GAP_MARK for each word that it can leave open, and adds that to the list.
        """
        self._position = statement.position
        self._nodes = statement.pattern.nodes
        self._gaps = gaps
        self._has_open_numbers = statement.pattern.has_open_numbers
        if len(self._nodes) > _MOST_NODES:
            raise Inexpressible
        root = self._nodes[-1]
        if root.op.variable_kind and root.arguments:
            return self._assignment(root, statement.position)
        is_dropped = root.op.word == DISCARD and len(root.arguments) > 0
        call = self._value(root.arguments[0], PLAIN, 0) if is_dropped else self._call(root, PLAIN, 0)
        if not isinstance(call, CallExpr):
            raise Inexpressible
        return CallStmt(call, statement.position)

    def _assignment(self, root: Expr, position: int) -> StmtNode:
        target = self._reference(root.op.variable_kind, root.operand)
        assert isinstance(target, Name)
        value = self._value(root.arguments[0], self._kind_of(root), 0)
        if isinstance(value, Binary) and value.operator in ("+", "-"):
            left, right = value.left, value.right
            if isinstance(left, Name) and left.text == target.text and isinstance(right, Number) and right.text == "1":
                return Increment(target, value.operator * 2, position)
        return Assign(target, value, position)

    def _kind_of(self, node: Expr) -> str:
        """Returns what the variable of a load or a store holds. Any other instruction gives PLAIN."""
        if not node.op.variable_kind:
            return PLAIN
        return self._kinds.get((self._start if node.op.variable_kind == "local" else STATIC, node.operand), PLAIN)

    def _value(self, node: Expr, kind: str, depth: int) -> ExprNode:
        value = self._operand(node, kind, depth)
        return value.tree() if isinstance(value, Run) else value

    def _operand(self, node: Expr, kind: str, depth: int) -> ExprNode | Run:
        op = node.op
        if op.is_constant:
            return self._constant(node, kind, depth == 0)
        if op.variable_kind:
            return self._reference(op.variable_kind, node.operand)
        if depth > _DEEPEST:
            raise Inexpressible
        if op.word == _OR and kind == "sfx" and all([argument.op.is_constant for argument in node.arguments]):
            if macro := self._constants.effect_macro(node.arguments[0].operand, node.arguments[1].operand):
                return Name(macro)
        spellings = spellings_of(op, self._engine)
        if spellings and spellings[0].role == "infix":
            return self._operation(node, spellings[0].keyword, kind, depth)
        return self._call(node, kind, depth + 1)

    def _constant(self, node: Expr, kind: str, is_whole: bool) -> ExprNode:
        # Whatever these turn out to be, the rest of the statement is written the same.
        if self._gaps is not None and (self._has_open_numbers or (is_whole and kind in ("piece", "signal"))):
            self._gaps.append(OpenWord(node.position + 1, kind, True, is_whole))
            return Number(GAP_MARK)
        number = self._module.code[self._position + node.position + 1]
        text = self._constants.write(number, kind, is_whole, self._nodes[-1].op.variable_kind != "")
        return Name(text) if text[0].isalpha() or text[0] == "_" else Number(text)

    def _operation(self, node: Expr, operator: str, kind: str, depth: int) -> Run:
        left, right = node.arguments
        left_kind, right_kind = operand_kinds(node, kind, self._engine)
        if left_kind == PLAIN and right_kind == PLAIN and operator not in ("*", "/"):
            # A constant that meets a variable holds what the variable holds.
            shared = ("angle", "distance", "piece") if operator in ("==", "!=") else ("angle", "distance")
            if self._kind_of(right) in shared:
                left_kind = self._kind_of(right)
            if self._kind_of(left) in shared:
                right_kind = self._kind_of(left)
        # A row of one operator nests no parentheses, however long it is.
        first = self._operand(left, left_kind, depth if left.op is node.op and depth else depth + 1)
        second = self._operand(right, right_kind, depth + 1)
        return join(first, operator, second, isinstance(second, Run) and self._groups_like_scriptor())

    def _groups_like_scriptor(self) -> bool:
        """Tells whether the compiler will follow Scriptor in this statement: it does if Scriptor can read all of it."""
        nodes = self._nodes
        if len(nodes) > _MOST_REGROUPED_NODES:
            return False
        for node in nodes:
            spellings = spellings_of(node.op, self._engine)
            if node.op.pushes and spellings and spellings[0].is_new:
                return False
        # Scriptor also pops a result that this engine does not push.
        return nodes[-1].op.pushes == nodes[-1].opcode.pushes

    def _call(self, node: Expr, kind: str, depth: int) -> ExprNode:
        spelling = self._spelling_of(node)
        arguments = node.arguments
        is_root = node is self._nodes[-1]
        if is_root and not spelling.is_simple:
            self._gaps = None
            self._constants.is_particular = True
        if node.op.flow == "branch":
            kinds = _TRUTH
        else:
            kinds = SIGNAL_KINDS if node.op.takes_signals else operand_kinds(node, kind, self._engine)
        parts: list[ExprNode] = []
        for slot in spelling.slots:
            if not slot.kind:
                value = self._value(arguments[slot.index], kinds[slot.index], depth)
                if slot.is_tight and not _is_tight(value, spelling):
                    value = Group(value)
                    # A `get` at the end of the operand before would take the parentheses for its arguments.
                    if parts and isinstance(parts[-1], (Binary, Unary, CallExpr)):
                        parts[-1] = Group(parts[-1])
                parts.append(value)
            elif slot.kind == "count":
                parts += [self._value(argument, PLAIN, depth + 1) for argument in arguments]
            else:
                parts.append(self._inline_operand(node.position + slot.index, slot.kind, is_root))
        if spelling.role == "prefix":
            return Unary(spelling.keyword, parts[0])
        return CallExpr(spelling.form, tuple(parts))

    def _inline_operand(self, offset: int, kind: str, is_of_root: bool) -> ExprNode:
        reference = self._reference(kind, self._module.code[self._position + offset])
        if is_of_root and self._gaps is not None:
            self._gaps.append(OpenWord(offset, kind, False))
            return Name(GAP_MARK)
        if kind != "label" or not is_of_root:
            self._constants.is_particular = True
        return reference

    def _spelling_of(self, node: Expr) -> Spelling:
        zeros = 0
        for index, argument in enumerate(node.arguments):
            if argument.op.is_constant and argument.operand == 0 and index < _MOST_LEFT_OUT:
                zeros |= 1 << index
        return self.choose_spelling(node.op, self._position + node.position, len(node.arguments), zeros)

    def choose_spelling(self, op: Op, position: int, count: int, zeros: int) -> Spelling:
        """Returns the first spelling that fits `count` stack operands. `zeros` has a bit for each that is 0."""
        words = self._module.code
        for spelling in spellings_of(op, self._engine):
            if op.count_at:
                fits = words[position + op.count_at] == count and not (spelling.zeros and count)
            else:
                fits = spelling.takes == count and spelling.zeros & zeros == spelling.zeros
            if fits and not (spelling.needs_quotes and self.reference_text("sound", words[position + 1])[0] != '"'):
                return spelling
        raise Inexpressible

    def _reference(self, kind: str, number: int) -> ExprNode:
        text = self.reference_text(kind, number)
        if kind == "axis":
            return Axis(text)
        if kind == "sound" or kind == "value":
            return String(text) if text[0] == '"' else Number(text)
        return Name(text)

    def reference_text(self, kind: str, number: int) -> str:
        """Returns the text of an inline operand."""
        if kind == "piece":
            table = self._names.pieces
        elif kind == "axis":
            table = _AXES
        elif kind == "static":
            table = self._names.statics
        elif kind == "local":
            table = self._locals
            # A variable has no name until its `var`.
            if self.declared <= number < len(table):
                raise Inexpressible
        elif kind == "label":
            if number not in self._module.labels:
                raise Inexpressible
            return label_name(number)
        elif kind == "value":
            return str(number)
        else:
            table = self._names.scripts if kind == "script" else self._sounds
        if 0 <= number < len(table):
            return table[number]
        self.uses_undeclared = True
        if kind == "axis" or not 0 <= number <= _HIGHEST_NUMBERED:
            raise Inexpressible
        return str(number) if kind == "sound" else numbered_name(kind, number)


def _is_tight(value: ExprNode, spelling: Spelling) -> bool:
    """Tells whether a value can follow a keyword, `!` or another operand without parentheses."""
    if isinstance(value, Number):
        return value.text[0].isdigit()
    return isinstance(value, Name) or (isinstance(value, CallExpr) and spelling.role == "prefix")


def _sound_operands(sounds: tuple[str, ...]) -> list[str]:
    """Returns each sound's name in quotes, or its number where the name is odd or an earlier sound has it."""
    operands: list[str] = []
    seen: set[str] = set()
    for number, name in enumerate(sounds):
        is_plain = name.isascii() and name.isprintable() and '"' not in name and len(name) <= limits.REPEATED_NAME
        operands.append(f'"{name}"' if is_plain and name.lower() not in seen else str(number))
        seen.add(name.lower())
    return operands
