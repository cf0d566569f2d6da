from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect


def test_a_map_is_shaded_where_its_cells_are(visit, write_page):
    Path("map.csv").write_text("0,0,0,0\n0,0,0,0\n0,9,9,3\n")
    world = ("--set", "map=map.csv", "--set", "map.resolution=2")
    arena = visit(write_page("plan", "diffdrive", "--episodes", 1, "--steps", 5, *world)).arena
    for shade, opacity, corners in [
        (0, 1 / 3, [[0.5, -1.5], [2.5, 0.5]]),
        (1, 1, [[-3.5, -1.5], [0.5, 0.5]]),
    ]:
        cells = f".cells >> nth={shade}"
        assert arena.points(cells) == pytest.approx(np.array(corners), abs=0.01)
        assert float(arena.element.locator(cells).get_attribute("opacity")) == opacity


def test_a_track_is_in_sight_and_has_its_width(visit, write_page):
    arena = visit(write_page("plan", "racecar", "--episodes", 1, "--steps", 5)).arena
    band = arena.element.locator(".band")
    assert float(band.get_attribute("stroke-width")) == pytest.approx(8 * arena.axis("x")[0], 0.01)
    frame = arena.element.locator(".surface").bounding_box()
    for point in arena.points(".band")[::40]:
        x, y = arena.on_screen(*point)
        assert 0 < x - frame["x"] < frame["width"]
        assert 0 < y - frame["y"] < frame["height"]


def test_a_delayed_plan_is_plotted_from_when_it_takes_effect(visit, write_page):
    timing = ("--control-period", 0.075, "--delay", 0.15, "--steps", 30)
    viewer = visit(write_page("plan", "quadrotor", "--episodes", 1, *timing))
    viewer.scrub(5)
    expect(viewer.page.locator("#time")).to_have_text("0.19 / 1.50 s")
    times = viewer.plot("z").points(".plan")[:, 0]
    assert times[[0, -1]] == pytest.approx([0.3, 1.8], abs=0.01)


def test_a_violation_is_named(visit, write_page):
    job = ("plan", "quadrotor", "--episodes", 1, "--steps", 30, "--plant", "mass=3")
    viewer = visit(write_page(*job))
    for part in ("#summary", "#episode", "#cost"):
        expect(viewer.page.locator(part)).to_contain_text("violation")
