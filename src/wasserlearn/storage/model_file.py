"""Model files: an uncompressed npz archive of plain arrays, with a JSON header. Never a pickle."""

import io
import json
import math
import zipfile
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from wasserlearn.core.files import PathLike, whole_file
from wasserlearn.storage.encoding import PLAIN_KINDS, UnknownPartError, decode, encode

FORMAT = "wasserlearn model"
FORMAT_VERSION = 1
_HEADER = "wasserlearn.json"
_NAME_OFFSET = 30  # Where a zip file holds the name of its first member.


def save(model: Any, path: PathLike) -> None:
    """Write a model to a file, whole or not at all.

    Parameters
    ----------
    model : object
        A wasserlearn estimator, transformer or metric, or a scikit-learn ``Pipeline`` of them.
    path : str or path
        The file to write, under exactly this name.
    """
    arrays: list[np.ndarray] = []
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": version("wasserlearn"),
        "model": encode(model, arrays, type(model).__name__),
        "n_arrays": len(arrays),
    }
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        with archive.open(_HEADER, "w") as member:
            member.write(json.dumps(header).encode("ascii"))
        for index, array in enumerate(arrays):
            with archive.open(f"{index}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def load(path: PathLike) -> Any:
    """Read a model that :func:`save` wrote, in this release or any earlier one.

    No code in the file is run, and the memory taken is in proportion to its size.

    Raises
    ------
    ValueError
        If the file is not a model, is damaged, or needs a newer release.
    """
    with Path(path).open("rb") as file:
        if not file.read(_NAME_OFFSET + len(_HEADER)).endswith(_HEADER.encode()):
            raise ValueError(
                f"{path} is not a wasserlearn model file. "
                "Make one with `wasserlearn fit` or wasserlearn.save."
            )
        try:
            return _read(file)
        except UnknownPartError as part:
            raise ValueError(
                f"{path} uses {part}, which wasserlearn {version('wasserlearn')} does not know. "
                "If a newer release saved it, upgrade to open it."
            ) from None
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # zipfile, json and NumPy raise a dozen kinds on bad bytes.
            raise ValueError(
                f"{path} is damaged or incomplete ({error}). Copy it afresh, or fit it again."
            ) from error


def _read(file: BinaryIO) -> Any:
    file_size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        header = json.loads(_stored_bytes(archive, _HEADER, file_size))
        if header["format_version"] > FORMAT_VERSION:
            raise UnknownPartError(f"format version {header['format_version']}")
        if sum(member.compress_size for member in archive.infolist()) > file_size:
            raise ValueError("its parts are larger than the whole")
        names = (f"{index}.npy" for index in range(header["n_arrays"]))
        arrays = [_array(_stored_bytes(archive, name, file_size)) for name in names]
    return decode(header["model"], arrays)


def _stored_bytes(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    """A member, checked against its CRC. Nothing is inflated, so it is no larger than the file."""
    member = archive.getinfo(name)
    if member.compress_type != zipfile.ZIP_STORED or member.compress_size > limit:
        raise ValueError(f"{name} is not stored as it was written")
    return archive.read(member)


def _array(content: bytes) -> np.ndarray:
    """Unlike ``numpy.load``, this allocates only once the shape agrees with the bytes at hand."""
    stream = io.BytesIO(content)
    npy.read_magic(stream)
    shape, _, dtype = npy.read_array_header_1_0(stream)
    size = math.prod(shape) * dtype.itemsize
    if dtype.kind not in PLAIN_KINDS or dtype.itemsize == 0 or size != len(content) - stream.tell():
        raise ValueError(f"an array of {dtype} and shape {shape} does not match its bytes")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
