import numpy as np
import pytest

from wasserlearn import SampleError
from wasserlearn.core.validation import check_mass
from wasserlearn.studies.evaluation.folds import Splitter, draw

IMAGES = np.random.default_rng(0).random((60, 4, 4))
LABELS = np.repeat(["a", "b", "c"], [30, 20, 10])


def splits(X=IMAGES, y=LABELS, groups=None):
    splitter = Splitter(X, y, groups, None, 0)
    return [splitter.split(repeat) for repeat in range(splitter.n_distinct)]


def test_five_splits_test_each_image_once_and_keep_the_class_shares():
    found = splits()
    assert sorted(np.concatenate([test for _, test in found])) == list(range(60))
    for train, test in found:
        assert sorted([*train, *test]) == list(range(60))
        assert np.unique(LABELS[test], return_counts=True)[1].tolist() == [6, 4, 2]


def test_later_repeats_are_dealt_afresh():
    splitter = Splitter(IMAGES, LABELS, None, None, 0)
    assert len({tuple(splitter.split(repeat).test) for repeat in range(15)}) == 15


@pytest.mark.parametrize("groups", [np.arange(60) // 5, np.arange(60) % 3], ids=["pure", "mixed"])
def test_a_group_stays_on_one_side(groups):
    for train, test in splits(groups=groups):
        assert len(test)
        assert not set(groups[train]) & set(groups[test])
        assert set(LABELS[train]) == set(LABELS)


def test_duplicates_stay_on_one_side_and_take_their_groups_along():
    images, groups = IMAGES.copy(), np.arange(60) // 2
    images[10] = images[0]
    with pytest.warns(UserWarning, match="Duplicate images: 1"):
        found = splits(images, groups=groups)
    assert {np.isin([0, 1, 10, 11], test).sum() for _, test in found} == {0, 4}


def test_images_without_a_group_are_not_one_group():
    assert len(splits(groups=[None] * 30 + [""] * 30)) == 5


def test_a_class_of_one_is_learned_but_not_tested():
    with pytest.warns(UserWarning, match="never tested.*: lone"):
        found = splits(y=["lone", *LABELS[1:]])
    assert all(0 in train for train, _ in found)


def test_a_given_test_set_is_checked_for_leaks():
    test = (np.float32(IMAGES[:3] > 0.5), ["a", "b", "new"], ["p1", "p2", "p9"])
    with pytest.warns(UserWarning) as caught:
        Splitter(IMAGES > 0.5, LABELS, ["p1"] * 60, test, 0)
    unseen, duplicates, groups = (str(warning.message) for warning in caught)
    assert unseen.endswith("unknown: new.")
    assert "duplicates of training images: 3 of 3" in duplicates
    assert "images: p1." in groups


def test_group_0_is_a_group_and_a_missing_one_is_none():
    test = (1 - IMAGES[:2], ["a", "b"], [0, np.nan])
    with pytest.warns(UserWarning, match=r"test images: 0\. They"):
        Splitter(IMAGES, LABELS, [0, np.nan] * 30, test, 0)


@pytest.mark.parametrize(
    ("y", "groups", "test", "message"),
    [
        (LABELS[1:], None, None, "needs one label"),
        ([None, *LABELS[1:]], None, None, "needs one label"),
        ([*LABELS[1:], np.nan], None, None, "Sample 59 needs one label"),
        (["a"] * 60, None, None, "two classes"),
        (range(60), None, None, "two different images"),
        (LABELS, LABELS, None, "two groups"),
        (LABELS, [1], None, "1 group names"),
        (LABELS, None, (IMAGES[:1], ["z"]), "same names"),
        (LABELS, None, IMAGES, "with their labels"),
    ],
)
def test_what_cannot_be_split_says_why(y, groups, test, message):
    with pytest.raises(ValueError, match=message):
        Splitter(IMAGES, y, groups, test, 0)


def test_a_bad_sample_is_named_by_its_place_in_its_own_batch():
    splitter = Splitter(IMAGES, LABELS, None, ([np.eye(4), np.zeros((4, 4))], ["a", "b"]), 0)
    with (
        pytest.raises(SampleError, match="Sample 1 of the test set is blank"),
        splitter.taken(np.array([5, 6, 61])) as samples,
    ):
        check_mass(samples)


def test_a_small_class_gives_all_it_has():
    rows = draw(np.arange(60), LABELS, 15, np.random.default_rng(0))
    assert np.unique(LABELS[np.unique(rows)], return_counts=True)[1].tolist() == [15, 15, 10]
