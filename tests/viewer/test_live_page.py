"""The page of `cobkit view`, in a real browser."""

import math
import re
import runpy

import pytest
from helpers import EXAMPLE
from playwright.sync_api import expect
from viewer_helpers import click_at, go_to, inked, line, look, press, wait_until


@pytest.fixture
def view(serve, game, page):
    def open_page(path=""):
        page.goto(serve(game / path).address)
        page.wait_for_selector("#source .row")

    return open_page


def done(page, count):
    """Waits for the run with that many actions, and goes to three seconds after the last."""
    wait_until(page, f"state.actions.length === {count} && state.isPlaying")
    go_to(page, look(page, "state.actions.at(-1).tick") / 30 + 3)


def act(page, name):
    count = look(page, "state.actions.length")
    press(page, name)
    done(page, count + 1)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_a_game_has_a_list_of_units_with_a_search(view, page):
    view()
    units = page.locator("#unit-list button:visible")
    expect(units).to_have_text(["builder", "radar", "tank", "walker"])
    units.nth(1).click()
    expect(page.locator("h1")).to_have_text("radar")
    expect(page.locator("#orders button:visible")).to_have_text(["Activate", "Deactivate", "Hit", "Kill"])
    page.locator("#unit-search").fill("K")
    expect(units).to_have_text(["tank", "walker"])
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#tree")).to_contain_text("left_thigh")
    expect(page.locator("#files")).to_have_value("walker.bos")
    page.reload()
    expect(page.locator("h1")).to_have_text("walker")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_buttons_give_orders(view, page):
    view("scripts/walker.bos")
    threads, ports = page.locator("#thread-list"), page.locator("#ports")
    act(page, "Walk")
    expect(threads).to_contain_text("Walk")
    page.get_by_role("button", name="Stop", exact=True).press("Enter")
    done(page, 2)
    expect(threads).not_to_contain_text("Walk")
    act(page, "Hit")
    expect(ports).to_contain_text("HEALTH 75")
    press(page, "Kill")
    wait_until(page, "state.run.record.effects.some(([, kind]) => kind === 'explode') && !state.isPlaying")
    press(page, "Walk")
    expect(page.locator("#status")).to_have_text("Walk: the unit is dead by now")
    page.get_by_role("tab", name="Actions").click()
    press(page, "Remove all")
    wait_until(page, "state.actions.length === 0 && state.run.record.effects.length === 0")
    page.select_option("#mode", "Whole life")
    wait_until(page, "state.run.record.stages.at(-1)[1] === 'die'")


def test_a_unit_builds_and_is_switched(view, page):
    view()
    act(page, "Build")
    expect(page.locator("#ports")).to_contain_text("INBUILDSTANCE 1")
    act(page, "Stop building")
    expect(page.locator("#ports")).to_contain_text("INBUILDSTANCE 0")
    press(page, "radar")
    expect(page.locator("h1")).to_have_text("radar")
    for name, value in (("Deactivate", 0), ("Activate", 1)):
        act(page, name)
        expect(page.locator("#ports")).to_contain_text(f"ACTIVATION {value}")


def test_a_click_on_the_ground_fires_there(view, page):
    view("scripts/tank.bos")
    click_at(page, [22, 0, 8])
    done(page, 1)
    assert look(page, "state.run.record.shots[0][2]") == pytest.approx([22, 0, 8], abs=0.5)
    assert inked(page, "ff6bcb")
    page.locator("#tree").get_by_text("turret").click()
    expect(page.locator(".channel .value")).to_have_text(re.compile(r"\d°"))
    assert float(page.inner_text(".channel .value")[:-1]) == pytest.approx(math.degrees(math.atan2(22, 8)), abs=2)
    page.get_by_role("button", name="Attack", exact=True).press("Enter")
    done(page, 2)
    assert look(page, "state.run.record.shots.at(-1)[2]") != pytest.approx([22, 0, 8], abs=1)


def test_calls_and_ports_are_saved_as_a_scenario(view, page, cli):
    view("scripts/tank.bos")
    page.get_by_role("tab", name="Actions").click()
    page.get_by_label("Script to call").fill("AimWeapon1(<45>, 0)")
    page.keyboard.press("Enter")
    done(page, 1)
    page.get_by_label("Port", exact=True).fill("HEALTH")
    page.get_by_label("Value").fill("30")
    press(page, "Set")
    done(page, 2)
    assert look(page, "state.run.record.effects[0][1]") == "emit-sfx"
    page.get_by_label("Script to call").fill("AimWeapn1")
    press(page, "Call")
    done(page, 3)
    expect(page.locator(".action-row").last).to_contain_text("did you mean 'AimWeapon1'?")
    page.locator(".action-row").last.get_by_text("remove").click()
    expect(page.locator(".action-row")).to_have_count(2)
    press(page, "Save as a scenario")
    expect(page.locator("#status")).to_contain_text("tank-2.yaml")
    assert cli("test", "game/tests/tank-2.yaml").status == 0


