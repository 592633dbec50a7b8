"""This module gives each weapon of a unit the mount that fits it best."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import hypot

from cobkit.base.geometry import Point, normalized, subtract
from cobkit.game.defs.units import UnitDefinition
from cobkit.game.defs.weapons import Weapon
from cobkit.scaffold import vocabulary as words
from cobkit.scaffold.anatomy import Anatomy, middle_of, outermost
from cobkit.scaffold.mounts import Mount, Parts, are_twins, design_of, find_mounts, mount_for

_CERTAINTY = (1.0, 1.5, 3.4, 4.5)
"""This is what a mount scores for each certainty. The other scores are weighed against it."""
_TAKEN = 3.5
"""A mount loses this much if a weapon of another sort has it."""
_UNDERWATER = "torpedolauncher"


def assign_mounts(unit: UnitDefinition, anatomy: Anatomy) -> dict[int, Mount]:
    """Returns a mount for each weapon's slot. Where nothing fits, the shots leave from the body."""
    mounts = find_mounts(anatomy)
    real = [weapon for weapon in unit.weapons if not weapon.is_shield and not weapon.is_dummy]
    armed = real or [weapon for weapon in unit.weapons if not weapon.is_shield]
    centre = middle_of(mount.muzzles[0] for mount in mounts) if mounts else anatomy.body.position
    first = 0 if 0 in map(_number_of, mounts) else 1
    scores = {(w.slot, mount): _fit(w, mount, unit, centre, first) for w in armed for mount in mounts}
    users: dict[Mount, list[Weapon]] = {mount: [] for mount in mounts}
    chosen: dict[int, Mount] = {}
    designs = {mount: design_of(mount) for mount in mounts}
    kin: set[tuple[str, str]] = set()

    def worth(pair: tuple[Weapon, Mount]) -> float:
        weapon, mount = pair
        rivalry = max([_rivalry(weapon, user) for user in users[mount]], default=0)
        # The same weapon in several slots stands on mounts that look the same.
        return scores[weapon.slot, mount] - rivalry + ((weapon.name, designs[mount]) in kin)

    pairs = [(weapon, mount) for weapon in armed for mount in mounts if scores[weapon.slot, mount] >= 0]
    while pairs:
        weapon, mount = max(pairs, key=worth)
        chosen[weapon.slot] = mount
        users[mount].append(weapon)
        kin.add((weapon.name, designs[mount]))
        pairs = [pair for pair in pairs if pair[0] is not weapon]
    spare = [mount for mount in mounts if not users[mount]]
    assigned = {w.slot: fitted(_with_twin(chosen[w.slot], spare), w) for w in armed if w.slot in chosen}
    return {weapon.slot: Mount((anatomy.body,)) for weapon in unit.weapons} | _unnested(assigned)


def fitted(mount: Mount, weapon: Weapon) -> Mount:
    """Returns a mount without the motions that the weapon has no use for."""
    if not _turns(weapon):
        mount = mount._replace(turrets=(), guns=())
    if weapon.kind == _UNDERWATER:
        mount = mount._replace(guns=())
    recoils = weapon.kind in ("", "cannon", "emgcannon", "lasercannon", "rifle", "dgun")
    return mount if recoils else mount._replace(barrels=())


def _turns(weapon: Weapon) -> bool:
    return not weapon.is_known or (weapon.has_turret and not weapon.is_vertical and not weapon.is_dropped)


def _with_twin(mount: Mount, spare: Sequence[Mount]) -> Mount:
    twin = next((other for other in spare if are_twins(mount, other)), None)
    if twin is None or bool(twin.turrets) != bool(mount.turrets):
        return mount
    return mount_for([*mount.muzzles, *twin.muzzles])._replace(certainty=mount.certainty)


