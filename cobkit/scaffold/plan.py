"""This module decides which piece does what, from the model, the definition and the user's corrections."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cobkit.base.diagnostics import ERROR, CobkitError, Diagnostic
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.defs.weapons import Weapon
from cobkit.game.models import Model
from cobkit.scaffold import vocabulary as words
from cobkit.scaffold.anatomy import Anatomy, BodyPart, innermost, outermost
from cobkit.scaffold.armament import assign_mounts, fitted
from cobkit.scaffold.mounts import Mount, Parts, find_mounts, mount_for

WEAPON_ROLES = {
    "turret": "turns to the target",
    "gun": "lifts to the target",
    "barrel": "recoils",
    "muzzle": "the shots leave from, in turn",
}
UNIT_ROLES = {
    "body": "smokes, and is the last to break",
    "arm": "a builder turns to its work",
    "nozzle": "a builder or a factory sprays from",
    "pad": "a factory builds on",
    "wheels": "roll while the unit moves",
    "rotors": "spin while the unit flies, moves or is on",
}
"""With the roles of a weapon, these are the jobs that a piece can have. Each text ends "the pieces that ..."."""

Corrections = Mapping[tuple[str, int], tuple[str, ...]]
"""These are names of pieces, by role and weapon slot. The slot is 0 for the unit's own roles and its first weapon."""

_MOST_MUZZLES = 8
_MOST_DEBRIS = 4


class ArmedMount(NamedTuple):
    """This is a weapon with its pieces."""

    weapon: Weapon
    mount: Mount


class UnitPlan(NamedTuple):
    """The plan says which pieces a new script uses, and for what."""

    unit: UnitDefinition
    anatomy: Anatomy
    body: BodyPart
    weapons: tuple[ArmedMount, ...]
    arm: Mount | None
    """Its muzzles are the nozzles of a builder or a factory."""
    pad: BodyPart | None
    wheels: Parts
    rotors: Parts

    @property
    def flashes(self) -> Parts:
        """Returns the pieces that picture a shot, and must be hidden at other times."""
        sprays = self.arm.muzzles if self.arm else ()
        muzzles = {muzzle for _, mount in self.weapons for muzzle in mount.muzzles}
        return tuple(
            part
            for part in self.anatomy.parts
            if part.has_faces and not part.is_hull and part not in sprays
            if part.is_a(words.FLASH) or (part in muzzles and part.is_a(words.MUZZLE) and not part.children)
        )

    @property
    def debris(self) -> Parts:
        """Returns the largest pieces that can fly off when the unit dies."""
        flashes = self.flashes
        loose = [part for part in self.anatomy.parts if part.is_solid and part not in (self.body, *flashes)]
        return tuple(sorted(loose, key=lambda part: -part.volume)[:_MOST_DEBRIS])

    def choices(self) -> dict[tuple[str, int], tuple[str, ...]]:
        """Returns every choice in the form of a correction."""
        chosen: dict[tuple[str, int], Parts] = {}
        for weapon, mount in self.weapons:
            for role, parts in zip(WEAPON_ROLES, (mount.turrets, mount.guns, mount.barrels, mount.muzzles)):
                chosen[role, weapon.slot] = parts
        chosen["body", 0] = (self.body,)
        if self.arm:
            chosen["arm", 0], chosen["nozzle", 0] = self.arm.turrets, self.arm.muzzles
        if self.pad:
            chosen["pad", 0] = (self.pad,)
        chosen["wheels", 0], chosen["rotors", 0] = self.wheels, self.rotors
        return {key: tuple(part.name for part in parts) for key, parts in chosen.items()}


def plan_unit(unit: UnitDefinition, model: Model, corrections: Corrections) -> UnitPlan:
    """Returns the plan for a unit. It raises CobkitError for a correction that cannot be followed."""
    anatomy = Anatomy(model)
    given = _resolved(corrections, unit, anatomy)
    (body,) = given.get(("body", 0), (anatomy.body,))
    mounts = assign_mounts(unit, anatomy)
    weapons = tuple(ArmedMount(w, _corrected(mounts[w.slot], w, given, anatomy)) for w in unit.weapons)
    weapons = tuple(ArmedMount(weapon, _led(mount, weapons)) for weapon, mount in weapons)
    arm = _led(_arm(unit, anatomy, given, body), weapons) if unit.is_builder else None
    pads = given.get(("pad", 0)) or [part for part in anatomy.parts if part.is_a(words.PAD)] or [body]
    aimed = [*[mount for _, mount in weapons], *([arm] if arm else [])]
    busy = {part for mount in aimed for muzzle in mount.muzzles for part in muzzle.chain}
    wheels = given.get(("wheels", 0), _wheels(anatomy, busy) if unit.can_move and not unit.can_fly else ())
    rotors = given.get(("rotors", 0), _rotors(anatomy, {*busy, *wheels}))
    return UnitPlan(unit, anatomy, body, weapons, arm, pads[0] if unit.is_factory else None, wheels, rotors)


