"""This module writes the call-ins of a unit's birth, work, motion and death."""

from __future__ import annotations

from math import degrees

from cobkit.cob.instructions import AXES
from cobkit.game.defs.fields import flag, number
from cobkit.game.defs.units import UnitDefinition
from cobkit.scaffold import vocabulary as words
from cobkit.scaffold.aiming import ARM, AimWriter
from cobkit.scaffold.anatomy import BodyPart
from cobkit.scaffold.callins import CallInWriter
from cobkit.scaffold.draft import ScriptText, when
from cobkit.scaffold.joints import UNIT_AXES, turn_axis
from cobkit.scaffold.plan import UnitPlan, spin_axis
from cobkit.scaffold.weapon_scripts import answers, count_on

SEVERITIES = (25, 50, 99)
"""A unit leaves its next wreck when the overkill passes each of these, in percent of its full health."""

_DISH_SPEED, _ROTOR_SPEED, _FASTEST_WHEEL = 90, 720, 1080


def write_create(plan: UnitPlan, writer: CallInWriter) -> None:
    """Adds Create, and the script that makes a damaged unit smoke."""
    draft = writer.draft
    smoke = draft.name("SmokeWhenHurt")
    wait = ["while (get BUILD_PERCENT_LEFT)", "{", "sleep 500;", "}"]
    puff = when("(get HEALTH) < 66", [f"emit-sfx SFXTYPE_BLACKSMOKE from {draft.piece(plan.body)};"])
    loop = ["while (TRUE)", "{", *puff, "sleep 200 + (get HEALTH) * 20;", "}"]
    draft.scripts.append(ScriptText(smoke, (), (*wait, *loop), "The weaker the finished unit, the denser its smoke."))
    lines = [f"hide {draft.piece(flash)};" for flash in plan.flashes]
    if spin_role(plan.unit) == "create":
        lines += _spins(plan, writer, plan.rotors)
    writer.add("create", [*lines, f"start-script {smoke}();"])
    writer.add("SweetSpot", [writer.answer(plan.body)], "Enemies aim at this piece.")


def spin_role(unit: UnitDefinition) -> str:
    """Returns the role of the call-in that starts a unit's rotors. An aircraft is switched on when it takes off."""
    is_switched = unit.can_fly or unit.is_factory or flag(unit.fields, "onoffable")
    return "activate" if is_switched or flag(unit.fields, "activatewhenbuilt") else "create"


def write_activation(plan: UnitPlan, writer: CallInWriter) -> None:
    """Adds the call-ins that switch a unit on and off. That is also how a factory opens and closes."""
    rotors = plan.rotors if spin_role(plan.unit) == "activate" else ()
    on, off = _spins(plan, writer, rotors), _stops(plan, writer, rotors)
    comment = ""
    if plan.unit.is_factory:
        signal = writer.draft.signal("SIG_YARD")
        first = [f"signal {signal};", f"set-signal-mask {signal};"]
        on = [*first, *on, *_yard(True), "set INBUILDSTANCE to TRUE;"]
        off = [*first, *off, "set INBUILDSTANCE to FALSE;", *_yard(False)]
        comment = "The yard opens or closes only once no unit is in the way. Move any doors here."
    if on:
        writer.add("activate", on, comment)
        writer.add("deactivate", off)


def write_motion(plan: UnitPlan, writer: CallInWriter) -> None:
    """Adds the call-ins that roll the wheels."""
    if not plan.wheels:
        return
    start, stop = _spins(plan, writer, plan.wheels), _stops(plan, writer, plan.wheels)
    if writer.find("move"):
        writer.add("move", start)
        writer.add("stop", stop)
    else:
        writer.add("speed_tier", [*when(writer.draft.name("tier"), start), "else", "{", *stop, "}"])


def write_building(plan: UnitPlan, writer: CallInWriter, aims: AimWriter) -> None:
    """Adds the call-ins of a builder or a factory."""
    if plan.arm is None:
        return
    if plan.pad:
        writer.add("build_spot", [writer.answer(plan.pad)], "New units stand on this piece.")
    else:
        first, turn = (aims.take_over(ARM), aims.turn(ARM)) if aims.joints[ARM] else ([], [])
        home = aims.go_home(ARM) if turn else []
        writer.add("build", [*first, *turn, "set INBUILDSTANCE to TRUE;"], "Work begins once INBUILDSTANCE is set.")
        writer.add("build_end", [*first, "set INBUILDSTANCE to FALSE;", *home])
    nozzles = plan.arm.muzzles
    counter = writer.draft.static("next_nozzle") if len(nozzles) > 1 else ""
    writer.add("build_piece", [*answers(nozzles, counter, writer), *count_on(counter, len(nozzles))])


