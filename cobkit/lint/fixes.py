"""This module has the place at which a fix is made, and the fixes that several rules share.

Most runs make no fix, so the syntax tree is imported only by the functions that need it.
"""

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.diagnostics import Fix, Span, TextEdit
from cobkit.base.light_typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cobkit.bos import ast
    from cobkit.lint.source_tree import SourceTree


class FixSite:
    """A fix site is the part of a source's syntax tree that a finding points at.

    A function that makes a fix from it may raise EditError, as `cobkit.bos.edits` does. Then there is no fix.
    """

    def __init__(self, source: SourceTree, span: Span) -> None:
        from cobkit.bos import ast, edits
        from cobkit.bos.visitor import path_to

        self.source = source
        self.nodes = path_to(source.root, span)
        """These lead from the root to the innermost node at the start of the finding."""
        depths = [depth for depth, node in enumerate(self.nodes) if isinstance(node, ast.StmtNode)]
        if not depths:
            raise edits.cannot_edit(span, "there is no statement here")
        self.statement = self.nodes[depths[-1]]
        """This is the innermost statement. For a finding on a script as a whole, it is the ScriptDef."""
        self.parent = self.nodes[depths[-1] - 1]
        """This is the node that holds the statement."""

    @property
    def script(self) -> ast.ScriptDef:
        """This is the script that the finding is in or about."""
        from cobkit.bos import ast, edits

        for node in self.nodes:
            if isinstance(node, ast.ScriptDef):
                return node
        raise edits.cannot_edit(self.statement.span, "this stands outside any script")


def make_fix(maker: Callable[[FixSite], Fix | None], source: SourceTree, span: Span) -> Fix | None:
    """Returns the fix that a function makes at a span, unless the source has a shape there that cannot be edited."""
    from cobkit.bos.edits import EditError

    try:
        return maker(FixSite(source, span))
    except EditError:
        return None


def remove_declared_name(site: FixSite) -> Fix | None:
    """Removes an unused variable, unless code that is left out names it, or `__asm` may count on its number."""
    from cobkit.bos import ast, edits

    name, declaration = site.nodes[-1], site.statement
    if not isinstance(name, ast.Name) or not isinstance(declaration, ast.Declare) or name.macro:
        return None
    if site.source.mentions[name.text.lower()] != 1 or site.source.has_assembly:
        return None
    is_alone = len(declaration.names) == 1
    edit = edits.remove(declaration, site.parent) if is_alone else edits.remove(name, declaration)
    return Fix(f"Remove '{name.text}'", (edit,))


def remove_repeat(site: FixSite) -> Fix | None:
    """Removes a statement that is written just like the one before it.

    Equal code is not enough: it may come from two macros, or from two numbers that round alike.
    """
    from cobkit.bos import edits

    siblings = site.parent.children()
    index = siblings.index(site.statement)
    if index == 0 or _spelling(siblings[index - 1]) != _spelling(site.statement):
        return None
    return Fix("Remove it", (edits.remove(site.statement, site.parent),))


def remove_span(span: Span) -> Fix:
    """Removes a mark that is in no node of the tree, with its line if nothing else stands there."""
    path, line, column, width, text = span
    if text.strip() == text[column - 1 : column - 1 + width]:
        return Fix("Remove it", (TextEdit(path, line, 1, line + 1, 1, ""),))
    return Fix("Remove it", (TextEdit(path, line, column, line, column + width, ""),))


def _spelling(node: ast.Node) -> list[str]:
    from cobkit.bos.printer import print_node

    return [print_node(node), *[part.macro for part in node.walk()]]
