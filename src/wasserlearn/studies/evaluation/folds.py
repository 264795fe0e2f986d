"""The splits of an evaluation: folds that test each image once, or the user's own test set."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from wasserlearn.core.units import is_missing, number
from wasserlearn.core.validation import SampleError, take
from wasserlearn.studies.splits import Split, find_units, labelled, listed

N_FOLDS = 5


class Splitter:
    """Labelled images, the given test images after them, and their splits as rows of both.

    Without test images, each split holds out a fifth of every class, and five splits in a row
    test every image once. A group, or an image and its duplicates, is never divided.
    ``notes`` holds what was warned about.
    """

    def __init__(self, X: Any, y: Any, groups: Any, test: Any, random_state: Any) -> None:
        self.samples, self.labels = labelled(X, y, groups)
        self.n_own = len(self.labels)
        self.groups = None if groups is None else number(groups)
        self.has_test = test is not None
        self.notes: list[str] = []
        self._seed = check_random_state(random_state).randint(2**31 - 1)
        if len(np.unique(self.labels)) < 2:
            raise ValueError("All the images have one label. Measuring accuracy takes two classes.")
        if test is None:
            self._find_units(groups)
        elif isinstance(test, tuple | list) and len(test) in (2, 3):
            self._add_test(groups, *test)
        else:
            raise ValueError("Give the test images with their labels: test=(X_test, y_test).")

    def split(self, repeat: int) -> Split:
        rows = np.arange(len(self.labels))
        if self.has_test:
            return Split(rows[: self.n_own], rows[self.n_own :])
        deal, fold = divmod(repeat, self.n_distinct)
        # Dealing the units out class by class gives each fold its share of every class.
        order = np.random.default_rng([self._seed, 0, deal]).permutation(self._testable)
        order = order[np.argsort(self._unit_class[order], kind="stable")]
        held_out = np.isin(self._units, order[fold :: self.n_distinct])
        return Split(rows[~held_out], rows[held_out])

    @property
    def n_distinct(self) -> int:
        """How many splits it takes to test every image that can be tested."""
        return 1 if self.has_test else min(N_FOLDS, len(self._testable))

    def generator(self, repeat: int) -> np.random.Generator:
        """Random numbers for one repeat, the same at every call."""
        return np.random.default_rng([self._seed, 1, repeat])

    def place(self, rows: Any) -> Any:
        """The index of each row in the batch that it came in."""
        return rows - self.n_own * (rows >= self.n_own)

    @contextmanager
    def taken(self, rows: np.ndarray) -> Iterator[Any]:
        """Give some samples. An error about one of them names its place in the user's batch."""
        try:
            yield take(self.samples, rows)
        except SampleError as error:
            row = int(rows[error.index])
            side = "of the test set " if row >= self.n_own else ""
            raise SampleError(self.place(row), side + error.problem) from None

    def _find_units(self, groups: Any) -> None:
        self._units, n_copies = find_units(self.samples, groups)
        if n_copies:
            self._warn(
                f"Duplicate images: {n_copies:,}. Each stays on the same side of every split as "
                "its twin, where it cannot inflate the accuracy."
            )
        classes, codes = np.unique(self.labels, return_inverse=True)
        unit, member = np.unique([self._units, codes], axis=1)
        units_per_class = np.bincount(member)
        rarest_first = np.lexsort((units_per_class[member], unit))
        self._unit_class = member[rarest_first][np.unique(unit, return_index=True)[1]]
        self._testable = np.flatnonzero(units_per_class[self._unit_class] > 1)
        what = "different images" if groups is None else "groups"
        if len(self._testable) < 2:
            raise ValueError(
                f"Nothing can be held out for testing: a class needs at least two {what}. "
                "Add some, or give a separate test set."
            )
        if (units_per_class == 1).any():
            self._warn(
                f"Learned but never tested, for lack of two {what}: "
                f"{listed(classes[units_per_class == 1])}."
            )

    def _add_test(self, groups: Any, X: Any, y: Any, test_groups: Any = None) -> None:
        samples, labels = labelled(X, y, test_groups)
        self.samples = [*self.samples, *samples]
        self.labels = np.concatenate([self.labels, labels])
        own, tested = np.split(self.labels, [self.n_own])
        unseen = ~np.isin(tested, own)
        if unseen.all():
            raise ValueError(
                f"No test label ({listed(np.unique(tested))}) is a training label "
                f"({listed(np.unique(own))}). Give the classes the same names in both."
            )
        if unseen.any():
            self._warn(
                "Only in the test set, so left out of the accuracy and counted as unknown: "
                f"{listed(np.unique(tested[unseen]))}."
            )
        own, tested = np.split(find_units(self.samples, None)[0], [self.n_own])
        if n_copies := np.isin(tested, own).sum():
            self._warn(
                f"Test images that are duplicates of training images: {n_copies:,} of "
                f"{len(tested):,}. They inflate the accuracy: remove them from one side."
            )
        if groups is not None and test_groups is not None:
            named = {str(name) for name in groups if not is_missing(name)}
            if shared := named & set(map(str, test_groups)):
                self._warn(
                    f"Groups with both training and test images: {listed(sorted(shared))}. "
                    "They inflate the accuracy: keep each on one side."
                )

    def _warn(self, message: str) -> None:
        self.notes.append(message)
        warnings.warn(message, stacklevel=5)


def draw(rows: np.ndarray, labels: np.ndarray, per_class: int, rng: Any) -> np.ndarray:
    """At most ``per_class`` of the ``rows`` of each class, at random."""
    shuffled = rng.permutation(rows)
    ranks = pd.Series(shuffled).groupby(labels[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[ranks < per_class])
