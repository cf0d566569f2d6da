"""Real ranks under mpirun. tests/team_test.cpp has the trainer's side on every back end."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from test_training import ENDLESS, contents, iteration_in, outputs, rows

# Four tiles in each search, and the last is not full.
RUN = ("train", "navigate", "--samples", 101, "--searches", 5, "--exploring-iterations", 4)
RUN += ("--validation-episodes", 64, "--backend", "cpu")


@pytest.fixture(autouse=True)
def _built_with_mpi(cem):
    if not (cem.path.parent / "cem-mpi.so").exists():
        pytest.skip("this cem was built without MPI")


def messages(done):
    return [line for line in done.stderr.splitlines() if line.startswith("cem: ")]


def on_two(mpirun, cem, first, second):
    return mpirun.run("-n", 1, cem.path, *first, ":", "-n", 1, cem.path, *second)


@contextmanager
def running(mpirun, cem, *arguments, until):
    """Starts two ranks, and gives the job and their process numbers."""
    wrapper = ("sh", "-c", 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"', "sh")
    with mpirun.start("-n", 2, *wrapper, cem.path, *arguments) as job:
        try:
            while not until():
                assert job.poll() is None, job.stderr.read()
                time.sleep(0.01)
            yield job, [int(Path(f"pid{rank}").read_text()) for rank in (0, 1)]
        finally:
            job.terminate()


def test_any_number_of_ranks_gives_the_bytes_of_a_plain_run(cem, mpirun):
    job = (*RUN, "--iterations", 12)
    plain = cem.json(*job, *outputs("plain"), "--html", "plain.html")
    for size in (1, 2, 3):
        files = (*outputs(size), "--html", f"{size}.html")
        done = mpirun.run("-n", size, cem.path, *job, *files, "--json")
        assert (done.returncode, done.stderr) == (0, "")
        assert json.loads(done.stdout) | {"seconds": 0} == plain | {"seconds": 0}
        assert contents(size) == contents("plain")
        assert Path(f"{size}.html").read_bytes() == Path("plain.html").read_bytes()


@pytest.mark.parametrize(("victim", "resumers"), [(0, 1), (1, 3)])
def test_a_killed_rank_ends_the_job_and_the_checkpoint_resumes(cem, mpirun, victim, resumers):
    def saved():
        return rows("broken.csv") and iteration_in("broken.ckpt") > 0

    with running(mpirun, cem, *RUN, *ENDLESS, *outputs("broken"), until=saved) as (job, ranks):
        os.kill(ranks[victim], signal.SIGKILL)
        assert job.wait(mpirun.patience) != 0
    limit = ("--iterations", iteration_in("broken.ckpt") + 11)
    resume = ("train", "--resume", "broken.ckpt", *limit, *outputs("broken"))
    assert mpirun.run("-n", resumers, cem.path, *resume).returncode == 0
    cem.json(*RUN, *limit, *outputs("whole"))
    assert contents("broken") == contents("whole")


def test_a_signal_to_one_rank_saves_everything_and_stops_all(cem, mpirun):
    command = (*RUN, *ENDLESS, *outputs("run"), "--json")
    with running(mpirun, cem, *command, until=lambda: rows("run.csv")) as (job, ranks):
        os.kill(ranks[1], signal.SIGTERM)
        result = json.loads(job.communicate(timeout=mpirun.patience)[0])
    assert (job.returncode, result["stopped"]) == (128 + signal.SIGTERM, "interrupted")
    assert result["iterations"] == iteration_in("run.ckpt") == len(rows("run.csv"))
    assert Path("run.json").exists()


def test_a_failure_on_one_rank_ends_the_job(cem, mpirun):
    done = mpirun.run("-n", 2, cem.path, *RUN, *ENDLESS, "--log", "/dev/full")
    assert done.returncode == 1
    assert "No space left" in messages(done)[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("--seed 1", "seed is 1 on rank 1, but must be 0, as on rank 0"),
        ("--instruction-set baseline", "instruction_set is baseline on rank 1, but must be avx"),
        ("--out other.json", "out is 'other.json' on rank 1, but must be 'p.json'"),
        ("--config missing.toml", "rank 1: cannot read 'missing.toml'"),
    ],
)
def test_ranks_that_differ_are_refused_once_and_write_nothing(cem, mpirun, change, message):
    if "baseline" in change and "avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU has one instruction set")
    job = (*RUN, "--out", "p.json", "--checkpoint", "p.ckpt")
    done = on_two(mpirun, cem, job, (*job, *change.split()))
    assert (done.returncode, done.stdout, os.listdir()) == (2, "", [])
    [line] = messages(done)
    assert message in line


def test_ranks_with_other_tables_are_refused(cem, mpirun):
    for cell in (0, 1):
        Path(f"{cell}.csv").write_text(f"0,0\n0,{cell}\n")
    job = ("train", "diffdrive", "--searches", 1, "--validation-episodes", 1, "--set")
    done = on_two(mpirun, cem, (*job, "map=0.csv"), (*job, "map=1.csv"))
    assert done.returncode == 2
    assert "the checksum of table 'map' is" in messages(done)[0]


def test_a_header_trains_on_ranks_that_have_the_same_code(cem, mpirun, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("c++").write_text('#!/bin/sh\nexec c++ "$@" -O0')
    Path("c++").chmod(0o700)
    monkeypatch.setenv("CXX", str(tmp_path / "c++"))
    cem.run("new", "robot")
    job = ("train", "robot.hpp", "--samples", 70, "--searches", 1, "--iterations", 2)
    job += ("--validation-episodes", 8)
    assert mpirun.run("-n", 2, cem.path, *job, *outputs("ranks")).returncode == 0
    cem.json(*job, *outputs("plain"))
    assert contents("ranks") == contents("plain")

    Path("edited.hpp").write_text(Path("robot.hpp").read_text().replace("0.01 *", "0.02 *"))
    done = on_two(mpirun, cem, job, ("train", "edited.hpp", *job[2:]))
    assert done.returncode == 2
    assert "the checksum of the model's header" in messages(done)[0]


def test_other_commands_are_refused_once(cem, mpirun):
    done = mpirun.run("-n", 2, cem.path, "plan", "pendulum", "--out", "run.csv")
    assert (done.returncode, os.listdir()) == (2, [])
    assert messages(done) == ["cem: only train spreads over ranks; run plan without mpirun"]


def test_the_program_needs_mpi_only_under_mpirun(cem, mpirun):
    assert "libmpi" not in subprocess.check_output(["ldd", cem.path], text=True)
    copy = shutil.copy(cem.path, Path.cwd())
    job = (copy, *RUN, "--iterations", 1)
    assert mpirun.run("-n", 1, *job).returncode == 0
    done = mpirun.run("-n", 2, *job)
    assert (done.returncode, done.stdout) == (2, "")
    assert "built without MPI, or copied without cem-mpi.so" in messages(done)[0]


def test_the_installed_program_finds_its_module(cem, mpirun):
    install = ("cmake", "--install", cem.path.parent, "--component", "program")
    subprocess.run([*install, "--prefix", Path.cwd() / "first"], check=True, capture_output=True)
    moved = Path("first").rename("moved")
    assert mpirun.run("-n", 2, moved / "bin/cem", *RUN, "--iterations", 1).returncode == 0


def test_the_example_trains_on_communicators_of_its_own(cem, mpirun):
    assert mpirun.run("-n", 3, cem.path.parent / "examples/train_on_ranks").returncode == 0
    for seed in (0, 1):
        job = ("train", "pendulum", "--searches", 1, "--iterations", 20, "--seed", seed)
        cem.json(*job, "--out", "plain.json")
        found, plain = (Path(name).read_text() for name in (f"pendulum-{seed}.json", "plain.json"))
        assert json.loads(found)["layers"] == json.loads(plain)["layers"]
