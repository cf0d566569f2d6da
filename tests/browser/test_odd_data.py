from pathlib import Path

import pytest
from driver import edited_data
from playwright.sync_api import expect


def test_a_file_name_shows_as_text(visit, write_page, policy):
    Path("<").mkdir()
    viewer = visit(write_page("eval", policy.rename("</script><b>.json"), "--episodes", 2))
    expect(viewer.page.locator("h1")).to_contain_text("</script><b>")
    expect(viewer.page.locator("b")).to_have_count(0)


def test_a_missing_state_leaves_a_gap(visit, eval_page):
    with edited_data(eval_page) as data:
        episode = data["groups"][0]["episodes"][0]
        for state, frame in zip(episode["states"][20:30], episode["frames"][20:30], strict=True):
            state[0] = frame["marker"][0] = None
    viewer = visit(eval_page)
    viewer.scrub(25)
    plot = viewer.plot("x")
    assert plot.element.locator(".curve").get_attribute("d").count("M") == 2
    assert not any(1.95 < time < 2.95 for time, _ in plot.points(".curve"))
    expect(plot.element.locator(".readout")).to_have_text("not finite")
    assert viewer.arena.element.locator(".route").get_attribute("d").count("M") == 2


def test_a_run_that_diverges_still_plays(cem, visit, write_page):
    cem.json("train", "pendulum", "--iterations", 2, "--out", "policy.json")
    viewer = visit(write_page("eval", "policy.json", "--set", "length=0", status=1))
    assert None in viewer.episode()["states"][-1]
    viewer.wait(1)
    assert viewer.step() > 0
    assert "NaN" not in viewer.page.inner_html("#stage")


def test_a_model_without_a_drawing_or_a_time_step_gets_plots(visit, eval_page):
    with edited_data(eval_page) as data:
        for episode in data["groups"][0]["episodes"]:
            episode["dt"] = episode["frames"] = episode["view"] = None
    viewer = visit(eval_page)
    viewer.wait(1)
    names = data["state_names"] + data["control_names"] + data["term_names"]
    expect(viewer.page.locator("#plots .name")).to_have_text(names)
    expect(viewer.page.locator("#arena")).to_be_hidden()
    expect(viewer.plot("x").element.locator(".x-label")).to_have_text("step")
    assert viewer.plot("x").centre(".cursor")[0] == pytest.approx(20, abs=1)


def test_an_episode_of_no_steps_shows_its_start(visit, eval_page):
    with edited_data(eval_page) as data:
        episode = data["groups"][0]["episodes"][0]
        episode.update({key: episode[key][:1] for key in ("steps", "states", "frames")})
        episode.update(controls=[], terms=[], view=None)
    viewer = visit(eval_page)
    viewer.wait(2)
    assert viewer.marker() == pytest.approx(episode["states"][0][:2], abs=0.05)


def test_a_large_evaluation_says_what_it_left_out(visit, write_page, policy):
    viewer = visit(write_page("eval", policy, "--episodes", 10000))
    expect(viewer.page.locator("#notes")).to_contain_text("of 10000 episodes")
