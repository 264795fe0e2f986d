"""wasserlearn fit"""

from pathlib import Path
from typing import Annotated

import typer

from wasserlearn.cli import options
from wasserlearn.cli.outputs import check_output
from wasserlearn.cli.terminal import naming_files, note, noting_compilation

_POSES = {
    "upright": "An object's position, size and slant are ignored.",
    "scaled": "An object's position and size are ignored.",
    "centred": "An object's position is ignored; its size counts.",
    "frame": "Position and size within the frame count.",
}


def fit(
    data: options.LabelledData,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    method: options.MethodName = options.Method.transport,
    rotation: options.Rotation = 0,
    pose: options.PoseName = options.Pose.auto,
    background: options.BackgroundName = options.Background.auto,
    jobs: options.Jobs = -1,
) -> None:
    """Learn the classes of labelled images, and save the model."""
    import numpy as np

    import wasserlearn as wl
    from wasserlearn.cli.inputs import read_images
    from wasserlearn.studies.prediction import calibration_summary
    from wasserlearn.studies.splits import listed

    check_output(output, data)
    classifier = options.chosen_classifier(method, rotation, pose, background, jobs)
    with noting_compilation():
        images = read_images(data, labelled=True)
        model = wl.OpenSetClassifier(classifier.set_params(verbose=True), verbose=True)
        # The CSV has a column for known, so the usual unknown labels are free to name a class.
        if {"unknown", -1} & set(np.asarray(images.labels).tolist()):
            model.set_params(unknown_label="(no known class)")
        with naming_files(images):
            model.fit(images.samples, images.labels, images.groups)
    # Whoever loads the model in Python has not asked for progress bars.
    for estimator in (model, classifier, model.estimator_):
        estimator.set_params(verbose=False, n_jobs=-1)
    wl.save(model, output)
    classes = f"{len(model.classes_):,} ({listed(model.classes_, most=12)})"
    note(f"Learned from {len(images):,} images. Classes: {classes}.")
    note(model.estimator_.foreground_.describe())
    if method is options.Method.transport:
        note(_POSES[model.estimator_.transform_.pose])
    note(calibration_summary(model))
    note(f"Wrote {output}")
