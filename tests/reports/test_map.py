import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from wasserlearn import Measure
from wasserlearn.reports.map import write_map
from wasserlearn.reports.thumbnails import thumbnail

BLUE, ORANGE = (31, 119, 180), (255, 127, 14)
# The middle point lies at the centre of the plot.
POINTS = np.array([(-1, -1), (0, 0), (1, 1)])
IMAGES = np.random.default_rng(0).random((3, 8, 8))
PATIENCE = 120_000  # Milliseconds: a busy machine is no failure.


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Write a map and open it offline. It may request nothing, and raise no error."""
    page, problems = browser.new_page(offline=True), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", problems.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))

    def opened(points, **options):
        write_map(points, tmp_path / "map.html", **options)
        page.goto((tmp_path / "map.html").as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield opened
    page.close()
    assert problems == []


def count_pixels(page, color):
    """Pixels of the plot in a colour, as it looks at a dot's opacity."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    picture = np.array(Image.open(io.BytesIO(page.locator(".plot").screenshot())).convert("RGB"))
    return np.sum(np.abs(picture - (0.85 * np.array(color) + 0.15 * 255)).max(axis=2) < 40)


def hover_at_centre(page):
    frame = page.locator(".bk-CartesianFrame").bounding_box()
    page.mouse.move(frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2, steps=2)
    tooltip = page.locator(".bk-tooltip-content")
    tooltip.wait_for()
    return tooltip


def test_it_draws_and_shows_the_thumbnail_and_labels_stay_text(show):
    labels, names = ["</script>", "<b>", "</script>"], ["a", "<i>@label $x", "c"]
    page = show(POINTS, samples=IMAGES, labels=labels, names=names, title="<u>")
    assert count_pixels(page, BLUE) > count_pixels(page, ORANGE) > 30
    tooltip = hover_at_centre(page)
    expect(tooltip.locator("img")).to_have_attribute("src", thumbnail(IMAGES[1]))
    expect(tooltip.locator("img")).to_have_js_property("naturalWidth", 8)
    expect(tooltip).to_have_text("<i>@label $xLabel: <b>")
    expect(page.locator(".legend span")).to_have_text(["</script>", "<b>"])
    expect(page.locator("h1")).to_have_text("<u>")
    assert page.locator("b, u").count() == 0


def test_documents_show_their_opening_and_the_legend_switches_and_highlights(show):
    texts = ["", "<img src=x> " + "word " * 500, "last"]
    page = show(POINTS, samples=texts, labels=["a", "a", "b"], clusters=[0, 0, 0])
    assert count_pixels(page, ORANGE) == 0
    page.get_by_label("Labels").check()
    assert count_pixels(page, ORANGE) > 30
    page.get_by_role("button", name="a 2").click()
    assert count_pixels(page, ORANGE) == 0
    text = hover_at_centre(page).inner_text()
    assert "<img src=x> word" in text
    assert len(text) < 400


def test_twenty_thousand_points_draw_and_answer_the_pointer(show):
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (20_000, 2))
    points[:3] = POINTS
    page = show(points, samples=rng.random((20_000, 4, 4)), labels=points[:, 0] > 0)
    assert min(count_pixels(page, BLUE), count_pixels(page, ORANGE)) > 10_000
    expect(hover_at_centre(page).locator("img")).to_have_count(1)


def test_columns_of_the_wrong_length_are_refused(tmp_path):
    with pytest.raises(ValueError, match="one label a point: got 2 for 3"):
        write_map(POINTS, tmp_path / "map.html", labels=["a", "b"])
    assert not any(tmp_path.iterdir())


def test_a_column_of_texts_without_spaces_and_missing_labels_are_shown(show):
    texts = pd.Series(["a", "猫" * 500, "c"], index=[7, 8, 9])
    page = show(POINTS, samples=texts, labels=["a", None, np.nan])
    assert "猫" * 300 + "…" in hover_at_centre(page).inner_text()
    expect(page.locator(".legend span")).to_have_text(["(no label)", "a"])


@pytest.mark.parametrize("samples", [IMAGES.reshape(3, -1), [Measure(POINTS)] * 3])
def test_samples_that_cannot_be_shown_are_refused(samples, tmp_path):
    with pytest.raises(ValueError, match="Sample 0 is not a 2-D image"):
        write_map(POINTS, tmp_path / "map.html", samples=samples)
