"""A script against the models and definitions of the units that run it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from cobkit.base.diagnostics import INFO, WARNING, Diagnostic, did_you_mean
from cobkit.game.catalog import Game, UnitDefinition
from cobkit.generated import opcodes
from cobkit.generated.callins import ENGINE_CALLINS
from cobkit.generated.constants import CONSTANTS, FLAGS
from cobkit.generated.layouts import LAYOUTS
from cobkit.lint.finding import NAME, Finding
from cobkit.lint.graph import Graph
from cobkit.lint.routines import Routine
from cobkit.lint.rules.callins import can_be_ready, results

Slots = dict[int, str]
"""The script that serves each weapon, by its slot."""


def check_definitions(game: Game, units: list[UnitDefinition]) -> Iterator[Diagnostic]:
    """The files that they name."""
    # Where games are laid over an installed one, that may have the file.
    severity = WARNING if LAYOUTS[game.engine.name].archives else ""
    for unit in units if not game.is_partial else ():
        if unit.script_path is None:
            message = f"the script of '{unit.name}', {unit.script}, does not exist, so it cannot aim, build or animate"
            is_scenery = not unit.weapons and not unit.is_builder and not unit.fields.get("script")
            yield Diagnostic(
                WARNING if is_scenery else severity, "missing-script", message, game.span_of(unit, "script")
            )
        if unit.model_path is None and unit.model:
            message = f"the model of '{unit.name}', {unit.model}, does not exist, so the unit cannot be loaded"
            yield Diagnostic(severity, "missing-model", message, game.span_of(unit, "objectname"))


def check(graph: Graph, game: Game, unit: UnitDefinition) -> Iterator[Finding | Diagnostic]:
    yield from _pieces(graph, game, unit)
    if graph.semantics.aim_answer != "port":
        yield from _weapons(graph, game, unit)
    yield from _wrecks(graph, game, unit)
    stance = CONSTANTS["INBUILDSTANCE"][0]
    ports = [routine.operand(i) for routine, i in graph.each(opcodes.SET_VALUE) if routine.operand(i, 1) != 0]
    if unit.is_builder and stance not in ports and None not in ports:
        message = f"'{unit.name}' is a builder, but its script never sets INBUILDSTANCE, so work never starts"
        # Repair pads and carriers are builders only in name.
        severity = (
            "" if unit.fields.get("buildoptions") or (graph.playing("build") and not _is_pad(graph, unit)) else INFO
        )
        yield _at(graph.playing("build"), game, unit, "builder-no-stance", message, severity, "builder")


def _is_pad(graph: Graph, unit: UnitDefinition) -> bool:
    return bool(unit.fields.get("isairbase")) or "QueryLandingPad" in graph.named


def _at(
    routines: list[Routine], game: Game, unit: UnitDefinition, rule: str, message: str, severity: str, *keys: str
) -> Finding | Diagnostic:
    if routines:
        return Finding(rule, routines[0].declaration, message, severity)
    return Diagnostic(severity, rule, message, game.span_of(unit, *keys))


def _pieces(graph: Graph, game: Game, unit: UnitDefinition) -> Iterator[Finding]:
    model = game.model_of(unit, geometry=False)
    if model is None:
        return
    counts = Counter(piece.name.lower() for piece in model.pieces)
    for number, name in enumerate(graph.cob.piece_names):
        count, place = counts[name.lower()], ("piece", number, 0)
        if count == 0:
            used = any(("piece", number) in body.references for body in graph.bodies) or any(
                routine.operand(i) == number
                for routine in graph.routines
                if routine.callin and routine.callin.answer
                for i in routine.where(opcodes.POP_LOCAL)
            )
            hint = did_you_mean(name, counts.keys() - set(map(str.lower, graph.cob.piece_names)))
            yield Finding(
                "missing-piece", place, f"the model {unit.model} has no piece '{NAME}'{hint}", "" if used else WARNING
            )
        elif count > 1:
            message = f"the model {unit.model} has {count} pieces called '{NAME}', and only the first is bound"
            yield Finding("ambiguous-piece", place, message)


def _serving(graph: Graph, role: str) -> Slots:
    return {c.spellings().index(name) + 1: name for name, c in graph.callins.items() if c.role == role}


def _weapons(graph: Graph, game: Game, unit: UnitDefinition) -> Iterator[Finding | Diagnostic]:
    aims, muzzles = _serving(graph, "aim"), _serving(graph, "aim_from") | _serving(graph, "muzzle")
    # Where any result but 0 will do, weapons without a turret are not aimed, and the first piece is the default.
    is_strict = graph.semantics.aim_answer == "one"
    for weapon in unit.weapons:
        keys = (f"weapon{weapon.slot}", "weapons")
        title = f"weapon {weapon.slot} of '{unit.name}' ({weapon.name})"
        if weapon.is_shield or weapon.is_dummy or _is_emitted(graph, weapon.slot):
            continue
        needs_aim = is_strict or str(weapon.fields.get("turret", "0")).strip() not in ("0", "")
        if weapon.slot not in aims and not weapon.is_dropped and needs_aim:
            # A weapon that the script knows nothing of may be meant for show, or for Lua.
            is_meant = weapon.is_known and weapon.slot in muzzles | _serving(graph, "fire")
            message = f"{title} has no {_name(graph, 'aim', weapon.slot)} in {unit.script}, so it never fires"
            yield _at([], game, unit, "weapon-no-aim", message, "" if is_meant else WARNING, *keys)
        if weapon.slot not in muzzles and is_strict:
            can_fire = weapon.slot in aims or weapon.is_dropped
            message = f"{title} has no {_name(graph, 'muzzle', weapon.slot)} in {unit.script}, so it has no muzzle"
            yield _at([], game, unit, "weapon-no-piece", message, "" if can_fire else INFO, *keys)
    for slot in sorted(aims.keys() - {weapon.slot for weapon in unit.weapons}):
        message = f"'{unit.name}' has no weapon {slot}, so this is never called"
        yield Finding("aim-without-weapon", ("script", graph.named[aims[slot]], 0), message)


def _is_emitted(graph: Graph, slot: int) -> bool:
    """The script fires or detonates the weapon itself."""
    effects = {flag.value + slot - 1 for flag in FLAGS if flag.name in ("SFX_FIRE_WEAPON", "SFX_DETONATE_WEAPON")}
    return any(routine.operand(index) in effects for routine, index in graph.each(opcodes.EMIT_SFX))


def _name(graph: Graph, role: str, slot: int) -> str:
    callins = [callin for callin in ENGINE_CALLINS[graph.engine.name].values() if callin.role == role]
    return "".join(callins[-1].spellings()[slot - 1 : slot]) or f"{role} script"


def is_excused(graph: Graph, units: list[UnitDefinition], finding: Finding) -> bool:
    """An Aim script that never says 1 does no harm for a shield, a dummy, or a weapon that no unit has."""
    if finding.rule != "aim-never-ready" or graph.semantics.aim_answer == "port" or isinstance(finding.place, int):
        return False
    aim = graph.entered[finding.place[1]]
    slot = next((slot for slot, name in _serving(graph, "aim").items() if name == aim.name), 0)
    weapons = [weapon for unit in units for weapon in unit.weapons if weapon.slot == slot]
    return all(w.is_dummy or w.is_dropped or (w.is_shield and can_be_ready(graph, aim, True)) for w in weapons)


def _wrecks(graph: Graph, game: Game, unit: UnitDefinition) -> Iterator[Finding | Diagnostic]:
    callins = [callin for callin in ENGINE_CALLINS[graph.engine.name].values() if callin.role == "killed"]
    if unit.corpse and not callins[0].answer and not graph.callins.keys() & set(callins[0].names):
        message = f"'{unit.name}' has a corpse, but {unit.script} has no Killed, so it leaves no wreck"
        yield _at([], game, unit, "no-killed", message, "", "corpse")


def check_killed(graph: Graph, units: list[UnitDefinition] | None) -> Iterator[Finding]:
    """`units` is None outside a game."""
    for killed in graph.playing("killed"):
        levels = {killed.operand(index) for index in killed.stores.get(("local", 1), ())}
        if (
            killed.callin
            and not killed.callin.answer
            and levels - {0, 1}
            and results(killed)
            and results(killed) <= {0, 1}
        ):
            message = (
                f"{graph.engine.title} takes the wreck from the result, not from the second parameter, "
                "so this always leaves a full wreck; return the corpse type"
            )
            has_wreck = any(unit.corpse for unit in units or ())
            yield Finding(
                "killed-no-wreck-level",
                killed.declaration,
                message,
                "" if has_wreck else WARNING if units is None else INFO,
            )
