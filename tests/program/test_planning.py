"""The planner's features through the command line."""

import csv
import json
import math
from itertools import pairwise
from pathlib import Path

import pytest


def column(name, path="run.csv"):
    with open(path) as file:
        return [float(row[name]) for row in csv.DictReader(file) if row[name]]


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def test_each_method_and_splines_solve_a_task(cem):
    options = [["--method", method] for method in ("cem", "icem", "mppi")] + [["--knots", 4]]
    runs = [
        cem.json(
            "plan",
            "learned",
            "--episodes",
            3,
            "--temperature",
            0.05,
            "--method",
            "cem",
            "--knots",
            0,
            *more,
        )
        for more in options
    ]
    assert [run["success_rate"] for run in runs] == [1] * 4
    assert len({run["cost"] for run in runs}) == 4


def test_a_deadline_ends_an_endless_search(cem):
    run = cem.json(
        "plan", "cartpole", "--episodes", 1, "--steps", 5, "--iterations", 1e9, "--deadline-ms", 2
    )
    assert 1 <= run["plan_iterations"] < 1e6


def test_rate_limits_delay_and_period_show_in_the_run(cem):
    flags = ["--rate-limit", "0.1,inf", "--delay", 0.03, "--control-period", 0.01]
    cem.json("plan", "diffdrive", "--episodes", 1, "--steps", 20, *flags, "--out", "run.csv")
    speeds, turns = column("speed"), column("turn")
    assert len(speeds) == 40
    assert speeds[:3] == turns[:3] == [0, 0, 0]
    assert turns[3] != 0
    assert 0.0005 < max(abs(b - a) for a, b in pairwise(speeds)) <= 0.001


def test_the_plant_may_differ_from_the_planners_model(cem):
    def torque_and_rate(*flags):
        cem.json(
            "plan",
            "pendulum",
            "--cases",
            write("up.csv", "angle,rate\n0.1,0"),
            "--steps",
            1,
            "--out",
            "run.csv",
            *flags,
        )
        return column("torque")[0], column("rate")[1]

    torque, rate = torque_and_rate()
    heavy = torque_and_rate("--plant", "mass=2")
    assert heavy == pytest.approx((torque, rate - 1.5 * 0.05 * torque), abs=1e-6)
    assert torque_and_rate("--config", write("heavy.toml", "[plant]\nmass = 2")) == heavy
    assert torque_and_rate("--set", "mass=2")[0] != torque


def test_a_batch_runs_the_same_episodes_in_order(cem):
    def starts(batch):
        run = cem.json("plan", "navigate", "--episodes", 5, "--batch", batch, "--out", "run.csv")
        assert run["success_rate"] == 1
        return column("x")[::81]

    assert starts(2) == starts(1) == starts(64)


def test_an_initial_plan_and_candidates_come_from_files(cem):
    def first_force(*flags):
        cem.json(
            "plan",
            "cartpole",
            "--cases",
            write("off.csv", "x,velocity,angle,rate\n1,0,3.14159,0"),
            "--steps",
            1,
            "--horizon",
            20,
            "--spread",
            1e-4,
            "--out",
            "run.csv",
            *flags,
        )
        return column("force")[0]

    assert first_force() == pytest.approx(0, abs=0.02)
    assert first_force("--initial-plan", write("push.csv", "Force\n7\n")) == pytest.approx(
        7, abs=0.02
    )
    several = write("several.csv", "candidate,force\n1,10\n1,9\n2,-1\n")
    assert first_force("--candidates", several, "--iterations", 1) == -1
    assert "plans in several.csv is 2" in cem.refusal("plan", "cartpole", "--initial-plan", several)


