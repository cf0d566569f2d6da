import json
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

SMALL = ("--samples", 64, "--searches", 3, "--validation-episodes", 64, "--backend", "cpu")
RUN = ("train", "navigate", *SMALL, "--exploring-iterations", 8)
ENDLESS = ("--iterations", 1_000_000_000)


def outputs(name):
    return ("--out", f"{name}.json", "--log", f"{name}.csv", "--checkpoint", f"{name}.ckpt")


def contents(name):
    return [Path(f"{name}.{kind}").read_bytes() for kind in ("json", "csv", "ckpt")]


def snapshot():
    return {path: path.read_bytes() for path in Path().iterdir()}


def rows(log):
    return Path(log).read_text().splitlines()[1:] if Path(log).exists() else []


def iteration_in(checkpoint):
    return json.loads(Path(checkpoint).read_text())["iteration"]


@contextmanager
def running(cem, *arguments, until):
    # A test run in the background would otherwise pass on an ignored SIGINT.
    with subprocess.Popen(
        [cem.path, *map(str, arguments), "--json"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while not until():
                assert process.poll() is None
                time.sleep(0.002)
            yield process
        finally:
            process.kill()


def assert_resumes_to_the_unbroken_run(cem, iterations):
    limit = ("--iterations", iterations)
    cem.json("train", "--resume", "broken.ckpt", *limit, *outputs("broken"), "--threads", 3)
    cem.json(*RUN, *limit, *outputs("whole"))
    assert contents("broken") == contents("whole")
    assert len(rows("broken.csv")) == iterations
    assert not list(Path().glob(".*"))


def test_the_result_says_why_training_stopped(cem):
    assert cem.json(*RUN, "--iterations", 3)["stopped"] == "iteration_limit"
    assert cem.json(*RUN, *ENDLESS, "--time-budget", 0.01)["stopped"] == "time_budget"
    result = cem.json("train", "navigate", *ENDLESS, "--target-success", 0.9, "--log", "log.csv")
    assert result["stopped"] == "target"
    assert float(rows("log.csv")[-1].split(",")[-1]) == result["validation"]["success_rate"] >= 0.9
    both = ("--target-success", 1e-9, "--target-cost", -1e9, "--iterations", 30)
    assert cem.json(*RUN, *both)["stopped"] == "iteration_limit"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_everything_and_stops(cem, stop):
    job = (*RUN, *ENDLESS, *outputs("broken"), "--html", "page.html")
    with running(cem, *job, until=lambda: len(rows("broken.csv")) > 1) as process:
        process.send_signal(stop)
        result = json.loads(process.stdout.read())
        assert (process.wait(), result["stopped"]) == (-stop, "interrupted")
    assert result["iterations"] == iteration_in("broken.ckpt") == len(rows("broken.csv"))
    assert Path("broken.json").exists()
    assert Path("page.html").exists()
    assert_resumes_to_the_unbroken_run(cem, result["iterations"] + 15)


def test_a_killed_run_resumes_to_the_same_bytes(cem):
    def saved_and_went_on():
        return rows("broken.csv") and 0 < iteration_in("broken.ckpt") < len(rows("broken.csv"))

    with running(cem, *RUN, *ENDLESS, *outputs("broken"), until=saved_and_went_on):
        pass
    with Path("broken.csv").open("a") as log:
        log.write("12")  # half a row
    assert_resumes_to_the_unbroken_run(cem, iteration_in("broken.ckpt") + 15)


def test_kills_during_a_save_leave_at_most_one_draft(cem):
    cem.json(*RUN, "--iterations", 1, "--covariance", "full", "--checkpoint", "run.ckpt")

    def drafts():
        return {(entry.name, entry.inode()) for entry in os.scandir() if entry.name[0] == "."}

    for _ in range(5):
        with subprocess.Popen([cem.path, "train", "--resume", "run.ckpt"]) as process:
            old = drafts()
            while process.poll() is None and not drafts() - old:
                pass
            process.kill()
        assert len(drafts()) <= 1
    assert cem.json("train", "--resume", "run.ckpt")["iterations"] == 1
    assert os.listdir() == ["run.ckpt"]


def test_a_full_disk_leaves_the_last_checkpoint(cem):
    cem.json(*RUN, "--iterations", 5, *outputs("broken"))
    before = snapshot()
    done = cem.run(
        *("train", "--resume", "broken.ckpt", "--iterations", 10, *outputs("broken")),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (done.returncode, "broken.ckpt': File too large" in done.stderr) == (1, True)
    assert snapshot() == before
    assert_resumes_to_the_unbroken_run(cem, 10)


def test_resume_alone_has_the_task_fields_and_options_and_updates_its_file(cem):
    job = ("train", "pendulum", *SMALL, "--set", "mass=0.7", "--hidden", "3,2", "--seed", 5)
    cem.json(*job, "--iterations", 4, "--checkpoint", "run.ckpt")
    Path("more.toml").write_text('resume = "run.ckpt"\niterations = 9')
    cem.json("train", "--config", "more.toml", "--html", "page.html")
    assert iteration_in("run.ckpt") == 9
    cem.json("train", "--resume", "run.ckpt", "--out", "resumed.json", "--html", "page.html")
    cem.json(*job, "--iterations", 9, "--out", "whole.json")
    assert Path("resumed.json").read_text() == Path("whole.json").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pendulum", "the task is 'pendulum', but must be 'navigate', as in the checkpoint"),
        ("--hidden 5,5", "hidden is 5,5, but must be 16, as in"),
        ("--covariance full", "covariance is full, but must be diagonal, as in"),
        ("--set steps=3", "field 'steps' is 3, but must be"),
        ("--iterations 2", "iterations is 2, but must be at least the 5"),
        ("--from run.json", "the policy that the resumed run began from"),
        ("--out run.ckpt", "a file that this command does not read"),
        ("--out new --log new", "a different file from out"),
        ("--log run.json", "a new file, or the log of the resumed run"),
        ("--log short.csv", "the last iteration in log 'short.csv' is 2, but must be 5"),
        ("--checkpoint /dev/null", "a regular file"),
    ],
)
def test_a_resume_that_does_not_fit_is_named_and_touches_no_file(cem, arguments, message):
    cem.json(*RUN, "--iterations", 5, *outputs("run"))
    Path("short.csv").write_text("".join(Path("run.csv").read_text().splitlines(True)[:3]))
    before = snapshot()
    assert message in cem.refusal("train", "--resume", "run.ckpt", *arguments.split())
    assert snapshot() == before


@pytest.mark.parametrize("iterations", [5, 12])
def test_a_resumed_run_is_not_spliced_into_the_log_of_another(cem, iterations):
    cem.json(*RUN, "--iterations", iterations, *outputs("run"))
    cem.json(*RUN, "--iterations", 20, "--seed", 1, *outputs("other"))
    header, *other = Path("other.csv").read_text().splitlines(True)
    Path("late.csv").write_text("".join([header, *other[15:]]))
    before = snapshot()
    for log in ("other.csv", "late.csv"):
        refusal = cem.refusal("train", "--resume", "run.ckpt", "--iterations", 20, "--log", log)
        assert "the log of the resumed run" in refusal
    assert snapshot() == before


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (lambda lines: [f"{i - 1 if i else ''},{line}" for i, line in enumerate(lines)], 1),
        (lambda lines: [lines[0], "# Monday\n", *lines[1:]], 2),
        (lambda lines: [*lines, "a good run\n"], 7),
        (lambda lines: [*lines, "6,1,1,,\n", "a good run"], 8),
        (lambda lines: [*lines, "2027-01-02\n"], 7),
        (lambda lines: [*lines, "5 iterations were enough"], 7),
        (lambda lines: [*lines, "6,1,1,,,a good row\n"], 7),
        (lambda lines: [lines[0], *reversed(lines[1:])], 3),
    ],
)
def test_what_was_added_to_a_log_is_not_lost(cem, edit, line):
    cem.json(*RUN, "--iterations", 5, *outputs("run"))
    Path("run.csv").write_text("".join(edit(Path("run.csv").read_text().splitlines(True))))
    before = snapshot()
    refusal = cem.refusal("train", "--resume", "run.ckpt", "--iterations", 8, "--log", "run.csv")
    assert f"did not write line {line}" in refusal
    assert snapshot() == before


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
def test_a_log_that_an_editor_saved_is_still_the_runs_own(cem, ending):
    cem.json(*RUN, "--iterations", 5, *outputs("run"))
    rows = Path("run.csv").read_text()
    Path("run.csv").write_text(rows.rstrip() + ending, encoding="utf-8-sig", newline="\r\n")
    cem.json("train", "--resume", "run.ckpt", "--iterations", 8, "--log", "run.csv")
    resumed = Path("run.csv").read_text(encoding="utf-8-sig")
    assert resumed.startswith(rows)
    assert len(resumed.splitlines()) == 1 + 8


