"""The results that the docs promise, with default options. scripts/gpu-check runs them on a GPU."""

import json
import os
import re
from pathlib import Path

import equations
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def save_cases(header, rows):
    np.savetxt("cases.csv", rows, delimiter=",", header=header, comments="")


def read_run():
    return np.genfromtxt("run.csv", delimiter=",", skip_header=1)


@pytest.mark.parametrize("task", ["navigate", "navigate-classic"])
def test_trained_navigators_succeed(run, task):
    rates, seconds = [], []
    for seed in range(1, 11):
        seconds.append(run("train", task, "--seed", seed, "--out", "policy.json")["seconds"])
        rates.append(run("eval", "policy.json", "--episodes", 100_000)["success_rate"])
    print(f"RESULT train {task}: worst success {min(rates):.3%}, slowest {max(seconds):.2f} s")
    assert min(rates) >= 0.999


def in_millimetres(field):
    """Every length is 1,000 times larger, and what is paid for one is the same."""
    if field in ("distance_weight", "astray_speed_weight"):
        return 1e-3
    return 1e3 if re.search("speed_limit|_distance|_speed$|_[xy][.]", field) else 1


def in_millions(field):
    return 1e-6 if field.endswith(("_weight", "_reward")) else 1


@pytest.mark.parametrize("task", ["navigate", "navigate-classic"])
@pytest.mark.parametrize("factor", [in_millimetres, in_millions])
def test_units_do_not_matter(cem, run, task, factor, seeds):
    fields = cem.json("info")["tasks"][task]["fields"]
    changes = [f"--set={name}={value * factor(name)}" for name, value in fields.items()]
    for seed in seeds[:3]:
        run("train", task, "--seed", seed, "--out", "policy.json", *changes)
        assert run("eval", "policy.json", "--episodes", 100_000)["success_rate"] >= 0.999


@pytest.mark.usefixtures("_slow")
@pytest.mark.parametrize("seed", [1, 2])
def test_the_classic_navigator_learns_to_go_anywhere(cem, run, seed):
    config = EXAMPLES / "classic-anywhere.toml"
    result = run("train", "navigate-classic", "--config", config, "--seed", seed, "--out", "p.json")
    fields = json.loads(Path("p.json").read_text())["fields"]
    assert fields == cem.json("info")["tasks"]["navigate"]["fields"]
    rate = run("eval", "p.json", "--episodes", 100_000)["success_rate"]
    print(f"RESULT classic anywhere: success {rate:.2%}, {result['seconds']:.1f} s")
    assert rate >= 0.99


def test_eval_applies_the_policy_as_its_format_says(run):
    run("train", "navigate-classic", "--out", "policy.json")
    policy = json.loads(Path("policy.json").read_text())
    assert [np.shape(layer["weight"]) for layer in policy["layers"]] == [(5, 5), (2, 5)]
    run("eval", "policy.json", "--episodes", 1, "--out", "run.csv")
    for row in read_run()[:-1]:
        np.testing.assert_allclose(row[7:9], equations.act(policy, row[2:7]), atol=2e-3)


@pytest.mark.skipif("CEMKIT_PUBLISHED" not in os.environ, reason="no published policy")
def test_eval_agrees_with_the_published_study(run):
    folder = Path(os.environ["CEMKIT_PUBLISHED"])
    expected = np.genfromtxt(folder / "published-results.csv", delimiter=",", skip_header=1)
    policy, cases = folder / "published-policy.json", folder / "published-cases.csv"
    run("eval", policy, "--cases", cases, "--out", "run.csv")
    rows = read_run().reshape(len(expected), 81, -1)
    position_error = np.abs(rows[:, -1, 2:4] - expected[:, 1:3]).max()
    cost_error = np.abs(rows[:, :, -1].sum(1) - expected[:, 4]).max()
    print(f"RESULT published policy: positions within {position_error:.1g}, costs {cost_error:.1g}")
    assert position_error < 0.05
    assert cost_error < 1


@pytest.mark.parametrize("task", ["cartpole", "navigate", "navigate-classic"])
def test_mpc_always_succeeds(run, task):
    result = run("plan", task, "--episodes", 100)
    print(f"RESULT plan {task}: success {result['success_rate']:.0%}, {result['plan_ms']}")
    assert result["success_rate"] == 1


@pytest.mark.parametrize(
    ("task", "threshold"), [("cartpole-balance", 475), ("acrobot", -100), ("mountain-car", 90)]
)
def test_mpc_passes_gymnasiums_thresholds(run, task, threshold):
    result = run("plan", task)
    print(f"RESULT plan {task}: return {-result['cost']:.1f}")
    assert -result["cost"] >= threshold


@pytest.fixture
def _gymnasium_starts():
    """Where Pendulum-v1 starts for reset seeds 0 to 99."""
    starts = [np.random.default_rng(seed).uniform([-np.pi, -1], [np.pi, 1]) for seed in range(100)]
    save_cases("angle,rate", starts)


@pytest.mark.usefixtures("_gymnasium_starts")
def test_pendulum_reaches_its_return(run):
    planned = run("plan", "pendulum", "--cases", "cases.csv")["cost"]
    run("train", "pendulum", "--out", "policy.json")
    trained = run("eval", "policy.json", "--cases", "cases.csv")["cost"]
    print(f"RESULT pendulum: return {-planned:.1f} by MPC, {-trained:.1f} by a policy")
    assert planned <= 150
    assert trained <= 160


def test_a_trained_cartpole_swings_up(run):
    assert run("train", "cartpole")["success_rate"] > 0.95


@pytest.mark.parametrize("task", equations.STEPS)
def test_each_task_follows_its_equations(run, task):
    result = run("plan", task, "--episodes", 1, "--out", "run.csv")
    rows = read_run()[:, 2:]
    states = np.isfinite(rows[-1, :-1])
    for row, after in zip(rows[:-1], rows[1:, :-1], strict=True):
        state, cost = equations.STEPS[task](row[:-1][states], row[:-1][~states])
        np.testing.assert_allclose(after[states], state, atol=2e-5)
        # A float position is good to 1e-5, which turns the bearing of a goal that close.
        near_goal = task.startswith("navigate") and equations.sighting(state)[0] < 1
        assert near_goal or row[-1] == pytest.approx(cost, rel=1e-4, abs=1e-5)
    assert rows[:, -1].sum() == pytest.approx(result["cost"], abs=0.05)


def test_a_seed_gives_the_same_bytes_on_any_threads(run):
    def outputs(*options):
        run("train", "navigate", "--iterations", 20, "--out", "policy.json", *options)
        run("eval", "policy.json", "--episodes", 99, "--out", "eval.csv", *options)
        run("plan", "cartpole", "--episodes", 1, "--out", "plan.csv", *options)
        return [Path(name).read_bytes() for name in ("policy.json", "eval.csv", "plan.csv")]

    expected = outputs("--threads", 1)
    assert outputs("--threads", 2) == expected
    assert outputs("--threads", 7) == expected
    assert set(outputs("--seed", 1)).isdisjoint(expected)
