"""From numbered pairs to a matrix: in memory, or on disk by a run that survives a kill."""

import os
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import joblib
import numpy as np

from wasserlearn.core.blocks import row_blocks
from wasserlearn.core.files import PathLike, check_writable, whole_file
from wasserlearn.distances.pairs import Pairs

STRIP_ENTRIES = 2**24
SECONDS_BETWEEN_SAVES = 1.0
_WORD = 8


def matrix_in_memory(pairs: Pairs, n_jobs: int | None = -1, verbose: bool = False) -> np.ndarray:
    """Solve every pair, into an array."""
    try:
        matrix = np.zeros(pairs.shape)
    except MemoryError:
        raise MemoryError(
            "A matrix of {:,} by {:,} distances does not fit in memory. Write it to a file "
            "(output=, or -o), or ask only for the nearest neighbours.".format(*pairs.shape)
        ) from None
    start = 0
    with closing(pairs.solve_all(0, n_jobs, verbose)) as blocks:
        for distances in blocks:
            rows, columns = pairs.numbered(start, len(distances))
            matrix[rows, columns] = distances
            if pairs.symmetric:
                matrix[columns, rows] = distances
            start += len(distances)
    return matrix


class Journal:
    """The finished distances of a run, in a file beside its output.

    The file holds their count, then the distances in the order of the pairs. The count is raised
    only once they are on the disk, so a kill at any moment leaves a valid file. Its name holds a
    digest of the data, the metric and the release, so no other run can take it for its own.
    """

    def __init__(self, pairs: Pairs, output: PathLike) -> None:
        check_writable(output)
        self.pairs = pairs
        self.output = Path(output)
        digest = joblib.hash((version("wasserlearn"), pairs), hash_name="sha1")
        self.path = self.output.with_name(f"{self.output.name}.{digest[:16]}.partial")

    def n_finished(self) -> int:
        """How many pairs an earlier run left solved."""
        try:
            with self.path.open("rb") as file:
                return self._count_in(file)
        except FileNotFoundError:
            return 0

    @contextmanager
    def rows(
        self, n_jobs: int | None = -1, verbose: bool = False
    ) -> Iterator[Iterator[np.ndarray]]:
        """Solve what is left, and give the rows of the matrix, read through a memory map.

        The journal is deleted if the enclosed block succeeds. Those of other runs stay.
        """
        # A like run may delete the journal at any time, so all is done through one opening.
        with open(self.path, "rb+", opener=_open_or_create) as file:
            self._solve_rest(file, self._count_in(file), n_jobs, verbose)
            rows = self._read_rows(file)
            with closing(rows):
                yield rows
        self.path.unlink(missing_ok=True)

    def _count_in(self, file: BinaryIO) -> int:
        count = int.from_bytes(file.read(_WORD), "little")
        return max(min(count, os.fstat(file.fileno()).st_size // _WORD - 1, len(self.pairs)), 0)

    def _solve_rest(self, file: BinaryIO, count: int, n_jobs: int | None, verbose: bool) -> None:
        _commit(file, count)
        saved_at = time.monotonic()
        with closing(self.pairs.solve_all(count, n_jobs, verbose)) as blocks:
            try:
                for distances in blocks:
                    file.write(distances.astype("<f8").tobytes())
                    count += len(distances)
                    if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                        _commit(file, count)
                        saved_at = time.monotonic()
            finally:
                _commit(file, count)

    def _read_rows(self, file: BinaryIO) -> Generator[np.ndarray, None, None]:
        n_rows, n_columns = self.pairs.shape
        distances = np.asarray(np.memmap(file, "<f8", "r", shape=1 + len(self.pairs))[1:])
        if not self.pairs.symmetric:
            yield from distances.reshape(n_rows, n_columns)
            return
        firsts = self.pairs.first_number(np.arange(n_rows + 1)).tolist()
        # Rows are mirrored a strip at a time, so that the file is read in runs.
        for rows in row_blocks(n_rows, STRIP_ENTRIES // n_columns):
            mirrored = np.zeros((rows.stop, rows.stop - rows.start))
            for row in range(rows.stop):
                skipped = max(rows.start - row - 1, 0)
                run = distances[firsts[row] + skipped : firsts[row] + rows.stop - row - 1]
                mirrored[row, mirrored.shape[1] - len(run) :] = run
            for row in range(rows.start, rows.stop):
                above = distances[firsts[row] : firsts[row + 1]]
                yield np.concatenate([mirrored[: row + 1, row - rows.start], above])


def write_npy(rows: Iterable[np.ndarray], shape: tuple[int, int], path: PathLike) -> None:
    """Write a float64 matrix row by row, to a file that appears only when whole."""
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    # Plain writes report a full disk as an error, where a writable map would crash.
    with whole_file(path) as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(row.astype("<f8").tobytes() for row in rows)


def _open_or_create(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT, 0o666)


def _commit(file: BinaryIO, count: int) -> None:
    file.flush()
    os.fsync(file.fileno())
    file.seek(0)
    file.write(count.to_bytes(_WORD, "little"))
    file.seek(_WORD * (1 + count))
    file.flush()
