"""Times cemkit and JAX on the same workloads and hardware, and prints a table."""

import argparse
import importlib.util
import json
import multiprocessing
import subprocess
from pathlib import Path

PROGRAM = Path(__file__).parent.parent / "build" / "checks" / "cem-bench"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="the default is all of them")
    parser.add_argument("--target", choices=["cpu", "avx2", "cuda"], default="cpu")
    arguments = parser.parse_args()

    command = [str(PROGRAM), arguments.target, "0", *arguments.workloads]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    print("| workload | cemkit, ms | p99 | set-up | JAX, ms | JAX / cemkit | cost | JAX's cost |")
    print("| --- " * 8 + "|")
    for ours in map(json.loads, lines.splitlines()):
        peer_ms = peer_cost = float("nan")
        if importlib.util.find_spec("jax"):
            import jax_peer

            # A process of its own, because a large workload slows those that follow it.
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                job = ours["workload"], arguments.target == "cuda"
                peer_ms, peer_cost = pool.apply(jax_peer.measure, job)
        times = [f"{ms:.4g}" for ms in (ours["ms"], ours["p99_ms"], ours["set_up_ms"], peer_ms)]
        rest = [f"{peer_ms / ours['ms']:.1f}", f"{ours['cost']:.0f}", f"{peer_cost:.0f}"]
        print("|", " | ".join([ours["workload"], *times, *rest]), "|", flush=True)


if __name__ == "__main__":
    main()
