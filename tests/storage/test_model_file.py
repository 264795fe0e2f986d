import datetime
import io
import json
import pickle
import tracemalloc
import zipfile

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import wasserlearn as wl

FEATURES = np.eye(4) + 0.1


@pytest.fixture
def saved(tmp_path):
    wl.save(wl.NearestSubspace().fit(FEATURES, list("abab")), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change_header=lambda header: None, members=(), compression=zipfile.ZIP_STORED):
    """Alter a model file, keeping its checksums right."""
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(contents["wasserlearn.json"])
    change_header(header)
    contents |= {"wasserlearn.json": json.dumps(header), **dict(members)}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    "classes",
    [
        np.array([3, 7], np.uint8),
        np.array([False, True]),
        np.array([-1.0, 2.0]),
        np.array(["007", "猫 \udcff"]),
        np.array(["<b>", "=1+1"], object),
        np.array([2**70, 2**71], object),
        np.array([b"a", b"\xff"]),
        np.array([b"a", b"\xff"], object),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[D]"),
        np.array([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]),
        np.fromiter([(1, "a"), (2, "b")], object),
    ],
    ids=lambda classes: repr(classes[0]),
)
def test_any_label_type_comes_back(tmp_path, classes):
    labels = classes[[0, 1, 0, 1]]
    wl.save(wl.NearestSubspace().fit(FEATURES, labels), tmp_path / "model")
    predicted = wl.load(tmp_path / "model").predict(FEATURES)
    assert predicted.dtype == labels.dtype
    assert predicted.tolist() == labels.tolist()


def test_a_random_state_goes_on_where_it_was(tmp_path):
    model = wl.WassersteinEmbedding(random_state=np.random.RandomState(3))
    wl.save(model, tmp_path / "model")
    assert wl.load(tmp_path / "model").random_state.rand() == model.random_state.rand()


def test_the_file_is_an_npz_archive(saved):
    with np.load(saved, allow_pickle=False) as arrays:
        header = json.loads(arrays["wasserlearn.json"])
        assert header["format_version"] == 1
        assert arrays[str(header["model"]["state"]["classes_"]["index"])].tolist() == ["a", "b"]


@pytest.mark.parametrize("step", [LogisticRegression(), FunctionTransformer(print)])
def test_a_foreign_step_is_refused_and_the_old_file_stays(saved, step):
    before = saved.read_bytes()
    with pytest.raises(ValueError, match=f"Pipeline.steps.*{type(step).__name__}"):
        wl.save(make_pipeline(wl.RadonCDT(), step), saved)
    assert saved.read_bytes() == before


def test_a_failed_write_leaves_the_old_file(saved, monkeypatch):
    def disk_full(*arguments, **options):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", disk_full)
    with pytest.raises(OSError, match="No space"):
        wl.save(wl.load(saved), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_other_files_are_not_models(tmp_path):
    np.savez(tmp_path / "arrays.npz", images=FEATURES)
    (tmp_path / "pickle").write_bytes(pickle.dumps(wl.NearestSubspace()))
    (tmp_path / "empty").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="is not a wasserlearn model"):
            wl.load(path)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda header: header.update(format_version=2), "format version 2"),
        (lambda header: header["model"].update({"class": "Popen"}), "class 'Popen'"),
        (lambda header: header["model"]["options"].update(depth=3), "option 'depth'"),
        (lambda header: header["model"]["state"].update(predict=3), "attribute 'predict'"),
        (lambda header: header["model"].update(type="set"), "type 'set'"),
    ],
)
def test_a_newer_file_says_what_is_unknown(saved, change, named):
    rewrite(saved, change)
    with pytest.raises(ValueError, match=f"{named}.*upgrade"):
        wl.load(saved)


def test_an_option_newer_than_the_file_gets_its_default(saved):
    rewrite(saved, lambda header: header["model"]["options"].pop("max_rank"))
    assert wl.load(saved).max_rank == wl.NearestSubspace().max_rank


@pytest.mark.parametrize(("dtype", "shape"), [("<f8", (10**12,)), ("|O", (1,)), ("<U0", (10**12,))])
def test_an_array_that_lies_is_refused(saved, dtype, shape):
    content = io.BytesIO()
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(content, header)
    rewrite(saved, members={"0.npy": content.getvalue() + bytes(8)})
    with pytest.raises(ValueError, match="damaged"):
        wl.load(saved)


def test_nothing_is_inflated(saved):
    rewrite(saved, compression=zipfile.ZIP_DEFLATED)
    with pytest.raises(ValueError, match="damaged"):
        wl.load(saved)


def test_a_cut_or_corrupted_file_is_refused_or_else_unharmed(saved):
    whole, expected = saved.read_bytes(), wl.load(saved).class_distances(FEATURES)
    rng = np.random.default_rng(0)
    tracemalloc.start()
    try:
        for length in rng.integers(len(whole), size=100):
            saved.write_bytes(whole[:length])
            with pytest.raises(ValueError, match=r"incomplete|not a wasserlearn model"):
                wl.load(saved)
        for start in rng.integers(len(whole) - 4, size=400):
            noise = rng.bytes(rng.integers(1, 5))
            saved.write_bytes(whole[:start] + noise + whole[start + len(noise) :])
            try:
                model = wl.load(saved)
            except ValueError as error:
                assert str(error).startswith(str(saved))
            else:
                np.testing.assert_array_equal(model.class_distances(FEATURES), expected)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()
