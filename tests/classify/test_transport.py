import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage
from sklearn.kernel_ridge import KernelRidge

import wasserlearn as wl
from experiments.beams import make_beams
from wasserlearn.classify.kernel import left_out_margins
from wasserlearn.data.synthetic import place


@pytest.mark.parametrize(("per_class", "least"), [(1, 0.7), (16, 0.95)])
def test_it_halves_the_published_method_s_error(few_shot, per_class, least):
    X, y, new, labels = few_shot(per_class)
    accuracy = wl.TransportClassifier().fit(X, y).score(new, labels)
    assert accuracy > least
    assert 1 - accuracy < 0.6 * (1 - wl.RadonSubspaceClassifier().fit(X, y).score(new, labels))


def test_larger_moves_and_scales_cost_little(few_shot):
    X, y, new, labels = few_shot(4)
    model = wl.TransportClassifier().fit(X, y)
    far = place(new, 100, shift=(7, 14), scale=(1.5, 2), random_state=0)
    assert model.score(far, labels) > model.score(new, labels) - 0.03


@pytest.mark.parametrize(("signal", "pose"), [("size", "centred"), ("position", "frame")])
def test_it_keeps_what_tells_the_classes_apart(gaussian, signal, pose):
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    images = []
    for label in labels:
        mean = rng.uniform(-9, 9, 2) if signal == "size" else rng.normal(20 * label - 10, 1, 2)
        spreads = rng.uniform(3, 3.6, 2) + 2 * label * (signal == "size")
        images.append(gaussian((64, 64), mean, np.diag(spreads**2)))
    model = wl.TransportClassifier().fit(images[:20], labels[:20])
    assert model.transform_.pose == pose
    assert model.score(images[20:], labels[20:]) == 1


def test_a_far_speck_does_not_move_the_pose(few_shot):
    X, y, new, labels = few_shot(4, n_test=100)
    pages = np.pad(new, [(0, 0), (100, 100), (100, 100)])
    pages[:, 3, 3] = 255
    model = wl.TransportClassifier(background="keep").fit(X, y)
    assert model.score(pages, labels) == model.score(new, labels)


def test_rotation_learns_objects_with_no_upright(few_shot):
    X, y, new, labels = few_shot(6, n_test=150)
    rng = np.random.default_rng(0)
    turned = [ndimage.rotate(image, rng.uniform(0, 360), order=1) for image in new]
    assert wl.TransportClassifier(rotation=180).fit(X, y).score(turned, labels) > 0.75
    assert wl.TransportClassifier().fit(X, y).score(turned, labels) < 0.6


def test_it_needs_no_segmented_object():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    blurs = [(1, 4), (4, 1), (2, 2)]
    textures = [5 + ndimage.gaussian_filter(rng.normal(size=(40, 48)), blurs[k]) for k in labels]
    model = wl.TransportClassifier().fit(textures[:15], labels[:15])
    assert not model.transform_.segmented_
    assert model.score(textures[15:], labels[15:]) > 0.9


@pytest.fixture
def clusters():
    rng, codes = np.random.default_rng(0), np.arange(90) % 3
    rows = rng.normal(size=(90, 5)) + 3 * np.eye(5)[codes]
    return (rows - rows.mean(axis=0)) / np.sqrt(rows.var(axis=0).sum()), codes


def ridge(rows, codes):
    return KernelRidge(0.03, kernel="rbf", gamma=0.75).fit(rows, np.eye(3)[codes])


def test_kernel_distances_agree_with_scikit_learn(clusters):
    rows, codes = clusters
    new = rows[:9] + 0.2
    misses = np.linalg.norm(ridge(rows, codes).predict(new)[:, None] - np.eye(3), axis=2)
    gaps = ((new[:, None] - rows) ** 2).sum(axis=2).min(axis=1, keepdims=True)
    distances = wl.KernelClassifier().fit(rows, codes).class_distances(new)
    assert_allclose(distances, misses + gaps, atol=1e-3)


def test_fewer_centres_give_nearly_the_same_answers(clusters):
    rows, codes = clusters
    model = wl.KernelClassifier(max_centres=45).fit(rows, codes)
    assert len(model.centres_) == 45
    assert (model.predict(rows) == ridge(rows, codes).predict(rows).argmax(axis=1)).mean() > 0.97


def test_a_far_point_gets_the_class_on_its_side():
    model = wl.KernelClassifier().fit([[0.0], [6.0]], [0, 1])
    assert model.predict([[-90.0], [90.0]]).tolist() == [0, 1]


@pytest.mark.parametrize("n_each", [1, 2])
def test_left_out_margins_equal_refits(clusters, n_each):
    rows, codes = clusters
    order = np.argsort(codes, kind="stable")
    rows, codes = rows[order], codes[order]
    (output,) = ridge(rows[n_each:], codes[n_each:]).predict(rows[:1])
    margins = left_out_margins(rows.reshape(-1, n_each, rows.shape[1]), codes[::n_each])
    assert margins[0] == pytest.approx(output[0] - output[1:].max())


def test_copies_are_dropped_only_where_they_do_harm(few_shot):
    beams, new = make_beams(3), make_beams(6, seed=1)
    model = wl.TransportClassifier().fit(*beams)
    assert model.n_copies_ == 0
    assert model.score(*new) > wl.TransportClassifier(n_copies=16).fit(*beams).score(*new) + 0.05
    assert wl.TransportClassifier().fit(*few_shot(4)[:2]).n_copies_ == 16


def test_calibration_refits_keep_the_pose_and_the_share_of_copies(few_shot):
    X, y, _, _ = few_shot(20)
    model = wl.TransportClassifier().fit(X, y)
    refitted = model.clone_with_choices().fit(X[::2], y[::2])
    assert refitted.pose == model.transform_.pose
    assert len(model.rule_.centres_) == 2 * len(refitted.rule_.centres_) == 3000
