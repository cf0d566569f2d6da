"""Under a locale that writes 1.234,5, files and messages keep their bytes."""

import os
import subprocess
from pathlib import Path


def files_after(command, folder, environment):
    Path(folder).mkdir()
    Path(folder, "map.csv").write_text("0.25,1\n1234.5,2\n")
    done = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )
    return done.stdout, {file.name: file.read_text() for file in Path(folder).iterdir()}


def test_a_cpp_program_that_takes_on_the_locale(cem, german):
    host = cem.path.parent / "tests" / "locale_host"
    number, expected = files_after(host, "plain", {"LC_ALL": "C"})
    assert (number, len(expected)) == (b"1234.5", 7)
    assert files_after(host, "german", german) == (b"1.234,5", expected)


def test_the_program(cem, german):
    job = "plan diffdrive --set map=map.csv --spread 0.25 --episodes 1 --steps 3 --out run.csv"
    command = [cem.path, *job.split()]
    _, expected = files_after(command, "plain", {"LC_ALL": "C"})
    report, files = files_after(command, "german", german)
    assert files == expected
    assert b"," not in report
