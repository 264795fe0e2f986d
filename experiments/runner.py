"""Runs experiments: a table and a figure for each, and every finished measurement kept on disk."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd
from joblib import Memory
from matplotlib.figure import Figure

from wasserlearn.core.files import whole_file


class Unavailable(Exception):
    """A data set, a font or a package is missing. The message says which."""


class Experiment(NamedTuple):
    """``measure(run)`` yields the rows of a table, and ``draw(table)`` gives its figure."""

    name: str
    measure: Callable[["Run"], Iterable[dict]]
    draw: Callable[[pd.DataFrame], Figure]


class Run:
    """The settings of one run, what it has measured, and what it had to skip."""

    def __init__(self, out, data=None, font=None, quick=False):
        self.out, self.data, self.font, self.quick = out, data, font, quick
        self.skipped = {}
        self._memory = Memory(out / "finished", verbose=0)

    def once(self, function, *arguments):
        """``function(*arguments)``, unless this run or an interrupted one has the result.

        Arguments are compared by content, so other data or options never get an old result.
        """
        return self._memory.cache(function)(*arguments)

    def available(self, names, load):
        """Yield ``(name, load(run, name))``, and note the names that cannot be loaded."""
        for name in names:
            try:
                loaded = load(self, name)
            except Unavailable as reason:
                self.skipped[name] = str(reason)
            else:
                yield name, loaded

    def carry_out(self, experiment):
        """Write the experiment's table and figure, unless all of it had to be skipped."""
        rows = []
        for row in experiment.measure(self):
            rows.append(row)
            print(experiment.name, *map(_brief, row.values()), sep=" | ", file=sys.stderr)
        if not rows:
            self.skipped[experiment.name] = "it has no data"
            return
        table = pd.DataFrame(rows)
        with whole_file(self.out / f"{experiment.name}.csv") as draft:
            table.to_csv(draft, index=False, float_format="%.6g")
        with whole_file(self.out / f"{experiment.name}.png") as draft:
            experiment.draw(table).savefig(draft, dpi=130)


def panels(table, column):
    """A figure, and ``(axes, rows)`` for each value of a column, which titles the axes."""
    parts = table.groupby(column, sort=False)
    n_columns = min(parts.ngroups, 2 if parts.ngroups <= 4 else 3)
    n_rows = -(-parts.ngroups // n_columns)
    figure = Figure((4.8 * n_columns, 3.7 * n_rows), layout="constrained")
    return figure, [
        (figure.add_subplot(n_rows, n_columns, place, title=title), rows)
        for place, (title, rows) in enumerate(parts, start=1)
    ]


def _brief(value):
    return f"{value:.4g}" if isinstance(value, float) else value
