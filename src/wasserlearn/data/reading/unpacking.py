"""What the readers of array and word-vector files share."""

import gzip
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_ARRAY_BYTES = 2**34
GZIP_MAGIC = b"\x1f\x8b"
# What gzip and zipfile raise on damaged bytes.
_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def unzipped(path: Path) -> Iterator[Any]:
    """Open a file for reading bytes, through gzip if it is compressed."""
    with path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn a reader's errors into a ValueError that starts with the file's name."""
    try:
        yield
    except _DAMAGE as error:
        cause = str(error) or "it ends early"
        raise ValueError(f"{path} is damaged ({cause}). Copy or save it again.") from None
    except MemoryError:
        raise ValueError(f"{path} does not fit in memory. Split it.") from None
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
