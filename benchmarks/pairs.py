"""Compiles pairs of sources and shipped binaries, with their known settings and with none, and counts the outcomes.

The table has the tab-separated columns repo, bos, cob, dialect, version, linear, angular and extra_include_dirs.
The folder holds each repository under the last part of its name. Include folders are separated by `;`, and one
in another repository is written REPO:PATH. A dialect that ends in `+banner` matches apart from a banner.
"""

from __future__ import annotations

import argparse
import csv
from bisect import bisect_left
from collections import Counter
from pathlib import Path

import cobkit
from cobkit import Cob, Settings

Code = list[tuple[str, tuple[int, ...]]]


def code_of(cob: Cob, loosely: bool = False) -> Code:
    """Without banners: a jump names an instruction by its number. `loosely` also drops return forms and sound pops."""
    kept: list[cobkit.Instruction] = []
    for instruction in cob.instructions():
        before = kept[-1].mnemonic if kept else ""
        if loosely and (before, instruction.mnemonic) == ("STACK_ALLOC", "RETURN"):
            kept[-1] = kept[-1]._replace(
                word=cobkit.OPCODES["PUSH_CONST"].word, opcode=cobkit.OPCODES["PUSH_CONST"], operands=(0,)
            )
        if not loosely or (before, instruction.mnemonic) != ("PLAY_SOUND", "POP_STACK"):
            kept.append(instruction)
    positions = [instruction.position for instruction in kept]

    def number(position: int) -> int:
        return bisect_left(positions, position)

    code: Code = [("entry", (number(script.entry),)) for script in cob.scripts]
    return code + [(i.mnemonic, (number(i.operands[0]),) if "JUMP" in i.mnemonic else i.operands) for i in kept]


def differs_harmlessly(ours: Cob, shipped: Cob) -> bool:
    one, other = code_of(ours, loosely=True), code_of(shipped, loosely=True)
    return len(one) == len(other) and all(
        a == b or (a[0] == b[0] == "PUSH_CONST" and abs(a[1][0] - b[1][0]) == 1) for a, b in zip(one, other)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for row in csv.DictReader(arguments.table.read_text(encoding="utf-8").splitlines(), delimiter="\t"):

        def place(path: str, repo: str = row["repo"]) -> Path:
            named, _, path = path.rpartition(":")
            return Path(arguments.folder, (named or repo).rpartition("/")[2], path)

        folders = tuple(str(place(path)) for path in row["extra_include_dirs"].split(";") if path != "-")
        shipped = cobkit.load(place(row["cob"]))
        dialect, _, banner = row["dialect"].partition("+")
        listed = Settings(
            None, dialect, int(row["version"]), float(row["linear"]), float(row["angular"]), include_dirs=folders
        )
        for way, settings in (("listed settings", listed), ("no flags", Settings(include_dirs=folders))):
            try:
                built = cobkit.compile_file(place(row["bos"]), settings)
            except cobkit.CobkitError:
                outcome = "refused"
            else:
                is_warned = any(warning.rule in ("dialect-difference", "unknown-scale") for warning in built.warnings)
                outcome = "shipped bytes" if built.cob == shipped else "other"
                if outcome == "other" and settings is listed:
                    outcome = (
                        "shipped bytes but for the banner"
                        if banner and code_of(built.cob) == code_of(shipped)
                        else outcome
                    )
                elif outcome == "other":
                    outcome = (
                        "harmless" if differs_harmlessly(built.cob, shipped) else "warned" if is_warned else outcome
                    )
            counts[f"{way}: {outcome}"] += 1
            if outcome in ("other", "refused"):
                print(f"{way}: {outcome}: {place(row['bos'])}")
    for outcome, count in sorted(counts.items()):
        print(f"{count:5}  {outcome}")


if __name__ == "__main__":
    main()
