"""This module writes the statements that turn a mount to a target, and the script that turns it home."""

from __future__ import annotations

from cobkit.cob.instructions import AXES
from cobkit.scaffold.callins import CallInWriter
from cobkit.scaffold.draft import ScriptText
from cobkit.scaffold.joints import AimJoint, joints_of
from cobkit.scaffold.plan import UnitPlan

ARM = 0
"""A builder's arm is aimed like a weapon, and has this slot."""
SPEEDS = {"heading": 180, "pitch": 90}
"""These are in degrees a second. The way home takes twice as long."""
THREADS_OF_A_WEAPON = 3
"""It may fire while one aim replaces another."""

_REST_SECONDS = 3
_LONGEST_RELOAD = 600


class AimWriter:
    """Each mount has its own signal. Those that share a piece also share the script that turns it home."""

    def __init__(self, plan: UnitPlan, writer: CallInWriter) -> None:
        self._writer = writer
        self._draft = writer.draft
        self._reloads = {weapon.slot: weapon.reload_seconds for weapon, _ in plan.weapons}
        self.joints = {weapon.slot: joints_of(mount) for weapon, mount in plan.weapons}
        self.joints[ARM] = joints_of(plan.arm) if plan.arm else []
        self._teams: dict[int, list[int]] = {slot: [slot] for slot in self.joints}
        aimed = {slot: {joint.part for joint in joints} for slot, joints in self.joints.items() if joints}
        # An engine with few threads has no room for a script that turns each mount home.
        is_crowded = 0 < (writer.style.engine.threads or 0) < THREADS_OF_A_WEAPON * (len(aimed) + 1)
        for slot, parts in aimed.items():
            for other, others in aimed.items():
                if is_crowded or parts & others:
                    team = sorted({*self._teams[slot], *self._teams[other]}, key=lambda n: (n == ARM, n))
                    self._teams |= dict.fromkeys(team, team)

    def take_over(self, slot: int) -> list[str]:
        """Returns the lines that end the last aim of a mount, and its way home."""
        own = self._signal(slot)
        ended = f"{own} | {self._home_signal(slot)}" if len(self._teams[slot]) > 1 else own
        return [f"signal {ended};", f"set-signal-mask {own};"]

    def turn(self, slot: int) -> list[str]:
        """Returns the lines that turn a mount to the target, and wait for it."""
        draft, joints = self._draft, self.joints[slot]
        turns = [self._turn(j, j.expression(draft.name(j.angle)), SPEEDS[j.angle]) for j in joints]
        return [*turns, *[f"wait-for-turn {draft.piece(joint.part)} around {AXES[joint.axis]};" for joint in joints]]

    def go_home(self, slot: int) -> list[str]:
        """Returns the lines that send a mount home after a while, and adds the script that does so."""
        draft, team = self._draft, self._teams[slot]
        name = draft.name(f"RestoreWeapon{team[0]}" if team[0] != ARM else "RestoreArm")
        if all(script.name != name for script in draft.scripts):
            joints = {(joint.part, joint.axis): joint for member in team for joint in self.joints[member]}
            lines = [f"sleep {self.rest_seconds(slot) * 1000};"]
            lines += [self._turn(joint, "<0>", SPEEDS[joint.angle] // 2) for joint in joints.values()]
            comment = "It has the signal mask of the script that starts it, so the next aim cancels it."
            if len(team) > 1:
                comment = "Several scripts aim these pieces, and each of them cancels this."
            if not self._writer.semantics.reaim_ticks and team != [ARM]:
                comment += "\nIt must sleep for longer than the reload takes."
            draft.scripts.append(ScriptText(name, (), tuple(lines), comment))
        if len(team) == 1:
            return [f"start-script {name}();"]
        shared = self._home_signal(slot)
        return [f"signal {shared};", f"set-signal-mask {shared};", f"start-script {name}();"]

    def rest_seconds(self, slot: int) -> int:
        """Returns how long a mount keeps its aim. An engine that aims only after a shot needs it until the next."""
        reloads = [self._reloads.get(member, 0) for member in self._teams[slot]]
        if self._writer.semantics.reaim_ticks:
            return _REST_SECONDS
        return _REST_SECONDS + int(min(max(0, *reloads), _LONGEST_RELOAD))

    def _signal(self, slot: int) -> str:
        return self._draft.signal(f"SIG_AIM_{slot}" if slot != ARM else "SIG_BUILD")

    def _home_signal(self, slot: int) -> str:
        return self._draft.signal(f"SIG_RESTORE_{self._teams[slot][0]}")

    def _turn(self, joint: AimJoint, target: str, speed: int) -> str:
        return f"turn {self._draft.piece(joint.part)} to {AXES[joint.axis]} {target} speed <{speed}>;"
