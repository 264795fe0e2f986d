import sys

import numpy as np
import pytest
from skimage import color, data

import wasserlearn as wl


def test_the_face_is_cropped_wherever_it_is_and_images_without_one_are_listed():
    portrait = color.rgb2gray(data.astronaut())[:260, 80:380]
    moved = np.roll(portrait, (40, -50), axis=(0, 1))
    images = [portrait, np.ones((90, 90)), moved, np.ones((4, 400)), np.full((50, 50), np.nan)]
    faces = wl.crop_faces(wl.Dataset(images, np.arange(5), list("abcde")), size=32)
    assert (faces.labels.tolist(), list(faces.skipped)) == ([0, 2], ["b", "d", "e"])
    assert faces.samples.shape == (2, 32, 32)
    assert np.corrcoef(faces.samples.reshape(2, -1))[0, 1] > 0.7


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "skimage.feature", None)
    with pytest.raises(ImportError, match="pip install scikit-image"):
        wl.crop_faces(np.ones((1, 30, 30)))
