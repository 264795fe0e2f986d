"""The time and memory that the embed command takes on Fashion-MNIST, by default."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.timing import arguments, print_header, print_row, run_command


def main():
    parser = arguments(__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the pages")
    options = parser.parse_args()
    parts = [datasets.load(options.data, "Fashion-MNIST", part) for part in ("train", "test")]
    images, labels = map(np.concatenate, zip(*parts, strict=True))
    print_header("Images", "Seconds", "Peak memory", "Page")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "fashion-mnist.npz"
        for size in (1_000, 5_000, 70_000):
            np.savez(data, images=images[:size], labels=labels[:size])
            page = Path(options.keep or scratch) / f"map-{size}.html"
            seconds, memory = run_command("embed", data, "-o", page)
            weight = f"{page.stat().st_size / 1e6:.2g} MB"
            print_row(f"{size:,}", f"{seconds:.0f}", f"{memory:.1f} GB", weight)


if __name__ == "__main__":
    main()
