import multiprocessing

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

import cemkit

QUICK = {"hidden": [], "samples": 30, "searches": 2, "exploring_iterations": 3, "iterations": 15}


class Gauge(gymnasium.Env):
    """Pays for acting by the sign of a small signal on a large offset. It never ends."""

    observation_space = Box(-np.inf, np.inf, (2,), float)

    def __init__(self, actions):
        self.action_space = actions

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.read(), {}

    def read(self):
        self.sign = self.np_random.choice([-1, 1])
        return np.array([1000 + 0.1 * self.sign, 0.3])

    def step(self, action):
        assert self.action_space.contains(action)
        reward = -abs(np.mean(action) - 5 - self.sign)
        return self.read(), reward, False, False, {}


@pytest.mark.parametrize("actions", [Discrete(3, start=4), Box(3, 7, (1, 2), float)])
def test_scaling_and_actions_suit_the_environment(actions):
    policy = cemkit.train(Gauge(actions), steps=5, **QUICK)
    assert policy.act([[999.9, 0.3], [1000.1, 0.3]]).mean(axis=1) == pytest.approx([4, 6], abs=0.2)
    policy.save("policy.json")
    assert cemkit.Policy.load("policy.json") == policy


def test_actions_stay_inside_limits_that_float32_cannot_hold():
    actions = Box(-0.1, 0.1, (1,), float)
    policy = cemkit.train(Gauge(actions), steps=1, **QUICK)
    assert actions.contains(policy.act([1000, 0.3]).astype(float))


def test_shortened_episodes_are_not_held_to_the_threshold():
    reports = []
    cemkit.train("MountainCar-v0", steps=2, report=reports.append, **QUICK)
    assert reports[-1].iteration == QUICK["iterations"]


def test_workers_do_not_change_the_result():
    def train(workers):
        return cemkit.train(lambda: Gauge(Box(0, np.inf)), steps=3, workers=workers, **QUICK)

    assert train(2) == train(1)


def test_the_defaults_solve_cartpole_and_stop_at_its_threshold():
    reports = []
    policy = cemkit.train("CartPole-v1", report=reports.append)
    assert reports[-1].iteration < 30
    assert (reports[-1].policy, policy.task) == (policy, "CartPole-v1")
    assert cemkit.evaluate("cartpole-balance", policy).cost <= -475


def test_a_time_budget_ends_the_run():
    reports = []
    cemkit.train(Gauge(Discrete(9)), steps=2, time_budget=1e-9, report=reports.append)
    assert [report.iteration for report in reports] == [1]


@pytest.mark.parametrize(
    ("env", "options", "error", "message"),
    [
        ("FrozenLake-v1", {}, cemkit.InputError, r"observation space is Discrete\(16\)"),
        (Gauge(gymnasium.spaces.MultiBinary(2)), {}, cemkit.InputError, "action space"),
        (3, {}, TypeError, "env is 3"),
        ("CartPole-v1", {"scenaros": 2}, cemkit.InputError, "scenarios"),
        ("CartPole-v1", {"scenarios": 0}, cemkit.InputError, "scenarios is 0"),
        ("CartPole-v1", {"activation": "tan"}, cemkit.InputError, "tanh"),
    ],
)
def test_mistakes_are_named(env, options, error, message):
    with pytest.raises(error, match=message):
        cemkit.train(env, **options)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_arrives_and_leaves_no_process_or_open_environment(workers):
    closed = []

    class Brittle(Gauge):
        steps = 0

        def step(self, action):
            self.steps += 1
            if self.steps > 50:
                raise KeyError("it broke")
            return super().step(action)

        def close(self):
            closed.append(self)

    with pytest.raises(KeyError, match="it broke"):
        cemkit.train(lambda: Brittle(Discrete(2)), steps=1, workers=workers, **QUICK)
    assert (len(closed), multiprocessing.active_children()) == (1, [])
