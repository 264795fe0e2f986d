"""Images in array files: NumPy's .npy and .npz, and IDX (the format of MNIST), gzipped or not."""

import io
import math
import re
import struct
import sys
import zipfile
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from numpy.lib import format as npy

from wasserlearn.data.dataset import Dataset
from wasserlearn.data.reading.image_files import grey_values
from wasserlearn.data.reading.listing import PART_WORDS
from wasserlearn.data.reading.unpacking import GZIP_MAGIC, MAX_ARRAY_BYTES, naming, unzipped

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_ZIP_MAGIC = (b"PK\3\4", b"PK\5\6")
_IMAGE_KEYS = ("images", "image", "x", "data", "arr_0")
_LABEL_KEYS = ("labels", "label", "y", "targets", "target", "arr_1")
# zipfile unpacks the other methods without any bound.
_NUMPYS_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_HEADER_DAMAGE = (ValueError, SyntaxError, TypeError, TokenError)


def array_format(path: Path) -> str | None:
    """``"npy"``, ``"npz"``, ``"idx"`` or None, by the file's first bytes."""
    with path.open("rb") as file:
        head = file.read(6)
    if head == npy.MAGIC_PREFIX:
        return "npy"
    if head.startswith(_ZIP_MAGIC):
        return "npz"
    is_idx = len(head) > 3 and head[:2] == b"\0\0" and head[2] in _IDX_TYPES
    return "idx" if is_idx or head.startswith(GZIP_MAGIC) else None


def read_arrays(path: Path, part: str) -> Dataset:
    """The images of an array file at their full size, named by index, and any labels."""
    kind = array_format(path)
    if kind == "npz":
        return _read_npz(path, part)
    labels = None
    if kind == "idx" and (sibling := _labels_file(path)):
        with unzipped(sibling) as file, naming(sibling):
            labels = _read_idx(file)
    with unzipped(path) as file, naming(path):
        return _dataset(path.name, _read_npy(file) if kind == "npy" else _read_idx(file), labels)


