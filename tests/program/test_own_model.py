"""A user's header on the command line: compiling it, caching it, checking it and naming it."""

import json
import os
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
QUICK = ("--iterations", 2, "--searches", 1, "--samples", 32)


class Compiler:
    """Stands in for c++: counts the models that it compiles, and saves time by not optimising."""

    def __init__(self, folder):
        self.path = folder / "my c++"
        self.log = folder / "compiled"
        self.log.touch()
        self.write()

    def write(self, meanwhile=":"):
        note = f"echo >>{shlex.quote(str(self.log))}; {meanwhile}"
        self.path.write_text(
            f'#!/bin/sh\ncase "$*" in *host.cpp*) {note};; esac\nexec c++ "$@" -O0'
        )
        self.path.chmod(0o700)

    def count(self):
        return len(self.log.read_text())


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def compiler(home, monkeypatch):
    compiler = Compiler(home)
    compiler.log.write_text("")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "the cache"))
    monkeypatch.setenv("CXX", str(compiler.path))
    return compiler


@pytest.fixture(scope="module")
def robot(cem, home):
    """Shared, so that it is compiled once. It has the name of a built-in task."""
    folder = home / """l'été "$HOME" #1"""
    folder.mkdir()
    assert cem.run("new", folder / "pendulum").returncode == 0
    return folder / "pendulum.hpp"


@pytest.fixture
def trained(cem, robot):
    cem.json("train", robot, *QUICK, "--set", "goal=2", "--out", "p.json", "--checkpoint", "p.ckpt")
    return Path("p.json")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fields(cem, header):
    (task,) = cem.json("info", header)["tasks"].values()
    return task["fields"]


def test_the_cart_pole_example_is_short_and_does_as_the_built_in_one(cem, monkeypatch):
    monkeypatch.delenv("CXX")
    example = ROOT / "examples" / "cartpole.hpp"
    assert len(example.read_text().splitlines()) <= 40
    ours, built_in = (cem.json("plan", task) for task in (example, "cartpole"))
    assert ours["success_rate"] == 1
    assert ours["cost"] == pytest.approx(built_in["cost"], rel=0.05)
    assert cem.json("train", example)["success_rate"] > 0.9


def test_a_new_model_works_and_is_never_overwritten(cem, robot):
    assert cem.json("plan", robot, "--episodes", 2)["success_rate"] == 1
    text = robot.read_text()
    assert "must be one that does not exist" in cem.refusal("new", robot)
    assert "does not read" in cem.refusal("plan", robot, "--out", robot)
    assert "does not read" in cem.refusal("train", robot, "--checkpoint", robot)
    assert robot.read_text() == text


def test_a_model_can_be_viewed(robot, serve):
    assert serve(robot).startswith("http://127.0.0.1:")


def test_it_compiles_for_the_gpu(cem, robot):
    done = cem.run("compile", robot, "--architecture", 87, "--kernel-cache", "kernels")
    if "without CUDA" in done.stderr:
        pytest.skip("a build without CUDA")
    assert len(list(Path("kernels").iterdir())) == 1, done.stderr


@pytest.mark.parametrize(
    "command",
    ["eval p.json", "view p.json", "train --from p.json", "train --resume p.ckpt"],
)
def test_a_policy_runs_no_code_but_prints_the_command(cem, trained, command, monkeypatch):
    monkeypatch.setenv("CXX", "false")
    refusal = cem.refusal(*command.split())
    assert refusal.endswith(f" {command} --model pendulum.hpp\n")


@pytest.mark.parametrize(
    ("task", "suggested"),
    [
        ("a'; touch $(b) .hpp", "a'; touch $(b) .hpp"),
        ("\x1b[2J\n.hpp", "?[2J?.hpp"),
        ("/tmp/other.hpp", "MODEL.hpp"),
        ("Rover", "MODEL.hpp"),
    ],
)
def test_text_from_a_policy_stays_text(cem, policy, task, suggested):
    policy.write_text(json.dumps(json.loads(policy.read_text()) | {"task": task}))
    words = shlex.split(cem.refusal("eval", policy).splitlines()[-1])
    assert words[1:] == ["eval", str(policy), "--model", suggested]


