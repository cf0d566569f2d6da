"""Dependencies between the source folders point one way."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Each part may use those before it. The kernels are the CUDA back end's other half.
ORDER = ["base", "model", "search", "cpu", "cuda", "policy", "tables", "fronts", "planning",
         "training", "check", "viewer", "compile", "tasks", "cli", "python"]  # fmt: skip
ALIASES = {"kernels": "cuda", "binding": "python"}
# Public headers that declare a part's functions. The others hold types, which any part may use.
PUBLIC = {
    "cem/any_mpc.hpp": "planning",
    "cem/cem.hpp": "compile",
    "cem/check.hpp": "check",
    "cem/episodes.hpp": "fronts",
    "cem/load.hpp": "compile",
    "cem/mpc.hpp": "planning",
    "cem/optimizer.hpp": "fronts",
    "cem/page.hpp": "viewer",
    "cem/tasks/list.hpp": "tasks",
    "cem/trainer.hpp": "training",
}


def rank(part):
    return ORDER.index(ALIASES.get(part, part))


def test_each_folder_includes_only_those_below_it():
    folders = [*(ROOT / "src").glob("*/"), ROOT / "kernels", ROOT / "python/binding"]
    uses = [
        (file, folder.name, PUBLIC.get(header, header.split("/")[0]))
        for folder in folders
        for file in folder.glob("*.[ch]*")
        for header in re.findall(r'^#include "(\w+/.*)"', file.read_text(), re.MULTILINE)
    ]
    assert len(uses) > 200
    upwards = [
        f"{file.relative_to(ROOT)} uses {used}"
        for file, user, used in uses
        if used != "cem" and rank(used) > rank(user)
    ]
    assert upwards == []


def test_public_headers_include_no_source_folder():
    headers = (ROOT / "include").rglob("*.hpp")
    used = {part for file in headers for part in re.findall(r'#include "(\w+)/', file.read_text())}
    assert used == {"cem"}
