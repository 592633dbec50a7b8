"""This module goes through a syntax tree in ways that also know what is around each node."""

from __future__ import annotations

from cobkit.base.diagnostics import Span
from cobkit.bos.ast import Node


class Visitor:
    """A subclass of this has a method for each class of node that it wants, such as `visit_CallExpr(self, node)`.

    If such a method returns False, the nodes inside that node are left out.
    """

    def __init__(self) -> None:
        self.parents: list[Node] = []
        """During a visit, these are the nodes around the one in hand, outermost first."""

    def visit(self, root: Node) -> None:
        """Calls the methods for a node and all nodes inside it, in the order of the text."""
        pending = [(root, 0)]
        parents = self.parents = []
        while pending:
            node, depth = pending.pop()
            del parents[depth:]
            method = getattr(self, f"visit_{type(node).__name__}", None)
            if method is None or method(node) is not False:
                parents.append(node)
                pending += [(child, depth + 1) for child in reversed(node.children())]


def path_to(root: Node, span: Span) -> list[Node]:
    """Returns the nodes that are written around the start of a span, from the root to the innermost."""
    path: list[Node] = []
    found = 1
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if node.origin and node.path == span.path:
            if not node.origin.covers(span):
                continue
            found = depth + 1
            pending.clear()
        # A script may hold code from a header, so the nodes of other files are searched too.
        path[depth:] = [node]
        pending += [(child, depth + 1) for child in reversed(node.children())]
    return path[:found]