def test_only_the_command_line_names_a_model(cem, policy, compiler):
    Path("c.toml").write_text('model = "robot.hpp"')
    assert "unknown option 'model'" in cem.refusal("eval", policy, "--config", "c.toml")
    assert "must be a header" in cem.refusal("eval", policy, "--model", "navigate")
    assert compiler.count() == 0


def test_a_named_model_serves_a_policy_and_a_checkpoint(cem, robot, trained):
    assert cem.json("eval", trained, "--model", robot)["task"] == "pendulum.hpp"
    cem.json("train", "--resume", "p.ckpt", "--model", robot, "--iterations", 3, "--out", "a.json")
    cem.json("train", robot, "--from", trained, *QUICK, "--out", "b.json")
    for name in ("a.json", "b.json"):
        assert json.loads(Path(name).read_text())["fields"]["goal"] == 2

    assert "--model pendulum.hpp" in cem.run("export", trained, "--out", "p.h").stderr
    assert "speed" not in Path("p.h").read_text()
    assert cem.run("export", trained, "--out", "p.h", "--model", robot).returncode == 0
    assert "speed" in Path("p.h").read_text()
    assert "does not read" in cem.refusal("export", trained, "--out", robot, "--model", robot)
    assert "model's header" in cem.refusal("export", trained, "--out", robot)


def test_a_checkpoint_resumes_with_its_header_renamed(cem, robot, trained):
    moved = Path("moved.hpp")
    moved.write_text(robot.read_text())
    more = ("--iterations", 3, "--checkpoint")
    cem.json("train", "--resume", "p.ckpt", "--model", robot, *more, "a.ckpt", "--out", "a.json")
    cem.json("train", moved, "--resume", "p.ckpt", *more, "b.ckpt", "--out", "b.json")
    assert Path("b.json").read_text() == Path("a.json").read_text().replace(robot.name, moved.name)
    assert "the task is 'pendulum'" in cem.refusal("train", "pendulum", "--resume", "p.ckpt")


def test_naming_the_struct_is_still_the_policys_own_task(cem, robot, trained):
    cem.json("train", f"{robot}:Pendulum", "--from", trained, *QUICK, "--out", "more.json")
    assert json.loads(Path("more.json").read_text())["fields"]["goal"] == 2


def test_a_resumed_run_is_scored_by_the_model_as_it_is_now(cem):
    cem.run("new", "robot")
    edit(Path("robot.hpp"), "goal = 1", "goal = 1, no_limit = INFINITY")
    edit(Path("robot.hpp"), "goal, dt", "goal, no_limit, dt")
    job = ("train", "robot.hpp", *QUICK, "--iterations", 10, "--out", "p.json")
    before = cem.json(*job, "--checkpoint", "p.ckpt")["validation"]["cost"]
    assert "did you mean 'robot.hpp'?" in cem.refusal("train", "robot")
    edit(Path("robot.hpp"), "s.x - goal", "s.x - goal - 100")
    assert cem.json(*job, "--resume", "p.ckpt")["validation"]["cost"] > 10 * before


def test_changed_fields_are_reported(cem, robot, trained):
    before = cem.json("eval", trained, "--model", robot)["cost"]
    edit(trained, '"mass"', '"weight"')
    done = cem.run("eval", trained, "--model", robot, "--json")
    assert json.loads(done.stdout)["cost"] == before
    assert "goal is 2 in p.json and 1 in pendulum.hpp" in done.stderr
    assert "mass is new" in done.stderr
    assert "'weight' that pendulum.hpp lacks" in done.stderr
    assert cem.json("eval", trained, "--model", robot, "--set", "goal=1")["cost"] != before


