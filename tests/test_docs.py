"""The manual's examples run, its links lead somewhere, and it names the whole interface."""

import re
from pathlib import Path

import pytest

import wasserlearn as wl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in TEXTS[p]], ids=lambda p: p.stem
)
def test_examples_run(page, tmp_path, monkeypatch):
    """Blocks marked ``py`` need the reader's own files, and are left out."""
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"^```python\n(.*?)^```", TEXTS[page], re.DOTALL | re.MULTILINE)
    assert blocks
    exec(compile("\n".join(blocks), page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", TEXTS[page]):
        target = (page.parent / path).resolve() if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


def test_the_reference_lists_every_public_name():
    reference = TEXTS[ROOT / "docs" / "reference.md"]
    assert [name for name in wl.__all__ if not re.search(rf"`{name}\b", reference)] == []
    assert all(getattr(wl, name).__doc__ for name in wl.__all__)
