"""What a run needs on Dask beyond joblib: its data sent once, and lost workers survived."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import closing, suppress
from typing import Any

from distributed import KilledWorker
from joblib import Parallel

MAX_LOSSES = 3
"""A run gives up once it has lost its data or a block this often, with no result in between."""

THREADS_PER_BUNDLED_BLOCK = 6
"""The scheduler hands out about 100 tasks a second, so a large cluster needs longer ones."""


def on_cluster(
    run: Callable[[Parallel, Any, Sequence[Any]], Generator[Any, None, None]],
    job: Any,
    blocks: Sequence[Any],
    backend: Any,
) -> Generator[Any, None, None]:
    """Yield from ``run(parallel, reference to job, blocks)``, going on after what Dask loses."""
    n_done = n_losses = 0
    while n_done < len(blocks):
        if n_losses == MAX_LOSSES or backend.client.status != "running":
            raise ConnectionError(
                "The cluster keeps losing its workers, or its scheduler has gone. Their logs say "
                "why. If they ran out of memory, give them more or reduce the samples."
            )
        n_threads = max(sum(backend.client.nthreads().values()), 1)
        bundle = max(min(n_threads // THREADS_PER_BUNDLED_BLOCK, len(blocks) // (4 * n_threads)), 1)
        parallel = Parallel(-1, _own_copy(backend), return_as="generator", batch_size=bundle)
        try:
            with closing(
                run(parallel, _broadcast(job, backend.client), blocks[n_done:])
            ) as results:
                for result in results:
                    n_done, n_losses = n_done + 1, 0
                    yield result
        except (CancelledError, KilledWorker):
            n_losses += 1


def _broadcast(job: Any, client: Any) -> Any:
    """Send a job to each worker once. The blocks then carry only a reference to it."""
    # Dask's memory manager would drop the copies as they arrive, since no task needs them yet.
    was_managed = client.amm.running()
    client.amm.stop()
    try:
        (reference,) = client.scatter([job], hash=False)
        # If a worker dies meanwhile, `broadcast=True` tries it for ever. This fails instead, which
        # does no harm: workers also fetch the job when they need it.
        with suppress(ValueError, AssertionError, KeyError):
            client.replicate([reference])
        return reference
    except TimeoutError:
        raise ConnectionError(
            "The cluster has no workers. Start some, and run this again."
        ) from None
    except (OSError, KeyError) as error:  # The worker died as the job reached it.
        raise CancelledError from error
    finally:
        if was_managed:
            client.amm.start()


def _own_copy(backend: Any) -> Any:
    """joblib's Dask backend for one run, which shares no state with others."""

    class Backend(type(backend)):  # type: ignore[misc]  # joblib keeps that class private.
        def effective_n_jobs(self, n_jobs: int) -> int:
            # With one thread left, joblib would run the blocks here, where the job is not.
            return max(sum(self.client.nthreads().values()), 2)

        def submit(self, func: Any, callback: Any = None) -> Future[Any]:
            # joblib would wait for ever on a block that Dask itself has given up.
            future = super().submit(func, callback)
            future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
            return future

    return Backend(client=backend.client, **backend.submit_kwargs)
