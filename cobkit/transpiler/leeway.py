"""This module finds the animations whose numbers may be rounded, because nothing but the eye can tell.

The last digit can decide in which frame a piece arrives, so an animation that a thread waits for stays exact. So does
one that a `now` may interrupt, since it goes on from the new place unless it has arrived.
"""

from __future__ import annotations

from collections import defaultdict

from cobkit.bos import ast
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import ENGINE_PORTS
from cobkit.transpiler.measures import EXACT, Leeway
from cobkit.transpiler.scope import Operands, UnitScope
from cobkit.vm.animation import ONE, signed_angle

_WIDEST_SWING = ONE * 179 / 360
"""A turn takes the shorter way, so near half a circle a rounded target could send it the other way round."""
_LONGEST_WAY = 40 * ONE
"""Over a longer way, a rounded speed would show."""

_Channel = tuple[str, str, str]


class Leeways:
    """This knows how exact each number of a unit's moves and turns must be."""

    def __init__(self, scope: UnitScope) -> None:
        self._scope = scope
        self._awaited: set[_Channel] = set()
        self._animated: set[_Channel] = set()
        self._interrupted: set[_Channel] = set()
        self._targets: defaultdict[_Channel, set[int | None]] = defaultdict(lambda: {0})
        self._reads_poses = False
        for script in scope.tree.statements:
            if isinstance(script, ast.ScriptDef):
                self._read(script)
        far = {channel for channel, values in self._targets.items() if channel[0] == "move" and _is_far(values)}
        self._exact = self._awaited | (self._animated & self._interrupted) | far
        self._wide = {channel for channel, values in self._targets.items() if channel[0] == "turn" and _is_wide(values)}

    def _read(self, script: ast.ScriptDef) -> None:
        """A `now` interrupts nothing in a new unit, or if the next animation starts before the thread pauses."""
        scope = self._scope
        callin = ENGINE_CALLINS[scope.engine.name].get(script.name.text)
        is_new = callin is not None and callin.role == "create"
        placed: set[_Channel] = set()
        for operands in [scope.operands_of(call) for call in script.find_all(ast.CallExpr) if call.form.meanings]:
            opcode, named, _ = operands
            if opcode.waits:
                self._interrupted |= placed
                is_new = False
                if "piece" in named:
                    self._awaited.add(self._channel_of(operands))
            elif opcode.starts or opcode.places:
                channel = self._channel_of(operands)
                self._targets[channel].add(scope.value_of(named["target"][0]) if "target" in named else None)
                if opcode.starts:
                    self._animated.add(channel)
                    placed.discard(channel)
                elif not is_new:
                    placed.add(channel)
            elif opcode.access == "get":
                self._reads_poses |= any(self._takes_piece(node) for node, kind in named.values() if kind == "port")
        self._interrupted |= placed

    def of(self, operands: Operands, name: str) -> Leeway:
        """Returns how exact an operand of a command must be."""
        if (operands.opcode.starts or operands.opcode.places) in ("", "spin") or self._scope.style.is_strict:
            return EXACT
        channel, is_speed = self._channel_of(operands), name == "speed"
        is_watched = self._reads_poses or channel in self._exact
        return Leeway(is_speed, not is_watched and (is_speed or channel not in self._wide))

    def _channel_of(self, operands: Operands) -> _Channel:
        opcode, named, _ = operands
        kind = opcode.waits or opcode.starts or opcode.places
        number, names = self._scope.value_of(named["piece"][0]) or 0, self._scope.unit.cob.piece_names
        axis = named["axis"][0] if "axis" in named else None
        return (
            "turn" if kind == "spin" else kind,
            names[number].lower() if 0 <= number < len(names) else "",
            axis.text.lower() if isinstance(axis, ast.Axis) else "",
        )

    def _takes_piece(self, node: ast.ExprNode) -> bool:
        port = ENGINE_PORTS[self._scope.engine.name].get(self._scope.value_of(node) or 0)
        return port is not None and any(kind == "piece" for _, kind in port.arguments)


def _is_far(targets: set[int | None]) -> bool:
    places = [target for target in targets if target is not None]
    return max(places) - min(places) > _LONGEST_WAY


def _is_wide(targets: set[int | None]) -> bool:
    angles = [signed_angle(target) for target in targets if target is not None]
    return None in targets or max(angles) - min(angles) > _WIDEST_SWING
