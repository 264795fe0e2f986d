"""Timing and printing, shared by the benchmarks."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def arguments(description):
    """A parser that already has ``--data``."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="folder of the public data sets")
    return parser


def run_parts(description, *parts):
    """Call each function that ``--parts`` names, by default all, with the data folder."""
    by_name = {part.__name__: part for part in parts}
    parser = arguments(description)
    parser.add_argument("--parts", nargs="+", choices=by_name, default=list(by_name))
    options = parser.parse_args()
    for name in options.parts:
        by_name[name](options.data)
        print()


def timed(work, *arguments):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def best_seconds(work, repeats=3):
    """The shortest of several runs: noise only ever adds time."""
    return min(timed(work)[1] for _ in range(repeats))


def run_command(*words):
    """The seconds and the peak gigabytes of one wasserlearn command, start-up included."""
    command = [sys.executable, "-m", "wasserlearn", *words]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e9


def rounded(value, digits=2):
    """That many significant digits, with no exponent."""
    return f"{float(f'{value:.{digits}g}'):,f}".rstrip("0").rstrip(".")


def print_header(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
