"""Experiments of "Radon cumulative distribution transform subspace modeling for image
classification" (Shifat-E-Rabbi et al.): its Figures 7 to 11."""

from functools import partial

import wasserlearn as wl
from benchmarks.datasets import draw
from experiments import methods, sets
from experiments.methods import ABLATIONS, NETWORKS, OURS, RESNET, SHALLOW, SUBSPACE, VGG
from experiments.runner import Experiment, panels

SIZES = (1, 4, 16, 64, 256, 1024)

# The most training images a class: for wasserlearn's classifiers, and for the shallow CNN.
LARGEST = {
    sets.CHARACTERS: (4, 1),
    "MNIST": (1024, 256),
    sets.AFFINE: (256, 256),
    sets.BEAMS: (64, 64),
    "Sign language": (64, 64),
    "Brain MRI": (16, 16),
    "CIFAR-10": (256, 256),
    sets.AFFINE_FAR: (256, 256),
    sets.BEAMS_FAR: (64, 64),
}
LARGEST_TIMED = {SHALLOW: 16, RESNET: 1, VGG: 1}  # Timing trains a network once more.
FAR = (sets.AFFINE_FAR, sets.BEAMS_FAR)


def curves(set_names, method_names, run):
    """Every method sees the same draws of training images, and the same test images."""
    for set_name, data in run.available(set_names, sets.load):
        for method, model in run.available(method_names, methods.build):
            largest = _largest(run, set_name, method)
            for per_class in (size for size in SIZES if size <= largest):
                for repeat in range(_repeats(run, method, per_class * len(set(data.labels)))):
                    rows = draw(data.labels, per_class, repeat)
                    train = data.images[rows], data.labels[rows]
                    scores = run.once(methods.score, model, *train, *data[2:])
                    cell = {"data": set_name, "method": method, "per_class": per_class}
                    yield cell | {"repeat": repeat} | scores


def _repeats(run, method, n_images):
    """The paper's ten, where there is time for them."""
    if run.quick:
        return 1
    if method in OURS or (method == SHALLOW and n_images <= 200):
        return 10
    return 3 if method in ABLATIONS else 1


def _largest(run, set_name, method):
    ours, shallow = LARGEST[set_name]
    if run.quick:
        return 1 if set_name == sets.CHARACTERS else 16
    if method in (RESNET, VGG):
        return 16 if set_name == sets.AFFINE else 0
    return shallow if method == SHALLOW else min(ours, 64) if method in ABLATIONS else ours


def draw_curves(table):
    figure, parts = panels(table, "data")
    for ax, rows in parts:
        wl.plot_learning_curve(dict(list(rows.groupby("method", sort=False))), ax)
    return figure


def training_times(run):
    """Seconds to train on Affine-MNIST. They mean something only on an idle machine."""
    for set_name, data in run.available([sets.AFFINE], sets.load):
        for method, model in run.available(OURS + NETWORKS, methods.build):
            largest = min(_largest(run, set_name, method), LARGEST_TIMED.get(method, SIZES[-1]))
            for per_class in (size for size in SIZES if size <= largest):
                rows = draw(data.labels, per_class, 0)
                train = data.images[rows], data.labels[rows]
                cell = {"data": set_name, "method": method, "per_class": per_class}
                seconds = run.once(methods.fit_seconds, model, *train)
                yield (
                    cell | {"seconds": seconds} | run.once(methods.score, model, *train, *data[2:])
                )


def draw_cost(unit, table):
    means = table.groupby(["data", "method", "per_class"], sort=False).mean().reset_index()
    figure, parts = panels(means, "data")
    for ax, rows in parts:
        for method, line in rows.groupby("method", sort=False):
            ax.semilogx(line[unit], 100 * line["accuracy"], "o-", label=method)
        ax.set(xlabel=f"Training cost ({unit})", ylabel="Accuracy (%)")
        ax.legend(frameon=False, fontsize="small")
    return figure


_USUAL = [name for name in LARGEST if name not in FAR]
EXPERIMENTS = [
    Experiment("accuracy", partial(curves, _USUAL, OURS + NETWORKS), draw_curves),
    Experiment("out-of-distribution", partial(curves, FAR, (*OURS, SHALLOW)), draw_curves),
    Experiment(
        "ablations", partial(curves, (sets.AFFINE, sets.BEAMS), (SUBSPACE, *ABLATIONS)), draw_curves
    ),
    Experiment(
        "training-operations",
        partial(curves, (sets.AFFINE, "Sign language"), OURS + NETWORKS),
        partial(draw_cost, "operations"),
    ),
    Experiment("training-seconds", training_times, partial(draw_cost, "seconds")),
]
