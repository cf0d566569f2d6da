"""Projects outside the tree, built against this very build once it is installed and moved."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(cem, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", cem.path.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "déjà moved")


def configure(project, *options):
    shutil.copytree(ROOT / project, "my project")
    run("cmake", "-S", "my project", "-B", "my build", *options)


def build(*options):
    run("cmake", "--build", "my build", "--parallel", str(os.cpu_count()), *options)


def test_the_package_names_neither_the_source_nor_the_build(cem, prefix):
    files = list(prefix.rglob("*.cmake"))
    assert files
    for file in files:
        # A clone at /cemkit would otherwise be found in the package's own share/cemkit.
        text = file.read_text().replace("${_IMPORT_PREFIX}/share/cemkit", "")
        assert str(ROOT) not in text
        assert str(cem.path.parent) not in text


def test_the_installed_program_brings_its_rare_libraries(prefix):
    assert run(prefix / "bin" / "cem", "plan", "pendulum", "--episodes", "1")
    for line in run("ldd", prefix / "bin" / "cem").splitlines():
        assert "httplib" not in line or str(prefix) in line


def test_the_example_project_parks(prefix):
    configure("examples/outside-project", f"-DCMAKE_PREFIX_PATH={prefix}")
    build()
    assert run("my build/park").startswith("parked at ")


def test_plugins_share_a_process(prefix, tmp_path):
    configure("tests/consumer", f"-DCMAKE_PREFIX_PATH={prefix}")
    build()
    shutil.copy("my build/libloader.so", "my build/libsecond_loader.so")
    plugins = [f"my build/lib{name}.so" for name in ("near", "far", "loader", "second_loader")]
    output = run("my build/host", *plugins, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    assert output.count("cannot read 'missing.csv'") == 2


def test_a_subdirectory_offers_the_same_targets_and_installs_nothing():
    configure("tests/consumer", f"-DCEMKIT_SOURCE={ROOT}", "-DCEMKIT_CUDA=OFF")
    build("--target", "near_Rover_baseline")
    run("cmake", "--install", "my build", "--prefix", "installed")
    assert not Path("installed").exists()
