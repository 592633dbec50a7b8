"""This module turns one statement of the IR into a statement of BOS."""

# native: code

from __future__ import annotations

from functools import lru_cache

from cobkit.asm.disassembler import label_name
from cobkit.base import limits
from cobkit.base.light_typing import Final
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
from cobkit.cob.decoder import INNER_REFERENCE, PORT, VARIABLE, Op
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
_AXES: Final[list[ExprNode]] = [Axis(text) for text in AXES]
_TRUTH: Final = ["truth"]
_SIGNAL: Final = ["signal"]
_OWN_TO_A_FILE: Final = VARIABLE | PORT | INNER_REFERENCE
_OR: Final = opcodes.BITWISE_OR.word
_DISCARD: Final = opcodes.POP_STACK.word


class _Inexpressible(Exception):
    pass


class _KnownCall:
    def __init__(self, spelling: Spelling, call: CallExpr) -> None:
        self.spelling = spelling
        self.call = call


@lru_cache(16)
def _known_calls(engine: str, linear: float, angular: float) -> dict[tuple[int, ...], _KnownCall]:
    """Returns the calls that were written with these settings, by their words up to the last opcode."""
    return {}


def _has_plain_operands(op: Op) -> bool:
    """Tells whether the text of an instruction's stack operands, if they are constants, is the same in every file."""
    if op.count_at or op.takes_signals or op.flow == "branch" or op.word == _DISCARD or "sound" in op.inline:
        return False
    return all([kind in (PLAIN, "angle", "distance", "explode") for kind in op.kinds])


