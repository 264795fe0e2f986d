"""What the commands that classify images have in common."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.cli.terminal import note

if TYPE_CHECKING:
    from wasserlearn.data.dataset import Dataset


class Method(StrEnum):
    transport = "transport"
    subspace = "subspace"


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
MethodOption = Annotated[
    Method, typer.Option(help="transport is the more accurate; subspace is the published method.")
]
RotationOption = Annotated[
    float,
    typer.Option(
        min=0,
        max=180,
        metavar="DEGREES",
        help="How far objects may be turned, either way; 180 for objects with no upright.",
    ),
]
BackgroundOption = Annotated[
    Background,
    typer.Option(help="What lies around the object; keep takes the pixels as they are."),
]


def chosen_classifier(method: Method, rotation: float, background: Background, jobs: int) -> Any:
    """The classifier that the options ask for."""
    import wasserlearn as wl

    if method is Method.transport:
        return wl.TransportClassifier(rotation or 0, background=background.value, n_jobs=jobs)
    if rotation:
        raise ValueError("--rotation needs --method transport: the subspace method has none.")
    return wl.RadonSubspaceClassifier(background=background.value, n_jobs=jobs)


def read_labelled(path: Path, part: str = "train") -> "Dataset":
    """The usable images, which must have labels."""
    from wasserlearn.cli.inputs import read_images

    return without_blank_pages(read_images(path, part, labelled=True), path)


def without_blank_pages(images: "Dataset", path: Path) -> "Dataset":
    """Drop, and name, the images of one colour: they hold no object."""
    from wasserlearn.data.dataset import nothing_to_read

    flat = [index for index, image in enumerate(images.samples) if image.min() == image.max()]
    reason = "is blank: all its values are equal."
    kept = images.without(dict.fromkeys(flat, reason))
    if not len(kept):
        raise nothing_to_read(path, "images", kept.skipped)
    for index in flat:
        note(f"Skipped: {images.names[index]} {reason}")
    return kept


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that cannot be written, or that would replace an input or an image."""
    from PIL import Image

    from wasserlearn.core.files import check_writable

    check_writable(output)
    for source in filter(None, inputs):
        if output.is_file() and source.exists() and output.samefile(source):
            raise ValueError(f"{output} is also an input, and would be lost. Choose another name.")
    if output.is_file():
        with suppress(OSError), Image.open(output):
            raise ValueError(f"{output} is an image, and would be lost. Choose another name.")


@contextmanager
def naming_files(images: "Dataset", tests: "Dataset | None" = None) -> Iterator[None]:
    """Make an error about a sample name its file."""
    from wasserlearn.core.validation import SampleError

    try:
        yield
    except SampleError as error:
        names = tests.names if tests and error.problem.startswith("of the test") else images.names
        raise ValueError(f"{names[error.index]} {error.problem}") from None


@contextmanager
def noting_compilation() -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled."""
    from numba.core import event

    class Listener(event.Listener):
        noted = False

        def on_start(self, event: Any) -> None:
            if not self.noted:
                self.noted = True
                note("Compiling for this machine. This happens once, and takes under a minute.")

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
