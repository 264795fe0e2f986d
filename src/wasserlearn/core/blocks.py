"""The one runner of long work. It owns threads, the cluster, progress and interruption."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import ThreadingBackend, get_active_backend

from wasserlearn.core.threads import count_threads, single_threaded_blas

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
) -> Generator[Result, None, None]:
    """Yield ``work(block, *shared)`` for each block, in order.

    ``work`` is a pure function that releases the GIL for most of its time. Blocks should be
    short, or else call :func:`raise_if_cancelled`, and be cut without regard to ``n_jobs``, so
    that results do not depend on it. ``progress`` is the caption of a bar on stderr.
    Under ``joblib.parallel_config(backend="dask")`` the blocks run on that cluster.
    """
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0. Give a number of threads, or -1 for all cores.")
    backend = get_active_backend()[0]
    if len(blocks) > 1 and n_jobs != 1 and hasattr(backend, "client"):
        from wasserlearn.core.cluster import on_cluster

        results = on_cluster(_in_parallel, _Job(work, shared), blocks, backend)
    elif len(blocks) > 1 and count_threads(n_jobs) > 1:
        threads = Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
        results = _in_parallel(threads, _Job(work, shared), blocks)
    else:
        results = (work(block, *shared) for block in blocks)
    with single_threaded_blas(), closing(results), progress_bar(progress, len(blocks)) as advance:
        for result in results:
            raise_if_cancelled()
            advance(1)
            yield result


def raise_if_cancelled() -> None:
    """Call this between the steps of a long block, so that it ends when its run is stopped.

    Ctrl-C itself reaches only the main thread.
    """
    job = _current_job.get(None)
    if job is not None and job.cancelled:
        raise _Cancelled


def map_rows(
    work: Callable[..., np.ndarray],
    n_rows: int,
    size: int,
    *shared: Any,
    n_jobs: int | None = -1,
    progress: str | None = None,
) -> np.ndarray:
    """Stack ``work(rows, *shared)`` over slices of ``size`` rows, holding the result only once."""
    blocks, stacked, making = row_blocks(n_rows, size), np.empty(0), threading.Lock()

    def keep(rows: slice, result: np.ndarray) -> None:
        nonlocal stacked
        with making:
            if not len(stacked):
                stacked = np.empty((n_rows, *result.shape[1:]), result.dtype)
        stacked[rows] = result

    def work_and_keep(rows: slice, *shared: Any) -> None:
        keep(rows, work(rows, *shared))

    # Threads share the memory, and copy a result while it is still in their cache.
    in_threads = isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend)
    task = work_and_keep if in_threads else work
    with closing(run_blocks(task, blocks, *shared, n_jobs=n_jobs, progress=progress)) as results:
        for rows, result in zip(blocks, results, strict=True):
            if result is not None:
                keep(rows, result)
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


class _Cancelled(Exception):
    """Ends a block whose result nobody waits for."""


class _Job:
    """What all the blocks of a run share."""

    def __init__(self, work: Callable[..., Any], shared: tuple[Any, ...]) -> None:
        self.work = work
        self.shared = shared
        self.cancelled = False


_current_job: ContextVar[_Job] = ContextVar("job")


def _run_block(job: _Job, block: Any) -> Any:
    token = _current_job.set(job)
    try:
        with single_threaded_blas():  # A worker on a cluster has a BLAS of its own.
            return job.work(block, *job.shared)
    finally:
        _current_job.reset(token)


def _in_parallel(parallel: Parallel, job: Any, blocks: Sequence[Any]) -> Generator[Any, None, None]:
    """On a cluster ``job`` is a reference, and blocks that have started run to their end."""
    results = parallel(delayed(_run_block)(job, block) for block in blocks)
    try:
        for result in results:  # noqa: UP028  (`yield from` would close it, and joblib then warns)
            yield result
    finally:
        if isinstance(job, _Job):
            job.cancelled = True
        with suppress(_Cancelled):
            results.throw(_Cancelled())
