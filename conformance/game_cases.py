"""This module makes a case of each script of a game."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from cobkit.generated.layouts import LAYOUTS

from cobkit.base.diagnostics import CobkitError
from cobkit.base.settings import Settings
from cobkit.loader import LoadedScript
from cobkit.sim.load import load_unit
from cobkit.workspace import Workspace
from conformance.cases import TERRAIN_CALLIN, Case, Cue, repeatable

TICKS = 630
_WEAPONS = (("Primary", "Weapon1"), ("Secondary", "Weapon2"), ("Tertiary", "Weapon3"), ("Weapon4",), ("Weapon5",))
CUES = [
    Cue(2, TERRAIN_CALLIN, (4,)),
    Cue(4, "SetSpeed", (3000,)),
    Cue(4, "SetDirection", (12000,)),
    Cue(6, "Go"),
    Cue(30, "Activate"),
    Cue(120, "StartMoving", (0,)),
    Cue(150, "MoveRate2"),
    Cue(230, "StopMoving"),
    *[
        Cue(tick + weapon, f"Aim{name}", angles)
        for weapon, names in enumerate(_WEAPONS)
        for name in names
        for tick, angles in ((250, (9000, 2000)), (265, (9000, 2000)), (280, (9100, 2000)), (340, (-20000, 500)))
    ],
    *[
        Cue(tick + weapon, f"Fire{name}")
        for weapon, names in enumerate(_WEAPONS)
        for name in names
        for tick in (300, 330)
    ],
    Cue(300, "Shot1", (0,)),
    Cue(301, "RockUnit", (300, -250)),
    Cue(380, "StartBuilding", (-7000, 1000)),
    Cue(440, "StopBuilding"),
    Cue(460, "HitByWeapon", (-400, 200)),
    Cue(500, "Deactivate"),
    Cue(625, "Killed", (50, 0)),
]


def game_cases(game: Path, engine: str) -> Iterator[Case]:
    """Yields a case for each binary that can be read, with its unit's model if the engine can load that."""
    workspace = Workspace()
    for path in sorted(path for path in game.rglob("*") if path.suffix.lower() == ".cob"):
        try:
            unit = load_unit(str(path), Settings(engine=engine), workspace)
        except CobkitError as error:
            print(f"{path}: left out: {error}")
            continue
        assert isinstance(unit.script, LoadedScript)
        cob = repeatable(unit.script.cob)
        cues = sorted((cue for cue in CUES if cue.script in cob.script_names), key=lambda cue: cue.tick)
        model = unit.model.path if unit.model else ""
        is_loadable = model.lower().endswith(LAYOUTS[engine].model_formats)
        yield Case(str(path), cob, tuple(cues), TICKS, model if is_loadable else "")
