"""This module makes the text for an edit, so that it means in its place what it means alone."""

from __future__ import annotations

from cobkit.bos import ast, edits
from cobkit.bos.ast import ExprNode, Node, StmtNode
from cobkit.bos.clauses import is_name
from cobkit.bos.lexer import COMMENT_OR_STRING, blank_comments, lex
from cobkit.bos.printer import print_node
from cobkit.bos.records import Macro


def as_text(new: str | Node) -> str:
    """Returns text as it is, or the text of a node. The parts that were parsed keep their macros and comments."""
    if isinstance(new, str):
        text = new.replace("\r\n", "\n").strip()
        # A comment at the end would take in the rest of the line.
        return (
            text + "\n"
            if any(found[:2] == "//" for found in COMMENT_OR_STRING.findall(text.rpartition("\n")[2]))
            else text
        )
    if not isinstance(new, Node):
        raise TypeError(f"expected a node, or text such as '{new}', but got the {type(new).__name__} {new!r}")
    if new.origin is None:
        return print_node(_with_parts_as_text(new))
    try:
        return edits.written_text(new)
    except edits.EditError:
        return print_node(new)


def as_statements(new: str | Node) -> str:
    """Returns the text of statements to add. A call alone becomes a statement."""
    return as_text(ast.CallStmt(new) if isinstance(new, ast.CallExpr) else new)


def fitted(text: str, old: Node, parent: Node, macros: dict[str, Macro]) -> str:
    """Returns the text for a node's place, in parentheses or braces if it could otherwise be read differently there."""
    tokens = _tokens(text)
    has_macro = any(token in macros and not _is_one_term(list(macros[token].body), macros) for token in tokens)
    if isinstance(old, ExprNode):
        is_safe = not _is_operand(old, parent) or _is_one_term(tokens, macros)
        return text if is_safe else f"({text})"
    if isinstance(parent, ast.For) and old is not parent.body:
        return text.removesuffix(";")
    if isinstance(parent, ast.SourceFile) or (isinstance(parent, ast.Block) and parent.origin):
        return text
    is_simple = tokens.count(";") == 1 and tokens[0].lower() not in ("if", "while") and not has_macro
    return text if is_simple or _is_enclosed(tokens, "{", "}") else "{ " + text + " }"


def _with_parts_as_text(node: Node) -> Node:
    """Returns a copy of a node made in code, whose parts are leaves that print as the text of the old parts."""

    def value(part: ExprNode) -> ast.Name:
        text = as_text(part)
        is_term = _is_one_term(_tokens(print_node(part)), {})
        return ast.Name(text if is_term or not _is_operand(part, node) else f"({text})")

    def statement(part: StmtNode) -> StmtNode:
        return ast.Verbatim(as_text(part)) if part.origin else _as_statement(_with_parts_as_text(part))

    def body(part: StmtNode) -> StmtNode:
        return statement(part) if isinstance(part, ast.Block) else ast.Block((statement(part),))

    match node:
        case ast.Binary():
            return ast.Binary(value(node.left), node.operator.lower(), value(node.right))
        case ast.Unary():
            return ast.Unary(node.operator, value(node.operand))
        case ast.Group():
            return ast.Group(value(node.inner), node.bracket)
        case ast.CallExpr():
            return ast.CallExpr(node.form, tuple(map(value, node.args)))
        case ast.CallStmt():
            return ast.Verbatim(as_text(node.call) + ";")
        case ast.Assign():
            return ast.Assign(value(node.target), value(node.value))
        case ast.Block():
            return ast.Block(tuple(map(statement, node.statements)))
        case ast.If():
            return ast.If(value(node.condition), body(node.then), node.otherwise and body(node.otherwise))
        case ast.While():
            return ast.While(value(node.condition), body(node.body))
        case ast.For():
            return ast.For(node.init, node.condition and value(node.condition), node.step, body(node.body))
        case ast.ScriptDef():
            return ast.ScriptDef(node.name, node.parameters, body(node.body))
    return node


def _as_statement(node: Node) -> StmtNode:
    assert isinstance(node, StmtNode)
    return node


def _is_operand(node: Node, parent: Node) -> bool:
    """Tells whether the node stands where an operator next to it could take a part of it away."""
    if isinstance(parent, ast.CallExpr):
        return any(arg is node and slot in ("term", "closed") for arg, slot in zip(parent.args, parent.form.slots))
    return isinstance(parent, ast.Binary | ast.Unary)


def _is_one_term(tokens: list[str], macros: dict[str, Macro]) -> bool:
    if len(tokens) == 1 and tokens[0] in macros:
        others = {name: macro for name, macro in macros.items() if name != tokens[0]}
        return _is_one_term(list(macros[tokens[0]].body), others)
    is_negative = len(tokens) == 2 and tokens[0] == "-" and not is_name(tokens[1])
    return len(tokens) == 1 or is_negative or _is_enclosed(tokens, "(", ")")


def _is_enclosed(tokens: list[str], opener: str, closer: str) -> bool:
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token == opener) - (token == closer)
        if depth <= 0:
            return index == len(tokens) - 1 > 0
    return False


def _tokens(text: str) -> list[str]:
    return [token for line in blank_comments(text)[0].split("\n") for token in lex(line) if token]
