import csv
import re

import numpy as np
import pandas as pd
import pytest

from wasserlearn.reports.comparison import summary, write_comparison, write_comparison_csv
from wasserlearn.studies.comparison.verdict import Comparison

BASE = np.array([0.80, 0.82, 0.78, 0.81, 0.79])
WOBBLE = np.array([0.01, -0.01, 0, 0.005, -0.005])
LEARNERS = {"LDA": "classification", "RBF SVM": "classification", "k-means": "clustering"}


def comparison(gain, wobble=WOBBLE, name="mine", protocol="holdout"):
    rows = [
        (metric, "mds", task, learner, repeat, accuracy)
        for metric, scores in {name: BASE + gain + wobble, "pixels": BASE}.items()
        for learner, task in LEARNERS.items()
        for repeat, accuracy in enumerate(scores)
    ]
    columns = ["metric", "embedding", "task", "learner", "repeat", "accuracy"]
    scores = pd.DataFrame(rows, columns=columns)
    return Comparison(scores, (name,), ("pixels",), protocol, 100, 2, 3 / 7, ())


@pytest.mark.parametrize(
    ("result", "opening", "evidence"),
    [
        (comparison(0.1), '"mine" beats "pixels"', "+10.0 points, 95% interval +8.3 to +11.7"),
        (comparison(-0.1), '"mine" loses to "pixels"', "70.0% against 80.0%"),
        (comparison(0.005), "There is no clear difference", "p = 0.470"),
        (comparison(0.1, wobble=0), "No test can tell", "the same difference"),
        (comparison(-0.1, protocol="paper"), '"mine" is not shown to beat', "p = 1.000"),
    ],
)
def test_the_verdict_opens_the_summary(result, opening, evidence):
    first_line = summary(result).splitlines()[0]
    assert first_line.startswith(opening)
    assert evidence in first_line


def test_the_page_opens_with_the_verdict_marks_wins_and_escapes_names(tmp_path):
    write_comparison(comparison(0.1, name="<b>"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.search(r'class="lead">&#34;&lt;b&gt;&#34; beats', page)
    assert "<b>" not in page
    assert page.count('<td class="number win') == 2  # Clustering is not tested.


def test_the_table_leaves_untested_cells_empty(tmp_path):
    write_comparison_csv(comparison(0.1, name="=1+1"), tmp_path / "tests.csv")
    rows = list(csv.DictReader((tmp_path / "tests.csv").read_text().splitlines()))
    assert [row["metric"] for row in rows] == ["'=1+1"] * 3
    assert [row["primary"] for row in rows] == ["False", "True", "False"]
    assert float(rows[1]["difference"]) == pytest.approx(0.1)
    assert rows[2]["p_value"] == ""
