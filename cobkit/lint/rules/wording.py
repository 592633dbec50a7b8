"""These checks find what only a source shows: numbers and generated names where the author's own names belong."""

# native: lint

from __future__ import annotations

from collections.abc import Iterator

from cobkit.base.light_typing import TYPE_CHECKING, Final
from cobkit.base.source_map import Place
from cobkit.cob.container import PREFIXES
from cobkit.generated.opcodes import EQUAL, NOT_EQUAL, SET_SIGNAL_MASK, SIGNAL
from cobkit.ir.def_use import reads
from cobkit.ir.nodes import Statement, Variable
from cobkit.lint.context import LintContext
from cobkit.lint.registry import Finding, check

if TYPE_CHECKING:
    from cobkit.lint.source_tree import SourceTree

_EQUALITIES: Final = {EQUAL.name, NOT_EQUAL.name}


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
                yield from _first_comparison(source, procedure.statements[index], holders)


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


def _first_comparison(source: SourceTree, statement: Statement, holders: set[Variable]) -> list[Finding]:
    """Returns the finding for the first comparison of a holder with a number that the source has as it is."""
    compared = set()
    for node in statement.pattern.nodes:
        if node.op.name in _EQUALITIES and len(node.arguments) == 2 and node.arguments[1].op.is_constant:
            if node.arguments[0].variable in holders:
                compared.add(source.unit.source_map.name_of("static", node.arguments[0].operand).lower())
    for name, number in source.numbers_compared_at(statement.position) if compared else []:
        if name.lower() in compared:
            message = f"'{name}' holds a piece, and {number} means another once the pieces are reordered"
            return [Finding(source.unit.source_map.locate(statement.position, number), message)]
    return []
