"""This module decides the scales of a unit, for every command and for the editor.

A stated scale wins. Next comes the one that cobkit recorded for the binary. Only then is one inferred, from the
binary or else from the game, and only among the usual scales. Where two readings remain, the unit is refused.
"""

from __future__ import annotations

import os

from cobkit.base.diagnostics import ERROR, WARNING, Diagnostic, Problem
from cobkit.base.light_typing import TYPE_CHECKING, Literal, NamedTuple
from cobkit.base.settings import Settings, format_scale
from cobkit.compiler.constants import ANGULAR, LINEAR, Scales
from cobkit.compiler.object_code import ObjectCode
from cobkit.compiler.scales import evidence
from cobkit.compiler.scales.records import ExistingBinary, fingerprint, read_existing, records_around
from cobkit.fs.paths import with_suffix
from cobkit.generated.profiles import USUAL_SCALES
from cobkit.workspace import CONFIG_NAME, Workspace

if TYPE_CHECKING:
    from cobkit.compiler.scales.relatives import ScaleClaim

RULE = "unknown-scale"
SCALE_KINDS = {LINEAR: "linear", ANGULAR: "angular"}
UNITS = {LINEAR: "[1]", ANGULAR: "<1>"}


class ScaleChoice(NamedTuple):
    """A choice is one scale with the reason for it."""

    value: float
    """If the unit is refused, this is the likeliest reading."""
    origin: Literal["stated", "record", "binary", "game", "default", "refused"]
    problem: Diagnostic | None = None
    conflict: str = ""
    """This says why the binary must not be replaced at the scale that cobkit.toml states."""


