"""This module turns a syntax tree into text, laid out as the community writes it: with tabs, and each brace on its own
line.

It adds no parentheses. The tree holds a Group wherever they are needed.
"""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.bos import ast
from cobkit.bos.ast import ExprNode, Node, StmtNode
from cobkit.generated.forms import FORMS, INFIX

_DEEPEST_INDENT: Final = 40
_LINE_STARTS: Final = ["\n" + "\t" * depth for depth in range(_DEEPEST_INDENT + 1)]
_FIXED_TEXTS: Final = [form.template.split("{}") for form in FORMS]
_OPERATORS: Final = {operator: f" {operator.upper()} " for operator in INFIX}
_CLOSERS: Final = {"(": ")", "[": "]", "<": ">"}


def print_node(node: Node) -> str:
    """Returns the text of any node, with no line end after it."""
    if isinstance(node, ExprNode):
        printer = _Printer()
        printer.expression(node)
        return "".join(printer.parts)
    if isinstance(node, ast.SourceFile):
        return print_statements(node.statements)[:-1]
    assert isinstance(node, StmtNode)
    return print_statements((node,))[:-1]


def print_head(node: StmtNode) -> str:
    """Returns the text of a statement without its body, such as `if (a)` or `Create()`."""
    printer = _Printer()
    printer.head(node)
    return "".join(printer.parts)


def print_statements(statements: tuple[StmtNode, ...]) -> str:
    """Returns the text of statements, ending with a line end."""
    return _Printer().statements(statements)


def print_lines(statements: tuple[StmtNode, ...]) -> tuple[str, list[int]]:
    """Returns what `print_statements` does, and the `position` of the statement on each line."""
    positions: list[int] = []
    return _Printer(positions).statements(statements), positions


class _Level:
    """These statements are being printed. Blocks nest too deeply for recursion, so the printer has a stack of these."""

    def __init__(self, statements: tuple[StmtNode, ...], depth: int, block: ast.Block | None, is_else: bool) -> None:
        self.statements = statements
        self.depth = depth
        self.block = block
        self.is_else = is_else
        self.index = 0


