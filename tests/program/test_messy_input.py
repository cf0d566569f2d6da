"""Files as people save them. Each gives the clean file's result, or a message with the cause."""

import json
from pathlib import Path

import pytest

BRIEF = ("--iterations", 1, "--searches", 1, "--samples", 4, "--validation-episodes", 1)
NAME = "l'été à Köln #1"

CASES = "x,y,heading,goal_x,goal_y\n-100.5,50,0.25,1100,-50\n1,2,3,4,5\n"
CONTROLS = "speed,turn\n10.5,0.25\n20,-1\n"
PATH = "x,y,time\n0,0,0\n10.5,1,1\n1020,5.25,3\n"
MAP = "0.5,1,2,7\n3.5,4,5,1200\n7,0.125,9,1\n2,2,2,2\n"
SETTINGS = """seed = 1000
hidden = [3, 2]
activation = "leaky_relu"
elite_fraction = 0.5
target_cost = "none"
[fields]
dt = 1.0
steps = 10
"""
NETWORK = {
    "input": {"offset": [0] * 6, "scale": [1] * 6},
    "layers": [{"weight": [[0.5] * 6] * 4, "bias": [0] * 4, "activation": "relu"}],
    "output": {"offset": [0] * 4, "scale": [1] * 4, "high": [0.1] * 4},
}


def training(task, *flags):
    """The policy holds the options' effects, the fields, and a checksum of each table."""
    return ("train", task, *BRIEF, "--set", "steps=2", *flags)


# For each kind of file, a command whose output depends on all that the file holds.
COMMANDS = {
    "cases": ("eval", "policy.json", "--cases", NAME),
    "controls": ("rollout", "navigate", "--controls", NAME),
    "path": training("racecar", "--set", f"track={NAME}"),
    "map": training("diffdrive", "--set", f"map={NAME}"),
    "network": training("learned", "--set", f"network={NAME}"),
    "settings": ("train", "navigate", *BRIEF, "--config", NAME),
    "policy": ("eval", NAME, "--episodes", 2),
    "checkpoint": ("train", "--resume", NAME, "--iterations", 13),
}
TABLES = ("cases", "controls", "path", "map")
HEADED = TABLES[:3]


@pytest.fixture
def clean(policy):
    return {
        "cases": CASES,
        "controls": CONTROLS,
        "path": PATH,
        "map": MAP,
        "network": json.dumps(NETWORK, indent=1),
        "settings": SETTINGS,
        "policy": policy.read_text(),
        "checkpoint": (Path(__file__).parent / "data" / "format-1-refining.ckpt").read_text(),
    }


def save(content):
    Path(NAME).write_bytes(content if isinstance(content, bytes) else content.encode())


def result(cem, kind, content):
    save(content)
    cem.json(*COMMANDS[kind], "--out", "result")
    return Path("result").read_text()


def swap(*pairs):
    def change(text):
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return text

    return change


def each_row(change):
    def apply(text):
        rows = (change(i, line.split(",")) for i, line in enumerate(text.splitlines()))
        return "".join(",".join(row) + "\n" for row in rows)

    return apply


def above(title, change=str):
    return lambda text: title + change(text)


SEMICOLONS = swap(",", ";", ".", ",")
SPACES = swap(",", "   ")
QUOTES = each_row(lambda _, row: [f'"{cell}"' for cell in row])
INDEX = each_row(lambda i, row: [str(i - 1) if i else "", *row])

