"""Warns where another compiler would give a clause another meaning."""

# native: source

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from cobkit.base.diagnostics import WARNING, Problem
from cobkit.base.light_typing import Any
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Opcode
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.numbers import round_as
from cobkit.bos.syntax import Clause
from cobkit.cob.instructions import compute, wrap
from cobkit.compiler.folding import NOMINAL_SCALES, folded_value
from cobkit.compiler.lowering import PUSH, Template, lower
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.decoder import BY_WORD
from cobkit.generated.forms import FORMS, INFIX, SPELLINGS
from cobkit.generated.profiles import DIALECTS

RULE = "dialect-difference"
_LONGEST_READING = 120
_STRAY = "stray word"


def difference(own: Dialect, other: Dialect, theirs: str, advice: str = "", token: str = "") -> Problem:
    """`theirs` says what the compiler that is not the default one does."""
    if own is DEFAULT_DIALECT:
        return Problem(WARNING, RULE, f"{other.title} {theirs}{advice and '; '}{advice}", token)
    return Problem(WARNING, RULE, f"kept as the {own.name} dialect asks: {own.title} {theirs}", token)


def compare(clause: Clause, template: Template, target: Target) -> None:
    """Adds the warnings to the template, and takes on another's order of operators where that is just as right."""
    own = DIALECTS[target.dialect]
    for other in (DIALECTS[name] for name in own.compare_with):
        theirs = lower(clause, target._replace(dialect=other.name))
        if (theirs.words, theirs.gaps) == (template.words, template.gaps) or _cannot_read(other, template):
            continue
        shapes: dict[Hashable, int] = {}
        mine, yours = _Reading(template, target, shapes), _Reading(theirs, target, shapes)
        if other.name == own.groups_like and mine.shape == yours.shape and len(theirs.words) == len(template.words):
            if Counter(theirs.words) == Counter(template.words):
                template.words, template.gaps = theirs.words, theirs.gaps
        elif mine.shape != yours.shape and not _differ_by_rounding(mine.shape, yours.shape):
            foreign, right = (yours, mine) if own is DEFAULT_DIALECT else (mine, yours)
            texts = (foreign.text, right.text) if foreign.text != right.text else (foreign.shape[0], right.shape[0])
            reading = "compiles this as `{}`, not as `{}`".format(*texts)
            if foreign.shape == [*right.shape, _STRAY]:
                reading = "puts a stray word after this, which ends the thread"
            template.problems.append(difference(own, other, reading))


def _cannot_read(dialect: Dialect, template: Template) -> bool:
    """It has no spelling at all for one of the operators."""
    for opcode in (BY_WORD.get(word) for word in template.words if isinstance(word, int)):
        forms = [FORMS[number] for number in SPELLINGS.get(opcode.name, ())] if opcode and opcode.pushes else []
        if forms and all(form.keyword in dialect.lacks or form.keyword.startswith("__") for form in forms):
            return True
    return False


