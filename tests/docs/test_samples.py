"""Runs each page's samples in order, in a folder that looks like a built checkout.

| a sample | is |
| --- | --- |
| `sh` | run by bash. A comment `# prints: TEXT` or `# 100% success` must come true. |
| `python`, `cpp`, `c` | run as a program, which must exit with 0. |
| a fragment of one | put where surroundings/PAGE.LANGUAGE.in says `SAMPLE its first words`. |
| `toml`, `json` | given to `cem` as settings, or as a policy. |
| headed by a comment with a file's name | saved under it, for a later sample to use. |
| the same, if the tree has that file | an excerpt, which must match it. `...` leaves lines out. |
| `diff`, headed likewise | applied to the file. |
| a `cem` command in a sentence | run; or with a PLACEHOLDER or no subject, held against `--help`. |

Any other sample fails, unless NOT_RUN has it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from manual import PAGES, ROOT, Sample, samples

HERE = Path(__file__).parent
SLOW_PAGES = {"install", "study"}

# How a shell line, or a block with no language, begins, and what stands for it.
NOT_RUN = {
    "scripts/demo": ".ci/run runs it",
    "scripts/test": "it runs these tests",
    "cmake -S . -B build &&": "scripts/test has done so",
    "y       = layers(": "a formula, which tests/policy_test.cpp checks",
}

# An hour's job for a cluster runs as a short one. To bash, the lines for Slurm are comments.
SHORTENED = {
    "robot.hpp --samples 65536 --time-budget 3400": "pendulum --samples 64 --time-budget 1"
}

READERS = {
    "c": "cc -std=c99 -Wall -Wextra -Werror sample.c -o sample; ./sample",
    "python": "python sample.python",
    "toml": "cem train navigate --iterations 1 --config sample.toml",
    "json": "cem eval sample.json",
}

# `cem view` serves until it is stopped, so this stops it once it has said that it serves.
PROGRAM = """#!/bin/bash
[[ $1 == view && $2 != --help ]] || exec {cem} "$@"
read -r line < <(exec {cem} "$@")
kill $!
[[ $line == Serving* ]]
"""


def bash(script, place):
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, f"{place}\n{script}\n{done.stdout}{done.stderr}"
    return done.stdout


def with_its_promise(line):
    """The shell line, made to fail unless it prints what its comment says."""
    promise = re.fullmatch(r"(.*?) +# (?:prints: (.*)|([\d.]+%) success)", line)
    if not promise:
        return line
    wanted = promise[2] or f"success rate {promise[3]}"
    return f"{promise[1]} | tr -s ' ' | tee printed; grep -qxF -- {shlex.quote(wanted)} printed"


def check_excerpt(sample):
    def unindented(text):
        return "".join(f"\n{line.strip()}" for line in text.strip().splitlines()) + "\n"

    whole = unindented((ROOT / sample.file).read_text())
    for part in sample.text.split("\n...\n"):
        assert unindented(part) in whole, f"{sample.place} is not in {sample.file}"


def apply_diff(sample):
    lines = sample.text.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    text = Path(sample.file).read_text()
    assert text.count(old) == 1, f"{sample.place} does not apply"
    Path(sample.file).write_text(text.replace(old, new))


def check_against_help(usage, place):
    for line in usage.splitlines():
        command = line.split()[1]
        text = bash(f"cem {command} --help", place)
        assert command.startswith("-") or f"Usage: cem {command}" in text, f"{place}: {command}"
        unknown = set(re.findall(r"--[\w-]+", line)) - set(re.findall(r"--[\w-]+", text))
        assert not unknown, f"{place}: cem {command} has no {unknown}"


def with_surroundings(page):
    """Its samples, with a language's fragments as one program, in the last one's place."""
    found = list(samples(page))
    for file in HERE.glob(f"surroundings/{page.stem}.*.in"):
        language, program, used = file.suffixes[0][1:], file.read_text(), []
        for marker, words in re.findall(r"^(SAMPLE (.*)\n)", program, re.M):
            fitting = [s for s in found if s.language == language and s.text.startswith(words)]
            assert len(fitting) == 1, f"{file.name}: {len(fitting)} samples begin with '{words}'"
            program = program.replace(marker, fitting[0].text)
            used += fitting
        found[max(map(found.index, used))] = Sample(
            f"{page.name} in {file.name}", language, program
        )
        found = [sample for sample in found if sample not in used]
    return found


@pytest.fixture(scope="module")
def run_cpp(cem, tmp_path_factory):
    """One project, against the installed package, builds every page's program in turn."""
    folder = tmp_path_factory.mktemp("cpp")
    installed, built = (shlex.quote(str(folder / name)) for name in ("installed", "built"))
    bash(f"cmake --install {shlex.quote(str(cem.path.parent))} --prefix {installed}", "set-up")

    def run(sample):
        Path("sample.cpp").write_text(sample.text)
        project = f"-S {shlex.quote(str(HERE))} -B {built} -DCMAKE_PREFIX_PATH={installed}"
        bash(
            f'cmake {project} -DPAGE="$PWD"; cmake --build {built} -j {os.cpu_count()}',
            sample.place,
        )
        bash(f"{built}/sample", sample.place)

    return run