def test_rollout_applies_the_given_controls(cem):
    controls = write("controls.csv", "turn,speed\n0,0.25\n0,9\n")
    start = write("start.csv", "x,y,heading\n0,0,0")
    run = cem.json(
        "rollout", "diffdrive", "--controls", controls, "--cases", start, "--out", "run.csv"
    )
    assert column("x") == pytest.approx([0, 0.005, 0.015])
    assert run["cost"] == pytest.approx(5 * (3.995**2 + 3.985**2 + 2 * 17))
    assert "a file that this command does not read" in cem.refusal(
        "rollout", "diffdrive", "--controls", controls, "--out", controls
    )


@pytest.mark.parametrize("turns", [0, 100])
def test_angles_wrap(cem, turns):
    start = write("start.csv", f"x,y,heading\n4,4,{3.1 + 2 * math.pi * turns}")
    still = write("still.csv", "speed,turn\n0,0")
    fields = ("--set", "goal_heading=-3.1", "--set", "heading_weight=1", "--set", "map_weight=0")
    run = cem.json("rollout", "diffdrive", "--cases", start, "--controls", still, *fields)
    assert math.sqrt(run["cost"]) == pytest.approx(0.083, abs=5e-4)


def test_a_wide_spread_stays_within_bounds(cem):
    job = ("--episodes", 1, "--steps", 20, "--spread", 10, "--set", "max_torque=0.5")
    cem.json("plan", "pendulum", *job, "--out", "run.csv")
    assert max(map(abs, column("torque"))) == 0.5


def test_planning_with_no_finite_cost_fails_and_sends_nothing_wild(cem):
    far = write("far.csv", "x,y,heading\n1e30,0,0")
    done = cem.run("plan", "diffdrive", "--cases", far, "--steps", 3, "--out", "run.csv")
    assert (done.returncode, "NaN or infinite" in done.stderr) == (1, True)
    assert column("speed") == column("turn") == [0, 0, 0]


def test_rollout_replays_a_saved_run(cem):
    planned = cem.json("plan", "racecar", "--episodes", 1, "--steps", 9, "--out", "run.csv")
    assert cem.json("rollout", "racecar", "--controls", "run.csv")["cost"] == planned["cost"]


def test_a_delay_of_part_of_a_step_is_simulated(cem):
    cem.json("plan", "pendulum", "--episodes", 1, "--steps", 2, "--delay", 0.02, "--out", "run.csv")
    assert [torque == 0 for torque in column("torque")] == [True] * 2 + [False] * 8


def map_cost(cem, *flags):
    """What the map adds for standing in its first column and second row."""
    still = [
        "--controls",
        write("still.csv", "speed,turn\n0,0"),
        "--cases",
        write("start.csv", "x,y,heading\n0.5,1.5,0"),
    ]
    fields = "origin_x=0", "origin_y=0", "resolution=1"
    weights = ["--set=position_weight=0", "--set=heading_weight=0", "--set=map_weight=1"]
    return cem.json(
        "rollout",
        "diffdrive",
        *still,
        *weights,
        *(f"--set=map.{field}" for field in fields),
        *flags,
    )["cost"]


def test_a_maps_first_row_has_the_lowest_y(cem):
    assert map_cost(cem, "--set", "map=" + write("map.csv", "0,1,2\n3.5,4,5\n")) == 3.5


