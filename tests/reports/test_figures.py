import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix

import wasserlearn as wl


def printed_counts(figure):
    ax = figure.axes[0]
    counts = np.zeros((len(ax.get_yticks()), len(ax.get_xticks())), int)
    for text in ax.texts:
        counts[text.get_position()[::-1]] = int(text.get_text())
    return counts


def test_the_confusion_matrix_is_scikit_learns():
    labels, predicted = np.random.default_rng(0).choice(["cat", "dog", "eel"], (2, 200))
    figure = wl.plot_confusion(labels, predicted)
    np.testing.assert_array_equal(printed_counts(figure), confusion_matrix(labels, predicted))


def test_of_a_thousand_classes_the_most_confused_are_shown():
    labels = np.repeat(np.arange(1000), 3)
    predicted = labels.copy()
    predicted[labels == 700] = [31, 31, 999]
    figure = wl.plot_confusion(labels, predicted, most=2)
    assert [name.get_text() for name in figure.axes[0].get_xticklabels()] == [
        "700",
        "31",
        "(other)",
    ]
    assert printed_counts(figure).tolist() == [[0, 2, 1], [0, 3, 0]]


def test_curves_are_means_drawn_on_the_given_axes():
    curve = pd.DataFrame({"per_class": [1, 1, 4], "accuracy": [0.25, 0.75, 1.0]})
    figure = Figure()
    assert wl.plot_learning_curve({"a": curve, "b": curve}, figure.add_subplot()) is figure
    assert [line.get_label() for line in figure.axes[0].lines] == ["a", "b"]
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[1, 0.5], [4, 1.0]]
