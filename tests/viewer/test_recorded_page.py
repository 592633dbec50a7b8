"""The page of `simulate --html`, in a real browser."""

import re
from pathlib import Path

import pytest
from helpers import EXAMPLE
from playwright.sync_api import expect
from viewer_helpers import HOSTILE, click_at, go_to, inked, line, look, pixels, press, wait_until

from cobkit.base.settings import Settings
from cobkit.sim.driver import RunOptions, play
from cobkit.sim.load import load_unit
from cobkit.workspace import Workspace

AIM = "AimWeapon1(<90>, <10>)"
NESTED = """piece base, arm;
static-var total;
Inner(n)
{
	turn arm to x-axis <30> now;
	total = total + n;
	sleep 100;
}
Outer()
{
	var i;
	set-signal-mask 4;
	for (i = 1; i < 4; ++i)
	{
		call-script Inner(i * 10);
	}
	move arm to y-axis [1] speed [1];
	wait-for-move arm along y-axis;
}
Create()
{
	hide base;
}
"""


@pytest.fixture
def show(cli, page):
    def open_page(*arguments):
        outcome = cli("simulate", *arguments, "--html", "run.html")
        assert Path("run.html").exists(), outcome
        page.goto(Path("run.html").resolve().as_uri())
        page.wait_for_selector("body:not(.no-run)")

    return open_page


