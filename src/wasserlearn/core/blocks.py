"""The one runner of long work. It owns threads, progress and interruption."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Result = TypeVar("Result")


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Cut ``range(n_rows)`` into consecutive slices of at most ``size`` rows."""
    size = max(size, 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def run_blocks(
    work: Callable[..., Result],
    blocks: Sequence[Block],
    *shared: Any,
    n_jobs: int | None = -1,
    progress: str | None = None,
) -> Iterator[Result]:
    """Yield ``work(block, *shared)`` for each block, in order.

    ``work`` is a pure function that releases the GIL for most of its time. Blocks should be
    short, since Ctrl-C waits for the running ones, and cut without regard to ``n_jobs``, so that
    results do not depend on it. ``progress`` is the caption of a bar on stderr.
    """
    with _single_threaded_blas:
        if len(blocks) <= 1 or effective_n_jobs(n_jobs) == 1:
            results = (work(block, *shared) for block in blocks)
        else:
            parallel = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
            results = parallel(delayed(work)(block, *shared) for block in blocks)
        with progress_bar(progress, len(blocks)) as advance:
            for result in results:
                advance(1)
                yield result


def map_rows(
    work: Callable[..., np.ndarray],
    n_rows: int,
    size: int,
    *shared: Any,
    n_jobs: int | None = -1,
    progress: str | None = None,
) -> np.ndarray:
    """Stack ``work(rows, *shared)`` over slices of ``size`` rows, holding the result only once."""
    blocks = row_blocks(n_rows, size)
    results = run_blocks(work, blocks, *shared, n_jobs=n_jobs, progress=progress)
    stacked = np.empty(0)
    for rows, result in zip(blocks, results, strict=True):
        if rows.start == 0:
            stacked = np.empty((n_rows, *result.shape[1:]), result.dtype)
        stacked[rows] = result
    return stacked


@contextmanager
def progress_bar(caption: str | None, total: int) -> Iterator[Callable[[int], None]]:
    """Give a function that advances a bar on stderr, or does nothing if there is no caption."""
    if caption is None:
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = not console.is_terminal
    with Progress(console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(caption, total=total)
        yield lambda steps: bar.advance(task, steps)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has its own BLAS, found only once it is loaded)

    return ThreadpoolController()


class _SingleThreadedBlas:
    """Keeps BLAS from competing with the workers. The limit is global, so runs share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._runs == 0:
                self._limit = _thread_pools().limit(limits=1, user_api="blas")
            self._runs += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._runs -= 1
            if self._runs == 0:
                self._limit.restore_original_limits()


_single_threaded_blas = _SingleThreadedBlas()
