"""The files or rows that a path stands for, before they are read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wasserlearn.core.files import PathLike
from wasserlearn.data.reading.tables import Row

# How folders and arrays name each part of a data set. The first word that occurs wins.
PART_WORDS = {
    "train": ("train", "training"),
    "test": ("test", "testing", "val", "valid", "validation", "dev", "eval"),
}
PARTS = tuple(PART_WORDS)


class Entry(NamedTuple):
    """One file, or one text in a table. An empty label or group is a missing one."""

    name: str
    source: str
    label: str = ""
    group: str = ""


@dataclass
class Listing:
    entries: list[Entry]
    skipped: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def without_unlabelled(self) -> "Listing":
        """Leave either every entry with a label, or none, and likewise with a group."""
        entries, skipped = self.entries, dict(self.skipped)
        for column in filter(self.has, ("label", "group")):
            reason = f"has no {column}, while others have one."
            skipped |= {entry.name: reason for entry in entries if not getattr(entry, column)}
            entries = [entry for entry in entries if getattr(entry, column)]
        return Listing(entries, skipped, self.notes)

    def has(self, column: str) -> bool:
        return any(getattr(entry, column) for entry in self.entries)


def unreadable(error: OSError) -> str:
    """Why a file that the system refused is skipped."""
    return f"cannot be opened: {(error.strerror or str(error)).lower()}."


def text_column(cells: Sequence[str]) -> np.ndarray | None:
    """Labels or groups as an array, or None where there are none."""
    return np.array(cells) if any(cells) else None


def existing(path: PathLike) -> Path:
    """The path of a folder or a plain file."""
    found = Path(path).expanduser()
    if not found.exists():
        raise FileNotFoundError(f"There is no file or folder {found}.")
    if not found.is_dir() and not found.is_file():
        raise ValueError(f"{found} is a pipe or a device. Save the data to a file first.")
    return found


def list_files_in_table(path: Path, rows: list[Row]) -> Listing:
    """The files of a table's ``file`` column, which are relative to the table's folder."""
    listing = Listing([])
    for number, cells in rows:
        if name := cells.get("file"):
            source = str(path.parent / name.replace("\\", "/"))
            listing.entries.append(
                Entry(name, source, cells.get("label", ""), cells.get("group", ""))
            )
        else:
            listing.skipped[f"{path.name}:{number}"] = "names no file."
    return listing
