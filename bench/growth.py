"""Shows how a job's time grows at ten times one size, and its peak memory beside the limit."""

import contextlib
import tempfile

from cases import Case, plan, run_case, train

CARTPOLE = plan("cartpole", 5, samples=1000, horizon=50)
QUADROTOR = plan("quadrotor", 5, samples=300, horizon=25, rollouts=16)
# Each has the option that grows.
CASES = [
    ("cartpole", CARTPOLE, "samples"),
    ("cartpole", CARTPOLE.changed(samples=10_000), "samples"),
    ("cartpole", CARTPOLE.changed(samples=100_000), "samples"),
    ("cartpole", CARTPOLE.changed(horizon=10), "horizon"),
    ("cartpole", CARTPOLE.changed(horizon=100), "horizon"),
    ("cartpole, 7 knots", CARTPOLE.changed(samples=100_000, horizon=100, knots=7), "horizon"),
    ("cartpole", CARTPOLE.changed(samples=64, batch=100), "batch"),
    ("cartpole", CARTPOLE.changed(samples=64, batch=1000), "batch"),
    ("quadrotor", QUADROTOR, "rollouts"),
    ("quadrotor, CVaR", QUADROTOR.changed(risk="cvar"), "rollouts"),
    ("train", train(hidden=[16], iterations=3, samples=10_000), "samples"),
    ("train", train(hidden=[16], iterations=3, samples=10_000), "scenarios"),
]
CONTROLS = {"cartpole": 1, "quadrotor": 4}
WEIGHTS = (2 + 1) * 16 + (16 + 1) * 2


def candidates_mb(case: Case) -> float:
    options = case.options
    if case.command == "train":
        return float(4 * options["samples"] * WEIGHTS / 1e6)
    numbers = options.get("knots", options["horizon"]) * CONTROLS[case.task]
    return float(4 * options["samples"] * options.get("batch", 1) * numbers / 1e6)


def main() -> None:
    print("| job | ten times | ms | then | growth | peak, MB | limit |\n" + "| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, small, option in CASES:
            size = small.options[option]
            large = small.changed(**{option: 10 * size})
            before, after = (min(run_case(case) for _ in range(3)) for case in (small, large))
            print(
                f"| {name} | {option} {size:,} | {before.call_ms:.3g} | {after.call_ms:.3g} "
                f"| {after.call_ms / before.call_ms:.1f} | {after.peak_mb:.0f} "
                f"| {1.5 * candidates_mb(large) + 50:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
