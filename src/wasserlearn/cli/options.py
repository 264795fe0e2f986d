"""The options that commands share, and the objects that they ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.distances.names import METRICS

if TYPE_CHECKING:
    from wasserlearn.distances.metric import Metric


class Method(StrEnum):
    transport = "transport"
    subspace = "subspace"


class Pose(StrEnum):
    auto = "auto"
    upright = "upright"
    scaled = "scaled"
    centred = "centred"
    frame = "frame"


class Background(StrEnum):
    auto = "auto"
    dark = "dark"
    light = "light"
    keep = "keep"


LabelledData = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A folder with a subfolder per class, an .npz or IDX file, or a table with the "
        "columns file and label.",
    ),
]
MethodName = Annotated[
    Method, typer.Option(help="transport is the more accurate; subspace is the published method.")
]
Rotation = Annotated[
    float,
    typer.Option(
        min=0,
        max=180,
        metavar="DEGREES",
        help="How far objects may be turned, either way; 180 for objects with no upright.",
    ),
]
PoseName = Annotated[
    Pose,
    typer.Option(
        help="What to ignore: position, size and slant (upright); position and size (scaled); "
        "position (centred); or nothing (frame)."
    ),
]
BackgroundName = Annotated[
    Background,
    typer.Option(help="What lies around the object; keep takes the pixels as they are."),
]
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
Faces = Annotated[
    bool, typer.Option("--faces", help="Crop each image to its face. Needs scikit-image.")
]
Landmarks = Annotated[
    int | None,
    typer.Option(min=2, help="Solve only the distances to this many samples, and infer the rest."),
]
Vectors = Annotated[
    Path | None,
    typer.Option("--vectors", help="Word vectors for documents. By default they are learned."),
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides every random choice.")]
Jobs = Annotated[int, typer.Option("--jobs", help="Threads to use; -1 means all cores.")]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
]
Device = Annotated[
    str,
    typer.Option("--device", help="cpu, or cuda to run sinkhorn and unbalanced on a GPU."),
]


def chosen_classifier(
    method: Method, rotation: float, pose: Pose, background: Background, jobs: int
) -> Any:
    """The classifier that the options ask for."""
    import wasserlearn as wl

    if method is Method.transport:
        return wl.TransportClassifier(
            rotation, pose.value, background=background.value, n_jobs=jobs
        )
    if rotation or pose is not Pose.auto:
        option = "--rotation" if rotation else "--pose"
        raise ValueError(f"{option} needs --method transport: the subspace method has none.")
    return wl.RadonSubspaceClassifier(background=background.value, n_jobs=jobs)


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
        client = Client(scheduler, timeout=10)
    except OSError:
        message = f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs."
        raise ConnectionError(message) from None
    with client, parallel_config(backend="dask"):
        yield
