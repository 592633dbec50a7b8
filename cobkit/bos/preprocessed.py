"""This is the result of the preprocessor."""

from __future__ import annotations

from cobkit.base.diagnostics import Problem, Quota
from cobkit.base.light_typing import Any, NamedTuple
from cobkit.base.spec_types.dialects import Dialect
from cobkit.bos.lexer import Line
from cobkit.bos.macro_table import MacroTable
from cobkit.bos.records import Definition, Macro
from cobkit.bos.sources import Source


class Inclusion(NamedTuple):
    """This is one reading of a file. A place is a number: the `first` of an inclusion plus a line of its file."""

    first: int
    source: Source
    included_at: int


class PreprocessedText(NamedTuple):
    """These are a unit's lines of tokens, with headers included and macros expanded. Each line has a place."""

    path: str
    lines: list[Line]
    places: list[int]
    inclusions: list[Inclusion]
    macro_table: MacroTable
    stated: dict[str, tuple[Any, ...]]
    """These are the arguments of the last dot directive of each name."""
    dialect: Dialect
    """A `.dialect` line wins, then a decompiler's first line, and then the settings."""
    version: int
    problems: list[tuple[int, int, Problem]]
    """Each has its place, and the column from 0 where the search for its token starts."""
    is_complete: bool
    """This is false if text is missing, so that further errors would mislead."""
    quota: Quota
    """The later stages share this."""

    @property
    def macros(self) -> dict[str, Macro]:
        """These macros are defined at the end of the unit."""
        return self.macro_table.macros

    @property
    def definitions(self) -> list[Definition]:
        """This has each #define and #undef, in order."""
        return self.macro_table.history()
