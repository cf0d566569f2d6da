"""What the page holds and what the server answers. tests/browser looks at both in Chromium."""

import http.client
import json
import math
import re
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])


def page_data():
    return data_of(Path("page.html").read_text())


def first_episode():
    return page_data()["groups"][0]["episodes"][0]


def test_a_large_evaluation_stays_small_and_shows_the_worst_first(cem, policy):
    cem.json("eval", policy, "--episodes", 10_000, "--html", "page.html", "--out", "run.csv")
    assert Path("page.html").stat().st_size < 5e6
    data = page_data()
    episodes = data["groups"][0]["episodes"]
    assert f"{len(episodes)} of 10000 episodes" in data["notes"][0]
    assert sum(data["cost_histogram"]["counts"]) == 10_000

    with Path("run.csv").open() as rows:
        steps = np.array([row.rpartition(",")[2] for row in rows][1:], float).reshape(10_000, 81)
    failed = steps[:, -1] > -11_000
    worst = np.lexsort([-steps.sum(1), ~failed])[:5]
    assert [episode["index"] for episode in episodes[:5]] == list(worst)
    np.testing.assert_allclose(np.sum(episodes[0]["terms"], 1), steps[worst[0], :-1], rtol=1e-5)


@pytest.mark.parametrize(
    "job",
    [
        "plan cartpole --episodes 30 --samples 64",
        "plan pendulum --episodes 3 --steps 30000 --samples 8 --iterations 1 --horizon 200",
        "train cartpole --samples 8 --scenarios 1 --validation-episodes 8 --iterations 9000",
    ],
)
def test_long_runs_stay_small_and_say_what_is_left_out(cem, job):
    cem.json(*job.split(), "--html", "page.html")
    assert Path("page.html").stat().st_size < 5e6
    assert page_data()["notes"]


def test_a_page_changes_no_result(cem):
    for job in ("train navigate --iterations 25", "plan navigate --episodes 3"):
        cem.json(*job.split(), "--out", "plain")
        cem.json(*job.split(), "--out", "watched", "--html", "page.html")
        assert Path("plain").read_bytes() == Path("watched").read_bytes()


def test_training_shows_the_same_episodes_at_three_stages(cem):
    result = cem.json("train", "navigate", "--iterations", 100, "--html", "page.html")
    data = page_data()
    assert float(dict(data["summary"])["mean cost"]) == pytest.approx(result["cost"], rel=1e-4)
    early, midway, final = (group["episodes"] for group in data["groups"])
    for stage in (early, midway):
        assert [e["states"][0] for e in stage] == [e["states"][0] for e in final]
    assert sum(e["cost"] for e in early) > sum(e["cost"] for e in final)
    assert data["training"]["iterations"] == list(range(1, 101))
    assert data["training"]["validations"][-1]["success"] > 0.9


def test_training_that_stops_early_keeps_its_curves_and_stages(cem):
    early_stop = ("--tolerance", 0.3, "--iterations", 1_000_000, "--searches", 1)
    result = cem.json("train", "navigate", *early_stop, "--html", "page.html")
    data = page_data()
    assert data["training"]["iterations"] == list(range(1, result["iterations"] + 1))
    early, midway, final = (int(group["label"].split()[-1]) for group in data["groups"])
    assert 4 * early < midway == pytest.approx(final / 2, rel=0.2)


def test_a_plan_starts_from_its_row_and_has_a_fan(cem):
    cem.json("plan", "pendulum", "--episodes", 1, "--html", "page.html")
    episode = first_episode()
    for row, plan in enumerate(episode["plans"]):
        assert plan["plan"]["states"][0] == episode["states"][row]
        assert len({tuple(elite["points"]) for elite in plan["elites"]}) == 6
        marker = episode["frames"][row]["marker"]
        assert plan["elites"][0]["points"][:2] == pytest.approx(marker, abs=6e-4)


