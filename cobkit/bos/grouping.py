"""This module decides how the operators of a chain group, which differs between dialects."""

# native: source

from __future__ import annotations

from collections.abc import Sequence

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.memo import memoize
from cobkit.base.spec_types import Form
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import UNIT_VALUE, Bracketed, FormCall
from cobkit.generated import opcodes
from cobkit.generated.forms import INFIX
from cobkit.generated.profiles import DIALECTS

_ABOVE_ALL: Final = 60
_DROPPED: Final = -1


@final
class Operation:
    """This is an infix operator with its two operands, or a `!` or a `get` with its one.

    An operand is another Operation or one of the chain's own. Read from left to right, they keep the order of the text.
    """

    __slots__ = ("form", "is_dropped", "operands")

    def __init__(self, form: Form, operands: tuple[object, ...], is_dropped: bool = False) -> None:
        self.form: Final = form
        self.operands: Final = operands
        self.is_dropped: Final = is_dropped
        """This is a second `!`, for which Scriptor writes no code."""


def group(operands: Sequence[object], operators: Sequence[str], dialect: Dialect) -> object:
    """Returns the tree of a chain. It is the shunting yard, with Scriptor's faults where the dialect has them.

    What is inside brackets and calls is left as it is. The tree can be as deep as the chain is long.
    """
    faults = dialect.faults
    values: list[object] = []
    pending: list[tuple[int, Form]] = []
    outer: list[list[tuple[int, Form]]] = []
    awaits_operand = False
    for index, operand in enumerate(operands):
        if index:
            form = INFIX[operators[index - 1]]
            level = level_of(form, dialect)
            while pending and pending[-1][0] >= level:
                _apply(pending.pop()[1], values)
                if "single_pop" in faults:
                    break
            pending.append((level, form))
        dropped: list[Form] = []
        while isinstance(operand, FormCall):
            if "pending_not" in faults and _spells(operand.form, opcodes.LOGICAL_NOT.name):
                if awaits_operand:
                    dropped.append(operand.form)
                else:
                    pending.append((_ABOVE_ALL, operand.form))
                awaits_operand = True
            elif "greedy_get" in faults and _takes_the_rest(operand):
                outer.append([*pending, *[(_DROPPED, form) for form in dropped], (_ABOVE_ALL, operand.form)])
                pending, awaits_operand, dropped = [], False, []
            else:
                break
            operand = operand.slots[0]
        values.append(operand)
        for form in reversed(dropped):
            _apply(form, values, True)
        if awaits_operand and isinstance(operand, str):
            _apply(pending.pop()[1], values)
            awaits_operand = False
    while pending or outer:
        pending = pending or outer.pop()
        level, form = pending.pop()
        _apply(form, values, level == _DROPPED)
    return values[0]


def is_left_to_right(operands: list[Any], operators: list[str]) -> bool:
    """Tells whether every dialect runs a chain in the order of the text, as they all do `a * b / c`."""
    if any(isinstance(operand, FormCall) for operand in operands):
        return False
    return all(token == operators[0] or _levels_of(token) == _levels_of(operators[0]) for token in operators)


@memoize
def _levels_of(token: str) -> list[int]:
    return [level_of(INFIX[token], dialect) for dialect in DIALECTS.values()]


def level_of(form: Form, dialect: Dialect) -> int:
    """Returns how tightly an infix operator binds. A higher level binds more tightly."""
    meaning = dialect.respell.get(form.number, form.meanings[0])
    return dialect.levels.get(form.keyword, opcodes.OPCODES[meaning.opcode].precedence)


def _apply(form: Form, values: list[object], is_dropped: bool = False) -> None:
    last = values.pop()
    values.append(Operation(form, (values.pop(), last) if form.role == "infix" else (last,), is_dropped))


def _spells(form: Form, opcode: str) -> bool:
    return len(form.meanings) > 0 and form.meanings[0].opcode == opcode


def _takes_the_rest(call: FormCall) -> bool:
    if not _spells(call.form, opcodes.GET_UNIT_VALUE.name):
        return False
    port = call.slots[0]
    return not (isinstance(port, Bracketed) and port.bracket == UNIT_VALUE)
