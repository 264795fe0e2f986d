import gzip
import io
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest

import wasserlearn as wl

IMAGES = np.random.default_rng(0).integers(256, size=(5, 6, 7), dtype=np.uint8)
LABELS = np.array([3, 7, 3, 7, 7], np.uint8)


def idx(values, code=8):
    return (
        struct.pack(f">HBB{values.ndim}I", 0, code, values.ndim, *values.shape) + values.tobytes()
    )


def written(write, *arrays, **named):
    buffer = io.BytesIO()
    write(buffer, *arrays, **named)
    return buffer.getvalue()


@pytest.fixture
def load(tmp_path):
    def read(data, part="train"):
        (tmp_path / "file").write_bytes(data)
        return wl.load_images(tmp_path / "file", part=part)

    return read


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_idx_finds_its_labels(tmp_path, pack):
    (tmp_path / "t10k-images-idx3-ubyte.gz").write_bytes(pack(idx(IMAGES)))
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(idx(LABELS))
    data = wl.load_images(tmp_path / "t10k-images-idx3-ubyte.gz")
    np.testing.assert_array_equal(data.samples, IMAGES)
    np.testing.assert_array_equal(data.labels, LABELS)


def test_idx_is_big_endian(load):
    samples = load(idx(IMAGES.astype(">f4"), 13)).samples
    np.testing.assert_array_equal(samples, IMAGES)
    assert samples.dtype.isnative


@pytest.mark.parametrize(
    "stored",
    [
        np.asfortranarray(IMAGES),
        IMAGES.astype(">f8"),
        IMAGES[..., None],
        IMAGES[:, None],
        np.stack([IMAGES] * 3, axis=-1),
        np.stack([IMAGES] * 3, axis=1),
    ],
)
def test_npy_layouts(load, stored):
    np.testing.assert_allclose(load(written(np.save, stored)).samples, IMAGES, rtol=1e-5)


def test_one_image(load):
    data = load(written(np.save, IMAGES[0]))
    assert (data.samples.shape, data.names) == ((1, 6, 7), ["file"])


@pytest.mark.parametrize("keys", [("images", "labels"), ("X", "y"), ("arr_0", "arr_1")])
def test_npz_with_labels(load, keys):
    names = np.array(["a", "b", "é", "a", "b"])
    data = load(written(np.savez_compressed, **dict(zip(keys, (IMAGES, names), strict=True))))
    np.testing.assert_array_equal(data.samples, IMAGES)
    np.testing.assert_array_equal(data.labels, names)


@pytest.mark.parametrize(
    "keys",
    [
        "train_images train_labels test_images test_labels",
        "x_train y_train x_test y_test",
        "x_train y_train x_val y_val",
    ],
)
def test_training_and_test_arrays_are_never_mixed(load, keys):
    arrays = (IMAGES[:3], LABELS[:3], IMAGES[3:], LABELS[3:])
    file = written(np.savez, **dict(zip(keys.split(), arrays, strict=True)))
    assert load(file).labels.tolist() == [3, 7, 3]
    np.testing.assert_array_equal(load(file, "test").samples, IMAGES[3:])
    assert keys.split()[2] in load(file, "test").notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (written(np.save, np.array([{}], object)), "pickled objects are never loaded"),
        (written(np.save, IMAGES * 1j), "complex"),
        (written(np.save, LABELS), "not images"),
        (written(np.save, IMAGES[:0]), "empty"),
        (written(np.savez, images=IMAGES, labels=LABELS[:4]), "5 images, but labels"),
        (written(np.savez, images=IMAGES.reshape(5, -1), labels=LABELS), "flat rows"),
        (written(np.savez, a=IMAGES, b=IMAGES), "Name its arrays"),
        (written(np.savez, x=IMAGES, y=np.full(5, 2**30, "u4").view("U1")), "not Unicode"),
        (gzip.compress(b"an archive"), "unpack it"),
        (idx(IMAGES)[:-1], "damaged"),
        (idx(IMAGES) + b"\0", "damaged"),
        (struct.pack(">HBB3I", 0, 8, 3, 2**31, 2**31, 28), "limit of 16 GB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(load, data, message):
    with pytest.raises(ValueError, match=message):
        load(data)


def test_a_compression_that_unpacks_without_bound_is_refused(load):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("images.npy", written(np.save, IMAGES))
    with pytest.raises(ValueError, match="not compressed as NumPy"):
        load(buffer.getvalue())


def test_an_array_too_large_for_memory_is_named(load, monkeypatch):
    monkeypatch.setattr(np, "frombuffer", lambda *arguments: np.empty(2**60, "u1"))
    with pytest.raises(ValueError, match="file does not fit in memory"):
        load(idx(IMAGES))


def test_a_header_cannot_claim_memory(load):
    tracemalloc.start()
    with pytest.raises(ValueError, match="damaged"):
        load(struct.pack(">HBB3I", 0, 8, 3, 10**7, 28, 28) + bytes(100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "whole",
    [
        idx(IMAGES),
        gzip.compress(idx(IMAGES), mtime=0),
        written(np.save, IMAGES),
        written(np.savez_compressed, images=IMAGES, labels=LABELS),
    ],
    ids=["idx", "gz", "npy", "npz"],
)
def test_damage_is_named_or_leaves_the_shape(load, corruptions, whole):
    for data in corruptions(whole):
        try:
            samples = load(data).samples
        except ValueError as error:
            assert "file" in str(error)
        else:
            assert samples.shape == IMAGES.shape
