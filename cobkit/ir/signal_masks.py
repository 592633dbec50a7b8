"""This module finds the signal masks that a thread can have at each statement."""

# native: lint

from __future__ import annotations

from cobkit.base.light_typing import Final, final
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.ir.call_graph import CallGraph, Procedure, callers_of
from cobkit.ir.flow_graph import StatementSet

Mask = int | None
"""A mask is None if it is not a constant."""

ALL: Final = -1
_INHERITED: Final = -1
_MOST_MASKS: Final = 16


@final
class SignalMasks:
    """SignalMasks holds the masks that each script of a file can start with, and those that it sets."""

    def __init__(self, graph: CallGraph) -> None:
        # Where a call runs in the caller's thread, the callee's mask outlives it.
        setters = [procedure for procedure in graph.procedures if procedure.where(SET_SIGNAL_MASK)]
        self._leaking = set() if graph.has_thread_slots else callers_of(setters, starts=False)
        self._origins: dict[Procedure, list[tuple[int, Mask, StatementSet]]] = {}
        self.sent = sent_by(graph.procedures)
        """These are all the bits that the file ever signals."""
        self.inherited: dict[Procedure, set[Mask]] = {
            procedure: {graph.semantics.callin_mask} if procedure.callin or not procedure.callers else set()
            for procedure in graph.procedures
        }
        pending = [procedure for procedure in graph.procedures if procedure.calls]
        while pending:
            for call in pending.pop().calls:
                masks = self.inherited[call.callee]
                new = self.at(call.caller, call.at) - masks
                if new and None not in masks:
                    masks |= new if len(masks | new) <= _MOST_MASKS else {None}
                    pending.append(call.callee)

    def at(self, procedure: Procedure, index: int, inherited: set[Mask] | None = None) -> set[Mask]:
        """Returns the masks at a statement, given those that the script starts with; by default, any that it can."""
        if procedure not in self._origins:
            self._origins[procedure] = self._find_origins(procedure)
        origins = self._origins[procedure]
        procedure.spend(4 + len(origins))
        masks: set[Mask] = set()
        for origin, mask, reached in origins:
            if index not in reached:
                continue
            if origin == _INHERITED:
                masks |= self.inherited[procedure] if inherited is None else inherited
            else:
                masks.add(mask)
        return masks

    def _find_origins(self, procedure: Procedure) -> list[tuple[int, Mask, StatementSet]]:
        """Returns each statement that sets a mask, with the mask and the statements that run under it."""
        changes: dict[int, Mask] = {index: procedure.operand(index) for index in procedure.where(SET_SIGNAL_MASK)}
        for call in procedure.calls:
            if not call.is_start and call.callee in self._leaking:
                changes[call.at] = None
        if not changes:
            return [(_INHERITED, None, procedure.reached)]
        if len(changes) > 4 * _MOST_MASKS:
            return [(0, None, procedure.reached)]
        stops = set(changes)
        own = [(index, mask, procedure.reach([index + 1], stops)) for index, mask in changes.items()]
        return [(_INHERITED, None, procedure.reach([0], stops)), *own]


def sent_by(procedures: list[Procedure]) -> int:
    """Returns the bits that some scripts signal, or ALL if a signal is not a constant."""
    bits = 0
    for procedure in procedures:
        for index in procedure.where(SIGNAL):
            value = procedure.operand(index)
            bits |= ALL if value is None else value
    return bits


def are_deaf(masks: set[Mask], bits: int) -> bool:
    """Tells whether these signals can end a thread under none of the masks."""
    return bool(masks) and all(mask is not None and not mask & bits for mask in masks)
