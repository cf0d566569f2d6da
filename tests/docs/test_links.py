import re

from manual import PAGES, ROOT


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or anchor in anchors(target), (page, path, anchor)


def test_the_readme_lists_every_page():
    listed = re.findall(r"\]\((docs/[\w-]+\.md)\)", (ROOT / "README.md").read_text())
    assert {ROOT / name for name in listed} == set(ROOT.glob("docs/*.md"))


def test_every_path_in_code_type_exists():
    folders = "bench|cmake|examples|include|kernels|python|scripts|src|tests"
    for page in PAGES:
        for code in re.findall(r"(?<!`)`([^`]+)`(?!`)", page.read_text()):
            for path in re.findall(rf"(?:^| )((?:{folders})/[\w./*-]+)(?= |$)", code):
                assert any(ROOT.glob(path)), (page, path)
