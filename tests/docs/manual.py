"""Finds the pages of the manual, and the samples in them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])

FENCE = r"^ *(?P<fence>`{3,}|~{3,})(?P<language>.*)\n(?P<text>(?:.*\n)*?) *(?P=fence)$"
INLINE_COMMAND = r"`(?:time )?(?:build/)?(?P<command>cem\s[^`]+)`"
FILE_NAME = r"(?://|#) ([\w/-]+\.\w+)\n"


@dataclass
class Sample:
    place: str
    language: str  # "inline" for a `cem` command in a sentence or a table
    text: str
    file: str | None = None


def samples(page):
    source = page.read_text()
    assert not re.search("```|~~~", re.sub(FENCE, "", source, flags=re.M)), f"{page}: a stray fence"
    for found in re.finditer(f"{FENCE}|{INLINE_COMMAND}", source, re.M):
        line = source.count("\n", 0, found.start()) + 1
        place = f"{page.name}:{line}"
        if found["command"]:
            yield Sample(place, "inline", " ".join(found["command"].split()))
            continue
        language, text = found["language"].strip(), textwrap.dedent(found["text"])
        named = re.match(FILE_NAME, text)
        yield Sample(place, language, text[named.end() :] if named else text, named and named[1])
