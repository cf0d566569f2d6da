import runpy
from pathlib import Path

import numpy as np
import pytest

import cemkit

ROOT = Path(__file__).parents[2]


def last_number(printed):
    return float(printed.split()[-1])


def test_the_cartpole_is_short_and_is_the_built_in_one(python):
    example = ROOT / "examples/cartpole.py"
    assert len(example.read_text().splitlines()) <= 25
    built_in = cemkit.run_closed_loop("cartpole", starts=[[0, 0, np.pi, 0]])
    # Rounding sends two closed loops along slightly different paths.
    assert last_number(python(example)) == pytest.approx(built_in.cost, rel=0.05)
    models = runpy.run_path(example)["CartPole"], "cartpole"
    ours, theirs = (cemkit.Mpc(model).roll_out([1, 2, 3, 4], [5, -20] * 5) for model in models)
    np.testing.assert_allclose(ours.states, theirs.states, atol=1e-5)
    assert ours.cost == pytest.approx(theirs.cost, rel=1e-5)


def test_the_pendulum_ends_upright(python):
    assert abs(last_number(python(ROOT / "examples/pendulum.py"))) < 0.1


def test_the_craft_docks(python):
    assert last_number(python(ROOT / "examples/train_gymnasium.py")) < 1


@pytest.mark.usefixtures("_slow")
def test_learned_dynamics_swing_the_pendulum_up(python):
    assert abs(last_number(python(ROOT / "examples/learn_dynamics.py"))) < 0.2
