from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier

import wasserlearn as wl
from wasserlearn.distances.metric import FeatureMetric, Metric
from wasserlearn.studies.comparison import holdouts, scoring

LABELS = np.array(["left", "right"])[np.arange(60) % 2]
RNG = np.random.default_rng(0)
SIGNAL = RNG.normal(size=(60, 2)) + 4 * (LABELS == "left")[:, None]
NOISE = RNG.normal(size=(60, 2))
GOOD, POOR = cdist(SIGNAL, SIGNAL), cdist(NOISE, NOISE)
# Each measure's first coordinate is its own row number.
NUMBERED = [wl.Measure([(row, *SIGNAL[row])]) for row in range(60)]
QUICK = {"methods": ["mds"], "n_repeats": 3, "n_jobs": 1}


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr(
        scoring, "RandomForestClassifier", lambda **seed: RandomForestClassifier(3, **seed)
    )


@pytest.fixture
def splits(monkeypatch):
    """Is filled with the splits that the next comparison draws."""
    drawn, original = [], holdouts.Strata.splits
    monkeypatch.setattr(
        holdouts.Strata, "splits", lambda *given: drawn.extend(original(*given)) or drawn
    )
    return drawn


class Learner(FeatureMetric):
    learns = True
    lessons: ClassVar = []

    def learn(self, samples, n_jobs=-1, verbose=False):
        self.rows_ = [int(measure.points[0, 0]) for measure in samples]
        Learner.lessons.append(self.rows_)

    def prepare(self, samples, n_jobs=-1, verbose=False):
        return np.array([measure.points[0, 1:] for measure in samples])


class Solver(Metric):
    pairs: ClassVar = []

    def between(self, x, y, rows, columns):
        ends = np.array(
            [(x[i].points[0, 0], y[j].points[0, 0]) for i, j in zip(rows, columns, strict=True)],
            int,
        )
        Solver.pairs.extend(ends.tolist())
        return GOOD[tuple(ends.T)]


def matrices(first, second, **options):
    return wl.compare(None, LABELS, {"first": first}, baselines={"second": second}, **options)


def topic_texts():
    rng = np.random.default_rng(0)
    words = {
        "left": "moon star orbit comet rocket planet",
        "right": "soup bread salt oven rice pan",
    }
    return [" ".join(rng.choice(words[label].split(), 12)) for label in LABELS]


@pytest.mark.filterwarnings("error")
def test_the_whole_grid_is_scored_and_a_real_difference_found():
    result = matrices(GOOD, POOR, n_repeats=4)
    assert result.verdict.startswith('"first" beats "second"')
    assert "MDS and an RBF SVM" in result.verdict
    assert len(result.table) == 2 * 4 * (8 + 2)
    assert len(result.scores) == 4 * len(result.table)
    means = result.table.groupby("metric")["mean"]
    assert means.min()["first"] > 0.85 > 0.75 > means.max()["second"]
    assert result.tests.query("task == 'clustering'")["p_value"].isna().all()


@pytest.mark.parametrize("protocol", ["holdout", "paper"])
def test_the_unit_of_distance_gives_no_advantage(protocol):
    result = matrices(1024 * POOR, POOR, protocol=protocol, n_components=2, **QUICK)
    assert not result.tests["difference"].any()
    assert not result.tests["significant"].any()


def test_the_result_depends_on_the_seed_and_not_on_the_threads():
    first, again, other = (
        matrices(GOOD, POOR, **QUICK | options).scores
        for options in ({}, {"n_jobs": 2}, {"random_state": 1})
    )
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_embeddings_are_fitted_without_the_test_rows(splits, monkeypatch):
    fitted, original = [], wl.WassersteinEmbedding.fit
    monkeypatch.setattr(
        wl.WassersteinEmbedding, "fit", lambda self, X: fitted.append(X) or original(self, X)
    )
    matrices(GOOD, POOR, **QUICK)
    for matrix, (train, _) in zip(fitted[:3], splits, strict=True):
        np.testing.assert_array_equal(matrix, GOOD[np.ix_(train, train)])


def test_a_learned_metric_is_fitted_anew_on_each_training_set(splits):
    already_fitted = Learner().fit(NUMBERED)
    Learner.lessons.clear()
    wl.compare(NUMBERED, LABELS, already_fitted, **QUICK)
    assert Learner.lessons[:3] == [train.tolist() for train, _ in splits]


def test_each_pair_is_solved_once():
    Solver.pairs.clear()
    wl.compare(NUMBERED, LABELS, Solver(), **QUICK)
    assert len(Solver.pairs) == 60 * 59 // 2


