"""Peak memory stays within half as much again as the candidates, plus 50 MB."""

import re
import subprocess
import sys

import pytest

# A child's peak starts from its parent's size, so a small parent runs it.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
ONCE = "--steps 1 --iterations 1 --backend cpu --threads 16"


@pytest.mark.parametrize(
    ("arguments", "batch", "numbers"),
    [
        ("cartpole --samples 1000000 --horizon 50", 1, 1_000_000 * 50),
        ("cartpole --samples 100000 --horizon 1000 --knots 7", 1, 100_000 * 7),
        ("cartpole --samples 2000 --horizon 50000 --knots 7", 1, 2000 * 7),
        ("acrobot --samples 1000000 --horizon 40", 1, 1_000_000 * 40),
        ("quadrotor --samples 50000 --horizon 2 --rollouts 300", 1, 50_000 * 2 * 4),
        ("quadrotor --samples 500 --horizon 10000 --knots 7", 1, 500 * 7 * 4),
        ("quadrotor --samples 64 --horizon 500 --knots 7", 16, 64 * 7 * 4),
    ],
)
def test_a_plans_peak(cem, arguments, batch, numbers):
    words = f"{arguments} --batch {batch} --episodes {batch} {ONCE}".split()
    command = [sys.executable, "-c", PEAK, cem.path, "plan", *words]
    assert int(subprocess.check_output(command)) < 1.5 * 4 * batch * numbers + 50e6


@pytest.mark.parametrize("limit", ["--as", "--data"])
@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        ("--samples 10000000 --horizon 50", "2.1 GB"),
        ("--batch 10000 --episodes 10000 --samples 2 --horizon 10000 --knots 2", "2.8 GB"),
    ],
)
def test_too_much_is_refused_with_the_amount(cem, limit, arguments, needed):
    command = "plan", "cartpole", "--backend=cpu", "--threads=2", *arguments.split()
    result = cem.run(*command, before=["prlimit", f"{limit}=900000000"])
    assert result.returncode == 2
    assert re.search(rf"needs {needed} of memory, but only [\d.]+ MB is free", result.stderr)
