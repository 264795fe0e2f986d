"""Table 1 of "A sliced-Wasserstein distance-based approach for out-of-class-distribution
detection" (Shifat-E-Rabbi, Rubaiyat, Zhuang, Rohde).

Each draw picks three known classes and one unknown class, whose right answer is "unknown".
"""

import numpy as np
from sklearn.base import clone

import wasserlearn as wl
from experiments import methods, sets
from experiments.methods import NEIGHBOURS, OURS, SHALLOW, SUBSPACE, TRANSPORT
from experiments.runner import Experiment, panels

ALPHAS = (0.01, 0.05, 0.1)
PER_CLASS = {"MNIST": 512, "Brain MRI": 128, sets.MRI_MIXED: 128}
N_DRAWS = 10
OPEN_SET = {
    "Subspaces, published rule": (SUBSPACE, "kde"),
    "Subspaces, conformal": (SUBSPACE, "conformal"),
    "Transport, conformal": (TRANSPORT, "conformal"),
}


def measure(run):
    run.skipped["HeLa cells"] = "the set is not available"
    for set_name, whole in run.available(PER_CLASS, sets.public):
        for seed in range(2 if run.quick else N_DRAWS):
            data = _drawn(whole, 64 if run.quick else PER_CLASS[set_name], seed)
            cell = {"data": set_name, "draw": seed}
            for name, model in run.available((NEIGHBOURS, SHALLOW, *OURS), methods.build):
                accuracy = run.once(methods.score, model, *data)["accuracy"]
                yield cell | {"method": name, "alpha": 0.0, "accuracy": accuracy}
            for name, (method, calibration) in OPEN_SET.items():
                model = wl.OpenSetClassifier(methods.build(run, method), calibration=calibration)
                for scores in run.once(_open_set_scores, model, ALPHAS, *data):
                    yield cell | {"method": name} | scores


def _drawn(whole, per_class, seed):
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(whole.labels))[:4]
    members = (np.flatnonzero(whole.labels == label) for label in classes[:3])
    train = np.concatenate([rng.permutation(rows)[:per_class] for rows in members])
    test = np.isin(whole.test_labels, classes)
    return (
        whole.images[train],
        whole.labels[train],
        whole.test_images[test],
        whole.test_labels[test],
    )


def _open_set_scores(model, alphas, images, labels, test_images, test_labels):
    nearest, p_values = clone(model).fit(images, labels).assess(test_images)
    known = np.isin(test_labels, labels)
    return [
        {
            "alpha": alpha,
            "accuracy": np.mean(np.where(p_values <= alpha, ~known, nearest == test_labels)),
            "known_rejected": np.mean(p_values[known] <= alpha),
            "unknown_rejected": np.mean(p_values[~known] <= alpha),
        }
        for alpha in alphas
    ]


def draw_table(table):
    figure, parts = panels(table, "data", (7, 4.2))
    for ax, rows in parts:
        scores = (
            rows.groupby(["method", "alpha"], sort=False)["accuracy"].agg(["mean", "std"]) * 100
        )
        names = [
            f"{method}, α = {alpha:.0%}" if alpha else method for method, alpha in scores.index
        ]
        colours = ["C0" if alpha else "C7" for _, alpha in scores.index]
        ax.barh(names, scores["mean"], xerr=scores["std"].fillna(0), color=colours)
        ax.set(xlim=(0, 100), xlabel="Accuracy (%), mean and deviation over draws")
        ax.invert_yaxis()
    return figure


EXPERIMENTS = [Experiment("unknown-classes", measure, draw_table)]
