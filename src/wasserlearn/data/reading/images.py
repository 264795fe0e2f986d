"""Images from a folder, a file or a table."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from wasserlearn.core.blocks import progress_bar, row_blocks, run_blocks
from wasserlearn.core.files import PathLike
from wasserlearn.core.validation import check_choice, check_count
from wasserlearn.data.dataset import Dataset, join, nothing_to_read
from wasserlearn.data.reading.arrays import array_format, read_arrays
from wasserlearn.data.reading.folders import label_by_names, list_folder
from wasserlearn.data.reading.image_files import MAX_PIXELS, MAX_STACK_PIXELS, Unusable, is_picture
from wasserlearn.data.reading.listing import (
    PARTS,
    Entry,
    Listing,
    existing,
    list_files_in_table,
    unreadable,
)
from wasserlearn.data.reading.tables import TABLE_SUFFIXES, read_table
from wasserlearn.data.reducing import View, read_views

_FILES_PER_CHUNK = 512
_SMALL_FILE_BYTES = 10_000
_ROWS_PER_CHUNK = 8192
_CLIPPED = "Some images have noise that dips below zero. It was clipped to zero."


def load_images(
    path: PathLike,
    *,
    part: str = "train",
    keep_unlabelled: bool = False,
    max_side: int | None = 512,
    zoom: bool = True,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> Dataset:
    """Read images as grey arrays, with their labels.

    Parameters
    ----------
    path : path
        A folder (flat, or with a subfolder per class), one image, a ``.npy``, ``.npz`` or IDX
        file, or a CSV or TSV table with a ``file`` column and optional ``label`` and ``group``
        columns. Images are recognised by their content.
    part : {"train", "test"}
        Which to read, where an ``.npz`` file or a folder holds both.
    keep_unlabelled : bool
        Where only some images have labels, keep the others too, with the label ``""``.
    max_side : int or None
        Image files with a longer side are reduced by a power of two as they are read.
    zoom : bool
        Where that would leave little of a small object on a plain page, cut the object out
        instead. ``offsets`` and ``pixel_sizes`` then say where it was, and how large.
    n_jobs : int
        Threads that decode files; -1 for all cores.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    Dataset
        Files that are not images, or are damaged, are listed in its ``skipped``.
    """
    return join(list(_chunks(path, part, keep_unlabelled, max_side, zoom, n_jobs, verbose)))


def iter_images(
    path: PathLike,
    *,
    part: str = "train",
    keep_unlabelled: bool = False,
    max_side: int | None = 512,
    zoom: bool = True,
    n_jobs: int | None = -1,
    verbose: bool = False,
) -> Iterator[Dataset]:
    """Yield what :func:`load_images` returns in chunks, for a folder too large for memory.

    Every chunk but the last holds images. Each skipped file and note is in one chunk only.
    """
    for chunk in _chunks(path, part, keep_unlabelled, max_side, zoom, n_jobs, verbose):
        if len(chunk) <= _ROWS_PER_CHUNK:
            yield chunk
            continue
        for rows in row_blocks(len(chunk), _ROWS_PER_CHUNK):
            piece = chunk.take(np.arange(rows.start, rows.stop))
            yield replace(piece, skipped={}, notes=()) if rows.start else piece


def _chunks(
    path: PathLike,
    part: str,
    keep_unlabelled: bool,
    max_side: int | None,
    zoom: bool,
    n_jobs: int | None,
    verbose: bool,
) -> Iterator[Dataset]:
    check_choice("part", part, PARTS)
    if max_side is not None:
        check_count("max_side", max_side)
    source = existing(path)
    if source.is_file() and array_format(source):
        yield read_arrays(source, part)
        return
    listing = _list(source, part)
    listing = listing if keep_unlabelled else listing.without_unlabelled()
    absent: dict[str, Any] = {f"{key}s": None for key in ("label", "group") if not listing.has(key)}
    waiting = [Dataset([], None, [], listing.skipped, notes=listing.notes)]
    found = False
    with progress_bar("Reading images" if verbose else None, len(listing.entries)) as advance:
        for rows in row_blocks(len(listing.entries), _FILES_PER_CHUNK):
            entries = listing.entries[rows]
            size, threads = _plan(entries, n_jobs)
            blocks = [entries[block] for block in row_blocks(len(entries), size)]
            for index, block in enumerate(
                run_blocks(_read, blocks, max_side, zoom, n_jobs=threads)
            ):
                waiting.append(block)
                advance(len(blocks[index]))
            if any(map(len, waiting)):
                yield replace(join(waiting), **absent)
                waiting, found = [], True
    if not found:
        raise nothing_to_read(source, "images", join(waiting[::-1]).skipped)
    if waiting:
        yield replace(join(waiting), **absent)


def _list(source: Path, part: str) -> Listing:
    if source.is_dir():
        return label_by_names(list_folder(source, part, _problem), _problem)
    if source.suffix.lower() not in TABLE_SUFFIXES:
        return Listing([Entry(source.name, str(source))])
    rows = read_table(source)
    if rows and "file" not in rows[0].cells:
        raise ValueError(f"{source} holds texts. A table of images needs a column named 'file'.")
    return list_files_in_table(source, rows)


def _problem(path: str) -> str | None:
    if is_picture(path):
        return None
    return _read([Entry(path, path)], max_side=1, zoom=False).skipped.get(path)


def _plan(entries: list[Entry], n_jobs: int | None) -> tuple[int, int | None]:
    """Files a block, and threads. Over small files, threads only fight for the interpreter."""
    sample = [Path(entry.source) for entry in entries[::64]]
    largest = max((path.stat().st_size for path in sample if path.is_file()), default=0)
    return (64, 1) if largest < _SMALL_FILE_BYTES else (2 if largest > 10**6 else 16, n_jobs)


def _read(entries: list[Entry], max_side: int | None, zoom: bool) -> Dataset:
    views: list[View] = []
    owners: list[Entry] = []
    skipped = {}
    for entry in entries:
        try:
            pages = read_views(entry.source, max_side, zoom)
        except Exception as error:  # Decoders raise many kinds of error on damaged files.
            skipped[entry.name] = _reason(error, entry.source)
            continue
        views += pages
        if len(pages) == 1:
            owners.append(entry)
        else:
            owners += [entry._replace(name=f"{entry.name}[{i}]") for i in range(len(pages))]
    images = [view.pixels for view in views]
    return Dataset(
        np.stack(images) if len({image.shape for image in images}) == 1 else images,
        np.array([owner.label for owner in owners], str),
        [owner.name for owner in owners],
        skipped,
        groups=np.array([owner.group for owner in owners], str),
        pixel_sizes=np.array([view.pixel_size for view in views], float),
        offsets=np.array([view.offset for view in views], float).reshape(-1, 2),
        notes=(_CLIPPED,) if any(view.is_clipped for view in views) else (),
    )


def _reason(error: Exception, path: str) -> str:
    if isinstance(error, Unusable):
        is_container = path.lower().endswith((".npy", ".npz", "ubyte", "ubyte.gz", *TABLE_SUFFIXES))
        return "is read only when you give its own path." if is_container else str(error)
    if isinstance(error, MemoryError):
        return "does not fit in memory. Reduce or split it."
    if isinstance(error, Image.DecompressionBombError):
        return (
            f"is past the limit of {MAX_PIXELS // 10**6} megapixels a page, or "
            f"{MAX_STACK_PIXELS // 10**9} gigapixels a stack. Reduce or split it."
        )
    if isinstance(error, OSError) and error.strerror:
        return unreadable(error)
    return f"is damaged or cannot be decoded ({error}). Copy or save it again."
