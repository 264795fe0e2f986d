"""Does transport beat Euclid on this data? Metrics against baselines, on equal terms."""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from wasserlearn.core.blocks import run_blocks
from wasserlearn.core.validation import check_choice, check_count
from wasserlearn.embed.embedding import METHODS
from wasserlearn.embed.graphs import DisconnectedWarning
from wasserlearn.studies.comparison.contenders import (
    Contender,
    Material,
    choose_contenders,
    needs_samples,
)
from wasserlearn.studies.comparison.holdouts import Strata, overlap_ratio
from wasserlearn.studies.comparison.scoring import Round, Score, score_round
from wasserlearn.studies.comparison.subject import LARGEST_RESERVE, Subject
from wasserlearn.studies.comparison.verdict import Comparison
from wasserlearn.studies.splits import Split

PROTOCOLS = ("holdout", "paper")
_DIMENSIONS = {"mds": 50, "isomap": 30, "spectral": 20}
_LARGEST_TEST_SIZE = 0.5
# Sampling leaves out whole classes before it thins them below this.
_SAMPLED_PER_CLASS = 10


def compare(
    X: Any,
    y: Any = None,
    metrics: Any = None,
    *,
    baselines: Any = None,
    methods: Sequence[str] = tuple(METHODS),
    protocol: str = "holdout",
    groups: Any = None,
    n_repeats: int = 10,
    test_size: float = 0.3,
    n_components: int | None = None,
    n_landmarks: int | None = None,
    max_samples: int | None = 1000,
    vectors: Any = None,
    background: str = "auto",
    random_state: Any = 0,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> Comparison:
    """Score metrics and baselines on each embedding, with eight classifiers and two clusterings.

    Parameters
    ----------
    X : images, texts, measures, a loaded dataset, or None
        None will do where every metric and baseline is a matrix.
    y : array of shape (n,)
        The labels. A dataset brings its own, and its groups.
    metrics, baselines : name, Metric, a sequence of them, or a dict
        A dict names each one, and may hold precomputed ``(n, n)`` matrices. The verdict is about
        the first of each. For images, ``"oriented"`` and ``"sliced"`` meet ``"euclidean"`` by
        default; for texts, ``"emd"`` meets ``"tfidf"`` and ``"mean-vector"``.
    methods : sequence of {"mds", "isomap", "tsne", "spectral"}
        The verdict is about the first.
    protocol : {"holdout", "paper"}
        ``"holdout"`` fits nothing on a test sample, and uses the corrected t-test. ``"paper"``
        embeds all the samples before it splits them, and uses the paper's test and dimension.
    groups : array of shape (n,), optional
        Samples of one group stay on one side of every split. Duplicates always do.
    n_repeats : int
    test_size : float
        The share of each class that a split tests, up to 0.5.
    n_components : int, optional
        The dimension of every embedding but t-SNE, which has two. By default 50 for MDS, 30 for
        Isomap and 20 for eigenmaps, or the number of classes where that is more.
    n_landmarks : int, optional
        Solve only the distances to this many samples, and infer the rest (Nyström).
    max_samples : int or None
        Larger sets are sampled down to this, with a warning. Where that would leave fewer than
        ten samples a class, some classes are left out.
    vectors : mapping from word to vector, optional
        For texts. Without them, they are learned from texts that are never tested.
    background : {"auto", "dark", "light", "keep"}
        How :class:`Foreground` makes the object the mass, for metrics and baselines alike.
    random_state : int, RandomState or None
    n_jobs : int
    verbose : bool

    Returns
    -------
    Comparison
        Its ``verdict`` is a sentence; ``table``, ``tests`` and ``scores`` are DataFrames.
    """
    is_paper = check_choice("protocol", protocol, PROTOCOLS) == "paper"
    _check_options(methods, n_repeats, test_size, n_components, n_landmarks, max_samples)
    rng = check_random_state(random_state)
    given = Subject.of(X, y, groups)
    ours, theirs = choose_contenders(given, metrics, baselines)
    contenders = ours | theirs

    subject = _sampled(given, max_samples, rng)
    is_prepared = any(map(needs_samples, contenders.values()))
    n_landmarks = n_landmarks if (n_landmarks or math.inf) < len(subject) else None
    wanted = subject.reserve_size(vectors) if is_prepared else 0
    reserved = given.rows[:0] if is_paper else _reserved_rows(subject, wanted, n_landmarks, rng)
    if is_prepared:
        # Rows that were sampled away teach too, unless a twin or their group may be tested.
        tested_units = given.units[np.setdiff1d(subject.rows, reserved)]
        untested = given.rows[~np.isin(given.units, tested_units)]
        teacher = subject if is_paper else given.take(untested)
        subject = subject.prepared(teacher, vectors, background)
    for note in subject.notes:
        warnings.warn(note, stacklevel=2)

    reserve = np.flatnonzero(np.isin(subject.rows, reserved))
    splits = Strata(subject.labels, subject.units, rng).splits(reserve, test_size, n_repeats)
    landmarks = None
    if n_landmarks is not None:
        landmarks = np.sort(rng.permutation(len(subject) if is_paper else reserve)[:n_landmarks])
    material = Material(subject, landmarks, n_jobs, verbose)
    if is_paper and n_components is None:
        n_components = material.paper_dimension()
    n_classes, seed = len(np.unique(subject.labels)), rng.randint(2**30)
    embeddings = [_embedding(method, n_components, n_classes, splits, seed) for method in methods]
    scores = _scores(contenders, material, _rounds(splits, len(subject), is_paper), embeddings)
    return Comparison(
        scores=pd.concat(scores, ignore_index=True),
        metrics=tuple(ours),
        baselines=tuple(theirs),
        protocol=protocol,
        n_samples=len(subject),
        n_classes=n_classes,
        test_ratio=overlap_ratio(splits, reserve),
        notes=subject.notes,
    )


def _sampled(given: Subject, max_samples: int | None, rng: np.random.RandomState) -> Subject:
    if max_samples is None or len(given) <= max_samples:
        return given
    rows, scope = given.rows, ""
    classes, counts = np.unique(given.labels, return_counts=True)
    if len(classes) * _SAMPLED_PER_CLASS > max_samples:
        order = rng.permutation(len(classes))
        needed = np.cumsum(np.minimum(counts[order], _SAMPLED_PER_CLASS))
        kept = classes[order[: max(np.sum(needed <= max_samples), 2)]]
        rows = rows[np.isin(given.labels, kept)]
    if len(rows) > max_samples:
        # Samples are drawn one by one: only a split has to keep a group together.
        rows = Strata(given.labels, given.rows, rng).draw(rows, max_samples)
    if (n_kept := len(np.unique(given.labels[rows]))) < len(classes):
        scope = f", in {n_kept:,} of the {len(classes):,} classes"
    note = f"Using a random {len(rows):,} of the {len(given):,} samples{scope}."
    return given.take(rows, f"{note} Raise max_samples (--max-samples) to use more.")


def _reserved_rows(
    subject: Subject, wanted: int, n_landmarks: int | None, rng: np.random.RandomState
) -> np.ndarray:
    """The rows of X that stay on the training side of every split. They hold the landmarks."""
    most = int(LARGEST_RESERVE * len(subject))
    if (n_landmarks or 0) > most:
        raise ValueError(f"Landmarks are never tested, so at most {most} of these samples can be.")
    count = max(wanted, n_landmarks or 0)
    if count == 0:
        return subject.rows[:0]
    strata, places = Strata(subject.labels, subject.units, rng), np.arange(len(subject))
    reserve = strata.draw(places, count)
    # Whole groups may fall short of the count.
    while (lacking := (n_landmarks or 0) - len(reserve)) > 0:
        if not len(more := strata.draw(np.setdiff1d(places, reserve), lacking)):
            break
        reserve = np.union1d(reserve, more)
    return subject.rows[reserve]


def _check_options(
    methods: Sequence[str], n_repeats: int, test_size: float, *counts: int | None
) -> None:
    if isinstance(methods, str) or not methods or len(set(methods)) < len(methods):
        raise ValueError(f"methods must list different methods, such as ['mds'], not {methods!r}.")
    for method in methods:
        check_choice("Each method", method, METHODS)
    check_count("n_repeats", n_repeats, minimum=2)
    if not 0 < test_size <= _LARGEST_TEST_SIZE:
        raise ValueError(f"test_size must be above 0 and at most 0.5, not {test_size!r}.")
    minima = {"n_components": 1, "n_landmarks": 2, "max_samples": 8}
    for (name, minimum), count in zip(minima.items(), counts, strict=True):
        if count is not None:
            check_count(name, count, minimum)


def _embedding(
    method: str, n_components: int | None, n_classes: int, splits: list[Split], seed: int
) -> dict[str, Any]:
    """The options of one embedding, which are the same for every metric and baseline."""
    if method == "tsne":
        n_components = 2
    elif n_components is None:
        n_training = min(len(split.train) for split in splits)
        n_components = min(max(_DIMENSIONS[method], n_classes), n_training // 2)
    return {"method": method, "n_components": n_components, "random_state": seed}


def _rounds(splits: list[Split], n_samples: int, is_paper: bool) -> list[Round]:
    """Clustering uses no labels and no splits, so it always gets a map of all the samples."""
    everything, repeats = np.arange(n_samples), range(len(splits))
    if is_paper:
        return [Round(everything, dict(enumerate(splits)), repeats)]
    rounds = [Round(split.train, {repeat: split}, ()) for repeat, split in enumerate(splits)]
    return [*rounds, Round(everything, {}, repeats)]


def _scores(
    contenders: dict[str, Contender],
    material: Material,
    rounds: list[Round],
    embeddings: list[dict[str, Any]],
) -> Iterator[pd.DataFrame]:
    labels = np.unique(material.subject.labels, return_inverse=True)[1]
    blocks = list(product(embeddings, range(len(rounds))))
    for name, contender in contenders.items():
        with material.subject.naming_rows():
            matrices = material.matrices(contender, [round_.fitted_rows for round_ in rounds])
        if not all(matrix.any() for matrix in matrices):
            raise ValueError(f"Under {name} all the samples are the same. Leave it out.")
        caption = f"Scoring {name}" if material.verbose else None
        shared = rounds, matrices, labels
        with warnings.catch_warnings(action="ignore", category=DisconnectedWarning):
            results = run_blocks(
                score_round, blocks, *shared, n_jobs=material.n_jobs, progress=caption
            )
            scores = [(name, *score) for result in results for score in result]
        yield pd.DataFrame(scores, columns=["metric", *Score._fields])
