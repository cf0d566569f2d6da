"""Faults that are common in such libraries, as a user of Python would meet them."""

import copy
import platform
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit


class Line(cemkit.Model):
    """An integrator on its way to a goal, with a switch for each awkward thing."""

    state, control, noise = "x n", "u", "luck"
    bounds, tolls = (-1, 1), (0, 0, 0)
    dt, steps, origin, goal, weight, stake, turning, last = 1, 3, 0, 0, 1, 0, 0, 1e9
    terrain = cemkit.Grid([[0]])

    def start(self, random):
        return self.origin + random.uniform(-1, 1), 0

    def step(self, s, u):
        return s.x + u.u * self.dt, s.n + 1

    def cost(self, s, u, context):
        return (
            self.weight * (context.next.x - self.goal) ** 2
            + self.stake * u.u * context.noise.luck
            + self.turning * abs(cemkit.wrap_angle(s.x - self.goal))
            + sum(cemkit.where(s.n == n, toll, 0) for n, toll in enumerate(self.tolls))
            + self.terrain.nearest(s.x, 0.5)
        )

    def done(self, s):
        return s.n >= self.last


START = [0, 0]
QUICK = {"hidden": [], "samples": 64, "searches": 1, "iterations": 20, "validation_episodes": 64}


def test_costs_that_are_not_finite_lose():
    optimizer = cemkit.Optimizer([0], 1, samples=4, elite_fraction=0.5)
    candidates = optimizer.ask()
    assert optimizer.tell([np.nan, 1, 2, np.inf])
    assert_allclose(optimizer.mean, candidates[1:3].mean(), atol=1e-6)
    assert optimizer.invalid == 2
    before = optimizer.mean, optimizer.std
    optimizer.ask()
    assert not optimizer.tell([np.nan] * 4)
    assert_array_equal((optimizer.mean, optimizer.std), before)

    plan = cemkit.Mpc(lambda u: np.full(len(u), np.nan), bounds=(-1, 1)).plan()
    assert (plan.status, abs(plan.controls).max()) == ("failed", 0)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has instruction sets")
