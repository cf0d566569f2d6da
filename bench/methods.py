"""Finds the fewest rollouts per step with which each MPC method solves each task, as a table.

Every method gets the same effort: at each budget, from the smallest up, as many random settings
go through the same heats. The winner must then succeed on a seed that no heat used.
"""

import argparse
import csv
import json
import math
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

Setting = dict[str, float | str]

# Each task's extra flags. Its horizon is its own.
TASKS = {
    "navigate": [],
    "navigate-classic": [],
    "cartpole": [],
    "pendulum": [],
    "diffdrive": [],
    "racecar": ["--plant", "mass=1320"],
    "quadrotor": ["--plant", "mass=1.1"],
    "learned": [],
    "mountain-car": [],
    "cartpole-balance": [],
    "acrobot": [],
}
# A discrete control changes only when its noise passes halfway to the next choice.
SPREAD_FACTORS = {"cartpole-balance": 4, "acrobot": 4}
SHARED: dict[str, list[float]] = {
    "iterations": [1, 2, 4],
    "spread": [0.1, 0.25, 0.5, 1],
    "knots": [0, 4, 8],
}
METHODS: dict[str, dict[str, list[float]]] = {
    "cem": {"elite-fraction": [0.05, 0.1, 0.25]},
    "icem": {"elite-fraction": [0.05, 0.1, 0.25], "colour": [1, 2, 3]},
    "mppi": {"temperature": [0.1, 1, 10, 100]},
}
BUDGETS = [2**power for power in range(2, 13)]
FEWEST_SAMPLES = 4
SETTINGS = 32
POPULATION_DECAY = 1.25
# The episodes of each heat, and how many settings go on from it: the cheapest that never failed.
HEATS = [(1, 16), (4, 8), (15, 4), (50, 1)]
FINAL_SEED = 100
COLUMNS = ["samples", "iterations", "spread", "knots", "elite-fraction", "colour", "temperature"]


@dataclass
class Result:
    successes: int
    cost: float


def upright_pendulums(run: Path) -> int:
    """The task has no `success`, so this counts the episodes that end upright and slow."""
    with run.open() as rows:
        ends = {row["episode"]: row for row in csv.DictReader(rows)}.values()
    return sum(
        abs(math.remainder(float(end["angle"]), math.tau)) < 0.1 and abs(float(end["rate"])) < 1
        for end in ends
    )


def as_flags(setting: Setting) -> list[str]:
    return [text for name, value in setting.items() for text in (f"--{name}", str(value))]


def drive(program: Path, task: str, setting: Setting, episodes: int, seed: int) -> Result:
    where: Setting = {"episodes": episodes, "seed": seed, "backend": "cpu", "threads": 1}
    command = [str(program), "plan", task, "--json", *TASKS[task], *as_flags(setting | where)]
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run.csv"
        if task == "pendulum":
            command += ["--out", str(run)]
        report = json.loads(subprocess.check_output(command))
        if task == "pendulum":
            return Result(upright_pendulums(run), report["cost"])
    return Result(round(report["success_rate"] * episodes), report["cost"])


def rollouts(setting: Setting, samples: int) -> int:
    """In one step's search. Only iCEM's population shrinks."""
    iterations = int(setting["iterations"])
    if setting["method"] != "icem":
        return samples * iterations
    elites = max(int(float(setting["elite-fraction"]) * samples), 1)
    shrunk = (int(samples * POPULATION_DECAY**-iteration) for iteration in range(iterations))
    return sum(min(max(population, 2 * elites), samples) for population in shrunk)


def draw_settings(method: str, budget: int) -> list[Setting]:
    """Distinct settings, each with as many samples as the budget allows."""
    settings: list[Setting] = [{"method": method}]
    for name, values in (SHARED | METHODS[method]).items():
        settings = [setting | {name: value} for setting in settings for value in values]
    settings = [setting for setting in settings if rollouts(setting, FEWEST_SAMPLES) <= budget]
    return [
        setting | {"samples": max(n for n in range(budget + 1) if rollouts(setting, n) <= budget)}
        for setting in random.Random(budget).sample(settings, SETTINGS)
    ]


def tune(program: Path, task: str, settings: list[Setting]) -> Setting | None:
    for seed, (episodes, places) in enumerate(HEATS, start=1):
        results = [(drive(program, task, each, episodes, seed), each) for each in settings]
        results.sort(key=lambda pair: pair[0].cost)
        settings = [each for result, each in results if result.successes == episodes][:places]
    return settings[0] if settings else None


def search(program: Path, task: str, method: str) -> list[object]:
    """The row's cells: the rollouts, the successes, the cost and the setting."""
    for budget in BUDGETS:
        settings = [setting | {"rollouts": 1} for setting in draw_settings(method, budget)]
        for setting in settings:
            setting["spread"] = float(setting["spread"]) * SPREAD_FACTORS.get(task, 1)
        if (winner := tune(program, task, settings)) is None:
            continue
        final = drive(program, task, winner, 100, FINAL_SEED)
        if final.successes >= 99:
            shown = (winner.get(name, "") for name in COLUMNS)
            return [budget, final.successes, f"{final.cost:.5g}", *shown]
    return [f"over {BUDGETS[-1]}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), help="the default is all of them")
    parser.add_argument("--method", choices=METHODS, help="the default is each in turn")
    parser.add_argument("--cem", type=Path, default=Path(__file__).parents[1] / "build" / "cem")
    arguments = parser.parse_args()
    if unknown := set(arguments.tasks) - set(TASKS):
        parser.error(f"unknown tasks {sorted(unknown)}; the tasks are {list(TASKS)}")

    header = ["task", "method", "rollouts", "successes", "cost", *COLUMNS]
    print("|", " | ".join(header), "|\n" + "| --- " * len(header) + "|")
    for task in arguments.tasks:
        for method in [arguments.method] if arguments.method else METHODS:
            cells = [task, method, *search(arguments.cem, task, method)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
