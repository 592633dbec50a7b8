"""Turns one statement into a clause, through the spellings of the spec."""

# native: code

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache

from cobkit.base import limits
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.memo import memoize
from cobkit.base.spec_types import LEFT_OUT, Flag, Form, Meaning
from cobkit.bos.syntax import Action, Assign, Chain, Clause, Expr, Group, If, Phrase, is_name
from cobkit.cob.constants import named_port
from cobkit.cob.instructions import AXES
from cobkit.decompiler.old_kinds import MEASURES, PLAIN, STORES, operand_kinds, variable_of
from cobkit.decompiler.old_parentheses import chain_of
from cobkit.decompiler.old_scaled import shortest_literal
from cobkit.generated import opcodes
from cobkit.generated.constants import FLAGS
from cobkit.generated.forms import FORMS, SPELLINGS
from cobkit.generated.opcodes import OPCODES
from cobkit.ir.shapes import Node, Shape
from cobkit.ir.statements import Statement

_MOST_NODES = 400
_PLAIN_REFERENCES = {"piece", "axis"}
_DEEPEST = limits.EXPRESSION_DEPTH // 3


class Style(NamedTuple):
    """What a file's statements share."""

    engine: str
    distance: float
    angle: float
    hidden: frozenset[str]
    """Built-in names that the file's own names hide."""


Name = tuple[str, str] | None
"""For one of a statement's references: its text and, for a variable, what it holds. None if it has no text."""


class _Inexpressible(Exception):
    pass


@lru_cache(64)
def clause_writer(style: Style) -> Callable[[tuple[Any, ...]], Clause | None]:
    """It takes a statement, the pieces for numbers that are used as pieces, and a Name for each reference.

    It gives None where BOS cannot say the statement, and an `if` for a conditional jump.
    """

    def write(request: tuple[Any, ...]) -> Clause | None:
        statement: Statement = request[0]
        names = request[2:]
        if not statement.shape.is_tree or None in names or len(statement.shape.nodes) > _MOST_NODES:
            return None
        if flat := _flat_spelling(statement.shape):
            words = statement.words
            slots = [
                _constant(words[at], kind, True, style, request[1]) if kind else names[at][0] for kind, at in flat[1]
            ]
            return Action(Phrase(flat[0], slots))
        try:
            return _Writer(style, request[1], dict(zip(statement.references, names))).clause(statement.nodes[-1])
        except _Inexpressible:
            return None

    return memoize(write)


@cache
def _spellings(name: str, engine: str) -> list[tuple[Form, Meaning, list[int]]]:
    """Those that compile to this opcode for the engine, each with the stack items that it takes to be 0."""
    found = []
    for form in (FORMS[number] for number in SPELLINGS.get(name, ())):
        usable = [meaning for meaning in form.meanings if engine in OPCODES[meaning.opcode].engines]
        for meaning in usable or form.meanings[:1]:
            if meaning.opcode == name and not meaning.unread:
                found.append((form, meaning, [n for n, (slot, _) in enumerate(meaning.stack) if slot == LEFT_OUT]))
    return found


@memoize
def _flat_spelling(shape: Shape) -> tuple[Form, list[tuple[str, int]]] | None:
    """Most statements are one opcode with one spelling, and constants. For those, what fills each slot.

    That is the kind and the offset of a constant, or no kind and the number of a reference.
    """
    root = shape.nodes[-1]
    opcode, spellings = root.opcode, _spellings(root.opcode.name, shape.engine)
    if not spellings or opcode.access or not _PLAIN_REFERENCES.issuperset(opcode.inline):
        return None
    form, meaning, left_out = spellings[0]
    is_flat = all([argument.opcode is opcodes.PUSH_CONST for argument in root.arguments])
    if not is_flat or left_out or len(meaning.stack) != len(root.arguments) or opcode is opcodes.POP_STACK:
        return None
    if any([form.slots[slot] != "expr" for slot, _ in meaning.stack]):
        return None
    fillers = {slot: ("", number) for number, slot in enumerate(meaning.inline)}
    for (slot, _), argument, kind in zip(meaning.stack, root.arguments, operand_kinds(root, PLAIN, shape.engine)):
        fillers[slot] = kind, argument.offset + 1
    return (form, [fillers[slot] for slot in range(len(fillers))]) if len(fillers) == len(form.slots) else None


@cache
def _flags(kind: str, engine: str) -> dict[int, Flag]:
    return {flag.value: flag for flag in reversed(FLAGS) if flag.kind == kind and engine in flag.engines}


