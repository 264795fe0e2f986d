"""The ``"linear"`` metric: close to W2, for one exact solve a sample instead of one a pair."""

import numpy as np

from wasserlearn.core.validation import check_count
from wasserlearn.data.measures import Samples
from wasserlearn.distances.metric import FeatureMetric, check_squarable
from wasserlearn.solvers.exact import MAX_POINTS
from wasserlearn.transforms.linear import destinations, learn_reference


class Linear(FeatureMetric):
    """Linear optimal transport, against a reference learned from the data.

    Each sample is matched to the reference by an exact W2 plan. Two samples are as far apart as
    the places that they give to the reference's points, in the root mean square. A pure shift
    has the same length as under W2.

    Parameters
    ----------
    n_points : int, optional
        Points in the reference. More keep finer detail. By default as many as the median sample
        has, up to 256.

    Attributes
    ----------
    reference_ : array of shape (n_points, d)
        Equally heavy points near the barycentre of the samples seen at fit.
    """

    learns = True

    def __init__(self, n_points: int | None = None) -> None:
        self.n_points = n_points

    def learn(self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False) -> None:
        n_points = None if self.n_points is None else check_count("n_points", self.n_points)
        if n_points is not None and n_points > MAX_POINTS:
            raise ValueError(f"n_points can be at most {MAX_POINTS:,}, not {n_points:,}.")
        self.reference_ = learn_reference(samples, n_points, n_jobs)

    def prepare(
        self, samples: Samples, n_jobs: int | None = -1, verbose: bool = False
    ) -> np.ndarray:
        check_squarable(samples)
        places = destinations(self.reference_, samples, n_jobs, "Transport" if verbose else None)
        places /= np.sqrt(len(self.reference_))
        return places.reshape(len(places), -1)
