import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_planning_page_opens_with_the_example_that_is_run():
    first = re.search(r"```cpp\n(.*?)```", (ROOT / "docs" / "mpc.md").read_text(), re.DOTALL)[1]
    assert first == (ROOT / "examples" / "follow_path.cpp").read_text()


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)
