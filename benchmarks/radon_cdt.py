"""The Radon-CDT and the classifiers, timed beside torchcdt and PyTransKit.

The peers are installed with ``pip install torch torchcdt pytranskit six tqdm``.
"""

import contextlib
import io
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import wasserlearn as wl
from benchmarks import datasets
from benchmarks.timing import best_seconds, print_header, print_row, run_parts

DEGREES = np.arange(45) * 4.0


def torchcdt_rate(images):
    """Images a second on one core, at the best of three batch sizes."""
    import torch
    from torchcdt.functional import rcdt

    torch.set_num_threads(1)
    theta = torch.tensor(DEGREES, dtype=torch.float32)
    tensor = torch.tensor(images, dtype=torch.float32)[:, None]

    def rate(size):
        return size / best_seconds(lambda: rcdt(tensor[:size], theta=theta, circle=False))

    return max(map(rate, (16, 64, 256) if images[0].size < 2000 else (1, 4, 16)))


def pytranskit_rate(images):
    from pytranskit.optrans.continuous.radoncdt import RadonCDT

    peer, flat = RadonCDT(DEGREES), np.ones(images.shape[1:])
    return 8 / best_seconds(
        lambda: [peer.forward([0, 1], flat, [0, 1], x / 1.0) for x in images[:8]]
    )


def pytranskit_predictions(X_train, y_train, X_test):
    from pytranskit.classification.rcdt_ns import RCDT_NS

    classes, codes = np.unique(y_train, return_inverse=True)
    peer = RCDT_NS(len(classes), DEGREES, rm_edge=True)
    with contextlib.redirect_stdout(io.StringIO()):
        peer.fit(X_train / 255, codes)
        return classes[peer.predict(X_test / 255)]


def our_rate(images, n_jobs):
    transform = wl.RadonCDT(n_jobs=n_jobs).fit(images)
    return len(images) / best_seconds(lambda: transform.transform(images), repeats=5)


def transform(folder):
    print_header("Images/s", "Ours, one core", "torchcdt", "PyTransKit", "All cores against one")
    for name, n in [("MNIST", 60_000), ("Fashion-MNIST", 60_000), ("COIL-20", 1_440)]:
        images, _ = datasets.sample(folder, name, n)
        ours = our_rate(images, n_jobs=1)
        peers = [
            f"{x:,.0f} ({ours / x:,.0f}×)" for x in (torchcdt_rate(images), pytranskit_rate(images))
        ]
        print_row(name, f"{ours:,.0f}", *peers, f"{our_rate(images, n_jobs=-1) / ours:.2f}×")


def classifiers(folder):
    X, y, X_test, y_test = next(datasets.splits(folder, "MNIST", 256))
    print_header("Fit 2,560 digits, predict 10,000", "Seconds", "Speed-up", "Accuracy")
    start = time.perf_counter()
    accuracy = np.mean(pytranskit_predictions(X, y, X_test) == y_test)
    peer = time.perf_counter() - start
    print_row("PyTransKit", f"{peer:.1f}", "", f"{accuracy:.1%}")
    for model in (wl.RadonSubspaceClassifier(), wl.TransportClassifier()):
        seconds = best_seconds(lambda model=model: model.fit(X, y).predict(X_test))
        accuracy = model.score(X_test, y_test)
        print_row(
            type(model).__name__, f"{seconds:.2f}", f"{peer / seconds:.0f}×", f"{accuracy:.1%}"
        )


def limits(folder):
    X, y, X_test, _ = next(datasets.splits(folder, "MNIST", None))
    every_digit = np.concatenate([X, X_test])
    print_header("All of MNIST", "Fit", "Its memory", "Model", "Predicting 70,000", "One image")
    for model in (wl.RadonSubspaceClassifier(), wl.TransportClassifier()):
        model.fit(X[::600], y[::600])
        seconds, memory = cost(model.fit, X, y)
        with tempfile.NamedTemporaryFile() as file:
            wl.save(model, file.name)
            size = Path(file.name).stat().st_size
        predicting = "{:.1f} s, {:.0f} MB".format(*cost(model.predict, every_digit))
        single = best_seconds(lambda model=model: model.predict(X_test[:1]), repeats=20)
        cells = f"{seconds:.0f} s", f"{memory:,.0f} MB", f"{size / 1e6:.1f} MB", predicting
        print_row(type(model).__name__, *cells, f"{single * 1e3:.1f} ms")


def cost(work, *arguments):
    """Seconds, and the peak of the megabytes that were allocated."""
    tracemalloc.start()
    seconds = best_seconds(lambda: work(*arguments), repeats=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


if __name__ == "__main__":
    run_parts(__doc__, transform, classifiers, limits)
