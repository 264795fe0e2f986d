import base64
import xml.etree.ElementTree as ElementTree

import pytest
from matplotlib.figure import Figure

from wasserlearn.reports.page import figure_text, figure_uri, write_page


def test_text_stays_text(tmp_path):
    write_page("page.html", tmp_path / "page.html", title="<b>=1+1 猫 \udcff")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;=1+1 猫 ?" in html
    assert "<b>" not in html


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("label", "shown"),
    [("<b>", "<b>"), (r"$\bad$", r"$\bad$"), ("猫", "猫"), ("a\x01\udcff", "a??"), ("007", "007")],
)
def test_any_label_is_drawn_as_it_is_written(label, shown):
    figure = Figure(layout="constrained")
    figure.add_subplot().set_title(figure_text(label))
    svg = ElementTree.fromstring(base64.b64decode(figure_uri(figure).partition(",")[2]))
    assert shown in [text.text for text in svg.findall(".//{*}text")]


def test_a_long_label_keeps_both_ends():
    assert figure_text("abcdefghijklmnop", width=8) == "abcd…nop"
