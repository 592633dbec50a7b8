"""This module keeps the macros that are defined while a unit is read, and their history."""

# native: source

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.bos.lexer import JOINT, Line, Tokens, initials_of, line_with
from cobkit.bos.records import Definition, Macro

_NO_SWAP: Final = "\0"
"""A token that maps to this needs more than a swap."""


@final
class MacroRun:
    """These `#define` lines follow each other. Headers are mostly such runs, and every unit reads them."""

    __slots__ = ("initials", "last_line", "lines", "macros", "swaps")

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.lines: dict[str, int] = {}
        """This has the line of each macro, counted from the first line of the run."""
        self.last_line = 0
        self.swaps: dict[str, str] = {}
        self.initials = 0

    def add(self, macro: Macro, line: int = 0) -> MacroRun:
        """Adds a macro that is defined so many lines after the start, and returns the run."""
        name = macro.name
        self.macros[name], self.lines[name], self.last_line = macro, line, line
        trigger = JOINT if "-" in name else name
        self.swaps[trigger] = macro.body[0] if macro.is_literal and len(macro.body) == 1 and trigger else _NO_SWAP
        self.initials |= initials_of((trigger,))
        return self

    def without(self, names: set[str]) -> MacroRun:
        """Returns a copy that lacks some macros."""
        rest = MacroRun()
        for name, macro in self.macros.items():
            if name not in names:
                rest.add(macro, self.lines[name])
        return rest


@final
class MacroTable:
    """This holds the macros of a unit. `marks` are the other tokens that make a line more than plain code."""

    def __init__(self, marks: Tokens) -> None:
        self.macros: dict[str, Macro] = {}
        self._marks = dict.fromkeys(marks, _NO_SWAP)
        self._swaps = self._marks.copy()
        """This has each token that changes a line. Most are macros that can simply be swapped for a number."""
        self._triggers = self._swaps.keys()
        self.initials = initials_of(marks)
        """A line that has none of these bits stays as it is."""
        self._events: list[tuple[int, int, MacroRun | str]] = []
        self._history: list[Definition] = []

    def define(self, run: MacroRun, place: int, after: int) -> None:
        """Defines the macros of a run at a place, after so many lines of code."""
        self.macros.update(run.macros)
        self._swaps.update(run.swaps)
        self._swaps.update(self._marks)
        self.initials |= run.initials
        self._events.append((after, place, run))

    def undefine(self, name: str, place: int, after: int) -> None:
        """Removes a macro at a place, after so many lines of code."""
        self.macros.pop(name, None)
        if name not in self._marks:
            self._swaps.pop(name, None)
        self._events.append((after, place, name))

    def swapped(self, line: Line) -> Line | None:
        """Returns a line with numbers in the place of their macros, or None if it needs more than that."""
        if line.swapped is None and self._triggers.isdisjoint(line.tokens):
            return line
        swaps, last = self._swaps, line.swapped or line
        # Most lines come out as they did in the unit before, which is seen without making anything.
        for token, outcome in zip(line.tokens, last.tokens):
            swap = swaps.get(token, token)
            if swap is not outcome and swap != outcome:
                break
        else:
            return last
        tokens = tuple([swaps.get(token, token) for token in line.tokens])
        if _NO_SWAP in tokens:
            return None
        line.swapped = None if tokens == line.tokens else line_with(tokens)
        return line.swapped or line

    def history(self) -> list[Definition]:
        """Returns each #define and #undef, in order."""
        for after, place, event in self._events:
            if isinstance(event, str):
                self._history.append(Definition(after, event, None, place))
            else:
                self._history += [Definition(after, n, m, place + event.lines[n]) for n, m in event.macros.items()]
        self._events.clear()
        return self._history
