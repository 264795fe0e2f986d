"""Timing and printing, shared by the benchmarks."""

import argparse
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


def best_seconds(work, repeats=3):
    """The shortest of several runs: noise only ever adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_header(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