def test_a_model_compiled_at_run_time_has_the_programs_tables(cem, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    header = Path(__file__).parents[2] / "include/cem/tasks/diffdrive.hpp"
    job = ("--episodes", 1, "--set", "steps=3", "--backend", "cpu")
    costs = set()
    for table in ((), ("--set", "map=" + write("map.csv", "0.5,0.5\n0.5,0.5\n"))):
        loaded, built_in = (cem.json("plan", task, *job, *table) for task in (header, "diffdrive"))
        assert loaded["cost"] == pytest.approx(built_in["cost"], rel=1e-3)
        costs.add(loaded["cost"])
    assert len(costs) == 2
    assert "cannot read 'missing.csv'" in cem.refusal("plan", header, "--set", "map=missing.csv")


def test_a_map_may_be_named_in_a_settings_file(cem):
    write("map.csv", "0\n7")
    assert map_cost(cem, "--config", write("a.toml", '[fields]\nmap = "map.csv"')) == 7
    assert (
        map_cost(cem, "--config", write("b.toml", '[fields.map]\nfile = "map.csv"\noutside = 1'))
        == 7
    )


@pytest.mark.parametrize(
    ("field", "text", "message"),
    [
        ("diffdrive map", "0,1\n2\n", "bad.csv:2: the number of cells is 1, but must be 2"),
        ("diffdrive map", "0,1\n2,nan\n", "bad.csv:2: cell 2 is 'nan'"),
        ("racecar track", "x,y\n0,5400000.1\n0,5400000.2\n", "y would be off by up to 0.2"),
        ("racecar track", "# x y t\n0 0 1700000000\n0 1 1700000010\n", "time would be off"),
        ("diffdrive map", "", "found no row of numbers"),
        ("racecar track", "x,y\n", "no row below it"),
        ("racecar track", "x,z\n1,2", "no column 'y'"),
        ("racecar track", "x,y,time\n0,0,1\n1,1,0", "the time of point 1 is 0"),
        ("learned network", '{"input": {}}', "'input.offset' is missing"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(cem, field, text, message):
    task, name = field.split()
    refusal = cem.refusal("plan", task, "--set", f"{name}={write('bad.csv', text)}")
    assert f"field '{name}'" in refusal
    assert message in refusal


def test_a_policy_is_not_run_on_the_wrong_map_by_mistake(cem):
    brief = ["--iterations", 1, "--searches", 1, "--set", "steps=3", "--out", "policy.json"]
    cem.json("train", "diffdrive", *brief, "--set", "map=" + write("map.csv", "7"))
    assert "add --set map=FILE" in cem.refusal("eval", "policy.json")
    assert "add --set map=FILE" in cem.refusal("train", "--from", "policy.json")
    assert cem.json("eval", "policy.json", "--set", "map=map.csv")["episodes"] == 1000


def test_a_table_is_never_overwritten(cem):
    write("map.csv", "0")
    assert "does not read" in cem.refusal(
        "plan", "diffdrive", "--set", "map=map.csv", "--out", "map.csv"
    )


def network(gain, inputs=6):
    rows = [[gain * (i == row) for i in range(inputs)] for row in range(4)]
    return {
        "input": {"offset": [1] * inputs, "scale": [0.5] * inputs},
        "layers": [{"weight": rows, "bias": [0] * 4, "activation": "linear"}],
        "output": {"offset": [0] * 4, "scale": [10] * 4},
    }


def test_an_ensemble_comes_from_a_file(cem):
    write("nets.json", json.dumps({"members": [network(1), network(-2)]}))
    starts = write("starts.csv", "s[0],s[1],s[2],s[3]\n" + "3,0,0,0\n" * 3)
    flags = ["--cases", starts, "--controls", write("u.csv", "u[0],u[1]\n0,0"), "--out", "run.csv"]
    cem.json("rollout", "learned", "--set", "network=nets.json", *flags)
    assert column("s[0]")[1::2] == pytest.approx([3.2, 2.6, 3.2])

    write("narrow.json", json.dumps(network(1, inputs=5)))
    assert "inputs is 5, but must be 6" in cem.refusal(
        "plan", "learned", "--set", "network=narrow.json"
    )


def test_the_report_names_cost_terms_and_infeasible_plans(cem):
    run = cem.json(
        "plan",
        "quadrotor",
        "--episodes",
        1,
        "--steps",
        3,
        "--set",
        "radius=30",
        "--risk",
        "cvar",
        "--discount",
        0.9,
    )
    assert (run["infeasible_plans"], run["violation_rate"], run["success_rate"]) == (3, 1, 0)
    assert "distance" in run["plan_cost"]


def test_gpu_rollouts_compile_ahead(cem):
    done = cem.run("compile", "racecar", "--architecture", 87, "--kernel-cache", "kernels")
    if "without CUDA" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0
    assert b"sm_87" in next(Path("kernels").iterdir()).read_bytes()
