"""CSV and TSV tables, as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wasserlearn.data.reading.text import MAX_TEXT_BYTES, read_text

TABLE_SUFFIXES = (".csv", ".tsv")
COLUMNS = ("file", "text", "label", "group", "id")
_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50
_MAX_HEADER_LENGTH = 2**17


class Row(NamedTuple):
    """The cells of the columns that we know, by lower-case name, and the row's number."""

    number: int
    cells: dict[str, str]


def read_table(path: Path) -> list[Row]:
    """The rows that are not empty, below the header that names a ``file`` or ``text`` column."""
    try:
        lines = io.StringIO(read_text(path), newline="").readlines()
        csv.field_size_limit(MAX_TEXT_BYTES)  # The default refuses a long document.
        start, delimiter, header = _find_header(lines)
        return list(_rows(lines, start, delimiter, header))
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """Of the first lines and the delimiters, the first pair that shows most known columns."""
    candidates = [
        (number, delimiter, header)
        for number, line in enumerate(lines[:_MAX_TITLE_LINES], start=1)
        for delimiter in _DELIMITERS
        if {"file", "text"} & set(header := _names(line, delimiter))
    ]
    if not candidates:
        raise ValueError(
            "has no column named 'file' (for images) or 'text' (for documents). "
            "Rename the column that holds them, or add a header such as file,label."
        )
    number, delimiter, header = max(candidates, key=lambda found: len({*found[2]} & {*COLUMNS}))
    for name in COLUMNS:
        if header.count(name) > 1:
            raise ValueError(f"has more than one column named {name!r}. Keep one.")
    return number, delimiter, header


def _names(line: str, delimiter: str) -> list[str]:
    start = line[:_MAX_HEADER_LENGTH]
    cells = next(csv.reader([start], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip().lower() for cell in cells]


def _rows(lines: list[str], start: int, delimiter: str, header: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    columns = {name: header.index(name) for name in COLUMNS if name in header}
    line = start + 1
    try:
        for number, record in enumerate(reader, start=line):
            cells = [cell.strip() for cell in record] + [""] * (len(header) - len(record))
            if any(cells[len(header) :]):
                raise ValueError(
                    f"has {len(record)} cells on line {line}, but {len(header)} columns. "
                    f"Put quotes around cells that hold {delimiter!r}."
                )
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield Row(number, {name: cells[index] for name, index in columns.items()})
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"has a stray quote in the row on line {line} ({error}). "
            "Put quotes around that cell, and double the quotes inside it."
        ) from None
