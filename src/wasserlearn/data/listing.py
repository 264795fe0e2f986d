"""Which files or rows a path stands for, and their labels. Images and documents share this."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wasserlearn.core.files import PathLike
from wasserlearn.data.tables import Row

PARTS = ("train", "test")
_PART_FOLDERS = {
    "train": ("train", "training"),
    "test": ("val", "valid", "validation", "test", "testing"),
}
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
_LABEL_IN_NAME = re.compile(r"([^\W\d_][\w-]*?)(?:\.|__).")
_DIGITS = re.compile(r"\d+")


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
        listing = self
        for column in ("label", "group"):
            if listing.has(column):
                lacking = [entry for entry in listing.entries if not getattr(entry, column)]
                listing = listing.without(lacking, f"has no {column}, while others have one.")
        return listing

    def has(self, column: str) -> bool:
        return any(getattr(entry, column) for entry in self.entries)

    def without(self, unwanted: list[Entry], reason: str) -> "Listing":
        dropped = set(unwanted)
        skipped = self.skipped | {entry.name: reason for entry in unwanted}
        return Listing([e for e in self.entries if e not in dropped], skipped, self.notes)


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
    for line, cells in rows:
        if name := cells.get("file"):
            source = str(path.parent / name.replace("\\", "/"))
            listing.entries.append(
                Entry(name, source, cells.get("label", ""), cells.get("group", ""))
            )
        else:
            listing.skipped[f"{path.name}:{line}"] = "names no file."
    return listing


def list_folder(root: Path, part: str) -> Listing:
    """Every file below ``root``, labelled by its class folder."""
    skipped: dict[str, str] = {}
    files = list(_walk(str(root), (), frozenset(), skipped))
    files, notes = _choose_part(files, part)
    depth = _class_depth([parts for parts, _ in files])
    entries = [
        Entry("/".join(parts), source, parts[depth] if len(parts) > depth + 1 else "")
        for parts, source in files
    ]
    if 2 * sum(bool(entry.label) for entry in entries) < len(entries):
        entries = [entry._replace(label="") for entry in entries]  # A flat folder with an annex.
    return Listing(entries, skipped, notes)


def label_by_names(listing: Listing, is_sample: Callable[[str], bool]) -> Listing:
    """Take labels from names such as subject01.happy or cat.7.jpg, where that cannot mislead.

    The files must share one folder, and each sample's label must occur at least twice.
    """
    names = [entry.name.rpartition("/") for entry in listing.entries]
    if len({folder for folder, _, _ in names}) != 1:
        return listing
    labels = [_label_in_name(name) for _, _, name in names]
    classes = {label for label, count in Counter(labels).items() if label and count > 1}
    pairs = list(zip(listing.entries, labels, strict=True))
    if len(classes) < 2 or any(is_sample(e.source) for e, label in pairs if label not in classes):
        return listing
    entries = [entry._replace(label=label * (label in classes)) for entry, label in pairs]
    example = next(entry for entry in entries if entry.label)
    note = f"Took the labels from the file names: {example.name} is {example.label}."
    return Listing(entries, listing.skipped, (*listing.notes, note))


def _label_in_name(name: str) -> str:
    stem = re.sub(r"\.(png|jpe?g|tiff?|gif|bmp|p[bgpn]m|webp)$", "", name, flags=re.IGNORECASE)
    match = _LABEL_IN_NAME.match(stem)
    return match[1] if match else ""


File = tuple[tuple[str, ...], str]
"""The parts of a file's name below the root, and its full path."""


def _walk(
    folder: str, parts: tuple[str, ...], above: frozenset[str], skipped: dict[str, str]
) -> Iterator[File]:
    """Walk in natural order (2 before 10), following links unless they lead back up."""
    real = os.path.realpath(folder)
    if real in above:
        return
    with os.scandir(folder) as scan:
        items = sorted(scan, key=lambda item: (_natural(item.name), item.name))
    for item in items:
        name = (*parts, item.name)
        if item.name.startswith(".") or item.name.lower() in _SYSTEM_FILES:
            skipped["/".join(name)] = "is a hidden or system file."
        elif item.is_dir():
            yield from _walk(item.path, name, above | {real}, skipped)
        elif item.is_file():
            yield name, item.path
        else:
            skipped["/".join(name)] = "is a broken link, a pipe or a device."


def _natural(name: str) -> str:
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name)


def _class_depth(names: list[tuple[str, ...]]) -> int:
    """How many folders wrap the class folders, as unpacking an archive leaves them."""
    depth = 0
    while True:
        inside = [name for name in names if len(name) > depth + 1]
        nested = sum(len(name) > depth + 2 for name in inside)
        if len({name[depth] for name in inside}) != 1 or 2 * nested <= len(inside):
            return depth
        depth += 1


def _choose_part(files: list[File], part: str) -> tuple[list[File], tuple[str, ...]]:
    """Folders named train and test are parts of a data set, never its classes."""
    depth = _class_depth([parts for parts, _ in files])
    folders = sorted({parts[depth] for parts, _ in files if len(parts) > depth + 1})
    found = {
        name: folder
        for name, endings in _PART_FOLDERS.items()
        for ending in endings  # The last one found wins.
        for folder in folders
        if re.split(r"[-_ ]", folder.lower())[-1] == ending
    }
    if len(found) < len(PARTS):
        return files, ()
    chosen = [file for file in files if file[0][depth : depth + 1] == (found[part],)]
    return chosen, (f"Read only the folder {found[part]}, of {', '.join(folders)}.",)