def test_the_model_has_its_texture_and_the_page_fits_the_window(show, page):
    show(EXAMPLE / "scripts/walker.bos")
    wait_until(page, "state.repaints > 2")
    assert pixels(page, (60, 125, 255)) > 30, "the torso has the team's colour"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for part in ("#viewport", "#play", "#ruler"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_the_page_puts_pieces_where_the_simulator_does(show, page, game):
    script = game / "scripts/walker.bos"
    moves = "turn torso to z-axis <20> now; turn torso to x-axis <-30> now; spin torso around y-axis speed <170>; move guns to x-axis [1] speed [1];"
    script.write_text(script.read_text() + f"Bend() {{ {moves} }}")
    show(script, "--call=Bend", "--ticks=70")
    page.keyboard.press("End")
    machine = play(load_unit(str(script), Settings(), Workspace()), RunOptions(call="Bend", ticks=70)).machine
    drawn = look(
        page,
        "state.scene.place(state.run.record, state.run.pose(state.moment)).map((joint) => joint.matrix.slice(12, 15))",
    )
    for joint, place in zip(machine.pieces.joints, drawn, strict=True):
        assert place == pytest.approx(machine.pieces.position(joint.piece, machine.motion.values), abs=0.01)


def test_a_piece_that_is_chosen_anywhere_is_shown_everywhere(show, page):
    def check(name):
        expect(page.locator("#tree [aria-selected=true]")).to_have_text(name)
        expect(page.locator("#source .piece.chosen").first).to_have_text(name)
        expect(page.locator("#lane-names .chosen")).to_have_text(name)
        assert look(page, "state.scene.joints[state.chosen.joint].name") == name
        assert all(inked(page, colour) for colour in ("ff7b72", "7ee787", "79c0ff")), "its axes are drawn"

    show(EXAMPLE / "scripts/tank.bos")
    assert (pixels(page, (225, 170, 90), 30), inked(page, "7ee787")) == (0, 0)
    click_at(page, [0, 15, 0])
    check("turret")
    assert pixels(page, (190, 160, 120), 45) > 10
    page.locator("#tree").get_by_text("barrel").click()
    check("barrel")
    expect(line(page, "move barrel")).to_have_class(re.compile("mover"))
    page.keyboard.press("ArrowUp")
    check("gun")
    line(page, "wait-for-move").locator(".piece").click()
    check("barrel")
    page.locator("#chart").click(position={"x": 50, "y": 10})
    check("turret")
    line(page, "wait-for-turn turret").click()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    check("gun")
    page.keyboard.press("Escape")
    expect(page.locator("#tree [aria-selected=true]")).to_have_count(0)


def test_the_target_the_ray_shots_and_effects_are_drawn(show, page):
    show(EXAMPLE / "scripts/tank.bos")
    marks = {"target": "ff6bcb", "ray": "67e8f9", "shot": "ffe066", "effect": "ffa657"}
    assert [name for name, colour in marks.items() if inked(page, colour)] == []
    go_to(page, (look(page, "state.run.record.shots[0][0]") + 1) / 30)
    assert [name for name, colour in marks.items() if inked(page, colour)] == list(marks)


def test_the_camera_is_free_during_playback(show, page):
    show(EXAMPLE / "scripts/walker.bos")
    first = look(page, "state.camera")
    press(page, "Play")
    page.locator("#marks").hover()
    page.mouse.wheel(0, -300)
    page.mouse.down()
    page.locator("#marks").hover(position={"x": 30, "y": 60})
    page.mouse.up()
    wait_until(page, f"state.camera.distance < {first['distance']} && state.camera.yaw > {first['yaw']}")
    dragged = look(page, "state.camera")
    for key in ("ArrowLeft", "+", "Shift+ArrowUp"):
        page.keyboard.press(key)
    moved = look(page, "state.camera")
    assert (
        moved["yaw"] > dragged["yaw"],
        moved["distance"] < dragged["distance"],
        moved["centre"] != dragged["centre"],
    ) == (True,) * 3
    wait_until(page, f"state.moment.tick > {look(page, 'state.moment.tick') + 3}")
    assert look(page, "[state.camera, state.isPlaying]") == [moved, True]
    press(page, "Show less time")
    page.keyboard.press("Space")
    page.keyboard.press("f")
    assert look(page, "[state.camera.yaw, state.isPlaying]") == [first["yaw"], False]


def test_a_click_on_the_timeline_goes_to_that_time(show, page):
    show(EXAMPLE / "scripts/tank.bos", "--call", AIM, "--ticks=60")
    width = page.locator("#ruler").bounding_box()["width"]
    page.locator("#ruler").click(position={"x": width * 3 / 4, "y": 25})
    expect(page.locator("#clock")).to_have_text("1.50 s, tick 45")
    page.get_by_role("tab", name="Lives").click()
    expect(page.locator("#lane-names")).to_contain_text("RestoreAfterDelay")
    expect(page.locator("#lives-legend")).to_be_visible()
    page.locator("#chart").click(position={"x": width / 2, "y": 5})
    expect(page.locator("#clock")).to_have_text("1.00 s, tick 30")
    press(page, "Show less time")
    page.locator("#ruler").click(position={"x": width / 3, "y": 25})
    expect(page.locator("#clock")).to_have_text("0.83 s, tick 25")
    for key, tick in (("ArrowRight", 26), ("Shift+ArrowRight", 56), ("ArrowLeft", 55), ("Home", 0)):
        page.keyboard.press(key)
        expect(page.locator("#clock")).to_contain_text(f"tick {tick}")
    go_to(page, 0.5)
    press(page, "One tick on")
    expect(page.locator("#clock")).to_have_text("0.53 s, tick 16")


@pytest.mark.parametrize("engine", ["spring", "ta"])
def test_the_debugger_runs_both_ways(show, page, write, engine):
    show(write("a.bos", NESTED), "--engine", engine, "--call=Outer")
    running, card, statics = page.locator(".row.running"), page.locator(".thread.running"), page.locator("#statics")
    line(page, "total = total + n").locator(".number").click()
    press(page, "To the end")
    expect(statics).to_have_text("total 60")
    for total, n in ((30, 30), (10, 20)):
        press(page, "To the previous breakpoint")
        expect(statics).to_have_text(f"total {total}")
        expect(card).to_contain_text(f"in Inner a.bos:6called from Outer a.bos:15mask 4n {n}")
    page.keyboard.press(".")
    expect(running).to_contain_text("sleep 100")
    expect(statics).to_have_text("total 30")
    page.keyboard.press(",")
    press(page, "One statement back")
    expect(running).to_contain_text("turn arm")
    expect(statics).to_have_text("total 10")
    page.keyboard.press("ArrowRight")
    expect(running).to_have_count(0)
    expect(page.locator("#thread-list")).to_contain_text("sleeps 100 ms, goes on at")
    expect(line(page, "sleep 100")).to_have_class(re.compile("paused"))
    press(page, "Play")
    expect(card).to_contain_text("n 30")
    expect(page.locator("#play")).to_have_text("Play")
    line(page, "hide base").click(position={"x": 60, "y": 5})
    page.keyboard.press("b")
    for key in "pppn":
        page.keyboard.press(key)
    expect(card).to_contain_text("n 10")
    go_to(page, 1)
    expect(page.locator("#thread-list")).to_contain_text("waits for arm, move y")


def test_a_piece_names_the_lines_that_moved_it(show, page, write):
    show(write("a.bos", NESTED), "--engine=spring", "--call=Outer")
    page.locator("#tree").get_by_text("arm").click()
    press(page, "To the end")
    expect(page.locator(".channel")).to_have_text(
        [re.compile(r"move y2\.50a\.bos:17 at 0\.40 s"), re.compile(r"turn x30\.0°a\.bos:5 at")]
    )
    page.locator(".channel .link").first.click()
    expect(page.locator(".row.running")).to_contain_text("move arm")
    expect(page.locator(".channel")).to_have_count(1)
    page.keyboard.press("Home")
    page.locator(".channel .link").click()
    expect(page.locator("#piece-details")).to_have_text("No line has moved this piece yet.")
    page.keyboard.press(".")
    expect(page.locator(".channel .value")).to_have_text("30.0°")


def test_a_finding_shows_its_moment_piece_and_line(show, page, game):
    def check():
        expect(page.locator("#clock")).to_contain_text(f"tick {tick}")
        expect(page.locator("#tree [aria-selected=true]")).to_have_text("turret")
        expect(page.locator(".row.caret")).to_contain_text("turn turret to y-axis <0> - heading")
        expect(page.locator(".row.caret .note")).to_contain_text("error:")

    script = game / "scripts/tank.bos"
    script.write_text(script.read_text().replace("y-axis heading", "y-axis <0> - heading"))
    show(script)
    tick = look(page, "state.run.record.findings[0].tick")
    assert tick > 0
    expect(page.locator(".marker.error")).to_be_in_viewport()
    page.locator(".marker.error").click()
    check()
    for key in ("Home", "Escape"):
        page.keyboard.press(key)
    page.get_by_role("tab", name="Threads").focus()
    for key in ("ArrowRight", "Tab", "Enter"):
        wait_until(page, "true")
        page.keyboard.press(key)
    check()


def test_the_profile_is_a_heat_map(show, page):
    show(EXAMPLE / "scripts/walker.bos")
    page.get_by_role("tab", name="Profile").click()
    expect(page.locator(".polling")).to_contain_text("SmokeWhenHurt")
    expect(line(page, "STEP(left, right)")).not_to_have_class(re.compile("hot"))
    page.get_by_role("button", name="moving").press("Enter")
    expect(line(page, "STEP(left, right)").locator(".heat")).to_have_text(re.compile(r"[34]\d\.\d%"))
    page.locator(".polling .link").click()
    expect(page.locator(".row.caret.hot")).to_contain_text("sleep 200 + health")
    page.get_by_role("tab", name="Threads").click()
    expect(page.locator(".hot")).to_have_count(0)


def test_names_and_source_stay_text(show, page, write):
    listing = f'.piece "{HOSTILE}"\n.script Create\n    ; {HOSTILE}\n    HIDE 0\n    PUSH_CONST 0\n    RETURN\n'
    show(write("a.coba", listing), "--call=Create")
    expect(page.locator("#tree")).to_have_text(HOSTILE)
    expect(line(page, "; </script>")).to_contain_text(HOSTILE)
    assert (page.title(), page.locator("img").count()) == ("a.coba", 0)


def test_a_binary_is_shown_decompiled(show, page, write):
    show(write("lone.cob", (EXAMPLE / "scripts/tank.cob").read_bytes()), "--engine=spring", "--call", AIM)
    expect(page.locator(".row.paused").first).to_contain_text("wait-for-turn turret")
    expect(page.locator("#remarks")).to_contain_text("No model was found")


def test_steps_can_stay_in_one_thread(show, page):
    show(EXAMPLE / "scripts/walker.bos")
    go_to(page, 1)
    page.get_by_role("button", name="SmokeWhenHurt").click()
    first = look(page, "state.moment.step")
    for _ in range(8):
        page.keyboard.press(".")
        wait_until(page, "true")
        assert "SmokeWhenHurt" in page.inner_text(".thread.running .name")
    assert look(page, "state.moment.step") > first + 8, "the statements of other threads were passed over"
