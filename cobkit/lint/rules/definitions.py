"""These checks compare a script with the models and definitions of the units that run it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING, did_you_mean
from cobkit.cob.constants import constant_value
from cobkit.game.catalog import Game, UnitDefinition, Weapon
from cobkit.game.defs.fields import flag
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.layouts import LAYOUTS
from cobkit.lint.context import LintContext
from cobkit.lint.registry import NAME, Declared, Finding, check, definition_check, header_of


@definition_check("missing-script")
def missing_script(game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    """Finds a unit whose script file does not exist."""
    if unit.script_path is None and not game.is_partial:
        message = f"the script of '{unit.name}', {unit.script}, does not exist, so it cannot aim, build or animate"
        is_scenery = not unit.weapons and not unit.is_builder and not unit.fields.get("script")
        yield Finding(game.span_of(unit, "script"), message, WARNING if is_scenery else _severity_if_missing(game))


@definition_check("missing-model")
def missing_model(game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    """Finds a unit whose model file does not exist."""
    if unit.model_path is None and unit.model and not game.is_partial:
        message = f"the model of '{unit.name}', {unit.model}, does not exist, so the unit cannot be loaded"
        yield Finding(game.span_of(unit, "objectname"), message, _severity_if_missing(game))


def _severity_if_missing(game: Game) -> str:
    """Where a game is laid over an installed one, that one may have the file."""
    return WARNING if LAYOUTS[game.engine.name].archives else ""


@check("missing-piece", "ambiguous-piece")
def unbound_pieces(context: LintContext) -> Iterator[Finding]:
    """Finds the pieces of a script that a model has not exactly once."""
    names = context.script.cob.piece_names
    for game, unit in _units(context):
        model = game.model_of(unit, geometry=False)
        if model is None:
            continue
        counts = Counter(piece.name.lower() for piece in model.pieces)
        for number, name in enumerate(names):
            count, place = counts[name.lower()], Declared("piece", number)
            if count == 0:
                hint = did_you_mean(name, counts.keys() - set(map(str.lower, names)))
                message = f"the model {unit.model} has no piece '{NAME}'{hint}"
                yield Finding(place, message, "" if _is_used(context, number) else WARNING, rule="missing-piece")
            elif count > 1:
                message = f"the model {unit.model} has {count} pieces called '{NAME}', and only the first is bound"
                yield Finding(place, message, rule="ambiguous-piece")


def _is_used(context: LintContext, piece: int) -> bool:
    queries = [procedure for procedure in context.procedures if procedure.callin and procedure.callin.answer]
    answers = [query.operand(index) for query in queries for index in query.where(opcodes.POP_LOCAL)]
    return piece in answers or ("piece", piece) in context.references


@check("weapon-no-aim")
def weapons_without_aim(context: LintContext) -> Iterator[Finding]:
    """Finds weapons that wait for an Aim script which the file lacks."""
    aims = context.scripts_by_weapon("aim")
    for game, unit, weapon in _fired_weapons(context):
        # Where any result but 0 will do, the engine does not aim a weapon that has no turret.
        needs_aim = context.semantics.aim_answer == "one" or flag(weapon.fields, "turret")
        if needs_aim and weapon.slot not in aims and not weapon.is_dropped:
            # A weapon that the script knows nothing of may be meant for show, or for Lua.
            is_meant = weapon.is_known and _has_any(context, weapon, "aim_from", "muzzle", "fire")
            yield _lacking(context, game, unit, weapon, "aim", "never fires", "" if is_meant else WARNING)


@check("weapon-no-piece")
def weapons_without_muzzle(context: LintContext) -> Iterator[Finding]:
    """Finds weapons that have neither of the two queries for a piece."""
    for game, unit, weapon in _fired_weapons(context):
        if not _has_any(context, weapon, "aim_from", "muzzle"):
            can_fire = weapon.is_dropped or _has_any(context, weapon, "aim")
            yield _lacking(context, game, unit, weapon, "muzzle", "has no muzzle", "" if can_fire else INFO)


@check("aim-without-weapon")
def aims_without_weapon(context: LintContext) -> Iterator[Finding]:
    """Finds Aim scripts for weapons that a unit does not have."""
    for unit in context.units:
        slots = {weapon.slot for weapon in unit.weapons}
        for slot, name in context.scripts_by_weapon("aim").items():
            if slot not in slots:
                message = f"'{unit.name}' has no weapon {slot}, so this is never called"
                yield Finding(Declared("script", context.graph.named[name]), message)


def _fired_weapons(context: LintContext) -> list[tuple[Game, UnitDefinition, Weapon]]:
    """Returns the weapons that the engine fires through call-ins of their own."""
    if not context.units or context.semantics.aim_answer == "port":
        return []
    emitted = {procedure.operand(index) for procedure, index in context.graph.each(opcodes.EMIT_SFX)}
    bases = [constant_value(name, context.engine)[0] for name in ("SFX_FIRE_WEAPON", "SFX_DETONATE_WEAPON")]
    return [
        (game, unit, weapon)
        for game, unit in _units(context)
        for weapon in unit.weapons
        if not weapon.is_shield and not weapon.is_dummy and emitted.isdisjoint(b + weapon.slot - 1 for b in bases)
    ]


def _has_any(context: LintContext, weapon: Weapon, *roles: str) -> bool:
    return any(weapon.slot in context.scripts_by_weapon(role) for role in roles)


def _lacking(
    context: LintContext, game: Game, unit: UnitDefinition, weapon: Weapon, role: str, outcome: str, severity: str
) -> Finding:
    callins = [callin for callin in ENGINE_CALLINS[context.engine.name].values() if callin.role == role]
    name = callins[-1].spellings()[weapon.slot - 1]
    message = f"weapon {weapon.slot} of '{unit.name}' ({weapon.name}) has no {name} in {unit.script}, so it {outcome}"
    return Finding(game.span_of(unit, f"weapon{weapon.slot}", "weapons"), message, severity)


@check("builder-no-stance")
def builders_without_stance(context: LintContext) -> Iterator[Finding]:
    """Finds builders whose script never says that they are ready to build."""
    graph = context.graph
    for game, unit in _units(context):
        if unit.is_builder and not _may_set(context, constant_value("INBUILDSTANCE", context.engine)[0]):
            starts = graph.playing("build")
            # Repair pads and carriers are builders only in name.
            is_pad = flag(unit.fields, "isairbase") or "QueryLandingPad" in graph.named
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
    if not any(callin.role == "killed" for callin in context.graph.callins.values()):
        for game, unit in _units(context):
            if unit.corpse:
                message = f"'{unit.name}' has a corpse, but {unit.script} has no Killed, so it leaves no wreck"
                yield Finding(game.span_of(unit, "corpse"), message)


def _units(context: LintContext) -> list[tuple[Game, UnitDefinition]]:
    return [(context.game, unit) for unit in context.units] if context.game else []
