import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format"], 2, "format is 2, but must be 1"),
        (["task"], "boat", "unknown task 'boat'"),
        (["task"], 3, "task is '3', but must be a string"),
        (["fields", "speed"], 1, "unknown field 'speed'"),
        (["input"], {}, "the key 'input.offset' is missing"),
        (["input", "scale"], [1], "the length of input.scale is 1, but must be 2"),
        (["layers"], [], "the number of layers is 0"),
        (["layers", 1, "weight", 2], [1], "the length of layers[1].weight[2] is 1, but must be 5"),
        (["layers", 0, "bias", 0], None, "layers[0].bias[0] is 'null', but must be a number"),
        (["layers", 0, "bias", 0], 1e60, "within the range of a float"),
        (["layers", 0, "activation"], "gelu", "unknown activation 'gelu'"),
        (["output", "low", 0], 99, "output.low[0] is 99, but must be at most"),
        (["output", "choices"], [0, 1, 2], "output.choices is 3, but must be 2: one for each"),
        (["output", "choices"], [], "output.choices is empty"),
        (["tables"], {"map": 7}, "tables.map is '7', but must be a string"),
    ],
)
def test_bad_policies_are_named(cem, policy, path, value, message):
    content = parent = json.loads(policy.read_text())
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    policy.write_text(json.dumps(content))
    assert "policy.json: " in (refusal := cem.refusal("eval", policy))
    assert message in refusal


def test_damaged_policies(cem, policy, policy_text):
    for text, message in [
        (policy_text[:500], "not valid JSON"),
        (json.dumps(json.loads(policy_text) | {"task": "pendulum", "fields": {}}), "inputs is 2"),
    ]:
        policy.write_text(text)
        assert message in cem.refusal("eval", policy)


def test_a_policy_keeps_its_fields_and_the_models_bounds_still_hold(cem):
    cem.json("train", "navigate", "--iterations", 5, "--set", "steps=7", "--out", "p.json")
    cem.json("eval", "p.json", "--episodes", 1, "--set", "speed_limit=0", "--out", "run.csv")
    rows = [line.split(",") for line in Path("run.csv").read_text().splitlines()[1:]]
    assert [row[7] for row in rows] == ["0"] * 7 + [""]


def test_a_settings_file_equals_flags_and_flags_win(cem):
    Path("é a.toml").write_bytes(
        b"\xef\xbb\xbfsamples = 50.0\r\nelite-fraction = 0.2\r\nhidden = [3, 2]\r\n"
        b'iterations = 9\r\ncovariance = "full"\r\n'
        b"[fields]\r\ndt = 1\r\nsteps = 5\r\ngoal_x.low = 3\r\n"
    )
    overrides = ("--iterations", 4, "--set", "dt=0.2")
    cem.json("train", "navigate", "--config", "é a.toml", *overrides, "--out", "a.json")
    flags = "--samples 50 --elite-fraction 0.2 --hidden 3,2 --covariance full --set steps=5"
    cem.json(
        "train", "--set", "goal_x.low=3", "navigate", *flags.split(), *overrides, "--out", "b.json"
    )
    assert Path("a.json").read_text() == Path("b.json").read_text()


def test_an_output_that_is_an_input_or_unwritable_is_refused(cem, policy, policy_text):
    assert "does not read" in cem.refusal("eval", policy, "--out", "./policy.json")
    assert policy.read_text() == policy_text
    assert "cannot write 'no/p.json'" in cem.refusal("train", "navigate", "--out", "no/p.json")
    assert "Is a directory" in cem.refusal("train", "navigate", "--out", ".")


def test_replacing_a_file_keeps_its_link_and_mode(cem, policy):
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    cem.json("eval", policy, "--episodes", 1, "--out", "link.csv")
    assert Path("real.csv").read_text().startswith("episode,")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600


def test_a_full_disk_or_an_interrupt_leaves_the_old_file(cem, policy):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("run.csv").write_text("precious")
    job = ["eval", policy, "--episodes", "1000000000", "--out", "run.csv", "--backend", "cpu"]
    done = cem.run(*job, preexec_fn=limit_file_size)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)

    with subprocess.Popen([cem.path, *job]) as running:
        while running.poll() is None and not any(p.stat().st_size for p in Path().glob(".*")):
            time.sleep(0.01)
        running.terminate()
    assert sorted(os.listdir()) == ["policy.json", "run.csv"]
    assert Path("run.csv").read_text() == "precious"


def test_writing_to_standard_output_keeps_what_was_there(cem, policy):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run([cem.path, "eval", policy, "--out", "/dev/stdout"], stdout=log, check=True)
    text = Path("log").read_text()
    assert text.startswith("earlier\nepisode,step")
    assert "success rate" in text
