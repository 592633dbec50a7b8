"""The syntax tree, which the compiler reads and the decompiler writes.

A source is a flat run of clauses: statements, the heads of scripts and of `if`, `while` and `for`,
and braces. Only expressions nest. A clause does not know its place, so that one object can stand
for every line that reads the same.
"""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Any
from cobkit.base.spec_types import Form


class Phrase:
    """An opcode's spelling, with what stands in its slots."""

    __slots__ = ("form", "slots")

    def __init__(self, form: Form, slots: list[Any]) -> None:
        self.form = form
        self.slots = slots
        """Each an Expr, or a list of them for the arguments of a call."""


class Chain:
    """Operands with binary operators between them. How they group is up to the dialect."""

    __slots__ = ("operands", "operators")

    def __init__(self, operands: list[Expr], operators: list[str]) -> None:
        self.operands = operands
        self.operators = operators


class Group:
    __slots__ = ("bracket", "inner")

    def __init__(self, inner: Expr, bracket: str = "(") -> None:
        self.inner = inner
        self.bracket = bracket
        """(, [, <, or UNIT_VALUE."""


Expr = str | Phrase | Chain | Group
"""A plain string is one token: a name, a number, a `[2.4]`, a `<35>` or a quoted string."""

UNIT_VALUE = "UNIT_VALUE"
FOREIGN_ELSE_IFS = ("elseif", "elif", "elsif")
DECLARED_KINDS = {"piece": "piece", "static-var": "static", "var": "local", "sound": "sound"}
"""By the keyword of a declaration."""


class Clause:
    __slots__ = ("size", "start")

    start: int
    """Its first token, counted in its line once macros are expanded."""
    size: int
    """In tokens."""


class Action(Clause):
    """A statement that is one phrase; a result is dropped."""

    __slots__ = ("phrase",)

    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase


class Assign(Clause):
    __slots__ = ("name", "step", "value")

    def __init__(self, name: str, value: Expr, step: str = "") -> None:
        self.name = name
        self.value = value
        self.step = step
        """`++` or `--` if it is written so."""


class If(Clause):
    __slots__ = ("condition",)

    def __init__(self, condition: Expr) -> None:
        self.condition = condition


class Loop(Clause):
    __slots__ = ("condition", "first", "keyword", "step")

    def __init__(
        self, keyword: str, condition: Expr | None, first: Clause | None = None, step: Clause | None = None
    ) -> None:
        self.keyword = keyword
        self.condition = condition
        self.first = first
        self.step = step


class Header(Clause):
    __slots__ = ("name", "parameters")

    def __init__(self, name: str, parameters: list[str]) -> None:
        self.name = name
        self.parameters = parameters


class Declare(Clause):
    __slots__ = ("keyword", "names")

    def __init__(self, keyword: str, names: list[str]) -> None:
        self.keyword = keyword
        self.names = names


class Label(Clause):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class Word(Clause):
    """A brace, `else`, an empty statement, or a statement of one keyword."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Verbatim(Clause):
    """A line in the syntax of listings: a directive, or an instruction inside `__asm`."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


def is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] == "_"


def is_number(token: str) -> bool:
    return token[0].isdigit() or (token[0] in "-." and len(token) > 1 and token[1] in "0123456789.")


def is_scaled(token: str) -> bool:
    return token[0] + token[-1] in ("[]", "<>") and len(token) > 2 and token[1] in "0123456789.-"
