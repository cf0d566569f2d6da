import json
import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


# Open MPI keeps to this machine, and runs as any user and on any number of cores.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


def pytest_addoption(parser):
    parser.addoption("--cem", default=ROOT / "build" / "cem", help="the program to test")
    parser.addoption("--backend", default="cpu", help="where the `run` fixture runs it")
    parser.addoption("--slow", action="store_true", help="train on every seed, and for longer")


class Program:
    def __init__(self, path):
        self.path = Path(path).resolve()

    def run(self, *arguments, before=(), **options):
        command = [*before, self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *arguments):
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def cem(request):
    return Program(request.config.getoption("--cem"))


class Mpirun:
    patience = 120  # seconds, after which a job counts as hung

    def start(self, *arguments):
        return subprocess.Popen(
            ["mpirun", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments):
        with self.start(*arguments) as job:
            try:
                printed = job.communicate(timeout=self.patience)
            finally:
                job.terminate()
        return subprocess.CompletedProcess(job.args, job.returncode, *printed)


@pytest.fixture(scope="session")
def mpirun():
    if not shutil.which("mpirun"):
        pytest.skip("needs Open MPI")
    return Mpirun()


@pytest.fixture
def run(cem, request):
    backend = request.config.getoption("--backend")

    def run_there(*arguments):
        result = cem.json(*arguments, "--backend", backend)
        assert result["backend"] == backend
        return result

    return run_there


@pytest.fixture
def seeds(request):
    return range(1, 11 if request.config.getoption("--slow") else 2)


@pytest.fixture
def _slow(request):
    if not request.config.getoption("--slow"):
        pytest.skip("needs --slow")


@pytest.fixture(scope="session")
def policy_text(cem, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "policy.json"
    cem.json("train", "navigate", "--iterations", 30, "--hidden", "5,5", "--out", path)
    return path.read_text()


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The variables that select a German locale, which need not be installed."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}


@pytest.fixture(autouse=True)
def _in_empty_folder(cem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def policy(policy_text):
    path = Path("policy.json")
    path.write_text(policy_text)
    return path


@pytest.fixture
def serve(cem):
    """Starts `cem view` and returns its address."""
    with ExitStack() as servers:

        def start(target):
            command = [cem.path, "view", target, "--port", "0"]
            server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            servers.enter_context(server)
            servers.callback(server.terminate)
            return re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]

        yield start
