"""What the commands that make and compare maps have in common."""

from pathlib import Path
from typing import Annotated

import typer

from wasserlearn.cli.classifying import check_output

Landmarks = Annotated[
    int | None,
    typer.Option(min=2, help="Solve only the distances to this many samples, and infer the rest."),
]
Faces = Annotated[
    bool, typer.Option("--faces", help="Crop each image to its face. Needs scikit-image.")
]


def wants_page(output: Path | None, *inputs: Path | None) -> bool:
    """Check an output before the work starts, and tell a page from a table."""
    if output is None:
        return False
    check_output(output, *inputs)
    suffix = output.suffix.lower()
    if suffix not in (".html", ".htm", ".csv"):
        raise ValueError(f"Cannot tell what to write to {output}. End it with .html or .csv.")
    return suffix != ".csv"