@pytest.fixture
def _checkout(cem, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    for folder in ("build", "python/cemkit"):
        Path(folder).mkdir(parents=True)
    for name in ("cmake_install.cmake", "python"):
        Path("build", name).symlink_to(cem.path.parent / name)
    Path("build/cem").write_text(PROGRAM.format(cem=shlex.quote(str(cem.path))))
    Path("build/cem").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'build'}:{Path(sys.executable).parent}", prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(cem.path.parent / "python"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))


def run_shell(sample):
    text = sample.text
    for long, short in SHORTENED.items():
        text = text.replace(long, short)
    lines = [line for line in text.splitlines() if not line.startswith(tuple(NOT_RUN))]
    try:
        bash("\n".join(map(with_its_promise, lines)), sample.place)
    except AssertionError as failure:
        if "without CUDA" not in str(failure):
            raise
        pytest.skip(f"{sample.place} and what follows need a build with CUDA")


def run_page(page, run_cpp):
    found = with_surroundings(page)
    for index, sample in enumerate(found):
        language, text, place = sample.language, sample.text, sample.place
        if sample.file and language == "diff":
            apply_diff(sample)
        elif sample.file and (ROOT / sample.file).exists():
            check_excerpt(sample)
        elif sample.file:
            assert any(sample.file in later.text for later in found[index + 1 :]), (
                f"{place}: unused"
            )
            Path(sample.file).write_text(text)
        elif language == "inline" and re.search(r"^cem \S+( -|$)|\b[A-Z]+\b|…", text):
            check_against_help(text, place)
        elif language in ("sh", "inline"):
            run_shell(sample)
        elif language == "cpp":
            run_cpp(sample)
        elif language in READERS:
            Path(f"sample.{language}").write_text(text)
            bash(READERS[language], place)
        elif language == "" and text.startswith("cem "):
            check_against_help(text, place)
        else:
            assert language == "", f"{place}: nothing runs '{language}'"
            assert text.startswith(tuple(NOT_RUN)), f"{place}: the block has no language"


@pytest.mark.usefixtures("_checkout")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_samples_run(page, run_cpp, request):
    if page.stem in SLOW_PAGES:
        request.getfixturevalue("_slow")
    if page.stem == "clusters":
        request.getfixturevalue("mpirun")
    run_page(page, run_cpp)


@pytest.mark.usefixtures("_checkout")
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nfalse\ntrue\n```", "page.md:1"),
        ("- a list\n\n  ~~~sh\n  cem view nothing\n  ~~~", "page.md:3"),
        ("```sh\necho 10%  # prints: 0%\n```", "10%"),
        ("```sh\ntrue", "stray fence"),
        ("```python\nprint(fragment)\n```", "NameError"),
        ("```c\nint main(void) { return 1; }\n```", "page.md:1"),
        ("```toml\nsampels = 1\n```", "sampels"),
        ("```rust\nfn main() {}\n```", "nothing runs"),
        ("```\nls\n```", "no language"),
        ("```cpp\n// forgotten.hpp\n```", "unused"),
        ("```cpp\n// examples/rocket.hpp\nstruct Rock\n```", "is not in"),
        ("Run `cem plan TASK --sampels 1`.", "sampels"),
        ("Run `cem plan\nnothing`.", "nothing"),
    ],
)
def test_a_bad_sample_fails(text, complaint):
    Path("page.md").write_text(f"{text}\n")
    with pytest.raises(AssertionError, match=complaint):
        run_page(Path("page.md"), run_cpp=None)


def test_no_exception_outlives_its_sample():
    lines = [line for page in PAGES for s in samples(page) for line in s.text.splitlines()]
    assert [start for start in NOT_RUN if not any(x.startswith(start) for x in lines)] == []
    assert [long for long in SHORTENED if not any(long in x for x in lines)] == []
    surrounded = {file.name.split(".")[0] for file in HERE.glob("surroundings/*")}
    assert surrounded | SLOW_PAGES <= {page.stem for page in PAGES}