SAME = {
    "byte-order mark": (COMMANDS, above("\ufeff")),
    "CRLF": (COMMANDS, swap("\n", "\r\n")),
    "bare CR": (COMMANDS, swap("\n", "\r")),
    "no last line end": (COMMANDS, str.rstrip),
    "blank rows": (TABLES, above("\n \n", swap("\n", "\n\n,,,,\n"))),
    "spaces round cells": (TABLES, swap(",", " , ")),
    "spaces": (TABLES, above("  ", SPACES)),
    "tabs": (TABLES, swap(",", "\t")),
    "tabs and decimal commas": (TABLES, swap(",", "\t", ".", ",")),
    "semicolons": (TABLES, swap(",", ";")),
    "semicolons and decimal commas": (TABLES, SEMICOLONS),
    "sep=;": (TABLES, above("sep=;\n", SEMICOLONS)),
    "quotes": (TABLES, QUOTES),
    "quoted decimal commas": (TABLES, lambda text: QUOTES(text).replace(".", ",")),
    "trailing separators": (TABLES, swap("\n", ",\n")),
    "title": (TABLES, above("Run 3 of x, in the hall\n")),
    "title in Latin-1": (TABLES, lambda text: f"Größe;;\n{SEMICOLONS(text)}".encode("latin-1")),
    "title of two lines": (TABLES, above('"Run\nthree"\n')),
    "exponents and signs": (TABLES, swap(".5,", ".50e+00,+")),
    "capitals": (HEADED, str.upper),
    "column order": (HEADED, each_row(lambda _, row: row[::-1])),
    "pandas index": (HEADED, INDEX),
    "notes": (HEADED, each_row(lambda i, row: ['"a ""b"",\nc"' if i else "note", *row])),
    "notes in blank lines": (HEADED, each_row(lambda i, row: [*row, '"\na,\n"' if i else "note"])),
    "notes left off": (HEADED, each_row(lambda i, row: row if i else [*row, "note"])),
    "NumPy header": (HEADED, above("# ")),
    "NumPy header below a title": (HEADED, above("# Monday\n# ", SPACES)),
    "gnuplot header": (HEADED, above("#", SPACES)),
    "spaces in names": (["cases"], swap("goal_x", "Goal X", "goal_y", "goal-y")),
    "1 for 1.0": (["settings"], swap("1.0", "1")),
    "1.0 for a count": (["settings"], swap("[3, 2]", "[3.0, 2.0]", "= 10\n", "= 10.0\n")),
    "1e3 for a count": (["settings"], swap("1000", "1e3", "= 10\n", "= 1e1\n")),
    "quoted numbers": (["settings"], swap("0.5", '"0.5"', "[3, 2]", '"3, 2"')),
    "three decimals": (["settings"], swap("1.0", "1.000")),
    "words in capitals": (["settings"], swap("leaky_relu", "Leaky ReLU", "none", "None")),
    "dashes": (["settings"], swap("elite_fraction", "elite-fraction")),
    "PyTorch's spelling": (["network"], swap("relu", "ReLU")),
    "1.0 for the format": (["policy"], swap('"format": 1', '"format": 1.0')),
    "other keys": (["policy"], swap('"task"', '"note": [{}], "task"')),
    "sorted keys": (["policy"], lambda text: json.dumps(json.loads(text), sort_keys=True)),
}


@pytest.mark.parametrize("kind", COMMANDS)
def test_the_way_a_file_was_saved_does_not_matter(cem, clean, kind):
    expected = result(cem, kind, clean[kind])
    for way, (kinds, change) in SAME.items():
        if kind in kinds:
            assert result(cem, kind, change(clean[kind])) == expected, way


