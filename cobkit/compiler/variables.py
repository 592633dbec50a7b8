"""This module finds the `var` lines whose stack slots cannot be reserved where they stand.

A variable's slot is its place among the script's variables. That holds only if each slot before it is reserved
exactly once. A `var` in a loop makes the stack grow for ever, and one in a branch that is not taken leaves a gap.
"""

# native: source

from __future__ import annotations

from collections.abc import Callable

from cobkit.base.light_typing import final
from cobkit.bos.clauses import Clause, DeclareClause, IfClause, LoopClause, VerbatimClause, WordClause


@final
class InnerVariable:
    """This is a `var` line inside a branch or a loop."""

    __slots__ = ("clause", "is_misplaced", "names", "outermost")

    def __init__(self, clause: int, names: list[str], outermost: int) -> None:
        self.clause = clause
        self.names = names
        self.outermost = outermost
        """This clause opens the script's own statement that the line is in."""
        self.is_misplaced = False


def inner_variables(
    clauses: list[Clause], last: list[int], header: int, names_in: Callable[[Clause], list[str]]
) -> list[InnerVariable]:
    """Returns those of the script at `header`. A script with `__asm` has none, as it manages its own stack."""
    end = min(last[header] + 1, len(clauses))
    found: list[InnerVariable] = []
    branch_ends: list[int] = []
    latest = header
    outermost = loop_end = header
    ends: list[int] = []
    for index in range(header + 1, end):
        clause = clauses[index]
        while ends and ends[-1] < index:
            ends.pop()
        if isinstance(clause, (IfClause, LoopClause)):
            outermost = outermost if ends else index
            ends.append(last[index])
            if isinstance(clause, LoopClause):
                loop_end = max(loop_end, last[index])
        elif isinstance(clause, WordClause):
            if clause.text == "else":
                ends.append(last[index])
        elif isinstance(clause, DeclareClause) and clause.keyword == "var":
            latest = index
            if ends:
                found.append(InnerVariable(index, list(clause.names), outermost))
                found[-1].is_misplaced = index <= loop_end
                branch_ends.append(ends[-1])
        elif isinstance(clause, VerbatimClause) and not clause.text.lstrip().startswith("."):
            return []
    last_uses = _last_uses(clauses, header, end, names_in) if found else {}
    for variable, branch_end in zip(found, branch_ends):
        needed_until = max([latest, *[last_uses.get(name.lower(), header) for name in variable.names]])
        variable.is_misplaced |= needed_until > branch_end
    return found


def _last_uses(clauses: list[Clause], start: int, end: int, names_in: Callable[[Clause], list[str]]) -> dict[str, int]:
    uses: dict[str, int] = {}
    for index in range(start, end):
        clause = clauses[index]
        for part in (clause, clause.first, clause.step) if isinstance(clause, LoopClause) else (clause,):
            for name in names_in(part) if part else ():
                uses[name.lower()] = index
    return uses
