"""Mistakes in a model give one short error that names the part, in CMake and at run time."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ROCKET = (ROOT / "examples" / "rocket.hpp").read_text()
COST = "return cem::square(s.height"


def with_part(part):
    return ("// Only training", f"template <class T> {part} //")


# Each is the text to replace, its replacement, and what the error says.
MISTAKES = {
    "no State": ("State", "Status", "a model needs: template <class T> struct State"),
    "no Control": ("Control", "Input", "a model needs: template <class T> struct Control"),
    "no bounds": ("bounds()", "limits()", "a model needs: Control<cem::Range> bounds() const"),
    "no cost": ("T cost(", "T price(", "a model needs: T cost("),
    "step is not const": ("const {\n    return {s.h", "{\n    return {s.h", "State<T> step("),
    "step's result": ("State<T> step(", "Control<T> step(", "a model needs: State<T> step("),
    "cost's result": ("T cost(", "void cost(", "a model needs: T cost("),
    "no field list": ("CEM_FIELDS(gravity,", "//", "a model needs CEM_FIELDS"),
    "no state list": ("CEM_FIELDS(height, speed)", "", "State needs CEM_FIELDS"),
    "unlisted": ("int steps = 100;", "int steps = 100; bool more;", "structured binding"),
    "float state": ("T height, speed;", "T height; float speed;", "must be made of T"),
    "steps": ("int steps", "float steps", "steps must be a whole number"),
    "start": ("cem::Random<T>& random", "cem::Random<T>& random, int", "start must be"),
    "final_cost": (
        *with_part("T final_cost(State<T>, Control<T>) { return 1; }"),
        "final_cost must",
    ),
    "done": (*with_part("T done(State<T> s) const { return s.height; }"), "done must be"),
    "if": (COST, "if (s.height < 0) return 0; " + COST, "Mask"),
    "std::sin": (COST, "return std::sin(s.speed) + cem::square(s.height", "sin("),
}
# This shows only once the model is taken apart, number by number.
LATE_MISTAKES = {
    "pointer": ("CEM_FIELDS(gravity,", "float* map; CEM_FIELDS(map, gravity,", "a pointer would"),
}


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def write_rocket(old, new):
    assert old in ROCKET
    Path("rocket.hpp").write_text(ROCKET.replace(old, new))


def check_as_cmake_does():
    source = (ROOT / "cmake" / "model_parts.cpp.in").read_text()
    source = source.replace("@model_HEADER@", "rocket.hpp").replace("@model_TYPE@", "Rocket")
    flags = [
        "-std=c++20",
        "-fsyntax-only",
        "-Wfatal-errors",
        "-ftrack-macro-expansion=0",
        f"-I{ROOT / 'include'}",
    ]
    command = ["g++", *flags, "-xc++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def test_the_example_compiles():
    write_rocket("", "")
    assert check_as_cmake_does().returncode == 0


@pytest.mark.parametrize("mistake", MISTAKES)
def test_cmake_names_the_part(mistake):
    old, new, message = MISTAKES[mistake]
    write_rocket(old, new)
    lines = check_as_cmake_does().stderr.splitlines()
    errors = [line for line in lines if " error: " in line]
    assert len(errors) == 1
    assert message in errors[0]
    assert len(lines) <= 15


@pytest.mark.parametrize("mistake", ["no State", "step is not const", "pointer"])
def test_the_program_names_the_part_in_a_line_or_two(cem, mistake):
    old, new, message = (MISTAKES | LATE_MISTAKES)[mistake]
    write_rocket(old, new)
    refusal = cem.refusal("info", "rocket.hpp")
    assert message in refusal
    assert len(refusal.splitlines()) <= 3


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [("if", "cem::where"), ("std::sin", "cem::sin"), ("unlisted", "must list every member")],
)
def test_the_program_shows_the_line_and_what_to_write(cem, mistake, advice):
    write_rocket(*MISTAKES[mistake][:2])
    line = ROCKET[: ROCKET.index("CEM_FIELDS" if mistake == "unlisted" else COST)].count("\n") + 1
    refusal = cem.refusal("info", "rocket.hpp")
    assert f"rocket.hpp:{line}:" in refusal
    assert advice in refusal
    assert len(refusal.splitlines()) <= 6
