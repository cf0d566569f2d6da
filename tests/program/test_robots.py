"""What docs/robots.md promises, with each task's default options."""

import math

import numpy as np
import pytest


@pytest.fixture
def plan(cem, request):
    backend = request.config.getoption("--backend")
    return lambda *arguments: cem.json("plan", *arguments, "--backend", backend, "--threads", 1)


def read_run():
    return np.genfromtxt("run.csv", delimiter=",", names=True)


@pytest.mark.parametrize(
    "job",
    [
        "racecar --plant mass=1320",
        "racecar --plant mass=1080",
        "quadrotor --plant mass=1.1",
        "quadrotor --plant mass=0.9",
        "diffdrive",
        "learned",
    ],
)
def test_99_of_100_episodes_succeed(plan, job):
    result = plan(*job.split(), "--episodes", 100)
    print(f"RESULT plan {job}: success {result['success_rate']:.0%}, {result['plan_ms']}")
    assert result["success_rate"] >= 0.99


@pytest.mark.parametrize(
    "job",
    [
        "diffdrive --set map_weight=0 --set lethal=2 --plant lethal=1",
        "quadrotor --set margin=0 --set radius=-1 --plant radius=0.2",
    ],
)
def test_a_planner_that_ignores_the_obstacles_hits_them(plan, job):
    assert plan(*job.split(), "--episodes", 10)["violation_rate"] >= 0.8


def test_the_car_drives_at_the_limit_of_its_grip(plan):
    plan("racecar", "--episodes", 1, "--out", "run.csv")
    run = read_run()
    position = run["x"] + 1j * run["y"]
    # Differences over two steps keep the process noise small.
    in_g = np.abs(position[4:] - 2 * position[2:-2] + position[:-4]) / 0.1**2 / 9.8
    assert 0.9 < np.percentile(in_g, 90) < 1.1


def test_the_car_laps_a_track_that_crosses_itself(plan):
    angles = np.linspace(0, math.tau, 200, endpoint=False)
    eight = np.c_[70 * np.sin(angles), 30 * np.sin(2 * angles)]
    np.savetxt("eight.csv", eight, delimiter=",", header="x,y", comments="")
    result = plan("racecar", "--set", "track=eight.csv", "--episodes", 1, "--out", "run.csv")
    assert result["success_rate"] == 1
    assert np.diff(read_run()["progress"]).max() < 2


def test_the_robot_goes_round_a_block_in_a_map_of_bytes(plan):
    cells = np.zeros((110, 110), int)
    cells[72:77, 72:77] = 254
    np.savetxt("map.csv", cells, fmt="%d", delimiter=",")
    assert plan("diffdrive", "--set", "map=map.csv", "--episodes", 5)["success_rate"] == 1
