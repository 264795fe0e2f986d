"""Draw the README's picture from real results: ``python docs/images/overview.py``."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

import wasserlearn as wl

LEFT_OUT, PER_CLASS = 4, 8


def stamp(ax, image, x, y, side, colour=(0, 0, 0)):
    ink = np.zeros((*image.shape, 4))
    ink[..., :3] = colour[:3]
    ink[..., 3] = image / image.max()
    ax.imshow(ink, extent=(x - side / 2, x + side / 2, y - side / 2, y + side / 2))


images, labels = wl.make_digits(size=40)
order = np.random.default_rng(0).permutation(len(labels))
new, rest = order[:200], order[500:]
known = [digit for digit in range(10) if digit != LEFT_OUT]
train = np.concatenate([rest[labels[rest] == digit][:PER_CLASS] for digit in known])
answers = wl.OpenSetClassifier().fit(images[train], labels[train]).predict(images[new])
embedding = wl.WassersteinEmbedding("tsne", metric="oriented", random_state=0)
places = embedding.fit_transform(images[new])

figure = Figure((12, 4.2), layout="constrained")
learned, answered, mapped = figure.subplots(1, 3)
for index, row in enumerate(train):
    stamp(learned, images[row], index % PER_CLASS, -(index // PER_CLASS), 1.15)
learned.set(title="Learn from 8 examples each, with no 4", xlim=(-1, 8), ylim=(-8.5, 0.5))

for index, (row, answer) in enumerate(zip(new[:30], answers, strict=False)):
    x, y = index % 6, -1.2 * (index // 6)
    stamp(answered, images[row], x, y, 1)
    text, colour = ("unknown", "C3") if answer == -1 else (answer, "C0")
    answered.text(x, y - 0.6, text, color=colour, ha="center", weight="bold", size=9)
answered.set(title="Label new images, or answer “unknown”", xlim=(-0.5, 5.5), ylim=(-5.5, 0.5))

for row, place in zip(new, (places - places.min(axis=0)) / np.ptp(places, axis=0), strict=True):
    stamp(mapped, images[row], *place, 0.065, colormaps["tab10"](labels[row]))
mapped.set(title="Map them, without labels", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))

for ax in figure.axes:
    ax.axis("off")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=110, bbox_inches="tight")
