"""This is the syntax tree of BOS. Nodes never change and have no parent, so a tree may share them."""

# native: source

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.base.light_typing import TYPE_CHECKING, Final, TypeVar
from cobkit.base.settings import DEFAULT_DIALECT
from cobkit.base.spec_types import Form
from cobkit.bos.numbers import plain_value

if TYPE_CHECKING:
    from cobkit.bos.origins import Origin
    from cobkit.bos.records import Comment
    from cobkit.bos.symbols import Symbol

Wanted = TypeVar("Wanted")


class Node:
    """This is the base class of all nodes. One that was parsed from text has an `origin`; one made in code has none."""

    __slots__ = ("origin",)

    def __init__(self, origin: Origin | None) -> None:
        self.origin: Final = origin

    @property
    def span(self) -> Span:
        """This is where the node is written, up to the end of its first line. A macro's code is at its use."""
        return self.origin.span() if self.origin else Span()

    @property
    def path(self) -> str:
        """This is the file that the node is written in, which may be a header."""
        return self.origin.path() if self.origin else ""

    @property
    def macro(self) -> str:
        """This is the name of the macro that stands for exactly this node, or "" if there is none."""
        return self.origin.macro() if self.origin else ""

    @property
    def comments(self) -> tuple[Comment, ...]:
        """These are the comments just above the node and those that follow it on its last line."""
        return self.origin.comments() if self.origin else ()

    def children(self) -> tuple[Node, ...]:
        """Returns the nodes directly inside this one, in the order of the text."""
        return ()

    def walk(self) -> list[Node]:
        """Returns this node and all nodes inside it, in the order of the text."""
        found: list[Node] = []
        pending: list[Node] = [self]
        while pending:
            node = pending.pop()
            found.append(node)
            pending.extend(reversed(node.children()))
        return found

    def find_all(self, kind: type[Wanted]) -> list[Wanted]:
        """Returns the nodes of one class that `walk` meets."""
        return [node for node in self.walk() if isinstance(node, kind)]

    def __repr__(self) -> str:
        place = f" at {self.span}" if self.origin else ""
        return f"<{type(self).__name__}{place}>"


class ExprNode(Node):
    """This is the base class of expressions."""

    __slots__ = ()


