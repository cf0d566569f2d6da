"""Input past a limit of docs/reference.md is refused, with little memory."""

import json
import resource
from pathlib import Path

import pytest

MB = 1_000_000


def refusal_in_a_gigabyte(cem, command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1000 * MB, 1000 * MB))

    # A GPU's driver and each thread reserve address space of their own.
    where = () if command.startswith("rollout") else ("--backend", "cpu")
    threads = () if command.startswith("rollout") or "--threads" in command else ("--threads", 1)
    done = cem.run(*command.split(), *where, *threads, preexec_fn=cap)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("plan cartpole --samples 16777217", "samples is 16777217"),
        ("plan cartpole --samples 4294967298", "at most 2147483647"),
        ("plan cartpole --samples 65536 --batch 65535 --episodes 65535", "samples times batch"),
        (
            "train navigate --samples 1048576 --searches 4096",
            "samples times searches is 4294967296",
        ),
        ("plan cartpole --horizon 250001", "horizon is 250001"),
        ("plan quadrotor --horizon 1073741824", "horizon is 1073741824"),
        ("plan cartpole --horizon 2049 --covariance full", "full covariance is 2049"),
        ("plan cartpole --knots 2147483647", "knots is 2147483647"),
        ("plan cartpole --rollouts 65536", "rollouts is 65536"),
        ("plan cartpole --batch 65536 --episodes 65536", "batch is 65536"),
        ("plan cartpole --steps 1000001", "steps is 1000001"),
        ("plan cartpole --episodes 1000000001", "episodes is 1000000001"),
        ("plan cartpole --iterations 1000000001", "iterations is 1000000001"),
        ("plan cartpole --delay 1e5", "delay"),
        ("plan cartpole --threads 1025", "threads is 1025"),
        ("train navigate --set steps=2147483647", "steps is 2147483647"),
        ("train navigate --scenarios 65536", "scenarios is 65536"),
        ("train navigate --searches 4097", "searches is 4097"),
        ("train navigate --hidden 4097", "the width of a hidden layer is 4097"),
        ("train navigate --hidden " + "1," * 64 + "1", "hidden layers is 65"),
        ("train navigate --hidden " + "4096," * 63 + "4096", "weights is 1057243138"),
        ("train navigate --hidden 64,64 --covariance full", "full covariance is 4482"),
        ("eval /dev/zero", "over the size limit of 64 MB"),
        ("train --resume /dev/zero", "over the size limit of 64 MB"),
        ("plan cartpole --cases /dev/zero", "over the size limit of 64 MB"),
        ("plan cartpole --config /dev/zero", "over the size limit of 0.1 MB"),
    ],
    ids=lambda text: text[:50],
)
def test_options_past_a_limit(cem, command, message):
    assert message in refusal_in_a_gigabyte(cem, command)


@pytest.mark.parametrize(
    "command",
    [
        "eval huge.hpp",
        "plan huge.hpp",
        "train --resume huge.hpp",
        "plan diffdrive --set map=huge.hpp",
    ],
)
def test_a_huge_file_is_not_read(cem, command):
    with Path("huge.hpp").open("wb") as file:
        file.truncate(10_000 * MB)
    assert "'huge.hpp' is over the size limit" in refusal_in_a_gigabyte(cem, command)


def network(width=1, layers=1):
    hidden = [{"weight": [[0]] * width, "bias": [0] * width, "activation": "relu"}] * layers
    scaling = {"offset": [0], "scale": [1], "low": [0], "high": [1]}
    return {"format": 1, "task": "pendulum", "input": scaling, "layers": hidden, "output": scaling}


@pytest.mark.parametrize(
    ("command", "make", "message"),
    [
        ("eval f", lambda: "[" * 33, "the depth of nesting is 33"),
        ("eval f", lambda: "[" + "0," * (31 * MB), "the number of values is 31000001"),
        ("train --resume f", lambda: "[" + "0," * (31 * MB), "the number of values is 31000001"),
        ("eval f", lambda: "[" + "{}," * (7 * MB), "arrays and objects is 500001"),
        ("eval f", lambda: json.dumps(network(width=4097)), "layers[0].weight is 4097"),
        ("eval f", lambda: json.dumps(network(layers=66)), "the number of layers is 66"),
        (
            "plan learned --set network=f",
            lambda: json.dumps({"members": [network()] * 257}),
            "members is 257",
        ),
        ("plan diffdrive --set map=f", lambda: "0\n" * (31 * MB), "f:100001: the number of rows"),
        ("plan diffdrive --set map=f", lambda: "0," * (31 * MB), "the number of cells on line 1"),
        (
            "plan racecar --set track=f",
            lambda: "x,y\n" + "0,0\n" * (15 * MB),
            "f:1000002: the number of rows",
        ),
        (
            "rollout pendulum --controls f",
            lambda: "torque\n" + "0\n" * (31 * MB),
            "f:1000002: the number of rows",
        ),
        ("plan cartpole --config f", lambda: "a." * 40_000 + "b = 1", "the number of dots"),
        ("plan cartpole --config f", lambda: "a = " + "[" * 90_000, "nested value depth"),
        (
            "plan cartpole --config f",
            lambda: f"fields.{'a' * 50_000} = [{'0,' * 20_000}]",
            "the length of a name",
        ),
    ],
    ids=lambda value: "" if callable(value) else value,
)
def test_a_file_past_a_limit(cem, command, make, message):
    Path("f").write_text(make())
    refusal = refusal_in_a_gigabyte(cem, command)
    Path("f").unlink()
    assert message in refusal


@pytest.mark.usefixtures("_slow")
def test_a_checkpoint_may_be_of_any_size(cem):
    small = ("--samples", 4, "--scenarios", 1, "--validation-episodes", 1, "--iterations", 1)
    wide = ("--hidden", 250, "--searches", 11, "--covariance", "full")
    cem.json("train", "navigate", *small, *wide, "--checkpoint", "run.ckpt")
    assert Path("run.ckpt").stat().st_size > 64 * MB
    assert Path("run.ckpt").read_text().count(",") > 8 * MB
    assert cem.json("train", "--resume", "run.ckpt")["iterations"] == 1
