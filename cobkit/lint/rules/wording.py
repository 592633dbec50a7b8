"""These checks find what only a source shows: numbers and generated names where the author's own names belong."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.source_map import Place
from cobkit.bos import ast
from cobkit.cob.container import PREFIXES
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check
from cobkit.lint.source_tree import SourceTree


@check("unnamed-global")
def generated_names(context: LintContext) -> Iterator[Finding]:
    """Finds the first static that still has the name that a decompiler gave it."""
    for symbol in context.script.symbols.statics if context.script.symbols else ():
        if symbol.name.startswith(PREFIXES["static"] + "_"):
            name, span, notes = context.script.source_map.declaration("static", symbol.number)
            yield Finding(
                Place(span, notes), f"'{name}' is a decompiler's name; give the statics names that say what they hold"
            )
            return


@check("raw-signal")
def numbered_signals(context: LintContext) -> Iterator[Finding]:
    """Finds signals and masks that are written as bare numbers."""
    source = context.source
    if source is None:
        return
    for procedure in context.procedures:
        for index in procedure.where(SIGNAL, SET_SIGNAL_MASK):
            if procedure.operand(index) and source.line_has_number(procedure.position(index)):
                statement = source.statement_at(procedure.position(index))
                if isinstance(statement, ast.CallStmt) and (number := _bare_number(statement.call.args[0])):
                    place = source.unit.source_map.locate(procedure.position(index), number)
                    yield Finding(place, f"give the signal {number} a name with #define")


@check("piece-as-number")
def pieces_compared_with_numbers(context: LintContext) -> Iterator[Finding]:
    """Finds tests that compare a variable with a number, although a piece is stored in it by name."""
    source = context.source
    if source is None or not source.unit.symbols.piece_values:
        return
    holders = _piece_holders(context, source)
    for procedure in context.procedures:
        for index in procedure.tests:
            if holders.isdisjoint(procedure.statements[index].references):
                continue
            for test in source.statement_at(procedure.position(index)).find_all(ast.Binary):
                left, number = test.left, _bare_number(test.right)
                if test.operator in ("==", "!=") and number.isdigit() and isinstance(left, ast.Name):
                    if left.symbol and (left.symbol.kind, left.symbol.number) in holders:
                        place = source.unit.source_map.locate(procedure.position(index), number)
                        message = (
                            f"'{left.text}' holds a piece, and {number} means another once the pieces are reordered"
                        )
                        yield Finding(place, message)
                        break


def _piece_holders(context: LintContext, source: SourceTree) -> set[tuple[str, int]]:
    """Returns the statics that are set to a piece by its name."""
    holders = set()
    for procedure in context.procedures:
        for variable, stores in procedure.stores.items():
            for index in stores if variable[0] == "static" else []:
                if variable not in holders and procedure.operand(index) in source.unit.symbols.piece_values:
                    store = source.statement_at(procedure.position(index))
                    if isinstance(store, ast.Assign) and isinstance(store.value, ast.Name):
                        if store.value.symbol and store.value.symbol.kind == "piece":
                            holders.add(variable)
    return holders


def _bare_number(node: ast.Node) -> str:
    """Returns the text of a number. One that comes from a macro has a name, and gives nothing."""
    return node.text if isinstance(node, ast.Number) and node.origin and not node.origin.macros_around() else ""
