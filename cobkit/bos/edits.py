"""This module turns changes to nodes into edits of the text, and makes those edits.

Every other character stays as it is.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic, Note, Span, TextEdit
from cobkit.bos import ast
from cobkit.bos.ast import Node
from cobkit.bos.lexer import TOKEN
from cobkit.bos.origins import Extent, Origin
from cobkit.bos.sources import Source

_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_JOINING = re.compile(r"[\w.]{2}|/[/*]")


class EditError(CobkitError):
    """An edit cannot be made without changing something else too. The message says where and why."""


def cannot_edit(span: Span, reason: str, notes: tuple[Note, ...] = ()) -> EditError:
    """Returns the error for an edit that is refused."""
    return EditError(Diagnostic(ERROR, "", f"cannot edit this: {reason}", span, notes))


def extent_of(node: Node) -> Extent:
    """Returns the text that gives a node and nothing else. It may be in a header. Raises EditError if there is none."""
    origin = _origin(node)
    extent = origin.own_text()
    if extent is None:
        if uses := origin.macros_around():
            definition = uses[0].definition
            note = Note(origin.program.locator.span(definition.place), "the macro is defined here")
            reason = f"it is only a part of what the macro '{definition.name}' gives; change the macro instead"
            raise cannot_edit(node.span, reason, (note,))
        raise cannot_edit(node.span, "its text is not all in one place, or it also stands for other code")
    tokens = TOKEN.findall(_cut(origin.source().lines[extent.line - 1 : extent.end_line], extent))
    if "#" in tokens:
        raise cannot_edit(node.span, "there is a # directive inside it; edit its statements one by one")
    if tokens.count("(") != tokens.count(")") or (isinstance(node, ast.ExprNode) and _has_loose_comma(tokens)):
        raise cannot_edit(node.span, "it starts or ends inside the arguments of a macro")
    return extent


def replace(node: Node, text: str) -> TextEdit:
    """Returns the edit that puts a text in a node's place. Later lines of the text get the node's indent."""
    extent = extent_of(node)
    lines = _origin(node).source().lines
    before = lines[extent.line - 1][: extent.column - 1][-1:]
    after = lines[extent.end_line - 1][extent.end_column - 1 :][:1]
    text = _gap(before, text[:1]) + text + _gap(text[-1:], after)
    return TextEdit(*extent, text.replace("\n", "\n" + _indent(node, extent.line)))


def written_text(node: Node) -> str:
    """Returns a node as it is written. Its later lines lose the indent of the first."""
    extent = extent_of(node)
    lines = [_origin(node).source().span(line).text for line in range(extent.line - 1, extent.end_line)]
    return _cut(lines, extent).replace("\n" + _indent(node, extent.line), "\n")


def surround(node: Node, before: str, after: str) -> tuple[TextEdit, TextEdit]:
    """Returns the edits that put texts on both sides of a node."""
    return _around(extent_of(node), before, after)


def parenthesize(node: Node) -> tuple[TextEdit, TextEdit]:
    """Returns the edits that put parentheses around an expression. If it is in a macro's body, they edit the macro."""
    origin = _origin(node)
    extents = (origin.own_text(within) for within in [None, *reversed(origin.macros_around())])
    return _around(next(filter(None, extents), None) or extent_of(node), "(", ")")


def insert_before(statement: Node, text: str) -> TextEdit:
    """Returns the edit that adds statements before one that stands in a block."""
    path, line, column, _, _ = extent_of(statement)
    indent = _indent(statement, line)
    separator = "\n" + indent if len(indent) == column - 1 else " "
    return TextEdit(path, line, column, line, column, text.replace("\n", "\n" + indent) + separator)


def insert_after(statement: Node, text: str) -> TextEdit:
    """Returns the edit that adds statements after one that stands in a block. A comment stays with its statement."""
    path, first, _, line, column = extent_of(statement)
    source = _origin(statement).source()
    start = "\n" + _indent(statement, first)
    rest = source.span(line - 1).text[column - 1 :]
    if source.lines[line - 1][column - 1 :].strip() or "/*" in rest:
        return TextEdit(path, line, column, line, column, " " + text.replace("\n", start))
    return TextEdit(path, line, column + len(rest), line, column + len(rest), start + text.replace("\n", start))


def append(block: ast.Block, text: str) -> TextEdit:
    """Returns the edit that adds statements at the end of a block."""
    origin = _origin(block)
    path, line, column, _, _ = extent_of(ast.KeywordStmt("", origin=Origin(origin.program, origin.last, origin.last)))
    indent = _indent(block, line) if path == block.path else ""
    if len(indent) < column - 1:
        return TextEdit(path, line, column, line, column, text + " ")
    return TextEdit(path, line, 1, line, 1, "".join(f"{indent}\t{part}\n" for part in text.split("\n")))


