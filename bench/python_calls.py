"""Times what Python adds to a call, and a Python model beside the built-in one.

Run it with the package importable, as in PYTHONPATH=build/python.
"""

import runpy
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

import cemkit


def microseconds(*calls: Callable[[], object], number: int) -> list[float]:
    """The least time of each. They take turns, so that all meet the same load."""
    rounds = [[timeit.timeit(call, number=number) for call in calls] for _ in range(200)]
    return list(np.min(rounds, axis=0) / number * 1e6)


def main() -> None:
    state = np.array([0, 0, 3, 0.0])
    least = cemkit.Mpc("cartpole", samples=16, iterations=1, horizon=1, threads=1)
    policy = cemkit.Trainer("cartpole-balance", iterations=1).run().policy
    plan, act = microseconds(
        lambda: least.plan(state).control, lambda: policy.act(state), number=100
    )
    print(f"the smallest plan, engine included: {plan:.1f} us\nact: {act:.1f} us")

    cartpole = runpy.run_path(str(Path(__file__).parents[1] / "examples/cartpole.py"))["CartPole"]
    ours, theirs = (
        cemkit.Mpc(model, samples=4096, horizon=50, threads=1) for model in (cartpole, "cartpole")
    )
    traced, built_in = microseconds(lambda: ours.plan(state), lambda: theirs.plan(state), number=1)
    print(f"cart-pole: Python {traced:.0f} us, built in {built_in:.0f} us")


if __name__ == "__main__":
    main()
