"""CSV output in which users' text stays text."""

import csv
import re
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from wasserlearn.core.files import PathLike, whole_file

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(header: Iterable[Any], rows: Iterable[Iterable[Any]], path: PathLike | None) -> None:
    """Write rows as they come, to a file that appears only when whole, or else to stdout."""
    if path is None:
        _write(header, rows, sys.stdout)
        return
    with (
        whole_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        _write(header, rows, file)


def _write(header: Iterable[Any], rows: Iterable[Iterable[Any]], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_defused, header))
    writer.writerows(map(_defused, row) for row in rows)


def _defused(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell
