"""This module tells checks how the statements of a compiled source are written, and gives fixes its syntax tree."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.bos.clauses import AssignClause, CallClause, is_name

if TYPE_CHECKING:
    from cobkit.bos import ast
    from cobkit.compiler.object_code import CompiledUnit


class SourceTree:
    """A source tree leads from the code and the symbols of a compiled unit to their nodes."""

    def __init__(self, unit: CompiledUnit) -> None:
        self.unit = unit

    @cached_property
    def root(self) -> ast.SourceFile:
        """This is the whole tree."""
        from cobkit.bos.tree_builder import TreeBuilder

        code = self.unit.code
        return TreeBuilder(code.program, code.dialect, code.engine.name).file()

    def is_call_at(self, position: int) -> bool:
        """Tells whether the statement behind a position is written as one with operands, such as `return 0`."""
        return isinstance(self.unit.code.program.clauses[self.unit.source_map.clause_at(position)], CallClause)

    def word_stored_at(self, position: int) -> str:
        """Returns the name or the number that the statement behind a position assigns, if that is all of its value."""
        clause = self.unit.code.program.clauses[self.unit.source_map.clause_at(position)]
        return clause.value if isinstance(clause, AssignClause) and isinstance(clause.value, str) else ""

    def bare_operand_at(self, position: int) -> str:
        """Returns the only operand of the statement behind a position, if it is a number that no macro gives."""
        program, index = self.unit.code.program, self.unit.source_map.clause_at(position)
        clause = program.clauses[index]
        number = clause.call.slots[0] if isinstance(clause, CallClause) else None
        if not isinstance(number, str) or is_name(number):
            return ""
        # Most numbers come from macros, and the text of the line shows that without tracing any.
        if number.strip("-[]<>") not in self.unit.source_map.line_span(position).text:
            return ""
        tokens = program.marked_tokens(index)
        return "" if any([is_from_macro and token and token in number for token, is_from_macro in tokens]) else number

    def numbers_compared_at(self, position: int) -> list[tuple[str, str]]:
        """Returns the sides of each `name == 1` or `name != 1` behind a position, unless a macro gives the number."""
        clause = self.unit.source_map.clause_at(position)
        tokens = [marked for marked in self.unit.code.program.marked_tokens(clause) if marked[0]]
        return [
            (name, number)
            for (name, _), (operator, _), (number, is_from_macro) in zip(tokens, tokens[1:], tokens[2:])
            if operator in ("==", "!=") and number.isdigit() and not is_from_macro
        ]

    @cached_property
    def mentions(self) -> Counter[str]:
        """This counts each token in lower case, in all the unit's files and in code that an `#if` leaves out."""
        sources = {inclusion.source for inclusion in self.unit.code.program.text.inclusions}
        return Counter(token.lower() for source in sources for line in source.tokens for token in line)

    @property
    def has_assembly(self) -> bool:
        """Tells whether the unit has an `__asm` block, which can name variables by their numbers."""
        return self.mentions["__asm"] > 0
