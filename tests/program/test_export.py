import json
import subprocess
from pathlib import Path

import numpy as np


def compile_c(source):
    Path("main.c").write_text(source)
    command = ["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-c", "main.c"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_a_header_names_its_inputs_and_outputs(cem, policy):
    assert cem.run("export", policy, "--out", "policy.h").returncode == 0
    text = Path("policy.h").read_text()
    task = cem.json("info")["tasks"]["navigate"]
    for array in ("observation", "control"):
        for index, name in enumerate(task[array]):
            assert f"{array}[{index}]  {name}" in text
    assert compile_c('#include "policy.h"') == ""


def test_any_file_or_task_name_gives_valid_c(cem, policy):
    policy.write_text(json.dumps(json.loads(policy.read_text()) | {"task": "é */ oops ??/\n"}))
    cem.run("export", policy, "--out", "2 fast-car.h")
    assert compile_c('#include "2 fast-car.h"\nint n = POLICY_2_FAST_CAR_INPUTS;') == ""


def test_two_policies_need_two_prefixes(cem, policy):
    cem.json("train", "pendulum", "--iterations", 1, "--searches", 1, "--out", "other.json")
    cem.run("export", policy, "--out", "a.h")
    both = '#include "a.h"\n#include "b.h"'
    cem.run("export", "other.json", "--out", "b.h", "--prefix", "a")
    assert "redefinition" in compile_c(both)
    cem.run("export", "other.json", "--out", "b.h")
    assert compile_c(both) == ""


def test_bad_exports_are_named(cem, policy):
    assert "--out is required" in cem.refusal("export", policy)
    assert "does not read" in cem.refusal("export", policy, "--out", policy)
    assert "prefix is 'a-b'" in cem.refusal("export", policy, "--out", "p.h", "--prefix", "a-b")
    assert not Path("p.h").exists()


def test_a_discrete_header_chooses_as_eval_does(cem):
    cem.json("train", "acrobot", "--iterations", 2, "--searches", 1, "--out", "policy.json")
    cem.json("eval", "policy.json", "--episodes", 5, "--out", "run.csv")
    cem.run("export", "policy.json", "--out", "policy.h")
    assert "one of 0, 1, 2" in Path("policy.h").read_text()
    program = """#include <stdio.h>
        #include "policy.h"
        int main(void) {
          float x[POLICY_INPUTS], u[POLICY_OUTPUTS];
          while (scanf("%f %f %f %f %f %f", x, x + 1, x + 2, x + 3, x + 4, x + 5) == 6) {
            const int ok = policy_act(x, u);
            printf("%d %g\\n", ok, u[0]);
          }
        }"""
    assert compile_c(program) == ""
    subprocess.run(["cc", "main.o"], check=True)

    rows = np.genfromtxt("run.csv", delimiter=",", skip_header=1)
    first, second, *rates, actions = rows[np.isfinite(rows[:, 6]), 2:7].T
    observations = [np.cos(first), np.sin(first), np.cos(second), np.sin(second), *rates]
    np.savetxt("observations", [*np.transpose(observations), [np.nan] * 6])
    with open("observations") as lines:
        answers = np.loadtxt(subprocess.check_output(["./a.out"], stdin=lines).splitlines())
    assert len(set(actions)) > 1
    assert answers.tolist() == [*([1, action] for action in actions), [0, 0]]
