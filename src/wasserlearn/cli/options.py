"""Options shared by the commands that compute distances."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wasserlearn.distances.names import METRICS

if TYPE_CHECKING:
    from wasserlearn.distances.metric import Metric

MetricName = Annotated[
    str | None, typer.Option("--metric", metavar="NAME", help=f"One of {', '.join(METRICS)}.")
]
Size = Annotated[
    int | None,
    typer.Option(
        "--size",
        min=1,
        help="Reduce images to at most this many pixels a side. Mass is kept, and distances "
        "stay in original pixels.",
    ),
]
Vectors = Annotated[
    Path | None,
    typer.Option("--vectors", help="Word vectors for documents. By default they are learned."),
]
Jobs = Annotated[int, typer.Option("--jobs", help="Threads to use; -1 means all cores.")]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]
Device = Annotated[
    str,
    typer.Option("--device", help="cpu, or cuda to run sinkhorn and unbalanced on a GPU."),
]


def chosen_metric(name: str, device: str = "cpu") -> "Metric":
    """The metric that ``--metric`` and ``--device`` ask for."""
    from wasserlearn.distances.names import get_metric

    metric = get_metric(name)
    if device == "cpu":
        return metric
    if "device" not in metric.get_params():
        raise ValueError(f"--device serves only sinkhorn and unbalanced; {name} runs on the CPU.")
    return metric.set_params(device=device)


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Run the enclosed blocks of work on the Dask cluster at ``--scheduler``, if one is given."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise ImportError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler)
    except OSError:
        message = f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs."
        raise ConnectionError(message) from None
    with client, parallel_config(backend="dask"):
        yield