def wreck_levels(unit: UnitDefinition) -> list[tuple[int | None, int]]:
    """Returns the most severity for each level of wreck. The last has no limit, and leaves nothing."""
    count = max(len(unit.wrecks), bool(unit.corpse))
    limits = SEVERITIES[:count] if count > 1 else SEVERITIES[1:2] * count
    return [*[(limit, level) for level, limit in enumerate(limits, 1)], (None, count + 1)]


def write_death(plan: UnitPlan, writer: CallInWriter) -> None:
    """Adds Killed, which throws debris and chooses the wreck."""
    draft, killed = writer.draft, writer.find("killed")
    assert killed is not None
    body, debris = draft.piece(plan.body), [draft.piece(part) for part in plan.debris]
    burning = draft.macro("DEBRIS", "(FALL | SMOKE | FIRE | EXPLODE_ON_HIT)")
    levels = wreck_levels(plan.unit)
    lines = [f"explode {body} type BITMAPONLY;"] if len(levels) > 1 else []
    for limit, level in levels:
        # The more violent the death, the more pieces fly.
        thrown, debris = (debris, []) if limit is None else (debris[: level - 1], debris[level - 1 :])
        lines += [f"explode {name} type {burning};" for name in thrown]
        leave = [f"{draft.name(killed.answer)} = {level};", "return 0;"] if killed.answer else [f"return {level};"]
        if limit is None:
            lines += [f"explode {body} type SHATTER;", *leave]
        else:
            lines += when(f"{draft.name('severity')} <= {limit}", leave)
    names = plan.unit.wrecks[: len(levels) - 1] or (plan.unit.corpse,)
    wrecks = [f"{level} leaves {name[:40]!a}" for level, name in enumerate(names, 1)]
    outcomes = ", ".join([*wrecks, f"{levels[-1][1]} leaves nothing"]) if plan.unit.corpse else "it has no corpse"
    writer.add("killed", lines, f"The severity is the overkill, in percent. The wreck goes by number:\n{outcomes}.")
    writer.add("dying", ["set FINISHED_DYING to TRUE;"], "The unit is removed once this is set.")


def spin_of(part: BodyPart, plan: UnitPlan) -> tuple[int, int]:
    """Returns a wheel's or rotor's own axis, and its speed in degrees a second."""
    if part not in plan.wheels:
        axis, sign = turn_axis(part, UNIT_AXES[spin_axis(part)])
        return axis, sign * (_DISH_SPEED if part.is_a(words.DISH) else _ROTOR_SPEED)
    axis, sign = turn_axis(part, UNIT_AXES[0])
    pace = number(plan.unit.fields, "speed") or number(plan.unit.fields, "maxvelocity") * 30
    rolling = degrees(pace / max(part.size[1] / 2, 1))
    return axis, sign * int(round(max(_DISH_SPEED, min(rolling, _FASTEST_WHEEL)), -1))


def _spins(plan: UnitPlan, writer: CallInWriter, parts: tuple[BodyPart, ...]) -> list[str]:
    spins = [(writer.draft.piece(part), *spin_of(part, plan)) for part in parts]
    return [f"spin {name} around {AXES[axis]} speed <{speed}>;" for name, axis, speed in spins]


def _stops(plan: UnitPlan, writer: CallInWriter, parts: tuple[BodyPart, ...]) -> list[str]:
    return [f"stop-spin {writer.draft.piece(part)} around {AXES[spin_of(part, plan)[0]]};" for part in parts]


def _yard(is_open: bool) -> list[str]:
    order = f"set YARD_OPEN to {'TRUE' if is_open else 'FALSE'};"
    waiting = ["set BUGGER_OFF to TRUE;", "sleep 1500;", order]
    return [order, f"while ({'!' if is_open else ''}get YARD_OPEN)", "{", *waiting, "}", "set BUGGER_OFF to FALSE;"]