def test_fetching_the_policy_leaves_the_run_unfinished(cem):
    done = cem.json(*RUN, *ENDLESS, "--time-budget", 0.01, "--checkpoint", "run.ckpt")["iterations"]
    before = Path("run.ckpt").read_bytes()
    cem.json("train", "--resume", "run.ckpt", "--iterations", done, "--out", "run.json")
    assert Path("run.json").exists()
    assert Path("run.ckpt").read_bytes() == before


def test_repeating_a_command_does_not_destroy_its_unfinished_run(cem):
    command = (*RUN, "--iterations", 1e9, "--time-budget", 0.01, *outputs("run"))
    cem.json(*command)
    before = snapshot()
    assert "add --resume run.ckpt" in cem.refusal(*command)
    assert "a policy, not a checkpoint" in cem.refusal(*RUN, "--checkpoint", "run.json")
    assert snapshot() == before


def test_a_policy_may_grow_into_wider_bounds(cem):
    cem.json("train", "pendulum", *SMALL, "--iterations", 2, "--out", "weak.json")
    cem.json(
        "train",
        "--from",
        "weak.json",
        *SMALL,
        "--iterations",
        2,
        "--set",
        "max_torque=6",
        "--out",
        "strong.json",
    )
    assert json.loads(Path("strong.json").read_text())["output"]["high"] == [6]


