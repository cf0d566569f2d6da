import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cemkit
from cemkit import _simulator

BOUNDS = [(-1, 1), (0, 4)]


def distance(controls):
    return ((controls - [0.5, 3]) ** 2).sum(axis=(1, 2))


@pytest.mark.parametrize("method", ["cem", "icem", "mppi"])
def test_the_warm_start_carries_each_method_to_the_optimum(method):
    mpc = cemkit.Mpc(distance, bounds=BOUNDS, horizon=3, method=method, spread=0.2, iterations=1)
    plans = [mpc.plan() for _ in range(20)]
    assert plans[0].cost > 1
    assert_allclose(plans[-1].control, [0.5, 3], atol=0.15)
    mpc.set_bounds([(-1, 0), (0, 1)])
    assert (mpc.plan().controls <= [0, 1]).all()


def test_the_function_may_keep_its_argument():
    seen = []

    def keep(controls):
        seen.append((controls, controls.copy()))
        return distance(controls)

    cemkit.Mpc(keep, bounds=BOUNDS, horizon=3, samples=32).plan()
    assert seen[0][0].shape == (32, 3, 2)
    for kept, copy in seen:
        assert_array_equal(kept, copy)


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda mpc: 1 / 0, ZeroDivisionError, "division"),
        (lambda mpc: [1, 2], cemkit.InputError, r"costs is \(2,\), but must be \(512,\)"),
        (lambda mpc: None, TypeError, "costs is None"),
        (lambda mpc: mpc.plan(), cemkit.Error, "inside it"),
    ],
)
def test_the_planner_survives_a_failing_function(mistake, error, message):
    mistakes = [mistake]
    mpc = cemkit.Mpc(lambda u: mistakes.pop()(mpc) if mistakes else distance(u), bounds=BOUNDS)
    with pytest.raises(error, match=message):
        mpc.plan()
    assert mpc.plan().status == "iteration_limit"


def test_what_needs_a_model_is_refused():
    with pytest.raises(cemkit.InputError, match="bounds is missing"):
        cemkit.Mpc(distance)
    with pytest.raises(cemkit.InputError, match="roll_out needs a model"):
        cemkit.Mpc(distance, bounds=(-1, 1)).roll_out([], [0])


def test_a_planner_in_a_cycle_is_collected():
    class Robot:
        def price(self, controls):
            return distance(controls)

    robot = Robot()
    robot.mpc = cemkit.Mpc(robot.price, bounds=BOUNDS)
    robot.mpc.plan()
    alive = weakref.ref(robot)
    del robot
    gc.collect()
    assert alive() is None


def test_costs_in_pinned_memory_are_read_from_the_host():
    class Pinned(np.ndarray):
        def __dlpack_device__(self):
            return 3, 0

    written = []
    batch = SimpleNamespace(on_gpu=lambda: True, samples=lambda: 2, stream=lambda: 7)
    batch.write_costs = written.append
    _simulator.price(lambda _: np.array([4, 5], "f4").view(Pinned), batch)
    assert_array_equal(written, [[4, 5]])


def test_dlpack_carries_controls_and_costs():
    """The GPU's way in and out, on the host's memory."""
    lent = []

    def price(batch):
        lent.append(cemkit.DeviceControls(batch))
        batch.write_costs(distance(np.from_dlpack(lent[-1])).astype("f4").__dlpack__())

    mpc = cemkit.Mpc(distance, bounds=BOUNDS)
    mpc._price = price
    assert_array_equal(mpc.plan().controls, cemkit.Mpc(distance, bounds=BOUNDS).plan().controls)
    with pytest.raises(cemkit.Error, match="only until the function returns"):
        np.from_dlpack(lent[0])

    mpc._price = lambda batch: batch.write_costs(np.zeros(batch.samples()).__dlpack__())
    with pytest.raises(cemkit.InputError, match="float32"):
        mpc.plan()
