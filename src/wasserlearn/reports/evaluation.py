"""The evaluation report: one HTML file."""

from collections.abc import Sequence

from wasserlearn.core.files import PathLike
from wasserlearn.reports import figures
from wasserlearn.reports.page import write_page
from wasserlearn.reports.thumbnails import thumbnail
from wasserlearn.studies.evaluation.study import Evaluation

_CLASSES_IN_MATRIX = 24


def summary(evaluation: Evaluation) -> str:
    """The main figures, as a few lines of text."""
    lines = [
        f"Accuracy: {evaluation.accuracy:.1%} in {len(evaluation.predictions):,} tests",
        f"Mean over classes: {evaluation.balanced_accuracy:.1%}",
    ]
    n_unknown = (~evaluation.rejections["known"]).sum()
    for alpha, lost, caught, _ in evaluation.rejection_rates([0.05]).itertuples():
        lines.append(
            f"Called unknown at alpha {alpha}: {caught:.1%} of {n_unknown:,} unknown images, "
            f"{lost:.1%} of known ones"
        )
    return "\n".join(lines)


def write_evaluation(
    evaluation: Evaluation,
    path: PathLike,
    *,
    title: str = "Evaluation",
    names: Sequence[str] | None = None,
    test_names: Sequence[str] | None = None,
) -> None:
    """Write an evaluation as one self-contained page, which needs no network.

    Parameters
    ----------
    evaluation : Evaluation
        From :func:`evaluate`.
    path : str or path
        The HTML file to write.
    title : str
        The heading of the page.
    names, test_names : sequence of str, optional
        What to call the images, and those of a given test set. By default, their indices.
    """
    predictions = evaluation.predictions
    last = evaluation.curve[evaluation.curve["per_class"] == evaluation.curve["per_class"].max()]
    write_page(
        "evaluation.html",
        path,
        title=title,
        evaluation=evaluation,
        last=last,
        by_size=evaluation.curve.groupby("per_class").mean().reset_index().to_dict("records"),
        classes=list(evaluation.per_class().itertuples()),
        classes_in_matrix=_CLASSES_IN_MATRIX,
        rates=list(evaluation.rejection_rates().itertuples()),
        names=names,
        test_names=test_names if evaluation.has_test else names,
        thumbnail=thumbnail,
        curve_figure=figures.plot_learning_curve(evaluation.curve),
        confusion_figure=figures.plot_confusion(
            predictions["label"], predictions["predicted"], most=_CLASSES_IN_MATRIX
        ),
        rejection_figure=figures.plot_rejection(evaluation),
        likelihood_figure=figures.plot_likelihoods(evaluation),
    )
