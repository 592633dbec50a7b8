"""Makes small games whose units have a model and a definition, and no script."""

import runpy
from pathlib import Path

from helpers import EXAMPLE

MAKER = runpy.run_path(str(EXAMPLE.parent / "make_models.py"))
Piece, box, tube = MAKER["Piece"], MAKER["box"], MAKER["tube"]

WEAPONS = """
[gun] {turret=1; range=400; reloadtime=1; ballistic=1; [DAMAGE] {default=9;}}
[slow] {turret=1; range=400; reloadtime=6; ballistic=1; [DAMAGE] {default=9;}}
[burst] {turret=1; range=400; reloadtime=1; burst=4; burstrate=0.2; ballistic=1; [DAMAGE] {default=9;}}
[rocket] {turret=1; range=400; reloadtime=2; weapontype=MissileLauncher; [DAMAGE] {default=9;}}
[bomb] {dropped=1; range=400; reloadtime=2; [DAMAGE] {default=9;}}
"""
WRECKS = "[wreck] {featuredead=heap;} [heap] {metal=1;}"
MOVES = "bmcode=1; maxvelocity=2;"


def block(name, offset, *children, size=(8, 4, 8)):
    return Piece(name, offset, box((0, size[1] / 2, 0), size), children)


def hull(*children, name="base"):
    return block(name, (0, 0, 0), *children, size=(24, 8, 32))


def barrel(name, flare, x=0, length=12):
    start = (0, 0, min(length, 0))
    flash = Piece(flare, (0, 0, length), tube("z", (0, 0, 0), 2, 1))
    return Piece(name, (x, 0, 0), tube("z", start, abs(length), 1), [flash])


def wheel(name, x, z):
    return Piece(name, (x, 3, z), tube("x", (-1, 0, 0), 2, 3))


def turret(*barrels, name="turret", sleeve="sleeve", z=0):
    return block(name, (0, 8, z), block(sleeve, (0, 2, 0), *barrels, size=(6, 2, 4)))


TANK = hull(turret(barrel("barrel", "flare")))
TWINS = hull(
    turret(barrel("barrel1", "flare1", 2), barrel("barrel2", "flare2", -2)),
    wheel("wheel1", 12, 9),
    wheel("wheel2", -12, 9),
    block("dish", (8, 8, -12), size=(4, 4, 1)),
)


def make_game(model, *weapons, fields=MOVES, engine="spring", root="game", name="unit"):
    """Writes a game with one unit, and returns its folder."""
    armament = "".join(f"weapon{slot}={weapon};" for slot, weapon in enumerate(weapons, 1))
    sections = ""
    if engine == "tak":
        armament = ""
        sections = "".join(
            f"[WEAPON{slot}] {{name={weapon}; turret=1; reloadtime=1; [DAMAGE] {{default=9;}}}}"
            for slot, weapon in enumerate(weapons, 1)
        )
    suffix = "s3o" if engine == "spring" else "3do"
    files = {
        f"units/{name}.fbi": f"[UNITINFO] {{unitname={name}; objectname={name}; corpse=wreck; {fields} {armament}}}"
        + sections,
        "weapons/all.tdf": WEAPONS,
        "features/all.tdf": WRECKS,
        f"objects3d/{name}.{suffix}": MAKER[f"as_{suffix}"](model),
        "scripts/notes.txt": "",
    }
    if engine == "spring":
        files["modinfo.lua"] = "return {name='x'}"
    elif engine == "tak":
        files["cobkit.toml"] = 'format = 1\nengine = "tak"'
    for path, content in files.items():
        Path(root, path).parent.mkdir(parents=True, exist_ok=True)
        Path(root, path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)
