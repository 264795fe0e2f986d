"""What a comparison found: its scores, the tests on them, and the verdict."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from wasserlearn.embed.embedding import METHOD_NAMES
from wasserlearn.studies.comparison.statistics import (
    ALPHA,
    Difference,
    corrected_t_test,
    holm,
    two_sample_t_test,
)

_CELL = ["task", "embedding", "learner"]
_PRIMARY_LEARNER = "RBF SVM"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of :func:`compare`.

    Attributes
    ----------
    scores : DataFrame
        A row for each repeat: ``metric``, ``embedding``, ``task``, ``learner``, ``repeat`` and
        ``accuracy``.
    metrics, baselines : tuple of str
    protocol : str
    n_samples, n_classes : int
    test_ratio : float
        The overlap of the splits, for the corrected t-test.
    notes : tuple of str
        What was sampled or left out.
    """

    scores: pd.DataFrame
    metrics: tuple[str, ...]
    baselines: tuple[str, ...]
    protocol: str
    n_samples: int
    n_classes: int
    test_ratio: float
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    @cached_property
    def table(self) -> pd.DataFrame:
        """The ``mean`` and ``std`` of accuracy for each task, embedding, learner and metric."""
        cells = self.scores.groupby([*_CELL, "metric"], sort=False)["accuracy"]
        return cells.agg(["mean", "std"]).reset_index()

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Each metric against each baseline, in each cell.

        The ``primary`` row was fixed in advance. The others' ``p_adjusted`` is Holm's, except
        under the paper's protocol, which adjusts nothing and also tests clusterings.
        """
        rows = []
        for cell, scores in self.scores.groupby(_CELL, sort=False):
            repeats = scores.pivot(index="repeat", columns="metric", values="accuracy")
            for metric, baseline in product(self.metrics, self.baselines):
                ours, theirs = repeats[metric].to_numpy(), repeats[baseline].to_numpy()
                summary = [ours.mean(), ours.std(ddof=1), theirs.mean(), theirs.std(ddof=1)]
                rows.append([*cell, metric, baseline, *summary, *self._test(cell[0], ours, theirs)])
        measured = ["mean", "std", "baseline_mean", "baseline_std", *Difference._fields]
        tests = pd.DataFrame(rows, columns=[*_CELL, "metric", "baseline", *measured])
        tests["primary"] = tests.index == (tests["learner"] == _PRIMARY_LEARNER).idxmax()
        tests["p_adjusted"] = tests["p_value"]
        if self.protocol != "paper":
            others = ~tests["primary"] & tests["p_value"].notna()
            tests.loc[others, "p_adjusted"] = holm(tests.loc[others, "p_value"].to_numpy())
        tests["significant"] = tests["p_adjusted"] < ALPHA
        return tests

    @property
    def primary(self) -> pd.Series:
        """The test of the first metric and baseline, on the first embedding, with the RBF SVM."""
        return self.tests[self.tests["primary"]].iloc[0]

    @property
    def verdict(self) -> str:
        """The primary test in one sentence, with the other baselines' scores beside it."""
        test = self.primary
        finding = self._finding(test).format(f'"{test["metric"]}"', f'"{test["baseline"]}"')
        evidence = "every repeat gave the same difference"
        if not np.isnan(test["low"]):
            points = (100 * test[column] for column in ("difference", "low", "high"))
            evidence = "{:+.1f} points, 95% interval {:+.1f} to {:+.1f}, ".format(*points)
            evidence += p_text(test["p_value"])
        means = self.table.set_index(["embedding", "learner", "metric"])["mean"]
        others = "".join(
            f', while "{name}" scores {means[test["embedding"], _PRIMARY_LEARNER, name]:.1%}'
            for name in self.baselines[1:]
        )
        return (
            f"{finding} on this data: {test['mean']:.1%} against {test['baseline_mean']:.1%} with "
            f"{METHOD_NAMES[test['embedding']]} and an {_PRIMARY_LEARNER} ({evidence}){others}."
        )

    def _finding(self, test: pd.Series) -> str:
        if test["significant"]:
            return "{} beats {}" if test["difference"] > 0 else "{} loses to {}"
        if np.isnan(test["low"]):
            return "No test can tell {} from {}"
        if self.protocol == "paper":
            return "{} is not shown to beat {}"
        return "There is no clear difference between {} and {}"

    def _test(self, task: str, ours: np.ndarray, theirs: np.ndarray) -> Difference:
        if self.protocol == "paper":
            return two_sample_t_test(ours, theirs)
        if task == "clustering":  # Its repeats differ by seed alone, never by data.
            return Difference(ours.mean() - theirs.mean(), np.nan, np.nan, np.nan)
        return corrected_t_test(ours, theirs, self.test_ratio)


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
