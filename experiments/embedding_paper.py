"""Tables 1 to 7 of "Optimal transport based dimensionality reduction" (anonymous authors)."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

import wasserlearn as wl
from experiments import embedding_sets
from experiments.embedding_sets import BALANCED, UNBALANCED
from experiments.runner import Experiment, panels

CLASSIFIED = ("MNIST", "Newsgroups, 2", "Fashion-MNIST", "COIL-20")
CLUSTERED = tuple(name for name in embedding_sets.NAMES if name != "COIL-20")
EMBEDDINGS = {"mds": "MDS", "isomap": "Isomap", "tsne": "t-SNE", "spectral": "Eigenmaps"}
PROTOCOLS = {"published": "published", "paper": "its protocol", "holdout": "our protocol"}
_CLUSTERINGS = ("k-means", "spectral clustering")
_STYLES = {
    "euclidean": "sC7",
    "tfidf": "sC7",
    "mean-vector": "vC4",
    BALANCED: "oC0",
    UNBALANCED: "^C1",
    "oriented": "DC2",
}


def published():
    """The paper's accuracies, a row for each cell and metric."""
    wide = pd.read_csv(Path(__file__).with_suffix(".csv"), comment="#")
    cells = wide.melt(["data", "embedding", "metric"], var_name="learner", value_name="mean")
    is_clustering = cells["learner"].isin(_CLUSTERINGS)
    task = is_clustering.map({True: "clustering", False: "classification"})
    return cells.assign(protocol="published", task=task).dropna()


def comparisons(run, set_names):
    """Yield ``(name, comparison)`` under each protocol. The experiments share them."""
    for name, contest in run.available(set_names, embedding_sets.load):
        if run.quick:
            methods, n_repeats = ("mds", "tsne"), 2
        elif name in CLASSIFIED:
            methods, n_repeats = tuple(EMBEDDINGS), 10
        else:  # The paper clusters no eigenmaps.
            methods, n_repeats = ("mds", "isomap", "tsne"), 5
        for protocol in ("paper", "holdout"):
            yield name, run.once(_compare, contest, protocol, methods, n_repeats)


def _compare(contest, protocol, methods, n_repeats):
    return wl.compare(
        contest.samples,
        contest.labels,
        contest.metrics,
        baselines=contest.baselines,
        vectors=contest.vectors,
        protocol=protocol,
        methods=methods,
        n_repeats=n_repeats,
        max_samples=None,
        background="keep",  # As in the paper, and as in the matrices.
    )


def accuracies(task, set_names, run):
    """Each cell, with its test against the paper's baseline; then the paper's own cells."""
    cell = ["task", "embedding", "learner", "metric"]
    tested = ["difference", "low", "high", "p_adjusted", "significant"]
    printed = published().set_index("data")
    for name, result in comparisons(run, set_names):
        tests = result.tests[result.tests["baseline"] == result.baselines[0]]
        table = result.table.merge(tests[cell + tested], how="left")
        table.insert(0, "protocol", result.protocol)
        if result.protocol == "paper":
            table = pd.concat([table, printed.loc[name]])
        for row in table[table["task"] == task].drop(columns="task").to_dict("records"):
            yield {"data": name} | row


def unbalanced_gains(run):
    """Unbalanced against balanced transport, by our protocol. MDS with the RBF SVM decides."""
    for name, result in comparisons(run, ("Fashion-MNIST", "COIL-20")):
        if result.protocol == "holdout":
            tests = replace(result, metrics=(UNBALANCED,), baselines=(BALANCED,)).tests
            for row in tests[tests["task"] == "classification"].to_dict("records"):
                yield {"data": name} | row


def draw_accuracies(table):
    figure, parts = panels(table, "data")
    for ax, rows in parts:
        means = 100 * rows.pivot_table("mean", ["embedding", "protocol"], "metric")
        order = pd.MultiIndex.from_product([EMBEDDINGS, PROTOCOLS])
        means = means.reindex(order).dropna(how="all")
        names = [f"{EMBEDDINGS[method]}, {PROTOCOLS[protocol]}" for method, protocol in means.index]
        for metric in (metric for metric in _STYLES if metric in means):
            ax.plot(means[metric], names, _STYLES[metric], label=metric, markersize=5, alpha=0.85)
        ax.set_xlabel("Accuracy (%), mean over the learners")
        ax.grid(axis="y", alpha=0.3)
        ax.invert_yaxis()
    lines = {line.get_label(): line for ax, _ in parts for line in ax.lines}
    figure.legend(handles=lines.values(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def draw_gains(table):
    figure, parts = panels(table, "data", (6, 7))
    for ax, rows in parts:
        names = rows["embedding"].map(EMBEDDINGS) + ", " + rows["learner"]
        margins = 100 * (rows["high"] - rows["difference"]).fillna(0)
        ax.errorbar(100 * rows["difference"], names, xerr=margins, fmt="o", markersize=4)
        ax.axvline(0, color="C7")
        ax.set_xlabel("Unbalanced minus balanced (points, 95% interval)")
        ax.invert_yaxis()
    return figure


EXPERIMENTS = [
    Experiment(
        "embedding-classification",
        partial(accuracies, "classification", CLASSIFIED),
        draw_accuracies,
    ),
    Experiment(
        "embedding-clustering", partial(accuracies, "clustering", CLUSTERED), draw_accuracies
    ),
    Experiment("unbalanced", unbalanced_gains, draw_gains),
]
