"""wasserlearn distances"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.cli import options
from wasserlearn.cli.outputs import check_output, output_format
from wasserlearn.cli.terminal import naming_files, note, noting_compilation

if TYPE_CHECKING:
    from wasserlearn.data.dataset import Dataset
    from wasserlearn.distances.pairs import Pairs

_NOTABLE_SECONDS, _LONG_SECONDS = 10, 60
_BLOCKS_WORTH_TIMING = 16


def distances(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="Images or documents.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT.npy|OUT.csv",
            help="The matrix. An .npy file gets its row names in OUT.rows.csv. "
            "By default CSV goes to stdout.",
        ),
    ] = None,
    metric: options.MetricName = None,
    vectors: options.Vectors = None,
    size: options.Size = None,
    background: options.BackgroundName = options.Background.auto,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
) -> None:
    """Compute the distance between every two images or documents.

    The default metric is wasserstein for images, and emd for documents.

    After an interruption, the same command with -o goes on where it stopped.
    """
    from wasserlearn.cli.inputs import as_mass, read_samples
    from wasserlearn.distances.metric import ConvergenceError
    from wasserlearn.distances.pairs import Pairs

    if output and output_format(output, ["npy", "csv"], data, vectors) == "npy":
        check_output(_row_list(output), data, vectors)
    options.chosen_metric(metric or "wasserstein", device)  # A typo should not wait for the data.
    with noting_compilation():
        samples = read_samples(data, vectors, for_images=bool(size))
        kind, default = ("images", "wasserstein") if samples.texts is None else ("documents", "emd")
        metric = metric or default
        if kind == "images":
            samples = as_mass(samples, background.value, size, jobs)
        with options.cluster(scheduler), naming_files(samples):
            pairs = Pairs.of(samples, None, options.chosen_metric(metric, device), jobs, True)
            note(f'{kind.title()}: {len(samples):,}. Pairs: {len(pairs):,}. Metric: "{metric}".')
            try:
                _solve_and_write(pairs, samples, output, jobs)
            except ConvergenceError as error:
                first, second = (samples.names[index] for index in error.pair)
                raise ValueError(f"{first} and {second}: {error.problem}") from None


def _row_list(output: Path) -> Path:
    return output.with_suffix(".rows.csv")


def _solve_and_write(pairs: "Pairs", samples: "Dataset", output: Path | None, jobs: int) -> None:
    from wasserlearn.core.files import is_stream, whole_file
    from wasserlearn.distances.matrix import Journal, matrix_in_memory, write_npy
    from wasserlearn.reports.tables import write_csv

    if output is None or is_stream(output):
        _note_time(pairs, 0, jobs, "Give -o to keep what is solved if you interrupt it.")
        _write_table(matrix_in_memory(pairs, jobs, verbose=True), samples.names, output)
        return
    journal = Journal(pairs, output)
    if finished := journal.n_finished():
        note(f"Resuming: {finished / len(pairs):.0%} of the pairs are in {journal.path.name}.")
    _note_time(pairs, finished, jobs, "If it is interrupted, the same command resumes it.")
    with journal.rows(jobs, verbose=True) as rows:
        if output.suffix.lower() != ".npy":
            _write_table(rows, samples.names, output)
            note(f"Wrote {output}")
            return
        columns = {"file": samples.names, "label": samples.labels}
        given = {name: column for name, column in columns.items() if column is not None}
        with whole_file(_row_list(output)) as draft:  # Neither file is replaced without the other.
            write_csv(given, zip(*given.values(), strict=True), draft)
            write_npy(rows, pairs.shape, output)
        note(f"Wrote {output}, and the name of each row in {_row_list(output)}")


def _write_table(rows: Iterable[Any], names: list[str], output: Path | None) -> None:
    from wasserlearn.reports.tables import write_csv

    named = ([name, *row.tolist()] for name, row in zip(names, rows, strict=True))
    write_csv(["file", *names], named, output)


def _note_time(pairs: "Pairs", finished: int, jobs: int, advice: str) -> None:
    from wasserlearn.distances.metric import FeatureMetric

    left = len(pairs) - finished
    if left < _BLOCKS_WORTH_TIMING * pairs.per_block:
        return
    seconds = pairs.estimate_seconds(jobs) * left / len(pairs)
    if seconds > _NOTABLE_SECONDS:
        note(f"This will take about {_duration(seconds)}. {advice}")
    if seconds > _LONG_SECONDS and not isinstance(pairs.metric, FeatureMetric):
        note("Far faster: --metric sliced or linear, and for images oriented or a smaller --size.")


def _duration(seconds: float) -> str:
    for unit, length in [("days", 86_400), ("hours", 3_600), ("minutes", 60)]:
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds"
