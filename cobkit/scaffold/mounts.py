"""This module finds the mounts of a model: for some muzzles, the pieces that turn them, lift them and recoil."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from math import hypot
from typing import NamedTuple

from cobkit.base.geometry import Point, subtract
from cobkit.scaffold import vocabulary as words
from cobkit.scaffold.anatomy import Anatomy, BodyPart, innermost, middle_of, outermost

Parts = tuple[BodyPart, ...]

# These say how surely a piece is a muzzle.
NAMED, LIKELY, MARKER, GUESSED = 3, 2, 1, 0

_NOT_A_WEAPON = (words.OTHER, words.LEG, words.WHEEL, words.ROTOR, words.DISH, words.PAD)
_SIDE = re.compile(r"left|right|^[lr](?=.{2})|(?<=.{3})[lr]$")
_MOST_MOUNTS = 64
"""Only this many are weighed, the most certain first. No engine has more than half as many weapons."""
_CLEAR_OFFSET = 2.0
"""A muzzle that is nearer to a pivot than this tells nothing about where its barrel points."""


class Mount(NamedTuple):
    """A mount holds the pieces of one weapon, or of a builder's arm."""

    muzzles: Parts
    turrets: Parts = ()
    """These follow the heading."""
    guns: Parts = ()
    """These follow the pitch."""
    barrels: Parts = ()
    """These recoil."""
    certainty: int = GUESSED
    leaders: Parts = ()
    """These are the muzzles of an earlier weapon on the same turret. They tell where it points."""

    def rest_heading(self, turret: BodyPart) -> int:
        """Returns where a turret points in the model, in degrees to the left. Many at the stern point backwards."""
        x, _, z = self._reach(turret)
        if z < -_CLEAR_OFFSET and -z > 2 * abs(x):
            return 180
        barrels = [barrel for barrel in self.barrels if turret.carries(barrel)]
        if abs(x) > max(_CLEAR_OFFSET, 3 * abs(z)) and barrels and barrels[0].size[0] > 2 * barrels[0].size[2]:
            return 90 if x > 0 else -90
        return 0

    def rest_pitch(self, gun: BodyPart) -> int:
        """Returns where a gun points in the model, in degrees up. An arm often hangs straight down."""
        x, y, z = self._reach(gun)
        is_upright = abs(y) > max(_CLEAR_OFFSET, 3 * hypot(x, z)) and gun not in self.turrets
        return (90 if y > 0 else -90) if is_upright and gun.size[1] > gun.size[2] else 0

    def heading_of(self, part: BodyPart) -> int:
        """Returns the rest heading of the turret that carries a part."""
        return next((self.rest_heading(turret) for turret in self.turrets if turret.carries(part)), 0)

    def _reach(self, part: BodyPart) -> Point:
        leaders, muzzles = [list(filter(part.carries, group)) for group in (self.leaders, self.muzzles)]
        return subtract(middle_of(leaders or muzzles or [part]), part.position)


def find_mounts(anatomy: Anatomy) -> list[Mount]:
    """Returns every group of pieces that could be a weapon, in the order of their names."""
    groups: dict[tuple[BodyPart | None, int, str], list[BodyPart]] = {}
    for muzzle, certainty in _possible_muzzles(anatomy).items():
        turret = turret_of(muzzle)
        groups.setdefault((turret, certainty, _family(muzzle) if certainty > MARKER else ""), []).append(muzzle)
    mounts = [mount_for(muzzles)._replace(certainty=key[1]) for key, muzzles in islice(groups.items(), _MOST_MOUNTS)]
    return sorted(mounts, key=lambda mount: _natural_order((mount.turrets or mount.muzzles)[0]))


def mount_for(muzzles: Iterable[BodyPart], turrets: Sequence[BodyPart] | None = None) -> Mount:
    """Returns the mount of some muzzles. Their turrets are looked for, unless they are given."""
    ordered = tuple(sorted(muzzles, key=_natural_order))
    turning = outermost(filter(None, map(turret_of, ordered)) if turrets is None else turrets)
    guns = [_gun_of(turret, muzzle) for turret in turning for muzzle in ordered if turret.carries(muzzle)]
    barrels = [barrel for barrel in map(_barrel_of, ordered) if barrel and barrel not in turning]
    return Mount(ordered, turning, outermost(guns), tuple(dict.fromkeys(barrels)), NAMED)


def turret_of(muzzle: BodyPart) -> BodyPart | None:
    """Returns the piece that should turn a muzzle to its target, if there is one."""
    free = [part for part in muzzle.chain if part.is_bound and not part.is_hull]
    if not muzzle.is_solid or muzzle.is_a(words.MUZZLE):
        free = [part for part in free if part is not muzzle]
    turret = next((part for part in free if part.is_a(words.TURRET)), None)
    torso = next((part for part in free if part.is_a(words.TORSO)), None)
    if torso and not (turret and turret.is_centred_on(1) and abs(turret.position[0]) < _CLEAR_OFFSET):
        return next((part for part in free if part.is_a(words.HEAD) and torso.carries(part)), torso)
    if turret:
        # A turret with no gun on it is itself the gun of the piece that it stands on.
        has_gun = any(part.is_a(words.SLEEVE, words.POD) for part in _between(turret, muzzle))
        stands = [part for part in free if part.is_a(words.STAND) and part.carries(turret)]
        return stands[0] if stands and not has_gun else turret
    if not any(part.is_solid for part in free):
        return None
    return next((part for part in free if not part.is_a(*_NOT_A_WEAPON)), None)


