"""Documents from a folder of text files, a table or JSON Lines."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wasserlearn.core.files import PathLike
from wasserlearn.core.validation import check_choice
from wasserlearn.data.dataset import Dataset, nothing_to_read
from wasserlearn.data.reading.arrays import array_format
from wasserlearn.data.reading.folders import Problem, list_folder
from wasserlearn.data.reading.image_files import is_picture
from wasserlearn.data.reading.listing import (
    PARTS,
    Entry,
    Listing,
    existing,
    list_files_in_table,
    text_column,
    unreadable,
)
from wasserlearn.data.reading.tables import COLUMNS, TABLE_SUFFIXES, Row, read_table
from wasserlearn.data.reading.text import read_text

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_FILES_TO_SNIFF = 25


def load_documents(
    path: PathLike, *, part: str = "train", keep_unlabelled: bool = False
) -> Dataset:
    """Read texts, with their labels.

    Parameters
    ----------
    path : path
        A folder of text files (flat, or with a subfolder per class), one text file, or a CSV, TSV
        or JSON Lines table. A table has a ``text`` or ``file`` column, and optional ``label``,
        ``group`` and ``id`` columns.
    part : {"train", "test"}
        Which to read, where a folder holds both.
    keep_unlabelled : bool
        Where only some texts have labels, keep the others too, with the label ``""``.

    Returns
    -------
    Dataset
        Its ``samples`` are strings. Files that are not text are listed in its ``skipped``.
    """
    check_choice("part", part, PARTS)
    source = existing(path)
    listing, has_texts = _list(source, part, _problem)
    listing = listing if keep_unlabelled else listing.without_unlabelled()
    texts, entries, skipped = [], [], dict(listing.skipped)
    for entry in listing.entries:
        try:
            texts.append(entry.source if has_texts else _read_document(entry.source))
            entries.append(entry)
        except ValueError as error:
            skipped[entry.name] = str(error)
    if not texts:
        raise nothing_to_read(source, "documents", skipped)
    return Dataset(
        texts,
        text_column([entry.label for entry in entries]),
        [entry.name for entry in entries],
        skipped,
        groups=text_column([entry.group for entry in entries]),
        texts=texts,
        notes=listing.notes,
    )


def holds_documents(path: PathLike) -> bool:
    """Whether ``path`` is one for :func:`load_documents`, rather than for :func:`load_images`."""
    source = existing(path)
    if source.is_file() and array_format(source):
        return False
    listing, has_texts = _list(source, "train", lambda path: None)
    if has_texts:  # A table of images may have captions beside its files.
        return not any(
            is_picture(str(source.parent / e.name)) for e in listing.entries[:_FILES_TO_SNIFF]
        )
    step = len(listing.entries) // _FILES_TO_SNIFF | 1
    files = [entry.source for entry in listing.entries[::step]]
    # Images often come with a few text files each, such as annotations.
    return sum(not _problem(file) for file in files) > 3 * sum(map(is_picture, files))


def _problem(path: str) -> str | None:
    try:
        _read_document(path)
    except ValueError as error:
        return str(error)
    return None


def _read_document(path: str) -> str:
    try:
        text = read_text(Path(path))
    except OSError as error:
        raise ValueError(unreadable(error)) from None
    if text.startswith(("%PDF-", "{\\rtf")):
        raise ValueError("is a PDF or RTF file. Save it as plain text.")
    return text


def _list(source: Path, part: str, problem: Problem) -> tuple[Listing, bool]:
    """The entries, and whether their sources are the texts themselves and not files."""
    if source.is_dir():
        return list_folder(source, part, problem), False
    if source.suffix.lower() in _JSON_SUFFIXES:
        rows = list(_json_rows(source))
    elif source.suffix.lower() in TABLE_SUFFIXES:
        rows = read_table(source)
    else:
        return Listing([Entry(source.name, str(source))]), False
    if not any("text" in row.cells for row in rows):
        return list_files_in_table(source, rows), False
    uses = Counter[str]()
    entries = []
    for number, cells in rows:
        name = cells.get("file") or cells.get("id") or source.name
        uses[name] += 1
        if name == source.name or uses[name] > 1:  # One file may give several texts.
            name = f"{name}:{number}"
        entries.append(Entry(name, *(cells.get(key, "") for key in ("text", "label", "group"))))
    return Listing(entries), True


def _json_rows(path: Path) -> Iterator[Row]:
    try:
        lines = io.StringIO(read_text(path), newline=None)
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            parsed = json.loads(line, parse_constant=lambda nan: None)
            record = {key.strip().lower(): value for key, value in parsed.items()}
        except (ValueError, AttributeError, RecursionError):
            record = {}
        cells = {key: record[key] for key in COLUMNS if key in record}
        if not cells.keys() & {"text", "file"} or any(
            isinstance(v, list | dict) for v in cells.values()
        ):
            raise ValueError(
                f"Line {number} of {path} is not a JSON object such as "
                '{"text": "...", "label": "..."}. Put one on each line.'
            )
        yield Row(number, {key: "" if v is None else str(v).strip() for key, v in cells.items()})
