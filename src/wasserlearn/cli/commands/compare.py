"""wasserlearn compare"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from wasserlearn.cli import options
from wasserlearn.cli.outputs import output_format
from wasserlearn.cli.terminal import naming_files, note, noting_compilation
from wasserlearn.distances.names import METRICS


class Protocol(StrEnum):
    holdout = "holdout"
    paper = "paper"


def compare(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Labelled images or documents.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="REPORT.html|OUT.csv",
            help="A report, or a table of every test. By default a summary is printed.",
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help=f"One of {', '.join(name for name in METRICS if name != 'euclidean')}. "
            "Repeat it for several: the verdict is about the first.",
        ),
    ] = None,
    protocol: Annotated[
        Protocol, typer.Option(help="paper embeds before it splits, and overstates significance.")
    ] = Protocol.holdout,
    repeats: Annotated[int, typer.Option(min=2, help="Splits to try.")] = 10,
    max_samples: Annotated[
        int, typer.Option(min=8, help="Larger sets are sampled down to this.")
    ] = 1000,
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
    """Find out whether transport beats the Euclidean distance on labelled data.

    By default, oriented and sliced meet pixels; for documents, emd meets tf-idf and mean vectors.
    """
    from wasserlearn.cli.inputs import as_mass, read_samples
    from wasserlearn.data.reading.word_vectors import load_word_vectors
    from wasserlearn.reports.comparison import summary, write_comparison, write_comparison_csv
    from wasserlearn.studies.comparison import study

    is_page = output_format(output, ["html", "csv"], data, vectors) == "html"
    metrics = _chosen_metrics(metric or [], device)
    with noting_compilation():
        samples = read_samples(
            data, vectors, labelled=True, for_images=bool(size), faces=faces, raw_texts=True
        )
        if size:
            samples = as_mass(samples, background.value, size, jobs)
        with options.cluster(scheduler), naming_files(samples):
            result = study.compare(
                samples,
                metrics=metrics or None,
                protocol=protocol.value,
                n_repeats=repeats,
                n_landmarks=landmarks,
                max_samples=max_samples,
                vectors=load_word_vectors(vectors) if vectors else None,
                background="keep" if size else background.value,
                random_state=seed,
                n_jobs=jobs,
                verbose=True,
            )
    if output is None:
        print(summary(result))
        return
    if is_page:
        write_comparison(result, output, title=f"Comparison on {data.resolve().name}")
    else:
        write_comparison_csv(result, output)
    print(result.verdict)
    note(f"Wrote {output}")


def _chosen_metrics(names: list[str], device: str) -> dict[str, Any]:
    """``--device`` goes to the metrics that can use it, of which there must be one."""
    metrics = {name: options.chosen_metric(name) for name in names}
    movable = [name for name in names if "device" in metrics[name].get_params()]
    if device != "cpu" and not movable:
        raise ValueError("--device serves only sinkhorn and unbalanced. Add one with --metric.")
    return metrics | {name: options.chosen_metric(name, device) for name in movable}
