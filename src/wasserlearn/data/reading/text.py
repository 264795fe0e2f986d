"""Bytes to text, for tables and documents."""

from pathlib import Path

from charset_normalizer import from_bytes

MAX_TEXT_BYTES = 2**30
# A short file does not reveal its code page, and a free guess turns "año" into "ańo".
# They rank in this order, since the library's own ranking reads UTF-8's "°C" as "Â°C".
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a Unicode or Windows-1252 file. An error's message follows the file's name."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError("is larger than 1 GB, the limit for text. Split it.")
    matches = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1.0)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in str(match):
        raise ValueError("is not plain text in a known encoding. Save it as UTF-8 text.")
    return str(match)