def remove(node: Node, parent: Node) -> TextEdit:
    """Returns the edit that takes out a statement, or one of several names that are declared together.

    A line that is left blank goes too. The body of an `if`, a loop or a script becomes `{}`.
    """
    if isinstance(parent, ast.Declare) and node in parent.names and len(parent.names) > 1:
        return _remove_name(node, is_last=node is parent.names[-1])
    if not isinstance(node, ast.StmtNode):
        raise cannot_edit(node.span, "what is around it needs it; replace it, or remove the whole statement")
    if not (isinstance(parent, ast.SourceFile) or (isinstance(parent, ast.Block) and parent.origin)):
        is_in_head = isinstance(parent, ast.For) and node is not parent.body
        return replace(node, "" if is_in_head else "{}")
    return _removal(_origin(node).source(), extent_of(node))


def remove_names(names: Collection[Node], declaration: ast.Declare, parent: Node) -> list[TextEdit]:
    """Returns the edits that take names out of a declaration, or that take it out of its parent if none is left."""
    kept = [index for index, name in enumerate(declaration.names) if name not in names]
    if not kept:
        return [remove(declaration, parent)]
    return [_remove_name(name, index > kept[-1]) for index, name in enumerate(declaration.names) if name in names]


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Returns a file's text with its edits made. Line ends stay as they are, and new lines get the nearest one.

    It raises EditError if two edits overlap. Insertions at one place keep their order.
    """
    ends = list(_LINE_END.finditer(text))
    starts = [0, *[end.end() for end in ends]]
    parts = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit[1:5]):
        start, end = starts[edit.line - 1] + edit.column - 1, len(text)
        if edit.end_line <= len(starts):
            end = starts[edit.end_line - 1] + edit.end_column - 1
        if start < done:
            raise cannot_edit(Span(*edit[:3]), "another edit changes the same text")
        line_end = ends[min(edit.line, len(ends)) - 1][0] if ends else "\n"
        parts += [text[done:start], edit.text.replace("\n", line_end)]
        done = end
    return "".join([*parts, text[done:]])


def _remove_name(name: Node, is_last: bool) -> TextEdit:
    """A name goes with the comma after it. One that no other name will follow goes with the comma before it."""
    origin = _origin(name)
    comma = origin.program.step(origin.first, -1) if is_last else origin.program.step(origin.last, 1)
    both = Origin(origin.program, min(comma, origin.first), max(comma, origin.last))
    extent = extent_of(ast.KeywordStmt("", origin=both))
    source = origin.source()
    if any(source.comments_ending_on(line) for line in range(extent.line, extent.end_line)):
        raise cannot_edit(name.span, "a comment stands between the name and its comma")
    return _removal(source, extent, takes_spaces=not is_last)


def _removal(source: Source, extent: Extent, takes_spaces: bool = True) -> TextEdit:
    before = source.span(extent.line - 1).text[: extent.column - 1]
    after = source.span(extent.end_line - 1).text[extent.end_column - 1 :]
    if not (before + after).strip():
        return TextEdit(extent.path, extent.line, 1, extent.end_line + 1, 1, "")
    spaces = len(after) - len(after.lstrip(" \t")) if takes_spaces else 0
    return TextEdit(*extent[:4], extent.end_column + spaces, "")


def _origin(node: Node) -> Origin:
    if node.origin is None:
        raise cannot_edit(Span(), "this node was not read from a file")
    return node.origin


def _indent(node: Node, line: int) -> str:
    text = _origin(node).source().span(line - 1).text
    return text[: len(text) - len(text.lstrip(" \t"))]


def _around(extent: Extent, before: str, after: str) -> tuple[TextEdit, TextEdit]:
    start, end = extent[1:3], extent[3:]
    return TextEdit(extent.path, *start, *start, before), TextEdit(extent.path, *end, *end, after)


def _gap(left: str, right: str) -> str:
    """Returns a space if two characters would otherwise run together, as in `sleep` and `5`."""
    return " " if _JOINING.fullmatch(left + right) else ""


def _cut(lines: list[str], extent: Extent) -> str:
    return "\n".join([*lines[:-1], lines[-1][: extent.end_column - 1]])[extent.column - 1 :]


def _has_loose_comma(tokens: list[str]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth < 0 or (token == "," and not depth):
            return True
    return False
