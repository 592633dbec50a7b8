"""These checks find what only a source shows: numbers and generated names where the author's own names belong."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.base.source_map import Place
from cobkit.cob.container import PREFIXES
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.ir.def_use import reads
from cobkit.ir.nodes import Variable
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

if TYPE_CHECKING:
    from cobkit.lint.source_tree import SourceTree


@check("unnamed-global")
def generated_names(context: LintContext) -> Iterator[Finding]:
    """Finds the first static that still has the name that a decompiler gave it."""
    for symbol in context.symbols.statics if context.symbols else ():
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
        for index in procedure.where_any([SIGNAL, SET_SIGNAL_MASK]):
            if procedure.operand(index) and (number := source.bare_operand_at(procedure.position(index))):
                place = source.unit.source_map.locate(procedure.position(index), number)
                yield Finding(place, f"give the signal {number} a name with #define")


@check("piece-as-number")
def pieces_compared_with_numbers(context: LintContext) -> Iterator[Finding]:
    """Finds tests that compare a variable with a number, although a piece is stored in it by name."""
    source = context.source
    if source is None or not source.unit.symbols.piece_values:
        return
    holders = _piece_holders(context, source)
    for procedure in context.procedures if holders else []:
        for index in procedure.tests:
            if not holders.isdisjoint(reads(procedure.statements[index])):
                yield from _first_comparison(source, procedure.position(index), holders)


def _piece_holders(context: LintContext, source: SourceTree) -> set[Variable]:
    """Returns the statics that are set to a piece by its name."""
    symbols = source.unit.symbols
    holders = set()
    for procedure in context.procedures:
        for variable, stores in procedure.stores.items():
            for index in stores if variable[0] == "static" else []:
                piece = procedure.operand(index)
                if piece is not None and piece in symbols.piece_values and variable not in holders:
                    if source.word_stored_at(procedure.position(index)).lower() == symbols.pieces[piece].name.lower():
                        holders.add(variable)
    return holders


def _first_comparison(source: SourceTree, position: int, holders: set[Variable]) -> list[Finding]:
    from cobkit.bos import ast

    for test in source.statement_at(position).find_all(ast.Binary):
        left, right = test.left, test.right
        if test.operator not in ("==", "!=") or not isinstance(left, ast.Name) or not isinstance(right, ast.Number):
            continue
        # A number that comes from a macro has a name.
        if left.symbol and (left.symbol.kind, left.symbol.number) in holders and right.text.isdigit():
            if right.origin and not right.origin.macros_around():
                message = f"'{left.text}' holds a piece, and {right.text} means another once the pieces are reordered"
                return [Finding(source.unit.source_map.locate(position, right.text), message)]
    return []
