import pytest
from playwright.sync_api import expect


def near(position):
    # A pointer lands on a whole pixel, which is up to two units of the car's world.
    return pytest.approx(position, abs=2)


@pytest.fixture
def live(visit, serve, policy):
    return visit(serve(policy))


def test_a_click_restarts_the_run_from_that_point(live):
    live.scrub(40)
    live.page.mouse.click(*live.arena.on_screen(-120, 90))
    live.settle()
    assert live.step() == 0
    assert live.marker() == near([-120, 90])
    assert [live.number("x"), live.number("y")] == near([-120, 90])
    live.wait(2)
    assert live.marker() != near([-120, 90])


def test_a_finger_places_the_start_and_drags_the_goal(visit, serve, policy):
    live = visit(serve(policy), viewport={"width": 380, "height": 800}, has_touch=True)
    live.page.touchscreen.tap(*live.arena.on_screen(-120, 90))
    expect(live.page.locator("#replay")).to_have_attribute("aria-busy", "false")
    assert live.marker() == near([-120, 90])
    assert live.page.evaluate("document.documentElement.scrollWidth") <= 380

    # Playwright's own touchscreen only taps.
    devtools = live.page.context.new_cdp_session(live.page)
    goal = live.number("goal_x"), live.number("goal_y")
    for phase, place in ("touchStart", goal), ("touchMove", (0, 0)), ("touchMove", (50, -150)):
        x, y = live.arena.on_screen(*place)
        devtools.send(
            "Input.dispatchTouchEvent", {"type": phase, "touchPoints": [{"x": x, "y": y}]}
        )
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    live.settle()
    assert [live.number("goal_x"), live.number("goal_y")] == near([50, -150])


def test_the_run_follows_a_dragged_goal(live):
    start, route = live.marker(), live.arena.points(".route")
    live.page.hover("#goal-handle")
    live.page.mouse.down()
    for goal in [-150, -60], [100, 20]:
        live.page.mouse.move(*live.arena.on_screen(*goal), steps=8)
        live.settle()
        assert live.arena.centre(".goal >> nth=0") == near(goal)
    live.page.mouse.up()
    live.settle()
    assert [live.number("goal_x"), live.number("goal_y")] == near([100, 20])
    assert live.marker() == near(start)
    assert live.arena.points(".route")[-1] != near(route[-1])


def test_edits_rerun_and_add_up(live):
    live.type("steps", 30)
    live.type("dt", 0.2)
    live.type("x", -55)
    expect(live.page.locator("#time")).to_have_text("0.00 / 6.00 s")
    assert live.marker()[0] == near(-55)


def test_a_refused_edit_keeps_the_last_good_run(live):
    live.type("steps", 0)
    expect(live.page.locator("#error")).to_contain_text("steps")
    expect(live.page.locator("#time")).to_have_text("0.00 / 8.00 s")
    assert live.number("steps") == 80

    live.type("steps", 40)
    expect(live.page.locator("#error")).to_be_hidden()
    expect(live.page.locator("#time")).to_have_text("0.00 / 4.00 s")
    # Chromium itself logs every refused request.
    assert "400" in live.problems.pop()


def test_typed_markup_shows_as_text(live):
    live.type("speed_limit", "</script><b>")
    expect(live.page.locator("#error")).to_contain_text("</script><b>")
    expect(live.page.locator("b")).to_have_count(0)


def test_a_task_is_planned_live(visit, serve):
    live = visit(serve("cartpole"))
    live.type("angle", 0)
    assert live.marker()[0] == pytest.approx(live.number("x"), abs=0.01)
    assert live.arena.points(".plan")[0] == pytest.approx(live.marker(), abs=0.01)
    expect(live.page.locator("#goal-handle")).to_have_count(0)
