"""How fast files are read and backgrounds removed, beside plain loops over Pillow and NumPy."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import wasserlearn as wl
from benchmarks import datasets, scans, timing


def pillow_loop(folder):
    return [np.asarray(Image.open(path).convert("L")) for path in folder.glob("*/*")]


def line_loop(path):
    with path.open() as file:
        return {word: np.array(values, np.float32) for word, *values in map(str.split, file)}


def scene(digit, rng, path):
    """A colour photo with detail everywhere, so that there is no small object to cut out."""
    colours = Image.fromarray(rng.integers(256, size=(150, 200, 3), dtype=np.uint8))
    colours.resize((4000, 3000), Image.Resampling.BILINEAR).save(path, "JPEG", quality=90)


def report(name, work, loop=None):
    ours = timing.best_seconds(work, 2)
    plain = loop and timing.best_seconds(loop, 1)
    timing.print_row(name, f"{ours:.3f}", f"{plain:.2f} ({plain / ours:.1f}×)" if loop else "")


def images(data, scratch):
    digits, labels = datasets.sample(data, "MNIST", 20_000)
    for name, form, count in [
        ("20,000 PNGs of 28×28", scans.clean, 20_000),
        ("10 photos of 12 megapixels", scene, 10),
        ("10 pages of 12 megapixels, a digit cut out of each", scans.photo, 10),
    ]:
        folder = scans.write(form, digits[:count], labels[:count], scratch / form.__name__)
        report(name, lambda f=folder: wl.load_images(f), lambda f=folder: pillow_loop(f))
    noisy = np.random.default_rng(0).normal(190 - 0.55 * digits, 10).clip(0, 255).astype(np.uint8)
    for name, batch in [("clean", digits), ("scanned", noisy)]:
        foreground = wl.Foreground(n_jobs=1).fit(batch)
        report(
            f"Foreground, 20,000 {name} digits, one core",
            lambda f=foreground, x=batch: f.transform(x),
        )


def documents(scratch):
    rng = np.random.default_rng(0)
    words = np.array([f"w{index}" for index in range(100_000)])
    rows = [" ".join(f"{value:.5f}" for value in row) for row in rng.normal(size=(1000, 100))]
    path = scratch / "vectors.txt"
    path.write_text("".join(f"{word} {rows[index % 1000]}\n" for index, word in enumerate(words)))
    report(
        "100,000 text vectors of 100 dimensions",
        lambda: wl.load_word_vectors(path),
        lambda: line_loop(path),
    )
    vectors = wl.load_word_vectors(path)
    frequencies = 1 / np.arange(1, len(words) + 1)
    corpus = rng.choice(words, 10**6, p=frequencies / frequencies.sum())
    for count in (5000, 10):
        texts = [" ".join(text) for text in corpus.reshape(count, -1)]
        for kind, given in [("given", vectors), ("learned", None)]:
            reader = wl.DocumentMeasures(given)
            name = f"Measures of {count:,} texts of {10**6 // count:,} words, {kind} vectors"
            report(name, lambda r=reader, x=texts: r.fit_transform(x))


def main():
    options = timing.arguments(__doc__).parse_args()
    timing.print_header("Work", "Seconds", "A plain loop")
    with tempfile.TemporaryDirectory() as scratch:
        images(options.data, Path(scratch))
        documents(Path(scratch))


if __name__ == "__main__":
    main()