class StatementWriter:
    """A StatementWriter writes the statements of one file, function by function."""

    def __init__(self, module: Module, names: Names, kinds: dict[Owned, str], constants: ConstantWriter) -> None:
        self._module = module
        self._engine = module.decoder.engine_name
        self._names = names
        self._kinds = kinds
        self._constants = constants
        self._scripts: list[ExprNode] = [Name(name) for name in names.scripts]
        self._statics: list[ExprNode] = [Name(name) for name in names.statics]
        self._sounds = _sound_operands(module.cob.sound_names)
        # The calls are shared with other files, so they must not depend on this one's names.
        shared = _known_calls(self._engine, constants.distances.scale, constants.angles.scale)
        self._calls = {} if constants.hidden else shared
        self._start = 0
        self._locals: list[ExprNode] = []
        self._nodes: list[Expr] = []
        """These are the nodes of the statement that is being written."""
        self.declared = 0
        """So many of the function's locals are declared before the next statement."""
        self.uses_undeclared = False
        """The function has a name such as `piece_7` for something that does not exist."""

    def enter(self, function: Function, slots: int) -> None:
        """Starts on a function that declares some locals."""
        self._start = function.start
        self._locals = [Name(name) for name in self._names.locals[function.start][:slots]]
        self.declared = 0
        self.uses_undeclared = False

    def write(self, statement: Statement) -> StmtNode | None:
        """Returns the BOS for a statement, or None if BOS cannot say it. A jump becomes a `goto`."""
        if not statement.is_tree:
            return None
        try:
            if statement.traits & _OWN_TO_A_FILE:
                return self._write(statement)
            return self._write_like_before(statement)
        except _Inexpressible:
            return None

    def _write(self, statement: Statement) -> StmtNode:
        self._nodes = statement.nodes
        if len(self._nodes) > _MOST_NODES:
            raise _Inexpressible
        root = self._nodes[-1]
        if root.op.variable_kind and root.arguments:
            return self._assignment(root, statement.position)
        is_dropped = root.op.word == _DISCARD and len(root.arguments) > 0
        call = self._value(root.arguments[0], PLAIN, 0) if is_dropped else self._call(root, PLAIN, 0)
        if not isinstance(call, CallExpr):
            raise _Inexpressible
        return CallStmt(call, statement.position)

    def _write_like_before(self, statement: Statement) -> StmtNode:
        """Most of a game is animation that differs only in its pieces, so the rest of a call is worked out once."""
        key = statement.code[statement.position : statement.last + 1]
        known = self._calls.get(key)
        if known is None:
            node = self._write(statement)
            assert isinstance(node, CallStmt)
            if _has_plain_operands(statement.op) and len(self._calls) < limits.CACHE_ENTRIES:
                self._calls[key] = _KnownCall(self._choose_spelling(statement.nodes[-1]), node.call)
            return node
        if not statement.op.inline:
            return CallStmt(known.call, statement.position)
        parts = list(known.call.args)
        for index, slot in enumerate(known.spelling.slots):
            if slot.kind:
                parts[index] = self._reference(slot.kind, statement.code[statement.last + slot.index])
        return CallStmt(CallExpr(known.spelling.form, tuple(parts)), statement.position)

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
            return self._constants.write(node.operand, kind, depth == 0, self._nodes[-1].op.variable_kind != "")
        if op.variable_kind:
            return self._reference(op.variable_kind, node.operand)
        if depth > _DEEPEST:
            raise _Inexpressible
        if op.word == _OR and kind == "sfx" and all([argument.op.is_constant for argument in node.arguments]):
            if macro := self._constants.effect_macro(node.arguments[0].operand, node.arguments[1].operand):
                return Name(macro)
        spellings = spellings_of(op, self._engine)
        if spellings and spellings[0].role == "infix":
            return self._operation(node, spellings[0].keyword, kind, depth)
        return self._call(node, kind, depth + 1)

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
        spelling = self._choose_spelling(node)
        arguments = node.arguments
        if node.op.flow == "branch":
            kinds = _TRUTH
        else:
            kinds = _SIGNAL if node.op.takes_signals else operand_kinds(node, kind, self._engine)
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
                parts.append(self._reference(slot.kind, self._module.words[node.position + slot.index]))
        if spelling.role == "prefix":
            return Unary(spelling.keyword, parts[0])
        return CallExpr(spelling.form, tuple(parts))

    def _choose_spelling(self, node: Expr) -> Spelling:
        op, arguments = node.op, node.arguments
        for spelling in spellings_of(op, self._engine):
            if op.count_at:
                count = self._module.words[node.position + op.count_at]
                fits = count == len(arguments) and not (spelling.zeros and arguments)
            else:
                fits = spelling.takes == len(arguments)
                for index in spelling.zeros:
                    fits = fits and arguments[index].literal == 0
            if fits and not (spelling.needs_quotes and not isinstance(self._reference("sound", node.operand), String)):
                return spelling
        raise _Inexpressible

    def _reference(self, kind: str, number: int) -> ExprNode:
        """Returns the text of an inline operand."""
        if kind == "piece":
            table = self._constants.pieces
        elif kind == "axis":
            table = _AXES
        elif kind == "static":
            table = self._statics
        elif kind == "local":
            table = self._locals
            # A variable has no name until its `var`.
            if self.declared <= number < len(table):
                raise _Inexpressible
        elif kind == "label":
            if number not in self._module.labels:
                raise _Inexpressible
            return Name(label_name(number))
        elif kind == "value":
            return Number(str(number))
        else:
            table = self._scripts if kind == "script" else self._sounds
        if 0 <= number < len(table):
            return table[number]
        self.uses_undeclared = True
        if kind == "axis" or not 0 <= number <= _HIGHEST_NUMBERED:
            raise _Inexpressible
        return Number(str(number)) if kind == "sound" else Name(numbered_name(kind, number))


def _is_tight(value: ExprNode, spelling: Spelling) -> bool:
    """Tells whether a value can follow a keyword, `!` or another operand without parentheses."""
    if isinstance(value, Number):
        return value.text[0].isdigit()
    return isinstance(value, Name) or (isinstance(value, CallExpr) and spelling.role == "prefix")


def _sound_operands(sounds: tuple[str, ...]) -> list[ExprNode]:
    """Returns each sound's name in quotes, or its number where the name is odd or an earlier sound has it."""
    operands: list[ExprNode] = []
    seen: set[str] = set()
    for number, name in enumerate(sounds):
        is_plain = name.isascii() and name.isprintable() and '"' not in name and len(name) <= limits.REPEATED_NAME
        operands.append(String(f'"{name}"') if is_plain and name.lower() not in seen else Number(str(number)))
        seen.add(name.lower())
    return operands
