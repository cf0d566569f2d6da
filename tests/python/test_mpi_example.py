import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/minimize_on_ranks.py"


def test_three_ranks_find_the_gains_that_one_does(mpirun):
    done = mpirun.run("-n", 3, sys.executable, "-m", "mpi4py", EXAMPLE)
    assert done.returncode == 0, done.stderr
    assert done.stdout == mpirun.run("-n", 1, sys.executable, EXAMPLE).stdout
    # The starting gains have an error of 1.52.
    assert float(done.stdout.split()[-1]) < 1.52 / 3
