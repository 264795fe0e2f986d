"""The data of a comparison, and the preparation that all its repeats share.

A costly matrix is computed once, so whatever shapes the samples (the background, a vocabulary,
word vectors) is learned once too. It is learned from rows that no split ever tests.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from wasserlearn.core.validation import SampleError
from wasserlearn.data.dataset import Dataset
from wasserlearn.data.document_measures import DocumentMeasures
from wasserlearn.data.foreground import Foreground
from wasserlearn.data.measures import Images, Samples, check_samples, take_samples
from wasserlearn.embed.embedding import cleaned
from wasserlearn.studies.splits import find_units, labelled, listed

# The share of the rows that it takes to decide on the background, and to learn word vectors.
_SMALLEST_RESERVE, LARGEST_RESERVE = 0.1, 0.4


@dataclass(frozen=True, eq=False)
class Subject:
    """Labelled images, measures or texts, or labels alone. ``rows`` is each one's place in X."""

    samples: Samples | None
    texts: list[str] | None
    labels: np.ndarray
    units: np.ndarray
    names: list[str]
    rows: np.ndarray
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any) -> Self:
        content, names = X, None
        if isinstance(X, Dataset):
            content, names = X.samples if X.texts is None else X.texts, X.names
            y = X.labels if y is None else y
            groups = X.groups if groups is None else groups
        if y is None:
            raise ValueError("A comparison measures accuracy, so it needs labels. Give y.")
        samples = texts = None
        numbered = [f"sample {row}" for row in range(len(y))]
        if X is None:
            content = numbered
        elif len(content) and all(isinstance(sample, str) for sample in content):
            content = texts = list(content)
        else:
            samples = check_samples(X)
            content = samples.pixels if isinstance(samples, Images) else samples
        _, labels = labelled(content, y, groups)
        units, _ = find_units(content, groups)
        return cls(samples, texts, labels, units, names or numbered, np.arange(len(labels)))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, places: np.ndarray, *notes: str) -> Self:
        """Keep some of the samples, perhaps with a note of why."""
        columns = {key: column for key, column in vars(self).items() if key != "notes"}
        kept = {key: take_samples(c, places) for key, c in columns.items() if c is not None}
        return replace(self, **kept, notes=self.notes + notes)

    def reserve_size(self, vectors: Any) -> int:
        """How many rows must be kept from testing, for :meth:`prepared` to learn from."""
        if isinstance(self.samples, Images):
            return math.ceil(_SMALLEST_RESERVE * len(self))
        learns_vectors = self.texts is not None and vectors is None
        return math.ceil(LARGEST_RESERVE * len(self)) if learns_vectors else 0

    def prepared(self, teacher: "Subject", vectors: Any, background: str) -> Self:
        """Clean the images, or make measures of the texts, as learned from ``teacher`` alone."""
        if isinstance(self.samples, Images) and isinstance(teacher.samples, Images):
            foreground = Foreground(background).fit(teacher.samples.pixels)
            with self.naming_rows():
                return replace(self, samples=cleaned(self.samples, foreground))
        if self.texts is None or teacher.texts is None:
            return self
        if vectors is None:
            reader = DocumentMeasures().fit(teacher.texts)
        else:  # With given vectors, each measure depends on its own text alone.
            reader = DocumentMeasures(vectors).fit(self.texts)
        usable, kept = self, np.arange(len(self))
        if empty := list(reader.problems(self.texts)):
            names = listed([self.names[index] for index in empty])
            note = f"Left out, having no word with a vector: {names}."
            kept = np.delete(kept, empty)
            usable = self.take(kept, note)
        return replace(usable, samples=reader.transform([self.texts[row] for row in kept]))

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Make an error about one of these samples name its place in X."""
        try:
            yield
        except SampleError as error:
            raise SampleError(int(self.rows[error.index]), error.problem) from None
