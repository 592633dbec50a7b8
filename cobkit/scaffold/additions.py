"""This module writes the call-ins that a script lacks, each so that it can be added to the file by itself."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cobkit.game.catalog import UnitDefinition
from cobkit.game.models import Model
from cobkit.game.piece_report import describe_pieces
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.opcodes import SET_SIGNAL_MASK, SIGNAL
from cobkit.ir.call_graph import CallGraph
from cobkit.ir.lift import lift
from cobkit.loader import LoadedScript
from cobkit.scaffold.draft import ExistingNames
from cobkit.scaffold.house_style import style_of_texts
from cobkit.scaffold.plan import ArmedMount, plan_unit
from cobkit.scaffold.script import write_scripts


class Addition(NamedTuple):
    """This is a call-in with all that it needs, as text for the end of a source."""

    name: str
    text: str


def missing_callins(
    script: LoadedScript, text: str, macros: Iterable[str], unit: UnitDefinition, model: Model
) -> list[Addition]:
    """Returns what `cobkit new` would write for each call-in that a compiled source lacks."""
    assert script.compiled is not None
    graph = CallGraph(lift(script.cob, script.engine))
    present = _roles_of(script)
    # Where the script names its muzzles already, the turret is the one that carries them.
    reports = describe_pieces(model, graph.module)
    muzzles = {
        (role, slot): tuple(report.name for report in reports if name in report.used_by)
        for (role, slot), name in present.items()
        if role == "muzzle" and any(weapon.slot == slot for weapon in unit.weapons)
    }
    plan = plan_unit(unit, model, {key: names for key, names in muzzles.items() if names})
    # Muzzles can take turns only if the query and the shot are written together.
    weapons = [
        ArmedMount(weapon, mount._replace(muzzles=mount.muzzles[:1], leaders=mount.leaders or mount.muzzles))
        if any((role, slot) in present for role in ("muzzle", "fire") for slot in (0, weapon.slot))
        else ArmedMount(weapon, mount)
        for weapon, mount in plan.weapons
    ]
    style = style_of_texts([text], script.engine, script.compiled.scales.linear)
    writer = write_scripts(plan._replace(weapons=tuple(weapons)), style, _existing(script, macros, graph)).writer
    additions = []
    for callin in writer.draft.scripts:
        roles = [("fire" if role == "shot" else role, slot) for role, slot in writer.roles.get(callin.name, ())]
        if roles and callin.name not in script.cob.script_names and present.keys().isdisjoint(roles):
            scripts = writer.draft.needed_by(callin)
            paragraphs = [*writer.draft.declarations(scripts), *[one.text() for one in scripts]]
            additions.append(Addition(callin.name, style.laid_out("\n\n".join(paragraphs) + "\n")))
    return additions


def _roles_of(script: LoadedScript) -> dict[tuple[str, int], str]:
    """Returns a script's call-ins by role and weapon. One that is spelt in the wrong case counts; lint reports it."""
    known = {name.lower(): (name, callin) for name, callin in ENGINE_CALLINS[script.engine.name].items()}
    roles = {}
    for written in script.cob.script_names:
        if written.lower() in known:
            name, callin = known[written.lower()]
            roles["fire" if callin.role == "shot" else callin.role or name, callin.slot_of(name)] = written
    return roles


def _existing(script: LoadedScript, macros: Iterable[str], graph: CallGraph) -> ExistingNames:
    symbols = script.symbols
    assert symbols is not None
    declared = [symbol.name for symbol in (*symbols.pieces, *symbols.statics, *symbols.sounds, *symbols.scripts)]
    signals = 0
    for procedure, index in [*graph.each(SIGNAL), *graph.each(SET_SIGNAL_MASK)]:
        signals |= max(procedure.operand(index) or 0, 0)
    pieces = {name.lower(): symbol.name for name, symbol in zip(script.cob.piece_names, symbols.pieces)}
    return ExistingNames(pieces, frozenset(name.lower() for name in (*declared, *macros)), signals)
