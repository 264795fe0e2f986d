"""Everything that one wants to know about a classifier before trusting it on a data set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from wasserlearn.classify.transport import TransportClassifier
from wasserlearn.studies.evaluation.folds import Splitter
from wasserlearn.studies.evaluation.learning import run_trials
from wasserlearn.studies.evaluation.mistakes import Mistake, worst_mistakes
from wasserlearn.studies.evaluation.rejection import rejection_trials

_MISTAKES_KEPT = 12


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The result of :func:`evaluate`.

    Attributes
    ----------
    estimator : classifier
        What was evaluated, unfitted.
    foreground : str
        What it decided about the images' background.
    has_test : bool
        Whether a test set was given. If so, ``sample`` below is an index into it.
    curve : DataFrame
        As :func:`learning_curve` returns it.
    predictions : DataFrame
        ``repeat``, ``sample``, ``label`` and ``predicted`` for each image tested after learning
        from all the training images.
    rejections : DataFrame
        Tests with classes hidden from training: ``repeat``, ``sample``, ``label``, ``known``
        (whether its class was learned), the ``nearest`` class, the ``distance`` to it, the
        ``p_value``, and the model's ``n_train`` images and ``n_scores`` calibration scores.
    mistakes : list of Mistake
        The most confident mistakes, worst first.
    notes : list of str
        The warnings given about duplicates, groups and classes.
    """

    estimator: Any
    foreground: str
    has_test: bool
    curve: pd.DataFrame
    predictions: pd.DataFrame
    rejections: pd.DataFrame
    mistakes: list[Mistake]
    notes: list[str]

    def __repr__(self) -> str:
        return f"<Evaluation: accuracy {self.accuracy:.1%} in {len(self.predictions):,} tests>"

    @property
    def accuracy(self) -> float:
        """The share of ``predictions`` that are right."""
        return float((self.predictions["label"] == self.predictions["predicted"]).mean())

    @property
    def balanced_accuracy(self) -> float:
        """The mean over classes of their accuracy."""
        return float(self.per_class()["accuracy"].mean())

    def per_class(self) -> pd.DataFrame:
        """For each label, worst first: ``n_tests``, ``accuracy``, and what it was ``taken_for``."""
        labels, predicted = self.predictions["label"], self.predictions["predicted"]
        right = labels == predicted
        table = right.groupby(labels).agg(n_tests="size", accuracy="mean")
        confused = predicted[~right].astype(object).groupby(labels[~right])
        commonest = {label: others.mode()[0] for label, others in confused}
        table["taken_for"] = pd.Series(map(commonest.get, table.index), table.index, dtype=object)
        return table.sort_values("accuracy", kind="stable")

    @property
    def smallest_alpha(self) -> float:
        """The lowest α at which every model in ``rejections`` could answer "unknown"."""
        return 1 / (int(self.rejections["n_scores"].min()) + 1)

    def rejection_rates(self, alphas: Any = (0.01, 0.05, 0.1)) -> pd.DataFrame:
        """For each α from ``smallest_alpha`` up: the shares of images that are called unknown.

        The columns are ``known_rejected``, ``unknown_rejected`` and ``accuracy``, for which
        "unknown" is the right answer to an unknown image.
        """
        table = self.rejections
        known, right = table["known"].to_numpy(), (table["nearest"] == table["label"]).to_numpy()
        has_both = known.any() and not known.all()
        supported = [alpha for alpha in alphas if has_both and alpha >= self.smallest_alpha]
        rejected = pd.DataFrame(table["p_value"].to_numpy()[:, None] <= np.array(supported))
        correct = pd.DataFrame(np.where(rejected, ~known[:, None], right[:, None]))
        rates = {
            "known_rejected": rejected[known].mean(),
            "unknown_rejected": rejected[~known].mean(),
            "accuracy": correct.mean(),
        }
        return pd.DataFrame(rates).set_axis(pd.Index(supported, name="alpha"))

    @property
    def auroc(self) -> float:
        """The chance that a known image has a higher p-value than an unknown one, or else NaN."""
        if self.rejections["known"].nunique() < 2:
            return np.nan
        return float(roc_auc_score(self.rejections["known"], self.rejections["p_value"]))


def evaluate(
    X: Any,
    y: Any,
    estimator: Any = None,
    *,
    test: tuple[Any, ...] | None = None,
    groups: Any = None,
    n_repeats: int | None = None,
    random_state: Any = 0,
    verbose: bool = False,
) -> Evaluation:
    """Measure a classifier's accuracy, its mistakes, and how well it says "unknown".

    Parameters
    ----------
    X, y, test, groups, n_repeats, random_state, verbose
        As for :func:`learning_curve`. Test classes that are not in ``y`` serve as the unknown
        ones; without any, classes are hidden from training in turn.
    estimator : TransportClassifier or RadonSubspaceClassifier, optional
        ``TransportClassifier()`` by default.

    Returns
    -------
    Evaluation
    """
    estimator = TransportClassifier() if estimator is None else estimator
    if not (hasattr(estimator, "class_distances") and hasattr(estimator, "embed")):
        raise ValueError(
            f"evaluate takes a TransportClassifier or a RadonSubspaceClassifier, not a "
            f"{type(estimator).__name__}. learning_curve takes any classifier."
        )
    splitter = Splitter(X, y, groups, test, random_state)
    curve, predictions, mistakes = [], [], {}
    for trial in run_trials(splitter, estimator, None, n_repeats, verbose):
        curve.append(trial.record())
        if trial.task.uses_all:
            columns = {
                "repeat": trial.task.repeat,
                "sample": splitter.place(trial.task.test),
                "label": splitter.labels[trial.task.test],
                "predicted": trial.predicted,
            }
            predictions.append(pd.DataFrame(columns))
            for mistake in worst_mistakes(splitter, trial, _MISTAKES_KEPT):
                mistakes[mistake.tested.sample] = mistake
    return Evaluation(
        estimator,
        trial.model.foreground_.describe(),
        splitter.has_test,
        pd.DataFrame(curve),
        pd.concat(predictions, ignore_index=True),
        rejection_trials(splitter, estimator, n_repeats, verbose),
        sorted(mistakes.values(), key=lambda mistake: mistake.ratio)[:_MISTAKES_KEPT],
        splitter.notes,
    )
