"""This module joins operands with just the parentheses that a reader, Scriptor or BARScriptCompiler needs."""

# native: code

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.bos.ast import Binary, CallExpr, ExprNode, Group, Name, Number, Unary
from cobkit.generated import opcodes
from cobkit.generated.forms import INFIX

_OPCODES: Final = {token: opcodes.OPCODES[form.meanings[0].opcode] for token, form in INFIX.items()}
_LEVELS: Final = {token: opcode.precedence for token, opcode in _OPCODES.items()}
_ASSOCIATIVE: Final = {token for token, opcode in _OPCODES.items() if opcode.associative}
_SUMS: Final = opcodes.ADD.precedence
_COMPARISONS: Final = {opcodes.LESS_THAN.precedence, opcodes.EQUAL.precedence}
_CONNECTIVES: Final = {opcodes.LOGICAL_AND.precedence, opcodes.LOGICAL_OR.precedence}
_OPERAND: Final = ""


@final
class Run:
    """A Run is a row of operands and operators with no parentheses between them, which may still grow."""

    def __init__(self, first: ExprNode) -> None:
        self.operands = [first]
        self.operators: list[str] = []
        self.postfix = [_OPERAND]
        """This gives the order in which the code pushes the operands and applies the operators."""

    def tree(self) -> ExprNode:
        """Returns the finished expression."""
        stack: list[ExprNode] = []
        taken = 0
        for operator in self.postfix:
            if operator:
                right = stack.pop()
                stack[-1] = Binary(stack[-1], operator, right)
            else:
                stack.append(self.operands[taken])
                taken += 1
        return stack[0]


def join(left: ExprNode | Run, operator: str, right: ExprNode | Run, like_scriptor: bool) -> Run:
    """Applies an operator to two operands. It may reuse `left`.

    `like_scriptor` tells that the compiler will group this statement as Scriptor does, and not as C does.
    """
    run = left if isinstance(left, Run) and _continues(left, operator) else Run(_enclosed(left))
    if _reaches_right(run.operands[-1]):
        run.operands[-1] = Group(run.operands[-1])
    run.operators.append(operator)
    if isinstance(right, Run) and _takes_in(run, right, like_scriptor):
        run.operators += right.operators
        run.operands += right.operands
        run.postfix += right.postfix
    else:
        run.operands.append(_enclosed(right))
        run.postfix.append(_OPERAND)
    run.postfix.append(operator)
    return run


def _enclosed(operand: ExprNode | Run) -> ExprNode:
    return Group(operand.tree()) if isinstance(operand, Run) else operand


def _continues(left: Run, operator: str) -> bool:
    """Tells whether an operator can follow a run and still apply to all of it."""
    if operator in _ASSOCIATIVE and left.operators.count(operator) == len(left.operators):
        return True
    inner, level = left.postfix[-1], _LEVELS[operator]
    is_same = _LEVELS[inner] == level and level not in _COMPARISONS and (level >= _SUMS or inner == operator)
    return (is_same or _binds_plainly(inner, operator)) and len(_pending([*left.operators, operator])) == 1


def _takes_in(run: Run, right: Run, like_scriptor: bool) -> bool:
    """Scriptor groups `a == 1 && b == 2 && c` to the right. Where cobkit follows it, that needs no parentheses."""
    inner, operator = right.postfix[-1], run.operators[-1]
    is_same = operator in _ASSOCIATIVE and (inner == operator or _LEVELS[inner] == _LEVELS[operator] == _SUMS)
    if not ((is_same and like_scriptor) or _binds_plainly(inner, operator)) or _would_fold(run, right):
        return False
    return _pending([operator, *right.operators])[0] == 0


def _pending(operators: list[str]) -> list[int]:
    """Returns the operators that Scriptor has yet to complete after the last. An operator completes at most one."""
    pending: list[int] = []
    for index, operator in enumerate(operators):
        if pending and _LEVELS[operators[pending[-1]]] >= _LEVELS[operator]:
            pending.pop()
        pending.append(index)
    return pending


def _binds_plainly(inner: str, outer: str) -> bool:
    """Everyone knows that arithmetic binds tighter than comparing, and both tighter than `&&` and `||`."""
    tight, loose = _LEVELS[inner], _LEVELS[outer]
    if tight >= _SUMS:
        return tight > loose and (loose >= _SUMS or loose in _COMPARISONS or loose in _CONNECTIVES)
    return tight in _COMPARISONS and loose in _CONNECTIVES


def _would_fold(run: Run, right: Run) -> bool:
    """BARScriptCompiler merges leading literals, whatever follows them."""
    if _LEVELS[run.operators[-1]] < _SUMS:
        return False
    return all([_may_be_literal(operand) for operand in [*run.operands, right.operands[0]]])


def _may_be_literal(operand: ExprNode) -> bool:
    return isinstance(operand, (Group, Number)) or (isinstance(operand, Name) and operand.text.isupper())


def _reaches_right(operand: ExprNode) -> bool:
    """In Scriptor, a `get` without arguments, or a `!` before a bracket, takes in what follows."""
    if isinstance(operand, Unary):
        return not isinstance(operand.operand, (Name, Number))
    return isinstance(operand, CallExpr) and not operand.form.template.endswith(")")
