"""Joins operands with just the parentheses that a reader, Scriptor or BARScriptCompiler needs."""

# native: code

from __future__ import annotations

from cobkit.bos.syntax import Chain, Expr, Group, Phrase, is_name
from cobkit.generated import opcodes
from cobkit.generated.forms import INFIX
from cobkit.generated.opcodes import OPCODES

_OPCODES = {token: OPCODES[form.meanings[0].opcode] for token, form in INFIX.items()}
_LEVELS = {token: opcode.precedence for token, opcode in _OPCODES.items()}
_SUMS = opcodes.ADD.precedence
_COMPARISONS = (opcodes.LESS_THAN.precedence, opcodes.EQUAL.precedence)
_CONNECTIVES = (opcodes.LOGICAL_AND.precedence, opcodes.LOGICAL_OR.precedence)


def chain_of(left: Expr, operator: str, right: Expr) -> Chain:
    """Chains among the operands are ones that this function made."""
    chain = left if isinstance(left, Chain) and _continues(left, operator) else Chain([_enclosed(left)], [])
    if _reaches_right(chain.operands[-1]):
        chain.operands[-1] = Group(chain.operands[-1])
    chain.operators.append(operator)
    if isinstance(right, Chain) and _takes_in(chain, right):
        chain.operators += right.operators
        chain.operands += right.operands
    else:
        chain.operands.append(_enclosed(right))
    return chain


def _enclosed(operand: Expr) -> Expr:
    return Group(operand) if isinstance(operand, Chain) else operand


def _loosest(chain: Chain) -> str:
    return min(reversed(chain.operators), key=_LEVELS.__getitem__)


def _continues(left: Chain, operator: str) -> bool:
    if _OPCODES[operator].associative and left.operators.count(operator) == len(left.operators):
        return True
    inner, level = _loosest(left), _LEVELS[operator]
    is_run = _LEVELS[inner] == level and level not in _COMPARISONS and (level >= _SUMS or inner == operator)
    return (is_run or _binds_plainly(inner, operator)) and _pending([*left.operators, operator]) == [
        len(left.operators)
    ]


def _takes_in(chain: Chain, right: Chain) -> bool:
    """Scriptor groups `a == 1 && b == 2 && c` to the right, and cobkit follows it, so that needs no parentheses."""
    inner, operator = _loosest(right), chain.operators[-1]
    is_run = _OPCODES[operator].associative and (inner == operator or _LEVELS[inner] == _LEVELS[operator] == _SUMS)
    if not (is_run or _binds_plainly(inner, operator)) or _would_fold(chain, right):
        return False
    return _pending([operator, *right.operators])[0] == 0


def _pending(operators: list[str]) -> list[int]:
    """Those that Scriptor has yet to complete after the last. An operator completes at most one."""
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


def _would_fold(chain: Chain, right: Chain) -> bool:
    """BARScriptCompiler merges leading literals, whatever follows them."""
    return _LEVELS[chain.operators[-1]] >= _SUMS and all(map(_is_literal, [*chain.operands, right.operands[0]]))


def _is_literal(operand: Expr) -> bool:
    return isinstance(operand, Group) or (isinstance(operand, str) and (not is_name(operand) or operand.isupper()))


def _reaches_right(operand: Expr) -> bool:
    """In Scriptor, a `get` without arguments, or a `!` before a bracket, takes in what follows."""
    if not isinstance(operand, Phrase):
        return False
    if operand.form.role == "prefix":
        return not isinstance(operand.slots[0], str)
    return not operand.form.template.endswith(")")
