"""These checks compare a script with the models and definitions of the units that run it."""

# native: lint

from __future__ import annotations

import os
from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING, Span, did_you_mean
from cobkit.base.light_typing import TYPE_CHECKING
from cobkit.cob.constants import constant_value
from cobkit.fs.paths import stem_of
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.ir.call_graph import Procedure
from cobkit.lint.context import LintContext, weapon_of
from cobkit.lint.registry import NAME, Declared, Finding, check, definition_check, header_of
from cobkit.lint.rules.callins import callin_meant

if TYPE_CHECKING:
    from cobkit.game.catalog import Game, UnitDefinition, Weapon

_EFFECT_KINDS = {"SFX_GLOBAL": "", "SFX_CEG": "effect", "SFX_FIRE_WEAPON": "weapon", "SFX_DETONATE_WEAPON": "weapon"}
"""The engine tests these bits in this order."""


@definition_check("missing-script")
def missing_script(game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    """Finds a unit whose script file does not exist."""
    if unit.script_path is None and not game.is_partial:
        message = f"the script of '{unit.name}', {unit.script}, does not exist, so it cannot aim, build or animate"
        if elsewhere := game.namesakes(unit.script):
            message += f"; there is one at {elsewhere[0]}"
        elif sources := game.namesakes(os.path.splitext(unit.script)[0] + ".bos"):
            message += f"; 'cobkit build' makes one from {os.path.basename(sources[0])}"
        is_scenery = not unit.weapons and not unit.is_builder and not unit.fields.get("script")
        yield Finding(game.span_of(unit, "script"), message, WARNING if is_scenery else _severity_if_missing(game))


@definition_check("missing-model")
def missing_model(game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    """Finds a unit whose model file does not exist."""
    if unit.model_path is None and unit.model and not game.is_partial:
        message = f"the model of '{unit.name}', {unit.model}, does not exist, so the unit cannot be loaded"
        yield Finding(game.span_of(unit, "objectname"), message, _severity_if_missing(game))
    elif unit.is_deleted and unit.model_path:
        name = os.path.basename(unit.model_path)
        message = (
            f"the engine drops '{unit.name}', as it looks only for a .3do or .s3o in objects3d; write '{name}' in full"
        )
        yield Finding(game.span_of(unit, "objectname"), message)


@definition_check("undefined-weapon")
def undefined_weapons(game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    """Finds weapon slots that name a weapon which is defined nowhere."""
    for slot, name in unit.undefined_weapons:
        hint = did_you_mean(name, unit.own_weapon_names)
        message = f"weapon {slot} of '{unit.name}' is '{name}', which is defined nowhere, so the unit lacks it{hint}"
        yield Finding(game.span_of(unit, f"weapon{slot}", "weapons"), message)


def _severity_if_missing(game: Game) -> str:
    """Where a game is laid over an installed one, that one may have the file."""
    return WARNING if game.layout.archives else ""


@check("missing-piece", "ambiguous-piece")
def unbound_pieces(context: LintContext) -> Iterator[Finding]:
    """Finds the pieces of a script that a model has not exactly once."""
    names = context.script.cob.piece_names
    for game, unit in _units(context):
        model = game.model_of(unit, geometry=False)
        if model is None:
            continue
        counts: dict[str, int] = {}
        for piece in model.pieces:
            lower = piece.name.lower()
            counts[lower] = counts.get(lower, 0) + 1
        for number, name in enumerate(names):
            count, place = counts.get(name.lower(), 0), Declared("piece", number)
            if count == 0:
                is_borrowed = stem_of(unit.script) != unit.name.lower()
                borrower = f" of '{unit.name}', which runs this script," if is_borrowed else ""
                hint = did_you_mean(name, counts.keys() - set(map(str.lower, names)))
                message = f"the model {unit.model}{borrower} has no piece '{NAME}'{hint}"
                yield Finding(place, message, "" if _is_used(context, number) else WARNING, rule="missing-piece")
            elif count > 1:
                message = f"the model {unit.model} has {count} pieces called '{NAME}', and only one of them is bound"
                yield Finding(place, message, rule="ambiguous-piece")


def _is_used(context: LintContext, piece: int) -> bool:
    queries = [procedure for procedure in context.procedures if procedure.callin and procedure.callin.answer]
    answers = [query.operand(index) for query in queries for index in query.where(opcodes.POP_LOCAL)]
    return piece in answers or piece in context.referenced("piece")


@check("weapon-no-aim", "weapon-no-piece")
def weapons_without_scripts(context: LintContext) -> Iterator[Finding]:
    """Finds weapons that wait for an Aim script which the file lacks, or have neither of the queries for a piece."""
    weapons = _fired_weapons(context)
    roles = _roles_by_weapon(context) if weapons else {}
    for game, unit, weapon in weapons:
        own = roles.get(weapon.slot, [])
        has_piece = "aim_from" in own or "muzzle" in own
        # Where any result but 0 will do, the engine does not aim a weapon that has no turret.
        if "aim" not in own and not weapon.is_dropped and (context.semantics.aim_answer == "one" or weapon.has_turret):
            # A weapon that the script knows nothing of may be meant for show, or for Lua.
            is_meant = weapon.is_known and (has_piece or "fire" in own)
            place, lack = _lacking(context, game, unit, weapon, "aim")
            yield Finding(place, f"{lack}, so it never fires", "" if is_meant else WARNING, rule="weapon-no-aim")
        if not has_piece:
            can_fire = weapon.is_dropped or "aim" in own
            place, lack = _lacking(context, game, unit, weapon, "muzzle")
            yield Finding(place, f"{lack}, so it has no muzzle", "" if can_fire else INFO, rule="weapon-no-piece")


@check("aim-without-weapon")
def aims_without_weapon(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts for weapons that a unit does not have."""
    for unit in context.units:
        slots = {weapon.slot for weapon in unit.weapons} | {slot for slot, _ in unit.undefined_weapons}
        for slot, name in context.scripts_by_weapon("aim").items():
            if slot not in slots:
                message = f"'{unit.name}' has no weapon {slot}, so this is never called"
                yield Finding(Declared("script", context.graph.named[name]), message)


def _fired_weapons(context: LintContext) -> list[tuple[Game, UnitDefinition, Weapon]]:
    """Returns the weapons that the engine fires through call-ins of their own."""
    if not context.units or context.semantics.aim_answer == "port":
        return []
    values = {procedure.operand(at) for procedure, at in context.graph.each(opcodes.EMIT_SFX)}
    emitted = {_effect(context, value) for value in values}
    return [
        (game, unit, weapon)
        for game, unit in _units(context)
        for weapon in unit.weapons
        if not weapon.is_shield and not weapon.is_dummy and ("weapon", weapon.slot) not in emitted
    ]


def _roles_by_weapon(context: LintContext) -> dict[int, list[str]]:
    """Returns the roles of a file's call-ins by their weapons, with 1 for those that serve none.

    One that is misspelt counts, since callin-name reports that.
    """
    engine = context.engine.name
    roles: dict[int, list[str]] = {}
    for name in context.graph.named:
        if meant := callin_meant(name, engine):
            roles.setdefault(weapon_of(meant, engine), []).append(ENGINE_CALLINS[engine][meant].role)
    return roles


def _lacking(context: LintContext, game: Game, unit: UnitDefinition, weapon: Weapon, role: str) -> tuple[Span, str]:
    callins = [callin for callin in ENGINE_CALLINS[context.engine.name].values() if callin.role == role]
    name = callins[-1].spellings()[weapon.slot - 1]
    message = f"weapon {weapon.slot} of '{unit.name}' ({weapon.name}) has no {name} in {unit.script}"
    return game.span_of(unit, f"weapon{weapon.slot}", "weapons"), message


@check("builder-no-stance")
def builders_without_stance(context: LintContext) -> Iterator[Finding]:
    """Finds builders whose script never says that they are ready to build."""
    graph = context.graph
    for game, unit in _units(context):
        if unit.is_builder and not _may_set(context, constant_value("INBUILDSTANCE", context.engine)[0]):
            starts = graph.playing("build")
            # Repair pads and carriers are builders only in name.
            is_pad = unit.is_air_base or "QueryLandingPad" in graph.named
            builds = unit.fields.get("buildoptions") or (starts and not is_pad)
            message = f"'{unit.name}' is a builder, but its script never sets INBUILDSTANCE, so work never starts"
            yield Finding(
                header_of(starts[0]) if starts else game.span_of(unit, "builder"), message, "" if builds else INFO
            )


def _may_set(context: LintContext, port: int) -> bool:
    writes = context.graph.each(opcodes.SET_VALUE)
    return any(procedure.operand(at) in (port, None) and procedure.operand(at, 1) != 0 for procedure, at in writes)


@check("no-killed")
def corpses_without_killed(context: LintContext) -> Iterator[Finding]:
    """Finds units that have a corpse, but no script to choose it."""
    if context.graph.playing("killed") or any("killed" in roles for roles in _roles_by_weapon(context).values()):
        return
    for game, unit in _units(context):
        # A wall turns into its corpse when it is built, and never dies as a unit.
        if unit.corpse and not unit.is_feature:
            message = f"'{unit.name}' has a corpse, but {unit.script} has no Killed, so it leaves no wreck"
            yield Finding(game.span_of(unit, "corpse"), message)


@check("missing-effect")
def missing_effects(context: LintContext) -> Iterator[Finding]:
    """Finds the first `emit-sfx` of each effect or weapon that a unit does not have."""
    if not context.units:
        return
    reached = context.graph.live
    emits: dict[int | None, tuple[Procedure, int]] = {}
    for procedure, at in context.graph.each(opcodes.EMIT_SFX):
        value = procedure.operand(at)
        if value not in emits or (procedure in reached and emits[value][0] not in reached):
            emits[value] = procedure, at
    for value, (procedure, at) in emits.items():
        kind, number = _effect(context, value)
        messages = []
        for unit in context.units:
            if kind == "effect" and number > unit.effect_count:
                messages.append(f"this shows effect {number} of '{unit.name}', whose sfxtypes list {unit.effect_count}")
            elif kind == "weapon" and all(weapon.slot != number for weapon in unit.weapons):
                messages.append(f"this uses weapon {number}, which '{unit.name}' does not have")
        if messages:
            # A decoy or a stub borrows a script that was written for a unit which has more.
            is_borrowed = len(messages) < len(context.units)
            yield Finding(procedure.position(at), messages[0], INFO if is_borrowed or procedure not in reached else "")


def _effect(context: LintContext, value: int | None) -> tuple[str, int]:
    """Returns the kind of thing that a value of `emit-sfx` names, and its number from 1."""
    for flag_name, kind in _EFFECT_KINDS.items():
        base = constant_value(flag_name, context.engine)[0]
        if value is not None and value & base:
            return kind, value - base + 1
    return "", 0


def _units(context: LintContext) -> list[tuple[Game, UnitDefinition]]:
    return [(context.game, unit) for unit in context.units] if context.game else []
