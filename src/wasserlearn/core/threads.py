"""How many threads to use, and how to live with the thread pools of BLAS and OpenMP."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

from joblib import cpu_count
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

_FIRST_PROCESS = os.getpid()
_blas_limit = threading.Lock()


def count_threads(n_jobs: int | None) -> int:
    """What ``n_jobs`` comes to here, or on the cluster that is in use."""
    return get_active_backend(prefer="threads")[0].effective_n_jobs(n_jobs)


def openmp_threads(n_jobs: int | None) -> int:
    """One in a forked child, where OpenMP would wait for ever for its parent's threads."""
    return min(count_threads(n_jobs), cpu_count()) if os.getpid() == _FIRST_PROCESS else 1


def single_threaded_openmp() -> AbstractContextManager[Any]:
    """For scikit-learn's loops, which take no ``n_jobs``. It holds for the calling thread."""
    return _pools("openmp").limit(limits=1)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from competing with the workers.

    The limit is global, and only the thread that set it can lift it. So the first to come holds it.
    """
    if not _blas_limit.acquire(blocking=False):
        yield
        return
    try:
        with _pools("blas").limit(limits=1):
            yield
    finally:
        _blas_limit.release()


@cache
def _pools(api: str) -> ThreadpoolController:
    # Pools are found only once loaded: SciPy has its own BLAS, and scikit-learn its OpenMP.
    import scipy.linalg  # noqa: F401
    import sklearn  # noqa: F401

    return ThreadpoolController().select(user_api=api)