def test_the_cache_survives_races_kills_edits_and_damage(cem, compiler, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cem.run("new", "robot")
    part = Path("the $goal #1.hpp")
    part.write_text("#define GOAL 3")
    edit(Path("robot.hpp"), "goal = 1", "goal = GOAL")
    edit(Path("robot.hpp"), "#pragma once", f'#include "{part}"')

    compiler.write(meanwhile="kill -KILL 0")
    assert cem.run("info", "robot.hpp", start_new_session=True).returncode == -signal.SIGKILL
    compiler.write()
    with ThreadPoolExecutor() as pool:
        assert [found["goal"] for found in pool.map(fields, [cem] * 3, ["robot.hpp"] * 3)] == [
            3
        ] * 3
    assert compiler.count() == 2
    assert not list(tmp_path.glob("cemkit/models/*/scratch/*"))

    (library,) = tmp_path.rglob("host.so")
    os.truncate(library, 5000)
    assert fields(cem, "robot.hpp")["goal"] == 3

    part.write_text("#define GOAL 4")
    compiler.write(meanwhile=f"echo '#define GOAL 5' >{shlex.quote(str(part))}")
    assert "changed while it was compiled" in cem.run("info", "robot.hpp").stderr
    compiler.write()
    assert fields(cem, "robot.hpp")["goal"] == 5

    count = compiler.count()
    part.write_text("#define GOAL 3")
    assert fields(cem, "robot.hpp")["goal"] == 3
    assert compiler.count() == count


@pytest.mark.parametrize("folder", ["cache", "cache/cemkit/models"])
def test_no_code_is_loaded_from_where_others_can_write(cem, robot, tmp_path, monkeypatch, folder):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path(folder).mkdir(parents=True)
    Path(folder).chmod(0o777)
    done = cem.run("info", robot)
    assert done.returncode == 1
    assert "other users" in done.stderr
    assert f"{folder}'" in done.stderr


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("CXX", "no-such-c++", "cannot run the C++ compiler 'no-such-c++': No such file"),
        ("XDG_CACHE_HOME", "/dev/null/cache", "cannot write the model cache at '/dev/null/cache'"),
    ],
)
def test_what_the_machine_lacks_is_named(cem, robot, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    done = cem.run("info", robot)
    assert done.returncode == 1
    assert message in done.stderr


def test_a_header_with_several_models_says_how_to_choose(cem):
    Path("two.hpp").write_text("""
        #include <cem/tasks/pendulum.hpp>
        // struct Comment { State };
        struct Helper { const char* text = "}{ State"; char brace = '{'; int big = 1'000; };
        template <class T> struct Generic { T State; };
        namespace lab::arms { namespace {
        struct Long final : cem::tasks::Pendulum {};
        } }
        struct alignas(8) Short { template <class T> struct State; };
    """)
    refusal = cem.refusal("plan", "two.hpp")
    assert "several structs: lab::arms::Long, Short;" in refusal
    assert "two.hpp:Short" in refusal
    assert "a model must be a plain struct" in cem.refusal("plan", "two.hpp:lab::arms::Long")
    assert "cannot read 'missing.hpp'" in cem.refusal("plan", "missing.hpp")


@pytest.fixture(scope="module")
def faulty(home):
    path = home / "faulty.hpp"
    path.write_text("""
        #include <cem/model.hpp>
        struct Faulty {
          float low = -1, spread = 1, gain = 1, floor = 100, wide_bias = 0;
          int steps = 10;
          CEM_FIELDS(low, spread, gain, floor, wide_bias, steps)
          template <class T> struct State { T x; CEM_FIELDS(x) };
          template <class T> struct Control { T a, b; CEM_FIELDS(a, b) };
          Control<cem::Range> bounds() const { return {{low, 1}, {-1, 1}}; }
          template <class T> State<T> start(cem::Random<T>& r) const {
            return {spread * r.normal()};
          }
          template <class T> State<T> step(State<T> s, Control<T> u) const {
            return {s.x + u.a + gain * u.b + (sizeof(T) == 32 ? wide_bias : 0)};
          }
          template <class T> T cost(State<T> s, Control<T>) const { return cem::sqrt(s.x + floor); }
        };
    """)
    return path


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("low=2", "the range of control 'a' is [2, 1]"),
        ("spread=0", "start always gives x="),
        ("gain=0", "control 'b' never changes the state"),
        ("floor=0", "'cost' is nan at step "),
        ("gain=3e38", " at step "),
        ("wide_bias=0.1", "instruction set baseline and the host's own simulation differ"),
    ],
)
def test_check_finds_one_fault(cem, faulty, fault, finding):
    done = cem.run("check", faulty, "--set", fault, "--json")
    (message,) = json.loads(done.stdout)["findings"]
    assert finding in message
    assert done.returncode == 1


def test_check_raises_no_false_alarm(cem, faulty):
    for task in [faulty, *cem.json("info")["tasks"]]:
        assert cem.json("check", task)["findings"] == []
