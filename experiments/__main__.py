"""Rerun the papers' experiments. The same command resumes a run that was stopped."""

import argparse
import sys
import warnings
from pathlib import Path

from experiments import embedding_paper, out_of_class_paper, subspace_paper
from experiments.characters import DEBIAN_FONT, make_characters
from experiments.runner import Run

EXPERIMENTS = (
    subspace_paper.EXPERIMENTS + out_of_class_paper.EXPERIMENTS + embedding_paper.EXPERIMENTS
)


def main():
    names = [experiment.name for experiment in EXPERIMENTS]
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of the public data sets")
    parser.add_argument("--out", type=Path, required=True, help="folder for tables and figures")
    parser.add_argument("--quick", action="store_true", help="small sizes and no neural networks")
    parser.add_argument("--font", type=Path, default=DEBIAN_FONT, help="a font of Chinese")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    if options.data is not None and not options.data.is_dir():
        parser.error(f"there is no folder {options.data}")

    if options.font != DEBIAN_FONT:
        try:
            make_characters(1, options.font)
        except (OSError, ValueError):
            parser.error(f"{options.font} is not a font with the common Chinese characters")

    # scikit-learn's baselines warn of one image a class, and of the epochs that they are given.
    warnings.filterwarnings("ignore", module="sklearn")
    out = options.out / "quick" if options.quick else options.out  # A full run's tables stay.
    out.mkdir(parents=True, exist_ok=True)
    run = Run(out, options.data, options.font, options.quick)
    for experiment in EXPERIMENTS:
        if experiment.name in options.only:
            run.carry_out(experiment)
    if any(out.glob("*.csv")):
        print(f"The tables and figures are in {out}")
    for name, reason in run.skipped.items():
        print(f"Skipped {name}: {reason}.")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes.")
