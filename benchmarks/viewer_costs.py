"""Measures what the work of a script costs in a real engine: `python -m benchmarks.viewer_costs COMMAND`.

COMMAND runs the game folder that is added to it. Each load repeats one kind of work in many units. The engine's CPU
time for it, less that of an empty load, gives the weights of cobkit/sim/profile/work.py.
"""

from __future__ import annotations

import shlex
import sys
from collections import defaultdict

import cobkit
from conformance.cases import chain_model, s3o_bytes
from conformance.engine import definitions_file, lua_value, run_game

UNITS, REPEATS, FRAMES, ROUNDS = 200, 60, 20, 5
PIECES = tuple(f"p{number}" for number in range(REPEATS))

_STATEMENTS = {
    "instruction": "x = x + 1; if (x < 0) { x = 0; }" * 3,
    "get": "x = get HEALTH;",
    "now": "turn p{n} to y-axis x now;",
    "animation": "turn p{n} to y-axis <10> speed <1>; turn p{n} to y-axis <0> now;",
}
_RARE = 10
"""Threads and call-ins are slow, so they are repeated this many times less often."""
_SYNCED = """
local loads, units = %s, {}
function GameFrame(frame)
  if frame == 1 then
    for n = 1, %d do units[n] = Spring.CreateUnit("probe", 40 + n %% 20 * 40, 0, 40 + math.floor(n / 20) * 40, 0, 0) end
  end
  local period = %d + 10
  local load = loads[math.floor(frame / period)]
  for _, unit in ipairs(load and frame %% period < 2 and units or {}) do
    Spring.CallCOBScript(unit, frame %% period == 0 and "Halt" or load, 0)
  end
  for _, unit in ipairs((load == "Nothing" or load == "Missing") and units or {}) do
    for _ = 1, %d do Spring.CallCOBScript(unit, load, 0) end
  end
end
Script.UpdateCallIn("GameFrame")
"""
# Only the user interface's Lua has a clock of CPU time.
_INTERFACE = """
VFS.Include("LuaRules/report.lua")
local loads, frames, began = %s, %d, 0
function GameFrame(frame)
  local number, phase = math.floor(frame / (frames + 10)), frame %% (frames + 10)
  if number > #loads then Finish() end
  if phase == 8 then began = os.clock() end
  if phase == 0 and loads[number - 1] then Report(loads[number - 1], os.clock() - began) end
end
Script.UpdateCallIn("GameFrame")
"""


def probe_source() -> str:
    """Returns a script with a call-in for each load. A sleep of 1 ms wakes in every tick."""
    each = range(REPEATS)
    lines = [f"piece {', '.join(PIECES)};", "static-var x;", "Nothing() { return 0; }"]
    lines.append("Poll() { while (1) { sleep 1; } }")
    lines.append(f"Halt() {{ signal 1; {''.join(f'stop-spin p{n} around y-axis;' for n in each)} }}")
    lines.append(f"wakeup() {{ set-signal-mask 1; {'start-script Poll();' * (REPEATS + 1)} }}")
    spins = "".join(f"spin p{n} around y-axis speed <30>;" for n in each)
    lines.append(f"step() {{ set-signal-mask 1; {spins} call-script Poll(); }}")
    starts = "start-script Nothing();" * (REPEATS // _RARE)
    lines.append(f"thread() {{ set-signal-mask 1; while (1) {{ {starts} sleep 1; }} }}")
    for name, statement in {"empty": "", **_STATEMENTS}.items():
        body = "".join(statement.replace("{n}", str(n)) for n in each)
        lines.append(f"load_{name}() {{ set-signal-mask 1; while (1) {{ {body} sleep 1; }} }}")
    return "\n".join(lines)


def main(command: str) -> None:
    """Runs the engine once, and prints the time of each kind of work."""
    loads = [
        "wakeup",
        "step",
        "thread",
        "Nothing",
        "Missing",
        *(f"load_{name}" for name in ("empty", *_STATEMENTS)),
    ] * ROUNDS + ["load_empty"]
    files: dict[str, str | bytes] = {
        "scripts/probe.cob": cobkit.compile_text(probe_source(), cobkit.Settings(engine="spring106")).data,
        "objects3d/probe.s3o": s3o_bytes(chain_model(PIECES)),
        "LuaRules/main.lua": _SYNCED % (lua_value(loads), UNITS, FRAMES, REPEATS // _RARE),
        **dict.fromkeys(["luaui.lua", "LuaUI/main.lua"], _INTERFACE % (lua_value(loads), FRAMES)),
        **definitions_file({"probe": {"objectname": "probe.s3o", "script": "probe.cob", "maxdamage": 100}}),
    }
    seconds = defaultdict(list)
    for name, *values in run_game(shlex.split(command), files):
        if name in loads:
            seconds[name.removeprefix("load_")].append(values[0])
    if not seconds:
        sys.exit("the command ran no game")
    each = {
        name: (min(times) - min(seconds["empty"])) / (UNITS * REPEATS * (FRAMES + 2)) for name, times in seconds.items()
    }
    instruction = each["instruction"] / 24
    # Each load also runs some plain instructions, which are taken off.
    results = {
        "wake-up": each["wakeup"] - 5 * instruction,
        "engine call (get)": each["get"] - 3 * instruction,
        "engine call (turn now)": each["now"] - 2 * instruction,
        "animation, with its call": each["animation"] - each["now"] - 3 * instruction,
        "animation step": each["step"],
        "thread started": each["thread"] * _RARE - 3 * instruction,
        "call-in": (each["Nothing"] - each["Missing"]) * _RARE - 2 * instruction,
    }
    for name, time in {"instruction": instruction, **results}.items():
        print(f"{name:24} {time * 1e9:8.0f} ns {time / instruction:6.1f} instructions")


if __name__ == "__main__":
    main(sys.argv[1])
