"""wasserlearn demo"""

import itertools
import shlex
import shutil
import sysconfig
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wasserlearn.cli.terminal import note, noting_compilation

if TYPE_CHECKING:
    from wasserlearn.data.dataset import Dataset

_FOLDER = "wasserlearn-demo"
_OUTPUTS = ("examples", "new", "digits.model", "evaluation.html", "map.html")
_EXAMPLES, _NEW = 8, 40  # Images of each digit.
_LEFT_OUT = "4"


def demo(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help=f"Where to write; {_FOLDER} by default. Nothing there is replaced.",
        ),
    ] = None,
) -> None:
    """Learn handwritten digits from a few examples, and test on new ones. Needs no download."""
    import wasserlearn as wl
    from wasserlearn.reports.evaluation import write_evaluation
    from wasserlearn.reports.map import write_map
    from wasserlearn.studies.evaluation.study import evaluate

    folder = _free_folder(output)
    examples_folder, new_folder, model_file, report, map_page = (folder / n for n in _OUTPUTS)
    _write_digits(examples_folder, new_folder)
    with noting_compilation():
        examples, new = wl.load_images(examples_folder), wl.load_images(new_folder)
        model = wl.OpenSetClassifier().fit(examples.samples, examples.labels)
        wl.save(model, model_file)
        _print_result(model, new)

        note("\nWriting the report and the map.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Only in the test set")  # Here, that is the point.
            result = evaluate(examples.samples, examples.labels, test=(new.samples, new.labels))
        title = "Handwritten digits"
        write_evaluation(result, report, title=title, names=examples.names, test_names=new.names)
        embedding = wl.WassersteinEmbedding("tsne", metric="oriented", random_state=0)
        places = embedding.fit_transform(new.samples)
        write_map(
            places, map_page, samples=new.samples, labels=new.labels, names=new.names, title=title
        )
    print(f"\nOpen in a browser:\n  {report}\n  {map_page}")
    # After `make demo` the environment is not active, so the bare name would not be found.
    installed = shutil.which("wasserlearn", path=sysconfig.get_path("scripts"))
    program = installed if installed and not shutil.which("wasserlearn") else "wasserlearn"
    command = [program, "predict", str(model_file), str(new_folder / _LEFT_OUT)]
    print(f"\nNext, see its answers for the digit that it never learned:\n  {shlex.join(command)}")


def _free_folder(wanted: Path | None) -> Path:
    """The wanted folder, or a numbered one if the demo would replace something there."""
    parent = wanted or Path()
    numbered = (parent / f"{_FOLDER}-{number}" for number in itertools.count(2))
    if parent.exists() and not parent.is_dir():
        raise ValueError(f"{parent} is a file. Give the name of a folder.")
    candidates = itertools.chain([wanted or Path(_FOLDER)], numbered)
    return next(
        folder
        for folder in candidates
        if not folder.is_file() and not any((folder / name).exists() for name in _OUTPUTS)
    )


def _write_digits(examples_folder: Path, new_folder: Path) -> None:
    """Save digits as users have them: dark ink on white, in a subfolder for each class."""
    import numpy as np
    from PIL import Image

    from wasserlearn.data.synthetic import make_digits

    images, labels = make_digits(size=40)
    rng = np.random.default_rng(0)
    for digit in map(str, range(10)):
        rows = rng.permutation(np.flatnonzero(labels == int(digit)))
        parts = {new_folder: rows[:_NEW]}
        if digit != _LEFT_OUT:
            parts[examples_folder] = rows[-_EXAMPLES:]
        for folder, chosen in parts.items():
            (folder / digit).mkdir(parents=True)
            for row in chosen:
                Image.fromarray(255 - images[row]).save(folder / digit / f"{row:04}.png")


def _print_result(model: Any, new: "Dataset") -> None:
    nearest, p_values = model.assess(new.samples)
    rejected, known = p_values <= model.alpha, new.labels != _LEFT_OUT
    right = (nearest == new.labels)[known].mean()
    print(
        f"Learned nine digits from {_EXAMPLES} examples each, and left out the {_LEFT_OUT}.\n"
        f"On new images, moved and scaled at random, with alpha = {model.alpha}:\n"
        f"  {right:6.1%} of {9 * _NEW} images of the nine digits got the right label\n"
        f"  {rejected[known].mean():6.1%} of them were wrongly called unknown\n"
        f"  {rejected[~known].mean():6.1%} of {_NEW} images of the {_LEFT_OUT} were called unknown",
        flush=True,
    )
