"""Answers the open questions of the navigator study. Prints the table of docs/study.md and draws
its plot. Each variant changes one thing in a baseline."""

import argparse
import json
import math
import statistics
import subprocess
from pathlib import Path

from matplotlib.figure import Figure

ROOT = Path(__file__).parents[1]
SEEDS = range(1, 11)

Options = dict[str, str]  # flags and their values; several values repeat the flag
Results = dict[str, dict[str, list[float]]]  # success by variant, setting and seed


def region(**ranges: tuple[float, float]) -> str:
    return " ".join(f"{name}.low={low} {name}.high={high}" for name, (low, high) in ranges.items())


STUDY = {
    "task": "navigate-classic",
    "hidden": "5",
    "searches": "1",
    "samples": "800",
    "elite-fraction": "0.3",
    "scenarios": "6",
    "iterations": "100",
    "noise": "0.3",
}
ARENA = (-200, 200)
SETTINGS: dict[str, Options] = {
    "classic": {
        "set": region(
            start_x=(-150, -100),
            start_y=(100, 150),
            start_heading=(0, 0),
            goal_x=(100, 150),
            goal_y=(-100, -50),
        )
    },
    "anywhere": {
        "set": region(
            start_x=ARENA,
            start_y=ARENA,
            start_heading=(-math.pi, math.pi),
            goal_x=ARENA,
            goal_y=ARENA,
        ),
        "elite-fraction": "0.1",
        "scenarios": "24",
        "iterations": "300",
    },
}
VARIANTS: dict[str, Options] = {
    "baseline": {},
    "network: 6 hidden units": {"hidden": "6"},
    "network: 10 hidden units": {"hidden": "10"},
    "network: a third layer": {"hidden": "5,5"},
    "noise: none": {"noise": "0", "min-spread": "0"},
    "noise: constant 0.03": {"noise": "0.03", "noise-schedule": "constant"},
    "noise: constant 0.3": {"noise-schedule": "constant"},
    "noise: decreasing from 3": {"noise": "3"},
    "samples: 50": {"samples": "50"},
    "samples: 200": {"samples": "200"},
    "samples: 3,200": {"samples": "3200"},
    "speed penalty: plain": {"set": "astray_speed_weight=0 speed_weight=0.3"},
    "inputs: relative": {"task": "navigate"},
}


def success_percent(program: Path, setting: Options, variant: Options, seed: int) -> float:
    """Trains once, and returns the success on episodes that training never saw."""
    options = STUDY | setting | variant | {"seed": str(seed), "backend": "cpu"}
    options["set"] = f"{setting['set']} {variant.get('set', '')}"
    command = [str(program), "train", options.pop("task"), "--json"]
    command += [f"--{name}={value}" for name, values in options.items() for value in values.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return 100 * float(json.loads(done.stdout)["success_rate"])


def summary(percents: list[float]) -> str:
    return f"{statistics.median(percents):.1f} ({min(percents):.1f} to {max(percents):.1f})"


def plot(results: Results, file: Path) -> None:
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    panels = figure.subplots(ncols=len(SETTINGS), sharex=True, sharey=True)
    for axes, setting in zip(panels, SETTINGS, strict=True):
        for row, by_setting in enumerate(results.values()):
            percents = by_setting[setting]
            axes.plot(percents, [row] * len(percents), "o", color="C0", alpha=0.4)
            axes.plot(statistics.median(percents), row, "k|", markersize=14)
        axes.axvline(statistics.median(results["baseline"][setting]), color="grey", linestyle=":")
        axes.set_title(setting)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(results)), list(results))
    panels[0].invert_yaxis()
    figure.supxlabel("Success, %. A dot is a seed, and a bar the median.", fontsize="medium")
    figure.savefig(file, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cem", type=Path, default=ROOT / "build" / "cem")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs" / "study.png")
    arguments = parser.parse_args()

    results: Results = {}
    print("| variant |", " | ".join(SETTINGS), "|\n| --- |" + " --- |" * len(SETTINGS))
    for name, variant in VARIANTS.items():
        results[name] = {
            where: [success_percent(arguments.cem, setting, variant, seed) for seed in SEEDS]
            for where, setting in SETTINGS.items()
        }
        print(f"| {name} |", " | ".join(map(summary, results[name].values())), "|", flush=True)
    plot(results, arguments.plot)


if __name__ == "__main__":
    main()
