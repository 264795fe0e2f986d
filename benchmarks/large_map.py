"""The time and memory that the embed and compare commands take on Fashion-MNIST, by default."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.timing import arguments, print_header, print_row


def measure(*command):
    """The seconds and the peak gigabytes of one command, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "wasserlearn", *command], stdout=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9


def main():
    parser = arguments(__doc__)
    parser.add_argument("--embed", type=int, nargs="*", default=[1_000, 5_000, 70_000])
    parser.add_argument("--compare", type=int, nargs="*", default=[1_000])
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the pages")
    options = parser.parse_args()
    parts = [datasets.load(options.data, "Fashion-MNIST", part) for part in ("train", "test")]
    images, labels = map(np.concatenate, zip(*parts, strict=True))
    print_header("Command", "Images", "Seconds", "Peak memory", "Page")
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) / "fashion-mnist.npz"
        for command in ("embed", "compare"):
            for size in getattr(options, command):
                np.savez(data, images=images[:size], labels=labels[:size])
                page = Path(options.keep or scratch) / f"{command}-{size}.html"
                seconds, memory = measure(command, data, "-o", page)
                weight = f"{page.stat().st_size / 1e6:.2g} MB"
                print_row(command, f"{size:,}", f"{seconds:.0f}", f"{memory:.1f} GB", weight)


if __name__ == "__main__":
    main()
