import pytest


@pytest.mark.parametrize("iterations", [5, 20], ids=["already done", "goes on"])
def test_a_resumed_run_shows_its_curves(cem, visit, write_page, iterations):
    cem.json("train", "navigate", "--searches", 2, "--iterations", 5, "--checkpoint", "run.ckpt")
    viewer = visit(write_page("train", "--resume", "run.ckpt", "--iterations", iterations))
    names = viewer.page.locator("#statistics .name").all_text_contents()
    assert names[:3] == ["cost", "spread", "success rate"]
    assert "NaN" not in viewer.page.locator("#statistics").inner_html()
