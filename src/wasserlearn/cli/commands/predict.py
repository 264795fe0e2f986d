"""wasserlearn predict"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.cli.outputs import output_format
from wasserlearn.cli.terminal import note, noting_compilation

if TYPE_CHECKING:
    from wasserlearn.studies.prediction import Prediction

_KNOWN = {True: "true", False: "false", None: ""}
_OUTCOMES = {True: "known", False: "unknown", None: "labelled"}


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from wasserlearn fit.")],
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA", help="A folder, one image, an array file, or a table of files."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.csv", help="By default, standard output."),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(
            help="The share of known images that may be called unknown. By default the model's "
            "own, which wasserlearn fit sets to 0.05."
        ),
    ] = None,
) -> None:
    """Label images, and say which belong to no class that the model knows."""
    from itertools import chain

    import wasserlearn as wl
    from wasserlearn.reports.tables import write_csv
    from wasserlearn.studies.prediction import predict_files

    output_format(output, ["csv"], model, data)
    counts: Counter[str] = Counter()
    with noting_compilation():
        rows = _rows(predict_files(wl.load(model), data, alpha, verbose=output is not None), counts)
        first = next(rows)  # If there is nothing to read, not even the header is written.
        write_csv(("file", "label", "p_value", "known"), chain([first], rows), output)
    if output is not None:
        tally = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())
        note(f"Wrote {output}: {tally}.")


def _rows(predictions: Iterator["Prediction"], counts: Counter[str]) -> Iterator[tuple[Any, ...]]:
    for file, label, p_value, known, problem in predictions:
        counts["not classified" if problem else _OUTCOMES[known]] += 1
        if problem:
            note(f"Not classified: {file} {problem}")
        yield file, label, None if p_value is None else f"{p_value:.6g}", _KNOWN[known]