def test_the_extension_runs_without_avx(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")  # for NumPy, if it was set to a newer one
    script = (
        "import cemkit; print(cemkit.info()['instruction_set'],"
        "cemkit.Mpc('pendulum', samples=32, backend='cpu').plan([1, 0]).status)"
    )
    command = ["qemu-x86_64", "-cpu", "Nehalem", sys.executable, "-c", script]
    assert subprocess.check_output(command, text=True) == "baseline iteration_limit\n"


def test_a_function_sees_no_control_out_of_bounds():
    seen = []
    mpc = cemkit.Mpc(lambda u: seen.extend(u.flat) or u[:, 0, 0], bounds=(2, 3), spread=10)
    mpc.plan()
    assert (min(seen), max(seen)) == (2, 3)


def test_the_mean_follows_an_optimum_that_moves():
    optimizer = cemkit.Optimizer([0], 1)
    for optimum in (0, 1):
        for _ in range(150):
            optimizer.tell((optimizer.ask()[:, 0] - optimum) ** 2)
        assert optimizer.mean[0] == pytest.approx(optimum, abs=0.01)


def test_identical_elites_leave_some_spread():
    optimizer = cemkit.Optimizer(
        np.zeros(10), 1e4, lower=0, upper=1e-3, samples=8192, elite_fraction=4e-4, covariance="full"
    )
    costs = optimizer.ask().sum(axis=1)
    assert (costs == 0).sum() >= 3
    optimizer.tell(costs)
    assert (optimizer.ask().std(axis=0) > 0).all()


def test_nothing_counts_after_the_end():
    model = Line(weight=0, tolls=(2, 3, 500), last=2)
    assert cemkit.Mpc(model).plan(START).cost == 5
    assert cemkit.Trainer(model, **QUICK).run().score.cost == 5


@pytest.mark.parametrize("turns", [0, 100])
def test_angles_wrap(turns):
    mpc = cemkit.Mpc(Line(weight=0, turning=1, goal=-3.1))
    assert mpc.roll_out([3.1 + 2 * np.pi * turns, 0], [0]).cost == pytest.approx(0.083, abs=5e-4)


def test_after_any_change_a_reset_gives_a_new_planners_bytes():
    mpc = cemkit.Mpc(Line(goal=2), method="icem")
    for options, columns in [({}, 1), ({"samples": 99}, 1), ({"horizon": 7}, 1), ({}, 500)]:
        mpc.plan(START)
        mpc.set_options(**options)
        mpc.model.terrain = cemkit.Grid([np.arange(columns)])
        mpc.reset()
        new = cemkit.Mpc(mpc.model, **mpc.options)
        assert_array_equal(mpc.plan(START).controls, new.plan(START).controls)


def test_a_seed_gives_the_same_bytes_in_another_process_on_other_threads(python):
    job = "cemkit.Mpc('cartpole', seed=5, threads={}).plan([0, 0, 3, 0]).controls.tobytes().hex()"
    printed = [python(f"import cemkit; print({job.format(threads)})") for threads in (1, 8)]
    assert printed[0] == printed[1]


def test_the_reported_cost_is_not_a_lucky_draw():
    """Every plan's true cost is 0, and the draw that won would give about -1."""
    mpc = cemkit.Mpc(Line(weight=0, stake=1), horizon=1, rollouts=1)
    assert np.mean([mpc.plan(START).cost for _ in range(200)]) == pytest.approx(0, abs=0.1)


def test_the_plan_goes_round_an_obstacle_dead_ahead():
    mpc = cemkit.Mpc(lambda u: abs(u[:, 0, 0]) < 0.5, bounds=(-1, 1), horizon=1, iterations=1)
    assert abs(mpc.plan().control) >= 0.5


def test_rate_limits_hold_from_the_first_control():
    mpc = cemkit.Mpc(Line(goal=100, dt=0.05), rate_limit=0.1, smoothing=0.8)
    sent = [0, *(mpc.plan(START).control[0] for _ in range(20))]
    assert abs(np.diff(sent)).max() <= 0.005
    assert sent[-1] > 0.05


def test_pending_controls_are_counted_on():
    mpc = cemkit.Mpc(Line(goal=2), delay=2, horizon=3)
    mpc.set_applied_control([1])
    assert mpc.plan(START).control[0] == pytest.approx(0, abs=0.05)


def test_the_warm_start_shifts_by_the_time_that_passed():
    mpc = cemkit.Mpc(Line(dt=0.05), control_period=0.02, horizon=3, spread=1e-6)
    mpc.set_initial_plan([0, 0.5, 1])
    mpc.plan(START)
    assert_allclose(mpc.plan(START).controls[:, 0], [0.2, 0.7, 1], atol=1e-4)


def test_retuning_keeps_the_warm_start():
    mpc = cemkit.Mpc(Line(goal=100), horizon=4, iterations=10)
    mpc.plan(START)
    mpc.model.weight = 3
    mpc.set_options(spread=1e-3)
    assert mpc.plan(START).control[0] > 0.9


def test_tightened_bounds_hold_through_failure_and_reset():
    mpc = cemkit.Mpc(Line(goal=100), horizon=4)
    mpc.plan(START)
    mpc.model.bounds = 0.1, 0.25
    plans = [mpc.plan([1e30, 0]), mpc.plan(START)]
    mpc.reset()
    assert plans[0].status == "failed"
    for plan in [*plans, mpc.plan(START)]:
        assert ((plan.controls >= 0.1) & (plan.controls <= 0.25)).all()


def test_a_policy_is_saved_with_its_scaling(python):
    policy = cemkit.Trainer(Line(origin=1000, goal=1000), **QUICK).run().policy
    policy.save("policy.json")
    controls = policy.act([[999, 0], [1001, 0]])[:, 0].tolist()
    assert controls[0] > 0.5 > -0.5 > controls[1]
    loaded = "cemkit.Policy.load('policy.json').act([[999, 0], [1001, 0]])[:, 0].tolist()"
    assert python(f"import cemkit; print({loaded})") == f"{controls}\n"


@pytest.mark.parametrize(
    "make",
    [
        lambda **options: cemkit.Mpc("pendulum", **options),
        lambda **options: cemkit.Trainer("pendulum", **options),
        lambda **options: cemkit.Optimizer([0], 1, **options),
        lambda **options: cemkit.train("Pendulum-v1", **options),
    ],
)
def test_a_misspelt_option_is_named(make):
    with pytest.raises(cemkit.InputError, match=r"sampels.*'samples'"):
        make(sampels=100)


def test_a_policy_keeps_the_fields_that_it_was_trained_with():
    moon = cemkit.load_model("pendulum", gravity=1.6)
    policy = cemkit.Trainer(moon, **{**QUICK, "iterations": 1}).run().policy
    trained = cemkit.evaluate(moon, policy).cost
    assert cemkit.evaluate("pendulum", policy).cost == trained
    assert cemkit.evaluate(cemkit.load_model("pendulum"), policy).cost != trained
    assert cemkit.Trainer("pendulum", policy=policy, **QUICK).result().policy.fields == moon.fields


def test_a_policy_is_not_scored_on_another_table_by_mistake():
    hill = cemkit.Grid([[7]], resolution=100, origin=(-50, -50))
    for model, table in ((Line, "terrain"), (lambda: cemkit.load_model("diffdrive"), "map")):
        changed = model()
        setattr(changed, table, hill)
        policy = cemkit.Trainer(changed, **{**QUICK, "iterations": 1}).run().policy
        assert cemkit.evaluate(changed, policy).cost > 7
        with pytest.raises(cemkit.InputError, match=f"trained with another '{table}'"):
            cemkit.evaluate(model(), policy)
        with pytest.raises(cemkit.InputError, match=f"trained with another '{table}'"):
            cemkit.Trainer(model(), policy=policy)
        with pytest.raises(cemkit.InputError, match=f"trained with another '{table}'"):
            cemkit.evaluate(copy.deepcopy(model()), policy)
        setattr(changed, table, cemkit.Grid([[0]]))
        assert cemkit.evaluate(copy.deepcopy(changed), policy).episodes == 100


@pytest.mark.parametrize("task", cemkit.tasks())
def test_a_model_takes_fields_by_the_names_that_it_gives(task):
    fields = cemkit.load_model(task).fields
    changed = {name: value + name.endswith("]") for name, value in fields.items()}
    assert cemkit.load_model(task, **changed).fields == pytest.approx(changed)


def test_errors_call_a_model_by_its_class():
    class Startless(Line):
        start = None

    for job in (cemkit.Trainer, cemkit.run_closed_loop, lambda m: cemkit.run_open_loop(m, [0])):
        with pytest.raises(cemkit.InputError, match=r"^Startless has no `start`"):
            job(Startless)
    with pytest.raises(cemkit.InputError, match="plant's type is Startless, but must be Line"):
        cemkit.run_closed_loop(Line, plant=Startless())