def _differ_by_rounding(a: list[Any], b: list[Any]) -> bool:
    def is_near(x: Any, y: Any) -> bool:
        return bool(x == y) or (isinstance(x, int) and isinstance(y, int) and abs(x - y) <= abs(x) // 500)

    return len(a) == len(b) and all(map(is_near, a, b))


class _Value:
    """`key` is an int for a constant. Otherwise it is equal for values that differ only in harmless grouping."""

    def __init__(self, key: Any, text: str, opcode: Opcode | None = None, terms: list[Any] | None = None) -> None:
        self.key = key
        self.text = text if len(text) < _LONGEST_READING else text[:_LONGEST_READING] + "..."
        self.opcode = opcode
        self.terms = terms or []


class _Reading:
    """Runs a template on symbols, with constants worked out and associative operators flattened."""

    def __init__(self, template: Template, target: Target, shapes: dict[Hashable, int]) -> None:
        self._engine = target.engine
        self._shapes = shapes
        self.shape: list[Any] = []
        self.text = ""
        names = {offset: (kind, name) for offset, kind, name in template.gaps}
        words = template.words
        stack: list[_Value] = []
        at = 0
        while at < len(words):
            opcode = BY_WORD.get(words[at])
            if at in names:
                kind, name = names[at]
                if kind == "store":
                    self._finish(opcodes.POP_LOCAL, f"{name} = {_bare(stack[-1])}", stack)
                else:
                    stack.append(_Value(name.lower(), name))
                at += 2
            elif words[at] == PUSH:
                constant = words[at + 1]
                value = constant if isinstance(constant, int) else _nominal_value(constant)
                stack.append(_Value(value, constant if isinstance(constant, str) else str(value)))
                at += 2
            elif opcode is None:
                self.shape.append(_STRAY)
                self.text += ", then a stray word that ends the thread"
                at += 1
            else:
                self._run(opcode, words[at + 1 : at + 1 + len(opcode.inline)], stack)
                at += 1 + len(opcode.inline)
        if stack:
            self._finish(opcodes.POP_STACK, _bare(stack[-1]), stack)

    def _run(self, opcode: Opcode, inline: list[int], stack: list[_Value]) -> None:
        if not opcode.pushes:
            self._finish(opcode, ", ".join(map(_bare, stack)), stack)
            return
        count = inline[opcode.inline.index("count")] if "count" in opcode.inline else len(opcode.pops)
        operands = stack[max(len(stack) - count, 0) :]
        del stack[len(stack) - len(operands) :]
        forms = [FORMS[number] for number in SPELLINGS[opcode.name]]
        texts_in_order = [operand.text for operand in operands]
        if operator := next((form for form in forms if form.keyword in INFIX), None):
            text = "(" + f" {operator.keyword} ".join(texts_in_order) + ")"
        elif forms[0].role == "prefix" or opcode is opcodes.GET_UNIT_VALUE:
            text = forms[0].template.format(*texts_in_order, "")
            text = text if forms[0].role == "prefix" else f"({text})"
        else:
            text = f"{forms[0].keyword}({', '.join(map(_bare, operands))})"
        stack.append(self._apply(opcode, operands, text))

    def _apply(self, opcode: Opcode, operands: list[_Value], text: str) -> _Value:
        keys = [operand.key for operand in operands]
        if len(keys) == len(opcode.pops) and all(isinstance(key, int) for key in keys):
            result = compute(opcode, self._engine, *keys)
            if result is not None:
                return _Value(result, text)
        if len(operands) != 2 or not (opcode.associative or opcode is opcodes.SUB):
            return _Value(self._key(opcode, *keys), text)
        family = opcodes.ADD if opcode is opcodes.SUB else opcode
        terms: list[Any] = []
        for operand, sign in zip(operands, (1, -1 if opcode is opcodes.SUB else 1), strict=True):
            is_flat = operand.opcode is family and len(operand.terms) < _LONGEST_READING
            terms += [(sign * own, key) for own, key in (operand.terms if is_flat else [(1, operand.key)])]
        # Constants merge, since one compiler may have folded some of them.
        constants = [wrap(sign * key) for sign, key in terms if isinstance(key, int)]
        while len(constants) > 1:
            constants.append(compute(family, self._engine, constants.pop(), constants.pop()) or 0)
        terms = [*[term for term in terms if not isinstance(term[1], int)], *[(1, key) for key in constants]]
        return _Value(self._key(family, *terms), text, family, terms)

    def _key(self, *parts: Hashable) -> tuple[int]:
        return (self._shapes.setdefault(parts, len(self._shapes)),)

    def _finish(self, opcode: Opcode, text: str, stack: list[_Value]) -> None:
        if stack or not self.shape:
            self.shape += [opcode.name, *[value.key for value in stack]]
            self.text = text
        stack.clear()


def _bare(value: _Value) -> str:
    return value.text[1:-1] if value.text.startswith("(") and value.text.endswith(")") else value.text


def _nominal_value(constant: Any) -> int:
    return wrap(round_as(folded_value(constant, NOMINAL_SCALES), "even"))