@pytest.mark.parametrize(("steps", "stride"), [(30, 1), (900, 3)])
def test_plans_line_up_with_a_plant_of_shorter_steps_and_a_delay(cem, steps, stride):
    timing = ("--control-period", 0.075, "--delay", 0.075, "--steps", steps, "--samples", 16)
    cem.json("plan", "pendulum", "--episodes", 1, *timing, "--html", "page.html")
    episode = first_episode()
    assert episode["dt"] == pytest.approx(0.075 / 2)
    assert episode["steps"][1] == stride
    assert episode["steps"][-1] * episode["dt"] == pytest.approx(steps * 0.05)
    for step, plan in zip(episode["steps"][:-1], episode["plans"], strict=True):
        last_call = step // 2 * 0.075
        times = (step + np.array(plan["offsets"])) * episode["dt"]
        assert times[[0, -1]] == pytest.approx(last_call + 0.075 + np.array([0, 25 * 0.05]), 1e-4)


def test_a_batch_has_a_page_without_plans(cem):
    cem.json("plan", "navigate", "--episodes", 3, "--batch", 2, "--html", "page.html")
    episodes = page_data()["groups"][0]["episodes"]
    assert [episode["plans"] for episode in episodes] == [None] * 3
    assert "A batch shows no plans" in page_data()["notes"][0]


@pytest.mark.parametrize(("rows", "task_steps", "stride"), [(5, 9000, 1), (9000, 5, 9)])
def test_a_rollout_is_thinned_by_its_own_length(cem, rows, task_steps, stride):
    Path("plan.csv").write_text("torque\n" + "1\n" * rows)
    job = ("rollout", "pendulum", "--controls", "plan.csv", "--set", f"steps={task_steps}")
    cem.json(*job, "--html", "page.html")
    assert first_episode()["steps"] == list(range(0, rows + 1, stride))


def test_violations_and_an_unlike_plant_are_shown(cem):
    job = ("plan", "quadrotor", "--episodes", 2, "--steps", 30, "--plant", "mass=3")
    result = cem.json(*job, "--html", "page.html")
    summary = dict(page_data()["summary"])
    assert summary["violation"] == "100%"
    assert int(summary["infeasible plans"]) == result["infeasible_plans"] > 0
    assert first_episode()["violation"] > 0
    assert page_data()["notes"] == ["Unknown to the planner, the plant has mass = 3."]


