"""Times each feature in C++, from the command line and from Python, and on one thread.

Run it with the package importable, as in PYTHONPATH=build/python.
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cases import PROGRAM, Case, plan, run_case, run_program, train

import cemkit

CARTPOLE = plan("cartpole", 200, samples=1000, horizon=50)
CASES = {
    "33 samples, horizon 5": CARTPOLE.changed(samples=33, horizon=5),
    "101 samples, horizon 20": CARTPOLE.changed(samples=101, horizon=20),
    "1,000 samples, horizon 50": CARTPOLE,
    "1,000 samples, horizon 1,000": plan("cartpole", samples=1000, horizon=1000),
    "999,999 samples, horizon 50": plan("cartpole", 3, samples=999_999, horizon=50),
    "iCEM": CARTPOLE.changed(method="icem"),
    "MPPI": CARTPOLE.changed(method="mppi"),
    "7 knots": CARTPOLE.changed(knots=7),
    "rate limit": CARTPOLE.changed(rate_limit=[50]),
    "diagonal, 200 dimensions": plan("cartpole", samples=3000, horizon=200),
    "full covariance, 200 dimensions": plan(
        "cartpole", samples=3000, horizon=200, covariance="full"
    ),
    "batch of 1,000": plan("cartpole", samples=64, horizon=15, batch=1000),
    "mean of 24 rollouts": plan("quadrotor", samples=300, rollouts=24),
    "CVaR of 24 rollouts": plan("quadrotor", samples=300, rollouts=24, risk="cvar"),
    "map of a million cells": plan("diffdrive", tables={"map": "map.csv"}, samples=1000),
    "path of 100 points": plan("racecar", tables={"track": "path-100.csv"}),
    "path of 10,000 points": plan("racecar", tables={"track": "path-10000.csv"}),
    "ensemble of five 2x32": plan("learned", 20, {"network": "ensemble-small.json"}, samples=200),
    "ensemble of five 4x200": plan("learned", 3, {"network": "ensemble-large.json"}, samples=200),
    "train linear": train(hidden=[]),
    "train 13": train(hidden=[13]),
    "train 64-64": train(hidden=[64, 64]),
}


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(1)
    np.savetxt(folder / "map.csv", random.random((1000, 1000)) < 0.1, fmt="%d", delimiter=",")
    for count in 100, 10_000:
        angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
        points = np.stack([120 * np.cos(angle), 70 * np.sin(angle) + 15 * np.sin(3 * angle)], 1)
        np.savetxt(folder / f"path-{count}.csv", points, delimiter=",", header="x,y", comments="")

    def unscaled(count: int) -> dict[str, list[int]]:
        return {"offset": [0] * count, "scale": [1] * count}

    def network(*widths: int) -> dict[str, Any]:
        layers = [
            {
                "weight": (random.normal(size=(width, inputs)) / inputs**0.5).round(4).tolist(),
                "bias": [0] * width,
                "activation": "linear" if width == 4 else "silu",
            }
            for inputs, width in zip((6, *widths), (*widths, 4), strict=True)
        ]
        return {"input": unscaled(6), "layers": layers, "output": unscaled(4)}

    for name, widths in ("small", [32] * 2), ("large", [200] * 4):
        members = [network(*widths) for _ in range(5)]
        (folder / f"ensemble-{name}.json").write_text(json.dumps({"members": members}))


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def in_python(case: Case) -> float:
    model = cemkit.load_model(case.task)
    for field, file in case.tables.items():
        setattr(model, field, Path(file))
    if case.command == "train":
        return milliseconds(lambda: cemkit.Trainer(model, **case.options).run())
    # The planner meets the same states as the program's did.
    setattr(model, "steps", case.calls)  # noqa: B010
    batch = case.options.get("batch", 1)
    episodes = cemkit.run_closed_loop(model, episodes=batch, record=True, **case.options).recorded
    states = np.stack([episode.states[:-1] for episode in episodes], axis=1)
    mpc = cemkit.Mpc(model, **case.options)
    return statistics.median(
        milliseconds(mpc.plan_batch, rows) if batch > 1 else milliseconds(mpc.plan, rows[0])
        for rows in states
    )


def print_row(name: str, *times: float | None) -> None:
    cells = ("" if ms is None else f"{float(f'{ms:.3g}'):,g}" for ms in times)
    print("|", " | ".join([name, *cells]), "|", flush=True)


def time_case(name: str, case: Case) -> None:
    ours = min(run_case(case) for _ in range(3))
    alone = min(run_case(case.changed(threads=1)) for _ in range(3))
    python = min(in_python(case) for _ in range(3))
    print_row(name, ours.call_ms, alone.call_ms, python, ours.process_ms)


def time_periodic(name: str, case: Case) -> None:
    """A robot's planner sleeps between calls, and so do its threads."""
    planners = [cemkit.Mpc(case.task, **case.options, threads=threads) for threads in (0, 1)]

    def after_a_pause(mpc: cemkit.Mpc) -> float:
        time.sleep(0.002)
        return milliseconds(mpc.plan, np.array([0, 0, 3, 0], np.float32))

    rounds = [[after_a_pause(mpc) for mpc in planners] for _ in range(200)]
    ours, alone = np.median(rounds, axis=0)
    print_row(name, None, alone, ours, None)


