import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit

HANGING = [0, 0, np.pi, 0]


def test_a_closed_loop_matches_the_program(cem):
    theirs = cem.json("plan", "pendulum", "--episodes", 2, "--seed", 3, "--method", "icem")
    ours = cemkit.run_closed_loop("pendulum", episodes=2, seed=3, method="icem")
    assert ours.cost == pytest.approx(theirs["cost"], rel=1e-6)
    assert ours.plan_terms == pytest.approx(theirs["plan_cost"])
    assert len(ours.times_ms) == 400


def test_a_plan_is_consistent_and_outlives_later_calls():
    mpc = cemkit.Mpc("cartpole", horizon=20)
    plan = mpc.plan(HANGING)
    before = pickle.loads(pickle.dumps(plan))
    assert (plan.controls.shape, plan.states.shape) == ((20, 1), (21, 4))
    assert (plan.status, plan.iterations, plan.feasible) == ("iteration_limit", 4, True)
    assert sum(plan.terms.values()) == pytest.approx(plan.cost, rel=1e-5)
    assert_array_equal(mpc.roll_out(HANGING, plan.controls).states, plan.states)
    assert [states.shape for states in mpc.elite_states(3)] == [(21, 4)] * 3
    mpc.plan([1, 1, 1, 1])
    del mpc
    assert_array_equal(plan.controls, before.controls)
    assert_array_equal(plan.control, before.controls[0])


@pytest.mark.parametrize(
    "state", [(0, 0, 3, 0), np.array([0, 0, 3, 0.0]), np.array([0, 9, 0, 9, 3, 9, 0, 9], "f4")[::2]]
)
def test_any_array_of_numbers_will_do(state):
    assert cemkit.Mpc("cartpole").plan(state).cost == cemkit.Mpc("cartpole").plan([0, 0, 3, 0]).cost


@pytest.mark.parametrize(
    ("state", "error", "message"),
    [
        ([0, 0], cemkit.InputError, r"shape of state is \(2,\), but must be \(4,\)"),
        ([[0, 0], [0, 0]], cemkit.InputError, r"shape of state is \(2, 2\)"),
        ([[0, 0], [0]], cemkit.InputError, "rows have one length"),
        ([0, 0, np.nan, 0], cemkit.InputError, "angle"),
        (["0"] * 4, TypeError, "state is .* real numbers"),
        ([1j] * 4, TypeError, "real numbers"),
        (None, TypeError, "state is None"),
    ],
)
def test_a_refused_state_changes_nothing(state, error, message):
    mpc = cemkit.Mpc("cartpole")
    with pytest.raises(error, match=message):
        mpc.plan(state)
    assert mpc.plan(HANGING).cost == cemkit.Mpc("cartpole").plan(HANGING).cost


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"horizen": 3}, cemkit.InputError, "horizen.*horizon"),
        ({"method": "mpi"}, cemkit.InputError, "mppi"),
        ({"samples": 0}, cemkit.InputError, "samples is 0"),
        ({"samples": 2.5}, TypeError, "samples is 2.5, but must be an int"),
        ({"seed": -1}, TypeError, "seed is -1, but must be an int from 0"),
        ({"rate_limit": "fast"}, TypeError, "rate_limit is 'fast'"),
    ],
)
def test_refused_options_change_nothing(options, error, message):
    mpc = cemkit.Mpc("cartpole")
    before = mpc.options
    with pytest.raises(error, match=message):
        mpc.set_options(knots=5, **options)
    assert mpc.options == before


def test_options_read_back(tmp_path):
    mpc = cemkit.Mpc("cartpole", samples=np.int64(64), rate_limit=50, kernel_cache=tmp_path)
    mpc.set_options(**{**mpc.options, "method": "mppi", "control_spread": np.array([0.25])})
    wanted = {"samples": 64, "rate_limit": [50], "horizon": 60, "control_spread": [0.25]}
    assert {name: mpc.options[name] for name in wanted} == wanted
    assert mpc.options["kernel_cache"] == str(tmp_path)


def test_hints_for_the_next_call_take_effect():
    good = cemkit.Mpc("cartpole", iterations=50).plan(HANGING)
    weak = cemkit.Mpc("cartpole", samples=16, iterations=1, spread=0.001)
    unaided = weak.plan(HANGING).cost
    for hint in weak.add_candidate, weak.set_initial_plan:
        weak.reset()
        hint(good.controls[:, 0])
        assert weak.plan(HANGING).cost == pytest.approx(good.cost, rel=0.01)
    assert unaided > 1.1 * good.cost

    limited = cemkit.Mpc("cartpole", rate_limit=1)
    limited.set_applied_control(7)
    limited.set_elapsed(0.02)
    assert_allclose(limited.plan(HANGING).control, 7, atol=0.021)


def test_a_batch_plans_for_each_state():
    mpc = cemkit.Mpc("cartpole", batch=2)
    hanging, upright = mpc.plan_batch([HANGING, [0, 0, 0, 0]])
    assert upright.cost < hanging.cost
    mpc.reset(0)
    assert mpc.plan_batch([HANGING, HANGING])[0].cost == hanging.cost
    with pytest.raises(cemkit.InputError, match="problem is 2"):
        mpc.reset(2)


def test_fields_are_attributes():
    mpc = cemkit.Mpc(cemkit.load_model("cartpole", steps=7))
    mpc.model.max_force = 0.5
    assert abs(mpc.plan(HANGING).controls).max() <= 0.5
    assert (mpc.model.max_force, repr(mpc.model.steps)) == (0.5, "7")
    assert pickle.loads(pickle.dumps(mpc.model)).fields == mpc.model.fields
    with pytest.raises(cemkit.InputError, match=r"gravty.*gravity"):
        mpc.model.gravty = 1
    with pytest.raises(cemkit.InputError, match=r"steps is 1\.5"):
        mpc.model.steps = 1.5
    with pytest.raises(cemkit.InputError, match="cartpole"):
        cemkit.Mpc("cartpol")


def test_episodes_can_be_recorded_and_replayed():
    model = cemkit.load_model("cartpole", steps=30)
    heavy = cemkit.load_model("cartpole", steps=30, cart_mass=3)
    (episode,) = cemkit.run_closed_loop(model, starts=[HANGING], plant=heavy, record=True).recorded
    assert episode.states.shape == (31, 4)
    assert_allclose(sum(episode.terms.values()), episode.costs, rtol=1e-5)
    assert cemkit.run_open_loop(heavy, episode.controls, starts=[HANGING]).cost == episode.cost
    assert cemkit.run_open_loop(model, episode.controls, starts=[HANGING]).cost != episode.cost


def test_a_notebook_gets_the_page_in_a_sandbox(tmp_path):
    model = cemkit.load_model("pendulum", steps=10)
    run = cemkit.run_closed_loop(model, episodes=1, page=True)
    shown = run._repr_html_()
    assert shown.startswith('<iframe sandbox="allow-scripts" ')
    assert shown.count("<") == 2
    run.page.save("run.html")
    assert (tmp_path / "run.html").read_text() == run.page.html
    assert cemkit.run_closed_loop(model, episodes=1)._repr_html_() is None
