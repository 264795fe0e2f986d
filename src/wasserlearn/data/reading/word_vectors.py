"""Word vectors: the mapping, and its files (GloVe, word2vec text and binary, fastText .vec)."""

import codecs
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any, Self

import numpy as np

from wasserlearn.core.files import PathLike
from wasserlearn.core.validation import check_count
from wasserlearn.data.reading.listing import existing
from wasserlearn.data.reading.unpacking import MAX_ARRAY_BYTES, naming, unzipped
from wasserlearn.kernels.decimals import parse_rows

MAX_DIMENSIONS = 10_000
_MAX_WORD_BYTES = 2_000
_MAX_LINE_BYTES = 32 * MAX_DIMENSIONS
_MAX_BLANK_LINES = 1_000
_VALUES_PER_PIECE = 2**18
_HEADER = re.compile(rb"(\d{1,18})[ \t]+(\d{1,18})\s*")
_NOT_TEXT = re.compile(r"[\0-\x08\x0e-\x1f\ufffd]")
_NUMBER = re.compile(rb"[-+]?\.?\d[\d.eE+-]*")


class WordVectors(Mapping[str, np.ndarray]):
    """A read-only mapping from each of ``words`` to its row of ``matrix``."""

    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        if np.ndim(matrix) != 2 or len(words) != len(matrix):
            raise ValueError(f"Give one row a word: got {np.shape(matrix)} for {len(words)} words.")
        self.words = words
        self.matrix = np.asarray(matrix).view()
        self.matrix.flags.writeable = False
        # Files list frequent words first, so the first of two equal words wins.
        self._rows = dict(zip(reversed(words), reversed(range(len(words))), strict=True))

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self._rows[word]]

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(self.words))

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words in {self.matrix.shape[1]} dimensions>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # scikit-learn's clone would otherwise copy gigabytes.


def load_word_vectors(path: PathLike, max_words: int | None = None) -> WordVectors:
    """Read a GloVe, word2vec (text or binary) or fastText ``.vec`` file, gzipped or not.

    Parameters
    ----------
    path : path
        The format is recognised by the content.
    max_words : int, optional
        Read only the first words, which in published files are the most frequent.

    Returns
    -------
    WordVectors
        A mapping from word to float32 vector, which also has ``words`` and ``matrix``.
    """
    if max_words is not None:
        check_count("max_words", max_words)
    source = existing(path)
    with unzipped(source) as file, naming(source):
        words, values = _read(file, max_words)
        matrix = np.frombuffer(values, "<f4").reshape(len(words), -1)
        for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))[:1]:
            raise ValueError(f"holds NaN or inf in the vector of word {row + 1}. Remove that word.")
        return WordVectors([word.decode(errors="replace") for word in words], matrix)


def _read(file: io.BufferedReader, max_words: int | None) -> tuple[list[bytes], bytearray]:
    first = file.readline(_MAX_LINE_BYTES).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.fullmatch(first)
    count = int(header[1]) if header else None
    line = file.readline(_MAX_LINE_BYTES) if header else first
    dimensions = int(header[2]) if header else len(line.split()) - 1
    is_text = _is_text(line, dimensions) or bool(header and _is_plain(line + file.peek(1)))
    if count == 0 or dimensions < 1 or not (header or is_text):
        raise ValueError(
            "does not start like a GloVe, word2vec or fastText .vec file. "
            "Unpack a .zip first, save text as UTF-8, and for fastText take the .vec, not the .bin."
        )
    if dimensions > MAX_DIMENSIONS:
        raise ValueError(f"has {dimensions:,} dimensions, past the limit of {MAX_DIMENSIONS:,}.")
    wanted = min(filter(None, (count, max_words)), default=None)
    if is_text:
        lines = chain([line], iter(lambda: file.readline(_MAX_LINE_BYTES), b""))
        pieces = _text_pieces(lines, dimensions, max_words, first_line=2 if header else 1)
    else:
        pieces = _binary_pieces(file, line, dimensions, wanted or 0, is_whole=wanted == count)
    words: list[bytes] = []
    values = bytearray()
    for piece_words, piece_values in pieces:
        words += piece_words
        values += piece_values
        if max(len(values), 4 * dimensions * (wanted or 0)) > MAX_ARRAY_BYTES:
            raise ValueError("has vectors past the limit of 16 GB. Read fewer, with max_words=.")
    if count and len(words) != wanted:
        raise EOFError(f"it has {len(words):,} words, but its first line says {count:,}")
    return words, values


