import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def glyph():
    """A grey F on black: no turn or flip leaves it unchanged."""
    image = np.zeros((30, 24), np.uint8)
    image[5:25, 6:10] = 255
    image[5:9, 10:19] = 200
    image[13:17, 10:16] = 150
    return image


@pytest.fixture
def save(tmp_path, glyph):
    """Write an image, as a PNG unless told otherwise, and return its path."""

    def write(name, image=glyph, format="PNG", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = image if isinstance(image, Image.Image) else Image.fromarray(image)
        picture.save(path, format, **options)
        return path

    return write


@pytest.fixture
def corruptions():
    """Seeded damage to a file's bytes: cuts, and changed bytes, most of them in the header."""

    def damage(data, count=120):
        rng = np.random.default_rng(0)
        for trial in range(count):
            damaged = bytearray(data)
            reach = min(len(data), 24 if trial % 2 else len(data))
            if trial % 3 == 0:
                del damaged[rng.integers(reach) :]
            else:
                for place in rng.integers(reach, size=rng.integers(1, 4)):
                    damaged[place] = rng.choice([0, 255, 127, ord("9"), rng.integers(256)])
            yield bytes(damaged)

    return damage