def time_optimizer(name: str, dimension: int) -> None:
    def in_cpp(threads: int) -> float:
        program = Path(PROGRAM).parent / "checks" / "cem-bench"
        command = [str(program), "cpu", str(threads), f"optimizer-{dimension}"]
        return float(json.loads(subprocess.check_output(command))["ms"])

    optimizer = cemkit.Optimizer(np.zeros(dimension), np.ones(dimension), samples=500)
    times = [milliseconds(lambda: optimizer.tell(optimizer.ask()[:, 0])) for _ in range(21)]
    print_row(name, in_cpp(0), in_cpp(1), statistics.median(times), None)


def time_evaluation(name: str, episodes: int, output: str) -> None:
    model, policy = "navigate", "navigate.json"
    run_program("train", model, "--out", policy)
    command = ["eval", policy, f"--episodes={episodes}", *output.split()]
    ours = min(run_program(*command) for _ in range(3))
    alone = min(run_program(*command, "--threads=1") for _ in range(3))

    def evaluate() -> None:
        record, page = "--out" in output, "--html" in output
        loaded = cemkit.Policy.load(policy)
        run = cemkit.evaluate(model, loaded, episodes=episodes, record=record, page=page)
        if run.page:
            run.page.save("run.html")

    python = min(milliseconds(evaluate) for _ in range(3))
    print_row(name, ours.call_ms, alone.call_ms, python, ours.process_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="only jobs that have one of them")
    words = parser.parse_args().words
    jobs: list[tuple[Any, ...]] = [(time_case, *job) for job in CASES.items()]
    for samples in 101, 500, 1000, 4000:
        name = f"{samples:,} samples, after a pause"
        jobs.append((time_periodic, name, CARTPOLE.changed(samples=samples)))
    jobs += [
        (time_optimizer, "ask and tell, 10 dimensions", 10),
        (time_optimizer, "ask and tell, 100,000 dimensions", 100_000),
        (time_evaluation, "eval of one episode", 1, ""),
        (time_evaluation, "eval of a million", 1_000_000, ""),
        (time_evaluation, "eval of 10,000, every step kept", 10_000, "--out run.csv"),
        (time_evaluation, "eval of 10,000, with a page", 10_000, "--html run.html"),
    ]
    print("| job, ms | C++ | one thread | Python | whole command |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_tables(Path(folder))
        for timer, name, *arguments in jobs:
            if any(word in name for word in words):
                timer(name, *arguments)


if __name__ == "__main__":
    main()
