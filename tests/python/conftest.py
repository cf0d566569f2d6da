import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest


def pytest_configure(config):
    """Tests the package that was built beside the program."""
    package = str(Path(config.getoption("--cem")).resolve().parent / "python")
    sys.path.insert(0, package)
    os.environ["PYTHONPATH"] = package


@pytest.fixture(scope="session", autouse=True)
def _shared_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def python():
    """Runs a script or a text in an interpreter of its own, and returns what it printed."""

    def run(script):
        if isinstance(script, str):
            Path("script.py").write_text(textwrap.dedent(script))
            script = "script.py"
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