def _is_text(line: bytes, dimensions: int) -> bool:
    values = line.split()[1:]
    return (
        bool(values) and len(values) >= min(dimensions, 3) and all(map(_NUMBER.fullmatch, values))
    )


def _is_plain(head: bytes) -> bool:
    """Whether the bytes are text. The last character may be cut."""
    return not _NOT_TEXT.search(head[:4096].decode(errors="replace")[:-1])


def _text_pieces(
    lines: Iterator[bytes], dimensions: int, max_words: int | None, first_line: int
) -> Iterator[tuple[list[bytes], bytes]]:
    numbered = _filled_lines(lines, first_line)
    rows = (_split(n, line, dimensions) for n, line in islice(numbered, max_words))
    while piece := list(islice(rows, _VALUES_PER_PIECE // dimensions)):
        numbers, words, texts = zip(*piece, strict=True)
        values = np.empty((len(piece), dimensions), "<f4")
        n_read = parse_rows(np.frombuffer(b"\n".join(texts) + b"\n", np.uint8), values)
        if n_read < len(piece):
            raise _bad_line(numbers[n_read], dimensions)
        yield list(words), values.tobytes()


def _filled_lines(lines: Iterator[bytes], first_line: int) -> Iterator[tuple[int, bytes]]:
    last_filled = first_line
    for number, line in enumerate(lines, first_line):
        if not line.isspace():
            last_filled = number
            yield number, line
        elif number - last_filled > _MAX_BLANK_LINES:
            raise EOFError(f"a long run of blank lines follows line {last_filled:,}")


def _split(number: int, line: bytes, dimensions: int) -> tuple[int, bytes, bytes]:
    """A line's word and its numbers. A few GloVe words hold spaces, such as ". . ."."""
    word, _, numbers = line.rstrip().partition(b" ")
    if numbers.count(b" ") != dimensions - 1:
        word, *values = line.rsplit(maxsplit=dimensions)
        if len(values) < dimensions or any(map(_NUMBER.fullmatch, word.split()[1:])):
            raise _bad_line(number, dimensions)
        numbers = b" ".join(values)
    if len(word) > _MAX_WORD_BYTES or len(line) == _MAX_LINE_BYTES or not numbers:
        raise _bad_line(number, dimensions)
    return number, word, numbers


def _bad_line(number: int, dimensions: int) -> EOFError:
    return EOFError(f"line {number:,} is not a word and {dimensions} numbers")


def _binary_pieces(
    file: IO[bytes], data: bytes, dimensions: int, count: int, is_whole: bool
) -> Iterator[tuple[list[bytes], bytes]]:
    """Each record is a word, a space and float32 values; some writers add a line break."""
    record = re.compile(
        rb"\n?([^ \n]{0,%d}) (.{%d})" % (_MAX_WORD_BYTES, 4 * dimensions), re.DOTALL
    )
    while count:
        data += file.read(4 * _VALUES_PER_PIECE)
        words: list[bytes] = []
        values, start = [], 0
        while len(words) < count and (match := record.match(data, start)):
            words.append(match[1])
            values.append(match[2])
            start = match.end()
        if not words:
            return
        yield words, b"".join(values)
        data, count = data[start:], count - len(words)
    if is_whole and (data + file.read(_MAX_WORD_BYTES)).strip():
        raise EOFError("it holds more than its first line says")
