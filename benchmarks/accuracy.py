"""The classifiers' accuracy, their unknown answer, and what each stage is worth."""

import numpy as np
from sklearn.metrics import roc_auc_score

import wasserlearn as wl
from benchmarks import datasets
from benchmarks.ablations import ABLATIONS
from benchmarks.timing import print_header, print_row, run_parts
from experiments.beams import make_beams
from wasserlearn import place

ROWS = [
    *[("MNIST", per_class) for per_class in (1, 4, 16, 256, None)],
    ("Fashion-MNIST", 16),
    ("Fashion-MNIST", 256),
    ("COIL-20", 4),
    ("Yale", 3),
    ("Sign language", 4),
    ("CIFAR-10", 64),
    ("Nuclei", 16),
    ("Brain MRI", 32),
]
ALPHAS = (0.01, 0.05, 0.1)


def mean_accuracy(model, splits):
    return f"{100 * np.mean([model.fit(X, y).score(*test) for X, y, *test in splits]):.1f}"


def table(folder):
    print_header("Data", "A class", "`RadonSubspaceClassifier`", "`TransportClassifier`")
    for name, per_class in ROWS:
        splits = list(datasets.splits(folder, name, per_class, range(5 if per_class else 1)))
        models = wl.RadonSubspaceClassifier(), wl.TransportClassifier()
        print_row(name, per_class or "all", *(mean_accuracy(model, splits) for model in models))


def unknown(folder):
    images, labels = datasets.load(folder, "MNIST")
    X_test, y_test = datasets.load(folder, "MNIST", "test")

    def trials(per_class, n_known, n_unknown):
        """For ten draws: which test digits are known, which are rightly named, and the p-values."""
        for seed in range(10):
            digits = np.random.default_rng(seed).permutation(10)
            train = datasets.draw(labels, per_class, seed)
            train = train[np.isin(labels[train], digits[:n_known])]
            test = np.isin(y_test, digits[: n_known + n_unknown])
            model = wl.OpenSetClassifier().fit(images[train], labels[train])
            nearest, p_values = model.assess(X_test[test])
            yield np.isin(y_test[test], model.classes_), nearest == y_test[test], p_values

    rates = [f"Known rejected, α = {alpha:.0%}" for alpha in ALPHAS]
    print_header("A class", "Known + unknown", "Accuracy, α = 5%", *rates, "AUROC")
    for per_class, n_known, n_unknown in [(512, 3, 1), (512, 6, 4), (16, 7, 3)]:
        scores = [
            [
                np.where(known, right & (p > 0.05), p <= 0.05).mean(),
                *[np.mean(p[known] <= alpha) for alpha in ALPHAS],
                roc_auc_score(known, p),
            ]
            for known, right, p in trials(per_class, n_known, n_unknown)
        ]
        *shares, auroc = np.mean(scores, axis=0)
        cells = [f"{share:.1%}" for share in shares]
        print_row(per_class, f"{n_known} + {n_unknown}", *cells, f"{auroc:.3f}")


def moved(folder):
    print_header("A class", "Moves to 7, scales 0.9 to 1.2", "Moves 7 to 14, scales 1.5 to 2")
    for per_class in (1, 16, 256):
        scores = []
        for seed, (X, y, X_test, y_test) in enumerate(datasets.splits(folder, "MNIST", per_class)):
            model = wl.TransportClassifier().fit(place(X, random_state=seed), y)
            chosen = slice(seed, None, 5)
            near = place(X_test[chosen], random_state=seed + 5)
            far = place(X_test[chosen], shift=(7, 14), scale=(1.5, 2), random_state=seed + 5)
            scores.append([100 * model.score(images, y_test[chosen]) for images in (near, far)])
        print_row(per_class, *np.mean(scores, axis=0).round(1))


def ablation(folder):
    rows = [ROWS[index] for index in (0, 2, 5, 7, 8, 9, 10)]
    print_header("", *(f"{name}, {per_class}" for name, per_class in rows), "Beams, 4")
    trials = [
        [
            (X, y, X_test[:: len(X_test) // 2500 + 1], y_test[:: len(X_test) // 2500 + 1])
            for X, y, X_test, y_test in datasets.splits(folder, *row)
        ]
        for row in rows
    ]
    beams = make_beams(40, seed=5)
    trials.append([(*make_beams(4, seed=seed), *beams) for seed in range(5)])
    for name, model in ABLATIONS.items():
        print_row(name, *(mean_accuracy(model, splits) for splits in trials))


if __name__ == "__main__":
    run_parts(__doc__, table, unknown, moved, ablation)
