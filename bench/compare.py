"""Times cemkit and its peers on the same workloads and hardware, and prints a table.

It fails if a peer does not reach a like cost. A peer that is not installed is listed as missing.
"""

import argparse
import fnmatch
import importlib.metadata
import importlib.util
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest.mock import patch

from peers.agreement import disagreement, mispricing
from peers.timing import Measurement, Unavailable, measure, summary
from peers.workloads import WORKLOADS

BUILD = Path(__file__).resolve().parents[1] / "build"

PEERS = {"jax": "cem", "torch": "cem", "pytorch_mppi": "mppi", "evotorch": "ask-tell"}
"""Each one's package, and the method of the workloads that it runs."""

# For the peers alone. The caller's own variables come first.
ENVIRONMENT = {
    # malloc keeps what is freed, or page faults would take a third of a large workload's time.
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{setting}"
        for setting in ("mmap_max=0", "arena_max=1", f"trim_threshold={1 << 40}")
    ),
    "TORCHINDUCTOR_CACHE_DIR": str(BUILD / "bench" / "torch"),
    # A pool of compilers would still be starting during the timing.
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
    # Spares each process a trial compilation for each instruction set that the CPU reports.
    "TORCHINDUCTOR_VEC_ISA_OK": "1",
}
ONLY_AVX2 = {
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    # PyTorch would reuse loops that it wrote for wider vectors, and compute wrong costs.
    "TORCHINDUCTOR_CACHE_DIR": str(BUILD / "bench" / "torch-avx2"),
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}


def in_own_process(package: str, name: str, target: str) -> Measurement:
    """A library's threads and heap would otherwise slow whatever follows it."""
    if not importlib.util.find_spec(package):
        raise Unavailable("is not installed")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(measure, f"with_{package}", name, target).result()
        except ImportError as error:
            print(f"{package}: {summary(error)}", file=sys.stderr)
            raise Unavailable("does not import") from error


class Comparison:
    def __init__(self, target: str, peers: list[str], verbose: bool):
        self.target, self.peers, self.verbose = target, peers, verbose
        self.faults: list[str] = []

    def add(self, name: str) -> None:
        try:
            ours = self.cemkit(name)
        except Unavailable as reason:
            return print_row(name, "", f"missing: the Python package {reason}")
        except Exception as error:
            self.faults.append(f"{name}, cemkit: {summary(error)}")
            return print_row(name, "", "FAILED")
        peers = [peer for peer in self.peers if PEERS[peer] == WORKLOADS[name].method]
        first = name, f"{WORKLOADS[name].starting_cost():.6g}", f"{ours.ms:.4g}", mean_cost(ours)
        for peer in peers:
            print_row(*first, peer, *self.beside(peer, name, ours))
        if not peers:
            print_row(*first)

    def cemkit(self, name: str) -> Measurement:
        if WORKLOADS[name].method == "ask-tell":
            return in_own_process("cemkit", name, self.target)
        command = [str(BUILD / "checks" / "cem-bench"), self.target, "0", name]
        result = json.loads(subprocess.check_output(command))
        plan = result["last_controls"]
        if plan and (fault := mispricing(WORKLOADS[name], plan, result["last_cost"])):
            self.faults.append(f"{name}: {fault}")
        self.note(f"{name}, cemkit: p99 {result['p99_ms']:.4g}, set-up {result['set_up_ms']:.4g}")
        return Measurement(result["ms"], result["costs"])

    def beside(self, peer: str, name: str, ours: Measurement) -> list[str]:
        environment = ENVIRONMENT | (ONLY_AVX2 if self.target == "avx2" else {}) | dict(os.environ)
        try:
            with patch.dict(os.environ, environment):
                theirs = in_own_process(peer, name, self.target)
        except Unavailable as reason:
            return [f"missing: it {reason}"]
        except Exception as error:
            self.faults.append(f"{name}, {peer}: {summary(error)}")
            return ["FAILED"]
        for variant, ms in theirs.trials.items():
            self.note(f"{name}, {peer}, {variant}: {ms:.4g}")
        for variant, failure in theirs.failures.items():
            print(f"{name}, {peer}, {variant}: {failure}", file=sys.stderr)
        if fault := disagreement(WORKLOADS[name], ours.costs, theirs.costs):
            self.faults.append(f"{name}, {peer}: {fault}")
        cost = mean_cost(theirs) + " UNLIKE" * bool(fault)
        form = theirs.variant + "; another form FAILED" * bool(theirs.failures)
        return [f"{theirs.ms:.4g}", cost, f"{theirs.ms / ours.ms:.3g}", form]

    def note(self, text: str) -> None:
        if self.verbose:
            print(text, file=sys.stderr)


COLUMNS = ("workload", "cost at start", "cemkit, ms", "cost", "peer", "ms", "cost", "ratio", "form")


def print_row(*cells: str) -> None:
    print("|", " | ".join([*cells, *[""] * (len(COLUMNS) - len(cells))]), "|", flush=True)


def mean_cost(measurement: Measurement) -> str:
    return f"{statistics.mean(measurement.costs):.6g}"


def matching(pattern: str) -> list[str]:
    if names := fnmatch.filter(WORKLOADS, pattern):
        return names
    raise argparse.ArgumentTypeError(f"{pattern!r} matches none of {', '.join(WORKLOADS)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=", ".join(WORKLOADS))
    parser.add_argument(
        "workloads",
        nargs="*",
        type=matching,
        help="names from the list below, or patterns such as 'learned*'; the default is all",
    )
    parser.add_argument("--target", choices=["cpu", "avx2", "cuda"], default="cpu")
    parser.add_argument(
        "--peer", action="append", choices=PEERS, help="only this one and its workloads; repeatable"
    )
    parser.add_argument("--verbose", action="store_true", help="show each form's trial, in ms")
    arguments = parser.parse_args()

    peers = arguments.peer or list(PEERS)
    methods = {PEERS[peer] for peer in peers}
    names = [name for group in arguments.workloads for name in group]
    names = names or [name for name in WORKLOADS if WORKLOADS[name].method in methods]
    sys.path.append(str(BUILD / "python"))

    comparison = Comparison(arguments.target, peers, arguments.verbose)
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for name in names:
        comparison.add(name)
    installed = filter(importlib.util.find_spec, peers)
    print("\n" + ", ".join(f"{peer} {importlib.metadata.version(peer)}" for peer in installed))
    if comparison.faults:
        sys.exit("\n".join(comparison.faults))


if __name__ == "__main__":
    main()
