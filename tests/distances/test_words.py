import pytest

import wasserlearn as wl

VECTORS = {"cat": [0, 0], "kitten": [0, 1], "sleeps": [10, 0], "naps": [10, 2], "outside": [5, 9]}


@pytest.fixture
def documents():
    texts = ["The cat, the cat sleeps outside.", "A kitten, a kitten naps outside."]
    return wl.DocumentMeasures(VECTORS).fit_transform(texts)


def test_the_heaviest_move_is_first_and_shared_words_are_last(documents):
    assert wl.moved_words(*documents).to_dict("list") == {
        "source": ["cat", "sleeps", "outside"],
        "target": ["kitten", "naps", "outside"],
        "share": [0.5, 0.25, 0.25],
        "distance": [1, 2, 0],
        "cost": [0.5, 0.5, 0],
    }


def test_the_costs_add_up_to_the_word_movers_distance():
    a, b = wl.DocumentMeasures(VECTORS).fit_transform(["cat cat naps", "cat sleeps outside kitten"])
    moves = wl.moved_words(a, b)
    assert moves["cost"].sum() == pytest.approx(wl.distance(a, b, "emd"))
    assert moves["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize("unnamed", ["The cat sleeps.", wl.Measure([[0, 0]])])
def test_anything_but_named_points_is_refused_with_the_remedy(documents, unnamed):
    with pytest.raises(ValueError, match="DocumentMeasures"):
        wl.moved_words(documents[0], unnamed)