def spin_axis(rotor: BodyPart) -> int:
    """Returns the unit's axis that a rotor spins about. A dish sweeps round, and a fan is flat across its axis."""
    return 1 if rotor.is_a(words.DISH) or not rotor.is_solid else min((1, 2, 0), key=lambda axis: rotor.size[axis])


def _resolved(corrections: Corrections, unit: UnitDefinition, anatomy: Anatomy) -> dict[tuple[str, int], Parts]:
    slots = [weapon.slot for weapon in unit.weapons]
    has_role = {"arm": unit.is_builder and not unit.is_factory, "nozzle": unit.is_builder, "pad": unit.is_factory}
    has_role["wheels"] = unit.can_move
    given = {}
    for (role, slot), names in corrections.items():
        problem = ""
        if role in WEAPON_ROLES:
            slot = slot or min(slots, default=1)
            if slot not in slots:
                problem = f"'{unit.name}' has no weapon {slot}"
        elif not has_role.get(role, True):
            problem = f"by its definition, '{unit.name}' has no use for this"
        if role in ("body", "pad") and len(names) != 1:
            problem = "name exactly one piece"
        elif role in ("muzzle", "nozzle") and not names:
            problem = "name at least one piece"
        if problem:
            raise CobkitError(Diagnostic(ERROR, "", f"--{role}: {problem}", unit.span))
        given[role, slot] = tuple(dict.fromkeys(map(anatomy.named, names)))
    return given


def _corrected(mount: Mount, weapon: Weapon, given: dict[tuple[str, int], Parts], anatomy: Anatomy) -> Mount:
    """What the user has not named follows from what they have."""
    turrets, guns, barrels, muzzles = [given.get((role, weapon.slot)) for role in WEAPON_ROLES]
    carriers = barrels or guns or turrets
    if muzzles or carriers or turrets is not None:
        ends = muzzles or (_muzzles_on(carriers, mount, anatomy) if carriers else mount.muzzles)
        mount = fitted(mount_for(ends, turrets), weapon)
    return mount._replace(
        muzzles=muzzles or mount.muzzles[:_MOST_MUZZLES],
        turrets=mount.turrets if turrets is None else turrets,
        guns=mount.guns if guns is None else guns,
        barrels=mount.barrels if barrels is None else barrels,
    )


def _led(mount: Mount, weapons: tuple[ArmedMount, ...]) -> Mount:
    """All who share a turret must agree on where it points."""
    sharers = (other.muzzles for _, other in weapons if not set(other.turrets).isdisjoint(mount.turrets))
    return mount._replace(leaders=next(sharers, ()))


def _muzzles_on(carriers: Parts, chosen: Mount, anatomy: Anatomy) -> Parts:
    mounts = [chosen, *sorted(find_mounts(anatomy), key=lambda mount: -mount.certainty)]
    muzzles: list[BodyPart] = []
    for carrier in carriers:
        carried = ([muzzle for muzzle in mount.muzzles if carrier.carries(muzzle)] for mount in mounts)
        muzzles += next(filter(None, carried), [carrier])
    return tuple(dict.fromkeys(muzzles))


def _arm(unit: UnitDefinition, anatomy: Anatomy, given: dict[tuple[str, int], Parts], body: BodyPart) -> Mount:
    turrets = () if unit.is_factory or (unit.can_fly and ("arm", 0) not in given) else given.get(("arm", 0))
    named = innermost(part for part in anatomy.parts if part.is_a(words.NOZZLE) and not part.is_a(words.HULL))
    others = max(find_mounts(anatomy), key=lambda mount: mount.certainty, default=Mount((body,))).muzzles
    nozzles = [part for part in named if not part.is_solid] or named or others
    mount = mount_for(given.get(("nozzle", 0)) or nozzles[:_MOST_MUZZLES], turrets)
    return mount._replace(guns=(), barrels=())


def _wheels(anatomy: Anatomy, busy: set[BodyPart]) -> Parts:
    def is_round(part: BodyPart) -> bool:
        _, height, length = part.size
        stands = part.low[1] < 1 and height < anatomy.height * 0.8 and not part.is_a(words.LEG, words.OTHER)
        return stands and abs(height - length) < height / 8 and not part.children

    solid = [part for part in anatomy.parts if part.is_solid and not part.is_hull and part not in busy]
    wheels = [part for part in solid if part.is_a(words.WHEEL)] or _at_least(3, filter(is_round, solid))
    return innermost(part for part in wheels if part.is_centred_on(0))


def _at_least(count: int, parts: Iterable[BodyPart]) -> list[BodyPart]:
    found = list(parts)
    return found if len(found) >= count else []


def _rotors(anatomy: Anatomy, busy: set[BodyPart]) -> Parts:
    fans = [part for part in anatomy.solid(words.ROTOR) if part.is_centred_on(spin_axis(part))]
    return outermost(part for part in (*fans, *anatomy.solid(words.DISH)) if part not in busy)