def test_a_large_map_is_thinned_and_keeps_a_lone_cell(cem):
    cells = np.zeros((512, 1024), int)
    cells[101, 903] = 254
    np.savetxt("map.csv", cells, fmt="%d", delimiter=",")
    job = ("plan", "diffdrive", "--episodes", 1, "--steps", 3, "--set", "map=map.csv")
    cem.json(*job, "--html", "page.html")
    (grid,) = first_episode()["scenery"]
    assert grid["shape"] == ["grid", "obstacle", -5.5, -5.5, 96.9, 45.7, 256]
    shades = np.array(list(grid["shades"]), int).reshape(256, 256)
    assert shades[101 // 2, 903 // 4] == shades.sum() == 9


def test_a_long_path_is_thinned_and_stays_closed(cem):
    angles = np.linspace(0, math.tau, 30_000, endpoint=False)
    points = 50 * np.c_[np.cos(angles), np.sin(angles)]
    np.savetxt("track.csv", points, delimiter=",", header="x,y", comments="")
    job = ("plan", "racecar", "--episodes", 1, "--steps", 3, "--set", "track=track.csv")
    cem.json(*job, "--html", "page.html")
    kind, _, width, *numbers = first_episode()["scenery"][0]["shape"]
    assert (kind, width, len(numbers)) == ("path", 8, 2 * 2002)
    assert numbers[:2] == numbers[-2:] == [50, 0]


def test_a_diverging_run_still_gets_its_page(cem):
    broken = ("--set", "mass=0", "--set", "max_torque=0")
    done = cem.run("plan", "pendulum", *broken, "--html", "page.html")
    assert (done.returncode, "NaN or infinite" in done.stderr) == (1, True)
    episode = first_episode()
    assert "NaN or infinite in 10 of 10 episodes" in " ".join(page_data()["notes"])
    assert None not in episode["states"][0]
    assert episode["states"][1] == [None, None]


def test_a_bad_page_path_touches_nothing(cem, policy):
    assert "cannot write" in cem.refusal("eval", policy, "--out", "a", "--html", "no/page.html")
    assert "different file" in cem.refusal("eval", policy, "--out", "a", "--html", "./a")
    assert "does not read" in cem.refusal("eval", policy, "--html", policy)
    assert list(Path().iterdir()) == [policy]


class Server:
    def __init__(self, address):
        self.port = urlsplit(address).port
        self.episode = data_of(self.send("GET", "/")[1])["groups"][0]["episodes"][0]

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()

    def run(self, **changes):
        request = {"start": self.episode["start"], "fields": {}} | changes
        status, text = self.send("POST", "/run", json.dumps(request))
        return status, json.loads(text)


@pytest.mark.parametrize(
    ("task", "handle", "target", "reached"),
    [
        ("navigate", "marker", (31, -47), (31, -47)),
        ("navigate", "goal", (-150, 12), (-150, 12)),
        ("cartpole", "marker", (1.5, 0.5), (1.5, 0.5)),
        ("pendulum", "marker", (3, 3), (math.sqrt(0.5), math.sqrt(0.5))),
    ],
)
def test_a_handle_goes_as_near_as_the_model_allows(serve, task, handle, target, reached):
    server = Server(serve(task))
    _, answer = server.run(place={"handle": handle, "x": target[0], "y": target[1]})
    assert answer["episode"]["frames"][0][handle] == pytest.approx(reached, abs=5e-3)
    other = {"marker": "goal", "goal": "marker"}[handle]
    assert answer["episode"]["frames"][0][other] == server.episode["frames"][0][other]


def test_a_click_beside_the_track_starts_the_car_from_there(serve):
    server = Server(serve("racecar"))
    episode = server.run(place={"handle": "marker", "x": -70, "y": -30})[1]["episode"]
    assert episode["success"]
    assert episode["frames"][1]["marker"] == pytest.approx([-60, -30], abs=3)


def test_an_unchanged_request_repeats_the_run_and_a_long_one_is_thinned_aloud(serve, policy):
    server = Server(serve(policy))
    assert server.run()[1]["episode"] == server.episode
    assert server.run(fields={"steps": 2000})[1]["notes"] == [
        "Replays and plots show one step in 3."
    ]


def test_bad_requests_get_400_and_the_server_carries_on(serve, policy):
    server = Server(serve(policy))
    for changes, message in [
        ({"start": [1]}, "the state's length is 1"),
        ({"start": "here"}, "must be an array"),
        ({"fields": {"dt": "</script><b>"}}, "must be a number"),
        ({"fields": {"mass": 1}}, "unknown field 'mass'"),
        ({"fields": {"steps": 999_999}}, "steps in a live run is 999999"),
        ({"fields": {"speed_limit": -1}}, "control 'speed'"),
        ({"place": {"handle": "wheel", "x": 0, "y": 0}}, "unknown handle"),
        ({"place": {"handle": "goal", "x": 1e300, "y": 0}}, "a coordinate is"),
    ]:
        status, answer = server.run(**changes)
        assert status == 400
        assert message in answer["error"]
    for body in (b"", b"{", b"[]", b"\xff", b"[" * 5000):
        assert server.send("POST", "/run", body)[0] == 400
    status, answer = server.run(fields={"steps": 7})
    assert (status, answer["episode"]["steps"][-1]) == (200, 7)


def test_the_server_is_private_and_serves_no_files(cem, serve, policy):
    server = Server(serve(policy))
    assert server.send("GET", "/", Host=f"localhost:{server.port}")[0] == 200
    assert server.send("GET", "/", Host=f"example.test:{server.port}")[0] == 403
    assert server.send("GET", "/", Host="127.0.0.1.example.test")[0] == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert server.send("POST", "/run", Origin=origin)[0] == 403
    for path in ("/policy.json", "/../policy.json", f"/{policy.resolve()}"):
        assert server.send("GET", path)[0] == 404

    listening = [row.split()[1] for row in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    assert f"0100007F:{server.port:04X}" in listening
    assert f"00000000:{server.port:04X}" not in listening
    assert "in use" in cem.refusal("view", policy, "--port", server.port)
