"""This module adds call-ins to a draft, under the names and with the parameters that the engine has for each role."""

from __future__ import annotations

from collections.abc import Iterable

from cobkit.base.spec_types.callins import CallIn
from cobkit.generated.callins import CALLINS
from cobkit.generated.semantics import SEMANTICS
from cobkit.scaffold.anatomy import BodyPart
from cobkit.scaffold.draft import ScriptDraft, ScriptText, when
from cobkit.scaffold.house_style import HouseStyle

_SLOT = "slot"
"""A call-in with this parameter serves all weapons."""


class CallInWriter:
    """The writer knows an engine's call-ins, and the order in which it makes them."""

    def __init__(self, draft: ScriptDraft, style: HouseStyle) -> None:
        self.draft = draft
        self.style = style
        self.semantics = SEMANTICS[style.engine.name]
        self.roles: dict[str, list[tuple[str, int]]] = {}
        """By the name of each call-in that was added, these are the roles and weapons that it serves."""

    def find(self, role: str, slot: int = 0) -> CallIn | None:
        """Returns the engine's call-in for a role, which may be a call-in's own name, and for a weapon."""
        found = [
            callin
            for callin in CALLINS
            if role in (callin.role, callin.names[0]) and callin.engines.get(self.style.engine.name, "never") != "never"
            if is_shared(callin) or slot <= len(callin.spellings())
        ]
        return max(found, key=lambda callin: bool(callin.weapons) == self.style.numbers_weapons, default=None)

    def add(self, role: str, lines: Iterable[str], comment: str = "", slot: int = 0) -> None:
        """Adds a call-in, if the engine has it. Where one serves all weapons, each gets a branch in it."""
        callin = self.find(role, slot)
        if callin is None:
            return
        name, scripts = name_of(callin, slot), self.draft.scripts
        if is_shared(callin):
            notes = [f"// {line}" for line in comment.splitlines()]
            lines, comment = [*notes, *when(f"{self.draft.name(_SLOT)} == {slot - 1}", lines)], ""
        if name in self.roles:
            at = [script.name for script in scripts].index(name)
            scripts[at] = scripts[at]._replace(lines=(*scripts[at].lines, *lines))
        else:
            parameters = tuple(self.draft.name(parameter) for parameter, _ in callin.parameters)
            scripts.append(ScriptText(name, parameters, tuple(lines), comment))
        self.roles.setdefault(name, []).append((role, slot))

    def answer(self, part: BodyPart) -> str:
        """Returns the line with which a query names a piece."""
        return f"{self.draft.name('piecenum')} = {self.draft.piece(part)};"

    def distance(self, length: float) -> str:
        """Returns a length in world units as the script writes it."""
        return f"[{round(length * 65536 / self.style.linear_scale, 2):g}]"


def is_shared(callin: CallIn) -> bool:
    """Tells whether a call-in serves all weapons."""
    return any(parameter == _SLOT for parameter, _ in callin.parameters)


def name_of(callin: CallIn, slot: int) -> str:
    """Returns the name under which a call-in serves a weapon."""
    return callin.names[0] if is_shared(callin) else callin.spellings()[max(slot - 1, 0)]
