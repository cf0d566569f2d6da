import pytest

OVERLAPPING_LABELS = """() => {
  const labels = [...document.querySelectorAll('figure text, figcaption > span')];
  const boxes = labels.map(label => label.getBoundingClientRect());
  const meet = (a, b) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return labels.filter((_, i) => boxes.slice(0, i).some(box => meet(box, boxes[i])))
      .map(label => label.textContent);
}"""


@pytest.mark.parametrize("task", ["navigate", "cartpole", "pendulum"])
@pytest.mark.parametrize(("width", "scheme"), [(1400, "light"), (380, "dark")])
def test_the_page_fits_at_true_aspect_ratio(visit, write_page, task, width, scheme):
    page = write_page("plan", task, "--episodes", 2)
    viewer = visit(page, viewport={"width": width, "height": 800}, color_scheme=scheme)
    viewer.page.wait_for_selector("#statistics .bar")
    assert viewer.page.evaluate("document.documentElement.scrollWidth") <= width
    assert viewer.page.evaluate(OVERLAPPING_LABELS) == []
    assert viewer.arena.axis("x")[0] == pytest.approx(-viewer.arena.axis("y")[0], rel=1e-3)