class ScaleDecision(NamedTuple):
    """The decision says at which scales a unit is built, or why it cannot be."""

    linear: ScaleChoice
    angular: ScaleChoice
    rounding: str

    @property
    def scales(self) -> Scales:
        """Returns scales that the code can be linked at, even if a build would be refused."""
        return Scales(self.linear.value, self.angular.value, self.rounding)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Returns the doubts about the scales. An error means that the unit must not be built."""
        return [choice.problem for choice in (self.linear, self.angular) if choice.problem]

    @property
    def is_linear_stated(self) -> bool:
        """Tells whether the source, a flag or cobkit.toml states the linear scale."""
        return self.linear.origin == "stated"

    def of(self, bracket: str) -> ScaleChoice:
        """Returns the choice for LINEAR or ANGULAR."""
        return self.linear if bracket == LINEAR else self.angular


def scale_of(settings: Settings, bracket: str) -> float | None:
    """Returns the linear or the angular scale of some settings."""
    return settings.linear_scale if bracket == LINEAR else settings.angular_scale


def stated_scales(code: ObjectCode, settings: Settings) -> Scales:
    """Returns the scales that the source and the settings state, and else those of the dialect."""
    return Scales(
        code.stated.linear_scale or settings.linear_scale or code.dialect.linear_scale,
        code.stated.angular_scale or settings.angular_scale or code.dialect.angular_scale,
        code.stated.rounding or settings.rounding or code.dialect.rounding,
    )


def known_scale(
    code: ObjectCode, settings: Settings, binary: ExistingBinary, bracket: str, workspace: Workspace
) -> ScaleChoice | None:
    """Returns the scale that is stated or recorded. Without one, the scale has to be inferred."""
    if stated := scale_of(code.stated, bracket) or scale_of(settings, bracket):
        return ScaleChoice(stated, "stated")
    record = records_around(binary.path or code.path, workspace).find(code, binary)
    recorded = record.scale(bracket) if record else None
    return ScaleChoice(recorded, "record") if recorded else None


def decide_scales(
    code: ObjectCode, chosen: Settings, settings: Settings, binary: ExistingBinary, workspace: Workspace
) -> ScaleDecision:
    """Decides both scales. `chosen` has the flags alone, and `settings` also what cobkit.toml adds to them."""
    default = stated_scales(code, settings)
    found = evidence.ScaleEvidence(code, binary.cob) if binary.cob and code.relocations else None
    choices = []
    for bracket in (LINEAR, ANGULAR):
        question = _Question(code, binary, found, bracket, workspace)
        choice = known_scale(code, settings, binary, bracket, workspace)
        if choice is None:
            choice = question.infer(default.of(bracket))
        elif choice.origin == "stated" and not (scale_of(code.stated, bracket) or scale_of(chosen, bracket)):
            choice = question.check_configured(choice)
        choices.append(choice)
    return ScaleDecision(choices[0], choices[1], default.rounding)


def replaced_linear_scale(
    code: ObjectCode, decision: ScaleDecision, binary: ExistingBinary, workspace: Workspace
) -> float | None:
    """Returns the linear scale of a binary, if it is known and another one is now stated."""
    if binary.cob is None or binary.path is None or not decision.is_linear_stated:
        return None
    if not evidence.telling_positions(code, LINEAR):
        return None
    record = records_around(binary.path, workspace).find(code, binary)
    told = [record.linear] if record else evidence.ScaleEvidence(code, binary.cob).scales(LINEAR)
    return told[0] if told and decision.linear.value not in told else None


def directive(bracket: str, scale: float) -> str:
    """Returns the line that states a scale in a source."""
    return f".{SCALE_KINDS[bracket]}_scale {format_scale(scale)}"


class _Question:
    """This is the question of one scale of one unit."""

    def __init__(
        self,
        code: ObjectCode,
        binary: ExistingBinary,
        found: evidence.ScaleEvidence | None,
        bracket: str,
        workspace: Workspace,
    ) -> None:
        self._evidence = found
        self._code = code
        self._binary = binary
        self._bracket = bracket
        self._workspace = workspace

    def infer(self, default: float) -> ScaleChoice:
        code, binary, bracket = self._code, self._binary, self._bracket
        told = self._told()
        if len(told) == 1:
            return ScaleChoice(told[0], "binary")
        if not evidence.telling_positions(code, bracket):
            return ScaleChoice(default, "default")
        if not told and len(beside := self._told_beside()) == 1:
            return ScaleChoice(beside[0], "binary")
        from cobkit.compiler.scales.relatives import ScaleClaim, game_scales, origins_of

        if told:
            return self._refuse([ScaleClaim(scale, "by some of its constants") for scale in told])
        # The constants of the binary are all gone from the source, so a guess could change them.
        old_words = self._evidence.scaled_words(bracket) if self._evidence else set()
        is_edited = bool(old_words)
        claims = list(origins_of(code, binary, bracket, self._workspace))
        config = self._workspace.config(os.path.dirname(code.path))
        # Only "unknown" can be in an exception here, and the unit that made the game mixed may be gone.
        is_marked = bool(config and config.has_exception(code.path, "linear_scale")) and not claims and not binary.cob
        if bracket == LINEAR or is_edited:
            claims += game_scales(code.path, bracket, self._workspace)
        if bracket == LINEAR and (is_marked or is_edited):
            # However alike the other units are, this may be the only one at its scale.
            claims += map(ScaleClaim, USUAL_SCALES[bracket], ("in most games", "in some games"))
        if bracket == ANGULAR and is_edited:
            roundest = evidence.roundest_angular_scales(old_words)
            if (claims[0].scale if claims else default) not in roundest:
                claims = claims or [ScaleClaim(default, "by default")]
                claims.append(ScaleClaim(roundest[0], "if the angles in its binary are whole degrees"))
        if len({claim.scale for claim in claims}) > 1:
            return self._refuse(claims)
        choice = ScaleChoice(claims[0].scale, "game") if claims else ScaleChoice(default, "default")
        if bracket == ANGULAR or (binary.data is None and not binary.errors) or (claims and binary.cob):
            return choice
        source = f"as it is {claims[0].reason}" if claims else "by default"
        message = (
            f"{os.path.basename(binary.path or '')} does not tell the linear scale, so [1] is "
            f"{format_scale(choice.value)}, {source}; if that is wrong, add a '.linear_scale' line"
        )
        return choice._replace(problem=self._diagnose(WARNING, message))

    def check_configured(self, choice: ScaleChoice) -> ScaleChoice:
        """Checks that the scale in cobkit.toml is meant for this source, which may be new to its place."""
        code, binary, bracket, workspace = self._code, self._binary, self._bracket, self._workspace
        config = workspace.config(os.path.dirname(code.path))
        if config is None or not evidence.telling_positions(code, bracket):
            return choice
        if config.has_exception(code.path, f"{SCALE_KINDS[bracket]}_scale"):
            return self._check_exception(choice, config.is_named(code.path))
        told = self._told()
        records = records_around(binary.path or code.path, workspace)
        record = records.find(code, binary)
        if bracket == LINEAR and record and record.linear and record.source == records.name_of(code.path):
            if record.linear not in (choice.value, record.usual):
                # A flag, or an exception that is gone, gave it another scale.
                told = [record.linear]
            elif told:
                # It had the usual scale, so it is the source or that setting which has changed.
                return choice
        if any(evidence.are_near(scale, choice.value) for scale in told):
            return choice
        from cobkit.compiler.scales.relatives import ScaleClaim, origins_of, was_usual_scale_changed

        claims = [
            c for c in origins_of(code, binary, bracket, workspace) if not evidence.are_near(c.scale, choice.value)
        ]
        if told and bracket == LINEAR:
            may_be_new = not claims and not (record and record.usual == choice.value)
            if may_be_new and was_usual_scale_changed(code.path, workspace):
                return choice
            return self._conflict(choice, told[0])
        if claims and not told:
            return self._refuse([ScaleClaim(choice.value, f"at the top of {CONFIG_NAME}"), *claims])
        return choice

    def _check_exception(self, choice: ScaleChoice, is_named: bool) -> ScaleChoice:
        """Checks that no other unit has taken the name, or has come into the folder, which has this exception."""
        code, binary, bracket = self._code, self._binary, self._bracket
        records = records_around(binary.path or code.path, self._workspace)
        record = records.find(code, binary)
        if record is None:
            told = self._told() if bracket == LINEAR and not is_named else []
            return self._conflict(choice, told[0]) if told and choice.value not in told else choice
        if record.source != records.name_of(code.path):
            old = record.linear if bracket == LINEAR else None
            return self._conflict(choice, old) if old and old != choice.value else choice
        if record.fingerprint == fingerprint(code) or any(evidence.are_near(s, choice.value) for s in self._told()):
            return choice
        from cobkit.compiler.scales.relatives import ScaleClaim, recorded_twins

        claims = [c for c in recorded_twins(code, records, bracket) if not evidence.are_near(c.scale, choice.value)]
        return self._refuse([ScaleClaim(choice.value, f"in {CONFIG_NAME}"), *claims]) if claims else choice

    def _conflict(self, choice: ScaleChoice, old: float) -> ScaleChoice:
        conflict = (
            f"its linear scale is {format_scale(old)}, and {CONFIG_NAME} says {format_scale(choice.value)}; "
            f"add the line '{directive(LINEAR, old)}' or '{directive(LINEAR, choice.value)}' to the source"
        )
        problem = self._diagnose(WARNING, f"{os.path.basename(self._binary.path or '')} disagrees: {conflict}")
        return choice._replace(problem=problem, conflict=conflict)

    def _told(self) -> list[float]:
        return self._evidence.scales(self._bracket) if self._evidence else []

    def _told_beside(self) -> list[float]:
        """An old source may have its own binary beside it, while the game loads a newer one from elsewhere."""
        folder, name = os.path.split(with_suffix(self._code.path, ".cob"))
        path = self._workspace.file_in(folder, name)
        cob = read_existing(path, self._workspace).cob if path != self._binary.path else None
        return evidence.ScaleEvidence(self._code, cob).scales(self._bracket) if cob else []

    def _refuse(self, claims: list[ScaleClaim]) -> ScaleChoice:
        bracket, kind = self._bracket, SCALE_KINDS[self._bracket]
        reasons: dict[float, str] = {}
        for claim in claims:
            reasons.setdefault(claim.scale, claim.reason)
        readings = ", but ".join(f"{format_scale(scale)} {reason}" for scale, reason in reasons.items())
        lines = " or ".join(f"'{directive(bracket, scale)}'" for scale in reasons)
        message = (
            f"cannot tell the {kind} scale: {UNITS[bracket]} is {readings}; "
            f"add the line {lines}, or give --{kind}-scale{self._unusual_fit()}"
        )
        return ScaleChoice(claims[0].scale, "refused", self._diagnose(ERROR, message))

    def _unusual_fit(self) -> str:
        bracket = self._bracket
        scale = self._evidence.unusual_scale(bracket) if self._evidence else None
        return f" (if nobody changed these numbers, the binary has '{directive(bracket, scale)}')" if scale else ""

    def _diagnose(self, severity: str, message: str) -> Diagnostic:
        position = evidence.telling_positions(self._code, self._bracket)[0]
        constant = self._code.words[position]
        token = constant if isinstance(constant, str) else ""
        return self._code.source_map.diagnose(position, Problem(severity, RULE, message, token))