class _Writer:
    def __init__(self, style: Style, pieces: tuple[str, ...], names: dict[tuple[str, int], Any]) -> None:
        self._style = style
        self._pieces = pieces
        self._names = names

    def clause(self, root: Node) -> Clause:
        opcode, arguments = root.opcode, root.arguments
        if opcode.name in STORES and arguments:
            name, kind = self._names[opcode.inline[0], root.inline[0]]
            value = self._value(arguments[0], kind, 0)
            is_step = isinstance(value, Chain) and value.operands == [name, "1"] and value.operators[0] in "+-"
            return Assign(name, value, value.operators[0] * 2 if is_step and isinstance(value, Chain) else "")
        if opcode is opcodes.JUMP_IF_FALSE and arguments:
            return If(self._value(arguments[0], "truth", 0))
        if opcode is opcodes.POP_STACK and arguments:
            value = self._value(arguments[0], PLAIN, 0)
            if not isinstance(value, Phrase) or value.form.role != "value":
                raise _Inexpressible
            return Action(value)
        if "label" in opcode.inline:
            raise _Inexpressible
        return Action(self._phrase(root, PLAIN, 0))

    def _value(self, node: Node, kind: str, depth: int) -> Expr:
        opcode = node.opcode
        if opcode is opcodes.PUSH_CONST:
            return _constant(node.inline[0], kind, depth == 0, self._style, self._pieces)
        if variable := variable_of(node):
            name: str = self._names[variable][0]
            return name
        if depth > _DEEPEST:
            raise _Inexpressible
        spellings = _spellings(opcode.name, self._style.engine)
        if spellings and spellings[0][0].role == "infix":
            return self._operation(node, spellings[0][0], kind, depth)
        return self._phrase(node, kind, depth + 1)

    def _operation(self, node: Node, form: Form, kind: str, depth: int) -> Expr:
        left, right = node.arguments
        kinds = operand_kinds(node, kind, self._style.engine)
        if kinds == [PLAIN, PLAIN] and node.opcode not in (opcodes.MUL, opcodes.DIV):
            # A constant that meets a variable holds what the variable holds.
            for place, other in enumerate((right, left)):
                held = self._names[variable][1] if (variable := variable_of(other)) else PLAIN
                if held in MEASURES or (held == "piece" and node.opcode in (opcodes.EQUAL, opcodes.NOT_EQUAL)):
                    kinds[place] = held
        is_run = left.opcode is node.opcode and depth > 0
        operands = self._value(left, kinds[0], depth + (not is_run)), self._value(right, kinds[1], depth + 1)
        return chain_of(operands[0], form.keyword, operands[1])

    def _phrase(self, node: Node, kind: str, depth: int) -> Phrase:
        opcode, arguments = node.opcode, node.arguments
        kinds = operand_kinds(node, kind, self._style.engine)
        is_list = "count" in opcode.inline
        if is_list and node.inline[opcode.inline.index("count")] != len(arguments):
            raise _Inexpressible
        for form, meaning, left_out in _spellings(opcode.name, self._style.engine):
            if is_list:
                if left_out and arguments:
                    continue
            elif len(meaning.stack) != len(arguments) or (
                left_out and any([arguments[n].literal != 0 for n in left_out])
            ):
                continue
            slots: list[Any] = [None] * len(form.slots)
            for inline_kind, slot, number in zip(opcode.inline, meaning.inline, node.inline):
                if inline_kind == "count":
                    slots[slot : slot + 1] = [[self._value(a, PLAIN, depth + 1) for a in arguments]][: slot != LEFT_OUT]
                else:
                    slots[slot] = str(number) if inline_kind == "value" else self._names[inline_kind, number][0]
            if "sound" in opcode.inline and len(form.meanings) > 1:
                # Only its quotes tell a sound from the other operand; a number needs the last meaning.
                is_quoted = slots[meaning.inline[opcode.inline.index("sound")]][0] == '"'
                if not is_quoted and meaning is not form.meanings[-1]:
                    continue
            for (slot, _), argument, argument_kind in zip(() if is_list else meaning.stack, arguments, kinds):
                if slot != LEFT_OUT:
                    value = self._value(argument, argument_kind, depth)
                    slots[slot] = value if form.slots[slot] == "expr" or _is_tight(value, form) else Group(value)
            return Phrase(form, slots)
        raise _Inexpressible


def _constant(value: int, kind: str, is_whole: bool, style: Style, pieces: tuple[str, ...]) -> Expr:
    if kind in MEASURES:
        literal = shortest_literal(value, kind, style.angle if kind == "angle" else style.distance)
        # Inside a formula, a small or round number is more likely a count than a measure.
        return literal if is_whole or "." not in literal or (abs(value) > 1024 and value % 1000) else str(value)
    if kind == "piece":
        return pieces[value] if 0 <= value < len(pieces) else str(value)
    name = ""
    if kind == "port":
        name = port.name if (port := named_port(value, style.engine)) else ""
    elif kind == "truth":
        name = flag.name if value in (0, 1) and (flag := _flags("other", style.engine).get(value)) else ""
    elif kind == "explode" or (kind == "sfx" and (is_whole or value > 255)):
        flag = _flags(kind, style.engine).get(value)
        name = flag.name if flag and not (flag.base and is_whole) else ""
    return name if name and name not in style.hidden else str(value)


def _is_tight(value: Expr, form: Form) -> bool:
    """It can follow a keyword, `!` or another operand without parentheses."""
    if isinstance(value, str):
        return is_name(value) or value[0].isdigit()
    return form.role == "prefix" and isinstance(value, Phrase) and value.form.role == "value"


def axis_name(number: int) -> Name:
    return (AXES[number], PLAIN) if 0 <= number < len(AXES) else None
