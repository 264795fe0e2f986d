"""DATA for the commands: read it, drop what cannot be used, and say so."""

from pathlib import Path

from wasserlearn.cli.terminal import note
from wasserlearn.core.validation import mass_problems
from wasserlearn.data.dataset import Dataset, nothing_to_read
from wasserlearn.data.images import load_images


def read_images(path: Path, part: str = "train", labelled: bool = False) -> Dataset:
    """The usable images. With ``labelled``, data without labels is refused."""
    images = load_images(path, part=part, verbose=True)
    return _checked(images.without(mass_problems(images.samples)), path, "images", labelled)


def read_samples(path: Path, vectors: Path | None = None, labelled: bool = False) -> Dataset:
    """The usable images, each still in its place on its page, or documents as measures."""
    images = load_images(path, zoom=False, verbose=True)
    return _checked(images.without(mass_problems(images.samples)), path, "images", labelled)


def note_reading(data: Dataset) -> None:
    """Print the reader's choices, and each skipped file."""
    for message in data.notes:
        note(message)
    for name, reason in data.skipped.items():
        note(f"Skipped: {name} {reason}")


def _checked(data: Dataset, path: Path, kind: str, labelled: bool) -> Dataset:
    if not len(data):
        raise nothing_to_read(path, kind, data.skipped)
    note_reading(data)
    if labelled and data.labels is None:
        raise ValueError(
            f"The {kind} in {path} have no labels. Put each class in a subfolder of its own, "
            "or give a table with a 'label' column."
        )
    return data
