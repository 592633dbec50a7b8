"""This module evaluates the expression of an `#if`, with C's operators and the words of BOS."""

from __future__ import annotations

from cobkit.base import limits
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.bos.clauses import is_name, is_number, is_scaled
from cobkit.bos.lexer import JOINT
from cobkit.bos.macros import MacroError
from cobkit.bos.numbers import plain_value, scaled_value
from cobkit.cob.instructions import compute
from cobkit.generated import opcodes
from cobkit.generated.forms import FORMS, INFIX

_PREFIX = {
    form.keyword: opcodes.OPCODES[form.meanings[0].opcode] for form in FORMS if form.role == "prefix" and form.meanings
}
_BINARY = {token: opcodes.OPCODES[form.meanings[0].opcode] for token, form in INFIX.items()}
_BINARY["<<"] = opcodes.TAK_MATH_09._replace(precedence=opcodes.ADD.precedence - 1)
_BINARY[">>"] = opcodes.TAK_MATH_0A._replace(precedence=opcodes.ADD.precedence - 1)


def evaluate(tokens: list[str]) -> int:
    """Returns the value of a condition whose macros are expanded. Any name that is left counts as 0."""
    merged: list[str] = []
    for token in tokens:
        if token in ("<", ">") and merged[-1:] == [token]:
            merged[-1] += token
        elif token != JOINT:
            merged.append(token)
    reader = _ConditionParser(merged)
    value = reader.choice(0)
    if reader.pending:
        raise MacroError(f"unexpected '{reader.pending[-1]}' in the condition", reader.pending[-1])
    if value is None:
        raise MacroError("the condition divides by zero")
    return value


class _ConditionParser:
    """A value of None is a division by zero, which `&&`, `||` and `?:` may leave unused."""

    def __init__(self, tokens: list[str]) -> None:
        self.pending = tokens[::-1]
        # Without a colon, `?` is Scriptor's bitwise and.
        self._has_choice = ":" in tokens

    def choice(self, depth: int) -> int | None:
        value = self._binary(0, depth)
        if self.pending[-1:] != ["?"]:
            return value
        self.pending.pop()
        if_true = self.choice(depth + 1)
        self._expect(":")
        if_false = self.choice(depth + 1)
        return None if value is None else if_true if value else if_false

    def _binary(self, above: int, depth: int) -> int | None:
        left = self._operand(depth)
        while self.pending and not (self._has_choice and self.pending[-1] == "?"):
            opcode = _BINARY.get(self.pending[-1].lower())
            if opcode is None or opcode.precedence <= above:
                break
            self.pending.pop()
            right = self._binary(opcode.precedence, depth + 1)
            if left is not None and opcode is (opcodes.LOGICAL_OR if left else opcodes.LOGICAL_AND):
                right = 0
            left = None if left is None or right is None else compute(opcode, "", left, right)
        return left

    def _operand(self, depth: int) -> int | None:
        if depth > limits.EXPRESSION_DEPTH:
            raise MacroError(f"the condition nests deeper than the limit of {limits.EXPRESSION_DEPTH}")
        if not self.pending:
            raise MacroError("the condition ends where a value should stand")
        token = self.pending.pop()
        if token == "(":
            value = self.choice(depth + 1)
            self._expect(")")
            return value
        if token in ("-", "+") or token.lower() in _PREFIX:
            value = self._operand(depth + 1)
            if value is None or token == "+":
                return value
            return -value if token == "-" else compute(_PREFIX[token.lower()], "", value)
        if is_scaled(token):
            scale = DEFAULT_DIALECT.linear_scale if token[0] == "[" else DEFAULT_DIALECT.angular_scale
            return scaled_value(token, scale, DEFAULT_DIALECT.rounding)
        if is_name(token):
            return 0
        try:
            return plain_value(token.rstrip("uUlL") if is_number(token) else token, DEFAULT_DIALECT)
        except ValueError as error:
            raise MacroError(str(error), token) from None

    def _expect(self, token: str) -> None:
        if self.pending[-1:] != [token]:
            raise MacroError(f"the condition is missing a '{token}'")
        self.pending.pop()
