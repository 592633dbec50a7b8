"""Ways to look into the viewer's page, for the tests that drive it in a browser."""

import io

from PIL import Image

HOSTILE = "</script><img src=x onerror=document.title=1>@MODULES@"


def look(page, expression):
    """Returns the value of some JavaScript that may use the page's `state`."""
    return page.evaluate(f"import('viewer/store.js').then(({{ state }}) => {expression})")


def wait_until(page, expression):
    page.evaluate(
        f"""import('viewer/store.js').then(async ({{ state }}) => {{
        const deadline = Date.now() + 60000;
        while (!({expression})) {{
            if (Date.now() > deadline) throw new Error('it never came true');
            await new Promise((resolve) => setTimeout(resolve, 20));
        }}
        await new Promise(requestAnimationFrame);
        }})"""
    )


def go_to(page, seconds):
    page.evaluate(f"location.hash = 't={seconds}'")
    wait_until(page, f"state.moment.tick === {round(seconds * 30)} && !state.isPlaying")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def line(page, text):
    """Returns the first row of the source that holds some text."""
    return page.locator("#source .row", has_text=text).first


def click_at(page, point):
    """Clicks where a point of the unit's space is drawn."""
    pixel = page.evaluate(
        "point => import('viewer/camera.js').then(({ View }) => new View(marks.getBoundingClientRect()).project(point))",
        point,
    )
    page.locator("#marks").click(position=dict(zip("xy", pixel)))


def pixels(page, colour, slack=40):
    """Counts the points of the viewport that have about this colour, apart from those of its legend."""
    picture = Image.open(io.BytesIO(page.locator("#viewport").screenshot())).convert("RGB")
    counted = picture.crop((0, 0, picture.width, picture.height - 22)).getcolors(1 << 24)
    return sum(count for count, found in counted if all(abs(a - b) <= slack for a, b in zip(found, colour)))


def inked(page, colour):
    """Counts the points of the marks over the model that have this colour."""
    return page.evaluate(
        """colour => new Promise(requestAnimationFrame).then(() => {
        const { data } = marks.getContext('2d').getImageData(0, 0, marks.width, marks.height);
        return data.filter((_, at) => at % 4 === 0 && colour.every((part, n) => Math.abs(data[at + n] - part) < 12)).length;
        })""",
        list(bytes.fromhex(colour)),
    )
