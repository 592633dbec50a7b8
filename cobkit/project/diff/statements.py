"""This module compares two binaries statement by statement, whatever the numbers of their names."""

# native: lint

from __future__ import annotations

from collections import Counter

from cobkit.base.light_typing import NamedTuple
from cobkit.ir.alignment import common_stretches
from cobkit.ir.def_use import referenced
from cobkit.ir.nodes import Function, Module, Statement


class Departures(NamedTuple):
    """These are the places where one binary departs from another, found without decompiling either."""

    scripts: list[str]
    """These scripts are on both sides, and have other statements."""
    positions: list[int]
    """These are in the new code."""
    is_complete: bool
    """It is false if another script differs only in numbers of names, or in jumps. Its text may be the same."""


def paired_functions(old: Module, new: Module) -> list[tuple[Function, Function]]:
    """Returns the functions that have the same name on both sides."""
    by_name = {function.name: function for function in old.functions}
    return [(by_name[function.name], function) for function in new.functions if function.name in by_name]


def paired_statics(old: Module, new: Module) -> dict[int, int]:
    """Returns the old number of each new static that has one. Statements that are otherwise equal vote on it."""
    votes: Counter[tuple[int, int]] = Counter()
    for before, after in paired_functions(old, new) if old.cob.static_count and new.cob.static_count else []:
        for at, other_at, size in common_stretches(_keys(before, old), _keys(after, new)):
            for offset in range(size):
                if after.statements[other_at + offset].has_variables:
                    statics = _statics(after.statements[other_at + offset]), _statics(before.statements[at + offset])
                    votes.update(zip(*statics))
    used = referenced(new.functions, "static")
    # Between equal votes, and where there is none, a static keeps its number.
    candidates = sorted(votes, key=lambda pair: (-votes[pair], pair[0] != pair[1], pair))
    paired: dict[int, int] = {}
    taken = set()
    for new_number, old_number in candidates + [(number, number) for number in sorted(used)]:
        is_declared = 0 <= old_number < old.cob.static_count and 0 <= new_number < new.cob.static_count
        if is_declared and new_number not in paired and old_number not in taken:
            paired[new_number] = old_number
            taken.add(old_number)
    return paired


def departures(old: Module, new: Module) -> Departures:
    """Finds each place where the new code departs from the old."""
    old_names = {function.name for function in old.functions}
    positions = [function.start for function in new.functions if function.name not in old_names]
    scripts = []
    is_complete = True
    for before, after in paired_functions(old, new):
        if _movable_words(before, old) == _movable_words(after, new):
            continue
        one, other = _keys(before, old), _keys(after, new)
        if one == other:
            is_complete = False
            continue
        scripts.append(after.name)
        at = other_at = 0
        for start, other_start, size in common_stretches(one, other):
            if after.statements and (start > at or other_start > other_at):
                statement = after.statements[min(other_at, len(after.statements) - 1)]
                was = before.statements[at] if start > at else None
                positions.append(_first_difference(was, statement))
            at, other_at = start + size, other_start + size
    return Departures(scripts, positions, is_complete)


def _movable_words(function: Function, module: Module) -> list[int]:
    """Returns the code of a function, with its jump targets counted from its start."""
    words = list(module.words[function.start : function.code_end])
    for statement in function.statements:
        if statement.target is not None:
            words[statement.last + statement.op.label_at - function.start] -= function.start
    return words


def _first_difference(old: Statement | None, new: Statement) -> int:
    """Returns the position of the first constant that has another value, or else that of the statement."""
    for before, after in zip(old.nodes if old else [], new.nodes):
        if before.literal is not None and after.literal is not None and before.literal != after.literal:
            return after.position
    return new.position


def _statics(statement: Statement) -> list[int]:
    return [number for kind, number in statement.references if kind == "static"]


def _keys(function: Function, module: Module) -> list[tuple[object, ...]]:
    """Returns the instructions of each statement, with names for pieces and scripts, and no statics or targets."""
    cob = module.cob
    keys = []
    for statement in function.statements:
        parts: list[object] = []
        for node in statement.nodes:
            parts.append(module.words[node.position])
            for kind, operand in zip(node.opcode.inline, node.inline):
                if kind == "piece" and 0 <= operand < len(cob.piece_names):
                    parts.append(cob.piece_names[operand].lower())
                elif kind == "script" and 0 <= operand < len(cob.scripts):
                    parts.append(cob.scripts[operand].name)
                elif kind not in ("static", "label"):
                    parts.append(operand)
        keys.append(tuple(parts))
    return keys
