"""Every class survives saving, and the files of every release still open."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import wasserlearn as wl
from wasserlearn.storage.classes import MODULES, loadable_class

SCRIPT = runpy.run_path(str(Path(__file__).with_name("make_fixtures.py")))
RELEASED = sorted(SCRIPT["FIXTURES"].glob("*/*.model"))


def test_every_public_estimator_is_loadable():
    public = [getattr(wl, name) for name in wl.__all__ if name[0].isupper()]
    bases = (wl.Metric, wl.FeatureMetric)  # For users to subclass.
    estimators = [cls for cls in public if issubclass(cls, BaseEstimator) and cls not in bases]
    assert [cls for cls in estimators if loadable_class(cls.__name__) is not cls] == []


def test_a_loaded_model_answers_exactly_as_the_saved_one(tmp_path):
    for name, model, samples in SCRIPT["fitted_models"]():
        wl.save(model, tmp_path / name)
        loaded = wl.load(tmp_path / name)
        assert repr(loaded) == repr(model)
        np.testing.assert_equal(
            SCRIPT["answers"](loaded, samples), SCRIPT["answers"](model, samples), err_msg=name
        )


def test_released_files_cover_every_loadable_class():
    headers = b"".join(path.read_bytes() for path in RELEASED)
    assert [name for name in MODULES if f'"class": "{name}"'.encode() not in headers] == []


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_gives_the_answers_that_it_gave(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        expected = dict(arrays)
    found = SCRIPT["answers"](wl.load(path), expected.pop("input"))
    assert expected
    for method, values in expected.items():
        if values.dtype.kind == "f":  # Other processors round differently.
            np.testing.assert_allclose(found[method], values, atol=1e-3 * np.abs(values).max())
        else:
            np.testing.assert_array_equal(found[method], values)
