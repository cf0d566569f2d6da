import numpy as np
import pytest
from driver import edited_data
from playwright.sync_api import expect


def near(position):
    # Pixels are rounded to hundredths, and one is about a unit of the car's world.
    return pytest.approx(position, abs=0.05)


def test_the_car_moves_in_simulated_real_time(visit, eval_page):
    viewer = visit(eval_page)
    before = viewer.arena.centre(".body >> nth=0")
    viewer.wait(2)
    # The last frame drawn may be a thirtieth of a second old.
    assert viewer.step() * viewer.episode()["dt"] == pytest.approx(2, abs=0.04)
    assert np.linalg.norm(viewer.arena.centre(".body >> nth=0") - before) > 5


def test_pause_speed_and_looping(visit, eval_page):
    viewer = visit(eval_page)
    viewer.page.get_by_role("button", name="Pause").click()
    viewer.wait(1)
    assert viewer.step() == 0

    viewer.page.select_option("#speed", "4")
    viewer.page.get_by_role("button", name="Play").click()
    viewer.wait(1)
    assert viewer.step() == pytest.approx(40, abs=2)
    viewer.wait(1.5)
    assert viewer.step() == 80
    viewer.wait(1)
    assert viewer.step() < 40


def test_reduced_motion_starts_paused(visit, eval_page):
    viewer = visit(eval_page, reduced_motion="reduce")
    viewer.wait(1)
    assert viewer.step() == 0


def test_the_scrubber_moves_the_car_between_steps_and_the_cursors(visit, eval_page):
    viewer = visit(eval_page)
    positions = np.array(viewer.episode()["states"])[:, :2]
    viewer.scrub(10.25)
    viewer.wait(1)
    assert viewer.marker() == near(0.75 * positions[10] + 0.25 * positions[11])
    for plot in viewer.plot("x"), viewer.plot("speed", "controls"):
        assert plot.centre(".cursor")[0] == pytest.approx(1.025, abs=0.01)


def test_clicking_and_dragging_on_a_plot_scrubs(visit, eval_page):
    viewer = visit(eval_page)
    plot, mouse = viewer.plot("x"), viewer.page.mouse
    height = plot.centre(".cursor")[1]
    mouse.click(*plot.on_screen(6, height))
    assert viewer.step() == pytest.approx(60, abs=1)
    mouse.down()
    mouse.move(*plot.on_screen(2, height))
    assert viewer.step() == pytest.approx(20, abs=1)


def test_episodes_are_offered_worst_first(visit, eval_page):
    viewer = visit(eval_page)
    labels = viewer.page.locator("#episode option").all_text_contents()
    episodes = viewer.data["groups"][0]["episodes"]
    episodes.sort(key=lambda episode: (episode["success"], -episode["cost"]))
    assert [label.split()[0] for label in labels] == [f"#{each['index']}" for each in episodes]
    viewer.page.select_option("#episode", index=3)
    assert viewer.marker() == near(episodes[3]["states"][0][:2])


def test_training_shows_its_curves_and_each_stage_of_the_policy(visit, write_page):
    viewer = visit(write_page("train", "navigate", "--iterations", 30, "--out", "policy.json"))
    names = viewer.page.locator("#statistics .name").all_text_contents()
    assert names[:3] == ["cost", "spread", "success rate"]
    viewer.page.select_option("#episode", index=1)
    viewer.scrub(20)
    assert viewer.marker() == near(viewer.episode(1)["states"][20][:2])
    viewer.page.select_option("#group", index=0)
    assert viewer.marker() == near(viewer.episode(1, group=0)["states"][20][:2])


def test_planning_shows_the_plan_the_elites_and_its_times(visit, write_page):
    viewer = visit(write_page("plan", "navigate", "--episodes", 1))
    viewer.scrub(5)
    plan = viewer.episode()["plans"][5]
    assert viewer.arena.points(".plan").ravel() == near(plan["plan"]["points"])
    assert viewer.arena.element.locator(".elite").count() == len(plan["elites"]) > 1
    assert viewer.plot("x").points(".plan")[0, 0] == pytest.approx(0.5, abs=0.01)
    expect(viewer.page.locator("#statistics")).to_contain_text("planning time (ms)")


def test_a_box_turns_the_short_way_between_thinned_steps(visit, eval_page):
    with edited_data(eval_page) as data:
        episode = data["groups"][0]["episodes"][0]
        episode["steps"] = [4 * step for step in episode["steps"]]
        episode["frames"][0]["shapes"] = [["box", "body", 0, 0, 40, 10, np.pi - 0.5]]
        episode["frames"][1]["shapes"] = [["box", "body", 8, 0, 40, 10, 0.5 - np.pi]]
    viewer = visit(eval_page)
    viewer.scrub(2)
    assert viewer.arena.points(".body")[0] == near([4 - 20, -5])
