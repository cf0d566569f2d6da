"""Runs both sides of each example in docs/tuning.md."""

import re

import numpy as np
import pytest
from manual import ROOT

ROWS = [
    line
    for line in (ROOT / "docs" / "tuning.md").read_text().splitlines()
    if line.startswith("|") and not line.startswith(("| symptom", "| ---"))
]
EXAMPLE = r"`([^`]*)\{(.*),(.*)\}` \| (\w+) (\S+) → (\S+) \|$"
KEYS = {"cost": "cost", "success": "success_rate", "violations": "violation_rate"}


def measure(cem, command, what):
    if what in KEYS:
        return cem.json(*command)[KEYS[what]]
    assert what == "chatter"
    cem.json(*command, "--out", "run.csv")
    control = np.genfromtxt("run.csv", delimiter=",", skip_header=1)[:, -2]
    return np.nanmean(np.abs(np.diff(control)))


@pytest.mark.usefixtures("_slow")
@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.split(" | ")[0][2:])
def test_the_remedy_helps(cem, row):
    command, *values, what, stated_before, stated_after = re.search(EXAMPLE, row).groups()
    before, after = (
        np.mean([measure(cem, f"{command}{value} --seed {n}".split(), what) for n in range(3)])
        for value in values
    )
    print(f"RESULT {command}{values}: {what} {before:.5g} → {after:.5g}")
    stated = float(stated_after.replace(",", "")) - float(stated_before.replace(",", ""))
    assert (stated > 0) == (what == "success")
    # Another instruction set rounds differently, and so runs as other seeds would.
    assert (after - before) / stated > 0.5
