"""Plants faults in the units of real games, and counts how many get a new error or warning from lint or simulate.

Each unit's binary is decompiled, one edit is made in that text, and the result is checked in the binary's place. No
file is changed. The units for each kind are drawn at random from those whose text has a place for it. The faults of
aim go into the first weapon, and only where that has a turret that the engine aims.
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import cobkit
from cobkit.game.catalog import game_around
from cobkit.game.defs.units import UnitDefinition
from cobkit.lint.checker import Selection
from cobkit.lint.driver import lint_file
from cobkit.loader import load_script
from cobkit.sim.driver import RunOptions, findings_of, play
from cobkit.sim.load import load_unit
from cobkit.workspace import Workspace

SPRING = cobkit.Settings(engine="spring")
AIM = "AimPrimary|AimWeapon1"
TURRET = r"turn (\w+) to y-axis heading speed"
BARREL = r"turn (\w+) to x-axis (?:<0>|0) - pitch speed"

Edit = Callable[[str], str]


def within(scripts: str, pattern: str, replacement: str, count: int = 0) -> Edit:
    """Returns an edit that replaces a pattern inside the first script with one of some names."""

    def edit(text: str) -> str:
        script = re.compile(rf"^(?:{scripts})\(.*?^}}", re.MULTILINE | re.DOTALL)
        return script.sub(lambda found: re.sub(pattern, replacement, found[0], count=count), text, count=1)

    return edit


def swap_parameters(text: str) -> str:
    """Swaps the heading and the pitch of an Aim script that uses the heading."""
    return (
        within(AIM, r"\(heading, pitch\)", "(pitch, heading)")(text) if within(AIM, TURRET, "")(text) != text else text
    )


def turn_and_wait_about(axis: str, pattern: str, old_axis: str) -> Edit:
    """Returns an edit that moves a turn to another axis. Its wait goes with it, so that only the geometry is wrong."""

    def edit(text: str) -> str:
        marked = within(AIM, pattern, r"@\1@\g<0>", 1)(text)
        piece = re.search(r"@(\w+)@", marked)
        if piece is None:
            return text
        return within(AIM, rf"((?:turn|wait-for-turn) {piece[1]} (?:to|around)) {old_axis}-axis", rf"\1 {axis}-axis")(
            text
        )

    return edit


def muzzle_on_the_hull(text: str) -> str:
    """Makes the first weapon fire from the unit's base."""
    has_base = re.search(r"^piece[^;]*\bbase\b", text, re.MULTILINE) and within(AIM, TURRET, "")(text) != text
    return within("QueryPrimary|QueryWeapon1", r"piecenum = [^;]+;", "piecenum = base;")(text) if has_base else text


def walk_turns_the_turret(text: str) -> str:
    """Adds a loop that swings the turret while the unit moves."""
    turret = re.search(r"@(\w+)@", within(AIM, TURRET, r"@\1@", 1)(text))
    if turret is None or "\nStartMoving(" not in text or "\nStopMoving(" not in text:
        return text
    turns = "".join(f"turn {turret[1]} to y-axis <{angle}> speed <90>; sleep 250; " for angle in (8, -8))
    text = within("StartMoving", r"\{", "{ signal 0x10000; start-script Sway();", 1)(text)
    text = within("StopMoving", r"\{", "{ signal 0x10000;", 1)(text)
    return f"{text}\nSway() {{ set-signal-mask 0x10000; while (1) {{ {turns}}} }}\n"


def restore_without_mask(text: str) -> str:
    """Starts the thread that restores the turret with no signal mask."""
    has_turret = within(AIM, TURRET, "")(text) != text
    is_plain = re.search(r"^RestoreAfterDelay\(\w*\)\n\{\n\s*sleep [^;]+;\n[^}]*to y-axis (<0>|0) ", text, re.MULTILINE)
    edit = within(AIM, r"start-script RestoreAfterDelay", r"set-signal-mask 0; \g<0>")
    return edit(text) if has_turret and is_plain else text


def aims_share_a_signal(text: str) -> str:
    """Gives the second weapon the signal of the first, where that one waits for its turret."""
    signal = re.search(r"@(\w+)@", within(AIM, r"(?s)set-signal-mask ((?!0;)\w+);.*wait-for-turn", r"@\1@", 1)(text))
    edit = within("AimSecondary|AimWeapon2", r"(signal|set-signal-mask) (?!0;)\w+;", rf"\1 {signal and signal[1]};")
    return edit(text) if signal else text


def _aims(unit: UnitDefinition) -> bool:
    first = unit.weapons[0] if unit.weapons else None
    return bool(first and first.slot == 1 and first.has_turret and not (first.is_dummy or first.is_shield))


def _points(unit: UnitDefinition) -> bool:
    return _aims(unit) and not (unit.weapons[0].is_guided or unit.weapons[0].is_vertical)


