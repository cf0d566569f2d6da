import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cemkit
from cemkit import _options

ROOT = Path(__file__).parents[2]
# Read before the tests move the cache folder, which ccache and pip share.
USERS_ENVIRONMENT = dict(os.environ)
# What the C and C++ runtimes consist of.
RUNTIME = re.compile(r"linux-vdso|.*ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def foreign_libraries(file, own_folder):
    lines = [line.strip() for line in output_of("ldd", file).splitlines()]
    return [line for line in lines if not RUNTIME.match(line) and str(own_folder) not in line]


def test_the_stub_is_the_one_that_nanobind_generates():
    output_of(sys.executable, "-m", "nanobind.stubgen", "-m", "cemkit._core", "-o", "_core.pyi")
    assert (ROOT / "python/cemkit/_core.pyi").read_text() == Path("_core.pyi").read_text()


def test_the_typed_options_are_the_extensions_and_the_headers():
    def members(*headers):
        text = "".join((ROOT / f"include/cem/options/{name}.hpp").read_text() for name in headers)
        return set(re.findall(r"^  [\w:<>*]+ (\w+)(?: = .*|\{.*\})?;$", text, re.MULTILINE))

    for header, typed, front in [
        ("mpc", _options.MpcOptions, cemkit.Mpc("pendulum")),
        ("trainer", _options.TrainerOptions, cemkit.Trainer("pendulum")),
        ("optimizer", _options.OptimizerOptions, cemkit.Optimizer([0], 1)),
    ]:
        assert typed.__optional_keys__ == set(front.options) == members("search", header)


def test_the_package_needs_only_numpy_and_the_runtimes(python):
    assert foreign_libraries(cemkit._core.__file__, Path.cwd()) == []
    loaded = python("import cemkit, sys; print(*sys.modules)").split()
    assert not {"torch", "gymnasium", "onnx", "typing_extensions"} & set(loaded)


@pytest.mark.usefixtures("_slow")
def test_a_wheel_of_the_last_commit_runs_in_a_clean_environment(tmp_path):
    clean = {name: value for name, value in USERS_ENVIRONMENT.items() if name != "PYTHONPATH"}
    venv = tmp_path / "venv"
    output_of(sys.executable, "-m", "venv", venv, env=clean)
    # With the usual compiler and build folder, ccache can reuse what the checkout has compiled.
    if shutil.which("ccache"):
        clean = {"CXX": "c++", "CMAKE_CXX_COMPILER_LAUNCHER": "ccache", **clean}
    building = ["wheel", "--no-deps", "--config-settings=build-dir=build", f"git+file://{ROOT}"]
    output_of(venv / "bin/pip", *building, env=clean)
    output_of(venv / "bin/pip", "install", *tmp_path.glob("cemkit-*.whl"), env=clean)

    (extension,) = venv.rglob("cemkit/_core*.so")
    assert (extension.parent / "py.typed").exists()
    assert (extension.parent / "_core.pyi").exists()
    assert foreign_libraries(extension, venv) == foreign_libraries(venv / "bin/cem", venv) == []
    Path("cartpole.py").write_text((ROOT / "examples/cartpole.py").read_text())
    bare = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    assert float(output_of(venv / "bin/python", "cartpole.py", env=bare)) < 1500
    planned = output_of(venv / "bin/cem", "plan", "cartpole", "--episodes=1", "--json", env=bare)
    assert json.loads(planned)["success_rate"] == 1
