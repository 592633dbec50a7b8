"""This module turns one clause into a template: its code, with fixups for what depends on the unit."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import LEFT_OUT, Form, Meaning, Opcode
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.clauses import (
    AssignClause,
    Bracketed,
    CallClause,
    Chain,
    Clause,
    FormCall,
    IfClause,
    LoopClause,
    is_name,
    is_number,
)
from cobkit.bos.grouping import Operation, is_left_to_right
from cobkit.bos.numbers import plain_value
from cobkit.bos.symbols import is_constant_for
from cobkit.cob.instructions import AXES, pushes
from cobkit.cob.words import wrap
from cobkit.compiler import folding
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.forms import INFIX
from cobkit.generated.profiles import DIALECTS

_OPCODES: Final = opcodes.OPCODES
# A word of type Any stays one shared object, where mypyc would make a new one for each use of an int.
_PUSH: Final[Any] = opcodes.PUSH_CONST.word
_WORDS: Final[dict[str, Any]] = {name: opcode.word for name, opcode in _OPCODES.items()}
_RESPELT: Final = {number for dialect in DIALECTS.values() for number in dialect.respell or ()}
_AXIS_NUMBERS: Final = {axis: number for number, axis in enumerate(AXES)}
_NO_PIECES: Final[dict[str, int]] = {}
_NOTABLE_LOSS = 0.05
"""Outside a product, a fraction gets a warning only if the number changes by this share."""


@final
class Term:
    """A term is a leaf of an expression, or an opcode that takes the values of `count` earlier terms."""

    __slots__ = ("constant", "count", "name", "opcode")

    def __init__(self, opcode: Opcode | None, count: int, constant: Any, name: str) -> None:
        self.opcode = opcode
        self.count = count
        self.constant = constant
        """For a leaf without a name, this is an int or a Constant."""
        self.name = name


@final
class Template:
    """A template is the code of a clause. Scaled constants stand in `words` as text until the scales are known."""

    def __init__(self) -> None:
        self.words: list[Any] = []
        self.fixups: list[tuple[int, str, str]] = []
        """Each is (offset, kind, name). For a load, a constant or a store, it fills the opcode and its operand."""
        self.relocations: list[int] = []
        """These are the offsets of the scaled constants."""
        self.folded_names: list[str] = []
        """If any of these is a piece, the clause must be lowered again for a target that has it."""
        self.problems: list[Problem] = []
        self.ends = False
        """The next statement cannot be reached from it."""
        self.is_doubtful = False
        """Another compiler might read the clause differently."""
        self.may_regroup = False
        """It has a chain of several operators, or one with a `!` or a call in it."""
        self.has_odd_part = False
        """It has a number or an opcode that compilers write in different ways."""
        self.has_stray_word = False
        """It ends in an operand that the engine will take for an opcode."""
        self.is_plain = True
        """Its opcodes and its use of the stack need no check."""
        self.needs_dialect = False
        """The dialect had a say in it. Any other template serves all dialects."""


def lower(clause: Clause, target: Target, terms: list[Term] | None = None) -> Template:
    """Lowers a statement, or the test of an `if` or a loop. Its terms are added to `terms`, in postfix order."""
    return _Lowering(target, terms).lower(clause)


@final
class _Lowering:
    def __init__(self, target: Target, terms: list[Term] | None) -> None:
        self._target = target
        self._engine = target.engine
        self._axes = target.axes
        self._pieces = dict(target.pieces) if target.pieces else _NO_PIECES
        self._template = Template()
        self._words = self._template.words
        self._terms = terms
        self._is_in_product = False

    def _dialect(self) -> Dialect:
        self._template.needs_dialect = True
        return DIALECTS[self._target.dialect]

    def lower(self, clause: Clause) -> Template:
        template, words = self._template, self._words
        if isinstance(clause, CallClause):
            opcode = self._call(clause.call, is_statement=True)
            if opcode.pushes and (pushes(opcode, self._engine) or "always_pops" in self._dialect().faults):
                words.append(opcodes.POP_STACK.word)
                template.is_plain &= pushes(opcode, self._engine)
            template.ends = opcode.flow in ("return", "jump")
        elif isinstance(clause, AssignClause):
            self._value(clause.value, "number")
            template.fixups.append((len(words), "store", clause.name))
            words += (0, 0)
        elif isinstance(clause, IfClause | LoopClause):
            self._value(clause.condition or "1", "number")
            words += (_WORDS[opcodes.JUMP_IF_FALSE.name], 0)
        return template

    def _value(self, expr: Any, kind: str) -> None:
        if isinstance(expr, str):
            if expr[0] == "<" or expr[0] == "[":
                self._push(expr)
            elif is_number(expr):
                self._push(wrap(self._number(expr)))
            else:
                self._name(expr, kind)
        elif isinstance(expr, Chain):
            self._chain(list(expr.operands), list(expr.operators), kind)
        elif isinstance(expr, Bracketed):
            self._bracketed(expr, kind)
        elif not isinstance(expr, FormCall):
            self._push(expr)
        elif expr.form.role == "prefix":
            self._chain([expr], [], kind)
        else:
            self._call(expr)

    def _push(self, constant: Any) -> None:
        self._words.append(_PUSH)
        if not isinstance(constant, int):
            self._template.relocations.append(len(self._words))
        self._words.append(constant)
        if self._terms is not None:
            self._terms.append(Term(None, 0, constant, ""))

    def _apply(self, opcode: Opcode, count: int) -> None:
        self._words.append(_WORDS[opcode.name])
        if self._terms is not None:
            self._terms.append(Term(opcode, count, 0, ""))

    def _name(self, token: str, kind: str) -> None:
        if token[0] == '"':
            self._error("a string can only name a sound or a mission command", token)
        else:
            fixup = "constant" if is_constant_for(token, kind) else "load"
            self._template.fixups.append((len(self._words), fixup, token))
        self._words.append(_PUSH)
        self._words.append(0)
        if self._terms is not None:
            self._terms.append(Term(None, 0, 0, token))

    def _number(self, token: str) -> int:
        if token.isdigit() and len(token) < 10 and (token[0] != "0" or token == "0"):
            return int(token)
        self._template.is_doubtful = self._template.has_odd_part = True
        try:
            value = plain_value(token, self._dialect())
        except ValueError as error:
            self._error(str(error), token.lstrip("-"))
            return 0
        loss = abs(float(token) - value) if "." in token else 0.0
        if loss and (self._is_in_product or loss >= _NOTABLE_LOSS * abs(float(token))):
            self._report(WARNING, "fraction-dropped", _fraction_message(token, value), token.lstrip("-"))
        return value

    def _bracketed(self, group: Bracketed, kind: str) -> None:
        inner, bracket = group.inner, group.bracket
        if bracket in ("[", "<"):
            while isinstance(inner, Bracketed) and inner.bracket == "(" and isinstance(inner.inner, str):
                inner = inner.inner
            if isinstance(inner, str) and is_number(inner):
                closer = "]" if bracket == "[" else ">"
                self._push(folding.scaled_literal(group) or f"{bracket}{wrap(self._number(inner))}{closer}")
                return
            if bracket == "[":
                self._error("[ ] takes one number; for a variable, write `x * [1]`", "[")
            elif not self._dialect().decompiled:
                message = "< > scales only a number, and does nothing here; for degrees, write `x * <1>`"
                self._report(WARNING, "unscaled-brackets", message, "<")
        self._value(inner, "number" if kind == "explode" and self._dialect().folds == "explode_flags" else kind)

    def _chain(self, operands: list[Any], operators: list[str], kind: str) -> None:
        template, dialect = self._template, self._dialect()
        is_in_order = is_left_to_right(operands, operators)
        template.is_doubtful |= _is_doubtful(operands, operators, is_in_order and not dialect.folds)
        template.may_regroup |= len(operators) > 1 or any(isinstance(operand, FormCall) for operand in operands)
        was_in_product = self._is_in_product
        self._is_in_product = was_in_product or "*" in operators or "/" in operators
        if dialect.folds == "integer_runs":
            operands, operators = folding.fold_integer_runs(operands, operators, dialect, self._leaf)
        elif dialect.folds == "leading_literals":
            operands, operators = folding.fold_leading_literals(operands, operators, dialect)
        elif dialect.folds == "explode_flags" and kind == "explode":
            operands, operators = folding.fold_flags(operands, operators)
        if is_in_order:
            self._value(operands[0], kind)
            for index, token in enumerate(operators, 1):
                self._value(operands[index], kind)
                self._apply(self._opcode(self._meaning(INFIX[token], ())), 2)
        else:
            self._grouped(operands, operators, kind)
        self._is_in_product = was_in_product

    def _grouped(self, operands: list[Any], operators: list[str], kind: str) -> None:
        # A `get` that takes in the rest of the chain is parted from its port.
        ports = {_port_of(operand) for operand in operands} if "greedy_get" in self._dialect().faults else None
        for item in folding.postfix(operands, operators, self._dialect()):
            if isinstance(item, Operation):
                self._apply(self._opcode(self._meaning(item.form, ())), len(item.operands))
            elif isinstance(item, FormCall):
                self._call(item)
            else:
                self._value(item, "port" if ports and item in ports else kind)

    def _leaf(self, token: str) -> int | None:
        """Returns what a number or a name is worth for folding."""
        if is_number(token):
            return self._number(token)
        if is_name(token):
            self._template.folded_names.append(token)
        return self._pieces.get(token)

    def _call(self, call: FormCall, is_statement: bool = False) -> Opcode:
        slots, template = call.slots, self._template
        meaning = self._meaning(call.form, slots)
        opcode = self._opcode(meaning)
        negated = self._negated_slot(opcode, meaning, slots) if self._axes else LEFT_OUT
        count = len(meaning.stack)
        for slot, kind in meaning.stack:
            if kind == "list":
                arguments = slots[slot] if slot != LEFT_OUT else ()
                count += len(arguments) - 1
                for argument in arguments:
                    self._value(argument, "number")
            elif slot == LEFT_OUT:
                self._push(0)
            elif slot == negated:
                self._push(-1)
                self._value(slots[slot], kind)
                self._apply(opcodes.MUL, 2)
            else:
                self._value(slots[slot], kind)
        self._apply(opcode, count)
        for kind, slot in zip(opcode.inline, meaning.inline):
            is_lua = kind == "script" and opcode.does == "call_lua"
            self._inline("lua" if is_lua else kind, () if slot == LEFT_OUT else slots[slot])
        if meaning.unread:
            template.is_doubtful = template.has_odd_part = True
            for slot in meaning.unread if "keeps_unread_operands" in self._dialect().faults else ():
                self._inline("axis", slots[slot])
                template.has_stray_word = True
        on_engine = opcode.engines.get(self._engine)
        if on_engine is None or on_engine.most_arguments or on_engine.pops != len(meaning.stack):
            template.is_plain &= bool(on_engine and not on_engine.most_arguments and "count" in opcode.inline)
        elif not is_statement and not on_engine.pushes:
            template.is_plain = False
        return opcode

    def _inline(self, kind: str, operand: Any) -> None:
        words = self._words
        if kind == "axis":
            axis = _AXIS_NUMBERS[operand] if operand in _AXIS_NUMBERS else AXES.index(operand.lower())
            words.append(self._axes.targets[axis] if self._axes else axis)
        elif kind == "count":
            words.append(len(operand))
        elif isinstance(operand, str) and is_number(operand):
            words.append(wrap(self._number(operand)))
            self._template.is_plain &= kind == "value"
        elif isinstance(operand, str) and kind != "value" and operand[0] not in "<[":
            self._template.fixups.append((len(words), kind, operand))
            words.append(0)
        elif kind == "piece":
            words.append(self._piece_sum(operand))
        else:
            self._error("expected a name in double quotes" if kind == "sound" else "expected a plain number", "")
            words.append(0)

    def _piece_sum(self, operand: Any) -> int:
        number = folding.integer_operand(operand, self._dialect(), self._leaf)
        if isinstance(number, int):
            self._template.fixups.append((len(self._words), "piece_sum", ""))
            return wrap(number)
        self._error(
            "the piece must be known when the script is compiled: write a piece, or a sum such as `gun + 1`", ""
        )
        return 0

    def _meaning(self, form: Form, slots: tuple[Any, ...]) -> Meaning:
        """Chooses, among the opcodes that share a spelling, one that the engine has and the operands fit."""
        meanings = form.meanings
        if form.number in _RESPELT and (respell := self._dialect().respell) and form.number in respell:
            return respell[form.number]
        if len(meanings) == 1:
            return meanings[0]
        if not meanings:
            self._error(f"'{form.keyword}' lacks an operand here", form.keyword)
            return next(d.respell[form.number] for d in DIALECTS.values() if form.number in d.respell)
        usable = [meaning for meaning in meanings if self._engine in _OPCODES[meaning.opcode].engines] or meanings[:1]
        quoted = [m for m in usable if any(str(slots[slot]).startswith('"') for slot in m.inline if slot != LEFT_OUT)]
        return quoted[0] if quoted else usable[-1]

    def _opcode(self, meaning: Meaning) -> Opcode:
        opcode = _OPCODES[meaning.opcode]
        if opcode.substitute:
            self._template.is_doubtful = self._template.has_odd_part = True
            if self._dialect().substitutes and not self._target.is_unchecked and self._engine not in opcode.engines:
                opcode = _OPCODES[opcode.substitute]
        if self._engine not in opcode.engines:
            self._template.is_plain = False
        return opcode

    def _negated_slot(self, opcode: Opcode, meaning: Meaning, slots: tuple[Any, ...]) -> int:
        if not opcode.signed or not self._axes:
            return LEFT_OUT
        slot, kind = meaning.stack[[name for name, _ in opcode.pops].index(opcode.signed)]
        axis = AXES.index(slots[meaning.inline[opcode.inline.index("axis")]].lower())
        negates = self._axes.negates_angle if kind == "angle" else self._axes.negates_distance
        return slot if negates[axis] else LEFT_OUT

    def _error(self, message: str, token: str) -> None:
        self._report(ERROR, "", message, token)

    def _report(self, severity: str, rule: str, message: str, token: str) -> None:
        problem = Problem(severity, rule, message, token)
        if problem not in self._template.problems[-8:]:
            self._template.problems.append(problem)


def _port_of(operand: Any) -> Any:
    while isinstance(operand, FormCall) and operand.form.role == "prefix":
        operand = operand.slots[0]
    return operand.slots[0] if isinstance(operand, FormCall) and operand.form.keyword == "get" else None


def _fraction_message(token: str, value: int) -> str:
    from fractions import Fraction

    ratio = Fraction(token).limit_denominator(1000)
    advice = f"; to multiply by it, write `* {ratio.numerator} / {ratio.denominator}`"
    return f"BOS has only whole numbers, so {token} becomes {value}{advice if ratio.denominator > 1 else ''}"


def _is_doubtful(operands: list[Any], operators: list[str], is_in_order: bool) -> bool:
    """Most chains are a list of flags, one comparison or a product with a variable, which all compilers read alike."""
    if not operators or not all(isinstance(operand, str) for operand in operands):
        return True
    if all(token == "|" for token in operators):
        return False
    # Only two literals side by side can be folded.
    if any(not _is_word(operands[at]) and not _is_word(operands[at + 1]) for at in range(len(operators))):
        return True
    return len(operators) > 1 and not is_in_order


def _is_word(token: str) -> bool:
    return token[0].isalpha()
