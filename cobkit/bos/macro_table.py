"""This module keeps the macros that are defined while a unit is read, and their history."""

# native: source

from __future__ import annotations

from cobkit.bos.lexer import JOINT
from cobkit.bos.records import Definition, Macro


class MacroRun:
    """These `#define` lines follow each other. Headers are mostly such runs, and every unit reads them."""

    __slots__ = ("expanded", "lines", "macros", "numbers")

    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.lines: dict[str, int] = {}
        """This has the line of each macro, counted from the first line of the run."""
        self.numbers: dict[str, str] = {}
        self.expanded: list[str] = []

    def add(self, macro: Macro, line: int = 0) -> MacroRun:
        """Adds a macro that is defined so many lines after the start, and returns the run."""
        name = macro.name
        self.macros[name], self.lines[name] = macro, line
        if macro.is_literal and len(macro.body) == 1 and "-" not in name:
            self.numbers[name] = macro.body[0]
        else:
            self.expanded.append(JOINT if "-" in name else name)
        return self

    def without(self, names: set[str]) -> MacroRun:
        """Returns a copy that lacks some macros."""
        rest = MacroRun()
        for name, macro in self.macros.items():
            if name not in names:
                rest.add(macro, self.lines[name])
        return rest


class MacroTable:
    """This holds the macros of a unit. `marks` are the other tokens that make a line more than plain code."""

    def __init__(self, marks: tuple[str, ...]) -> None:
        self.macros: dict[str, Macro] = {}
        self.numbers: dict[str, str] = {}
        """These macros stand for one token that is not a name, so they can simply be swapped for it."""
        self.triggers = set(marks)
        """A line with none of these stays as it is."""
        self.hard = set(marks)
        """A line with none of these needs at most that swap."""
        self._events: list[tuple[int, int, MacroRun | str]] = []
        self._history: list[Definition] = []

    def define(self, run: MacroRun, place: int, after: int) -> None:
        """Defines the macros of a run at a place, after so many lines of code."""
        self.macros.update(run.macros)
        self.numbers.update(run.numbers)
        self.triggers.update(run.numbers, run.expanded)
        self.hard.update(run.expanded)
        self._events.append((after, place, run))

    def undefine(self, name: str, place: int, after: int) -> None:
        """Removes a macro at a place, after so many lines of code."""
        self.macros.pop(name, None)
        self.numbers.pop(name, None)
        self._events.append((after, place, name))

    def history(self) -> list[Definition]:
        """Returns each #define and #undef, in order."""
        for after, place, event in self._events:
            if isinstance(event, str):
                self._history.append(Definition(after, event, None, place))
            else:
                self._history += [Definition(after, n, m, place + event.lines[n]) for n, m in event.macros.items()]
        self._events.clear()
        return self._history
