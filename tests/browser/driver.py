"""Works the page as a person would, and reads it through the ticks that a person sees."""

import json
import re
from contextlib import contextmanager

import numpy as np

DATA = re.compile(r'(?<=id="data">).*?(?=</script>)', re.DOTALL)


@contextmanager
def edited_data(path):
    """Changes the data in a written page, for cases that no built-in task gives."""
    text = path.read_text()
    data = json.loads(DATA.search(text)[0])
    yield data
    path.write_text(DATA.sub(lambda _: json.dumps(data), text, count=1))


class Figure:
    def __init__(self, element):
        self.element = element

    def axis(self, name):
        """The pixels in one unit, and the pixel of zero."""
        ticks = self.element.locator(f".{name}-tick").evaluate_all(
            "(ticks, name) => ticks.map(tick => [tick.textContent, tick.getAttribute(name)])", name
        )
        values, pixels = np.char.replace(ticks, "\N{MINUS SIGN}", "-").astype(float).T
        return np.polyfit(values, pixels, 1)

    def points(self, selector):
        """The vertices of a path, in the units of the axes."""
        outline = self.element.locator(selector).get_attribute("d")
        pixels = np.array(re.findall(r"[ML]([-\d.]+),([-\d.]+)", outline), dtype=float)
        scale, zero = np.transpose([self.axis("x"), self.axis("y")])
        return (pixels - zero) / scale

    def centre(self, selector):
        points = self.points(selector)
        return (points.min(axis=0) + points.max(axis=0)) / 2

    def on_screen(self, x, y):
        box = self.element.locator(".surface").bounding_box()
        return box["x"] + np.polyval(self.axis("x"), x), box["y"] + np.polyval(self.axis("y"), y)


class Viewer:
    """An open page. Its clock stands still except in `wait`, so no test depends on timing."""

    def __init__(self, page, url):
        self.page = page
        self.problems = []
        self.own_urls = {url, url + "run"}
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.route("**/*", self._screen_request)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.goto(url)
        assert self.problems == []
        self.data = json.loads(page.text_content("#data"))
        self.arena = Figure(page.locator("#arena figure"))

    def _note_message(self, message):
        if message.type in ("error", "warning"):
            self.problems.append(message.text)

    def _screen_request(self, route):
        if route.request.url in self.own_urls:
            route.continue_()
        else:
            self.problems.append(f"outside request: {route.request.url}")
            route.abort()

    def episode(self, place=0, group=-1):
        return self.data["groups"][group]["episodes"][place]

    def plot(self, name, table="states"):
        return Figure(self.page.locator(f'figure.{table}:has(.name:text-is("{name}"))'))

    def wait(self, seconds):
        self.page.clock.run_for(round(1000 * seconds))

    def step(self):
        return float(self.page.input_value("#scrubber"))

    def scrub(self, step):
        self.page.fill("#scrubber", str(step))

    def marker(self):
        return self.arena.points(".trail")[-1]

    def type(self, name, text):
        self.page.fill(f'input[name="{name}"]', str(text))
        self.page.keyboard.press("Enter")
        self.settle()

    def number(self, name):
        text = self.page.input_value(f'input[name="{name}"]')
        return float(text.replace("\N{MINUS SIGN}", "-"))

    def settle(self):
        """Waits for the server's answer to every change so far."""
        self.page.wait_for_selector('#replay:not([aria-busy="true"])')