# Each message follows the file's name.
REFUSED = [
    *(
        (kind, lambda text: text.encode("utf-16"), ": it has zero bytes, as UTF-16")
        for kind in COMMANDS
    ),
    ("cases", "", ": found no header"),
    ("cases", "1,2,3,4,5\n", ": found no header"),
    ("cases", CASES.splitlines()[0], ": there is a header, but no row below it"),
    ("cases", swap("heading", "haeding"), ":1: the header has no column 'heading'"),
    ("cases", swap("heading", "heading (deg)"), ":1: the header has no column 'heading'"),
    ("cases", swap("goal_y", "goal_y,x"), ":1: the header has more than one column 'x'"),
    ("cases", swap("goal_y", "goal_y,dt"), ":1: column 'dt' is a field of the model"),
    ("cases", CASES + "1,2,3\n", ":4: the number of cells is 3, but must be 5"),
    ("cases", CASES + "1,5,2,3,4,5\n", ":4: the number of cells is 6"),
    ("cases", CASES.replace("\n", ",\n") + "1,5,2,3,4,5\n", ":4: the number of cells is 6"),
    (
        "cases",
        (CASES + "1,nan,3,4,5\n").replace("\n", "\r"),
        ":4: y is 'nan', but must be a finite",
    ),
    ("cases", CASES + "1,,3,4,5\n", ":4: y is ''"),
    ("cases", CASES + "1,1e60,3,4,5\n", ":4: y is '1e60', but must be within the range of a float"),
    ("cases", CASES + '"1,2,3,4,5\n', ":4: a quotation mark is never closed"),
    ("path", 'x,y,note\n1,2,"\n3,4,"\n5,6,end\n', ":2: a quotation mark is never closed"),
    ("path", 'x,note,y\n1,",2\n3,",4\n5,end,6\n', ":2: a quotation mark is never closed"),
    ("path", 'x,y,note\n1, 2, " \n3, 4, " \n5, 6, end\n', ":2: a quotation mark is never closed"),
    ("path", 'x,y,note\n1,2,"\n3,4,6" pipe\n5,6,end\n', ":2: a quotation mark is never closed"),
    ("map", above("ncols 4\nnrows 3\ncellsize 2\n", SPACES), ":1: this begins an ESRI grid"),
    ("cases", CASES + '"1"2,2,3,4,5\n', """:4: x is '"1"2'"""),
    ("cases", CASES + "a" + "é" * 40 + ",2,3,4,5\n", ":4: x is 'a" + "é" * 29 + "...'"),
    ("cases", swap("1100", '"1,100"'), ":2: goal_x is '1,100', but must be written with '.'"),
    (
        "cases",
        swap("1100", '"1,100.5"'),
        ":2: goal_x is '1,100.5', but must be a finite number, with no",
    ),
    ("cases", swap("1100", "1 100"), ":2: goal_x is '1 100'"),
    (
        "controls",
        "speed;turn\n1;2\n1.234;2\n",
        ":3: in '1.234', '.' could mark decimals or thousands",
    ),
    ("controls", 'speed,turn\n"1,234",2\n', ":2: in '1,234', ',' could mark decimals or thousands"),
    ("controls", "speed,turn\n50%,2\n", ":2: speed is '50%'"),
    ("path", "x [m] y [m] z [m]\n1 2 3\n", ":2: the number of cells is 3, but must be 6"),
    ("path", "#\tx\ty\tz\n1\t2\t3\n", ":2: the number of cells is 3, but must be 4"),
    ("path", "x y z\n1 2 3\n4   6 \n", ":3: the number of cells is 2, but must be 3"),
    *(
        ("path", swap("time", name), f":1: a column's name is '{name}', but must be '{read}'")
        for name, read in [("Time (s)", "time"), ("timestamp", "time"), ("t_ms", "t"), ("t-s", "t")]
    ),
    ("map", swap("0.5,1,2,7", "0.5,1,2,7,9"), ":2: the number of cells is 4, but must be 5"),
    ("map", above("a,b,c,d\n"), ":1: this is a header"),
    ("map", above("0,1,2,3\n"), ":1: the first row counts up"),
    ("map", above(",0,1,2,3\n", each_row(lambda i, row: [str(i), *row])), ":1: cell 1 is ''"),
    ("map", each_row(lambda i, row: [str(i + 1), *row]), ":1: the first column counts up"),
    ("map", above("NA NA NA 0.1\n", SPACES), ":1: this row must have only numbers"),
    ("map", lambda text: SPACES(text) + "1\n", ":1: this row must have only numbers"),
    ("map", swap("0.5", "O.5", ",", " "), ":1: this row must have only numbers"),
    (
        "map",
        swap("2,2,2,2", "2;2;2;2"),
        ":1: this row must have only numbers, separated as on line 4",
    ),
    ("settings", "\nsampels = 100", ":2: unknown option 'sampels'; did you mean 'samples'?"),
    ("settings", "\rSAMPLES = 100", ":2: unknown option 'SAMPLES'; did you mean 'samples'?"),
    ("settings", "samples = 'many'", ":1: samples is 'many', but must be a whole number"),
    ("settings", "größe = 1", ":1: not valid TOML"),
    ("settings", "samples = ", ":1: not valid TOML"),
    ("settings", "noise = 0,5", ":1: not valid TOML"),
    ("settings", "noise = '0,5'", ":1: noise is '0,5', but must be a finite number, with no comma"),
    ("settings", "# Größe".encode("latin-1"), ":1: not valid TOML: Encountered invalid utf-8"),
    ("settings", "scenarios = 2.000", ":1: scenarios is '2.000', but must be a whole number, with"),
    ("settings", "hidden = [\n 4, 1.000]", ":1: an entry of hidden is '1.000'"),
    (
        "settings",
        "hidden = '1,024'",
        ":1: hidden is '1,024', but must be a list, with no comma inside",
    ),
    ("settings", "fields = {'é' = 1, a = 1}", ":1: unknown field 'a'"),
    ("settings", "[fields]\nsteps = 1.000 # many", ":2: field 'steps' is '1.000'"),
    (
        "settings",
        "seed = 1e19",
        ":1: seed is '1e+19', but must be from 0 to 2^64 - 1, and in plain",
    ),
    ("settings", "min_spread = 0.1\nmin-spread = 0.2", ":1: 'min_spread' is set twice"),
    ("settings", "[feilds]\ndt = 1", ":2: unknown table 'feilds'; the choices are: fields"),
    ("settings", "[fields]\ndt = nan", ":2: field 'dt' is 'nan', but must be a finite number"),
    ("policy", swap('"fields"', '"Fields"'), ": a key is 'Fields', but must be 'fields'"),
    ("policy", swap('"task"', '"format": 1, "task"'), ": the key 'format' appears twice"),
    ("policy", "{\r\r,", ": not valid JSON: parse error at line 3"),
    ("network", swap("high", "HIGH"), ": a key of output is 'HIGH', but must be 'high'"),
    (
        "network",
        swap("0.5", '"0,5"'),
        """: layers[0].weight[0][0] is '"0,5"', but must be a number""",
    ),
    ("checkpoint", swap(",", ", "), ": damaged or edited"),
]


@pytest.mark.parametrize(
    ("kind", "content", "message"), REFUSED, ids=[f"{row[0]}{row[2][:40]}" for row in REFUSED]
)
def test_a_refusal_has_the_file_the_place_and_the_cause(cem, clean, kind, content, message):
    save(content(clean[kind]) if callable(content) else content)
    assert NAME + message in cem.refusal(*COMMANDS[kind])


def test_a_models_header_as_people_save_it(cem, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / NAME / 'the "cache", $x'))
    cem.run("new", "robot")
    text = Path("robot.hpp").read_text().replace("goal = 1", "goal = 1.5")
    header = Path(NAME) / "Mein Röboter.HPP"
    header.parent.mkdir()
    head, tail = text.split("struct Robot")
    header.write_bytes(
        b"\xef\xbb\xbf"
        + head.replace("\n", "\r\n").encode()
        + "// Größe\rstruct Robot".encode("latin-1")
        + tail.replace("\n", "\r").encode()
    )
    assert cem.json("info", header)["tasks"][header.name]["fields"]["goal"] == 1.5
    header.write_text(text, encoding="utf-16")
    assert f"{header}: it has zero bytes, as UTF-16" in cem.refusal("info", header)
