"""The jobs that width.py and growth.py time, and how to run one from the command line."""

import dataclasses
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

PROGRAM = str(Path(__file__).resolve().parents[1] / "build" / "cem")


@dataclasses.dataclass(frozen=True)
class Case:
    command: str
    task: str
    options: dict[str, Any]
    tables: dict[str, str] = dataclasses.field(default_factory=dict)
    calls: int = 20  # of a planner

    def changed(self, **options: object) -> "Case":
        return dataclasses.replace(self, options={**self.options, **options})


def plan(task: str, calls: int = 20, tables: dict[str, str] | None = None, **options: Any) -> Case:
    return Case("plan", task, {"method": "cem", "iterations": 4, **options}, tables or {}, calls)


def train(**options: Any) -> Case:
    usual = {"samples": 500, "scenarios": 8, "searches": 1, "iterations": 10}
    return Case("train", "navigate", {**usual, "validation_episodes": 256, **options})


class Outcome(NamedTuple):
    call_ms: float  # inside the C++ library: the median plan, or the whole of any other job
    process_ms: float
    peak_mb: float


def run_program(*arguments: str) -> Outcome:
    began = time.perf_counter()
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, *arguments, "--json"], **pipes) as process:
        assert process.stdout
        assert process.stderr
        errors, output = process.stderr.read(), process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    process_ms = 1000 * (time.perf_counter() - began)
    if status != 0:
        raise RuntimeError(f"cem {' '.join(arguments)} failed: {errors.decode()}")
    report = json.loads(output)
    call_ms = report["plan_ms"]["median"] if "plan_ms" in report else 1000 * report["seconds"]
    return Outcome(call_ms, process_ms, usage.ru_maxrss * 1024 / 1e6)


def run_case(case: Case) -> Outcome:
    options = dict(case.options)
    if case.command == "plan":
        options |= {"episodes": options.get("batch", 1), "steps": case.calls}
    else:
        options |= {"out": "policy.json"}
    arguments = [f"--set={field}={file}" for field, file in case.tables.items()]
    for name, value in options.items():
        text = ",".join(map(str, value)) or "none" if isinstance(value, list) else value
        arguments.append(f"--{name.replace('_', '-')}={text}")
    return run_program(case.command, case.task, *arguments)
