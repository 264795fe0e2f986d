"""Floating-point operations of training, counted from the sizes of a fitted model.

Products, convolutions, projections and factorisations are counted, by their textbook formulas.
Finding the foreground is not, nor are a network's activations and its optimiser's steps.
"""

import numpy as np

import wasserlearn as wl

# TransportClassifier describes 16 windows of 14×14 pixels in 8 directions. Each pixel is tapered,
# summed, and shared between two bins of 4 projections. Resampling and gradients add 70 a pixel.
_DESCRIPTION = 16 * 14**2 * 8 * (2 + 4 * 4) + 70 * 32**2
_POSES, _POSE_TRIAL_IMAGES, _ROWS_FOR_AXES = 4, 480, 4000
_COPY_TRIAL_IMAGES, _TRIAL_VIEWS = 128, 9


def training_operations(model, images, labels):
    """NaN for a model that has no count."""
    counts = np.unique(labels, return_counts=True)[1].astype(float)
    if isinstance(model, wl.RadonSubspaceClassifier):
        return _of_subspaces(model, images, counts)
    if isinstance(model, wl.TransportClassifier):
        return _of_transport(model, images, counts)
    return getattr(model, "operations_", np.nan)


def _of_subspaces(model, images, counts):
    n_features = model.embed(images[:1]).shape[1]
    # Each pixel is shared between two bins of each projection; each quantile is interpolated.
    transform = len(images) * (4 * images[0].size * model.n_angles + 6 * n_features)
    # A thin SVD of n rows of d features takes about 6 d n² + 20 n³.
    return transform + np.sum(6 * n_features * counts**2 + 20 * counts**3)


def _of_transport(model, images, counts):
    n_features, n_axes = model.whitening_.components_.shape
    n_centres = len(model.rule_.centres_)
    n_rows = max(len(images), n_centres)  # The images and their warped copies.
    tries_poses = model.transform_.segmented_ and counts.max() > 1
    n_trial = min(len(images), _POSE_TRIAL_IMAGES) if tries_poses else 0
    tries_copies = counts.max() > 1 and len(images) <= 1500
    n_views = _TRIAL_VIEWS * min(len(images), _COPY_TRIAL_IMAGES) * tries_copies

    features = (n_rows + _POSES * n_trial + n_views) * (_DESCRIPTION + 6 * n_features)
    moments = 10 * images[0].size * (len(images) + _POSES * n_trial)
    trials = sum(2 * n_features * n**2 + 2 * n**3 for n in [n_trial] * _POSES + [n_views])
    # Three products and two QR factorisations find the axes; two more products apply them.
    whitening = n_features * n_axes * (6 * min(n_rows, _ROWS_FOR_AXES) + 8 * n_axes + 4 * n_rows)
    normal_equations = n_rows * n_centres**2 if n_rows > n_centres else 0
    ridge = 2 * n_axes * n_rows * n_centres + normal_equations + n_centres**3 / 3
    return features + moments + trials + whitening + ridge + 2 * len(counts) * n_centres**2
