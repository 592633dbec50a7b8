"""Plays the examples of the error rules in a real engine, and checks what spec/sightings.yaml says of them."""

from __future__ import annotations

import argparse
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cobkit.generated.rules import RULES

from cobkit.base.settings import Settings
from cobkit.base.spec_types.rules import Rule
from cobkit.game.models import Model, ModelPiece
from cobkit.loader import load_script
from cobkit.workspace import Workspace
from codegen.load import load_entries
from conformance.cases import s3o_bytes
from conformance.engine import definitions_file, lua_value, run_game

SPEC = Path(__file__).parent.parent / "spec"

_MODEL = Model("tank.s3o", (ModelPiece("base", -1, (0, 0, 0)), ModelPiece("turret", 0, (0, 40, 0))))
_PLAIN = {"maxdamage": 1000, "footprintx": 1, "footprintz": 1, "objectname": "tank.s3o", "script": "plain.cob"}
_UNIT = {**_PLAIN, "corpse": "wreck", "canattack": True, "weapons": [{"name": "gun"}]}
_GUN = {"weapontype": "LaserCannon", "turret": True, "range": 300, "weaponvelocity": 600, "reloadtime": 0.4}
_WEAPONS = {"gun": {**_GUN, "damage": {"default": 1}}, "noweapon": {"damage": {"default": 0}}}
_FEATURES = {"wreck": {"object": "tank.s3o", "featuredead": "heap"}, "heap": {"object": "tank.s3o"}}
_PLAIN_SCRIPT = "Create() { hide base; }"


@dataclass
class Observation:
    """What a unit did in its trial. The `test` of a sighting reads these fields. Each number is the largest seen."""

    stopped: bool = False
    """The engine crashed or froze."""
    log: str = ""
    exists: float = 0
    shots: float = 0
    shot_height: float = 0
    """The turret is at 40, and the base at 0."""
    heading_error: float = 0
    """At a shot, the turret pointed this many degrees beside the target."""
    pitch_error: float = 0
    turned: float = 0
    damage: float = 0
    """It lost this much health to a hit of 100."""
    built: float = 0
    wreck: float = 0
    heap: float = 0


@dataclass
class Trial:
    """One example of one rule, as a unit."""

    name: str
    script: bytes
    definition: dict[str, Any]
    calls: list[Any]
    seen: Observation = field(default_factory=Observation)


def main() -> int:
    """Returns 0 if each faulty example shows its sighting, and no corrected one does."""
    parser = argparse.ArgumentParser(prog="python -m conformance.rule_trials", description=__doc__)
    parser.add_argument("command", metavar="COMMAND", help="runs the game folder that is added to it, to its end")
    parser.add_argument("rules", metavar="RULE", nargs="*", help="by default, all")
    parser.add_argument("--patience", type=float, default=60, metavar="SECONDS", help="a longer run has frozen (60)")
    options = parser.parse_args()
    command = shlex.split(options.command)
    sightings = [entry for entry in load_entries(SPEC, "sightings") if "test" in entry]
    sightings = [entry for entry in sightings if entry["rule"] in options.rules or not options.rules]
    pairs = [trials_of(sighting, number) for number, sighting in enumerate(sightings)]
    fatal = [faulty for sighting, (faulty, _) in zip(sightings, pairs) if "stopped" in sighting["test"]]
    _play(command, [trial for pair in pairs for trial in pair if trial not in fatal], None)
    for trial in fatal:
        _play(command, [trial], options.patience)
    confirmed = 0
    for sighting, (faulty, corrected) in zip(sightings, pairs):
        if _shows(sighting, faulty) and corrected.seen.exists and not _shows(sighting, corrected):
            confirmed += 1
        else:
            print(f"{sighting['rule']}: `{sighting['test']}` is not confirmed\n  {faulty.seen}\n  {corrected.seen}")
    print(f"{confirmed} of {len(sightings)} sightings are confirmed")
    return int(not sightings or confirmed < len(sightings))


def trials_of(sighting: dict[str, Any], number: int) -> tuple[Trial, Trial]:
    """Returns the faulty example of a sighting's rule, and the corrected one."""
    rule, calls = RULES[sighting["rule"]], sighting.get("calls", [])
    definition, more = sighting.get("definition", {}), sighting.get("adds", "")
    faulty_definition = definition | sighting.get("faulty_definition", {})
    return (
        Trial(f"faulty{number}_", _binary(rule, rule.faulty, more), faulty_definition, calls),
        Trial(f"corrected{number}_", _binary(rule, rule.corrected, more), definition, calls),
    )


def _binary(rule: Rule, example: str, more: str) -> bytes:
    if rule.file.endswith(".coba"):
        return _built(rule.file, f".unchecked\n{example}")
    return _built("tank.bos", (example if rule.file.endswith(".bos") else _PLAIN_SCRIPT) + more)


def _built(path: str, text: str) -> bytes:
    # The engine takes piece 1 for a query that has no answer, so that must not be the turret.
    text = f"piece turret, base;\n{text}" if path.endswith(".bos") else text
    return load_script(path, Settings(engine="spring"), Workspace(), text.encode()).cob.to_bytes()


def _shows(sighting: dict[str, Any], trial: Trial) -> bool:
    return bool(eval(sighting["test"], {}, vars(trial.seen)))


def _play(command: Sequence[str], trials: list[Trial], seconds: float | None) -> None:
    units = {trial.name: {**_UNIT, "script": f"{trial.name}.cob", **trial.definition} for trial in trials}
    files: dict[str, str | bytes] = {
        **definitions_file({**units, "hut": _PLAIN}, _WEAPONS, _FEATURES),
        **{f"scripts/{trial.name}.cob": trial.script for trial in trials},
        "scripts/plain.cob": _built("tank.bos", _PLAIN_SCRIPT),
        "objects3d/tank.s3o": s3o_bytes(_MODEL),
        "LuaRules/plan.lua": f"return {lua_value([{'name': trial.name, 'calls': trial.calls} for trial in trials])}",
        "LuaRules/main.lua": (Path(__file__).parent / "trial.lua").read_bytes(),
    }
    reports = run_game(command, files, seconds)
    log = dict.fromkeys(report[1] for report in reports if report[0] == "log")
    for trial in trials:
        trial.seen.stopped = ["began", trial.name] in reports and ["finished"] not in reports
        trial.seen.log = "\n".join(line for line in log if trial.name in line)
        for kind, _, value in (report for report in reports if len(report) == 3 and report[1] == trial.name):
            before = getattr(trial.seen, kind)
            setattr(trial.seen, kind, before + value if kind == "shots" else max(before, value))


if __name__ == "__main__":
    sys.exit(main())
