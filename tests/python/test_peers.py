"""The benchmark's checks that its peers solve the same problems as cemkit."""

import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest

import cemkit

sys.path.append(str(Path(__file__).parents[2] / "bench"))

import compare
from peers.agreement import disagreement, mispricing
from peers.equations import NUMPY, Navigator
from peers.workloads import WORKLOADS


def test_the_peers_navigator_is_the_built_in_one():
    task = Navigator(NUMPY, hidden=5, scenarios=8, iterations=1, seed=0)
    # Small weights keep the episodes from being chaotic.
    weights = np.random.default_rng(0).normal(0, 0.1, 42).astype(np.float32)
    first, second = weights[:30].reshape(6, 5), weights[30:].reshape(2, 6)
    policy = cemkit.Policy(
        [
            cemkit.Layer(first[1:].T, first[0], "leaky_relu"),
            cemkit.Layer(second[:, 1:], second[:, 0]),
        ],
        input_offset=[0, 0, 0, *task.goal_offset],
        input_scale=task.input_scale,
        output_offset=[40, 0],
        output_scale=[40, 2 * np.pi],
        low=[0, -2 * np.pi],
        high=[80, 2 * np.pi],
    )
    run = cemkit.evaluate("navigate-classic", policy, starts=task.starts[0, :, :, 0].T)
    assert task.costs(weights[:, None])[0] == pytest.approx(run.cost, rel=1e-4)


def test_a_plan_must_cost_the_same_on_both_sides():
    planner = cemkit.Mpc("cartpole", horizon=50, backend="cpu")
    for gravity, agrees in (9.8, True), (9, False):
        planner.model.gravity = gravity
        plan = planner.plan([0, 0, np.pi, 0])
        fault = mispricing(WORKLOADS["cartpole"], plan.controls.ravel(), plan.cost)
        assert (fault is None) == agrees, fault


def test_a_peer_that_does_less_work_is_unlike():
    def costs(seed, iterations):
        options = {"horizon": 50, "samples": 4096, "warm_start": False, "backend": "cpu"}
        planner = cemkit.Mpc("cartpole", seed=seed, iterations=iterations, **options)
        return [planner.plan([0, 0, np.pi, 0]).cost for _ in range(256)]

    ours = costs(seed=1, iterations=4)
    assert disagreement(WORKLOADS["cartpole"], ours, costs(seed=2, iterations=4)) is None
    assert "margin" in disagreement(WORKLOADS["cartpole"], ours, costs(seed=2, iterations=2))


def test_solutions_that_gain_nothing_are_not_called_alike():
    workload = WORKLOADS["cartpole"]
    costs = 2 * [workload.starting_cost()]
    assert "too little" in disagreement(workload, costs, costs)


def test_missing_peers_are_listed_and_the_table_goes_on(cem, monkeypatch, capsys):
    monkeypatch.setattr(compare, "BUILD", cem.path.parent)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    comparison = compare.Comparison("cpu", list(compare.PEERS), verbose=False)
    for name in "ask-tell-10", "mppi-diffdrive", "learned-2x64":
        comparison.add(name)
    rows = capsys.readouterr().out.splitlines()
    assert len(rows) == 4
    assert all("missing" in row for row in rows)
    assert comparison.faults == []
