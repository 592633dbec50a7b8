"""The signal masks that a thread can have at each statement."""

# native: lint

from __future__ import annotations

from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.lint.graph import Graph, above
from cobkit.lint.routines import Routine

Mask = int | None
"""None if it is not a constant."""

ALL = -1
_INHERITED = -1
_MOST_MASKS = 16


class Masks:
    def __init__(self, graph: Graph, sent: int) -> None:
        # Where a call runs in the caller's thread, the callee's mask outlives it.
        setters = [routine for routine in graph.routines if routine.where(SET_SIGNAL_MASK)]
        self._leaking = set() if graph.has_thread_slots else above(setters, starts=False)
        self._origins: dict[Routine, list[tuple[int, Mask, set[int]]]] = {}
        self.sent = sent
        """All the bits that the unit ever signals."""
        self.inherited: dict[Routine, set[Mask]] = {
            routine: {graph.semantics.callin_mask} if routine.callin or not routine.callers else set()
            for routine in graph.routines
        }
        pending = [routine for routine in graph.routines if routine.calls]
        while pending:
            for call in pending.pop().calls:
                masks = self.inherited[call.callee]
                new = self.at(call.caller, call.at) - masks
                if new and None not in masks:
                    masks |= new if len(masks | new) <= _MOST_MASKS else {None}
                    pending.append(call.callee)

    def at(self, routine: Routine, index: int, inherited: set[Mask] | None = None) -> set[Mask]:
        """Given what the script starts with; by default, whatever it can."""
        masks: set[Mask] = set()
        origins = self._origins.get(routine) or self._origins.setdefault(routine, self._find_origins(routine))
        routine.spend(4 + len(origins))
        for origin, mask, reached in origins:
            if index in reached:
                masks |= {mask} if origin != _INHERITED else self.inherited[routine] if inherited is None else inherited
        return masks

    def _find_origins(self, routine: Routine) -> list[tuple[int, Mask, set[int]]]:
        """(statement, mask, the statements that run under it)"""
        changes: dict[int, Mask] = {index: routine.operand(index) for index in routine.where(SET_SIGNAL_MASK)}
        changes |= {call.at: None for call in routine.calls if not call.is_start and call.callee in self._leaking}
        if not changes:
            return [(_INHERITED, None, routine.reached)]
        if len(changes) > 4 * _MOST_MASKS:
            return [(0, None, routine.reached)]
        own = [(index, mask, routine.reach([index + 1], changes)) for index, mask in changes.items()]
        return [(_INHERITED, None, routine.reach([0], changes)), *own]


def sent_by(routines: list[Routine] | set[Routine]) -> int:
    bits = 0
    for routine in routines:
        for index in routine.where(SIGNAL):
            value = routine.operand(index)
            bits |= ALL if value is None else value
    return bits


def are_deaf(masks: set[Mask], bits: int) -> bool:
    """None of them can be ended by these signals."""
    return bool(masks) and all(mask is not None and not mask & bits for mask in masks)
