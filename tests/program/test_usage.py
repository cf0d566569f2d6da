import contextlib
import os
import platform
import pty
import subprocess
from pathlib import Path

import pytest

BRIEF = ("--episodes", 2, "--steps", 3)


def test_plan_reports_and_writes_the_documented_shape(cem):
    result = cem.json("plan", "navigate", *BRIEF, "--out", "run.csv")
    assert {"backend", "cost", "success_rate", "seconds"} <= result.keys()
    assert 0 < result["plan_ms"]["median"] <= result["plan_ms"]["p99"] <= result["plan_ms"]["max"]
    header, *rows = (line.split(",") for line in Path("run.csv").read_text().splitlines())
    assert ",".join(header) == "episode,step,x,y,heading,goal_x,goal_y,speed,turn,cost"
    assert [row[:2] for row in rows] == [[str(e), str(s)] for e in range(2) for s in range(4)]
    assert [row[7:9] == ["", ""] for row in rows] == [False, False, False, True] * 2
    assert "success_rate" not in cem.json("plan", "pendulum", *BRIEF)


def test_info_and_help(cem):
    info = cem.json("info")
    assert " ".join(info["tasks"]) == (
        "navigate navigate-classic cartpole diffdrive racecar quadrotor learned pendulum "
        "cartpole-balance acrobot mountain-car"
    )
    assert info["tasks"]["cartpole"]["fields"]["pole_mass"] == 0.1
    assert "pole_mass=0.1" in cem.run("info").stdout
    assert "cem train navigate" in cem.run("--help").stdout
    assert "--elite-fraction" in cem.run("train", "--help").stdout
    assert "Usage" in cem.refusal()


def test_the_backend_that_ran_is_named(cem):
    info = cem.json("info")
    assert cem.json("plan", "pendulum", *BRIEF)["backend"] == info["backends"][-1]
    if "cuda" not in info["backends"]:
        reason = info["gpu"].removeprefix("none: ")
        assert reason in cem.refusal("plan", "pendulum", "--backend", "cuda")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian navigate", "unknown command 'trian'; the choices are: train,"),
        ("train navigat", "unknown task 'navigat'; did you mean 'navigate'?"),
        ("train", "TASK is required"),
        ("train navigate extra", "unexpected argument 'extra'"),
        ("train navigate --sampels 100", "did you mean '--samples'?"),
        ("train navigate --samples 1", "samples is 1, but must be between 2 and"),
        ("train navigate --samples 1.5", "samples is '1.5', but must be a whole number"),
        ("train navigate --samples 1e30", "samples is '1e30'"),
        ("train navigate --elite-fraction 10", "elite_fraction is 10, but must be above 0"),
        ("train navigate --elite-fraction nan", "must be a finite number"),
        ("train navigate --hidden 5,,5", "an entry of hidden is ''"),
        ("train navigate --hidden 4000,4000", "the number of weights is"),
        ("train navigate --searches 0", "searches is 0"),
        ("train navigate --time-budget -1", "time_budget is -1"),
        ("train navigate --target-success 99", "target_success is 99, but must be above 0 and"),
        ("train pendulum --target-success 0.9", "does not define success"),
        ("train navigate --seed -1", "seed is '-1'"),
        ("train navigate --threads -1", "threads is -1"),
        ("train navigate --backend gpu", "the choices are: auto, cpu, cuda"),
        ("train navigate --set turn_limt=1", "did you mean 'turn_limit'?"),
        ("train navigate --set dt", "FIELD=VALUE"),
        ("train navigate --set steps=2.5", "steps is 2.5, but must be a whole number"),
        ("train navigate --set dt=1e99", "dt is 1e+99"),
        ("plan cartpole --set max_force=-1", "control 'force' is [1, -1]"),
        ("plan cartpole --horizon 0", "horizon is 0"),
        ("plan cartpole --steps 0", "steps is 0"),
        ("plan cartpole --episodes 0", "episodes is 0"),
        ("plan cartpole --tolerance -1", "tolerance is -1"),
        ("plan cartpole --samples 16000000 --horizon 200000", "needs 12800.2 GB"),
        ("plan cartpole --episodes 2 --cases cases.csv", "only one of them"),
        ("plan cartpole --config absent.toml", "cannot read 'absent.toml': No such file"),
        ("eval absent.json", "cannot read 'absent.json': No such file"),
        ("eval .", "Is a directory"),
    ],
)
def test_bad_usage_is_named_and_touches_no_file(cem, arguments, message):
    Path("kept").write_text("precious")
    command, *rest = arguments.split()
    assert message in cem.refusal(command, *rest, "--out", "kept")
    assert os.listdir() == ["kept"]
    assert Path("kept").read_text() == "precious"


def test_a_failure_while_running_exits_with_1(cem):
    broken = ("pendulum", "--set", "mass=0", "--set", "max_torque=0", "--out", "out")
    trained = cem.run("train", *broken, "--iterations", 2)
    assert (trained.returncode, "no policy had a finite cost" in trained.stderr) == (1, True)
    assert os.listdir() == []


def test_progress_is_drawn_only_on_a_terminal(cem):
    arguments = ["train", "navigate", "--iterations", "20", "--out", "policy.json"]
    assert cem.run(*arguments).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([cem.path, *arguments], stderr=terminal, check=True)
    os.close(terminal)
    drawn = b""
    with contextlib.suppress(OSError):
        drawn = os.read(screen, 10_000)
    os.close(screen)
    assert b"] iteration 0/20" in drawn


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates older x86-64 processors")
@pytest.mark.parametrize(("processor", "widest"), [("qemu64", "baseline"), ("Haswell", "avx2")])
def test_older_processors_give_their_instruction_sets_result(cem, processor, widest):
    emulator = ("qemu-x86_64", "-cpu", processor)
    assert cem.json("info", before=emulator)["instruction_set"] == widest
    small = ("--samples", 40, "--iterations", 2, "--covariance", "full", "--backend", "cpu")
    training = ("train", "navigate", "--searches", 2, "--validation-episodes", 32)
    for job in (training, ("plan", "cartpole", *BRIEF)):
        native = cem.json(*job, *small, "--instruction-set", widest)
        assert cem.json(*job, *small, before=emulator)["cost"] == native["cost"]
    assert cem.run(*training, "--instruction-set", "avx512", before=emulator).returncode == 2