def test_damaged_checkpoints_are_named(cem):
    cem.json(*RUN, "--iterations", 5, *outputs("run"))
    good = Path("run.ckpt").read_text()
    assert "a checkpoint, not a policy" in cem.refusal("eval", "run.ckpt")
    for text, message in [
        ("", "cut short"),
        (good[:-30], "cut short"),
        (good.replace('"iteration": 5', '"iteration": 4'), "its checksum does not match"),
        (good.replace('_format": 1', '_format": 2'), "a newer cemkit wrote it"),
        (Path("run.json").read_text(), "a policy, not a checkpoint"),
    ]:
        Path("bad.ckpt").write_text(text)
        assert message in cem.refusal("train", "--resume", "bad.ckpt")


@pytest.mark.parametrize("phase", ["exploring", "refining"])
def test_checkpoints_of_format_1_still_resume(cem, phase):
    """The stored files stand for those that users have. Never write them again."""
    shutil.copy(Path(__file__).parent / "data" / f"format-1-{phase}.ckpt", "old.ckpt")
    cem.json("train", "--resume", "old.ckpt", "--checkpoint", "new.ckpt")
    old, new = (json.loads(Path(name).read_text()) for name in ("old.ckpt", "new.ckpt"))
    for key in ("iteration", "phase", "validation_interval", "searches", "champion"):
        assert new[key] == old[key]
    assert old["options"].items() <= new["options"].items()
    assert cem.json("train", "--resume", "old.ckpt", "--iterations", 20)["iterations"] == 20


def test_training_from_a_policy(cem, policy, policy_text):
    job = ("train", "--from", policy, *SMALL)
    given = cem.json(*job, "--target-cost", 1e9, "--out", "same.json", "--html", "page.html")
    assert (given["iterations"], Path("same.json").read_text()) == (0, policy_text)

    cem.json(*job, "--iterations", 3, *outputs("broken"))
    cem.json(*job, "--iterations", 6, *outputs("broken"), "--resume", "broken.ckpt")
    cem.json(*job, "--iterations", 6, *outputs("whole"))
    assert contents("broken") == contents("whole")

    assert "the shape of 'policy.json' is kept" in cem.refusal(*job, "--hidden", 7)
    assert "number of inputs is 2" in cem.refusal(*job, "pendulum")
    assert "does not read" in cem.refusal(*job, "--out", policy)
