"""Prints the part of a compilation database that clang-tidy should read."""

import json
import re
import sys
from pathlib import Path

GCC_ONLY = re.compile(
    r" (--param=\S+|-fstack-reuse=\S+|-fno-gnu-unique|-fno-lifetime-dse|-Wno-maybe-uninitialized)"
)


def main() -> None:
    by_file = {}
    for entry in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")):
        source = Path(entry["file"])
        generated = source.is_relative_to(entry["directory"])
        # One generated file is enough to instantiate the SIMD rollouts.
        if source.suffix == ".cpp" and (not generated or source.match("*_Point/simd.cpp")):
            by_file[source] = entry | {"command": GCC_ONLY.sub("", entry["command"])}
    json.dump(list(by_file.values()), sys.stdout)


if __name__ == "__main__":
    main()
