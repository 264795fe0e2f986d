"""What digits lose when they are saved as scanners, cameras and drawing programs save them.

Every figure comes from the commands ``fit`` and ``predict``, run on files.
"""

import contextlib
import csv
import io
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from benchmarks import datasets, timing
from wasserlearn.cli.app import app

METHODS = ("transport", "subspace")


def clean(digit, rng, path):
    Image.fromarray(digit).save(path, "PNG")


def scan(digit, rng, path):
    """Dark on grey, enlarged up to four times, with uneven margins and noise."""
    _jpeg(_on_paper(_enlarged(digit, rng), rng), path)


def shaded_scan(digit, rng, path):
    """Lit by a lamp to one side, so that the far corner is about half as bright."""
    page = _on_paper(_enlarged(digit, rng), rng)
    rows, columns = np.meshgrid(*(np.linspace(-1, 1, side) for side in page.shape), indexing="ij")
    lamp = rng.uniform(-1, 1, 2)
    _jpeg(page / (1 + 0.2 * ((rows - lamp[0]) ** 2 + (columns - lamp[1]) ** 2)), path)


def either_polarity(digit, rng, path):
    page = _on_paper(_enlarged(digit, rng), rng)
    _jpeg(255 - page if rng.random() < 0.5 else page, path)


def turned_photo(digit, rng, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    _jpeg(np.rot90(_on_paper(_enlarged(digit, rng), rng)), path, exif)


def transparent(digit, rng, path):
    black = np.zeros_like(digit)
    Image.fromarray(np.dstack([black, black, black, digit])).save(path, "PNG")


def camera(digit, rng, path):
    counts = rng.normal(2000 + 8.0 * digit, 40)
    Image.fromarray(counts.round().astype(np.uint16)).save(path, "TIFF")


def page(digit, rng, path, shape=(400, 500)):
    """The digit at its own 28 pixels, anywhere on a noisy page with specks."""
    sheet = np.roll(_sheet(shape), rng.integers(shape), axis=(0, 1))
    top, left = rng.integers(10, np.subtract(shape, 38))
    sheet[top : top + 28, left : left + 28] -= 0.55 * digit
    _jpeg(sheet, path)


def photo(digit, rng, path):
    page(digit, rng, path, (3000, 4000))


FORMS = {
    "Noisy JPEG scans of mixed sizes": scan,
    "Transparent PNGs": transparent,
    "16-bit TIFFs with a camera offset": camera,
    "Scans with shading": shaded_scan,
    "Scans of either polarity": either_polarity,
    "Scans with EXIF rotation": turned_photo,
    "On a noisy 500×400 page": page,
    "On a noisy 12-megapixel page": photo,
}


def _enlarged(digit, rng):
    side = rng.integers(28, 113)
    image = np.asarray(Image.fromarray(digit).resize((side, side), Image.Resampling.BILINEAR))
    return np.pad(image, rng.integers(0, side // 4, (2, 2)))


def _on_paper(image, rng):
    paper, ink = rng.uniform(160, 220), rng.uniform(20, 70)
    return rng.normal(paper + (ink - paper) * image / 255, 10)


@cache
def _sheet(shape):
    rng = np.random.default_rng(0)
    return np.float32(rng.normal(190, 10, shape) - 120 * (rng.random(shape) < 2e-4))


def _jpeg(values, path, exif=b""):
    Image.fromarray(values.clip(0, 255).astype(np.uint8)).save(path, "JPEG", quality=75, exif=exif)


def write(form, images, labels, folder):
    rng = np.random.default_rng(len(images))
    for index, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        form(image, rng, folder / str(label) / str(index))
    return folder


def run(*arguments):
    with contextlib.redirect_stderr(io.StringIO()):
        app(list(map(str, arguments)), standalone_mode=False)


@cache
def fit(folder, method):
    model = folder.with_name(f"{folder.name}.{method}")
    run("fit", folder, "-o", model, "--method", method)
    return model


def accuracy(train, test, method):
    answers = test.with_name("answers.csv")
    run("predict", fit(train, method), test, "-o", answers)
    with answers.open() as file:
        return 100 * np.mean([row["label"] == row["file"][0] for row in csv.DictReader(file)])


def main():
    parser = timing.arguments(__doc__)
    parser.add_argument("--tests", type=int, default=1000, help="test images")
    parser.add_argument("--forms", nargs="+", help="only these, by function name, such as scan")
    options = parser.parse_args()
    X, y, X_test, y_test = next(datasets.splits(options.data, "MNIST", 16))
    chosen = np.random.default_rng(0).permutation(len(y_test))[: options.tests]
    timing.print_header("Files", "Method", "Fit and predict", "Fit on clean", "Predict on clean")
    with tempfile.TemporaryDirectory() as scratch:

        def folders(form):
            train = write(form, X, y, Path(scratch, f"{form.__name__}-fit"))
            return train, write(form, X_test[chosen], y_test[chosen], Path(scratch, form.__name__))

        clean_train, clean_test = folders(clean)
        for method in METHODS:
            timing.print_row(
                "Clean", method, f"{accuracy(clean_train, clean_test, method):.1f}", "", ""
            )
        for name, form in FORMS.items():
            if options.forms and form.__name__ not in options.forms:
                continue
            train, test = folders(form)
            pairs = [(train, test), (clean_train, test), (train, clean_test)]
            for method in METHODS:
                timing.print_row(name, method, *(f"{accuracy(*p, method):.1f}" for p in pairs))


if __name__ == "__main__":
    main()