def are_twins(one: Mount, other: Mount) -> bool:
    """Tells whether two mounts mirror each other or are numbered copies, so that one weapon may use both."""
    (x, y, z), (other_x, other_y, other_z) = middle_of(one.muzzles), middle_of(other.muzzles)
    is_mirrored = abs(x) > 1 and hypot(x + other_x, y - other_y, z - other_z) < 1 + abs(x) / 4
    is_alike = one.certainty == other.certainty and len(one.muzzles) == len(other.muzzles)
    return is_alike and (is_mirrored or design_of(one) == design_of(other))


def design_of(mount: Mount) -> str:
    """Returns a text that is the same for mounts whose pieces' names differ only in their numbers."""
    names = " ".join(part.word for part in mount.muzzles[0].chain)
    return f"{len(mount.muzzles)} {re.sub(r'[0-9]+[a-z]?', '', names)}"


def _possible_muzzles(anatomy: Anatomy) -> dict[BodyPart, int]:
    parts = [part for part in anatomy.parts if part.parent]
    found = dict.fromkeys(innermost(part for part in parts if part.is_a(words.MUZZLE)), NAMED)
    parts = [part for part in parts if not part.is_hull and not part.is_a(*_NOT_A_WEAPON)]
    markers = list(filter(_may_mark_a_muzzle, parts))
    outlets = [part for part in parts if part.is_a(words.OUTLET) and not part.is_a(words.POD)]
    tiers = [
        (LIKELY, [*outlets, *[part for part in markers if part.is_a(words.BARREL, words.SHOT)]]),
        (MARKER, markers),
        (GUESSED, [part for part in parts if part.is_a(words.BARREL, words.POD, words.HEAD)]),
    ]
    for certainty, candidates in tiers:
        taken = {part for muzzle in found for part in muzzle.chain}
        if certainty == GUESSED:
            # A bare barrel is a weapon only if its turret has no other.
            armed = set(filter(None, map(turret_of, found)))
            candidates = [part for part in candidates if armed.isdisjoint(part.chain)]
        found |= dict.fromkeys(innermost(part for part in candidates if part not in taken), certainty)
    return found or dict.fromkeys(innermost(filter(_is_long, parts)), GUESSED)


def _may_mark_a_muzzle(part: BodyPart) -> bool:
    """An empty piece at the back of the hull is for exhaust or a wake."""
    if part.is_solid or part.children or part.parent is None or part.parent.is_a(words.OTHER):
        return False
    return not part.parent.is_hull or part.position[2] > -_CLEAR_OFFSET


def _gun_of(turret: BodyPart, muzzle: BodyPart) -> BodyPart:
    between = [part for part in _between(turret, muzzle) if not part.is_a(words.DRUM)]
    for kind in (words.SLEEVE, words.POD):
        for part in between:
            if part.is_a(kind):
                return part
    return between[0] if between else turret


def _barrel_of(muzzle: BodyPart) -> BodyPart | None:
    for part in reversed(muzzle.chain):
        if part.is_bound and part.is_solid and not part.is_hull and not part.is_a(words.MUZZLE):
            return part if part.is_a(words.BARREL) or _is_long(part) else None
    return None


def _between(turret: BodyPart, muzzle: BodyPart) -> list[BodyPart]:
    """The muzzle itself counts if it is a barrel."""
    is_barrel = muzzle.is_solid and not muzzle.is_a(words.MUZZLE, words.OUTLET)
    return [part for part in muzzle.chain[len(turret.chain) : None if is_barrel else -1] if part.is_bound]


def _is_long(part: BodyPart) -> bool:
    """A barrel is thin, and starts at its pivot. A track is thin too, but lies on the ground."""
    width, height, length = part.size
    is_ahead = part.low[2] + length / 4 > part.position[2]
    return part.is_solid and length > 3 * max(width, height) and part.low[1] > 1 and is_ahead


def _family(part: BodyPart) -> str:
    """The muzzles of one weapon have one name, apart from a side, a number or a letter at the end."""
    name = re.sub(r"[\W_]|\d+[a-z]?", "", part.word)
    if part.is_a(words.FLASH):
        name = re.sub(r"(?<=flare|flash)[a-z]$", "", name) if not re.search(r"[a-z]\d", part.word[5:]) else name
    return re.sub(r"(?<=fire)[a-f]$", "", _SIDE.sub("", name))


def _natural_order(part: BodyPart) -> tuple[list[int], str]:
    """Numbers come first, so that the muzzles of two sides take turns."""
    return [int(digits) for digits in re.findall(r"[0-9]{1,9}", part.word)], part.word
