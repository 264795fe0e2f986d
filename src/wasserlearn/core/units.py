"""Samples that must stay on one side of a split: equal ones, and those of one group."""

import hashlib
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def fingerprint(values: Any) -> bytes:
    """Equal for arrays of equal shape and values, whatever their dtype."""
    array = np.ascontiguousarray(values, dtype=np.float64)
    return repr(array.shape).encode() + hashlib.sha256(array.data).digest()


def is_missing(value: Any) -> bool:
    """Whether a label or a group name is None, empty, NaN or pandas' NA."""
    if isinstance(value, str):
        return not value
    return value is None or str(value) in ("nan", "<NA>", "NaT")


def number(values: Iterable[Hashable]) -> np.ndarray:
    """Numbers from 0 that are equal for equal values. A missing value equals no other."""
    seen: dict[Hashable, int] = {}
    keys = (object() if is_missing(value) else value for value in values)
    return np.array([seen.setdefault(key, len(seen)) for key in keys], int)


def linked(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Numbers from 0 that are equal for samples joined by a chain of shared numbers."""
    second = second + first.max() + 1
    size = second.max() + 1
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1][first]
