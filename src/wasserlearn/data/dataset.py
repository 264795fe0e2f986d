"""What the readers return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wasserlearn.core.validation import as_batch, take

_PER_SAMPLE = ("samples", "labels", "names", "groups", "pixel_sizes", "offsets", "texts")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples read from files, and what was left out.

    Attributes
    ----------
    samples : ndarray or list
        Images as an ``(n, h, w)`` array, or a list where their sizes differ; or documents.
    labels : ndarray of shape (n,), or None
        Labels from folders, file names and tables are text, exactly as written.
    names : list of str
        Where each sample came from, relative to the path that was read.
    skipped : dict
        The reason for each file or row that was left out, by name.
    groups : ndarray of shape (n,), or None
        A table's ``group`` column, such as the patient.
    pixel_sizes : ndarray of shape (n,), or None
        For images, the side of a loaded pixel in the file's pixels.
    offsets : ndarray of shape (n, 2), or None
        For images, the loaded image's centre, in the file's rows and columns from the file's
        centre. It is zero unless a small object was cut out of a large page.
    texts : list of str, or None
        For documents, the texts, which stay at hand when ``samples`` are replaced by measures.
    notes : tuple of str
        Choices that the reader made, for the commands to print.
    """

    samples: Any
    labels: np.ndarray | None
    names: list[str]
    skipped: dict[str, str] = field(default_factory=dict)
    groups: np.ndarray | None = None
    pixel_sizes: np.ndarray | None = None
    offsets: np.ndarray | None = None
    texts: list[str] | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        classes = "unlabelled" if self.labels is None else f"{len(set(self.labels))} classes"
        return f"<Dataset: {len(self)} samples, {classes}, {len(self.skipped)} skipped>"

    def take(self, indices: Sequence[int] | np.ndarray) -> "Dataset":
        """The chosen samples, each still beside its label and name."""
        rows = np.arange(len(self))[indices]
        return replace(self, **{key: take(column, rows) for key, column in self._columns().items()})

    def without(self, problems: Mapping[int, str]) -> "Dataset":
        """Move samples to ``skipped``, given the reason for each by index."""
        if not problems:
            return self
        rest = self.take(np.delete(np.arange(len(self)), list(problems)))
        dropped = {self.names[index]: problem for index, problem in problems.items()}
        return replace(rest, skipped=self.skipped | dropped)

    def _columns(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _PER_SAMPLE if getattr(self, key) is not None}


def as_dataset(images: Any) -> Dataset:
    """A dataset as it is, or a plain batch of images named by their indices."""
    if isinstance(images, Dataset):
        return images
    batch = as_batch(images)
    return Dataset(batch, None, list(map(str, range(len(batch)))))


def join(chunks: Sequence[Dataset]) -> Dataset:
    """One data set from the chunks of one source."""
    filled = [chunk for chunk in chunks if len(chunk)] or chunks[:1]
    columns = {key: _chain([getattr(c, key) for c in filled]) for key in filled[0]._columns()}
    skipped = {name: reason for chunk in chunks for name, reason in chunk.skipped.items()}
    notes = tuple(dict.fromkeys(note for chunk in chunks for note in chunk.notes))
    return replace(filled[0], **columns, skipped=skipped, notes=notes)


def _chain(parts: list[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) and part.shape[1:] == parts[0].shape[1:] for part in parts):
        return np.concatenate(parts)
    return [item for part in parts for item in part]


def nothing_to_read(path: object, kind: str, skipped: Mapping[str, str]) -> ValueError:
    """The error for a source without one usable sample, with the first reasons."""
    reasons = "".join(f"\n  {name} {skipped[name]}" for name in list(skipped)[:3])
    return ValueError(f"Found no usable {kind} in {path}.{reasons}")
