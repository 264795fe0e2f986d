"""One estimator over the four methods and every metric."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from wasserlearn.core.validation import check_choice, check_count
from wasserlearn.data.foreground import Foreground
from wasserlearn.data.measures import Images, Samples, check_samples, take_samples
from wasserlearn.distances.metric import FeatureMetric, Metric
from wasserlearn.distances.pairs import fitted_metric
from wasserlearn.embed import isomap, mds, spectral, tsne
from wasserlearn.embed.layout import Layout, Options, State
from wasserlearn.embed.scaling import choose_landmarks, fit_nystrom, scale
from wasserlearn.embed.spaces import (
    MatrixSpace,
    Space,
    TransportSpace,
    VectorSpace,
    check_distances,
    check_square_distances,
)

METHODS = {"mds": mds, "isomap": isomap, "tsne": tsne, "spectral": spectral}
METHOD_NAMES = {"mds": "MDS", "isomap": "Isomap", "tsne": "t-SNE", "spectral": "eigenmaps"}


class WassersteinEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Coordinates for images or measures, from the distances between them.

    Parameters
    ----------
    method : {"mds", "isomap", "tsne", "spectral"}
        Classical scaling, Isomap, t-SNE or Laplacian eigenmaps. Only MDS needs every pair; the
        others search for neighbours.
    n_components : int or float
        A count. For MDS and Isomap, a float up to 1.0 keeps that share of the positive spectrum.
        Dimensions that the data does not have are zero.
    metric : str or Metric
        A metric's name or object, or ``"precomputed"``. Then ``fit`` takes a square matrix, and
        ``transform`` the distances from the new samples to the training samples.
    n_neighbors : int
        The neighbours of each sample in the graph of Isomap and eigenmaps.
    perplexity : float
        The effective number of neighbours in t-SNE, lowered to a third of the samples if need be.
    n_landmarks : int, optional
        Solve only the distances to this many random samples, and infer the rest (Nyström).
        Isomap also starts its paths from that many samples only.
    background : {"auto", "dark", "light", "keep"}
        How :class:`Foreground` makes the object the mass.
    image_shape : (int, int), optional
        The shape of images that come as flat rows.
    random_state : int or RandomState, optional
        Chooses the landmarks, and the noise that t-SNE starts with.
    n_jobs : int
    verbose : bool

    Attributes
    ----------
    embedding_ : array of shape (n, n_components)
        The coordinates of the training samples.
    negative_share_ : float or None
        For MDS and Isomap, the share of the spectrum that was negative, and so dropped.
    landmarks_ : array of shape (n_landmarks,), or None
        The training samples to which distances were solved.
    foreground_ : Foreground or None
    metric_ : Metric or None
    """

    foreground_: Foreground | None
    metric_: Metric | None
    samples_: Samples | None
    vectors_: np.ndarray | None
    landmarks_: np.ndarray | None
    nystrom_: State | None

    def __init__(
        self,
        method: str = "mds",
        n_components: int | float = 2,
        metric: Any = "wasserstein",
        *,
        n_neighbors: int = 10,
        perplexity: float = 30.0,
        n_landmarks: int | None = None,
        background: str = "auto",
        image_shape: tuple[int, int] | None = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
    ) -> None:
        self.method = method
        self.n_components = n_components
        self.metric = metric
        self.n_neighbors = n_neighbors
        self.perplexity = perplexity
        self.n_landmarks = n_landmarks
        self.background = background
        self.image_shape = image_shape
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Map a batch of images, a list of measures, a loaded dataset or a matrix."""
        options = self._options()
        self.foreground_ = self.metric_ = self.samples_ = self.vectors_ = None
        self.landmarks_ = self.nystrom_ = None
        space = self._training_space(X)
        if len(space) < 2:
            raise ValueError("Cannot map 1 sample. Give at least two.")
        if self.n_landmarks and self.n_landmarks < len(space):
            space = self._through_landmarks(space, self.n_landmarks, options)
        self.embedding_, self.layout_ = METHODS[self.method].fit(space, options)
        if isinstance(space, VectorSpace) and self.method != "mds":
            self.vectors_ = space.vectors
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return the coordinates of the training samples."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """Place new samples on the fitted map, each on its own. The map does not move."""
        check_is_fitted(self, "embedding_")
        space = self._new_space(X)
        if self.nystrom_ is not None and not isinstance(space, VectorSpace):
            space = self._vector_space(scale(space.matrix(), self.nystrom_))
        layout = Layout(self.embedding_, self.layout_)
        return METHODS[self.method].place(space, layout, self._options())

    @property
    def negative_share_(self) -> float | None:
        if self.method not in ("mds", "isomap"):
            return None
        return float({**(self.nystrom_ or {}), **self.layout_}.get("negative_share", 0))

    def _training_space(self, X: Any) -> Space:
        if self._is_precomputed:
            matrix = validate_data(self, X, dtype=np.float64)
            return MatrixSpace(check_square_distances(matrix), is_own_reference=True)
        samples = check_samples(X, self.image_shape)
        if isinstance(samples, Images):
            self.foreground_ = Foreground(self.background, n_jobs=self.n_jobs).fit(samples.pixels)
        samples = cleaned(samples, self.foreground_)
        self.metric_ = fitted_metric(self.metric, samples, self.n_jobs, self.verbose)
        if not isinstance(self.metric_, FeatureMetric):
            self.samples_ = samples
        return self._measured(self.metric_, samples, None)

    def _new_space(self, X: Any) -> Space:
        if self.metric_ is None:
            matrix = check_distances(validate_data(self, X, dtype=np.float64, reset=False))
            return MatrixSpace(matrix if self.landmarks_ is None else matrix[:, self.landmarks_])
        samples = cleaned(check_samples(X, self.image_shape), self.foreground_)
        return self._measured(self.metric_, samples, self.samples_)

    def _measured(self, metric: Metric, samples: Samples, reference: Samples | None) -> Space:
        if not isinstance(metric, FeatureMetric):
            return TransportSpace(metric, samples, reference, self.n_jobs, self.verbose)
        return self._vector_space(metric.prepare(samples, self.n_jobs, self.verbose))

    def _vector_space(self, vectors: np.ndarray) -> VectorSpace:
        return VectorSpace(vectors, self.vectors_, self.n_jobs, self.verbose)

    def _through_landmarks(self, space: Space, count: int, options: Options) -> VectorSpace:
        """Vectors whose distances approximate all the pairs, from those to the landmarks."""
        if isinstance(space, VectorSpace):
            return space
        self.landmarks_ = choose_landmarks(len(space), count, options.random_state)
        columns = space.part(np.arange(len(space)), self.landmarks_).matrix()
        self.nystrom_ = fit_nystrom(columns, self.landmarks_)
        if self.samples_ is not None:
            self.samples_ = take_samples(self.samples_, self.landmarks_)
        return self._vector_space(scale(columns, self.nystrom_))

    def _options(self) -> Options:
        check_choice("method", self.method, METHODS)
        if not isinstance(self.perplexity, Real) or not self.perplexity >= 1:
            raise ValueError(f"perplexity must be a number of at least 1, not {self.perplexity!r}.")
        if self.n_landmarks is not None:
            check_count("n_landmarks", self.n_landmarks, minimum=2)
        return Options(
            n_components=_check_components(self.n_components, self.method),
            n_neighbors=check_count("n_neighbors", self.n_neighbors),
            perplexity=float(self.perplexity),
            n_landmarks=self.n_landmarks,
            random_state=check_random_state(self.random_state),
            n_jobs=self.n_jobs,
            verbose=self.verbose,
        )

    @property
    def _is_precomputed(self) -> bool:
        return self.metric == "precomputed"

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._is_precomputed
        tags.input_tags.three_d_array = not self._is_precomputed
        tags.input_tags.positive_only = True
        return tags


def cleaned(samples: Samples, foreground: Foreground | None) -> Samples:
    """Images with their object as the mass. Measures stay as they are."""
    if foreground is None or not isinstance(samples, Images):
        return samples
    return replace(samples, pixels=foreground.transform(samples.pixels))


def _check_components(value: Any, method: str) -> int | float:
    """A count as an int, or a share of the spectrum as a float."""
    if isinstance(value, Integral) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        return check_count("n_components", value)
    if method not in ("mds", "isomap"):
        raise ValueError(
            f"Only mds and isomap take a share as n_components. Give {method} a count."
        )
    return float(value)
