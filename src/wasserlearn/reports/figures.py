"""The figures of an evaluation. Each function returns a Matplotlib figure and shows nothing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from wasserlearn.core.validation import check_count
from wasserlearn.reports.page import figure_text

if TYPE_CHECKING:
    from wasserlearn.studies.evaluation.study import Evaluation

BLUE, ORANGE, GREY = "#1f6fb2", "#d9662b", "#8793a0"
_LINE_COLOURS = (BLUE, ORANGE, "#2a9d78", "#8d5fb8", "#c9a227", GREY, "#cc5c8a")
_LARGEST_ALPHA = 0.25


def plot_learning_curve(
    curve: pd.DataFrame | Mapping[str, pd.DataFrame], ax: Axes | None = None
) -> Figure:
    """Mean accuracy against training size, in a band from the worst repeat to the best.

    Parameters
    ----------
    curve : DataFrame, or dict of them by name
        From :func:`learning_curve`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    ax = ax or _new_axes(6.4, 3.6)
    curves = {"": curve} if isinstance(curve, pd.DataFrame) else curve
    ax.set_prop_cycle(color=_LINE_COLOURS)
    for name, table in curves.items():
        scores = table.groupby("per_class")["accuracy"].agg(["mean", "min", "max"])
        (line,) = ax.plot(scores.index, scores["mean"], "o-", markersize=4, label=name)
        ax.fill_between(
            scores.index, scores["min"], scores["max"], color=line.get_color(), alpha=0.15, lw=0
        )
    sizes = np.unique(np.concatenate([table["per_class"] for table in curves.values()]))
    ax.set_xscale("log")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_ylim(max(min(ax.get_ylim()[0], 0.9), 0), 1.005)
    if len(curves) > 1:
        ax.legend(frameon=False, fontsize="small")
    return _finish(ax, "Training images a class", "Accuracy")


