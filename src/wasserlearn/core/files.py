"""Outputs are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse an output that cannot be written, so that no long run is wasted on it."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not is_stream(path) and not os.access(path.parent, os.W_OK):
        raise ValueError(f"Cannot write {path}: its folder is read-only. Choose another.")


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Give a draft to write to, which replaces ``path`` only if the block succeeds."""
    check_writable(path)
    if is_stream(Path(path)):
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.draft{target.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def is_stream(path: Path) -> bool:
    """A pipe or a device such as /dev/null must be written to, never replaced."""
    return path.exists() and not path.is_file()
