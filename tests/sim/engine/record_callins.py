"""Records the call-ins that a real engine makes: `python tests/sim/engine/record_callins.py COMMAND…`.

COMMAND gets a game folder as its last argument, runs it to its end, and passes on what the game prints. The game is the
example game with the files of `probe/`. Its script reports every call-in, and the result replaces `callins.txt`.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cobkit.generated.callins import ENGINE_CALLINS

import cobkit

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[2] / "examples" / "outpost"
NAMES = [
    name
    for name, callin in ENGINE_CALLINS["spring"].items()
    if not name.endswith(("Primary", "Secondary", "Tertiary"))
    and name not in callin.spellings()[2:]
    and not callin.replaces
]
BODIES = {
    "AimWeapon1": "signal 2; set-signal-mask 2; sleep 200; return 1;",
    "AimWeapon2": "return 1;",
    "StartBuilding": "sleep 300; set INBUILDSTANCE to 1;",
    "StopBuilding": "if (!get YARD_OPEN) { set INBUILDSTANCE to 0; }",
    "Activate": "sleep 300; if (get YARD_OPEN) { set INBUILDSTANCE to 1; }",
    "Deactivate": "set INBUILDSTANCE to 0;",
    "TransportPickup": "set BUSY to 1; sleep 1000; attach-unit unitid to flare; set BUSY to 0;",
    "TransportDrop": "set BUSY to 1; sleep 1000; drop-unit unitid; set BUSY to 0;",
    "Killed": "return 1;",
}


def probe_source():
    """Returns a script that has every call-in, and gives the answers that let the unit work."""
    lines = ["piece base, flare;", "lua_Report() { return 0; }"]
    for number, name in enumerate(NAMES):
        callin = ENGINE_CALLINS["spring"][name]
        parameters = [parameter for parameter, _ in callin.parameters]
        report = f"call-script lua_Report({', '.join([str(number), *parameters])});"
        body = f"{callin.answer} = flare;" if callin.result == "piece" else BODIES.get(name, "")
        lines.append(f"{name}({', '.join(parameters)}) {{ {report} {body} }}")
    return "\n".join(lines)


def write_game(folder):
    """Writes the game that gives the orders and prints the call-ins."""
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("units", "tests"))
    shutil.copytree(HERE / "probe", folder, dirs_exist_ok=True)
    built = cobkit.compile_text(probe_source(), cobkit.Settings(engine="spring"))
    (folder / "scripts" / "probe.cob").write_bytes(built.data)
    (folder / "LuaRules" / "names.lua").write_text("return {" + ", ".join(f'"{name}"' for name in NAMES) + "}")


def main(command):
    """Runs the engine, and keeps the lines of the record."""
    with tempfile.TemporaryDirectory() as scratch:
        write_game(Path(scratch) / "probe.sdd")
        output = subprocess.check_output([*command, Path(scratch) / "probe.sdd"], text=True)
    lines = [line.removeprefix("record ") for line in output.splitlines() if line.startswith("record ")]
    lines.sort(key=lambda line: line.split()[0])
    (HERE / "callins.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
