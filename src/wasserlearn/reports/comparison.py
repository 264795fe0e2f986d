"""A comparison as a page, or as a table."""

from typing import Any

import numpy as np
import pandas as pd

from wasserlearn.core.files import PathLike
from wasserlearn.embed.embedding import METHOD_NAMES
from wasserlearn.reports.page import write_page
from wasserlearn.reports.tables import write_csv
from wasserlearn.studies.comparison.verdict import Comparison, p_text


def summary(comparison: Comparison) -> str:
    """The verdict, and every accuracy as plain text."""
    table = comparison.table
    cells = [f"{100 * row.mean:.1f} ± {100 * row.std:4.1f}" for row in table.itertuples()]
    grid = table.assign(cell=cells).pivot_table(
        "cell", ["embedding", "learner"], "metric", "first", sort=False
    )
    text = grid.rename(index=METHOD_NAMES).rename_axis(index=[None, None], columns=None).to_string()
    return f"{comparison.verdict}\n\nAccuracy in per cent, mean ± deviation:\n{text}"


def write_comparison(comparison: Comparison, path: PathLike, title: str = "Comparison") -> None:
    """Write one offline HTML page that opens with the verdict."""
    primary, table = comparison.primary, comparison.table
    cell = (table["embedding"] == primary["embedding"]) & (table["learner"] == primary["learner"])
    write_page(
        "comparison.html",
        path,
        title=title,
        comparison=comparison,
        n_repeats=comparison.scores["repeat"].nunique(),
        headline=table[cell].to_dict("records"),
        names=METHOD_NAMES,
        grids={task: _grid(comparison, task) for task in ("classification", "clustering")},
    )


def write_comparison_csv(comparison: Comparison, path: PathLike) -> None:
    """Write ``comparison.tests``, with an empty cell where there is no test."""
    tests = comparison.tests.astype(object).where(comparison.tests.notna(), "")
    write_csv(tests.columns, tests.itertuples(index=False), path)


def _grid(comparison: Comparison, task: str) -> dict[str, dict[str, list[dict[str, Any]]]]:
    """The cells of one task, by embedding and then by metric."""
    table = comparison.table[comparison.table["task"] == task]
    best = table.groupby(["embedding", "learner"])["mean"].transform("max")
    tests = dict(iter(comparison.tests.groupby(["embedding", "metric", "learner"])))
    grid: dict[str, dict[str, list[dict[str, Any]]]] = {}
    for cell in table.assign(is_best=table["mean"] == best).to_dict("records"):
        against = tests.get((cell["embedding"], cell["metric"], cell["learner"]))
        marks = {"outcome": "", "evidence": ""} if against is None else _marks(against)
        grid.setdefault(cell["embedding"], {}).setdefault(cell["metric"], []).append(cell | marks)
    return grid


def _marks(tests: pd.DataFrame) -> dict[str, str]:
    """A metric wins a cell by beating every baseline, and loses it by losing to any."""
    signs = np.sign(tests["difference"]) * tests["significant"]
    lines = [
        f"{100 * test.difference:+.1f} points against {test.baseline}"
        + ("" if np.isnan(test.p_adjusted) else f", {p_text(test.p_adjusted)}")
        for test in tests.itertuples()
    ]
    return {"outcome": {1: "win", 0: "", -1: "loss"}[signs.min()], "evidence": "\n".join(lines)}