def _has_two(unit: UnitDefinition) -> bool:
    return _aims(unit) and len(unit.weapons) > 1 and unit.weapons[1].slot == 2


KINDS: dict[str, tuple[Callable[[UnitDefinition], bool], Edit]] = {
    "the heading's sign": (_aims, within(AIM, TURRET, r"turn \1 to y-axis <0> - heading speed")),
    "the pitch's sign": (_aims, within(AIM, BARREL, r"turn \1 to x-axis pitch speed")),
    "the heading about a wrong axis": (_aims, turn_and_wait_about("z", TURRET, "y")),
    "the pitch about a wrong axis": (_aims, turn_and_wait_about("z", BARREL, "x")),
    "swapped parameters": (_aims, swap_parameters),
    "an unused pitch": (_points, within(AIM, BARREL, r"turn \1 to x-axis <0> speed")),
    "a muzzle on the hull": (_aims, muzzle_on_the_hull),
    "no wait for the turret": (_aims, within(AIM, r"wait-for-turn \w+ around y-axis;", "")),
    "a wait on a wrong axis": (_aims, within(AIM, r"(wait-for-turn \w+ around) y-axis;", r"\1 z-axis;")),
    "an Aim that returns 0": (_aims, within(AIM, r"return (1|TRUE);", "return 0;")),
    "a long sleep in Aim": (_aims, within(AIM, r"set-signal-mask (?!0;)\w+;", r"\g<0> sleep 700;", 1)),
    "a restore without a mask": (_aims, restore_without_mask),
    "two Aims with one signal": (_has_two, aims_share_a_signal),
    "a walk that turns the turret": (lambda unit: _aims(unit) and unit.can_move, walk_turns_the_turret),
    "a builder without its stance": (
        lambda unit: unit.is_builder,
        lambda text: re.sub(r"set INBUILDSTANCE to (1|TRUE);", "", text),
    ),
    "a misspelt call-in": (_aims, within(AIM, r"^Aim(\w)", r"aim\1")),
}


def problems_of(script: str, data: bytes, unit: str, workspace: Workspace) -> Counter[tuple[str, str]]:
    """Counts the errors and warnings of a script by rule and script. Lines move with an edit, so they do not count."""
    loaded = load_unit(script, SPRING, workspace, unit)._replace(script=load_script(script, SPRING, workspace, data))
    found = lint_file(script, SPRING, workspace, Selection(with_fixes=False), data)
    found += findings_of(play(loaded, RunOptions()))
    return Counter((finding.rule, finding.script) for finding in found if finding.severity != "info")


def run_game(folder: Path, kinds: list[str], per_kind: int, seed: int) -> list[dict[str, object]]:
    """Returns a record for each planted fault."""
    workspace = Workspace()
    game = game_around(str(folder), workspace)
    assert game, f"{folder} is not a game"
    units = [unit for unit in game.units if unit.script_path and not unit.uses_lua_script and unit.model_path]
    texts: dict[str, str] = {}
    before: dict[str, Counter[tuple[str, str]]] = {}
    records: list[dict[str, object]] = []
    for kind in kinds:
        fits, edit = KINDS[kind]
        planted = 0
        for unit in Random(f"{seed} {kind}").sample(units, len(units)):
            if planted == per_kind or not fits(unit):
                continue
            script = unit.script_path or ""
            original = workspace.files.read(script)
            if unit.name not in texts:
                texts[unit.name] = cobkit.decompile(cobkit.load(original), "spring", verify=False)
            text = edit(texts[unit.name])
            if text == texts[unit.name]:
                continue
            if unit.name not in before:
                before[unit.name] = problems_of(script, original, unit.name, workspace)
            data = cobkit.compile_text(text, SPRING).data
            new = problems_of(script, data, unit.name, workspace) - before[unit.name]
            records.append({"kind": kind, "unit": unit.name, "rules": sorted({rule for rule, _ in new})})
            planted += 1
    return records


def main() -> None:
    """Prints the rate of each kind."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+", type=Path, help="the folders of Spring games")
    parser.add_argument("--per-kind", type=int, default=10, help="the number of units of each game for each kind")
    parser.add_argument(
        "--kinds", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND", help="by default, all"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--records", type=Path, help="also write each result to this JSON file")
    arguments = parser.parse_args()
    records = []
    for folder in arguments.games:
        found = run_game(folder, arguments.kinds, arguments.per_kind, arguments.seed)
        records += [{"game": folder.name, **record} for record in found]
    if arguments.records:
        arguments.records.write_text(json.dumps(records, indent=1))
    print("| Fault | Planted | Found | Rate |\n|---|---|---|---|")
    for kind in [*arguments.kinds, "all"]:
        own = [record for record in records if kind in ("all", record["kind"])]
        hits = sum(bool(record["rules"]) for record in own)
        print(f"| {kind[0].upper()}{kind[1:]} | {len(own)} | {hits} | {hits / max(len(own), 1):.0%} |")


if __name__ == "__main__":
    main()
