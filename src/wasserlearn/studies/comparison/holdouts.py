"""Repeated random splits, around a reserve that is never tested."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wasserlearn.studies.splits import Split

_FEWEST_TRAINING = 5


@dataclass(frozen=True)
class Strata:
    """Draws rows in the classes' proportions, and never divides a unit (a group, or duplicates)."""

    labels: np.ndarray
    units: np.ndarray
    rng: np.random.RandomState

    def draw(self, rows: np.ndarray, count: int) -> np.ndarray:
        """About ``count`` of the ``rows``: one unit at least, and all but one at most."""
        units, first, sizes = np.unique(self.units[rows], return_index=True, return_counts=True)
        order = self.rng.permutation(len(units))
        classes = pd.Series(order).groupby(self.labels[rows[first[order]]])
        places = (classes.cumcount() + 0.5) / classes.transform("size")
        order = order[np.argsort(places.to_numpy(), kind="stable")]
        n_units = min(max(np.sum(np.cumsum(sizes[order]) <= count), 1), len(units) - 1)
        return rows[np.isin(self.units[rows], units[order[:n_units]])]

    def splits(self, reserve: np.ndarray, test_size: float, n_repeats: int) -> list[Split]:
        """Splits of all the rows, in which the ``reserve`` is always on the training side."""
        rows = np.arange(len(self.labels))
        pool = np.setdiff1d(rows, reserve)
        tests = [self.draw(pool, round(test_size * len(rows))) for _ in range(n_repeats)]
        splits = [Split(np.setdiff1d(rows, test), test) for test in tests]
        for train, test in splits:
            n_classes = len(np.unique(self.labels[train]))
            if not len(test) or n_classes < 2 or len(train) < max(n_classes + 1, _FEWEST_TRAINING):
                raise ValueError(
                    "There is too little data to split. Give at least two classes, each with "
                    "four different samples, or four groups if there are groups."
                )
        return splits


def overlap_ratio(splits: list[Split], reserve: np.ndarray) -> float:
    """Test rows over the other rows that might have been tested: how much the splits overlap."""
    return float(np.mean([len(test) / (len(train) - len(reserve)) for train, test in splits]))
