"""This module puts the call-ins of a plan together into a source."""

from __future__ import annotations

from typing import NamedTuple

from cobkit.scaffold.aiming import AimWriter
from cobkit.scaffold.callins import CallInWriter
from cobkit.scaffold.draft import ExistingNames, ScriptDraft
from cobkit.scaffold.house_style import HouseStyle
from cobkit.scaffold.plan import UnitPlan
from cobkit.scaffold.unit_scripts import write_activation, write_building, write_create, write_death, write_motion
from cobkit.scaffold.weapon_scripts import write_weapons

HEADERS = '#include "exptype.h"\n#include "sfxtype.h"'


class WrittenScripts(NamedTuple):
    """These are all the scripts of a plan, with what their writers know about them."""

    plan: UnitPlan
    writer: CallInWriter
    aims: AimWriter

    def source(self, preamble: list[str]) -> str:
        """Returns the whole file. The paragraphs of the preamble come after its first comment."""
        draft, style = self.writer.draft, self.writer.style
        # A name from the game is written in ASCII and in quotes, so that it cannot end the comment or its line.
        title = f"// The script of {self.plan.unit.name[:60]!a}, for {style.engine.title}."
        paragraphs = [title, *preamble, *draft.declarations(draft.scripts), *[one.text() for one in draft.scripts]]
        return style.laid_out("\n\n".join(paragraphs) + "\n").replace("\n", style.line_end)


def write_scripts(plan: UnitPlan, style: HouseStyle, around: ExistingNames) -> WrittenScripts:
    """Writes every script that the plan calls for."""
    writer = CallInWriter(ScriptDraft(plan.unit.span.path, plan.anatomy.parts, around), style)
    aims = AimWriter(plan, writer)
    write_create(plan, writer)
    write_activation(plan, writer)
    write_motion(plan, writer)
    write_weapons(plan, writer, aims)
    write_building(plan, writer, aims)
    write_death(plan, writer)
    return WrittenScripts(plan, writer, aims)
