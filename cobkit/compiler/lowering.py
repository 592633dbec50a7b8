"""Turns one clause into a template: its code, with gaps for what depends on the unit."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import ERROR, WARNING, Problem
from cobkit.base.light_typing import Any
from cobkit.base.spec_types import LEFT_OUT, Form, Meaning, Opcode
from cobkit.bos.numbers import plain_value
from cobkit.bos.syntax import UNIT_VALUE, Action, Assign, Chain, Clause, Expr, Group, If, Loop, Phrase, is_number
from cobkit.cob.instructions import AXES, pushes, wrap
from cobkit.compiler.folding import fold_flags, fold_leading_literals
from cobkit.compiler.target import Target
from cobkit.generated import opcodes
from cobkit.generated.constants import CONSTANTS
from cobkit.generated.forms import INFIX
from cobkit.generated.opcodes import OPCODES
from cobkit.generated.profiles import DIALECTS

PUSH = opcodes.PUSH_CONST.word
_ABOVE_ALL = 60


class Template:
    """Scaled constants stand in `words` as text, such as `[2.4]`, until the scales are known."""

    __slots__ = ("ends", "gaps", "is_doubtful", "is_plain", "problems", "words")

    def __init__(self) -> None:
        self.words: list[Any] = []
        self.gaps: list[tuple[int, str, str]] = []
        """(offset, kind, name). For a load, a constant or a store, the gap is the opcode and its operand."""
        self.problems: list[Problem] = []
        self.ends = False
        """The next statement cannot be reached from it."""
        self.is_doubtful = False
        """Another compiler might read the clause differently."""
        self.is_plain = True
        """Its opcodes and its use of the stack need no check."""


def lower(clause: Clause, target: Target) -> Template:
    """For `if` and loops, the test and its jump."""
    return _Lowering(target).lower(clause)


class _Lowering:
    def __init__(self, target: Target) -> None:
        self._engine = target.engine
        self._axes = target.axes
        self._dialect = dialect = DIALECTS[target.dialect]
        self._substitutes = dialect.substitutes and not target.is_unchecked
        self._faults = faults = dialect.faults
        self._reads_like_scriptor = "greedy_get" in faults or "pending_not" in faults
        self._template = Template()
        self._words = self._template.words

    def lower(self, clause: Clause) -> Template:
        template, words = self._template, self._words
        if isinstance(clause, Action):
            opcode = self._phrase(clause.phrase, is_statement=True)
            if opcode.pushes and (pushes(opcode, self._engine) or "always_pops" in self._faults):
                words.append(opcodes.POP_STACK.word)
                template.is_plain &= pushes(opcode, self._engine)
            template.ends = opcode.flow in ("return", "jump")
        elif isinstance(clause, Assign):
            self._value(clause.value, "number")
            template.gaps.append((len(words), "store", clause.name))
            words += (0, 0)
        elif isinstance(clause, If | Loop):
            self._value(clause.condition or "1", "number")
            words += (opcodes.JUMP_IF_FALSE.word, 0)
        return template

    def _value(self, expr: Expr, kind: str) -> None:
        if isinstance(expr, str):
            if expr[0] in "<[":
                self._words += (PUSH, expr)
            else:
                self._atom(expr, kind)
        elif isinstance(expr, Chain):
            self._chain(expr, kind)
        elif isinstance(expr, Group):
            self._group(expr, kind)
        elif self._reads_like_scriptor and expr.form.role == "prefix":
            self._chain(Chain([expr], []), kind)
        else:
            self._phrase(expr)

    def _atom(self, token: str, kind: str) -> None:
        words = self._words
        if is_number(token):
            words += (PUSH, self._number(token))
            return
        if token[0] == '"':
            self._error("a string can only name a sound or a mission command", token)
        else:
            constant = CONSTANTS.get(token)
            belongs_here = constant and getattr(constant, "kind", "port") == kind
            self._template.gaps.append((len(words), "constant" if belongs_here else "load", token))
        words += (PUSH, 0)

    def _number(self, token: str) -> int:
        if token.isdigit() and len(token) < 10 and (token[0] != "0" or token == "0"):
            return int(token)
        self._template.is_doubtful = True
        try:
            return wrap(plain_value(token, self._dialect))
        except ValueError as error:
            self._error(str(error), token.lstrip("-"))
            return 0

    def _group(self, group: Group, kind: str) -> None:
        inner, bracket = group.inner, group.bracket
        if bracket in "[<":
            while isinstance(inner, Group) and inner.bracket == "(" and isinstance(inner.inner, str):
                inner = inner.inner
            if isinstance(inner, str) and is_number(inner):
                digits = inner if inner.lstrip("-").replace(".", "", 1).isdigit() else str(self._number(inner))
                self._words += (PUSH, bracket + digits + ("]" if bracket == "[" else ">"))
                return
            if bracket == "[":
                self._error("[ ] takes one number; for a variable, write `x * [1]`", "[")
            elif not self._dialect.decompiled:
                message = "< > scales only a number, and does nothing here; for degrees, write `x * <1>`"
                self._template.problems.append(Problem(WARNING, "unscaled-brackets", message, "<"))
        self._value(inner, "number" if kind == "explode" and self._dialect.folds == "explode_flags" else kind)

    def _chain(self, chain: Chain, kind: str) -> None:
        """The shunting yard, with Scriptor's departures from it where the dialect has them."""
        words, faults, folds = self._words, self._faults, self._dialect.folds
        operands: list[Any] = chain.operands
        operators = chain.operators
        self._template.is_doubtful |= _is_doubtful(chain)
        if folds == "leading_literals":
            operands, operators = fold_leading_literals(operands, operators)
        elif folds == "explode_flags" and kind == "explode":
            operands, operators = fold_flags(operands, operators)
        pending: list[tuple[int, int]] = []
        awaits_operand = False
        outer: list[list[tuple[int, int]]] = []
        for index, operand in enumerate(operands):
            if index:
                form = INFIX[operators[index - 1]]
                opcode = self._opcode(self._meaning(form, []))
                level = self._dialect.levels.get(form.keyword, opcode.precedence)
                while pending and pending[-1][0] >= level:
                    words.append(pending.pop()[1])
                    if "single_pop" in faults:
                        break
                pending.append((level, opcode.word))
            while self._reads_like_scriptor and isinstance(operand, Phrase):
                opcode = self._opcode(self._meaning(operand.form, operand.slots))
                if opcode is opcodes.LOGICAL_NOT and "pending_not" in faults:
                    pending += [] if awaits_operand else [(_ABOVE_ALL, opcode.word)]
                    awaits_operand = True
                elif opcode is opcodes.GET_UNIT_VALUE and "greedy_get" in faults and _is_open(operand.slots[0]):
                    outer.append([*pending, (_ABOVE_ALL, opcode.word)])
                    pending, awaits_operand, kind = [], False, "port"
                else:
                    break
                operand = operand.slots[0]
            if isinstance(operand, tuple):
                words += (PUSH, operand)
            elif isinstance(operand, Phrase):
                self._phrase(operand)
            else:
                self._value(operand, kind)
            if awaits_operand and isinstance(operand, str):
                words.append(pending.pop()[1])
                awaits_operand = False
        while pending or outer:
            pending = pending or outer.pop()
            words.append(pending.pop()[1])

    def _phrase(self, phrase: Phrase, is_statement: bool = False) -> Opcode:
        words, slots, template = self._words, phrase.slots, self._template
        meaning = self._meaning(phrase.form, slots)
        opcode = self._opcode(meaning)
        negated = self._negated_slot(opcode, meaning, slots) if self._axes else LEFT_OUT
        for slot, kind in meaning.stack:
            if kind == "list":
                for argument in slots[slot] if slot != LEFT_OUT else ():
                    self._value(argument, "number")
            elif slot == LEFT_OUT:
                words += (PUSH, 0)
            elif slot == negated:
                words += (PUSH, -1)
                self._value(slots[slot], kind)
                words.append(opcodes.MUL.word)
            else:
                self._value(slots[slot], kind)
        words.append(opcode.word)
        for kind, slot in zip(opcode.inline, meaning.inline):
            self._inline(kind, [] if slot == LEFT_OUT else slots[slot])
        if meaning.unread:
            template.is_doubtful = True
            for slot in meaning.unread if "keeps_unread_operands" in self._faults else ():
                self._inline("axis", slots[slot])
        on_engine = opcode.engines.get(self._engine)
        if on_engine is None or on_engine.most_arguments or on_engine.pops != len(meaning.stack):
            template.is_plain &= bool(on_engine and not on_engine.most_arguments and "count" in opcode.inline)
        elif not is_statement and not on_engine.pushes:
            template.is_plain = False
        template.is_doubtful |= phrase.form.role == "prefix"
        return opcode

    def _inline(self, kind: str, operand: Any) -> None:
        words = self._words
        if kind == "axis":
            axis = AXES.index(operand.lower())
            words.append(self._axes.targets[axis] if self._axes else axis)
        elif kind == "count":
            words.append(len(operand))
        elif isinstance(operand, str) and is_number(operand):
            words.append(self._number(operand))
            self._template.is_plain &= kind == "value"
        elif isinstance(operand, str) and kind != "value" and operand[0] not in "<[":
            self._template.gaps.append((len(words), kind, operand))
            words.append(0)
        else:
            self._error("expected a name in double quotes" if kind == "sound" else "expected a plain number", "")
            words.append(0)

    def _meaning(self, form: Form, slots: list[Any]) -> Meaning:
        """Of those that share a spelling, one that the engine has and the operands fit."""
        meanings = form.meanings
        if form.number in self._dialect.respell:
            return self._dialect.respell[form.number]
        if len(meanings) == 1:
            return meanings[0]
        if not meanings:
            self._error(f"'{form.keyword}' lacks an operand here", form.keyword)
            return next(d.respell[form.number] for d in DIALECTS.values() if form.number in d.respell)
        usable = [meaning for meaning in meanings if self._engine in OPCODES[meaning.opcode].engines] or meanings[:1]
        quoted = [m for m in usable if any(str(slots[slot]).startswith('"') for slot in m.inline if slot != LEFT_OUT)]
        return quoted[0] if quoted else usable[-1]

    def _opcode(self, meaning: Meaning) -> Opcode:
        opcode = OPCODES[meaning.opcode]
        if opcode.substitute:
            self._template.is_doubtful = True
            if self._substitutes and self._engine not in opcode.engines:
                opcode = OPCODES[opcode.substitute]
        if self._engine not in opcode.engines:
            self._template.is_plain = False
        return opcode

    def _negated_slot(self, opcode: Opcode, meaning: Meaning, slots: list[Any]) -> int:
        if not opcode.signed or not self._axes:
            return LEFT_OUT
        slot, kind = meaning.stack[[name for name, _ in opcode.pops].index(opcode.signed)]
        axis = AXES.index(slots[meaning.inline[opcode.inline.index("axis")]].lower())
        return (
            slot if (self._axes.negates_angle if kind == "angle" else self._axes.negates_distance)[axis] else LEFT_OUT
        )

    def _error(self, message: str, token: str) -> None:
        self._template.problems.append(Problem(ERROR, "", message, token))


def _is_open(port: Expr) -> bool:
    return not (isinstance(port, Group) and port.bracket == UNIT_VALUE)


def _is_doubtful(chain: Chain) -> bool:
    """Most chains are a list of flags or one comparison, which all compilers read alike."""
    if not all([isinstance(operand, str) for operand in chain.operands]):
        return True
    if len(chain.operators) == 1:
        # Only two literals can be folded.
        return chain.operators[0] != "|" and not any([str(operand)[0].isalpha() for operand in chain.operands])
    return set(chain.operators) != {"|"}
