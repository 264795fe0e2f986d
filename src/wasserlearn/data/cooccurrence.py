"""Word vectors learned from a corpus: positive pointwise mutual information, then an SVD."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

DIMENSIONS = 50
_PASSAGE = 100
_OWN_DIRECTION = 1e-3


def learn_vectors(texts: Sequence[Sequence[int]], n_words: int) -> np.ndarray:
    """A unit vector for each word, given texts as word numbers.

    A word's contexts are the passages that it occurs in. Short texts are one passage each.
    """
    passages = [
        text[start : start + _PASSAGE] for text in texts for start in range(0, len(text), _PASSAGE)
    ]
    columns = np.repeat(np.arange(len(passages)), [len(passage) for passage in passages])
    places = (np.concatenate(passages), columns)
    counts = sparse.coo_array((np.ones(len(columns)), places), (n_words, len(passages)))
    counts.sum_duplicates()
    expected = counts.sum(axis=1)[counts.row] * counts.sum(axis=0)[counts.col] / len(columns)
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    rank = min(DIMENSIONS, *counts.shape)
    directions, strengths, _ = randomized_svd(counts.tocsr(), rank, n_iter=5, random_state=0)
    # Keeps words apart that the corpus says nothing about, or exactly the same.
    vectors = np.random.default_rng(0).normal(0, _OWN_DIRECTION, (n_words, DIMENSIONS))
    vectors[:, :rank] += directions * strengths
    return normalize(vectors).astype(np.float32)
