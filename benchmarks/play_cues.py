"""Plays a file of cues in cobkit's machine, and prints the processor time. It works with release 0.1.1 too.

python play_cues.py CUES

The fields of a line are parted by tabs. `unit PATH ENGINE TICKS` begins a life, and each `TICK SCRIPT ARGUMENT...`
after it is a call-in. The clock runs from decoding the first script to the last tick; reading files does not count.
"""

from __future__ import annotations

import gc
import sys
import time
from pathlib import Path
from typing import Any

from cobkit.generated.profiles import ENGINES

import cobkit
from cobkit.vm.machine import Machine


def main() -> None:
    lives: list[Any] = []
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        first, second, *rest = line.split("\t")
        if first == "unit":
            lives.append((cobkit.load(second), ENGINES[rest[0]], int(rest[1]), []))
        else:
            lives[-1][-1].append((int(first), second, [int(argument) for argument in rest]))
    # The commands, too, collect only once after each unit.
    gc.freeze()
    gc.disable()
    started = time.process_time()
    for cob, engine, ticks, cues in lives:
        machine, now = Machine(cob, engine), 0
        for tick, script, arguments in cues:
            if tick > now:
                machine.advance(tick - now)
                now = tick
            machine.call(script, *arguments)
        machine.advance(ticks - now)
        gc.collect(0)
    print(time.process_time() - started)


if __name__ == "__main__":
    main()