class Name(ExprNode):
    """This is a name. Its `symbol` is None for a built-in constant, or if nothing declares the name."""

    __slots__ = ("symbol", "text")

    def __init__(self, text: str, symbol: Symbol | None = None, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.text: Final = text
        self.symbol: Final = symbol


class Number(ExprNode):
    """This is a plain number such as `12` or `-0x10`, a distance such as `[2.4]`, or an angle such as `<35>`."""

    __slots__ = ("text",)

    def __init__(self, text: str, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.text: Final = text

    @property
    def value(self) -> int | float:
        """This is the number as it is written, with no scale. It is a float if it has brackets or a point."""
        digits = self.text.strip("[]<>")
        return float(digits) if digits != self.text or "." in digits else plain_value(digits, DEFAULT_DIALECT)


class String(ExprNode):
    """This names a sound or a mission command. Its `text` includes the quotes."""

    __slots__ = ("text",)

    def __init__(self, text: str, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.text: Final = text


class Axis(ExprNode):
    """This is `x-axis`, `y-axis` or `z-axis`."""

    __slots__ = ("text",)

    def __init__(self, text: str, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.text: Final = text


class Unary(ExprNode):
    """This applies `-`, `!`, `not` or `~` to one operand."""

    __slots__ = ("operand", "operator")

    def __init__(self, operator: str, operand: ExprNode, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.operator: Final = operator
        self.operand: Final = operand

    def children(self) -> tuple[Node, ...]:
        """Returns the operand."""
        return (self.operand,)


class Binary(ExprNode):
    """This applies an operator to two operands. An operator that is a word is in lower case."""

    __slots__ = ("left", "operator", "right")

    def __init__(self, left: ExprNode, operator: str, right: ExprNode, origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.left: Final = left
        self.operator: Final = operator
        self.right: Final = right

    def children(self) -> tuple[Node, ...]:
        """Returns the two operands."""
        return (self.left, self.right)


class Group(ExprNode):
    """This is an expression in brackets. The `bracket` is `(`, `[`, `<` or `UNIT_VALUE`."""

    __slots__ = ("bracket", "inner")

    def __init__(self, inner: ExprNode, bracket: str = "(", origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.inner: Final = inner
        self.bracket: Final = bracket

    def children(self) -> tuple[Node, ...]:
        """Returns what is inside the brackets."""
        return (self.inner,)


class CallExpr(ExprNode):
    """This is a built-in command or function, such as `sleep`, `turn`, `call-script`, `return x`, `get` or `rand`.

    Its `args` are its operands in the order of the text, with pieces, axes and scripts among them.
    """

    __slots__ = ("args", "form")

    def __init__(self, form: Form, args: tuple[ExprNode, ...], origin: Origin | None = None) -> None:
        super().__init__(origin)
        self.form: Final = form
        self.args: Final = args

    @property
    def keyword(self) -> str:
        """This is its first word, in lower case."""
        return self.form.keyword

    def children(self) -> tuple[Node, ...]:
        """Returns the operands."""
        return self.args


class StmtNode(Node):
    """This is the base class of statements. In a decompiler's tree, `position` is the code word behind one."""

    __slots__ = ("position",)

    def __init__(self, position: int, origin: Origin | None) -> None:
        Node.__init__(self, origin)
        self.position: Final = position


class CallStmt(StmtNode):
    """This statement is one call. If the call has a result, the result is dropped."""

    __slots__ = ("call",)

    def __init__(self, call: CallExpr, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.call: Final = call

    def children(self) -> tuple[Node, ...]:
        """Returns the call."""
        return (self.call,)


class Assign(StmtNode):
    """This statement stores a value in a variable."""

    __slots__ = ("target", "value")

    def __init__(self, target: Name, value: ExprNode, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.target: Final = target
        self.value: Final = value

    def children(self) -> tuple[Node, ...]:
        """Returns the variable and the value."""
        return (self.target, self.value)


class Increment(StmtNode):
    """This statement is `++x;` or `--x;`."""

    __slots__ = ("operator", "target")

    def __init__(self, target: Name, operator: str, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.target: Final = target
        self.operator: Final = operator

    def children(self) -> tuple[Node, ...]:
        """Returns the variable."""
        return (self.target,)


class KeywordStmt(StmtNode):
    """This statement is one word, such as `break;` or a `return;` with no value. For a lone `;`, the word is ""."""

    __slots__ = ("keyword",)

    def __init__(self, keyword: str, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.keyword: Final = keyword


class Declare(StmtNode):
    """This declares names. The `keyword` is `piece`, `static-var`, `var` or `sound`."""

    __slots__ = ("keyword", "names")

    def __init__(self, keyword: str, names: tuple[Name, ...], position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.keyword: Final = keyword
        self.names: Final = names

    def children(self) -> tuple[Node, ...]:
        """Returns the names."""
        return self.names


class Label(StmtNode):
    """This marks a place that `goto` can jump to."""

    __slots__ = ("name",)

    def __init__(self, name: Name, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.name: Final = name

    def children(self) -> tuple[Node, ...]:
        """Returns the name."""
        return (self.name,)


class Verbatim(StmtNode):
    """This line is printed as it is: a dot directive, a line of an `__asm` block, a comment or a blank line."""

    __slots__ = ("text",)

    def __init__(self, text: str, position: int = -1, origin: Origin | None = None) -> None:
        # The decompiler makes one for most lines, and in pure Python `super` would be half of the cost.
        StmtNode.__init__(self, position, origin)
        self.text: Final = text


class Block(StmtNode):
    """These statements stand between braces. `end_position` is the code word behind the closing brace."""

    __slots__ = ("end_position", "statements")

    def __init__(
        self, statements: tuple[StmtNode, ...], position: int = -1, end_position: int = -1, origin: Origin | None = None
    ) -> None:
        super().__init__(position, origin)
        self.statements: Final = statements
        self.end_position: Final = end_position

    def children(self) -> tuple[Node, ...]:
        """Returns the statements."""
        return self.statements


class If(StmtNode):
    """This is an `if`. Its `otherwise` is what follows `else`, or None."""

    __slots__ = ("condition", "otherwise", "then")

    def __init__(
        self,
        condition: ExprNode,
        then: StmtNode,
        otherwise: StmtNode | None = None,
        position: int = -1,
        origin: Origin | None = None,
    ) -> None:
        super().__init__(position, origin)
        self.condition: Final = condition
        self.then: Final = then
        self.otherwise: Final = otherwise

    def children(self) -> tuple[Node, ...]:
        """Returns the condition and the branches."""
        return (self.condition, self.then) if self.otherwise is None else (self.condition, self.then, self.otherwise)


class While(StmtNode):
    """This is a `while` loop."""

    __slots__ = ("body", "condition")

    def __init__(self, condition: ExprNode, body: StmtNode, position: int = -1, origin: Origin | None = None) -> None:
        super().__init__(position, origin)
        self.condition: Final = condition
        self.body: Final = body

    def children(self) -> tuple[Node, ...]:
        """Returns the condition and the body."""
        return (self.condition, self.body)


class For(StmtNode):
    """This is a `for` loop. A part of its head that is left out is None."""

    __slots__ = ("body", "condition", "init", "step")

    def __init__(
        self,
        init: StmtNode | None,
        condition: ExprNode | None,
        step: StmtNode | None,
        body: StmtNode,
        position: int = -1,
        origin: Origin | None = None,
    ) -> None:
        super().__init__(position, origin)
        self.init: Final = init
        self.condition: Final = condition
        self.step: Final = step
        self.body: Final = body

    def children(self) -> tuple[Node, ...]:
        """Returns the parts of the head, and then the body."""
        parts: list[Node | None] = [self.init, self.condition, self.step, self.body]
        return tuple([part for part in parts if part is not None])


class ScriptDef(StmtNode):
    """This defines a script."""

    __slots__ = ("body", "name", "parameters")

    def __init__(
        self, name: Name, parameters: tuple[Name, ...], body: StmtNode, position: int = -1, origin: Origin | None = None
    ) -> None:
        super().__init__(position, origin)
        self.name: Final = name
        self.parameters: Final = parameters
        self.body: Final = body

    def children(self) -> tuple[Node, ...]:
        """Returns the name, the parameters and the body."""
        return (self.name, *self.parameters, self.body)


class SourceFile(Node):
    """This is the root of a unit's tree. What the headers hold stands in the place of each `#include`."""

    __slots__ = ("statements",)

    def __init__(self, statements: tuple[StmtNode, ...]) -> None:
        super().__init__(None)
        self.statements: Final = statements

    def children(self) -> tuple[Node, ...]:
        """Returns the declarations and the scripts."""
        return self.statements
