"""What the four methods share. Each is a module with two functions:

``fit(space, options)`` returns a :class:`Layout`, and ``place(space, layout, options)`` returns
the coordinates of new samples, each of which is placed without regard to the others.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

State = dict[str, np.ndarray]


@dataclass(frozen=True)
class Options:
    """The checked options of an embedding."""

    n_components: int | float
    n_neighbors: int
    perplexity: float
    n_landmarks: int | None
    random_state: np.random.RandomState
    n_jobs: int | None
    verbose: bool


class Layout(NamedTuple):
    """The training samples' coordinates, and what else it takes to place new samples."""

    coordinates: np.ndarray
    state: State