def test_a_save_replays_to_the_same_moment(view, page, game):
    script, header = game / "scripts/tank.bos", game / "scripts/damage.h"
    view("scripts/tank.bos")
    page.get_by_role("tab", name="Actions").click()
    page.get_by_label("Script to call").fill("AimWeapon1(<45>, 0)")
    page.keyboard.press("Enter")
    done(page, 1)
    go_to(page, 3.5)
    page.locator("#tree").get_by_text("turret").click()
    page.locator("#marks").press("ArrowLeft")
    angle, camera = page.locator(".channel .value"), look(page, "state.camera")
    expect(angle).to_have_text("45.0°")
    edit(script, "y-axis heading", "y-axis heading / 3")
    expect(angle).to_have_text("15.0°")

    edit(script, "\tsleep restore_delay;", "\tsleep restore_dealy;")
    expect(page.locator("#banner")).to_contain_text("tank.bos:27")
    expect(line(page, "sleep restore_dealy").locator(".note.error")).to_contain_text("restore_delay")
    expect(angle).to_have_text("15.0°")
    edit(script, "restore_dealy", "restore_delay")
    expect(page.locator("#banner")).to_be_empty()

    edit(header, "#define LEAVE_HEAP", "#define heading pitch\n#error broken")
    expect(page.locator("#files")).to_have_value("damage.h")
    expect(line(page, "#error broken").locator(".note.error")).to_be_visible()
    edit(header, "#define heading pitch\n#error broken", "#define LEAVE_HEAP")
    edit(header, "sleep 200 + health * 20", "sleep 7777")
    wait_until(page, "Object.values(state.run.record.sleeps).includes(7777)")

    maker = runpy.run_path(str(EXAMPLE.parent / "make_models.py"))
    tank = maker["tank"]()
    (game / "objects3d/tank.s3o").write_bytes(
        maker["as_s3o"](tank._replace(children=[maker["Piece"]("flag", (0, 9, 0)), *tank.children]))
    )
    expect(page.locator("#tree")).to_contain_text("flag")
    expect(page.locator("#tree [aria-selected=true]")).to_have_text("turret")
    assert look(page, "[state.moment.tick, state.camera]") == [105, camera]


def test_a_script_that_has_never_compiled_shows_its_error(view, page, game):
    script = game / "scripts/new.bos"
    script.write_text("piece base;\nCreate() { hide bse; }\n")
    view("scripts/new.bos")
    expect(line(page, "hide bse").locator(".note.error")).to_contain_text("base")
    edit(script, "bse", "base")
    expect(page.locator("#tree")).to_have_text("base")


def test_the_profile_follows_the_source(view, page, game):
    view("scripts/tank.bos")
    page.get_by_role("tab", name="Profile").click()
    expect(page.locator(".polling")).to_contain_text("SmokeWhenHurt")
    edit(game / "scripts/tank.bos", "start-script SmokeWhenHurt();", "")
    expect(page.locator(".polling")).to_have_count(0)


def test_a_run_grows_when_its_end_is_reached(view, page):
    view("scripts/walker.bos")
    ticks = look(page, "state.run.record.ticks")
    press(page, "To the end")
    wait_until(page, f"state.run.record.ticks > {ticks}")
    assert look(page, "state.moment.tick") == ticks


LUA = """local turret, flare = piece("turret", "flare")
include("pace.lua")
local function Slide(steps)
	for step = 1, steps do
		Move(turret, x_axis, step)
		Sleep(PACE)
	end
end
function script.StartMoving() StartThread(Slide, 2) end
"""


def test_a_lua_script_has_its_lines_locals_and_signs(view, page, game):
    (game / "scripts/tank.lua").write_text(LUA)
    (game / "scripts/pace.lua").write_text("PACE = 100\n")
    (game / "units/tank.lua").write_text(
        re.sub(
            r"objectName", 'script = "tank.lua", objectName', (game / "units/tank.lua").read_text(), flags=re.I
        ).replace("tank.cob", "tank.lua")
    )
    view("scripts/tank.lua")
    act(page, "Walk")
    line(page, "Sleep(PACE)").locator(".number").click()
    page.keyboard.press("p")
    expect(page.locator(".thread.running")).to_contain_text("in Slide tank.lua:6")
    expect(page.locator(".thread.running")).to_contain_text("step 2")
    line(page, "Move(turret").locator(".piece").click()
    expect(page.locator(".channel")).to_contain_text("move x2.00tank.lua:5")
    assert look(page, "state.scene.place(state.run.record, state.run.pose(state.moment))[1].matrix[12]") == 2
    edit(game / "scripts/pace.lua", "100", "700")
    wait_until(page, "Object.values(state.run.record.sleeps).includes(700)")
    edit(game / "scripts/tank.lua", "steps do", "steps od")
    expect(line(page, "steps od").locator(".note.error")).to_contain_text("'do' expected")


def test_a_slow_run_is_shown_up_to_the_present_first(view, page, game):
    # To the page's clock, each request now takes a second.
    page.add_init_script("let seconds = 0; performance.now = () => 1000 * seconds++")
    view("scripts/tank.bos")
    ticks = look(page, "state.run.record.ticks")
    page.evaluate(
        "import('viewer/store.js').then(({ state, watch }) => watch(['run'], () => (window.ends ??= []).push(state.run.record.ticks)))"
    )
    edit(game / "scripts/tank.bos", "3000", "30")
    wait_until(page, "window.ends?.length > 1")
    assert page.evaluate("ends.slice(0, 2)") == [look(page, "state.moment.tick") + 30, ticks]
