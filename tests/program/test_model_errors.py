"""Mistakes in a model that must stop the build, because ignoring them would give wrong results."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ROCKET = (ROOT / "examples" / "rocket.hpp").read_text().replace("#pragma once", "")


def compile_model(text):
    source = text + '#include "cem/detail/describe.hpp"\n'
    source += 'auto type = cem::detail::describe<Rocket>("Rocket", {}, nullptr);'
    command = ["g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def test_the_example_compiles():
    assert compile_model(ROCKET).returncode == 0


FINAL_COST = "template <class T> T final_cost(State<T>, Control<T>) { return 1; }"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("int steps = 100;", "int steps = 100; bool unlisted;", "must_list_every_member"),
        ("CEM_FIELDS(gravity,", "float* map; CEM_FIELDS(map, gravity,", "a pointer would send"),
        ("T height, speed;", "T height; float speed;", "must be made of T"),
        ("// Only training", FINAL_COST + "//", "final_cost"),
        ("T cost(", "T price(", "a model needs: T cost("),
        ("return cem::square", "if (s.height < 0) return 0; return cem::square", "Mask"),
    ],
)
def test_mistakes_are_compile_errors(old, new, message):
    assert old in ROCKET
    done = compile_model(ROCKET.replace(old, new))
    assert done.returncode != 0
    assert message in done.stderr
