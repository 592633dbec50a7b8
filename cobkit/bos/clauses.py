"""This is the parser's flat output, which is private to cobkit. The public, nested form is in `ast`.

A source is a run of clauses: statements, the heads of scripts and of `if`, `while` and `for`, and braces.
Only expressions nest. A clause never changes and does not know its place, so one object can stand for
every line that reads the same. That halves the time to compile a game.
"""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Any, Final, final
from cobkit.base.spec_types import Form

UNIT_VALUE = "UNIT_VALUE"
FOREIGN_ELSE_IFS = ("elseif", "elif", "elsif")
DECLARED_KINDS = {"piece": "piece", "static-var": "static", "var": "local", "sound": "sound"}
"""This maps the keyword of a declaration to the kind of symbol that it declares."""


@final
class FormCall:
    """This is one spelling of an opcode. Each slot holds a RawExpr, or a tuple of the arguments of a call."""

    __slots__ = ("form", "slots")

    def __init__(self, form: Form, slots: tuple[Any, ...]) -> None:
        self.form: Final = form
        self.slots: Final = slots


@final
class Chain:
    """These are operands with binary operators between them. The dialect decides how they group."""

    __slots__ = ("operands", "operators")

    def __init__(self, operands: tuple[RawExpr, ...], operators: tuple[str, ...]) -> None:
        self.operands: Final = operands
        self.operators: Final = operators


@final
class Bracketed:
    """This is an expression inside `( )`, `[ ]`, `< >` or `UNIT_VALUE( )`."""

    __slots__ = ("bracket", "inner")

    def __init__(self, inner: RawExpr, bracket: str = "(") -> None:
        self.inner: Final = inner
        self.bracket: Final = bracket


RawExpr = str | FormCall | Chain | Bracketed
"""A plain string is one token: a name, a number, a `[2.4]`, a `<35>` or a quoted string."""


class Clause:
    """This is the base class of all clauses."""

    compiled: object = None
    """The compiler keeps here the code that it has made of the clause, since units share most of their clauses."""


@final
class CallClause(Clause):
    """This statement is one spelling of an opcode. If it has a result, the result is dropped."""

    __slots__ = ("call",)

    def __init__(self, call: FormCall) -> None:
        self.call: Final = call


@final
class AssignClause(Clause):
    """This statement stores a value. `step` is `++` or `--` if it is written that way."""

    __slots__ = ("name", "step", "value")

    def __init__(self, name: str, value: RawExpr, step: str = "") -> None:
        self.name: Final = name
        self.value: Final = value
        self.step: Final = step


@final
class IfClause(Clause):
    """This is the head of an `if`."""

    __slots__ = ("condition",)

    def __init__(self, condition: RawExpr) -> None:
        self.condition: Final = condition


@final
class LoopClause(Clause):
    """This is the head of a `while` or a `for`."""

    __slots__ = ("condition", "first", "keyword", "step")

    def __init__(
        self, keyword: str, condition: RawExpr | None, first: Clause | None = None, step: Clause | None = None
    ) -> None:
        self.keyword: Final = keyword
        self.condition: Final = condition
        self.first: Final = first
        self.step: Final = step


@final
class HeaderClause(Clause):
    """This is the head of a script."""

    __slots__ = ("name", "parameters")

    def __init__(self, name: str, parameters: tuple[str, ...]) -> None:
        self.name: Final = name
        self.parameters: Final = parameters


@final
class DeclareClause(Clause):
    """This declares pieces, variables or sounds."""

    __slots__ = ("keyword", "names")

    def __init__(self, keyword: str, names: tuple[str, ...]) -> None:
        self.keyword: Final = keyword
        self.names: Final = names


@final
class LabelClause(Clause):
    """This marks a place that `goto` can jump to."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name: Final = name


@final
class WordClause(Clause):
    """This is a brace, an `else`, an empty statement, or a statement of one keyword."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text: Final = text


@final
class VerbatimClause(Clause):
    """This line has the syntax of listings: it is a dot directive, or an instruction inside `__asm`."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text: Final = text


def is_name(token: str) -> bool:
    """Tells whether a token is a name or a keyword."""
    return len(token) > 0 and (token[0] == "_" or token[0].isalpha())


def is_number(token: str) -> bool:
    """Tells whether a token starts like a plain number."""
    return token[0].isdigit() or (token[0] in "-." and len(token) > 1 and token[1] in "0123456789.")


def is_scaled(token: str) -> bool:
    """Tells whether a token is a distance such as `[2.4]` or an angle such as `<35>`."""
    if len(token) < 3 or not ((token[0] == "[" and token[-1] == "]") or (token[0] == "<" and token[-1] == ">")):
        return False
    return token[1] in "0123456789.-"
