"""The four Gymnasium tasks against the real Gymnasium, and what default training scores there."""

import json
from dataclasses import dataclass
from pathlib import Path

import equations
import gymnasium
import numpy as np
import pytest


@dataclass
class Task:
    name: str
    gymnasium_id: str
    target_return: float
    # Starts from this box meet every limit and every way to end.
    low: list[float]
    high: list[float]


TASKS = [
    Task("pendulum", "Pendulum-v1", -160, [-9, -8], [9, 8]),
    Task("cartpole-balance", "CartPole-v1", 500, [-2.39, -3, -0.2, -1], [2.39, 3, 0.2, 1]),
    Task("acrobot", "Acrobot-v1", -85, [-1, -3, -12, -28], [1, 3, 12, 28]),
    Task("mountain-car", "MountainCarContinuous-v0", 94, [-1.2, -0.07], [0.44, 0.07]),
]
pytestmark = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def is_discrete(world):
    return isinstance(world.action_space, gymnasium.spaces.Discrete)


def roll_out(cem, task, controls, *options):
    """Each episode's rows of state, control and cost."""
    (name,) = cem.json("info")["tasks"][task.name]["control"]
    np.savetxt("controls.csv", controls, header=name, comments="")
    cem.json("rollout", task.name, "--controls", "controls.csv", "--out", "run.csv", *options)
    rows = np.genfromtxt("run.csv", delimiter=",", skip_header=1)
    return np.split(rows[:, 2:], np.flatnonzero(rows[:, 1] == 0)[1:])


def test_steps_rewards_and_ends_agree(cem, task):
    world = gymnasium.make(task.gymnasium_id).unwrapped
    world.action_space.seed(0)
    controls = [world.action_space.sample() for _ in range(20)]
    starts = np.random.default_rng(0).uniform(task.low, task.high, (200, len(task.low)))
    header = ",".join(cem.json("info")["tasks"][task.name]["state"])
    np.savetxt("cases.csv", starts, delimiter=",", header=header, comments="")

    ends = 0
    for episode in roll_out(cem, task, controls, "--cases", "cases.csv"):
        assert len(episode) > 1
        assert episode[-1, -1] == 0
        for step, (*state, control, cost) in enumerate(episode[:-1]):
            world.reset()
            world.state = np.array(state)
            _, reward, ended, *_ = world.step(int(control) if is_discrete(world) else [control])
            # The rounding of floats, which a fast acrobot magnifies most.
            error = np.abs(episode[step + 1, :-2] - world.state) / np.abs(task.high)
            assert error.max() < 1e-4, (state, control)
            assert -cost == pytest.approx(reward, rel=1e-5, abs=1e-6)
            assert step + 1 == len(controls) or ended == (step + 2 == len(episode))
            ends += ended
    assert ends > 10 or task.name == "pendulum"


def test_starts_lengths_and_actions_agree(cem, task):
    world = gymnasium.make(task.gymnasium_id).unwrapped
    theirs = []
    for seed in range(2000):
        world.reset(seed=seed)
        theirs.append(world.state)
    ours = [episode[0, :-2] for episode in roll_out(cem, task, [0], "--episodes", len(theirs))]
    # Over four standard errors of the difference between two samples' quartiles.
    gap = np.subtract(
        *(np.quantile(starts, [0, 0.25, 0.75, 1], axis=0) for starts in (ours, theirs))
    )
    assert (np.abs(gap) <= 0.06 * np.ptp(theirs, axis=0)).all()

    cem.json("train", task.name, "--iterations", 1, "--searches", 1, "--out", "policy.json")
    policy = json.loads(Path("policy.json").read_text())
    assert policy["fields"]["steps"] == gymnasium.spec(task.gymnasium_id).max_episode_steps
    output, actions = policy["output"], world.action_space
    if is_discrete(world):
        assert output == {"choices": list(range(actions.n))}
    else:
        assert [output["low"], output["high"]] == [actions.low, actions.high]


def mean_return(task, policy):
    """Over reset seeds 0 to 99, with the episodes side by side."""
    worlds = [gymnasium.make(task.gymnasium_id, disable_env_checker=True) for _ in range(100)]
    running = {world: world.reset(seed=seed)[0] for seed, world in enumerate(worlds)}
    total = 0
    while running:
        actions = equations.act(policy, list(running.values()))
        for world, action in zip(list(running), actions, strict=True):
            running[world], reward, *ends, _ = world.step(action)
            total += reward
            if any(ends):
                del running[world]
    return total / len(worlds)


def test_default_training_reaches_the_return(run, task, seeds):
    returns, seconds = [], []
    for seed in seeds:
        seconds.append(run("train", task.name, "--seed", seed, "--out", "policy.json")["seconds"])
        returns.append(mean_return(task, json.loads(Path("policy.json").read_text())))
    print(
        f"RESULT train {task.name}: return {min(returns):.1f} to {max(returns):.1f},",
        f"slowest {max(seconds):.1f} s",
    )
    assert min(returns) >= task.target_return
