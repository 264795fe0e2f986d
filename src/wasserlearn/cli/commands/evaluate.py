"""wasserlearn evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from wasserlearn.cli import options
from wasserlearn.cli.outputs import output_format
from wasserlearn.cli.terminal import naming_files, note, noting_compilation


def evaluate(
    data: options.LabelledData,
    test: Annotated[
        Path | None,
        typer.Option(metavar="DATA", help="Test on these images, and not on splits of DATA."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="REPORT.html", help="The report to write.")
    ] = Path("evaluation.html"),
    method: options.MethodName = options.Method.transport,
    rotation: options.Rotation = 0,
    pose: options.PoseName = options.Pose.auto,
    background: options.BackgroundName = options.Background.auto,
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Splits to try. By default five; fewer on large sets.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Measure how well labelled images can be classified, and write a report."""
    from wasserlearn.cli.inputs import read_images
    from wasserlearn.reports.evaluation import summary, write_evaluation
    from wasserlearn.studies.evaluation import study

    output_format(output, ["html"], data, test)
    classifier = options.chosen_classifier(method, rotation, pose, background, jobs)
    with noting_compilation():
        images = read_images(data, labelled=True)
        tests = None if test is None else read_images(test, "test", labelled=True)
        with naming_files(images, tests):
            result = study.evaluate(
                images.samples,
                images.labels,
                classifier,
                test=None if tests is None else (tests.samples, tests.labels, tests.groups),
                groups=images.groups,
                n_repeats=repeats,
                random_state=seed,
                verbose=True,
            )
    write_evaluation(
        result,
        output,
        title=f"Evaluation of {data.resolve().name}",
        names=images.names,
        test_names=None if tests is None else tests.names,
    )
    note(result.foreground)
    print(summary(result))
    note(f"Wrote {output}")