def _read_values(file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Read in pieces, so that memory follows the bytes present and not a header's claim."""
    size = math.prod(shape) * dtype.itemsize
    if size <= 0 or min(shape, default=1) < 0:
        raise ValueError(f"holds an empty array, of shape {shape}.")
    if size > MAX_ARRAY_BYTES:
        raise ValueError(f"claims an array of shape {shape}, past the limit of 16 GB. Split it.")
    data = bytearray()
    while len(data) <= size and (piece := file.read(min(size + 1 - len(data), 2**22))):
        data += piece
    if len(data) != size:
        raise EOFError(f"its length does not fit its header's shape, {shape}")
    return np.frombuffer(data, dtype).astype(dtype.newbyteorder("="), copy=False)


def _read_npy(file: IO[bytes]) -> np.ndarray:
    head = io.BytesIO(file.read(2**14))  # A damaged header may claim gigabytes for itself.
    try:
        is_first_version = npy.read_magic(head) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(head)
    except _HEADER_DAMAGE:
        raise OSError("its header cannot be read") from None
    file.seek(head.tell())
    if dtype.kind not in "biufSU":
        raise ValueError(
            f"holds an array of type {dtype}. Save real numbers, and text labels as "
            "numpy.array(labels, dtype=str): pickled objects are never loaded."
        )
    values = _read_values(file, shape, dtype)
    if dtype.kind == "U" and values.view(np.uint32).max() > sys.maxunicode:
        raise OSError("its text is not Unicode")
    return values.reshape(shape, order="F" if is_fortran else "C")


def _read_idx(file: IO[bytes]) -> np.ndarray:
    zeros, code, n_axes = struct.unpack(">HBB", file.read(4))
    if zeros or code not in _IDX_TYPES or not 1 <= n_axes <= 4:
        raise ValueError("is not an IDX file. If it is an archive, unpack it first.")
    shape = struct.unpack(f">{n_axes}I", file.read(4 * n_axes))
    return _read_values(file, shape, np.dtype(_IDX_TYPES[code])).reshape(shape)


def _labels_file(path: Path) -> Path | None:
    """The labels beside train-images-idx3-ubyte are train-labels-idx1-ubyte."""
    name = re.sub(r"idx\d", "idx1", path.name.replace("images", "labels")).removesuffix(".gz")
    siblings = [path.with_name(name + ending) for ending in ("", ".gz") if "images" in path.name]
    return next((sibling for sibling in siblings if sibling.is_file()), None)


def _read_npz(path: Path, part: str) -> Dataset:
    with naming(path), zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        keys = {name.removesuffix(".npy").lower(): name for name in members}

        def find(candidates: tuple[str, ...], part: str) -> str | None:
            forms = ("{0}_{1}", "{1}_{0}") if part else ("{1}",)
            names = (form.format(part, key) for key in candidates for form in forms)
            return next((name for name in names if name in keys), None)

        def read(key: str | None) -> np.ndarray | None:
            return None if key is None else _read_npy(archive.open(keys[key]))

        words = ("", *PART_WORDS[part], *chain(*PART_WORDS.values()))
        parts = [word for word in words if find(_IMAGE_KEYS, word)]
        if not keys:
            raise ValueError("holds no NumPy arrays. Unpack an archive; save a spreadsheet as CSV.")
        if any(member.compress_type not in _NUMPYS_METHODS for member in archive.infolist()):
            raise ValueError("is not compressed as NumPy does it. Save it with numpy.savez.")
        if not parts and len(keys) > 1:
            raise ValueError(f"holds {', '.join(keys)}. Name its arrays 'images' and 'labels'.")
        chosen = parts[0] if parts else ""
        key = find(_IMAGE_KEYS, chosen) or next(iter(keys))
        labels = read(find(_LABEL_KEYS, chosen)) if len(keys) > 1 else None
        notes = (f"Read only {key} from {path.name}.",) if len(set(parts)) > 1 else ()
        name = f"{path.name}:{key}" if chosen else path.name
        images = _read_npy(archive.open(keys[key]))
        return _dataset(name, images, labels, read(find(("groups",), chosen)), notes)


def _dataset(
    name: str,
    values: np.ndarray,
    labels: np.ndarray | None,
    groups: np.ndarray | None = None,
    notes: tuple[str, ...] = (),
) -> Dataset:
    images = _as_images(values, is_batch=labels is not None)
    n = len(images)
    return Dataset(
        images,
        _column("labels", labels, n),
        [f"{name}[{index}]" for index in range(n)] if n > 1 else [name],
        groups=_column("groups", groups, n),
        pixel_sizes=np.ones(n),
        offsets=np.zeros((n, 2)),
        notes=notes,
    )


def _as_images(values: np.ndarray, is_batch: bool) -> np.ndarray:
    """An ``(n, h, w)`` array from one image or several, grey or in colour."""
    if values.dtype.kind not in "biuf" or not 2 <= values.ndim <= 4:
        raise ValueError(
            f"holds an array of shape {values.shape} and type {values.dtype}, not images. "
            "Give numbers of shape (n, h, w)."
        )
    if values.ndim == 2 and is_batch:
        raise ValueError(f"holds flat rows, of shape {values.shape}. Reshape them to (n, h, w).")
    if values.ndim == 4 and values.shape[-1] not in (1, 3, 4):
        if values.shape[1] not in (1, 3, 4):
            raise ValueError(f"holds volumes, of shape {values.shape}. Give 2-D slices, (n, h, w).")
        values = np.moveaxis(values, 1, -1)
    if values.ndim == 4 or (values.ndim == 3 and values.shape[-1] in (1, 3, 4) and not is_batch):
        return np.stack([grey_values(image) for image in values.reshape(-1, *values.shape[-3:])])
    return values.reshape(-1, *values.shape[-2:])


def _column(kind: str, values: np.ndarray | None, n: int) -> np.ndarray | None:
    if values is None:
        return None
    if values.shape not in ((n,), (n, 1)):
        raise ValueError(f"has {n} images, but {kind} of shape {values.shape}. Give one for each.")
    return (np.char.decode(values) if values.dtype.kind == "S" else values).reshape(n)
