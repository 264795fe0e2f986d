import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

import wasserlearn as wl
from wasserlearn.data.reading.word_vectors import WordVectors

VECTORS = {"cat": [0, 0], "dog": [3, 4], "fish": [6, 8], "Paris": [9, 9], "café": [1, 1]}
TEXTS = ["The cat, the CAT and a dog!", "dog fish", "cat dog dog zebra"]


def weights(measure):
    return dict(zip(measure.names, measure.weights, strict=True))


def test_counts_of_known_words_at_their_vectors():
    measure = wl.DocumentMeasures(VECTORS).fit_transform(TEXTS)[0]
    assert weights(measure) == pytest.approx({"cat": 2 / 3, "dog": 1 / 3})
    assert measure.points.tolist() == [[0, 0], [3, 4]]


def test_tfidf_agrees_with_scikit_learn():
    words = ["cat", "dog", "fish"]
    expected = TfidfVectorizer(vocabulary=words, norm="l1").fit_transform(TEXTS).toarray()
    measures = wl.DocumentMeasures(VECTORS, weighting="tfidf").fit_transform(TEXTS)
    np.testing.assert_allclose([[weights(m).get(w, 0) for w in words] for m in measures], expected)


def test_new_words_capitals_and_accents_find_their_vectors():
    reader = wl.DocumentMeasures(VECTORS).fit(TEXTS)
    assert reader.transform(["PARIS's cafe\u0301"])[0].names == ("café", "paris")


def test_the_papers_steps():
    def names(**options):
        return wl.DocumentMeasures(VECTORS, **options).fit_transform(TEXTS)[1].names

    assert names(min_count=2) == names(max_words=1) == names(stop_words=["Fish"]) == ("dog",)


@pytest.mark.parametrize("vectors", [VECTORS, None])
def test_one_word_against_five_copies(vectors):
    one, five, other = wl.DocumentMeasures(vectors).fit_transform(["cat", "cat " * 5, "dog"])
    assert wl.distance(one, five, "emd") == 0
    assert wl.distance(one, other, "emd") > 1


@pytest.mark.parametrize("text", ["", "the and of", "zebra", "123 !"])
def test_a_text_with_no_known_word_is_named(text):
    reader = wl.DocumentMeasures(VECTORS).fit(TEXTS)
    assert list(reader.problems(["cat", text])) == [1]
    with pytest.raises(wl.SampleError, match="Sample 1 has no known word"):
        reader.transform(["cat", text])


@pytest.mark.parametrize(
    "texts", [["solitude"], ["red apple", "green pear", "कुत्ता"], ["spam " * 99, "egg"]]
)
def test_defaults_never_empty_a_small_corpus(texts):
    measures = wl.DocumentMeasures().fit_transform(texts)
    assert [set(measure.names) for measure in measures] == [set(text.split()) for text in texts]


def test_learned_vectors_bring_a_topic_together():
    rng = np.random.default_rng(0)
    topics = [[f"{topic}{index}" for index in range(150)] for topic in "xyz"]
    texts = [" ".join(rng.choice(topics[index % 3], 40)) for index in range(150)]
    reader = wl.DocumentMeasures().fit([*texts, "x1 misprint"])
    assert "misprint" not in reader.words_
    closeness = reader.vectors_ @ reader.vectors_.T - 2 * np.eye(len(reader.words_))
    initials = np.array([word[0] for word in reader.words_])
    assert (initials[closeness.argmax(axis=1)] == initials).all()


@pytest.mark.parametrize("vectors", [None, WordVectors(list(VECTORS), np.eye(5))])
def test_a_saved_reader_gives_the_same_measures(tmp_path, vectors):
    reader = clone(wl.DocumentMeasures(vectors, weighting="tfidf")).fit(TEXTS)
    wl.save(reader, tmp_path / "model")
    before, after = reader.transform(TEXTS)[2], wl.load(tmp_path / "model").transform(TEXTS[2:])[0]
    assert weights(after) == weights(before)
    np.testing.assert_array_equal(after.points, before.points)


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one text", "list of texts"),
        ({}, ["cat", float("nan")], "Sample 1 is a float"),
        ({}, ["the"], "No word is left"),
        ({"vectors": "glove.txt"}, TEXTS, "load_word_vectors"),
        ({"vectors": {"cat": [1], "dog": [1, 2]}}, TEXTS, "differ in length"),
        ({"weighting": "idf"}, TEXTS, "weighting must be"),
        ({"stop_words": "french"}, TEXTS, "stop_words must be"),
    ],
)
def test_bad_input(options, texts, message):
    with pytest.raises(ValueError, match=message):
        wl.DocumentMeasures(**options).fit_transform(texts)


def test_soft_hyphens_and_vowel_points_do_not_split_words():
    pointed = "\u05e9\u05b8\u05dc\u05d5\u05b9\u05dd"
    assert wl.DocumentMeasures().fit([f"Donau\xadschiff {pointed}"]).words_ == [
        "donauschiff",
        pointed,
    ]