@final
class _Printer:
    def __init__(self, positions: list[int] | None = None) -> None:
        self.parts: list[str] = []
        self._positions = positions
        self._levels: list[_Level] = []

    def statements(self, statements: tuple[StmtNode, ...]) -> str:
        parts, levels = self.parts, self._levels
        levels.append(_Level(statements, 0, None, False))
        while levels:
            level = levels[-1]
            if level.index == len(level.statements):
                levels.pop()
                if level.block is not None:
                    self._start_line(level.depth - 1, level.block.end_position)
                    self.parts.append("}")
                continue
            if self._positions is None and not level.is_else and self._finished_lines(level):
                continue
            node = level.statements[level.index]
            level.index += 1
            self._start_line(level.depth, node.position)
            if not level.is_else:
                self._statement(node, level.depth)
            elif isinstance(node, ast.If):
                self.parts.append("else ")
                self._statement(node, level.depth)
            else:
                self.parts.append("else")
                self._body(node, level.depth)
        if parts:
            parts[0] = ""
            parts.append("\n")
        return "".join(parts)

    def _finished_lines(self, level: _Level) -> bool:
        """Prints the run of verbatim lines that comes next, and tells whether that has ended the level."""
        parts, statements, index = self.parts, level.statements, level.index
        start = _LINE_STARTS[min(level.depth, _DEEPEST_INDENT)]
        while index < len(statements) and isinstance(node := statements[index], ast.Verbatim):
            parts.append(start)
            parts.append(node.text)
            index += 1
        level.index = index
        return index == len(statements)

    def _start_line(self, depth: int, position: int) -> None:
        self.parts.append(_LINE_STARTS[depth if depth < _DEEPEST_INDENT else _DEEPEST_INDENT])
        if self._positions is not None:
            self._positions.append(position)

    def _statement(self, node: StmtNode, depth: int) -> None:
        if isinstance(node, ast.Block):
            self._open(node, depth)
            return
        self.head(node)
        if isinstance(node, ast.If):
            then = node.then
            if node.otherwise is not None:
                self._levels.append(_Level((node.otherwise,), depth, None, True))
                if _would_take_else(then):
                    then = ast.Block((then,), then.position)
            self._body(then, depth)
        elif isinstance(node, (ast.While, ast.For, ast.ScriptDef)):
            self._body(node.body, depth)

    def _open(self, block: ast.Block, depth: int) -> None:
        self.parts.append("{")
        self._levels.append(_Level(block.statements, depth + 1, block, False))

    def _body(self, body: StmtNode, depth: int) -> None:
        if isinstance(body, ast.Block):
            self._start_line(depth, body.position)
            self._open(body, depth)
        else:
            self._levels.append(_Level((body,), depth + 1, None, False))

    def head(self, node: StmtNode) -> None:
        parts = self.parts
        if isinstance(node, (ast.CallStmt, ast.Assign, ast.Increment)):
            self._simple(node)
            parts.append(";")
        elif isinstance(node, ast.Block):
            parts.append("{")
        elif isinstance(node, (ast.If, ast.While)):
            parts.append("if (" if isinstance(node, ast.If) else "while (")
            self.expression(node.condition)
            parts.append(")")
        elif isinstance(node, ast.Verbatim):
            parts.append(node.text)
        elif isinstance(node, ast.ScriptDef):
            parts.append(f"{node.name.text}({', '.join([name.text for name in node.parameters])})")
        elif isinstance(node, ast.Declare):
            parts.append(f"{node.keyword} {', '.join([name.text for name in node.names])};")
        elif isinstance(node, ast.KeywordStmt):
            parts.append(node.keyword + ";")
        elif isinstance(node, ast.Label):
            parts.append(node.name.text + ":")
        elif isinstance(node, ast.For):
            parts.append("for (")
            self._simple(node.init)
            parts.append("; ")
            if node.condition is not None:
                self.expression(node.condition)
            parts.append("; ")
            self._simple(node.step)
            parts.append(")")

    def _simple(self, node: StmtNode | None) -> None:
        if isinstance(node, ast.CallStmt):
            self._call(node.call)
        elif isinstance(node, ast.Assign):
            self.parts.append(node.target.text)
            self.parts.append(" = ")
            self.expression(node.value)
        elif isinstance(node, ast.Increment):
            self.parts.append(node.operator + node.target.text)

    def expression(self, node: ExprNode) -> None:
        parts = self.parts
        if isinstance(node, (ast.Name, ast.Number, ast.Axis, ast.String)):
            parts.append(node.text)
        elif isinstance(node, ast.Binary):
            self._binary(node)
        elif isinstance(node, ast.CallExpr):
            self._call(node)
        elif isinstance(node, ast.Group):
            parts.append(node.bracket if node.bracket in _CLOSERS else node.bracket + "(")
            self.expression(node.inner)
            parts.append(_CLOSERS.get(node.bracket, ")"))
        elif isinstance(node, ast.Unary):
            parts.append("NOT " if node.operator == "not" else node.operator)
            self.expression(node.operand)

    def _binary(self, node: ast.Binary) -> None:
        """A run of operators with no brackets may be of any length, so this does not call itself."""
        waiting: list[ast.Binary] = []
        operand: ExprNode = node
        while True:
            while isinstance(operand, ast.Binary):
                waiting.append(operand)
                operand = operand.left
            self.expression(operand)
            if not waiting:
                return
            binary = waiting.pop()
            self.parts.append(_OPERATORS[binary.operator])
            operand = binary.right

    def _call(self, node: ast.CallExpr) -> None:
        parts, args = self.parts, node.args
        texts = _FIXED_TEXTS[node.form.number]
        slots = len(texts) - 1
        for index in range(len(args)):
            # The arguments of a call fill the last slot together.
            parts.append(texts[index] if index < slots else ", ")
            self.expression(args[index])
        if len(args) < slots:
            parts.append(texts[slots - 1])
        parts.append(texts[slots])


def _would_take_else(node: StmtNode) -> bool:
    """Tells whether a statement ends in an `if` that has no `else` of its own."""
    while True:
        if isinstance(node, (ast.While, ast.For)):
            node = node.body
        elif isinstance(node, ast.If) and node.otherwise is not None:
            node = node.otherwise
        else:
            return isinstance(node, ast.If)