@pytest.mark.parametrize("groups", [None, np.arange(60) // 4])
def test_landmarks_are_never_tested(splits, groups):
    Solver.pairs.clear()
    result = wl.compare(NUMBERED, LABELS, Solver(), n_landmarks=6, groups=groups, **QUICK)
    landmarks = {column for _, column in Solver.pairs}
    assert len(landmarks) == 6
    assert not any(landmarks & set(test) for _, test in splits)
    assert result.primary["mean"] > 0.9


def test_word_vectors_are_learned_from_texts_that_are_never_tested(splits, monkeypatch):
    texts, taught, original = topic_texts(), set(), wl.DocumentMeasures.fit
    monkeypatch.setattr(
        wl.DocumentMeasures, "fit", lambda self, X: taught.update(X) or original(self, X)
    )
    result = wl.compare(texts, LABELS, **QUICK)
    assert taught
    assert not any(texts[row] in taught for _, test in splits for row in test)
    assert (result.metrics, result.baselines) == (("emd",), ("tfidf", "mean-vector"))
    assert result.table.query("learner == 'RBF SVM'")["mean"].min() > 0.95
    assert '"mean-vector" scores' in result.verdict


def test_a_text_without_known_words_is_named_and_labels_stay_in_line():
    texts = topic_texts()
    vectors = {
        word: [len(word) / 9, 3 * (word in texts[0] + texts[2] + texts[4])]
        for word in " ".join(texts).split()
    }
    texts[7] = "zzz"
    with pytest.warns(UserWarning, match="no word with a vector: sample 7"):
        result = wl.compare(texts, LABELS, vectors=vectors, **QUICK)
    assert result.n_samples == 59
    assert result.primary["mean"] == 1


def test_groups_and_duplicates_stay_on_one_side(splits):
    groups = np.arange(60) // 4
    wl.compare([*NUMBERED[:59], NUMBERED[1]], LABELS, "emd", groups=groups, **QUICK)
    for train, test in splits:
        assert not set(groups[train]) & set(groups[test])
        assert (1 in test) == (59 in test)


def test_a_large_set_is_sampled_with_a_warning():
    with pytest.warns(UserWarning, match="a random 30 of the 60"):
        result = matrices(GOOD, POOR, max_samples=30, **QUICK)
    assert result.n_samples == 30
    assert result.primary["mean"] > 0.85


def test_sampling_many_classes_keeps_enough_of_each_to_split():
    labels = np.arange(600) // 12
    points = np.random.default_rng(0).normal(size=(600, 1)) + 20 * labels[:, None]
    metrics = {"first": cdist(points, points)}
    with pytest.warns(UserWarning, match="50 of the 600 samples, in 5 of the 50 classes"):
        result = wl.compare(
            None, labels, metrics, baselines={"same": metrics["first"]}, max_samples=50, **QUICK
        )
    assert result.n_classes == 5
    assert result.table.query("learner == '1-NN'")["mean"].min() == 1


def test_texts_that_are_sampled_away_teach_nothing_about_their_tested_twins(splits, monkeypatch):
    taught, measured = set(), []
    fit, transform = wl.DocumentMeasures.fit, wl.DocumentMeasures.transform
    monkeypatch.setattr(wl.DocumentMeasures, "fit", lambda me, X: taught.update(X) or fit(me, X))
    monkeypatch.setattr(
        wl.DocumentMeasures, "transform", lambda me, X: measured.extend(X) or transform(me, X)
    )
    with pytest.warns(UserWarning, match="a random 50 of the 120"):
        wl.compare(2 * topic_texts(), np.tile(LABELS, 2), max_samples=50, **QUICK)
    assert len(taught) > 20
    assert not any(measured[row] in taught for _, test in splits for row in test)


def test_lda_works_with_as_many_dimensions_as_training_samples():
    points = np.random.default_rng(0).normal(size=(60, 400)) + 0.5 * (LABELS == "left")[:, None]
    matrix = cdist(points, points)
    result = matrices(matrix, 2 * matrix, protocol="paper", n_components=40, **QUICK)
    assert result.table.query("learner == 'LDA'")["mean"].min() > 0.95


def test_lda_agrees_with_scikit_learns_where_samples_abound():
    rng, labels = np.random.default_rng(0), np.arange(3000) % 5 // 2
    points = (rng.normal(size=(3000, 2)) + labels[:, None] * [1, -1]) @ [[300, 2], [0, 1]]
    ours, theirs = (
        lda.fit(points, labels).predict(points)
        for lda in (scoring.ShrunkLDA(), LinearDiscriminantAnalysis())
    )
    assert np.mean(ours == theirs) > 0.98


@pytest.mark.filterwarnings("error")
def test_lda_takes_classes_that_are_single_points():
    points, labels = np.array([[0.0, 1], [0, 1], [1, 0], [1, 1]]), np.array([3, 3, 7, 9])
    np.testing.assert_array_equal(scoring.ShrunkLDA().fit(points, labels).predict(points), labels)


def test_the_papers_protocol_embeds_once_in_the_data_matrixs_dimension(monkeypatch):
    images, fitted, original = RNG.random((60, 4, 4)) ** 4, [], wl.WassersteinEmbedding.fit
    monkeypatch.setattr(
        wl.WassersteinEmbedding, "fit", lambda self, X: fitted.append(self) or original(self, X)
    )
    result = wl.compare(images, LABELS, "sliced", protocol="paper", background="keep", **QUICK)
    energy = np.linalg.svd(images.reshape(60, -1), compute_uv=False) ** 2
    dimension = np.argmax(energy.cumsum() >= 0.95 * energy.sum()) + 1
    assert [embedding.embedding_.shape for embedding in fitted] == [(60, dimension)] * 2
    assert result.tests["p_value"].notna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": None}, "needs labels"),
        ({"y": LABELS[:9]}, "needs one label"),
        ({"y": ["same"] * 60}, "two classes"),
        ({"metrics": "cosine"}, "metric must be one of"),
        ({"metrics": []}, "at least one metric"),
        ({"metrics": [GOOD]}, "matrices by name"),
        ({"metrics": {"small": GOOD[:9, :9]}}, "9 rows"),
        ({"metrics": {"flat": 0 * GOOD}}, "all the samples are the same"),
        ({"metrics": "mean-vector"}, "both a metric and a baseline"),
        ({"baselines": "tfidf"}, "needs documents"),
        ({"X": None}, "must be a matrix"),
        ({"methods": "mds"}, "must list"),
        ({"protocol": "mine"}, "protocol must be"),
        ({"protocol": "paper"}, "Give n_components"),
        ({"n_repeats": 1}, "n_repeats must be"),
        ({"test_size": 1}, "test_size must be"),
        ({"n_landmarks": 50}, "at most 24"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        wl.compare(**{"X": NUMBERED, "y": LABELS, **QUICK, **options})
