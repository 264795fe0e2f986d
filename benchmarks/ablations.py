"""TransportClassifier with one stage removed or replaced."""

import numpy as np

import wasserlearn as wl

N_EDGE_FEATURES = 1664


class AlwaysCopies(wl.TransportClassifier):
    def _choose_copies(self, images, codes):
        return super()._choose_copies(images, np.zeros_like(codes))  # One class holds no trial.


class NoWhitening(wl.TransportClassifier):
    def _new_whitening(self):
        return wl.Whitening(shrinkage=1e6)


class OneWindow(wl.TransportClassifier):
    def _new_transform(self):
        return wl.OrientedRadonCDT(n_windows=1, n_angles=8, n_quantiles=12)


class ChannelMasses(wl.OrientedRadonCDT):
    def _transform_stack(self, stack, nudges, turns):
        features = super()._transform_stack(stack, nudges, turns)[..., :N_EDGE_FEATURES]
        return features.reshape(*turns.shape, 16, -1)[..., :8].reshape(*turns.shape, -1)


class NoQuantiles(wl.TransportClassifier):
    def _new_transform(self):
        return ChannelMasses()


class Edges(wl.OrientedRadonCDT):
    def _transform_stack(self, stack, nudges, turns):
        return super()._transform_stack(stack, nudges, turns)[..., :N_EDGE_FEATURES]


class NoBrightness(wl.TransportClassifier):
    def _new_transform(self):
        return Edges()


class LocalSubspaces(wl.TransportClassifier):
    """The ridge-regularised distance to the affine hull of each class's 20 nearest rows."""

    def fit(self, X, y):
        super().fit(X, y)
        self.row_labels_ = y[self._features_with_copies(X)[1]]
        return self

    def class_distances(self, X):
        rows = (self.embed(X) - self.rule_.mean_) / self.rule_.scale_
        classes = [self.rule_.centres_[self.row_labels_ == label] for label in self.classes_]
        return np.column_stack([hull_distances(rows, members) for members in classes])


def hull_distances(rows, members, n_nearest=20, ridge=0.3):
    nearest = np.argsort(np.vecdot(members, members) - 2 * rows @ members.T)[:, :n_nearest]
    offsets = members[nearest] - rows[:, None]
    grams = offsets @ offsets.mT + ridge * np.eye(nearest.shape[1])
    return 1 / np.linalg.solve(grams, np.ones(nearest.shape[1])).sum(axis=1)


ABLATIONS = {
    "The default": wl.TransportClassifier(),
    "No pose removed": wl.TransportClassifier(pose="frame"),
    "One window, 8 angles × 12 quantiles": OneWindow(),
    "No Radon-CDT of brightness": NoBrightness(),
    "Channel masses, no quantiles": NoQuantiles(),
    "No affine copies": wl.TransportClassifier(n_copies=0),
    "Affine copies, with no trial": AlwaysCopies(),
    "No whitening": NoWhitening(),
    "Local subspaces for the kernel rule": LocalSubspaces(),
}
