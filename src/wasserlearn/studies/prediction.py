"""A model's answers for image files, however many there are."""

import warnings
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

from PIL import Image

from wasserlearn.classify.open_set import OpenSetClassifier, scores_needed
from wasserlearn.core.files import PathLike
from wasserlearn.core.validation import SampleError, mass_problems
from wasserlearn.data.dataset import Dataset
from wasserlearn.data.reading.images import iter_images


class Prediction(NamedTuple):
    """The answer for one image.

    ``label`` is the nearest class, even of an unknown image. ``known`` is None where the model
    cannot tell. An image that could not be used has ``known`` False, and a ``problem``.
    """

    file: str
    label: Any = None
    p_value: float | None = None
    known: bool | None = False
    problem: str | None = None


def predict_files(
    model: Any, path: PathLike, alpha: float | None = None, *, verbose: bool = False
) -> Iterator[Prediction]:
    """Yield a prediction for every image at ``path``, holding only a few hundred at a time.

    Parameters
    ----------
    model : fitted classifier
        Only an ``OpenSetClassifier`` gives p-values, and says whether an image is known.
    path : path
        Anything that :func:`load_images` reads. Of training and test images, the test ones are
        taken. Files that are not images get a warning, and no prediction.
    alpha : float, optional
        The share of known images that may be called unknown. By default, the model's own.
    verbose : bool
        Show a progress bar.
    """
    if not hasattr(model, "predict") or not hasattr(model, "classes_"):
        raise ValueError(
            f"The model, a {type(model).__name__}, is not a fitted classifier. "
            "Make one with `wasserlearn fit`."
        )
    if alpha is not None and not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05 for 5%, not {alpha}.")
    return _predictions(model, path, _supported_alpha(model, alpha), verbose)


def calibration_summary(model: OpenSetClassifier) -> str:
    """Which α a fitted model can support, in a sentence."""
    usual = [alpha for alpha in (0.001, 0.01, 0.02, 0.05, 0.1) if model.can_calibrate(alpha)]
    scores = f"The training images gave {model.n_scores_:,} calibration scores"
    if usual:
        return f"{scores}: enough to tell unknown images at an alpha of {usual[0]} or more."
    return (
        f"{scores}: too few to tell unknown images. Alpha 0.1 needs 9, and 0.05 needs 19. "
        "Each image gives one, if its class has another."
    )


def _supported_alpha(model: Any, alpha: float | None) -> float | None:
    if not isinstance(model, OpenSetClassifier):
        reason = "The model is not an OpenSetClassifier."
    elif model.can_calibrate(alpha := alpha or model.alpha):
        return alpha
    else:
        reason = f"Too few training images: alpha {alpha} needs {scores_needed(alpha):,}. "
        reason += calibration_summary(model)
    warnings.warn(f"`known` is left empty. {reason}", stacklevel=3)
    return None


def _predictions(
    model: Any, path: PathLike, alpha: float | None, verbose: bool
) -> Iterator[Prediction]:
    for chunk in iter_images(path, part="test", keep_unlabelled=True, verbose=verbose):
        for message in chunk.notes:
            warnings.warn(message, stacklevel=2)
        yield from _chunk_predictions(model, chunk, alpha)
        for name, reason in chunk.skipped.items():
            if _was_an_image(name, reason):
                yield Prediction(name, problem=reason)
            else:
                warnings.warn(f"Skipped: {name} {reason}", stacklevel=2)


def _chunk_predictions(model: Any, chunk: Dataset, alpha: float | None) -> Iterator[Prediction]:
    problems = mass_problems(chunk.samples)
    answers: Iterator[tuple[Any, float | None]] = iter(())
    while usable := [index for index in range(len(chunk)) if index not in problems]:
        try:
            answers = _answers(model, chunk.without(problems).samples)
            break
        except SampleError as error:
            problems[usable[error.index]] = error.problem
    for index, name in enumerate(chunk.names):
        if index in problems:
            yield Prediction(name, problem=problems[index])
        else:
            label, p_value = next(answers)
            known = None if alpha is None or p_value is None else p_value > alpha
            yield Prediction(name, label, p_value, known)


def _answers(model: Any, images: Any) -> Iterator[tuple[Any, float | None]]:
    if isinstance(model, OpenSetClassifier) and model.n_scores_:
        labels, p_values = model.assess(images)
        return zip(labels.tolist(), p_values.tolist(), strict=True)
    classifier = model.estimator_ if isinstance(model, OpenSetClassifier) else model
    return ((label, None) for label in classifier.predict(images).tolist())


def _was_an_image(name: str, reason: str) -> bool:
    """Whether a skipped file is a broken image, and not a README or a system file."""
    file = PurePath(name)
    is_named_so = file.suffix.lower() in Image.registered_extensions()
    return "damaged" in reason or (is_named_so and not file.name.startswith("."))
