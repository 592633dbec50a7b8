"""This module writes the call-ins of a unit's weapons."""

from __future__ import annotations

from cobkit.cob.instructions import AXES
from cobkit.game.defs.weapons import Weapon
from cobkit.scaffold.aiming import THREADS_OF_A_WEAPON, AimWriter
from cobkit.scaffold.anatomy import BodyPart
from cobkit.scaffold.callins import CallInWriter
from cobkit.scaffold.draft import when
from cobkit.scaffold.joints import recoil_of
from cobkit.scaffold.mounts import Mount, Parts
from cobkit.scaffold.plan import UnitPlan

_FLASH_MILLISECONDS = 100
_NOTHING_YET = "// Effects for each time that the weapon fires go here."
_SPARE_THREADS = 2
"""These are for the smoke and for a query."""


def write_weapons(plan: UnitPlan, writer: CallInWriter, aims: AimWriter) -> None:
    """Adds the call-ins that aim and fire each weapon."""
    threads = writer.style.engine.threads
    # Each flash needs a thread while it shows.
    has_room = not threads or THREADS_OF_A_WEAPON * len(plan.weapons) + _SPARE_THREADS <= threads
    flashes = plan.flashes if has_room else ()
    for weapon, mount in plan.weapons:
        _write_aim(weapon, writer, aims)
        writer.add("aim_from", [writer.answer(pivot_of(mount))], slot=weapon.slot)
        counter = writer.draft.static(f"muzzle_{weapon.slot}") if len(mount.muzzles) > 1 else ""
        writer.add("muzzle", answers(mount.muzzles, counter, writer), slot=weapon.slot)
        if not weapon.is_shield:
            _write_fire(weapon, mount, counter, flashes, writer)


def pivot_of(mount: Mount) -> BodyPart:
    """Returns the piece that a weapon aims from. The engine looks for targets from there, so it must not lie low."""
    turrets = mount.turrets if len(mount.turrets) == 1 else ()
    high = [part for part in (*turrets, *mount.guns) if part.position[1] > mount.muzzles[0].position[1] / 2]
    return high[0] if high else mount.muzzles[0]


def answers(parts: Parts, counter: str, writer: CallInWriter) -> list[str]:
    """Returns the lines with which a query names one of some pieces, by the value of a counter."""
    lines = [writer.answer(parts[0])]
    for number, part in enumerate(parts[1:], 1):
        lines += when(f"{counter} == {number}", [writer.answer(part)])
    return lines


def count_on(counter: str, count: int) -> list[str]:
    """Returns the lines that move a counter on to the next of some pieces."""
    if count == 2:
        return [f"{counter} = !{counter};"]
    return [f"{counter} = {counter} + 1;", *when(f"{counter} == {count}", [f"{counter} = 0;"])] if counter else []


def _write_aim(weapon: Weapon, writer: CallInWriter, aims: AimWriter) -> None:
    slot, lines = weapon.slot, []
    comment = f"Weapon {slot} has no turret, so it is always ready."
    if aims.joints[slot]:
        lines = [*aims.take_over(slot), *aims.turn(slot), *aims.go_home(slot)]
        comment = f"Weapon {slot} may fire once it points at its target."
    if writer.semantics.aim_answer == "port":
        writer.add("aim_by_port", [*lines, f"set WEAPON_READY to {slot - 1};"], comment, slot)
    else:
        writer.add("aim", [*lines, "return 1;"], comment, slot)


def _write_fire(weapon: Weapon, mount: Mount, counter: str, flashes: Parts, writer: CallInWriter) -> None:
    draft, semantics = writer.draft, writer.semantics
    changes_in_burst = counter and weapon.burst * weapon.projectiles > 1 and writer.find("shot", weapon.slot)
    lit = [muzzle for muzzle in mount.muzzles if muzzle in flashes]
    # A barrel that carries all the muzzles, or none of them, recoils at every shot.
    common = [barrel for barrel in mount.barrels if len(set(map(barrel.carries, mount.muzzles))) == 1]
    lines = []
    for number, muzzle in enumerate(mount.muzzles):
        effects = [f"show {draft.piece(muzzle)};"] if muzzle in lit else []
        own = [barrel for barrel in mount.barrels if barrel.carries(muzzle) and barrel not in common]
        effects += _recoil(own, mount, weapon, writer)
        lines += when(f"{counter} == {number}", effects) if counter and effects else effects
    lines += _recoil(common, mount, weapon, writer)
    # Some engines ask for the muzzle after this call-in, and others before it.
    change = count_on(counter, len(mount.muzzles))
    if semantics.aim_answer == "port":
        lines = [*change, *lines, f"set WEAPON_LAUNCH_NOW to {weapon.slot - 1};"]
    else:
        lines = [*change, *lines] if semantics.query_ticks else [*lines, *change]
    if lit and (changes_in_burst or not semantics.show_in_fire_flashes):
        pause = weapon.burst_seconds if weapon.burst > 1 else weapon.reload_seconds
        lines.append(f"sleep {int(max(1, min(pause * 500, _FLASH_MILLISECONDS)))};")
        lines += [f"hide {draft.piece(muzzle)};" for muzzle in lit]
    comment = "The muzzles take turns." if counter else ""
    if changes_in_burst:
        writer.add("shot", lines, f"This runs for each shot of a burst. {comment}", weapon.slot)
    is_empty = changes_in_burst or not lines
    writer.add("fire", [_NOTHING_YET, "return 0;"] if is_empty else lines, "" if is_empty else comment, weapon.slot)


def _recoil(barrels: list[BodyPart], mount: Mount, weapon: Weapon, writer: CallInWriter) -> list[str]:
    lines = []
    for barrel in barrels:
        axis, length = recoil_of(barrel, mount)
        seconds = min(max(weapon.reload_seconds * 0.7, 0.2), 1.5)
        move = f"move {writer.draft.piece(barrel)} to {AXES[axis]}"
        lines.append(f"{move} {writer.distance(length)} now;")
        lines.append(f"{move} [0] speed {writer.distance(abs(length) / seconds)};")
    return lines
