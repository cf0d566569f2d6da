"""Spreads a costly objective over ranks: mpirun -n 4 python -m mpi4py minimize_on_ranks.py

With `-m mpi4py`, an exception on one rank ends them all.
"""

import numpy as np
from mpi4py import MPI

import cemkit


def tracking_error(gains):
    """Stands for your simulator: a PID controller lifts a mass to a height of 1."""
    height = speed = integral = total = 0.0
    dt = 0.02
    for _ in range(200):
        error = 1 - height
        integral += error * dt
        force = min(max(gains[0] * error + gains[1] * integral - gains[2] * speed, -30), 30)
        speed += (force - 9.8) * dt
        height += speed * dt
        total += abs(error) * dt
    return total


world = MPI.COMM_WORLD
search = cemkit.Optimizer([10, 10, 10], 10, lower=0, samples=50, iterations=15, backend="cpu")

# Rank 0 alone searches, so the ranks need not be machines of one kind.
while not world.bcast(search.done):
    shares = np.array_split(search.ask(), world.size) if world.rank == 0 else None
    costs = world.gather([tracking_error(gains) for gains in world.scatter(shares).tolist()])
    if world.rank == 0:
        search.tell(np.concatenate(costs))

if world.rank == 0:
    print("gains", search.best, "error", search.best_cost)
