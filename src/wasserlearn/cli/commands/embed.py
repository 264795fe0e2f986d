"""wasserlearn embed"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.cli import options
from wasserlearn.cli.outputs import output_format
from wasserlearn.cli.terminal import naming_files, note, noting_compilation

if TYPE_CHECKING:
    from wasserlearn.data.dataset import Dataset

_IMAGE_METRIC, _DOCUMENT_METRIC = "oriented", "sliced"
_NOTABLE_SHARE = 0.005


class Method(StrEnum):
    tsne = "tsne"
    mds = "mds"
    isomap = "isomap"
    spectral = "spectral"


class Clustering(StrEnum):
    kmeans = "kmeans"
    spectral = "spectral"


def embed(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Images or documents.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="MAP.html|OUT.csv",
            help="An interactive map, or the coordinates. By default these go to stdout.",
        ),
    ] = None,
    metric: options.MetricName = None,
    method: Annotated[Method, typer.Option(help="How to lay the samples out.")] = Method.tsne,
    clusters: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="Group the map into K clusters.")
    ] = None,
    clustering: Annotated[Clustering, typer.Option(help="How to find them.")] = Clustering.kmeans,
    dimensions: Annotated[int, typer.Option(min=2, help="A page shows the first two.")] = 2,
    landmarks: options.Landmarks = None,
    vectors: options.Vectors = None,
    faces: options.Faces = False,
    size: options.Size = None,
    background: options.BackgroundName = options.Background.auto,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
) -> None:
    """Map images or documents, so that similar ones lie close together.

    The default metric is oriented for images, and sliced for documents.
    """
    from wasserlearn.cli.inputs import as_mass, read_samples
    from wasserlearn.embed.clustering import check_cluster_count, cluster, clustering_accuracy
    from wasserlearn.embed.embedding import WassersteinEmbedding

    is_page = output_format(output, ["html", "csv"], data, vectors) == "html"
    options.chosen_metric(metric or _IMAGE_METRIC, device)  # A typo should not wait for the data.
    with noting_compilation():
        samples = read_samples(data, vectors, for_images=bool(size), faces=faces)
        if size:
            samples = as_mass(samples, background.value, size, jobs)
        if clusters is not None:
            check_cluster_count(clusters, len(samples))
        metric = metric or (_IMAGE_METRIC if samples.texts is None else _DOCUMENT_METRIC)
        description = _description(samples, method, metric)
        note(description)
        embedding = WassersteinEmbedding(
            method.value,
            dimensions,
            options.chosen_metric(metric, device),
            n_landmarks=landmarks,
            background="keep" if size else background.value,
            random_state=seed,
            n_jobs=jobs,
            verbose=True,
        )
        with options.cluster(scheduler), naming_files(samples):
            points = embedding.fit_transform(samples)
    if embedding.foreground_ is not None and not size:
        note(embedding.foreground_.describe())
    if (share := embedding.negative_share_ or 0) > _NOTABLE_SHARE:
        note(f"{share:.0%} of the spectrum is negative: no flat map can show that part.")
    found = None if clusters is None else cluster(points, clusters, clustering.value, seed)
    if found is not None and samples.labels is not None:
        known = samples.labels.astype(str) != ""
        accuracy = clustering_accuracy(samples.labels[known], found[known])
        note(f"The clusters match {accuracy:.1%} of the labels.")

    if output is not None and is_page:
        from wasserlearn.reports.map import write_map

        title = f"Map of {data.resolve().name}"
        write_map(
            points, output, samples=samples, clusters=found, title=title, description=description
        )
    else:
        _write_coordinates(points, output, samples, found)
    if output is not None:
        note(f"Wrote {output}")


def _description(samples: "Dataset", method: Method, metric: str) -> str:
    from wasserlearn.embed.embedding import METHOD_NAMES

    kind = "images" if samples.texts is None else "documents"
    return f'{len(samples):,} {kind}, mapped by {METHOD_NAMES[method]} with the "{metric}" metric.'


def _write_coordinates(points: Any, output: Path | None, samples: "Dataset", clusters: Any) -> None:
    from wasserlearn.reports.tables import write_csv

    n_axes = points.shape[1]
    axes = "xyz"[:n_axes] if n_axes <= 3 else [f"x{axis + 1}" for axis in range(n_axes)]
    columns = {"file": samples.names, "label": samples.labels, "cluster": clusters}
    columns |= dict(zip(axes, points.T.tolist(), strict=True))
    given = {name: column for name, column in columns.items() if column is not None}
    write_csv(given, zip(*given.values(), strict=True), output)