def _unnested(mounts: dict[int, Mount]) -> dict[int, Mount]:
    """A piece turns with the one that it hangs from, so only the outer of the two may follow an angle."""
    turrets = outermost(turret for mount in mounts.values() for turret in mount.turrets)
    guns = outermost(gun for mount in mounts.values() for gun in mount.guns)

    def carriers(outer: Parts, own: Parts) -> Parts:
        return tuple(part for part in outer if any(map(part.carries, own)))

    return {
        slot: mount._replace(turrets=carriers(turrets, mount.turrets), guns=carriers(guns, mount.guns))
        for slot, mount in mounts.items()
    }


def _fit(weapon: Weapon, mount: Mount, unit: UnitDefinition, centre: Point, first: int) -> float:
    """Returns how well a mount suits a weapon; below 0, the body is better. Mounts are numbered from `first`."""
    muzzle = mount.muzzles[0]
    names = " ".join(part.word for part in muzzle.chain if not part.is_hull or part is muzzle)
    own_name = weapon.name.lower().replace(unit.name, "")
    score = _CERTAINTY[mount.certainty] + 0.03 * min(len(mount.muzzles), 4) - 0.05 * weapon.slot
    kinds = [kind for kind, pattern in words.WEAPON_WORDS.items() if pattern.search(names)]
    if weapon.kind in kinds:
        score += 1.5 if weapon.kind != "cannon" else 0.7
    elif weapon.kind == _UNDERWATER and (weapon.is_dropped or len(unit.weapons) > 1):
        # Torpedoes and depth charges leave from below, and not from the guns.
        score -= 5.5 if unit.can_fly or (mount.turrets and _turns(weapon)) else 2.5
    elif weapon.is_dropped:
        score -= 3
    elif kinds and kinds != ["cannon"]:
        score -= 0.5
    if _turns(weapon):
        score += 3 if mount.turrets else -0.5
        score += 0.6 * any(turret.is_a(words.TURRET, words.TORSO) for turret in mount.turrets)
    elif mount.turrets and any(map(_turns, unit.weapons)):
        score -= 1.5
    if muzzle.is_a(words.NOZZLE) and not muzzle.is_a(words.MUZZLE):
        score -= 0.9
    score += 1.2 * bool(set(words.SHARED_WORDS.findall(names)) & set(words.SHARED_WORDS.findall(own_name)))
    score += 0.8 * (_number_of(mount) == weapon.slot - 1 + first)
    return score + _place_fit(weapon, own_name, subtract(middle_of(mount.muzzles), centre))


def _number_of(mount: Mount) -> int | None:
    label = re.search(r"([0-9]{1,2}|(?<=tur)[a-f]|(?<=turret)[a-f])$", (mount.turrets or mount.muzzles)[0].word)
    if label is None:
        return None
    return int(label[0]) if label[0].isdigit() else ord(label[0]) - ord("a") + 1


def _place_fit(weapon: Weapon, name: str, offset: Point) -> float:
    """The name of a weapon, or an arc to one side or to the rear, tells where it is."""
    wanted = [direction for word, direction in words.PLACE_WORDS.items() if word in re.split(r"[\W_\d]+", name)]
    right, _, ahead = weapon.main_direction
    if weapon.arc_degrees < 360 and (ahead < 0 or abs(right) > 0.1):
        wanted.append(normalized((-right, 0.0, min(ahead, 0.0))))
    if hypot(*offset) < 1:
        return 0
    along = [sum(a * b for a, b in zip(direction, offset)) for direction in wanted]
    return sum(max(-1.0, min(distance / 2, 1.0)) for distance in along)


def _rivalry(weapon: Weapon, user: Weapon) -> float:
    """A game often has a second copy of a weapon, for aircraft or for a high arc. Both leave from one muzzle."""
    shorter, longer = sorted((weapon.name[-80:].lower(), user.name[-80:].lower()), key=len)
    has_insert = any(
        longer.startswith(shorter[:at]) and longer.endswith(shorter[at:]) for at in range(len(shorter) + 1)
    )
    is_variant = len(shorter) < len(longer) and has_insert and not longer[-1].isdigit()
    return 0.2 if is_variant else _TAKEN
