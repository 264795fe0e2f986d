"""Printed Chinese characters, moved and scaled at random."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from wasserlearn import place

DEBIAN_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc")  # From fonts-wqy-zenhei.
_SIDE = 64


def make_characters(per_class, font=DEBIAN_FONT, n_classes=1000, seed=0):
    """64×64 uint8 images of characters 29 to 48 pixels tall, and the characters as labels."""
    characters = common_characters(n_classes)
    typeface = ImageFont.truetype(font, 48)
    glyphs = np.stack([_glyph(character, typeface) for character in characters])
    if len(np.unique(glyphs, axis=0)) < n_classes:
        raise ValueError(f"{font} lacks some Chinese characters. Choose another font.")
    images = place(np.repeat(glyphs, per_class, axis=0), _SIDE, (0, 7), (0.6, 1.0), seed)
    return images, np.repeat(characters, per_class)


def common_characters(count):
    """The first characters of GB 2312's level one, which holds the 3,755 in commonest use."""
    codes = (bytes([0xB0 + index // 94, 0xA1 + index % 94]) for index in range(count))
    return [code.decode("gb2312") for code in codes]


def _glyph(character, typeface):
    canvas = Image.new("L", (_SIDE, _SIDE))
    ImageDraw.Draw(canvas).text((_SIDE / 2, _SIDE / 2), character, 255, typeface, anchor="mm")
    return np.asarray(canvas)
