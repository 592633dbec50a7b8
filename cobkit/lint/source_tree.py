"""This module gives checks and fixes the syntax tree of a compiled source. Each part is built when it is first used."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from cobkit.bos import ast
from cobkit.bos.lexer import TOKEN
from cobkit.bos.tree_builder import TreeBuilder
from cobkit.compiler.object_code import CompiledUnit


class SourceTree:
    """A source tree leads from the code and the symbols of a compiled unit to their nodes."""

    def __init__(self, unit: CompiledUnit) -> None:
        self.unit = unit

    @cached_property
    def root(self) -> ast.SourceFile:
        """This is the whole tree. For one statement, `statement_at` is far quicker."""
        return self._builder.file()

    def statement_at(self, position: int) -> ast.StmtNode:
        """Returns the statement behind a position in the code, without its body."""
        return self._builder.statement(self.unit.source_map.clause_at(position))

    def line_has_number(self, position: int) -> bool:
        """Tells, without tracing any macro, whether a number is written on the line behind a position."""
        program = self.unit.code.program
        line = program.line_of(self.unit.source_map.clause_at(position))
        return any(token[0].isdigit() for token in TOKEN.findall(program.locator.span(program.text.places[line]).text))

    @cached_property
    def mentions(self) -> Counter[str]:
        """This counts each token in lower case, in all the unit's files and in code that an `#if` leaves out."""
        sources = {inclusion.source for inclusion in self.unit.code.program.text.inclusions}
        return Counter(token.lower() for source in sources for line in source.tokens for token in line)

    @property
    def has_assembly(self) -> bool:
        """Tells whether the unit has an `__asm` block, which can name variables by their numbers."""
        return self.mentions["__asm"] > 0

    @cached_property
    def _builder(self) -> TreeBuilder:
        code = self.unit.code
        return TreeBuilder(code.program, code.dialect, code.engine.name)