def plot_confusion(
    labels: Any, predicted: Any, ax: Axes | None = None, *, most: int = 24
) -> Figure:
    """The confusion matrix: counts, coloured by their share of the row.

    Parameters
    ----------
    labels, predicted : array of shape (n,)
        The true and the predicted label of each test.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    most : int
        With more classes than this, only the most confused pairs are shown, and one more column
        stands for all the other classes.
    """
    classes, codes = np.unique(np.stack([labels, predicted]), return_inverse=True)
    shown = _most_confused(codes, len(classes), check_count("most", most, 2))
    names = [figure_text(label, 18) for label in classes[shown]]
    places = np.full(len(classes), len(shown))
    places[shown] = np.arange(len(shown))
    counts = np.zeros((len(shown) + 1, len(shown) + 1), dtype=int)
    np.add.at(counts, tuple(places[codes]), 1)
    columns = names if len(shown) == len(classes) else [*names, "(other)"]
    counts = counts[: len(names), : len(columns)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

    longest = max(map(len, names))
    side = 2.8 + 0.17 * len(columns) + 0.07 * longest
    ax = ax or _new_axes(side, side)
    # Mistakes get a colour of their own, on a scale on which a rare one still shows.
    ax.imshow(np.ma.masked_equal(np.sqrt(shares), 0), cmap="Oranges", vmin=0, vmax=1.2)
    right = np.ma.masked_where(~np.eye(*counts.shape, dtype=bool), shares)
    ax.imshow(right, cmap="Blues", vmin=0, vmax=1.25)
    size = 7 if len(columns) > 12 or counts.max() > 999 else 9
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.65 else "black"
        ax.text(column, row, counts[row, column], color=colour, size=size, ha="center", va="center")
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if longest > 2 else {}
    ax.set_xticks(range(len(columns)))
    ax.set_xticklabels(columns, fontdict=slant)
    ax.set_yticks(range(len(names)), names)
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_color("#dfe4ea")
    ax.set(xlabel="Predicted class", ylabel="True class")
    return _figure_of(ax)


def plot_rejection(evaluation: "Evaluation", ax: Axes | None = None) -> Figure:
    """The shares of known and of unknown images that are called "unknown", against α.

    Parameters
    ----------
    evaluation : Evaluation
        From :func:`evaluate`.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    """
    ax = ax or _new_axes(6.4, 3.6)
    largest = max(_LARGEST_ALPHA, min(2 * evaluation.smallest_alpha, 1))
    rates = evaluation.rejection_rates(np.linspace(evaluation.smallest_alpha, largest, 200))
    ax.plot(rates["unknown_rejected"], color=ORANGE, label="Unknown classes")
    ax.plot(rates["known_rejected"], color=BLUE, label="Known classes")
    ax.plot([0, largest], [0, largest], ":", color=GREY, label="α itself")
    ax.set(xlim=(0, largest), ylim=(-0.02, 1.02))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(frameon=False, fontsize="small", loc="center right")
    return _finish(ax, "α", "Called unknown")


def plot_likelihoods(evaluation: "Evaluation", *, most: int = 6) -> Figure:
    """For each class, the share of its own test images that lie beyond a distance from it.

    Marks below the curve show known and unknown test images that have this class as their
    nearest. This is Figure 2 of "A sliced-Wasserstein distance-based approach for
    out-of-class-distribution detection" (Shifat-E-Rabbi, Rubaiyat, Zhuang, Rohde).

    Parameters
    ----------
    evaluation : Evaluation
        From :func:`evaluate`.
    most : int
        Only this many classes are shown: those that attract the most unknown images.
    """
    table = evaluation.rejections
    # Each repeat has a model of its own, whose distances have a scale of their own.
    typical = table["distance"].where(table["known"]).groupby(table["repeat"]).transform("median")
    table = table.assign(distance=table["distance"] / typical.where(typical > 0, 1))
    attracted = (~table["known"]).groupby(table["nearest"]).sum()
    if attracted.any():
        attracted = attracted[attracted > 0]
    shown = attracted.nlargest(check_count("most", most)).index.sort_values()
    n_columns = min(len(shown), 3)
    n_rows = -(-len(shown) // n_columns)
    figure = Figure((3.1 * n_columns, 0.8 + 2.2 * n_rows), layout="constrained")
    for place, label in enumerate(shown, start=1):
        ax = figure.add_subplot(n_rows, n_columns, place)
        _draw_likelihood(ax, table[table["nearest"] == label], label)
    figure.supxlabel("Distance to the class (1 is typical of known images)", size="medium")
    figure.supylabel("Share of the class beyond it", size="medium")
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper right", ncols=2, frameon=False)
    return figure


def _draw_likelihood(ax: Axes, tests: pd.DataFrame, label: Any) -> None:
    own = np.sort(tests["distance"][tests["known"] & (tests["label"] == label)])
    if len(own):
        ax.step([0, *own], np.linspace(1, 0, len(own) + 1), where="post", color=BLUE)
    for known, height, colour in ((True, -0.1, BLUE), (False, -0.23, ORANGE)):
        marks = tests["distance"][tests["known"] == known].to_numpy()
        marks = marks[:: len(marks) // 150 + 1]
        name = "Known" if known else "Unknown"
        heights, alpha = np.full(len(marks), height), 0.5 if len(marks) > 30 else 0.9
        ax.plot(marks, heights, "|", color=colour, alpha=alpha, markeredgewidth=1.5, label=name)
    ax.set(xlim=(0, None), ylim=(-0.33, 1.05), yticks=[0, 0.5, 1])
    ax.set_title(figure_text(label), size="medium")
    _finish(ax, "", "")


def _most_confused(codes: np.ndarray, n_classes: int, most: int) -> np.ndarray:
    """All the classes if they fit; else those of the commonest mistakes, pairs side by side."""
    if n_classes <= most:
        return np.arange(n_classes)
    pairs, counts = np.unique(codes[:, codes[0] != codes[1]], axis=1, return_counts=True)
    by_count = pairs[:, np.argsort(-counts, kind="stable")].T.ravel()
    return pd.unique(np.concatenate([by_count, np.arange(n_classes)]))[:most]


def _new_axes(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").add_subplot()


def _finish(ax: Axes, xlabel: str, ylabel: str) -> Figure:
    ax.set(xlabel=xlabel, ylabel=ylabel, axisbelow=True)
    ax.yaxis.set_major_formatter(lambda share, place: f"{100 * share:g}%")
    ax.grid(color="#e6eaee")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9)
    return _figure_of(ax)


def _figure_of(ax: Axes) -> Figure:
    return ax.figure.figure  # Axes may lie in a subfigure.
