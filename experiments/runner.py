"""Runs experiments: a table and a figure for each, and every finished measurement kept on disk."""

import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd
from joblib import Memory
from matplotlib.figure import Figure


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

    def read(self, loader, *arguments):
        """``loader(folder of data, *arguments)``, or else the reason why it cannot be had."""
        if self.data is None:
            raise Unavailable("it needs --data")
        try:
            return loader(self.data, *arguments)
        except FileNotFoundError as error:
            raise Unavailable(f"a file is missing ({error})") from None
        except ValueError as error:
            raise Unavailable(str(error).rstrip(".")) from None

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
            stage = _stage(row)
            if not rows or stage != _stage(rows[-1]):
                print(experiment.name, *stage, sep=" | ", file=sys.stderr)
            rows.append(row)
        if not rows:
            self.skipped[experiment.name] = "it has no data"
            return
        table = pd.DataFrame(rows)
        table.to_csv(self.out / f"{experiment.name}.csv", index=False, float_format="%.6g")
        experiment.draw(table).savefig(self.out / f"{experiment.name}.png", dpi=100)


def panels(table, column, size=(4.8, 3.7)):
    """A figure, and ``(axes, rows)`` for each value of a column, which titles the axes."""
    parts = table.groupby(column, sort=False)
    n_columns = min(parts.ngroups, 2 if parts.ngroups <= 4 else 3)
    n_rows = -(-parts.ngroups // n_columns)
    figure = Figure((size[0] * n_columns, size[1] * n_rows), layout="constrained")
    return figure, [
        (figure.add_subplot(n_rows, n_columns, place, title=title), rows)
        for place, (title, rows) in enumerate(parts, start=1)
    ]


def _stage(row):
    """What progress is reported by: the first two columns."""
    return list(row.values())[:2]
