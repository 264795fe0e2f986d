import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.covariance import empirical_covariance

import wasserlearn as wl
from wasserlearn.transforms.poses import POSES, affine_copies


def channels(images, pose="frame"):
    return wl.OrientedRadonCDT(pose).fit_transform(images).reshape(len(images), 4, 4, 13, 8)


@pytest.mark.parametrize("direction", range(8))
def test_a_ramp_fills_one_channel(direction):
    down, right = np.indices((96, 96))
    angle = direction * np.pi / 4
    ramp = 200 + right * np.cos(angle) - down * np.sin(angle)
    shares = (channels([ramp])[0, 1:3, 1:3, 0] ** 2).sum(axis=(0, 1))
    assert shares[direction] > 0.99 * shares.sum()


def test_a_flat_image_has_zero_features():
    assert not channels([np.full((50, 70), 0.3)]).any()


def test_each_pose_removes_what_it_says(gaussian):
    def blob(mean=(0, 0), scale=1.0, slant=0.0):
        matrix = scale * np.array([[4, 7 * slant], [0, 7]])
        return gaussian((120, 120), mean, matrix @ matrix.T)

    images = [blob(), blob(slant=0.4), blob(scale=1.6), blob(mean=(15, -12))]
    for n_kept, pose in enumerate(POSES):
        features = wl.OrientedRadonCDT(pose).fit_transform(images)
        changed = np.linalg.norm(features[1:] - features[0], axis=1) > 0.08
        assert changed.tolist() == [True] * n_kept + [False] * (3 - n_kept)


def test_a_turned_copy_equals_the_turned_image(handwriting):
    images = handwriting[0][:3]
    transform = wl.OrientedRadonCDT("scaled").fit(images)
    nudges, turns = affine_copies(3, 0, 0)
    copies = transform.transform_copies(images, nudges, turns + np.pi / 2)[:, 0]
    assert_allclose(copies, transform.transform(np.rot90(images, -1, (1, 2))), atol=2e-3)


def test_copies_start_with_the_image_and_cover_the_range():
    nudges, turns = affine_copies(5, 18, rotation=180)
    assert_allclose(nudges[:, 0], np.tile(np.eye(3), (5, 1, 1)))
    assert not turns[:, 0].any()
    assert np.diff(np.sort(np.degrees(turns))).max() < 35


def test_whitening_makes_the_within_class_covariance_the_identity():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 3
    rows = rng.normal(size=(600, 6)) @ rng.normal(size=(6, 6)) + 5 * np.eye(6)[labels]
    white = wl.Whitening(shrinkage=1e-9).fit_transform(rows, labels)
    within = np.mean([empirical_covariance(white[labels == k]) for k in range(3)], axis=0)
    assert_allclose(within, np.eye(6), atol=1e-3)


def test_the_oriented_metric_finds_moved_digits_of_one_class(few_shot):
    X, y, X_new, y_new = few_shot(10)
    distances = wl.pairwise_distances(X_new, X, metric="oriented")
    assert (y[distances.argmin(axis=1)] == y_new).mean() > 0.9
    moved = wl.pairwise_distances(np.roll(X[:1], 1, axis=2), X, metric="oriented")[0]
    assert moved.argmin() == 0
    assert moved[0] > 0


def test_the_oriented_metric_holds_against_a_single_image(handwriting):
    images, labels = handwriting
    distances = wl.pairwise_distances(images[1:200], images[:1], metric="oriented")[:, 0]
    assert (labels[1:][distances.argsort()[:10]] == labels[0]).all()


def test_the_oriented_metric_refuses_point_clouds():
    with pytest.raises(ValueError, match="needs images"):
        wl.pairwise_distances([wl.Measure([[0, 1]]), wl.Measure([[2, 1]])], metric="oriented")
