"""Bytes to text, for tables and documents."""

from pathlib import Path

from charset_normalizer import from_bytes

MAX_TEXT_BYTES = 2**30


def read_text(path: Path) -> str:
    """A file's text, whatever its encoding. The error's message follows the file's name."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError("is larger than 1 GB, the limit for text. Split it.")
    match = from_bytes(path.read_bytes()).best()
    if match is None:
        raise ValueError("is not text in a known encoding. Save it as UTF-8.")
    return str(match)
