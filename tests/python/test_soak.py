"""Neither calls nor exceptions leave anything behind, in Python's heap or in the C library's."""

import ctypes
import gc
import sys

import numpy as np
import pytest

import cemkit


class Heap(ctypes.Structure):
    _fields_ = [("words", ctypes.c_size_t * 10)]


def assert_no_growth(call, count):
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = Heap
    sizes = []
    for calls in (count // 5, count):
        for _ in range(calls):
            call()
        gc.collect()
        heap = mallinfo2().words
        sizes.append((heap[4] + heap[7], sys.getallocatedblocks()))
    grown_bytes, grown_blocks = np.diff(sizes, axis=0)[0]
    # Both keep caches. The smallest block, lost in each call, would be twice as much or more.
    assert grown_bytes < 16 * count
    assert grown_blocks < count / 4


def test_planning_with_changing_goals_maps_paths_and_bounds():
    random = np.random.default_rng(1)
    robot, car = (
        cemkit.Mpc(task, samples=32, horizon=3, knots=0, iterations=1, threads=1)
        for task in ("diffdrive", "racecar")
    )
    [track] = car.model._fields.tables

    def call():
        robot.model.goal_x, robot.model.max_speed = random.random(2)
        if random.random() < 0.1:
            robot.model.map = cemkit.Grid(random.random(random.integers(1, 30, 2)))
            setattr(car.model, track, cemkit.Path(random.normal(size=(random.integers(2, 30), 2))))
        for mpc in (robot, car):
            plan = mpc.plan(np.zeros(len(mpc.model.state_names)))
            assert np.isfinite(plan.cost + plan.states.sum() + plan.controls.sum())

    assert_no_growth(call, 10_000)


class Mine(BaseException):
    pass


def fail(*_):
    raise Mine


def test_exceptions_from_callbacks_arrive_and_leave_nothing():
    mpc = cemkit.Mpc(fail, bounds=(0, 1), samples=8)
    small = {"samples": 8, "searches": 1, "validation_episodes": 1, "threads": 1}
    trainer = cemkit.Trainer(cemkit.load_model("pendulum", steps=2), iterations=10**6, **small)
    jobs = (
        mpc.plan,
        lambda: trainer.run(fail),
        lambda: trainer.run(fail, page=True),
        lambda: cemkit.minimize(fail, [0], samples=8, threads=1),
    )

    def call():
        for job in jobs:
            with pytest.raises(Mine):
                job()

    assert_no_growth(call, 1000)
    assert trainer.result().iterations == 2400
