"""Times the live viewer in Chromium: `python -m benchmarks.viewer_speed [SCRIPT]`.

It gives the script time of a frame during playback, and the time from a save to the page showing the new run. Without
SCRIPT it writes a unit of 60 pieces that all move. SCRIPT is touched, and is not changed.
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from examples.make_models import Piece, as_s3o, tube

PIECES, FRAMES, SAVES = 60, 200, 15
EXAMPLE = Path(__file__).parent.parent / "examples" / "outpost"

_PLAY = """frames => import("viewer/store.js").then(({ watch }) => new Promise((resolve) => {
  watch(["moment"], () => --frames || resolve());
}))"""
_WATCH_RUNS = """import("viewer/store.js").then(({ watch }) => watch(["run"], () => (window.shownAt = Date.now())))"""


def write_unit(game: Path) -> Path:
    """Writes a copy of the example game whose walker has six limbs of ten pieces, and returns its script."""
    shutil.copytree(EXAMPLE, game, ignore=shutil.ignore_patterns("*.cob"))
    limbs = []
    for first in range(0, PIECES, 10):
        tail: list[Piece] = []
        for number in reversed(range(first, first + 10)):
            offset = (0, 4, 0) if number > first else (first - 25, 0, 0)
            tail = [Piece(f"p{number}", offset, tube("y", (0, 0, 0), 4, 1.5, sides=16), tail)]
        limbs += tail
    (game / "objects3d/walker.s3o").write_bytes(as_s3o(limbs[0]._replace(children=[*limbs[0].children, *limbs[1:]])))
    names = [f"p{number}" for number in range(PIECES)]
    lines = [f"piece {', '.join(names)};", "Walk() { while (1) {"]
    for angle in (12, -12):
        lines += [*[f"turn {name} to x-axis <{angle}> speed <60>;" for name in names], "sleep 400;"]
    lines += ["} }", "StartMoving() { start-script Walk(); }", "AimWeapon1(heading, pitch) { return 1; }"]
    script = game / "scripts/walker.bos"
    script.write_text("\n".join([*lines, "QueryWeapon1(piecenum) { piecenum = p9; }"]))
    return script


def frame_milliseconds(page: Page) -> float:
    """Returns the CPU time of JavaScript for each frame that shows a new tick."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate(_PLAY, FRAMES)
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    return float(1000 * metrics["ScriptDuration"] / FRAMES)


def replay_milliseconds(page: Page, script: Path) -> float:
    """Returns the time on the wall clock from a save until the page has the new run."""
    page.wait_for_timeout(300)
    saved = time.time() * 1000
    os.utime(script)
    page.wait_for_function("saved => window.shownAt > saved", arg=saved, polling=100)
    return float(page.evaluate("window.shownAt") - saved)


def main(script: Path) -> None:
    """Has the unit walk and fire with a piece chosen, and prints the figures."""
    command = [sys.executable, "-m", "cobkit", "view", str(script), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            assert server.stdout
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(server.stdout.readline().strip())
            page.locator("#tree div").nth(1).click()
            for order in page.locator("#orders button:visible:text-matches('Walk|Attack')").all():
                order.click()
            page.wait_for_timeout(1000)
            print(f"frame:  {frame_milliseconds(page):.2f} ms of script time")
            page.evaluate(f"location.hash = 't=10'; {_WATCH_RUNS}")
            times = [replay_milliseconds(page, script) for _ in range(SAVES)]
            print(f"replay: {statistics.median(times):.0f} ms (median), {min(times):.0f} to {max(times):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if sys.argv[1:] else write_unit(Path(folder, "game")))
